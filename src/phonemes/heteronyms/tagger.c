#include "src/phonemes/heteronyms/tagger.h"

#include <string.h>

#include "opencl/base/macros.h"
#include "src/phonemes/heteronyms/feature-table.h"
#include "src/text/core/rewrite.h"

/* Sets of the word classes that train.py defines. */
#define OPEN_CLASSES "NSAVZDEG"
#define VERBS "VZDEGMBQXFt"
#define FINITE_VERBS "ZDMBQXF"
#define CLAUSE_OPENERS ",;:.!?\"(CWY"

/* How many tokens to either side can matter. */
#define REACH 12
#define SUFFIX_LENGTH 3
/* A word is taken to be about seven times as likely to have a class that is usual for it. */
#define USUAL_CLASS_BONUS 32

/* Each template makes one feature. A part of a template is an attribute and a place.
 *
 * The attributes are w, the word; t, its commonest class; and c, its two commonest classes.
 * The places are distances from the word that is tagged, or else:
 *   @p  the nearest word before it that is no adverb, as "have" in "have never read"
 *   @v  the nearest verb before it in its clause, as "did" in "did the boy read"
 *   @n  the nearest finite verb after it in its clause, as "is" in "record time is short"
 *   @f  the first word of its clause
 *   @o  the mark or conjunction that opens its clause
 *   @e  the nearest verb before that opener, as "sat" in "he sat down and read"
 *   @l  the sentence's last token, such as a question mark */
static const gchar *const templates[] = { "w-1", "w+1", "w-2", "w+2", "c-1", "c+1", "c-2", "c+2",
  "w-2 w-1", "w+1 w+2", "w-1 w+1", "t-2 c-1", "c+1 t+2", "c-1 c+1", "t-1 t+1", "w-1 t+1", "t-1 w+1",
  "t-2 w-1", "w-2 t-1", "w+1 t+2", "t-3 t-2 t-1", "t-2 t-1 t+1", "t-1 t+1 t+2", "t+1 t+2 t+3",
  "w@p", "c@p", "w@v", "t@v t-1", "t@v t-1 t+1", "t@n t-1 t+1", "t@v t@n t-1", "t@f t@v t-1",
  "w@o t@v t-1", "t@e t@v w@p", "t@l t@f t-1", "t@p t+2", "t@v t@n t-1 t+1", "w@o t@v t-1 t+1",
  "t@e w@p t+1" };

/* An unknown word gets the classes that are usual for its last letters. */
static void
look_up_classes (const ClttsTagger *self, ClttsToken *token, gboolean starts_sentence)
{
  gsize length = strlen (token->word);
  g_autofree gchar *suffix =
      g_strconcat ("-", token->word + length - MIN (length, SUFFIX_LENGTH), NULL);
  gboolean is_known = cltts_feature_table_look_up (self->table, "1", token->word) != 0;
  const gchar *key = is_known ? token->word : suffix;
  gchar *tags = token->usual_tags;

  tags[0] = (gchar) cltts_feature_table_look_up (self->table, "1", key);
  tags[1] = (gchar) cltts_feature_table_look_up (self->table, "2", key);
  if (g_ascii_isdigit (*token->word))
    g_strlcpy (tags, "#", sizeof (token->usual_tags));
  else if (token->has_capital && !strchr (token->word, '\'') &&
      (!is_known || (!starts_sentence && strchr (OPEN_CLASSES, *tags))))
    g_strlcpy (tags, "P", sizeof (token->usual_tags));
  else if (!*tags)
    g_strlcpy (tags, "N", sizeof (token->usual_tags));
}

static gboolean
is_in_word (const ClttsText *text, guint index)
{
  gunichar c = cltts_text_at (text, index);

  return g_unichar_isalnum (c) ||
      (cltts_char_in (c, "'’") && g_unichar_isalpha (cltts_text_at (text, (gint64) index - 1)) &&
          g_unichar_isalpha (cltts_text_at (text, index + 1)));
}

static void
add_word (ClttsTagger *self, const ClttsText *text, guint start, guint end)
{
  ClttsToken token = { NULL, start, end, .has_capital = g_unichar_isupper (text->chars[start].c) };
  const ClttsToken *tokens = (const ClttsToken *) self->tokens->data;
  GString *word = g_string_new (NULL);

  for (guint i = start; i < end; i++)
    g_string_append_unichar (
        word, cltts_char_in (text->chars[i].c, "’") ? '\'' : g_unichar_tolower (text->chars[i].c));
  token.word = g_string_free (word, FALSE);
  look_up_classes (self, &token,
      self->tokens->len == 0 || strchr ("\":.!?", *tokens[self->tokens->len - 1].usual_tags));
  g_array_append_val (self->tokens, token);
}

/* A mark is its own class. Marks that tell nothing about the grammar are left out. */
static void
add_mark (ClttsTagger *self, gunichar c, guint index)
{
  ClttsToken token = { .start = index, .end = index + 1 };

  if (cltts_char_in (c, "“”"))
    c = '"';
  if (cltts_char_in (c, "—…"))
    c = ',';
  if (!cltts_char_in (c, ",;:.!?\"()-"))
    return;
  token.usual_tags[0] = (gchar) c;
  token.word = g_strdup (token.usual_tags);
  g_array_append_val (self->tokens, token);
}

ClttsTagger *
cltts_tagger_new (const ClttsText *sentence, GBytes *table)
{
  ClttsTagger *self =
      cltts_new (ClttsTagger, table, cltts_string_owning_array_new (ClttsToken, word));

  for (guint start = 0, end; start < sentence->length; start = MAX (end, start + 1)) {
    for (end = start; is_in_word (sentence, end);)
      end++;
    if (end > start)
      add_word (self, sentence, start, end);
    else
      add_mark (self, sentence->chars[start].c, start);
  }
  return self;
}

void
cltts_tagger_free (ClttsTagger *self)
{
  g_array_unref (self->tokens);
  g_free (self);
}

/* Past either end of the sentence, this gives a token that is like a full stop. */
static const ClttsToken *
get_token (const ClttsTagger *self, gint index)
{
  static const ClttsToken edge = { .word = ".", .usual_tags = "." };

  if (index < 0 || index >= (gint) self->tokens->len)
    return &edge;
  return &g_array_index (self->tokens, ClttsToken, index);
}

static gboolean
has_class (const ClttsTagger *self, gint index, const gchar *classes)
{
  return strchr (classes, *get_token (self, index)->usual_tags) != NULL;
}

/* Walks from @index in steps of @step, to a token of the @wanted classes or a clause's opener. */
static gint
search (const ClttsTagger *self, gint index, gint step, const gchar *wanted)
{
  for (guint i = 0; i < REACH; i++) {
    index += step;
    if (has_class (self, index, wanted) || has_class (self, index, CLAUSE_OPENERS))
      break;
  }
  return index;
}

/* @place: the two characters of a template that name it. Returns: the index of its token */
static gint
find_place (const ClttsTagger *self, gint index, const gchar *place)
{
  switch (place[1]) {
    case 'p':
      do
        index--;
      while (has_class (self, index, "R"));
      return index;
    case 'v':
      return search (self, index, -1, VERBS);
    case 'n':
      return search (self, index, 1, FINITE_VERBS);
    case 'f':
      return search (self, index, -1, "") + 1 < index ? search (self, index, -1, "") + 1 : -1;
    case 'o':
      return search (self, index, -1, "");
    case 'e':
      return search (self, search (self, index, -1, ""), -1, VERBS);
    case 'l':
      return (gint) self->tokens->len - 1 > index ? (gint) self->tokens->len - 1 : -1;
    default:
      return index + (place[0] == '-' ? -1 : 1) * g_ascii_digit_value (place[1]);
  }
}

static gchar *
fill_template (const ClttsTagger *self, gint index, const gchar *template)
{
  GString *feature = g_string_new (template);

  for (gsize i = 0; i < strlen (template); i += strlen ("w-1 ")) {
    const ClttsToken *token = get_token (self, find_place (self, index, template + i + 1));

    g_string_append_c (feature, ' ');
    g_string_append_len (
        feature, template[i] == 'w' ? token->word : token->usual_tags, template[i] == 't' ? 1 : -1);
  }
  return g_string_free (feature, FALSE);
}

/* Only the rest of the sentence tells whether "we read" is past.
 * Returns: a bit for each of: a past verb, a present verb, a time in the past, a habit */
static guint
describe_tense (const ClttsTagger *self, gint index)
{
  guint bits = 0;

  for (gint i = index - REACH; i <= index + REACH; i++) {
    const gchar *word = get_token (self, i)->word;

    if (i == index || has_class (self, i, "."))
      continue;
    bits |= has_class (self, i, "DF") || cltts_is_listed (word, " had did didn't ") ? 1
        : has_class (self, i, "ZMBQX")                                              ? 2
        : cltts_is_listed (word, " yesterday ago last earlier already just once ")  ? 4
        : cltts_is_listed (word, " every always often usually sometimes rarely ")   ? 8
                                                                                    : 0;
  }
  return bits;
}

GStrv
cltts_tagger_list_features (const ClttsTagger *self, guint index)
{
  gint at = (gint) index;
  const gchar *before = get_token (self, at - 1)->usual_tags;
  const gchar *subject = get_token (self, find_place (self, at, "@p"))->usual_tags;
  gboolean has_capital = get_token (self, at)->has_capital;
  GPtrArray *features = g_ptr_array_new ();

  g_ptr_array_add (features, g_strdup ("bias"));
  for (guint i = 0; i < G_N_ELEMENTS (templates); i++)
    g_ptr_array_add (features, fill_template (self, at, templates[i]));
  g_ptr_array_add (features, g_strdup_printf ("tense %u %.1s", describe_tense (self, at), subject));
  g_ptr_array_add (
      features, g_strdup_printf ("capital %d", has_capital + has_class (self, at - 1, ".\"") * 2));
  g_ptr_array_add (features,
      g_strdup_printf (
          "capitals %.1s %d %d", before, has_capital, get_token (self, at + 1)->has_capital));
  g_ptr_array_add (features, NULL);
  return (GStrv) g_ptr_array_free (features, FALSE);
}

gint
cltts_tagger_score (const ClttsTagger *self, const gchar *const *features, const gchar *tags)
{
  gint best = G_MININT16;

  for (; *tags; tags++) {
    gint score = cltts_feature_table_add_up (self->table, (gchar[]){ *tags, 0 }, features);

    best = MAX (best, score);
  }
  return best;
}

ClttsTag
cltts_tagger_choose (const ClttsTagger *self, guint position, const gchar *tags)
{
  g_auto (GStrv) features = NULL;
  gint index = 0, best = G_MININT;
  ClttsTag chosen = (guchar) *tags;

  while (index + 1 < (gint) self->tokens->len && get_token (self, index + 1)->start <= position)
    index++;
  features = cltts_tagger_list_features (self, index);
  for (; *tags; tags++) {
    gboolean is_usual =
        strchr (OPEN_CLASSES "R", *tags) && strchr (get_token (self, index)->usual_tags, *tags);
    gint score = cltts_tagger_score (self, (const gchar *const *) features, (gchar[]){ *tags, 0 }) +
        (is_usual ? USUAL_CLASS_BONUS : 0);

    chosen = score > best ? (ClttsTag) (guchar) *tags : chosen;
    best = MAX (best, score);
  }
  return chosen;
}
