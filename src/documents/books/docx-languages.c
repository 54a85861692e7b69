#include "src/documents/books/docx-languages.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/plain.h"
#include "src/text/core/language-code.h"
#include "src/text/sentences/guesser.h"

/* Three words or more. */
#define PHRASE "\\pL\\S*+\\s++\\S++\\s++\\S*\\pL"

/* Neighbouring runs of one language. */
typedef struct {
  gsize start, end;
  const gchar *language;
} Stretch;

/* Returns: @language (nullable), unless the @size bytes of @text are clearly English */
static const gchar *
check_language (const gchar *language, const gchar *text, gsize size)
{
  ClttsGuesser guesser = { 0 };

  if (!language || cltts_language_code_is_same (language, "en"))
    return language;
  for (const gchar *p = text; p < text + size; p = g_utf8_next_char (p))
    cltts_guesser_push (&guesser, g_utf8_get_char (p));
  cltts_guesser_push (&guesser, ' ');
  if (g_strcmp0 (cltts_guesser_get_language (&guesser), "en") == 0)
    language = cltts_language_code_intern ("en");
  return language;
}

/* Returns: (transfer full) (element-type Stretch) */
static GArray *
find_stretches (const gchar *text, const GArray *runs)
{
  const ClttsDocxRun *run = (const ClttsDocxRun *) runs->data;
  GArray *stretches = g_array_new (FALSE, FALSE, sizeof (Stretch));
  gsize start = 0;

  for (guint i = 0; i < runs->len; i++) {
    Stretch stretch = { .start = start };

    if (i + 1 < runs->len && run[i + 1].language == run[i].language)
      continue;
    start = stretch.end = i + 1 < runs->len ? run[i + 1].start : strlen (text);
    stretch.language =
        check_language (run[i].language, text + stretch.start, stretch.end - stretch.start);
    g_array_append_val (stretches, stretch);
  }
  return stretches;
}

static const gchar *
find_commonest (const GArray *stretches)
{
  g_autoptr (GHashTable) sizes = g_hash_table_new (NULL, NULL);
  const gchar *commonest = NULL;
  gsize most = 0;

  for (guint i = 0; i < stretches->len; i++) {
    const Stretch *stretch = &g_array_index (stretches, Stretch, i);
    gsize size = GPOINTER_TO_SIZE (g_hash_table_lookup (sizes, stretch->language)) + stretch->end -
        stretch->start;

    g_hash_table_insert (sizes, (gpointer) stretch->language, GSIZE_TO_POINTER (size));
    commonest = size > most ? stretch->language : commonest;
    most = MAX (most, size);
  }
  return commonest;
}

static gboolean
is_inside_word (const gchar *text, gsize index)
{
  return index > 0 && g_unichar_isalpha (g_utf8_get_char (text + index)) &&
      g_unichar_isalpha (g_utf8_get_char (g_utf8_prev_char (text + index)));
}

static void
append_range (ClttsDraft *draft, const gchar *text, Stretch range)
{
  g_autofree gchar *part = g_strndup (text + range.start, range.end - range.start);

  draft->style.language = range.language;
  cltts_plain_append (draft, part);
}

void
cltts_docx_append_runs (ClttsDraft *draft, const gchar *text, const GArray *runs)
{
  g_autoptr (GArray) stretches = find_stretches (text, runs);
  Stretch usual = { .language = find_commonest (stretches) };

  for (guint i = 0; i < stretches->len; i++) {
    const Stretch *stretch = &g_array_index (stretches, Stretch, i);
    g_autofree gchar *words = g_strndup (text + stretch->start, stretch->end - stretch->start);

    if (stretch->language == usual.language || is_inside_word (text, stretch->start) ||
        is_inside_word (text, stretch->end) || !cltts_regex_matches (PHRASE, words))
      continue;
    usual.end = stretch->start;
    append_range (draft, text, usual);
    append_range (draft, text, *stretch);
    usual.start = stretch->end;
  }
  usual.end = strlen (text);
  append_range (draft, text, usual);
}
