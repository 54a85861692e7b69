#include "src/models/piper/phonemes.h"

#include <string.h>

#include "opencl/base/regex.h"

/* The bytes of the phoneme at @p: one character, or the longest vowel cluster. */
static gsize
measure_phoneme (const ClttsPiperConfig *config, const gchar *p)
{
  gsize size = g_utf8_next_char (p) - p;

  for (guint i = 0; i < config->clusters->len; i++) {
    if (g_str_has_prefix (p, config->clusters->pdata[i]))
      size = MAX (size, strlen (config->clusters->pdata[i]));
  }
  return size;
}

static gboolean
has_all (const ClttsPiperConfig *config, const gchar *characters)
{
  for (const gchar *p = characters; *p; p = g_utf8_next_char (p)) {
    g_autofree gchar *phoneme = g_utf8_substring (p, 0, 1);

    if (!cltts_piper_config_has_phoneme (config, phoneme))
      return FALSE;
  }
  return TRUE;
}

static void
append_character (GString *out, const ClttsPiperConfig *config, const gchar *character)
{
  g_autofree gchar *small = cltts_utf8_to_lower (character);
  g_autofree gchar *parts = g_utf8_normalize (character, -1, G_NORMALIZE_NFD);
  g_autofree gchar *small_parts = g_utf8_normalize (small, -1, G_NORMALIZE_NFD);
  const gchar *apostrophe = cltts_char_in (g_utf8_get_char (character), "’ʼ") ? "'" : parts;
  const gchar *const forms[] = { parts, character, small_parts, small, apostrophe };

  for (guint i = 0; i < G_N_ELEMENTS (forms); i++) {
    if (has_all (config, forms[i])) {
      g_string_append (out, forms[i]);
      return;
    }
  }
  /* The voice may at least have the letter without its accent. */
  g_string_append (out, small_parts);
}

gchar *
cltts_piper_phonemes_from_text (const ClttsPiperConfig *config, const gchar *text)
{
  GString *out = g_string_new (NULL);

  for (const gchar *p = text; *p; p = g_utf8_next_char (p)) {
    g_autofree gchar *character = g_utf8_substring (p, 0, 1);

    append_character (out, config, character);
  }
  return g_string_free (out, FALSE);
}

gchar *
cltts_piper_phonemes_to_utf8 (const GArray *phonemes)
{
  GString *utf8 = g_string_new (NULL);

  for (guint i = 0; i < phonemes->len; i++)
    g_string_append_unichar (utf8, g_array_index (phonemes, ClttsPhoneme, i).c);
  return g_string_free (utf8, FALSE);
}

GArray *
cltts_piper_phonemes_list_guesses (const GArray *phonemes, const ClttsText *text,
    const GArray *words, const GArray *pronunciations)
{
  GArray *guesses = cltts_notes_new ();

  for (guint i = 0; i < words->len; i++) {
    const ClttsSpan *word = &g_array_index (words, ClttsSpan, i);
    g_autoptr (GString) ipa = g_string_new (NULL);

    for (guint j = 0; j < phonemes->len; j++) {
      if (g_array_index (phonemes, ClttsPhoneme, j).word == i)
        g_string_append_unichar (ipa, g_array_index (phonemes, ClttsPhoneme, j).c);
    }
    if (!cltts_notes_find (pronunciations, text->chars[word->start].offset))
      cltts_notes_add (guesses, &(ClttsNote){ word->start, word->end, ipa->str });
  }
  return guesses;
}

static void
extend_word (GArray *words, guint index, guint from, guint to)
{
  ClttsSpan *word = index == CLTTS_NO_WORD ? NULL : &g_array_index (words, ClttsSpan, index);

  if (word)
    *word = (ClttsSpan){
      .start = word->start, .end = word->end, .from = word->to ? word->from : from, .to = to
    };
}

/* espeak-ng writes the numbers of tones into its IPA, and there the 3 becomes a vowel's letter. */
static gboolean
is_third_tone (const ClttsPiperConfig *config, const gchar *phoneme)
{
  return config->espeak_voice && g_str_equal (phoneme, "ɜ") &&
      cltts_regex_matches ("^(?:cmn|zh|yue|hak|vi|th|shn)\\b", config->espeak_voice);
}

GArray *
cltts_piper_phonemes_to_ids (
    const ClttsPiperConfig *config, const GArray *phonemes, GArray *words, GArray *phones)
{
  g_autofree gchar *utf8 = cltts_piper_phonemes_to_utf8 (phonemes);
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (guint));
  gboolean audible = FALSE;
  guint index = 0, padding;

  cltts_piper_config_append_ids (config, "^", ids);
  padding = ids->len;
  cltts_piper_config_append_ids (config, "_", ids);
  for (const gchar *p = utf8; *p;) {
    g_autofree gchar *phoneme = g_strndup (p, measure_phoneme (config, p));
    guint first = ids->len;

    if (cltts_piper_config_append_ids (config, phoneme, ids)) {
      /* A sound is already heard during the padding before its id. */
      cltts_phones_add (phones, is_third_tone (config, phoneme) ? "3" : phoneme, padding, ids->len);
      padding = ids->len;
      cltts_piper_config_append_ids (config, "_", ids);
      audible |= g_unichar_isalnum (g_utf8_get_char (p));
      extend_word (words, g_array_index (phonemes, ClttsPhoneme, index).word, first, ids->len);
    }
    p += strlen (phoneme);
    index += g_utf8_strlen (phoneme, -1);
  }
  cltts_piper_config_append_ids (config, "$", ids);

  for (guint i = words->len; i-- > 0;) {
    if (g_array_index (words, ClttsSpan, i).to == 0)
      g_array_remove_index (words, i);
  }
  return audible ? ids : g_array_set_size (ids, 0);
}
