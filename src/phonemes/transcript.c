#include "src/phonemes/transcript.h"

#include "opencl/base/regex.h"
#include "src/phonemes/espeak.h"
#include "src/phonemes/heteronyms/feature-table.h"
#include "src/phonemes/stress-marks.h"
#include "src/text/core/language-code.h"

/* espeak-ng silently drops the end of a clause of about 1,000 phonemes. A digit
 * can be a whole word, and a symbol or foreign letter several. */
#define CLAUSE_BUDGET 600

static const gchar letter_a[] = "ˈeɪ";

static guint
weigh (gunichar c)
{
  if (g_unichar_isdigit (c))
    return 10;
  if (c == ' ' || cltts_char_in (c, ".,;:!?'\"-()") || g_unichar_ismark (c))
    return 1;
  if (!g_unichar_isalpha (c))
    return 24;
  return c < 0x2E80 ? 1 : 16;
}

/* The end of the longest piece from @start on that espeak-ng keeps whole. */
static guint
find_safe_end (const ClttsText *text, guint start, guint end)
{
  guint weight = 0, space = start;

  for (guint i = start; i < end; i++) {
    if (cltts_text_at (text, i) == ' ') {
      space = i;
      weight = cltts_char_in (cltts_text_at (text, (gint64) i - 1), ",;:") ? 0 : weight;
    }
    weight += weigh (cltts_text_at (text, i));
    if (weight > CLAUSE_BUDGET)
      return space > start ? space : i;
  }
  return end;
}

static void
append_symbols (GArray *phonemes, const gchar *symbols, guint word)
{
  for (const gchar *p = symbols; *p; p = g_utf8_next_char (p))
    g_array_append_vals (phonemes, &(ClttsPhoneme){ .c = g_utf8_get_char (p), .word = word }, 1);
}

static void
append_ipa (GArray *phonemes, const ClttsTranscriptParams *params, const gchar *ipa, guint word)
{
  g_autofree gchar *valid = g_utf8_make_valid (ipa, -1);
  g_autofree gchar *symbols = params->convert ? params->convert (valid, params->user_data)
                                              : g_utf8_normalize (valid, -1, G_NORMALIZE_NFD);

  append_symbols (phonemes, symbols, word);
}

/* When another voice meets Hangul, espeak-ng 1.51 switches to Korean, and sometimes crashes there.
 * The element has already warned that the voice cannot read those letters.
 * Returns: (transfer full): what espeak-ng is to read of @piece */
static gchar *
remove_unreadable (const gchar *piece, const gchar *voice)
{
  g_autofree gchar *unmarked = cltts_stress_marks_remove (piece);

  if (g_str_is_ascii (unmarked) || cltts_language_code_is_same (voice, "ko"))
    return g_steal_pointer (&unmarked);
  return cltts_regex_replace ("\\p{Hangul}(?<=\\pL)", unmarked, " ");
}

/* Appends the phonemes of @span, after a space. */
static gboolean
transcribe (GArray *phonemes, const ClttsTranscriptParams *params, const ClttsText *text,
    ClttsSpan span, guint word, GError **error)
{
  const gchar *voice = params->voice;

  do {
    guint end = voice ? find_safe_end (text, span.start, span.end) : span.end;
    g_autofree gchar *piece = cltts_text_range_to_utf8 (text, span.start, end);
    g_autofree gchar *readable = voice ? remove_unreadable (piece, voice) : NULL;
    g_autofree gchar *ipa =
        voice ? cltts_espeak_phonemize (voice, readable, params->tie, error) : g_strdup (piece);

    if (!ipa)
      return FALSE;
    append_symbols (phonemes, phonemes->len > 0 ? " " : "", CLTTS_NO_WORD);
    append_ipa (phonemes, params, ipa, word);
    span.start = end;
  } while (span.start < span.end);
  return TRUE;
}

/* Returns: where the first word in @span ends. A word that has a pronunciation ends where that
 * does, also before an "'s". A heteronym is a word of its own, also in "lead-free". */
static guint
find_word_end (
    const ClttsText *text, ClttsSpan span, const GArray *pronunciations, const GArray *heteronyms)
{
  const ClttsNote *note = cltts_notes_find (pronunciations, text->chars[span.start].offset);
  const ClttsHeteronym *heteronym = cltts_heteronyms_find (heteronyms, span.start, span.end);
  guint end = span.start;

  if (heteronym && !note)
    span.end = heteronym->start > span.start ? heteronym->start : MIN (heteronym->end, span.end);
  while (end < span.end && cltts_notes_find (pronunciations, text->chars[end].offset) == note)
    end++;
  return end;
}

static GArray *
find_words (const ClttsText *text, const GArray *pronunciations, const GArray *heteronyms)
{
  GArray *words = cltts_spans_find (text);

  for (guint i = 0; i < words->len; i++) {
    ClttsSpan *word = &g_array_index (words, ClttsSpan, i), rest = *word;

    word->end = rest.start = find_word_end (text, *word, pronunciations, heteronyms);
    /* The hyphen between the two parts belongs to neither. */
    rest.start += cltts_text_at (text, rest.start) == '-';
    word->end -= word->end > word->start + 1 && text->chars[word->end - 1].c == '-';
    if (rest.start < rest.end)
      g_array_insert_val (words, i + 1, rest);
  }
  return words;
}

/* espeak-ng writes the Russian vowel of "люди" as u and a quotation mark. */
static gboolean
is_sound (gunichar c)
{
  return c != ' ' && (!g_unichar_ispunct (c) || c == '"');
}

/* No sound stands in for a space or a mark. */
static guint
substitution_cost (gunichar a, gunichar b)
{
  return a == b ? 0 : (is_sound (a) && is_sound (b) ? 1 : 3);
}

/* Gives each sound of @actual the word of its counterpart in @expected. */
static void
align (ClttsPhoneme *actual, guint n, const ClttsPhoneme *expected, guint m)
{
  g_autofree guint16 *cost = g_new (guint16, (gsize) (n + 1) * (m + 1));
#define COST(i, j) cost[(i) * (m + 1) + (j)]
#define DIAGONAL(i, j) \
  (COST ((i) -1, (j) -1) + substitution_cost (actual[(i) -1].c, expected[(j) -1].c))

  for (guint i = 0; i <= n; i++) {
    for (guint j = 0; j <= m; j++)
      COST (i, j) =
          i && j ? MIN (DIAGONAL (i, j), 1u + MIN (COST (i - 1, j), COST (i, j - 1))) : i + j;
  }
  for (guint i = n, j = m; i > 0 && j > 0;) {
    if (COST (i, j) == DIAGONAL (i, j)) {
      i--, j--;
      actual[i].word = is_sound (actual[i].c) ? expected[j].word : CLTTS_NO_WORD;
    } else if (COST (i, j) == COST (i - 1, j) + 1) {
      i--;
    } else {
      j--;
    }
  }
#undef DIAGONAL
#undef COST

  /* A sound that the word does not have alone belongs to its neighbour. */
  for (guint i = 1; i < n; i++) {
    if (actual[i].word == CLTTS_NO_WORD && is_sound (actual[i].c))
      actual[i].word = actual[i - 1].word;
  }
  for (guint i = n; i-- > 1;) {
    if (actual[i - 1].word == CLTTS_NO_WORD && is_sound (actual[i - 1].c))
      actual[i - 1].word = actual[i].word;
  }
}

static gboolean
is_lone_capital (const ClttsText *text, gint64 index)
{
  return g_unichar_isupper (cltts_text_at (text, index)) &&
      !g_unichar_isalnum (cltts_text_at (text, index - 1)) &&
      !g_unichar_isalnum (cltts_text_at (text, index + 1));
}

gboolean
cltts_is_letter_a (const ClttsText *text, gint64 index)
{
  gboolean after_space = cltts_text_at (text, index - 1) == ' ';

  return cltts_text_at (text, index) == 'A' && cltts_text_at (text, index + 1) == ' ' &&
      (is_lone_capital (text, index + 2) || (after_space && is_lone_capital (text, index - 2)) ||
          (after_space && g_unichar_islower (cltts_text_at (text, index - 2)) &&
              g_unichar_islower (cltts_text_at (text, index + 2))));
}

/* Returns: (nullable): the IPA that replaces espeak-ng's for @word */
static const gchar *
find_pronunciation (const ClttsText *text, const ClttsTranscriptParams *params, const GArray *words,
    guint word, gboolean mend_letters)
{
  guint start = word == CLTTS_NO_WORD ? 0 : g_array_index (words, ClttsSpan, word).start;
  const ClttsNote *note;

  if (word == CLTTS_NO_WORD || !params->voice)
    return NULL;
  note = cltts_notes_find (params->pronunciations, text->chars[start].offset);
  if (note)
    return note->value;
  return mend_letters && g_str_has_prefix (params->voice, "en") && cltts_is_letter_a (text, start)
      ? letter_a
      : NULL;
}

GArray *
cltts_apply_pronunciations (const GArray *phonemes, const ClttsText *text, const GArray *words,
    const ClttsTranscriptParams *params, gboolean mend_letters)
{
  const ClttsPhoneme *own = (const ClttsPhoneme *) phonemes->data;
  GArray *out = g_array_new (FALSE, FALSE, sizeof (ClttsPhoneme));

  for (guint i = 0; i < phonemes->len; i++) {
    const gchar *ipa = find_pronunciation (text, params, words, own[i].word, mend_letters);
    guint word = own[i].word;

    if (!ipa) {
      g_array_append_val (out, own[i]);
      continue;
    }
    append_ipa (out, params, ipa, word);
    /* One pronunciation may stand for several words. */
    for (guint j = i + 1; j < phonemes->len; j++) {
      if (own[j].word == word ||
          (ipa != letter_a &&
              find_pronunciation (text, params, words, own[j].word, mend_letters) == ipa))
        i = j;
      else if (own[j].word != CLTTS_NO_WORD)
        break;
    }
  }
  return out;
}

/* Returns: (transfer full) (nullable): NULL unless the voice is English */
static GArray *
choose_heteronyms (const ClttsText *text, const ClttsTranscriptParams *params)
{
  g_autoptr (ClttsTagger) tagger = NULL;

  if (params->heteronyms)
    return g_array_ref (params->heteronyms);
  if (!params->voice || !cltts_language_code_is_same (params->voice, "en"))
    return NULL;
  tagger = cltts_tagger_new (text, cltts_feature_table_get_builtin ());
  return cltts_heteronyms_choose (tagger, !g_str_has_prefix (params->voice, "en-us"));
}

/* Where espeak-ng has the right form of a heteronym, its phonemes stay: they have the sentence's
 * stress, the accent's own vowels, and the sounds that link the word to the next.
 * Returns: (transfer full) (nullable): better phonemes than espeak-ng's @guess for @word */
static gchar *
find_correction (const ClttsText *text, const ClttsSpan *word, const gchar *guess,
    const GArray *heteronyms, const gchar *voice)
{
  const ClttsHeteronym *heteronym = cltts_heteronyms_find (heteronyms, word->start, word->end);
  g_autofree gchar *spelling = cltts_text_range_to_utf8 (text, word->start, word->end);

  if (heteronym && heteronym->end == word->end && !cltts_heteronym_is_said (heteronym, guess))
    return g_strdup (heteronym->forms[heteronym->chosen].phonemes);
  return cltts_stress_marks_apply (spelling, guess, voice);
}

/* Returns: (transfer full) (element-type ClttsPhoneme) */
static GArray *
correct_words (const GArray *phonemes, const ClttsText *text, const GArray *words,
    const GArray *heteronyms, const gchar *voice)
{
  const ClttsPhoneme *own = (const ClttsPhoneme *) phonemes->data;
  GArray *out = g_array_new (FALSE, FALSE, sizeof (ClttsPhoneme));

  for (guint start = 0, end = 0; start < phonemes->len; start = end) {
    g_autoptr (GString) guess = g_string_new (NULL);
    g_autofree gchar *correction = NULL;
    guint word = own[start].word;

    for (; end < phonemes->len && own[end].word == word; end++)
      g_string_append_unichar (guess, own[end].c);
    if (word != CLTTS_NO_WORD && voice)
      correction = find_correction (
          text, &g_array_index (words, ClttsSpan, word), guess->str, heteronyms, voice);
    append_symbols (out, correction ? correction : guess->str, word);
  }
  return out;
}

GArray *
cltts_transcribe (
    const ClttsText *text, const ClttsTranscriptParams *params, GArray **words, GError **error)
{
  g_autoptr (GArray) actual = g_array_new (FALSE, FALSE, sizeof (ClttsPhoneme));
  g_autoptr (GArray) expected = g_array_new (FALSE, FALSE, sizeof (ClttsPhoneme));
  g_autoptr (GArray) heteronyms = choose_heteronyms (text, params);

  if (!transcribe (actual, params, text, (ClttsSpan){ .end = text->length }, CLTTS_NO_WORD, error))
    return NULL;
  *words = find_words (text, params->pronunciations, heteronyms);
  if (actual->len > params->max_phonemes)
    return g_steal_pointer (&actual);

  for (guint i = 0; i < (*words)->len && expected->len < 2 * params->max_phonemes; i++)
    transcribe (expected, params, text, g_array_index (*words, ClttsSpan, i), i, NULL);
  align ((ClttsPhoneme *) actual->data, actual->len, (const ClttsPhoneme *) expected->data,
      MIN (expected->len, 2 * params->max_phonemes));
  return correct_words (actual, text, *words, heteronyms, params->voice);
}
