/* From bytes to sentences. */
#include <string.h>

#include "src/error.h"
#include "src/text/core/decoder.h"
#include "src/text/sentences/splitter.h"

/* Joins the sentences by ~ for a cut, | for a sentence's end and # for a paragraph's. */
static void
describe (GString *out, ClttsText *sentence, ClttsBreak before)
{
  g_autoptr (ClttsText) own = sentence;
  g_autofree gchar *utf8 = own ? cltts_text_to_utf8 (own) : NULL;

  if (own && out->len > 0)
    g_string_append_c (out, "~/|#"[before]);
  if (own)
    g_string_append (out, utf8);
}

static gchar *
split (const gchar *input)
{
  g_autoptr (ClttsSplitter) splitter = cltts_splitter_new ();
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (input);
  GString *out = g_string_new (NULL);

  for (guint i = 0; i <= text->length; i++) {
    ClttsText *sentence = i < text->length ? cltts_splitter_push (splitter, text->chars[i])
                                           : cltts_splitter_finish (splitter, CLTTS_BREAK_SENTENCE);

    describe (out, sentence, splitter->before);
  }
  return g_string_free (out, FALSE);
}

static void
test_sentences (void)
{
  static const gchar *const cases[][2] = {
    { " \n\n\t", "" },
    { "One. Two! Three? four", "One.|Two!|Three?|four" },
    { "Dr. Vale met J. Doe, e.g. Tom. So did I. It cost 3.50.",
        "Dr. Vale met J. Doe, e.g. Tom.|So did I.|It cost 3.50." },
    { "He said no. No. 5 won. It's John's. Go.", "He said no.|No. 5 won.|It's John's.|Go." },
    { "\"Why?\" she asked. \"Go.\" (He went.) Wait... then stop.",
        "\"Why?\" she asked.|\"Go.\"|(He went.)|Wait... then stop." },
    { "A line\r\nwraps\rhere\nand  \t here.\r\n \r\n\r\nNext", "A line wraps here and here.#Next" },
    { "\033[1;31mRed\033[0m [1m", "Red [1m" },
    { "Title\n\nText.\u2029More", "Title#Text.#More" },
    { "你好。他说：“走！”好吗？", "你好。|他说：“走！”|好吗？" },
    { "नमस्ते। ठीक है॥ كيف؟ نعم", "नमस्ते।|ठीक है॥|كيف؟|نعم" },
    { "Cafe\u0301 co\u00ADop \u1112\u1161\u11AB\001!", "Caf\u00E9 coop \uD55C !" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *actual = split (cases[i][0]);

    g_assert_cmpstr (actual, ==, cases[i][1]);
  }
}

static void
test_long_line (void)
{
  g_autoptr (GString) line = g_string_new ("start");
  g_autofree gchar *actual = NULL;
  g_auto (GStrv) pieces = NULL;

  for (guint i = 0; i < 500; i++)
    g_string_append_printf (line, " word%u%s", i, i == 30 ? "," : "");
  actual = split (line->str);
  pieces = g_strsplit (actual, "~", -1);
  g_assert_true (g_str_has_suffix (pieces[0], "word30,"));
  for (guint i = 0; pieces[i]; i++)
    g_assert_cmpuint (strlen (pieces[i]), <=, CLTTS_MAX_SENTENCE);
  g_assert_cmpstr (g_strdelimit (actual, "~", ' '), ==, line->str);
}

static void
test_offsets (void)
{
  static const gchar input[] = "\uFEFFé  e\u0301\r\nz";
  const guint64 expected[] = { 0, 1, 3, 5, 7 };
  g_autoptr (ClttsDecoder) decoder = cltts_decoder_new ("UTF-8", NULL);
  g_autoptr (ClttsSplitter) splitter = cltts_splitter_new ();
  g_autoptr (ClttsText) text = cltts_text_new ();
  g_autoptr (ClttsText) sentence = NULL;

  for (gsize i = 0; i < strlen (input); i++)
    g_assert_true (cltts_decoder_push (decoder, (const guint8 *) input + i, 1, text, NULL));
  g_assert_true (cltts_decoder_finish (decoder, NULL));
  for (guint i = 0; i < text->length; i++)
    g_assert_null (cltts_splitter_push (splitter, text->chars[i]));

  sentence = cltts_splitter_finish (splitter, CLTTS_BREAK_SENTENCE);
  g_assert_cmpuint (sentence->length, ==, G_N_ELEMENTS (expected));
  for (guint i = 0; i < sentence->length; i++)
    g_assert_cmpuint (sentence->chars[i].offset, ==, expected[i]);
}

static void
test_not_text (void)
{
  static const gchar *const inputs[] = { "ab\xFF", "ab\0", "ab\xC3" };

  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++) {
    g_autoptr (ClttsDecoder) decoder = cltts_decoder_new ("UTF-8", NULL);
    g_autoptr (ClttsText) text = cltts_text_new ();
    g_autoptr (GError) error = NULL;

    g_assert_false (cltts_decoder_push (decoder, (const guint8 *) inputs[i], 3, text, &error) &&
        cltts_decoder_finish (decoder, &error));
    g_assert_error (error, CLTTS_ERROR, CLTTS_ERROR_ENCODING);
    g_assert_cmpuint (text->length, ==, 2);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/text/sentences", test_sentences);
  g_test_add_func ("/text/long-line", test_long_line);
  g_test_add_func ("/text/offsets", test_offsets);
  g_test_add_func ("/text/not-text", test_not_text);
  return g_test_run ();
}
