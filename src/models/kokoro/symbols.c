#include "src/models/kokoro/symbols.h"

#include <string.h>

#include "src/error.h"
#include "src/text/core/language-code.h"
#include "src/text/core/text.h"

#define VOWELS "AIOQWYaeiouyæøœɐɑɒɔəɚɛɜɨɪɯɤʊʌᵊᵻ"
#define STRESSES CLTTS_KOKORO_PRIMARY_STRESS CLTTS_KOKORO_SECONDARY_STRESS
#define SYLLABIC_MARK "\u0329"

static const ClttsKokoroLanguage languages[] = {
  { .letter = 'a', .code = "en-US", .espeak_voice = "en-us", .accent = CLTTS_KOKORO_AMERICAN },
  { .letter = 'b', .code = "en-GB", .espeak_voice = "en-gb", .accent = CLTTS_KOKORO_BRITISH },
  { .letter = 'e', .code = "es", .espeak_voice = "es" },
  { .letter = 'f', .code = "fr-FR", .espeak_voice = "fr-fr" },
  { .letter = 'h', .code = "hi", .espeak_voice = "hi" },
  { .letter = 'i', .code = "it", .espeak_voice = "it" },
  { .letter = 'p', .code = "pt-BR", .espeak_voice = "pt-br" },
  { .letter = 'j', .code = "ja", .espeak_voice = "en-us", .reader = &cltts_japanese_reader },
  { .letter = 'z', .code = "zh", .espeak_voice = "en-us", .reader = &cltts_mandarin_reader },
};

/* Each table of replacements is applied from top to bottom, and ends with an empty row. */
typedef const gchar *const Replacement[2];

static Replacement in_every_language[] = {
  { "a^ɪ", "I" },
  { "a^ʊ", "W" },
  { "e^ɪ", "A" },
  { "ɔ^ɪ", "Y" },
  { "d^ʒ", "ʤ" },
  { "t^ʃ", "ʧ" },
  { "g", "ɡ" },
  { NULL },
};

static Replacement outside_english[] = {
  { "o^ʊ", "O" },
  { "ə^ʊ", "Q" },
  { "d^z", "ʣ" },
  { "t^s", "ʦ" },
  { "s^s", "S" },
  { "-", "" },
  { NULL },
};

static Replacement in_english[] = {
  { "ʔˌn" SYLLABIC_MARK, "ʔn" },
  { "ʔn" SYLLABIC_MARK, "ʔn" },
  { "n" SYLLABIC_MARK, "ᵊn" },
  { "l" SYLLABIC_MARK, "ᵊl" },
  { "m" SYLLABIC_MARK, "ᵊm" },
  { "ə^l", "ᵊl" },
  { "r", "ɹ" },
  /* espeak-ng writes the r that links two syllables again. */
  { "ɚɹ", "əɹ" },
  { "ɚ", "əɹ" },
  { "x", "k" },
  { "ç", "k" },
  { "ɐ", "ə" },
  { "ɬ", "l" },
  { "\u0303", "" },
  { "ʲo", "jo" },
  { "ʲə", "jə" },
  { "ʲ", "" },
  { "ɾ", "T" },
  { "ʔ", "t" },
  { NULL },
};

static Replacement in_american[] = {
  { "o^ʊ", "O" },
  { "ə^ʊ", "O" },
  { "ɜːɹ", "ɜɹ" },
  { "ɜː", "ɜɹ" },
  { "ɪ^ə", "iə" },
  { "ɪə", "iə" },
  { "ː", "" },
  { "ɒ", "ɑ" },
  { NULL },
};

static Replacement in_british[] = {
  { "ə^ʊ", "Q" },
  { "o^ʊ", "Q" },
  { "e^ə", "ɛː" },
  { "i^ə", "ɪə" },
  { "æ", "a" },
  { NULL },
};

/* What is left of these two letters is no part of a diphthong. */
static Replacement last_in_english[] = { { "e", "A" }, { "o", "ɔ" }, { NULL } };

/* People write no ties, or another kind, and mark the syllables. */
static Replacement from_people[] = {
  { "\u0361", "^" },
  { "\u035C", "^" },
  { "\u032F", "" },
  { ".", "" },
  { "/", "" },
  { "'", "ˈ" },
  { ":", "ː" },
  { "aɪ", "a^ɪ" },
  { "aʊ", "a^ʊ" },
  { "eɪ", "e^ɪ" },
  { "ɔɪ", "ɔ^ɪ" },
  { "oʊ", "o^ʊ" },
  { "əʊ", "ə^ʊ" },
  { "dʒ", "d^ʒ" },
  { "tʃ", "t^ʃ" },
  { "ɫ", "l" },
  { "ɝː", "ɜɹ" },
  { "ɝ", "ɜɹ" },
  { NULL },
};

/* English dictionaries write the vowel of "bed" as e. */
static Replacement from_english_people[] = {
  { "e^ɪ", "A" },
  { "eə", "ɛː" },
  { "ɛə", "ɛː" },
  { "e", "ɛ" },
  { NULL },
};

static Replacement to_people[] = { { "A", "eɪ" }, { "I", "aɪ" }, { "W", "aʊ" }, { "Y", "ɔɪ" },
  { "O", "oʊ" }, { "Q", "əʊ" }, { "T", "ɾ" }, { "ʤ", "dʒ" }, { "ʧ", "tʃ" }, { NULL } };

const ClttsKokoroLanguage *
cltts_kokoro_language_of_voice (const gchar *voice)
{
  const gchar *slash = strrchr (voice, G_DIR_SEPARATOR), *name = slash ? slash + 1 : voice;

  for (guint i = 0; i < G_N_ELEMENTS (languages); i++) {
    if (name[0] == languages[i].letter && (name[1] == 'f' || name[1] == 'm') &&
        !g_ascii_isalpha (name[2]))
      return &languages[i];
  }
  return &languages[0];
}

const ClttsKokoroLanguage *
cltts_kokoro_language_find (const gchar *code, GError **error)
{
  const gchar *codes[G_N_ELEMENTS (languages)];
  gint nearest;

  for (guint i = 0; i < G_N_ELEMENTS (languages); i++) {
    if (code[0] == languages[i].letter && !code[1])
      return &languages[i];
    codes[i] = languages[i].code;
  }
  nearest = cltts_language_code_match (code, codes, G_N_ELEMENTS (codes));
  if (nearest >= 0)
    return &languages[nearest];
  cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "language-code",
      "Kokoro does not speak \"%s\". Choose en-US, en-GB, es, fr, hi, it, ja, pt or zh, or another "
      "model.",
      code);
  return NULL;
}

static void
replace (GString *symbols, Replacement *table)
{
  for (; (*table)[0]; table++)
    g_string_replace (symbols, (*table)[0], (*table)[1], 0);
}

gchar *
cltts_kokoro_symbols_from_espeak (const gchar *ipa, ClttsKokoroAccent accent)
{
  GString *symbols = g_string_new (ipa);

  replace (symbols, in_every_language);
  if (accent == CLTTS_KOKORO_NOT_ENGLISH) {
    replace (symbols, outside_english);
  } else {
    replace (symbols, in_english);
    replace (symbols, accent == CLTTS_KOKORO_BRITISH ? in_british : in_american);
    replace (symbols, last_in_english);
  }
  g_string_replace (symbols, "^", "", 0);
  return g_string_free (symbols, FALSE);
}

gchar *
cltts_kokoro_symbols_to_ipa (const gchar *symbols)
{
  GString *ipa = g_string_new (symbols);

  replace (ipa, to_people);
  return g_string_free (ipa, FALSE);
}

gboolean
cltts_kokoro_is_vowel (gunichar symbol)
{
  return cltts_char_in (symbol, VOWELS);
}

/* Moves each stress mark on to the next vowel. Returns: (transfer full) */
static gchar *
move_stress (const gchar *symbols)
{
  GString *moved = g_string_new (NULL);
  gunichar stress = 0;

  for (const gchar *p = symbols; *p; p = g_utf8_next_char (p)) {
    gunichar c = g_utf8_get_char (p);

    if (cltts_char_in (c, STRESSES)) {
      stress = c;
      continue;
    }
    if (stress && cltts_kokoro_is_vowel (c)) {
      g_string_append_unichar (moved, stress);
      stress = 0;
    }
    g_string_append_unichar (moved, c);
  }
  return g_string_free (moved, FALSE);
}

gchar *
cltts_kokoro_symbols_from_ipa (const gchar *ipa, ClttsKokoroAccent accent)
{
  g_autofree gchar *decomposed = g_utf8_normalize (ipa, -1, G_NORMALIZE_NFD);
  g_autoptr (GString) tied = g_string_new (decomposed);
  g_autofree gchar *symbols = NULL;

  /* The model has a nasal vowel as two symbols, but this consonant as one. */
  g_string_replace (tied, "c\u0327", "ç", 0);
  replace (tied, from_people);
  if (accent != CLTTS_KOKORO_NOT_ENGLISH)
    replace (tied, from_english_people);
  symbols = cltts_kokoro_symbols_from_espeak (tied->str, accent);
  return move_stress (symbols);
}
