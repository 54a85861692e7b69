/* From a document to what a model is to read. */
#include "src/text/reading/reading.h"

#include <glib/gstdio.h>
#include <string.h>

#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/text/core/words.h"
#include "src/text/markup/document.h"
#include "src/text/reading/spellout.h"

typedef struct {
  ClttsFormat format;
  gboolean is_cue;
  gboolean eager;
  gboolean verbatim;
  gboolean unfinished;
  gboolean plain;         /* leaves out all but the text */
  gboolean spells_digits; /* as for a model that takes letters */
  const gchar *language;
  const ClttsLexicon *lexicon;
  GString *out;
} Setup;

static void
describe_notes (GString *out, const GArray *notes, const gchar *sign)
{
  for (guint i = 0; i < notes->len; i++)
    g_string_append_printf (out, "{%s%s}", sign, g_array_index (notes, ClttsNote, i).value);
}

/* Joins the sentences by ~ for a cut, | for a sentence's end and # for a paragraph's. */
static void
describe (const ClttsSentence *sentence, gpointer user_data)
{
  const Setup *setup = user_data;
  const ClttsVoiceMarkup *voice_markup = &sentence->voice_markup;
  g_auto (ClttsReading) reading = { 0 };
  g_autofree gchar *spoken = NULL;
  const gchar *language = voice_markup->language ? voice_markup->language : setup->language;
  GString *out = setup->out;

  language = language ? language : sentence->guessed_language;
  cltts_reading_init (&reading, sentence, !setup->verbatim, language, setup->lexicon);
  if (setup->spells_digits)
    cltts_spellout_digits (reading.spoken, language);
  spoken = cltts_text_to_utf8 (reading.spoken);
  if (out->len > 0 && *spoken)
    g_string_append_c (out, setup->plain ? ' ' : "~/|#"[sentence->before]);
  if (*spoken && (voice_markup->speaker || voice_markup->voice))
    g_string_append_printf (
        out, "{%s}", voice_markup->voice ? voice_markup->voice : voice_markup->speaker);
  if (*spoken && voice_markup->prosody.pitch > 0)
    g_string_append (out, "{higher}");
  if (*spoken && voice_markup->prosody.rate != 1)
    g_string_append_printf (out, "{x%g}", voice_markup->prosody.rate);
  g_string_append (out, spoken);
  describe_notes (out, sentence->marks, "@");
  describe_notes (out, sentence->pronunciations, "/");
  if (sentence->silence != CLTTS_NO_SILENCE)
    g_string_append_printf (out, "{%d ms}", (gint) (sentence->silence / 1000));
}

/* Checks it whole, and a byte at a time. */
static void
check (Setup setup, const gchar *input, const gchar *expected)
{
  const ClttsTextOptions options = {
    .normalize = !setup.verbatim, .eager = setup.eager, .language = setup.language
  };
  const gsize sizes[] = { strlen (input), 1 };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (GString) out = setup.out = g_string_new (NULL);
    g_autoptr (ClttsDocument) document =
        cltts_document_new (&(ClttsDocumentParams){ setup.format, "UTF-8",
                                { &options, setup.is_cue, .func = describe, .user_data = &setup } },
            NULL);

    for (const gchar *p = input; *p; p += sizes[i])
      g_assert_true (cltts_document_push (document, (const guint8 *) p, sizes[i], NULL));
    if (!setup.unfinished)
      g_assert_true (cltts_document_finish (document, NULL));
    if (!g_str_equal (out->str, expected)) {
      g_test_message ("%s\n  gives %s\n    not %s", input, out->str, expected);
      g_test_fail ();
      return;
    }
  }
}

/* Checks each row of a table, whose last two columns are an input and its reading. Unless @setup
 * has a language, the first column names it, or is "?" to have it guessed. */
static void
check_table (const gchar *name, Setup setup)
{
  gboolean names_language = !setup.language;
  g_autofree gchar *table = NULL;
  g_auto (GStrv) lines = NULL;

  g_assert_true (g_file_get_contents (
      g_test_get_filename (G_TEST_DIST, "data", name, NULL), &table, NULL, NULL));
  lines = g_strsplit (table, "\n", -1);
  g_assert_cmpuint (g_strv_length (lines), >, 30);
  for (gchar **line = lines + 1; *line && **line; line++) {
    g_auto (GStrv) cells = g_strsplit (*line, "\t", 3);
    g_autofree gchar *input = g_strcompress (cells[1]);

    if (names_language)
      setup.language = g_str_equal (cells[0], "?") ? NULL : g_intern_string (cells[0]);
    check (setup, input, cells[2]);
  }
}

static void
test_english (void)
{
  check_table ("readings.tsv", (Setup){ .language = "en", .plain = TRUE });
}

static void
test_other_languages (void)
{
  check_table ("languages.tsv", (Setup){ .spells_digits = TRUE });
}

static void
test_sentence_ends (void)
{
  check_table ("sentence-ends.tsv", (Setup){ .verbatim = TRUE });
}

static void
test_language (void)
{
  check ((Setup){ .language = "en_US" }, "On 03/04/2027", "On March fourth, twenty twenty-seven.");
  check ((Setup){ .language = "en-GB" }, "On 03/04/2027", "On April third, twenty twenty-seven.");
  check ((Setup){ .language = "fi" }, "**Dr. Vale**, 12 km… 👍", "Dr. Vale, 12 km…");
  check ((Setup){ .verbatim = TRUE }, "# A\n- **$5**, mid-\ndle", "# A - **$5**, mid- dle");
}

static void
test_eager (void)
{
  const Setup setup = { .eager = TRUE, .unfinished = TRUE, .verbatim = TRUE };

  check (setup, "Well,", "Well,");
  check (setup, "Well, I think, that it is. And so, on", "Well,~I think, that it is.");
  check (setup, "It is 1,200.5 or 3.", "");
  check (setup, "On March 4, 2027: yes", "");
  check (setup, "Ask Dr. Vale at a.org/x?y=1 or No. ", "");
  check (setup, "Is it? Yes!", "Is it?|Yes!");
  check (setup, "你好，世界。再", "你好，~世界。");
}

static void
test_captions (void)
{
  const Setup cue = { CLTTS_FORMAT_PANGO, TRUE, .language = "en" };

  check (cue, "{\\an8}<i>Tom &amp; Jerry</i>\nit&apos;s <b>on", "Tom and Jerry it's on");
  check (cue, "- Who?\n-[door slams] Me\n- ♪ La la ♪", "Who?|Me|La la");
  check (cue, "[music]\n♪♪", "");
  check (cue, "(laughs) Well (it is true)\n(DOOR SLAMS)", "Well (it is true)");
  check (cue, "(Wind howling\nthrough the trees)\nRun\n(MAN 2\nSHOUTS)", "Run");
  check (cue, "(le vent souffle\ndans les arbres)", "");
  check (cue, "(this is\nour secret)", "(this is our secret)");
  check (cue, "(Nobody knows.)", "(Nobody knows.)");
  check (cue, "-5 is cold", "minus five is cold");
  check (cue, "<v.loud Dr. O&apos;Hare>Hi &lt;00:00:04.500&gt;you\n<v Al>A &amp;amp; B</v> end",
      "{Dr. O'Hare}Hi you~{Al}A and B~end");
  check (cue, "<ruby>漢<rt>kan</rt></ruby>字", "漢字");
  check (cue, "3 < 4 &c <unclosed", "three less than four et cetera unclosed");
  check ((Setup){ CLTTS_FORMAT_PLAIN, TRUE }, "{\\an8}- One\\NTwo [bang]", "One Two");
  check ((Setup){ CLTTS_FORMAT_PANGO, TRUE, .verbatim = TRUE }, "<i>- A</i> [b]", "- A [b]");
}

static void
test_ssml (void)
{
  const Setup ssml = { CLTTS_FORMAT_SSML, .language = "en" };

  check (ssml,
      "<?xml version=\"1.0\"?><!-- a > b --><speak xmlns=\"x\"><p><s>One</s><s>Two\n\nto "
      "go</s></p><p>T<emphasis>hr</emphasis>ee &amp; <![CDATA[<x> y]]]]></p></speak>",
      "One.|Two to go.#Three and x y.");
  check (ssml, "<break time='1.5s'/>A<break time=\"20ms\"/>b.<break strength=\"none\"/>C<break/>",
      "{1500 ms}|A{20 ms}~b.{0 ms}|C{300 ms}");
  check (ssml,
      "<say-as interpret-as='characters'>ab1</say-as>, <say-as "
      "interpret-as='cardinal'>1987</say-as>, "
      "<say-as interpret-as='ordinal'>3</say-as>, <say-as interpret-as='date' "
      "format='dmy'>3/4/2027</say-as>, <say-as interpret-as='telephone'>55-01</say-as>, <say-as "
      "interpret-as='other'>$2</say-as>",
      "A B one, one thousand nine hundred eighty-seven, third, April third, twenty twenty-seven, "
      "five five, zero one, two dollars.");
  check (ssml,
      "<sub alias='R &amp; B &gt; all'>RB</sub> <phoneme ph='tə'>to</phoneme><mark name=\"a>b\"/>",
      "R and B greater than all to.{@a>b}{/tə}");
  check (ssml,
      "A <prosody rate='slow'>b <voice name='v'><prosody rate='+100%'>c</prosody> "
      "d</voice></prosody> "
      "<prosody pitch='high'>e</prosody> f",
      "A~{x0.75}b~{v}{x1.5}c~{v}{x0.75}d~{higher}e~f.");
  check ((Setup){ .verbatim = TRUE }, "<break time='1s'/>a", "<break time='1s'/>a");
}

static void
test_ssml_languages (void)
{
  const Setup ssml = { CLTTS_FORMAT_SSML, .language = "en", .spells_digits = TRUE };

  check (ssml,
      "<speak xml:lang='de-DE'>Am 3. Mai. <lang xml:lang='fr'>M. Roy a 2 ans.</lang> Um 2. "
      "<s xml:lang='en'>On May 3.</s></speak>",
      "Am dritten Mai.|Monsieur Roy a deux ans.|Um zwei.|On May third.");
  check (ssml, "<say-as interpret-as='characters'>a.b-1_?</say-as>",
      "A dot B dash one underscore question mark.");
  check (ssml, "<say-as interpret-as='digits'>12-3</say-as>", "one two, three.");
  check (ssml,
      "<speak xml:lang='de'><say-as interpret-as='characters'>a,1</say-as> <say-as "
      "interpret-as='ordinal'>3</say-as> am <say-as interpret-as='date' "
      "format='mdy'>5/3/2027</say-as></speak>",
      "A Komma eins dritte am dritten Mai zweitausendsiebenundzwanzig.");
  check (ssml, "<speak xml:lang='sv'><say-as interpret-as='cardinal'>21</say-as></speak>",
      "tjugoett.");
}

static ClttsLexicon *
load_lexicon (const gchar *content, GError **error)
{
  g_autofree gchar *path = NULL;
  ClttsLexicon *lexicon;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_assert_true (g_file_set_contents (path, content, -1, NULL));
  lexicon = cltts_lexicon_acquire (path, error);
  g_unlink (path);
  return lexicon;
}

static void
test_lexicon (void)
{
  g_autoptr (ClttsLexicon) stored = cltts_lexicon_acquire (
      g_test_get_filename (G_TEST_DIST, "data", "version-1.lexicon", NULL), NULL);
  g_autoptr (ClttsLexicon) saved = load_lexicon ("\uFEFFcafe\u0301=caff\r\n\r\nit’s = 1\r", NULL);
  const gchar *const refused[][2] = { { "a = b\r\n\r\nc", "Line 3" }, { "a =", "Line 1" },
    { "caf\xE9 = a", "UTF-8" }, { "# cltts-lexicon 2\nx", "newer" } };

  check ((Setup){ .language = "en", .lexicon = stored },
      "Gstreamer's C++ in the US, new york, for us: Tomato, tomatoes.",
      "gee streamer's see plus plus in the United States, the Big Apple, for us: Tomato, "
      "tomatoes.{/təmˈeɪtəʊ}");
  check ((Setup){ .language = "en", .lexicon = saved }, "Café, it's", "caff, one.");
  for (guint i = 0; i < G_N_ELEMENTS (refused); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (load_lexicon (refused[i][0], &error));
    g_assert_error (error, CLTTS_ERROR, CLTTS_ERROR_FORMAT);
    g_assert_nonnull (strstr (error->message, refused[i][1]));
  }
}

static void
test_words (void)
{
  static const gchar input[] = "“Pay **$12.50** 👍 on Feb. 2nd—or 5 kg, Dr. Vale.”";
  static const gchar *const expected[] = { "Pay", "$12.50", "on", "Feb. 2nd", "or", "5", "kg", "Dr",
    "Vale" };
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (input);
  g_autoptr (GArray) words = cltts_string_owning_array_new (ClttsWord, text);
  g_auto (ClttsReading) reading = { 0 };
  g_autoptr (GArray) spans = NULL;

  cltts_reading_init (&reading, &(ClttsSentence){ .text = text }, TRUE, "en", NULL);
  spans = cltts_spans_estimate (reading.spoken, 1000, 0);
  cltts_words_append (words, reading.written, reading.spoken, spans);
  g_assert_cmpuint (words->len, ==, G_N_ELEMENTS (expected));
  for (guint i = 0; i < words->len; i++) {
    const ClttsWord *word = &g_array_index (words, ClttsWord, i);

    g_assert_cmpstr (word->text, ==, expected[i]);
    g_assert_true (
        g_str_has_prefix (g_utf8_offset_to_pointer (input, (glong) word->offset), word->text));
    g_assert_cmpuint (word->from, <, word->to);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/reading/english", test_english);
  g_test_add_func ("/reading/other-languages", test_other_languages);
  g_test_add_func ("/reading/sentence-ends", test_sentence_ends);
  g_test_add_func ("/reading/language", test_language);
  g_test_add_func ("/reading/eager", test_eager);
  g_test_add_func ("/reading/captions", test_captions);
  g_test_add_func ("/reading/ssml", test_ssml);
  g_test_add_func ("/reading/ssml-languages", test_ssml_languages);
  g_test_add_func ("/reading/lexicon", test_lexicon);
  g_test_add_func ("/reading/words", test_words);
  return g_test_run ();
}
