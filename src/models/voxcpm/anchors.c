#include "src/models/voxcpm/anchors.h"

#define MEMORY_KEY "voxcpm-anchors"
#define ANCHOR_SECONDS 3
#define MAX_SPEAKERS 256

static void
drop_candidate (ClttsVoxAnchor *self)
{
  g_clear_pointer (&self->candidate, cltts_request_unref);
  g_clear_pointer (&self->candidate_text, g_free);
}

static void
anchor_free (gpointer data)
{
  g_autofree ClttsVoxAnchor *self = data;

  drop_candidate (self);
  g_byte_array_unref (self->latents);
  g_string_free (self->transcript, TRUE);
}

static ClttsVoxAnchor *
find_anchor (const ClttsVoiceQuery *query, const gchar *style)
{
  GHashTable *anchors = g_datalist_get_data (query->memory, MEMORY_KEY);
  /* Another seed or style asks for another voice. */
  g_autofree gchar *key = g_strdup_printf (
      "%s\n%" G_GINT64_FORMAT "\n%s", query->speaker, query->settings->seed, style ? style : "");
  ClttsVoxAnchor *self;

  if (!anchors) {
    anchors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, anchor_free);
    g_datalist_set_data_full (
        query->memory, MEMORY_KEY, anchors, (GDestroyNotify) g_hash_table_unref);
  }
  self = g_hash_table_lookup (anchors, key);
  if (self)
    return self;

  if (g_hash_table_size (anchors) == MAX_SPEAKERS)
    g_hash_table_remove_all (anchors);
  self = g_new0 (ClttsVoxAnchor, 1);
  self->latents = g_byte_array_new ();
  self->transcript = g_string_new (NULL);
  g_hash_table_insert (anchors, g_steal_pointer (&key), self);
  return self;
}

static void
add_latents (ClttsVoxAnchor *self, const ClttsVox *model, GBytes *latents)
{
  const ClttsVoxConfig *config = &model->config;
  /* The rest of a slot is for the text and its speech. */
  gsize max_bytes = config->positions / 4 * cltts_vox_patch_size (model);
  gdouble bytes_per_second = (gdouble) sizeof (gfloat) * config->latent *
      config->decoder.sample_rate / config->decoder.hop;

  if (self->latents->len + g_bytes_get_size (latents) > max_bytes) {
    self->is_complete = self->latents->len > 0;
    return;
  }
  g_byte_array_append (self->latents, g_bytes_get_data (latents, NULL), g_bytes_get_size (latents));
  g_string_append_printf (self->transcript, "%s ", self->candidate_text);
  self->is_complete = self->latents->len >= ANCHOR_SECONDS * bytes_per_second;
}

ClttsVoxAnchor *
cltts_vox_anchor_get (
    const ClttsVox *model, const ClttsVoiceQuery *query, const gchar *style, GError **error)
{
  ClttsVoxAnchor *self = find_anchor (query, style);
  GBytes *latents = NULL;

  if (!self->candidate)
    return self;
  /* A candidate that failed, ran away or was cancelled has no latents, and is left out. */
  if (cltts_request_wait (self->candidate, query->cancellable, NULL))
    latents = ((ClttsModelInput *) cltts_request_get_payload (self->candidate))->latents;
  if (g_cancellable_set_error_if_cancelled (query->cancellable, error))
    return NULL;
  if (latents)
    add_latents (self, model, latents);
  drop_candidate (self);
  return self;
}

void
cltts_vox_anchor_offer (ClttsVoxAnchor *self, ClttsRequest *request, const ClttsText *text)
{
  if (self->is_complete)
    return;
  self->candidate = cltts_request_ref (request);
  self->candidate_text = cltts_text_to_utf8 (text);
}
