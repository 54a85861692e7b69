#include "src/phonemes/heteronyms/heteronyms.h"

#include <string.h>

#include "opencl/base/embedded.h"
#include "opencl/base/macros.h"
#include "src/phonemes/heteronyms-resources.h"
#include "src/phonemes/heteronyms/feature-table.h"
#include "src/text/core/edits.h"

/* How many tokens to either side tell what the sentence is about. */
#define TOPIC_REACH 15

enum { FIELD_TAGS, FIELD_AMERICAN, FIELD_BRITISH };

typedef enum {
  ENDING_NONE,
  ENDING_S,          /* a plural, or a verb's third person */
  ENDING_POSSESSIVE, /* 's */
} Ending;

/* Returns: (transfer none): each word of forms.tsv, to the columns of its line as a GStrv */
static GHashTable *
get_words (void)
{
  static GHashTable *words;

  if (g_once_init_enter (&words)) {
    g_autoptr (GBytes) file = g_resource_lookup_data (
        CLTTS_EMBEDDED (cltts_heteronyms), "/cltts/heteronyms/forms.tsv", 0, NULL);
    g_auto (GStrv) lines = g_strsplit (g_bytes_get_data (file, NULL), "\n", -1);
    GHashTable *read = g_hash_table_new (g_str_hash, g_str_equal);

    for (GStrv line = lines; *line; line++) {
      GStrv columns = g_ascii_isalpha (**line) ? g_strsplit (*line, "\t", -1) : NULL;

      if (columns)
        g_hash_table_insert (read, columns[0], columns);
    }
    g_once_init_leave (&words, read);
  }
  return words;
}

/* Returns: (transfer none) (nullable): the columns of the line that stands for @word */
static GStrv
find_line (const gchar *word, Ending *ending)
{
  GStrv columns = g_hash_table_lookup (get_words (), word);
  g_autofree gchar *stem = NULL;

  *ending = ENDING_NONE;
  if (columns || !g_str_has_suffix (word, "s"))
    return columns;
  *ending = g_str_has_suffix (word, "'s") ? ENDING_POSSESSIVE : ENDING_S;
  stem = g_strndup (word, strlen (word) - (*ending == ENDING_POSSESSIVE ? 2 : 1));
  if (g_str_has_suffix (word, "sses") || g_str_has_suffix (word, "shes"))
    stem[strlen (stem) - 1] = '\0';
  else if (g_str_has_suffix (stem, "s") && *ending == ENDING_S)
    return NULL;
  return g_hash_table_lookup (get_words (), stem);
}

static const gchar *
get_sound_of_s (const gchar *ipa, gboolean is_british)
{
  gunichar last = g_utf8_get_char (g_utf8_prev_char (ipa + strlen (ipa)));

  if (cltts_char_in (last, "szʃʒ"))
    return is_british ? "ɪz" : "ᵻz";
  return cltts_char_in (last, "ptkfθ") ? "s" : "z";
}

/* @listed: the tags in forms.tsv. Returns: (transfer full): the ClttsTags, given the ending */
static gchar *
inflect_tags (const gchar *listed, const gchar *stem, Ending ending)
{
  /* Words such as "lives" are listed with their ending. */
  gboolean has_s = ending == ENDING_S ||
      (ending == ENDING_NONE && g_str_has_suffix (stem, "s") && !g_str_has_suffix (stem, "ss"));
  GString *tags = g_string_new (NULL);

  for (; *listed; listed++) {
    if (has_s && strchr ("NV", *listed))
      g_string_append_c (tags, *listed == 'N' ? CLTTS_TAG_PLURAL : CLTTS_TAG_VERB_WITH_S);
    else if (strchr ("NU", *listed) && ending != ENDING_S)
      g_string_append_c (tags, CLTTS_TAG_NOUN);
    else if (ending == ENDING_NONE && *listed != '-')
      g_string_append_c (tags, *listed);
  }
  return g_string_free (tags, FALSE);
}

GStrv
cltts_heteronyms_list_features (const ClttsTagger *tagger, guint index)
{
  const ClttsToken *tokens = (const ClttsToken *) tagger->tokens->data;
  g_auto (GStrv) general = cltts_tagger_list_features (tagger, index);
  g_autoptr (GStrvBuilder) features = g_strv_builder_new ();
  g_autofree gchar *spelling = g_strconcat ("word ", tokens[index].word, NULL);

  g_strv_builder_addv (features, (const gchar **) general);
  g_strv_builder_add (features, spelling);
  for (guint i = index - MIN (index, TOPIC_REACH);
       i < MIN (tagger->tokens->len, index + TOPIC_REACH + 1); i++) {
    g_autofree gchar *topic = g_strconcat ("topic ", tokens[i].word, NULL);

    if (i != index && strchr ("NSPAVZDEG", *tokens[i].usual_tags))
      g_strv_builder_add (features, topic);
  }
  return g_strv_builder_end (features);
}

/* "Used" has the s of "used to" nowhere but before "to". */
static gboolean
is_ruled_out (const ClttsTagger *tagger, guint index, guint form)
{
  const ClttsToken *token = &g_array_index (tagger->tokens, ClttsToken, index);

  return g_str_equal (token->word, "used") && form > 0 &&
      (index + 1 == tagger->tokens->len || !g_str_equal (token[1].word, "to"));
}

/* Returns: FALSE if no form can have the word's ending */
static gboolean
choose_form (ClttsHeteronym *self, const ClttsTagger *tagger, guint index)
{
  g_auto (GStrv) features = cltts_heteronyms_list_features (tagger, index);
  gint best = G_MININT;

  for (guint i = 0; i < self->n_forms; i++) {
    g_autofree gchar *label = g_strdup_printf ("%s %u", self->stem, i);
    gint score = cltts_tagger_score (tagger, (const gchar *const *) features, self->forms[i].tags) +
        cltts_feature_table_add_up (tagger->table, label, (const gchar *const *) features);

    if (*self->forms[i].tags && !is_ruled_out (tagger, index, i) && score > best) {
      best = score;
      self->chosen = i;
    }
  }
  return best > G_MININT;
}

static void
heteronym_clear (gpointer data)
{
  ClttsHeteronym *self = data;

  for (guint i = 0; i < self->n_forms; i++) {
    g_free (self->forms[i].phonemes);
    g_free (self->forms[i].tags);
  }
}

GArray *
cltts_heteronyms_choose (const ClttsTagger *tagger, gboolean is_british)
{
  GArray *found = cltts_owning_array_new (sizeof (ClttsHeteronym), heteronym_clear);

  for (guint i = 0; i < tagger->tokens->len; i++) {
    const ClttsToken *token = &g_array_index (tagger->tokens, ClttsToken, i);
    ClttsHeteronym heteronym = { token->start, token->end };
    Ending ending;
    GStrv columns = find_line (token->word, &ending);

    if (!columns)
      continue;
    heteronym.stem = *columns++;
    for (; *columns && heteronym.n_forms < CLTTS_MAX_FORMS; columns++) {
      g_auto (GStrv) fields = g_strsplit (*columns, " ", -1);
      const gchar *ipa = fields[is_british ? FIELD_BRITISH : FIELD_AMERICAN];

      heteronym.forms[heteronym.n_forms++] = (ClttsForm){
        .phonemes = g_strconcat (ipa, ending ? get_sound_of_s (ipa, is_british) : "", NULL),
        .tags = inflect_tags (fields[FIELD_TAGS], heteronym.stem, ending),
      };
    }
    if (choose_form (&heteronym, tagger, i))
      g_array_append_val (found, heteronym);
    else
      heteronym_clear (&heteronym);
  }
  return found;
}

gboolean
cltts_heteronym_is_said (const ClttsHeteronym *self, const gchar *phonemes)
{
  guint edits = cltts_count_edits (phonemes, self->forms[self->chosen].phonemes);

  for (guint i = 0; i < self->n_forms; i++) {
    if (i != self->chosen && cltts_count_edits (phonemes, self->forms[i].phonemes) <= edits)
      return FALSE;
  }
  return TRUE;
}

const ClttsHeteronym *
cltts_heteronyms_find (const GArray *heteronyms, guint start, guint end)
{
  for (guint i = 0; heteronyms && i < heteronyms->len; i++) {
    const ClttsHeteronym *heteronym = &g_array_index (heteronyms, ClttsHeteronym, i);

    if (heteronym->start >= start && heteronym->start < end)
      return heteronym;
  }
  return NULL;
}
