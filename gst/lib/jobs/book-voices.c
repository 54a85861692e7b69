#include "gst/lib/jobs/book-voices.h"

#include "gst/lib/settings-private.h"
#include "src/text/core/language-code.h"
#include "src/voices/catalogue.h"

/* Whether a voice of the model of @settings reads @language. A model that cannot be opened, or
 * does not tell its languages, is given the benefit of the doubt. */
static gboolean
model_reads (GstClttsSettings *settings, const gchar *language)
{
  g_autoptr (ClttsCatalogue) catalogue = cltts_catalogue_new_closed ();
  g_autoptr (GPtrArray) all = NULL, fitting = NULL;

  if (!cltts_catalogue_add (catalogue, gst_cltts_settings_get_config (settings)->model, NULL))
    return TRUE;
  all = cltts_catalogue_list_voices (catalogue, NULL);
  fitting = cltts_catalogue_list_voices (catalogue, language);
  return fitting->len > 0 || all->len == 0 ||
      !((ClttsCatalogueVoice *) all->pdata[0])->languages[0];
}

static void
warn_of_accent (ClttsBook *book, const gchar *language)
{
  g_ptr_array_add (book->warnings,
      g_strdup_printf ("The book has text in the language %s, which the chosen model has no voice "
                       "for. Name no model or voice, and an installed one is chosen for it.",
          language));
}

/* @wishes: what the user has asked for. @narrator: the same, with the voice of the main language.
 * Returns: (nullable): the new key in the narrator's "speaker-map", interned; NULL if the narrator
 * reads the paragraphs in @language */
static const gchar *
add_voice (
    ClttsBook *book, GstClttsSettings *wishes, GstClttsSettings *narrator, const gchar *language)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (GstClttsSettings) chosen = gst_cltts_settings_copy (wishes);
  const GstClttsConfig *own = gst_cltts_settings_get_config (narrator), *config;
  g_autofree gchar *key = g_strconcat ("language-", language, NULL);
  g_autofree gchar *voice = NULL;

  if (!gst_cltts_settings_choose_voice_for (chosen, language, &problem)) {
    g_ptr_array_add (book->warnings,
        g_strconcat (
            "The narrator also reads the book's foreign passages. ", problem->message, NULL));
    return NULL;
  }
  if (!model_reads (chosen, language)) {
    warn_of_accent (book, language);
    return NULL;
  }
  config = gst_cltts_settings_get_config (chosen);
  if (g_str_equal (config->model, own->model) &&
      g_strcmp0 (config->settings.voice, own->settings.voice) == 0)
    return NULL;

  voice = g_strjoin ("#", config->model, config->settings.voice, NULL);
  gst_cltts_settings_map_speaker (narrator, key, voice);
  return g_intern_string (key);
}

/* Returns: the index after the last passage of the paragraph or line that starts at @first
 * @language: (out) (nullable): the language that most of its text is in */
static guint
measure_block (const ClttsBook *book, guint first, const gchar **language)
{
  const ClttsPassage *passages = (const ClttsPassage *) book->passages->data;
  gssize lead = 0;
  guint end = first;

  /* Boyer and Moore's vote finds the majority in one pass. */
  do {
    gssize size = (gssize) (cltts_book_get_passage_end (book, end) - passages[end].start);

    lead += end > first && passages[end].language == *language ? size : -size;
    if (lead < 0) {
      *language = passages[end].language;
      lead = -lead;
    }
  } while (++end < book->passages->len && passages[end].before == CLTTS_BREAK_NONE);
  return end;
}

gboolean
cltts_book_choose_voices (ClttsBook *book, GstClttsSettings *settings, GError **error)
{
  const gchar *code = gst_cltts_settings_get_config (settings)->settings.language;
  gboolean has_code = cltts_setting_or (code, NULL) != NULL;
  const gchar *main_language = has_code ? cltts_language_code_intern (code) : book->language;
  g_autoptr (GstClttsSettings) wishes = gst_cltts_settings_copy (settings);
  g_autoptr (GHashTable) voices = g_hash_table_new (NULL, NULL); /* by language */

  if (book->language && main_language) {
    if (!gst_cltts_settings_choose_voice_for (settings, main_language, error))
      return FALSE;
    if (!has_code && !model_reads (settings, main_language))
      warn_of_accent (book, main_language);
  }
  for (guint first = 0, end; first < book->passages->len; first = end) {
    const gchar *language = NULL;

    end = measure_block (book, first, &language);
    if (!language || cltts_language_code_is_same (language, main_language))
      continue;
    if (!g_hash_table_contains (voices, language))
      g_hash_table_insert (
          voices, (gpointer) language, (gpointer) add_voice (book, wishes, settings, language));
    for (guint i = first; i < end; i++) {
      ClttsPassage *passage = &g_array_index (book->passages, ClttsPassage, i);
      g_autofree gchar *given =
          gst_cltts_config_dup_voice_of (gst_cltts_settings_get_config (wishes), passage->speaker);

      passage->voice = given ? NULL : g_hash_table_lookup (voices, language);
    }
  }
  return TRUE;
}
