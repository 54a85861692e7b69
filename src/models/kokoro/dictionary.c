#include "src/models/kokoro/dictionary.h"

#include <string.h>

#include "opencl/base/macros.h"
#include "src/formats/json.h"
#include "src/text/core/edits.h"
#include "src/text/core/rewrite.h"

#define PRIMARY CLTTS_KOKORO_PRIMARY_STRESS
#define SECONDARY CLTTS_KOKORO_SECONDARY_STRESS
/* After these, an American t before a vowel is a flap. */
#define BEFORE_FLAP "AIOWYiuæɑəɛɪɹʊʌ"

/* For each accent, the checked words and then the others. */
const gchar *const cltts_kokoro_dictionary_files[] = { "us_gold.json", "us_silver.json",
  "gb_gold.json", "gb_silver.json", NULL };

/* A word with several pronunciations has them in one string, in this order, with tabs between. Each
 * of the others starts with the ClttsTags that it is for, and a colon. */
enum { FORM_USUAL, FORM_BEFORE_PAUSE, FORM_OTHERS };

/* misaki's parts of speech, as ClttsTags. */
static const ClttsPair parts_of_speech[] = { { "NOUN", "NS" }, { "VERB", "VZD" }, { "VBD", "D" },
  { "ADJ", "A" }, { "ADV", "R" }, { "DT", "T" }, { NULL } };

struct _ClttsKokoroDictionary {
  ClttsKokoroAccent accent;
  GStringChunk *strings;
  GHashTable *words;
};

struct _ClttsKokoroDictionaries {
  gchar *folder;
  GMutex lock;                         /* held while reading the files */
  ClttsKokoroDictionary *by_accent[2]; /* under lock; they do not change once they are set */
};

static void
dictionary_free (ClttsKokoroDictionary *self)
{
  g_hash_table_unref (self->words);
  g_string_chunk_free (self->strings);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsKokoroDictionary, dictionary_free)

ClttsKokoroDictionaries *
cltts_kokoro_dictionaries_new (const gchar *folder)
{
  ClttsKokoroDictionaries *self = g_new0 (ClttsKokoroDictionaries, 1);

  self->folder = g_strdup (folder);
  g_mutex_init (&self->lock);
  return self;
}

void
cltts_kokoro_dictionaries_free (ClttsKokoroDictionaries *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->by_accent); i++)
    g_clear_pointer (&self->by_accent[i], dictionary_free);
  g_mutex_clear (&self->lock);
  g_free (self->folder);
  g_free (self);
}

/* @entry: a string, or an object whose members are named after parts of speech
 * Returns: (transfer full): its forms; empty if it has no usual one */
static gchar *
join_forms (JsonNode *entry)
{
  const gchar *usual =
      cltts_json_string (cltts_json_member (entry, "DEFAULT"), cltts_json_string (entry, ""));
  GString *forms = g_string_new (usual);
  JsonObjectIter iter;
  const gchar *tag;
  JsonNode *form;

  if (!*usual || !cltts_json_iterate (entry, &iter))
    return g_string_free (forms, FALSE);
  g_string_append_printf (
      forms, "\t%s", cltts_json_string (cltts_json_member (entry, "None"), usual));
  while (json_object_iter_next (&iter, &tag, &form)) {
    const gchar *tags = cltts_look_up (parts_of_speech, tag);

    if (tags && *cltts_json_string (form, ""))
      g_string_append_printf (forms, "\t%s:%s", tags, cltts_json_string (form, ""));
  }
  return g_string_free (forms, FALSE);
}

static void
add_word (const gchar *word, JsonNode *entry, gpointer user_data)
{
  ClttsKokoroDictionary *self = user_data;
  g_autofree gchar *forms = join_forms (entry);

  if (*forms && !g_hash_table_contains (self->words, word))
    g_hash_table_insert (self->words, g_string_chunk_insert (self->strings, word),
        g_string_chunk_insert (self->strings, forms));
}

/* Adds the words that it does not have yet. A file that is not there adds none. */
static gboolean
read_file (ClttsKokoroDictionary *self, const gchar *folder, const gchar *name, GError **error)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);

  return !g_file_test (path, G_FILE_TEST_EXISTS) ||
      cltts_json_load_members (path, add_word, self, error);
}

gboolean
cltts_kokoro_dictionaries_get (ClttsKokoroDictionaries *self, ClttsKokoroAccent accent,
    const ClttsKokoroDictionary **dictionary, GError **error)
{
  CLTTS_LOCKED (&self->lock);
  gsize index = accent == CLTTS_KOKORO_BRITISH;

  *dictionary = NULL;
  if (accent == CLTTS_KOKORO_NOT_ENGLISH)
    return TRUE;
  if (!self->by_accent[index]) {
    const gchar *const *files = cltts_kokoro_dictionary_files + 2 * index;
    g_autoptr (ClttsKokoroDictionary) read = g_new (ClttsKokoroDictionary, 1);

    read->accent = accent;
    read->strings = g_string_chunk_new (1 << 20);
    read->words = g_hash_table_new (g_str_hash, g_str_equal);
    if (!read_file (read, self->folder, files[0], error) ||
        !read_file (read, self->folder, files[1], error))
      return FALSE;
    self->by_accent[index] = g_steal_pointer (&read);
  }
  if (g_hash_table_size (self->by_accent[index]->words) > 0)
    *dictionary = self->by_accent[index];
  return TRUE;
}

/* @entry: the forms of @word or of its stem. Returns: the ClttsTags that @word can have */
static const gchar *
list_possible_tags (const gchar *word, const gchar *entry)
{
  if (strstr (entry, "\tT:"))
    return "CT";
  if (g_str_has_suffix (word, "'s"))
    return "N";
  if (g_str_has_suffix (word, "ed") && !g_str_has_suffix (word, "eed"))
    return "ADN";
  /* "Downstairs" is no plural. */
  if (g_str_has_suffix (word, "s") && !g_str_has_suffix (word, "ss") && !strstr (entry, "\tA:"))
    return "SZ";
  return "NARV";
}

/* @tags: the parts of speech that the word can be. Returns: (transfer full) */
static gchar *
choose_form (const gchar *entry, const gchar *tags, const ClttsKokoroContext *context)
{
  g_auto (GStrv) forms = g_strsplit (entry, "\t", -1);
  const ClttsHeteronym *heteronym = context->heteronym;
  const gchar *chosen = forms[FORM_USUAL];
  gint tag = 0;

  if (!forms[FORM_BEFORE_PAUSE])
    return g_strdup (entry);
  if (!context->next && !g_str_equal (forms[FORM_BEFORE_PAUSE], forms[FORM_USUAL]))
    return g_strdup (forms[FORM_BEFORE_PAUSE]);
  if (forms[FORM_OTHERS] && context->tagger && !heteronym)
    tag = (gint) cltts_tagger_choose (context->tagger, context->position, tags);
  for (GStrv form = forms + FORM_OTHERS; *form; form++) {
    const gchar *colon = strchr (*form, ':');
    const gchar *wanted = heteronym ? heteronym->forms[heteronym->chosen].phonemes : NULL;

    if (colon &&
        (wanted ? cltts_count_edits (colon + 1, wanted) < cltts_count_edits (chosen, wanted)
                : memchr (*form, tag, colon - *form) != NULL))
      chosen = colon + 1;
  }
  return g_strdup (chosen);
}

/* Finds @word as it is written, in small letters, or as a name.
 * Returns: (transfer none) (nullable) */
static const gchar *
find_entry (const ClttsKokoroDictionary *self, const gchar *word)
{
  g_autofree gchar *other = g_ascii_strdown (word, -1);
  const gchar *entry = g_hash_table_lookup (self->words, word);

  if (!entry)
    entry = g_hash_table_lookup (self->words, other);
  other[0] = g_ascii_toupper (other[0]);
  return entry ? entry : g_hash_table_lookup (self->words, other);
}

gboolean
cltts_kokoro_dictionary_has (const ClttsKokoroDictionary *self, const gchar *word)
{
  return find_entry (self, word) != NULL;
}

/* The symbol that has @back others after it, or 0. */
static gunichar
get_last (const GString *symbols, guint back)
{
  const gchar *p = symbols->str + symbols->len;

  for (guint i = 0; p && i <= back; i++)
    p = g_utf8_find_prev_char (symbols->str, p);
  return p ? g_utf8_get_char (p) : 0;
}

static void
flap_before_vowel (GString *stem, ClttsKokoroAccent accent)
{
  if (accent == CLTTS_KOKORO_AMERICAN && get_last (stem, 0) == 't' &&
      cltts_char_in (get_last (stem, 1), BEFORE_FLAP))
    stem->str[stem->len - 1] = 'T';
}

static const gchar *
get_weak_vowel (ClttsKokoroAccent accent)
{
  return accent == CLTTS_KOKORO_BRITISH ? "ɪ" : "ᵻ";
}

/* These add the sound of an ending. They return FALSE if that is beyond them. */

static gboolean
add_s (GString *stem, ClttsKokoroAccent accent)
{
  gunichar last = get_last (stem, 0);

  if (cltts_char_in (last, "szʃʒʧʤ"))
    g_string_append (stem, get_weak_vowel (accent));
  g_string_append_c (stem, cltts_char_in (last, "ptkfθ") ? 's' : 'z');
  return TRUE;
}

static gboolean
add_ed (GString *stem, ClttsKokoroAccent accent)
{
  gunichar last = get_last (stem, 0);

  flap_before_vowel (stem, accent);
  if (cltts_char_in (last, "td"))
    g_string_append (stem, get_weak_vowel (accent));
  g_string_append_c (stem, cltts_char_in (last, "pkfθʃsʧ") ? 't' : 'd');
  return TRUE;
}

static gboolean
add_ing (GString *stem, ClttsKokoroAccent accent)
{
  /* A British stem that ends so may have a silent r, which the ending makes heard. */
  if (accent == CLTTS_KOKORO_BRITISH && cltts_char_in (get_last (stem, 0), "əː"))
    return FALSE;
  flap_before_vowel (stem, accent);
  g_string_append (stem, "ɪŋ");
  return TRUE;
}

/* The ways from a word to its stem, in the order in which they are tried. */
static const struct {
  const gchar *ending;
  const gchar *restored; /* what the stem has in its place */
  gboolean undoubles;    /* the stem's last letter stands twice before the ending */
  gboolean (*add) (GString *stem, ClttsKokoroAccent accent);
} endings[] = {
  { .ending = "'s", .restored = "", .add = add_s },
  { .ending = "s", .restored = "", .add = add_s },
  { .ending = "ies", .restored = "y", .add = add_s },
  { .ending = "es", .restored = "", .add = add_s },
  { .ending = "ed", .restored = "e", .add = add_ed },
  { .ending = "ied", .restored = "y", .add = add_ed },
  { .ending = "ed", .restored = "", .add = add_ed },
  { .ending = "ed", .restored = "", .undoubles = TRUE, .add = add_ed },
  { .ending = "ing", .restored = "", .add = add_ing },
  { .ending = "ing", .restored = "e", .add = add_ing },
  { .ending = "ing", .restored = "", .undoubles = TRUE, .add = add_ing },
};

/* Returns: (transfer full) (nullable) */
static gchar *
find_inflected (
    const ClttsKokoroDictionary *self, const gchar *word, const ClttsKokoroContext *context)
{
  for (guint i = 0; i < G_N_ELEMENTS (endings) && !g_str_has_suffix (word, "ss"); i++) {
    gssize length =
        (gssize) strlen (word) - (gssize) strlen (endings[i].ending) - endings[i].undoubles;
    g_autofree gchar *stem = NULL;
    g_autofree gchar *found = NULL;
    g_autoptr (GString) symbols = NULL;
    const gchar *entry;

    /* Shorter stems are mostly chance, as in "thing" and "bed". */
    if (length < (endings[i].add == add_s ? 2 : 3) || !g_str_has_suffix (word, endings[i].ending) ||
        (endings[i].undoubles && word[length - 1] != word[length]))
      continue;
    stem = g_strdup_printf ("%.*s%s", (gint) length, word, endings[i].restored);
    entry = find_entry (self, stem);
    if (!entry)
      continue;
    /* Only a verb takes -ed and -ing. */
    found = choose_form (
        entry, endings[i].add == add_s ? list_possible_tags (word, entry) : "V", context);
    symbols = g_string_new (found);
    if (endings[i].add (symbols, self->accent))
      return g_string_free (g_steal_pointer (&symbols), FALSE);
  }
  return NULL;
}

static gboolean
starts_with_vowel (const gchar *symbols)
{
  while (cltts_char_in (g_utf8_get_char (symbols), PRIMARY SECONDARY))
    symbols = g_utf8_next_char (symbols);
  return cltts_kokoro_is_vowel (g_utf8_get_char (symbols));
}

/* The small words whose entries are those of the word said alone. Returns: (nullable) */
static const gchar *
find_weak_form (const gchar *word, const ClttsKokoroContext *context)
{
  gboolean before_vowel = context->next && starts_with_vowel (context->next);

  if (g_ascii_strcasecmp (word, "the") == 0)
    return before_vowel ? "ði" : "ðə";
  if (!context->next)
    return NULL;
  if (g_ascii_strcasecmp (word, "to") == 0)
    return before_vowel ? "tʊ" : "tə";
  if (g_ascii_strcasecmp (word, "a") == 0)
    return "ɐ";
  if (g_ascii_strcasecmp (word, "an") == 0)
    return "ɐn";
  if (g_ascii_strcasecmp (word, "in") == 0)
    return "ɪn";
  if (g_str_equal (word, "am"))
    return "ɐm";
  return g_str_equal (word, "I") ? SECONDARY "I" : NULL;
}

/* In the training text, a capital gives a word with no stress a light one. */
static void
stress_capital (GString *symbols, const gchar *word)
{
  if (!g_ascii_isupper (word[0]) || strstr (symbols->str, PRIMARY) ||
      strstr (symbols->str, SECONDARY))
    return;
  for (const gchar *p = symbols->str; *p; p = g_utf8_next_char (p)) {
    if (cltts_kokoro_is_vowel (g_utf8_get_char (p))) {
      g_string_insert (symbols, p - symbols->str, SECONDARY);
      return;
    }
  }
}

/* @word: with hyphens. Returns: (transfer full) (nullable): NULL unless it knows every part */
static gchar *
look_up_parts (
    const ClttsKokoroDictionary *self, const gchar *word, const ClttsKokoroContext *context)
{
  g_auto (GStrv) parts = g_strsplit (word, "-", -1);
  ClttsKokoroContext own = { .next = context->next };

  for (guint i = g_strv_length (parts); i-- > 0;) {
    /* A single letter here is a letter's name, or a stutter, which espeak-ng tells apart. */
    gchar *symbols =
        strlen (parts[i]) > 1 ? cltts_kokoro_dictionary_look_up (self, parts[i], &own) : NULL;

    if (!symbols)
      return NULL;
    g_free (parts[i]);
    own.next = parts[i] = symbols;
  }
  return g_strjoinv (" ", parts);
}

gchar *
cltts_kokoro_dictionary_look_up (
    const ClttsKokoroDictionary *self, const gchar *word, const ClttsKokoroContext *context)
{
  const gchar *weak = find_weak_form (word, context);
  g_autoptr (GString) spelling = g_string_new (word);
  g_autofree gchar *found = NULL;
  g_autoptr (GString) symbols = NULL;
  const gchar *entry;

  if (weak)
    return g_strdup (weak);
  g_string_replace (spelling, "’", "'", 0);
  entry = find_entry (self, spelling->str);
  if (!entry && strchr (word, '-'))
    return look_up_parts (self, spelling->str, context);
  found = entry ? choose_form (entry, list_possible_tags (spelling->str, entry), context)
                : find_inflected (self, spelling->str, context);
  if (!found)
    return NULL;

  /* The dictionaries have these two sounds as a later model takes them. */
  symbols = g_string_new (found);
  g_string_replace (symbols, "ɾ", "T", 0);
  g_string_replace (symbols, "ʔ", "t", 0);
  stress_capital (symbols, word);
  if (context->heteronym && !cltts_heteronym_is_said (context->heteronym, symbols->str))
    return NULL;
  return g_string_free (g_steal_pointer (&symbols), FALSE);
}
