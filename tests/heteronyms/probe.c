/* Opens the choice of heteronyms to train.py and to the tests.
 *
 *   heteronym-probe [TABLE]
 *
 * Each line of stdin has the offsets of some words in characters, a tab, and an English text. The
 * text is normalised as for speaking. A line is printed for each of those words, with tabs between:
 * the number of the input's line, the offset, the heteronym's stem, the index of the chosen form
 * and the tags of each form. The stem is empty for a word that is no heteronym.
 *
 * With a TABLE in the place of the built-in one, the word's features follow. */
#include <stdio.h>
#include <string.h>

#include "src/phonemes/heteronyms/feature-table.h"
#include "src/phonemes/heteronyms/heteronyms.h"
#include "src/text/reading/reading.h"

static void
print_choice (const GArray *heteronyms, const ClttsToken *token)
{
  const ClttsHeteronym *heteronym = cltts_heteronyms_find (heteronyms, token->start, token->end);

  printf ("%s\t%u\t", heteronym ? heteronym->stem : "", heteronym ? heteronym->chosen : 0);
  for (guint i = 0; heteronym && i < heteronym->n_forms; i++)
    printf ("%s%s", i > 0 ? "," : "", heteronym->forms[i].tags);
}

static void
print_words (guint number, const gchar *line, GBytes *table, gboolean with_features)
{
  g_auto (GStrv) fields = g_strsplit (line, "\t", 2);
  g_auto (GStrv) offsets = g_strsplit (fields[0], " ", -1);
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (fields[1]);
  g_auto (ClttsReading) reading = { 0 };
  g_autoptr (ClttsTagger) tagger = NULL;
  g_autoptr (GArray) heteronyms = NULL;
  g_autofree gchar *last = NULL;

  cltts_reading_init (&reading, &(ClttsSentence){ .text = text }, TRUE, "en-US", NULL);
  tagger = cltts_tagger_new (reading.spoken, table);
  heteronyms = cltts_heteronyms_choose (tagger, FALSE);
  for (guint i = 0; i < tagger->tokens->len; i++) {
    const ClttsToken *token = &g_array_index (tagger->tokens, ClttsToken, i);
    g_autofree gchar *offset =
        g_strdup_printf ("%" G_GUINT64_FORMAT, reading.spoken->chars[token->start].offset);
    g_auto (GStrv) features = NULL;

    /* All the words that a number or a date has become have one offset. */
    if (!g_strv_contains ((const gchar *const *) offsets, offset) || g_strcmp0 (offset, last) == 0)
      continue;
    g_free (last);
    last = g_strdup (offset);
    printf ("%u\t%s\t", number, offset);
    print_choice (heteronyms, token);
    features = with_features ? cltts_heteronyms_list_features (tagger, i) : NULL;
    for (guint f = 0; features && features[f]; f++)
      printf ("\t%s", features[f]);
    printf ("\n");
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GMappedFile) file = argc > 1 ? g_mapped_file_new (argv[1], FALSE, NULL) : NULL;
  g_autoptr (GBytes) table = file ? g_mapped_file_get_bytes (file) : NULL;
  g_autofree gchar *line = NULL;
  gsize size = 0;

  g_assert_true (argc == 1 || table);
  for (guint number = 0; getline (&line, &size, stdin) > 0; number++)
    print_words (number, g_strchomp (line), table ? table : cltts_feature_table_get_builtin (),
        table != NULL);
  return 0;
}
