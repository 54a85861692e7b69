/* Shows what a model would be given to read.
 *
 *   text-probe [LANGUAGE]
 *
 * Each line of stdin is a document, with C's escapes. Its sentences are printed on one line, with
 * " | " between them. Without a language, that is guessed, as for VoxCPM. */
#include <stdio.h>
#include <string.h>

#include "src/text/markup/document.h"
#include "src/text/reading/reading.h"
#include "src/text/reading/spellout.h"

typedef struct {
  ClttsTextOptions options;
  GString *out;
} Probe;

static void
append_sentence (const ClttsSentence *sentence, gpointer user_data)
{
  Probe *self = user_data;
  const gchar *language =
      self->options.language ? self->options.language : sentence->guessed_language;
  g_auto (ClttsReading) reading = { 0 };
  g_autofree gchar *spoken = NULL;

  cltts_reading_init (&reading, sentence, TRUE, language, NULL);
  cltts_spellout_digits (reading.spoken, language);
  spoken = cltts_text_to_utf8 (reading.spoken);
  g_string_append_printf (self->out, "%s%s", self->out->len > 0 && *spoken ? " | " : "", spoken);
}

int
main (int argc, char **argv)
{
  gchar line[16384];

  while (fgets (line, sizeof (line), stdin)) {
    g_autofree gchar *text = g_strcompress (g_strchomp (line));
    g_autoptr (GString) out = g_string_new (NULL);
    g_autoptr (GError) error = NULL;
    Probe self = { { .normalize = TRUE, .language = argc > 1 ? argv[1] : NULL }, out };
    const ClttsDocumentParams params = { .format = CLTTS_FORMAT_PLAIN,
      .encoding = "UTF-8",
      .composer = { .options = &self.options, .func = append_sentence, .user_data = &self } };
    g_autoptr (ClttsDocument) document = cltts_document_new (&params, NULL);

    if (cltts_document_push (document, (const guint8 *) text, strlen (text), &error))
      cltts_document_finish (document, &error);
    g_assert_no_error (error);
    puts (out->str);
  }
  return 0;
}
