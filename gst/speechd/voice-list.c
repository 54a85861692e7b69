#include "gst/speechd/voice-list.h"

#include "gst/command/elements.h"
#include "opencl/base/regex.h"
#include "src/models/families.h"

/* After the user's own choices, the families that answer soonest come first. */
enum { RANK_DEFAULT = 1000, RANK_PIPER, RANK_KOKORO, RANK_OTHER };

static void
voice_free (gpointer data)
{
  g_autofree ClttsDesktopVoice *self = data;

  g_free (self->name);
  g_free (self->model);
  g_free (self->voice);
  g_free (self->language);
}

static gboolean
has_name (const ClttsDesktopVoice *self, const gchar *name)
{
  g_autofree gchar *wanted = g_utf8_casefold (name, -1);
  g_autofree gchar *own = g_utf8_casefold (self->name, -1);
  gchar *voice = strchr (own, '#');

  if (g_str_equal (own, wanted))
    return TRUE;
  if (self->is_multilingual)
    *strrchr (own, '@') = '\0';
  return g_str_equal (own, wanted) || (voice && g_str_equal (voice + 1, wanted));
}

static gboolean
is_of_family (const GstStructure *model, const gchar *family)
{
  return g_ascii_strcasecmp (gst_structure_get_string (model, "family"), family) == 0;
}

static guint
rank_voice (const ClttsDesktopVoice *voice, const GstStructure *model, GStrv preferred)
{
  for (guint i = 0; preferred[i]; i++) {
    if (has_name (voice, preferred[i]))
      return i;
  }
  if (g_str_equal (voice->model, CLTTS_DEFAULT_MODEL))
    return RANK_DEFAULT;
  if (is_of_family (model, "piper"))
    return RANK_PIPER;
  return is_of_family (model, "kokoro") ? RANK_KOKORO : RANK_OTHER;
}

static guint
count_items (const GstStructure *structure, const gchar *field)
{
  return gst_value_array_get_size (gst_structure_get_value (structure, field));
}

static const GValue *
get_item (const GstStructure *structure, const gchar *field, guint index)
{
  return gst_value_array_get_value (gst_structure_get_value (structure, field), index);
}

static gboolean
model_speaks (const GstStructure *model, const gchar *language)
{
  for (guint i = 0; i < count_items (model, "languages"); i++) {
    if (g_str_equal (g_value_get_string (get_item (model, "languages", i)), language))
      return TRUE;
  }
  return FALSE;
}

/* @entry: a voice of @model, or @model itself for its default voice */
static void
add_voice (GPtrArray *list, const GstStructure *model, const GstStructure *entry, GStrv preferred)
{
  const gchar *model_name = gst_structure_get_string (model, "name");
  const gchar *id = entry == model ? NULL : gst_structure_get_string (entry, "name");
  gboolean is_kokoro = is_of_family (model, "kokoro");
  /* Kokoro has a voice for each of its languages, and the first is that of its default voice. */
  guint n_languages = MIN (count_items (entry, "languages"), is_kokoro ? 1 : G_MAXUINT);

  for (guint i = 0; i < n_languages; i++) {
    const gchar *language = g_value_get_string (get_item (entry, "languages", i));
    g_autofree gchar *name = g_strdup_printf ("%s%s%s%s%s", model_name, id ? "#" : "", id ? id : "",
        n_languages > 1 ? "@" : "", n_languages > 1 ? language : "");
    ClttsDesktopVoice *voice;

    if (!model_speaks (model, language) || !g_utf8_validate (name, -1, NULL))
      continue;
    voice = g_new (ClttsDesktopVoice, 1);
    /* The dispatcher's protocols split at white space. */
    *voice = (ClttsDesktopVoice){ .name = cltts_regex_replace ("\\s", name, "_"),
      .model = g_strdup (model_name),
      .voice = g_strdup (id),
      .language = g_strdup (language),
      .is_multilingual = n_languages > 1 };
    if (is_kokoro && id && cltts_regex_matches ("^[a-z][fm]_", id))
      voice->gender = id[1];
    voice->rank = rank_voice (voice, model, preferred);
    g_ptr_array_add (list, voice);
  }
}

static gint
compare_ranks (gconstpointer a, gconstpointer b)
{
  const ClttsDesktopVoice *const *first = a, *const *second = b;

  return (gint) (*first)->rank - (gint) (*second)->rank;
}

GPtrArray *
cltts_voice_list_new (GStrv preferred)
{
  g_autoptr (GstElement) speaker = gst_object_ref_sink (cltts_elements_new_speaker ());
  g_autoptr (GstStructure) listing = NULL;
  GPtrArray *list = g_ptr_array_new_with_free_func (voice_free);

  g_signal_emit_by_name (speaker, "list-voices", &listing);
  for (guint i = 0; i < count_items (listing, "models"); i++) {
    const GstStructure *model = gst_value_get_structure (get_item (listing, "models", i));

    add_voice (list, model, model, preferred);
    for (guint k = 0; k < count_items (model, "voices"); k++)
      add_voice (list, model, gst_value_get_structure (get_item (model, "voices", k)), preferred);
  }
  g_ptr_array_sort (list, compare_ranks);
  return list;
}

gboolean
cltts_desktop_voice_speaks (const ClttsDesktopVoice *self, const gchar *language)
{
  gsize length = strlen (language);

  return g_ascii_strncasecmp (self->language, language, length) == 0 &&
      (self->language[length] == '\0' || self->language[length] == '-');
}

const ClttsDesktopVoice *
cltts_voice_list_find (const GPtrArray *self, const gchar *name)
{
  for (guint i = 0; i < self->len; i++) {
    if (has_name (self->pdata[i], name))
      return self->pdata[i];
  }
  return NULL;
}

static const ClttsDesktopVoice *
choose_among (const GPtrArray *self, const gchar *language, const gchar *type)
{
  /* A client that has made no choice sends male1, which therefore means the best voice. */
  gboolean has_type = type && *type && !g_str_equal (type, "male1");
  gchar gender = has_type && strstr (type, "female") ? 'f' : 'm';
  gint wanted = has_type ? MAX (g_ascii_digit_value (type[strlen (type) - 1]), 1) : 0;
  const ClttsDesktopVoice *chosen = NULL;

  for (guint i = 0; i < self->len && (!chosen || wanted > 0); i++) {
    const ClttsDesktopVoice *voice = self->pdata[i];

    if (!cltts_desktop_voice_speaks (voice, language))
      continue;
    if (!chosen || voice->gender == gender)
      chosen = voice;
    wanted -= voice->gender == gender;
  }
  return chosen;
}

const ClttsDesktopVoice *
cltts_voice_list_choose (const GPtrArray *self, const gchar *language, const gchar *type)
{
  g_autofree gchar *code = g_strdelimit (g_strndup (language, strcspn (language, ".@")), "_", '-');
  g_autofree gchar *primary = g_strndup (code, strcspn (code, "-"));
  const ClttsDesktopVoice *exact = choose_among (self, code, type);
  const ClttsDesktopVoice *near = choose_among (self, primary, type);

  /* A voice that the user prefers need not be of the client's region. */
  return !exact || (near->rank < RANK_DEFAULT && exact->rank >= RANK_DEFAULT) ? near : exact;
}
