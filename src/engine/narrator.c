#include "src/engine/narrator.h"

#include "src/error.h"
#include "src/text/breaks.h"

#define ANCHOR_SECONDS 3
#define MAX_SPEAKERS 256

typedef struct {
  GByteArray *latents;
  GString *transcript;
  gboolean complete;
  /* The utterance that is to join it. */
  ClttsRequest *candidate;
  gchar *candidate_text;
} Anchor;

struct _ClttsNarrator {
  GHashTable *anchors; /* by speaker */
};

static void
drop_candidate (Anchor *anchor)
{
  g_clear_pointer (&anchor->candidate, cltts_request_unref);
  g_clear_pointer (&anchor->candidate_text, g_free);
}

static void
anchor_free (gpointer data)
{
  g_autofree Anchor *anchor = data;

  drop_candidate (anchor);
  g_byte_array_unref (anchor->latents);
  g_string_free (anchor->transcript, TRUE);
}

ClttsNarrator *
cltts_narrator_new (void)
{
  ClttsNarrator *self = g_new0 (ClttsNarrator, 1);

  self->anchors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, anchor_free);
  return self;
}

void
cltts_narrator_free (ClttsNarrator *self)
{
  g_hash_table_unref (self->anchors);
  g_free (self);
}

/* Returns: (nullable): NULL if the speaker's voice is fixed already */
static Anchor *
find_anchor (ClttsNarrator *self, const ClttsSpeaker *speaker)
{
  const ClttsVoice *voice = speaker->voice;
  g_autofree gchar *key = NULL;
  Anchor *anchor;

  if (!cltts_engine_get_model (speaker->engine)->family->encode || voice->reference ||
      voice->prompt)
    return NULL;
  /* Another seed or style asks for another voice. */
  key = g_strdup_printf ("%s\n%" G_GINT64_FORMAT "\n%s", speaker->name, speaker->settings->seed,
      voice->style ? voice->style : "");
  anchor = g_hash_table_lookup (self->anchors, key);
  if (anchor)
    return anchor;

  if (g_hash_table_size (self->anchors) == MAX_SPEAKERS)
    g_hash_table_remove_all (self->anchors);
  anchor = g_memdup2 (&(Anchor){ g_byte_array_new (), g_string_new (NULL) }, sizeof (Anchor));
  g_hash_table_insert (self->anchors, g_steal_pointer (&key), anchor);
  return anchor;
}

/* A candidate that failed, ran away or was cancelled has no latents, and is left out. */
static gboolean
settle (Anchor *anchor, const ClttsSpeaker *speaker, GError **error)
{
  const ClttsModel *model = cltts_engine_get_model (speaker->engine);
  GBytes *latents = NULL;

  if (!anchor->candidate)
    return TRUE;
  if (cltts_request_wait (anchor->candidate, speaker->cancellable, NULL))
    latents = ((ClttsScript *) cltts_request_get_payload (anchor->candidate))->latents;
  if (g_cancellable_set_error_if_cancelled (speaker->cancellable, error))
    return FALSE;

  if (latents && anchor->latents->len + g_bytes_get_size (latents) <= model->max_anchor_bytes) {
    g_byte_array_append (
        anchor->latents, g_bytes_get_data (latents, NULL), g_bytes_get_size (latents));
    g_string_append_printf (anchor->transcript, "%s ", anchor->candidate_text);
    anchor->complete = anchor->latents->len >= ANCHOR_SECONDS * model->latent_bytes_per_second;
  } else if (latents) {
    anchor->complete = anchor->latents->len > 0;
  }
  drop_candidate (anchor);
  return TRUE;
}

static ClttsScript *
prepare (const ClttsSpeaker *speaker, const Anchor *anchor, const ClttsText *text, GError **error)
{
  ClttsModel *model = cltts_engine_get_model (speaker->engine);
  g_autoptr (GBytes) latents = NULL;
  ClttsVoice voice = *speaker->voice;

  if (anchor && anchor->latents->len > 0) {
    ClttsCloneMode mode = cltts_clone_mode_resolve (
        speaker->settings->clone_mode, model->has_reference_mode, TRUE, voice.style != NULL);

    latents = g_bytes_new (anchor->latents->data, anchor->latents->len);
    voice.reference = mode & CLTTS_CLONE_REFERENCE ? latents : NULL;
    voice.prompt = mode & CLTTS_CLONE_CONTINUATION ? latents : NULL;
    voice.transcript = anchor->transcript->str;
  }
  return model->family->prepare (model, text, speaker->settings, &voice, error);
}

static ClttsText *
adapt (const ClttsSpeaker *speaker, const ClttsText *text)
{
  const ClttsModelFamily *family = cltts_engine_get_model (speaker->engine)->family;

  return speaker->settings->normalize && family->adapt ? family->adapt (text)
                                                       : cltts_text_slice (text, 0, text->length);
}

gboolean
cltts_narrator_say (
    ClttsNarrator *self, const ClttsSpeaker *speaker, const ClttsText *text, GError **error)
{
  g_autoptr (ClttsText) spoken = adapt (speaker, text);
  Anchor *anchor = spoken->length > 0 ? find_anchor (self, speaker) : NULL;
  g_autoptr (GError) problem = NULL;
  ClttsScript *script = !anchor || settle (anchor, speaker, &problem)
      ? prepare (speaker, anchor, spoken, &problem)
      : NULL;
  ClttsUtterance *utterance;

  if (g_error_matches (problem, CLTTS_ERROR, CLTTS_ERROR_TOO_LONG) && text->length > 1) {
    guint cut = cltts_breaks_find_cut (text, text->length * 2 / 3);
    g_autoptr (ClttsText) first = cltts_text_slice (text, 0, cut);
    g_autoptr (ClttsText) second = cltts_text_slice (text, cut, text->length);

    return cltts_narrator_say (self, speaker, first, error) &&
        cltts_narrator_say (self, speaker, second, error);
  }
  if (problem) {
    g_propagate_error (error, g_steal_pointer (&problem));
    return FALSE;
  }
  if (!script)
    return TRUE;

  utterance = cltts_utterance_new (
      speaker->engine, speaker->stream, g_steal_pointer (&spoken), script, speaker->settings);
  if (anchor && !anchor->complete) {
    anchor->candidate = cltts_request_ref (utterance->request);
    anchor->candidate_text = cltts_text_to_utf8 (utterance->text);
  }
  return speaker->emit (utterance, speaker->user_data);
}
