/* From a sentence to Kokoro's ids: its words in the model's symbols, with its marks between.
 *
 * A word's symbols come from the first of these that has them: a pronunciation in the text or
 * the lexicon, the reader of Japanese or Mandarin, misaki's dictionary, and espeak-ng. */
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/models/kokoro/kokoro-private.h"
#include "src/phonemes/heteronyms/feature-table.h"
#include "src/phonemes/phones.h"
#include "src/phonemes/transcript.h"

/* The model rushes through longer pieces, although it has room for them. */
#define COMFORTABLE_SYMBOLS 250
/* The cap on a sentence. Speech takes about 0.07 s for each symbol. */
#define MAX_SECONDS_PER_SYMBOL 0.5
#define PAD_ID 0

#define CLAUSE_MARKS ",;:—…"
#define PAUSE_MARKS CLAUSE_MARKS ".!?"
#define LETTER_A CLTTS_KOKORO_PRIMARY_STRESS "A"

/* A word, or all the words that one pronunciation stands for. */
typedef struct {
  ClttsSpan span;
  GString *symbols;
  gboolean is_given; /* by the text or the lexicon */
  gboolean is_read;  /* by the reader of Japanese or Mandarin */
  gboolean is_known; /* to the dictionary */
} Word;

typedef struct {
  const ClttsKokoro *model;
  const ClttsKokoroVoice *voice;
  const ClttsText *text;
  /* For the words that espeak-ng reads. In Japanese and Mandarin, those are English. */
  ClttsKokoroAccent accent;
  const ClttsKokoroDictionary *dictionary; /* nullable */
  GArray *pronunciations;                  /* ClttsNote: those in an alphabet that we take */
  ClttsTagger *tagger;                     /* NULL unless the language is English */
  GArray *heteronyms; /* ClttsHeteronym, in the model's symbols; NULL likewise */
  GArray *words;      /* Word */
  GArray *ids;        /* guint */
  GString *symbols;   /* of those ids */
  GArray *spans;      /* ClttsSpan: the ids of each word */
  GArray *phones;     /* ClttsPhone: the ids of each sound */
  gunichar last_symbol;
} Sentence;

static void
word_clear (gpointer data)
{
  g_string_free (((Word *) data)->symbols, TRUE);
}

static void
sentence_clear (Sentence *self)
{
  g_array_unref (self->pronunciations);
  g_clear_pointer (&self->tagger, cltts_tagger_free);
  g_clear_pointer (&self->heteronyms, g_array_unref);
  g_array_unref (self->words);
  g_array_unref (self->ids);
  g_array_unref (self->spans);
  g_array_unref (self->phones);
  g_string_free (self->symbols, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sentence, sentence_clear)

static const ClttsNote *
find_pronunciation (const Sentence *self, guint index)
{
  return cltts_notes_find (self->pronunciations, self->text->chars[index].offset);
}

/* Whether the heteronym is part of a word, such as "close-up", that the dictionary has whole. */
static gboolean
is_in_known_compound (const Sentence *self, const ClttsHeteronym *heteronym)
{
  g_autofree gchar *compound = NULL;
  guint start = heteronym->start, end = heteronym->end;

  while (g_unichar_isalpha (cltts_text_at (self->text, (gint64) start - 1)) ||
      cltts_text_at (self->text, (gint64) start - 1) == '-')
    start--;
  while (
      g_unichar_isalpha (cltts_text_at (self->text, end)) || cltts_text_at (self->text, end) == '-')
    end++;
  compound = cltts_text_range_to_utf8 (self->text, start, end);
  return self->dictionary && strchr (compound, '-') &&
      cltts_kokoro_dictionary_has (self->dictionary, compound);
}

static void
choose_heteronyms (Sentence *self)
{
  ClttsKokoroAccent accent = self->accent;

  if (accent == CLTTS_KOKORO_NOT_ENGLISH)
    return;
  self->tagger = cltts_tagger_new (self->text, cltts_feature_table_get_builtin ());
  self->heteronyms = cltts_heteronyms_choose (self->tagger, accent == CLTTS_KOKORO_BRITISH);
  for (guint i = self->heteronyms->len; i-- > 0;) {
    ClttsHeteronym *heteronym = &g_array_index (self->heteronyms, ClttsHeteronym, i);

    for (guint form = 0; form < heteronym->n_forms; form++) {
      g_autofree gchar *ipa = heteronym->forms[form].phonemes;

      heteronym->forms[form].phonemes = cltts_kokoro_symbols_from_ipa (ipa, accent);
    }
    if (is_in_known_compound (self, heteronym))
      g_array_remove_index (self->heteronyms, i);
  }
}

static gchar *
convert_espeak (const gchar *ipa, gconstpointer sentence)
{
  return cltts_kokoro_symbols_from_espeak (ipa, ((const Sentence *) sentence)->accent);
}

/* Gives each word espeak-ng's symbols. A sound that belongs to no word, such as the name of a
 * lone sign, joins the word before it. */
static void
share_out (Sentence *self, const GArray *phonemes)
{
  gboolean after_gap = FALSE;
  guint current = 0;

  for (guint i = 0; i < phonemes->len && self->words->len > 0; i++) {
    const ClttsPhoneme *phoneme = &g_array_index (phonemes, ClttsPhoneme, i);
    GString *symbols;

    if (phoneme->c == ' ' || g_unichar_ispunct (phoneme->c)) {
      after_gap = TRUE;
      continue;
    }
    current = phoneme->word == CLTTS_NO_WORD ? current : phoneme->word;
    symbols = g_array_index (self->words, Word, current).symbols;
    if (after_gap && symbols->len > 0)
      g_string_append_c (symbols, ' ');
    g_string_append_unichar (symbols, phoneme->c);
    after_gap = FALSE;
  }
}

/* Reads the words of @text, which is the sentence with spaces in the place of all else. */
static gboolean
transcribe (Sentence *self, const ClttsText *text, GError **error)
{
  const ClttsTranscriptParams params = {
    .voice = self->voice->language->espeak_voice,
    .tie = CLTTS_KOKORO_TIE,
    .convert = convert_espeak,
    .user_data = self,
    .pronunciations = self->pronunciations,
    .heteronyms = self->heteronyms,
    .max_phonemes = 2 * self->model->sizes.max_ids,
  };
  g_autoptr (GArray) spans = NULL;
  g_autoptr (GArray) phonemes = cltts_transcribe (text, &params, &spans, error);

  if (!phonemes)
    return FALSE;
  if (phonemes->len > params.max_phonemes)
    return cltts_fail (error, CLTTS_ERROR_TOO_LONG, "The text has too many symbols for one piece.");
  for (guint i = 0; i < spans->len; i++) {
    Word word = { .span = g_array_index (spans, ClttsSpan, i), .symbols = g_string_new (NULL) };

    g_array_append_val (self->words, word);
  }
  share_out (self, phonemes);
  return TRUE;
}

static gboolean
is_latin (gunichar c)
{
  return g_unichar_get_script (c) == G_UNICODE_SCRIPT_LATIN;
}

static gint
compare_words (gconstpointer a, gconstpointer b)
{
  return (gint) ((const Word *) a)->span.start - (gint) ((const Word *) b)->span.start;
}

/* Reads a Japanese or Mandarin sentence, and then its words in Latin letters as English. */
static gboolean
read_with_reader (Sentence *self, GError **error)
{
  g_autoptr (ClttsText) rest = cltts_text_new ();
  g_autoptr (GArray) read = NULL;
  gboolean has_english = FALSE, has_words = FALSE;

  /* The reader sees nothing of a word that has a pronunciation, so that no word overlaps it. */
  for (guint i = 0; i < self->text->length; i++) {
    ClttsChar c = self->text->chars[i];

    cltts_text_append (rest, find_pronunciation (self, i) ? ' ' : c.c, c.offset);
    has_words |= g_unichar_isalnum (rest->chars[i].c);
  }
  if (!has_words)
    return TRUE;
  read = self->voice->language->reader->read (rest, error);
  if (!read)
    return FALSE;
  for (guint i = 0; i < read->len; i++) {
    const ClttsReadWord *word = &g_array_index (read, ClttsReadWord, i);

    for (guint j = word->start; j < word->end; j++)
      rest->chars[j].c = ' ';
  }
  for (guint i = 0; i < rest->length; i++) {
    has_english |= is_latin (rest->chars[i].c);
    if (!is_latin (rest->chars[i].c) && !cltts_char_in (rest->chars[i].c, "'’"))
      rest->chars[i].c = ' ';
  }
  if (has_english &&
      (!cltts_kokoro_dictionaries_get (
           self->model->dictionaries, self->accent, &self->dictionary, error) ||
          !transcribe (self, rest, error)))
    return FALSE;
  for (guint i = 0; i < read->len; i++) {
    const ClttsReadWord *found = &g_array_index (read, ClttsReadWord, i);
    Word word = { { found->start, found->end }, g_string_new (found->phonemes), .is_read = TRUE,
      .is_known = *found->phonemes != 0 };

    g_array_append_val (self->words, word);
  }
  g_array_sort (self->words, compare_words);
  return TRUE;
}

/* espeak-ng would say "Chinese letter" for each ideograph. The element warns that they are left
 * out. */
static gboolean
read_with_espeak (Sentence *self, GError **error)
{
  g_autoptr (ClttsText) readable = cltts_text_new ();

  for (guint i = 0; i < self->text->length; i++) {
    ClttsChar c = self->text->chars[i];

    cltts_text_append (readable, cltts_char_is_ideograph (c.c) ? ' ' : c.c, c.offset);
  }
  return transcribe (self, readable, error);
}

/* Puts one word with the symbols of @note in the place of those that it covers. */
static void
apply_pronunciation (Sentence *self, const ClttsNote *note)
{
  Word word = { .span.start = self->text->length, .is_given = TRUE };
  g_autofree gchar *symbols = NULL;
  guint index = 0;

  for (guint i = 0; i < self->text->length; i++) {
    if (find_pronunciation (self, i) == note) {
      word.span.start = MIN (word.span.start, i);
      word.span.end = i + 1;
    }
  }
  if (word.span.end == 0)
    return;

  while (index < self->words->len &&
      g_array_index (self->words, Word, index).span.end <= word.span.start)
    index++;
  while (index < self->words->len &&
      g_array_index (self->words, Word, index).span.start < word.span.end)
    g_array_remove_index (self->words, index);
  symbols = note->alphabet
      ? g_strdup (note->value)
      : cltts_kokoro_symbols_from_ipa (note->value, self->voice->language->accent);
  word.symbols = g_string_new (symbols);
  g_array_insert_val (self->words, index, word);
}

/* Returns: (nullable): the symbols of the word after word @index, or NULL before a pause */
static const gchar *
get_next_symbols (const Sentence *self, guint index)
{
  const Word *word = &g_array_index (self->words, Word, index);

  if (index + 1 == self->words->len)
    return NULL;
  for (guint i = word->span.end; i < word[1].span.start; i++) {
    if (cltts_char_in (self->text->chars[i].c, PAUSE_MARKS))
      return NULL;
  }
  return word[1].symbols->str;
}

/* It goes backwards, since "the" and "to" depend on the next word's first sound. */
static void
apply_dictionary (Sentence *self, gboolean normalize)
{
  gboolean is_english = self->accent != CLTTS_KOKORO_NOT_ENGLISH;

  for (guint i = self->words->len; is_english && i-- > 0;) {
    Word *word = &g_array_index (self->words, Word, i);
    const ClttsKokoroContext context = {
      .next = get_next_symbols (self, i),
      .heteronym = cltts_heteronyms_find (self->heteronyms, word->span.start, word->span.end),
      .tagger = self->tagger,
      .position = word->span.start,
    };
    g_autofree gchar *spelling =
        cltts_text_range_to_utf8 (self->text, word->span.start, word->span.end);
    g_autofree gchar *symbols = NULL;

    if (word->is_given || word->is_read)
      continue;
    if (normalize && cltts_is_letter_a (self->text, word->span.start))
      symbols = g_strdup (LETTER_A);
    else if (self->dictionary)
      symbols = cltts_kokoro_dictionary_look_up (self->dictionary, spelling, &context);
    word->is_known = symbols || context.heteronym;
    if (symbols)
      g_string_assign (word->symbols, symbols);
  }
}

/* A symbol that the model lacks is left out. */
static void
add_symbol (Sentence *self, gunichar symbol)
{
  guint id = GPOINTER_TO_UINT (g_hash_table_lookup (self->model->ids, GUINT_TO_POINTER (symbol)));
  g_autofree gchar *ipa = NULL;
  gchar utf8[7] = "";

  if (id-- == 0)
    return;
  g_unichar_to_utf8 (symbol, utf8);
  ipa = cltts_kokoro_symbols_to_ipa (utf8);
  cltts_phones_add (self->phones, ipa, self->ids->len, self->ids->len + 1);
  g_array_append_val (self->ids, id);
  g_string_append_unichar (self->symbols, symbol);
  self->last_symbol = symbol;
}

/* Returns: the model's symbol for the character at @index between two words, or 0 */
static gunichar
convert_mark (const Sentence *self, gint64 index, gboolean is_after_last_word)
{
  static const gchar *const alike[][2] = { { "–―〜～", "—" }, { "«„「『《【", "“" },
    { "»」』》】", "”" }, { "[{（", "(" }, { "]}）", ")" }, { "।॥。．", "." }, { "，、", "," },
    { "！", "!" }, { "？", "?" }, { "：", ":" }, { "；", ";" }, { "・·　", " " } };
  gunichar c = cltts_text_at (self->text, index), before = cltts_text_at (self->text, index - 1);
  gunichar after = cltts_text_at (self->text, index + 1);

  for (guint i = 0; i < G_N_ELEMENTS (alike); i++) {
    if (cltts_char_in (c, alike[i][0]))
      return g_utf8_get_char (alike[i][1]);
  }
  if (c == '"')
    return g_utf8_get_char (before == 0 || cltts_char_in (before, " (—") ? "“" : "”");
  if (c == '-')
    return after == '-' || (before == ' ' && after == ' ') ? g_utf8_get_char ("—") : 0;
  if (c == '.' && (before == '.' || after == '.'))
    return before == '.' ? 0 : g_utf8_get_char ("…");
  /* Inside a sentence, a full stop is an abbreviation's, and needs no pause. */
  if (c == '.')
    return is_after_last_word ? c : 0;
  return cltts_char_in (c, PAUSE_MARKS " ()“”") ? c : 0;
}

/* Japanese and Mandarin are written without spaces, but the model was trained with a space before
 * each word and each opening mark. */
static void
add_missing_space (Sentence *self)
{
  if (self->voice->language->reader && self->last_symbol &&
      !cltts_char_in (self->last_symbol, " “("))
    add_symbol (self, ' ');
}

static void
add_marks (Sentence *self, guint start, guint end)
{
  for (guint i = start; i < end; i++) {
    gunichar symbol = convert_mark (self, i, end == self->text->length);

    if (cltts_char_in (symbol, "“("))
      add_missing_space (self);
    if (symbol != ' ' || (self->last_symbol != ' ' && self->last_symbol != 0))
      add_symbol (self, symbol);
  }
}

static void
make_ids (Sentence *self)
{
  guint position = 0;

  g_array_append_vals (self->ids, &(guint){ PAD_ID }, 1);
  for (guint i = 0; i < self->words->len; i++) {
    const Word *word = &g_array_index (self->words, Word, i);
    ClttsSpan span = word->span;

    add_marks (self, position, span.start);
    add_missing_space (self);
    span.from = self->ids->len;
    for (const gchar *p = word->symbols->str; *p; p = g_utf8_next_char (p))
      add_symbol (self, g_utf8_get_char (p));
    span.to = self->ids->len;
    if (span.to > span.from)
      g_array_append_val (self->spans, span);
    position = span.end;
  }
  add_marks (self, position, self->text->length);
  g_array_append_vals (self->ids, &(guint){ PAD_ID }, 1);
}

/* One pronunciation cannot be cut, so it may take all the room that the model has. */
static gboolean
check_length (const Sentence *self, GError **error)
{
  guint n_symbols = self->ids->len - 2, most = cltts_kokoro_get_max_symbols (self->model);
  gboolean can_be_cut = self->words->len > 1 || !g_array_index (self->words, Word, 0).is_given;

  if (can_be_cut && self->text->length > 1 && n_symbols > MIN (COMFORTABLE_SYMBOLS, most))
    return cltts_fail (error, CLTTS_ERROR_TOO_LONG, "The text has too many symbols for one piece.");
  if (n_symbols > most)
    return cltts_fail (error, CLTTS_ERROR_SETTINGS,
        "A pronunciation has %u symbols, and Kokoro takes %u at once. Give it in shorter parts.",
        n_symbols, most);
  return TRUE;
}

static void
input_free (ClttsModelInput *input)
{
  g_autofree ClttsKokoroInput *self = (ClttsKokoroInput *) input;

  cltts_model_input_clear (input);
  g_array_unref (self->ids);
  g_free (self->styles);
  g_free (self->voice_name);
}

static void
input_hash (const ClttsModelInput *input, const ClttsModel *model, GChecksum *checksum)
{
  const ClttsKokoroInput *self = (const ClttsKokoroInput *) input;
  gsize width = (gsize) 2 * ((const ClttsKokoro *) model)->sizes.style_width;

  cltts_checksum_add (checksum, self->ids->data, self->ids->len * sizeof (guint));
  cltts_checksum_add (checksum, self->styles, width * sizeof (gfloat));
  CLTTS_CHECKSUM_FIELD (checksum, self->temperature);
  CLTTS_CHECKSUM_FIELD (checksum, self->ends_in_pause);
  CLTTS_CHECKSUM_FIELD (checksum, self->low_latency);
}

/* Returns: (transfer full): see ClttsModelInput */
static GArray *
list_guesses (const Sentence *self)
{
  GArray *guesses = cltts_notes_new ();

  for (guint i = 0; i < self->words->len; i++) {
    const Word *word = &g_array_index (self->words, Word, i);
    g_autofree gchar *ipa =
        word->is_given || word->is_known ? NULL : cltts_kokoro_symbols_to_ipa (word->symbols->str);

    if (ipa)
      cltts_notes_add (guesses, &(ClttsNote){ word->span.start, word->span.end, ipa });
  }
  return guesses;
}

static ClttsModelInput *
new_input (const Sentence *sentence, const ClttsSettings *settings)
{
  const ClttsModel *model = &sentence->model->parent;
  gsize width = (gsize) 2 * sentence->model->sizes.style_width, n_symbols = sentence->ids->len - 2;
  g_autofree gchar *utf8 = cltts_text_to_utf8 (sentence->text);
  ClttsKokoroInput *self = cltts_new (ClttsKokoroInput, .parent = {
      .free = input_free,
      .hash = input_hash,
      .max_samples = (guint64) (sentence->ids->len * MAX_SECONDS_PER_SYMBOL * model->sample_rate),
      .phonemes = g_strdup (sentence->symbols->str),
      .guesses = list_guesses (sentence),
      .words = g_array_ref (sentence->spans),
      .phones = g_array_ref (sentence->phones),
    },
    .ids = g_array_ref (sentence->ids),
    .styles = g_memdup2 (sentence->voice->table + (n_symbols - 1) * width, sizeof (gfloat) * width),
    .voice_name = g_strdup (sentence->voice->name),
    .temperature = (gfloat) settings->temperature,
    .low_latency = settings->low_latency,
    .ends_in_pause = cltts_char_in (sentence->last_symbol, CLAUSE_MARKS));

  cltts_settings_noise_key (settings, utf8, 0, self->key);
  return &self->parent;
}

ClttsModelInput *
cltts_kokoro_prepare (ClttsModel *model, const ClttsText *text, const GArray *pronunciations,
    const ClttsSettings *settings, ClttsVoice *voice, GError **error)
{
  const ClttsKokoroLanguage *language = ((const ClttsKokoroVoice *) voice)->language;
  g_auto (Sentence) self = {
    .model = (const ClttsKokoro *) model,
    .voice = (const ClttsKokoroVoice *) voice,
    .text = text,
    .accent = language->reader ? CLTTS_KOKORO_AMERICAN : language->accent,
    .dictionary = ((const ClttsKokoroVoice *) voice)->dictionary,
    .pronunciations = cltts_notes_select (pronunciations, model->alphabet),
    .words = cltts_owning_array_new (sizeof (Word), word_clear),
    .ids = g_array_new (FALSE, FALSE, sizeof (guint)),
    .symbols = g_string_new (NULL),
    .spans = g_array_new (FALSE, FALSE, sizeof (ClttsSpan)),
    .phones = cltts_phones_new (),
  };

  choose_heteronyms (&self);
  if (!(language->reader ? read_with_reader : read_with_espeak) (&self, error))
    return NULL;
  for (guint i = 0; i < self.pronunciations->len; i++)
    apply_pronunciation (&self, &g_array_index (self.pronunciations, ClttsNote, i));
  apply_dictionary (&self, settings->normalize);
  make_ids (&self);
  if (self.spans->len == 0 || !check_length (&self, error))
    return NULL;
  return new_input (&self, settings);
}
