#include "tests/fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>

#include "gst/server/wyoming/wyoming-event.h"
#include "src/formats/checkpoint-private.h"
#include "src/formats/onnx.h"
#include "src/formats/pickle.h"
#include "src/formats/tokenizer.h"
#include "src/formats/zip.h"
#include "src/models/voice-file.h"
#include "src/text/markup/document.h"
#include "src/text/reading/reading.h"
#include "tests/fuzz/documents.h"

#define SAMPLE "Hi, 世界 é! GStreamer says tomato to the US."
#define N_TOKENS 512
#define MAX_EVENT 4096

/* For the readers that take a path. */
static const gchar *
as_file (const guint8 *data, gsize size)
{
  static gchar *path;
  static gint fd;

  if (!path) {
    fd = memfd_create ("input", 0);
    path = g_strdup_printf ("/proc/self/fd/%d", fd);
  }
  g_assert_true (ftruncate (fd, (off_t) size) == 0 && pwrite (fd, data, size, 0) == (gssize) size);
  return path;
}

static void
assert_inside (const ClttsArray *array, const guint8 *data, gsize size)
{
  const guint8 *last = array->data;

  if (!array->data)
    return;
  for (guint axis = 0; axis < CLTTS_ARRAY_AXES; axis++)
    last += (array->size[axis] - 1) * array->stride[axis];
  g_assert_true (data <= array->data && array->data <= last);
  g_assert_true (last + (array->type == CLTTS_F32 ? 4 : 2) <= data + size);
  g_assert_cmpuint (cltts_array_count (array), <=, size);
}

/* A real file's memory is mapped in whole blocks, where a sanitizer would miss a read past the end.
 */
static ClttsFile *
wrap_as_file (const guint8 *data, gsize size)
{
  ClttsFile file = {
    .path = g_strdup ("input"), .data = (guint8 *) data, .size = size, .descriptor = -1
  };

  return g_atomic_rc_box_dup (sizeof (file), &file);
}

static void
read_onnx (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsFile) file = wrap_as_file (data, size);
  g_autoptr (ClttsOnnx) onnx = cltts_onnx_new (file, &error);
  const ClttsOnnxNode *node = onnx ? cltts_onnx_find_consumer (onnx, "Gather", 1, "input") : NULL;

  g_assert_true (!onnx != !error);
  for (guint depth = 0; node && depth < 32; depth++) {
    const ClttsOnnxNode *next = NULL;

    for (guint i = 0; i < CLTTS_ONNX_INPUTS; i++) {
      ClttsArray array = cltts_onnx_get_array (onnx, node->inputs[i]);

      assert_inside (&array, data, size);
      next = next ? next : cltts_onnx_find_consumer (onnx, "Conv", i, node->output);
    }
    node = next;
  }
}

static void
read_checkpoint (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsFile) file = wrap_as_file (data, size);
  g_autoptr (ClttsCheckpoint) checkpoint = cltts_checkpoint_new (file, &error);
  g_autoptr (GList) arrays = checkpoint ? g_hash_table_get_values (checkpoint->arrays) : NULL;

  g_assert_true (!checkpoint != !error);
  for (GList *link = arrays; link; link = link->next)
    assert_inside (link->data, data, size);
}

static void
read_pickle (const guint8 *data, gsize size)
{
  g_autoptr (ClttsPickle) pickle = cltts_pickle_new ((ClttsCursor){ data, size });

  for (guint i = 0; pickle && i < pickle->values->len; i++)
    g_assert_nonnull (cltts_pickle_item (pickle->values->pdata[i], 0)->string);
  read_checkpoint (data, size);
}

static void
read_tokenizer (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsTokenizer) tokenizer =
      cltts_tokenizer_load (as_file (data, size), N_TOKENS, &error);
  g_autoptr (GArray) ids = tokenizer ? cltts_tokenizer_encode (tokenizer, SAMPLE) : NULL;

  g_assert_true (!tokenizer != !error);
  for (guint i = 0; ids && i < ids->len; i++)
    g_assert_cmpuint (g_array_index (ids, guint, i), <, N_TOKENS);
}

static void
read_voice (const guint8 *data, gsize size)
{
  g_auto (ClttsVoiceFile) voice = { 0 };
  g_autoptr (GError) error = NULL;

  g_assert_true (cltts_voice_file_load (&voice, as_file (data, size), TRUE, &error) == !error);
  g_assert_true (error || (voice.rate > 0 && g_bytes_get_size (voice.samples) <= 2 * size));
}

static void
assert_valid (const ClttsText *text)
{
  for (guint i = 0; i < text->length; i++)
    g_assert_true (text->chars[i].c != 0 && g_unichar_validate (text->chars[i].c));
}

static void
read_lexicon (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsLexicon) lexicon = cltts_lexicon_acquire (as_file (data, size), &error);
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (SAMPLE);
  g_autoptr (GArray) pronunciations = cltts_notes_new ();

  g_assert_true (!lexicon != !error);
  if (lexicon)
    cltts_lexicon_apply (lexicon, text, pronunciations);
  assert_valid (text);
}

static void
on_sentence (const ClttsSentence *sentence, gpointer heard)
{
  g_auto (ClttsReading) reading = { 0 };
  g_autofree gchar *spoken = NULL;

  cltts_reading_init (&reading, sentence, TRUE, "en", NULL);
  assert_valid (reading.spoken);
  spoken = cltts_text_to_utf8 (reading.spoken);
  g_string_append_printf (heard, "%s|", spoken);
}

static gchar *
read_in_pieces (guint8 kind, const guint8 *data, gsize size, gsize piece)
{
  GString *heard = g_string_new (NULL);
  ClttsTextOptions options = { .normalize = kind / 6 % 2 == 0, .language = "en" };
  g_autoptr (ClttsDocument) document =
      cltts_document_new (&(ClttsDocumentParams){ kind % 3, "UTF-8",
                              { &options, kind / 3 % 2, .func = on_sentence, .user_data = heard } },
          NULL);
  gboolean ok = TRUE;

  for (gsize done = 0; ok && done < size; done += piece)
    ok = cltts_document_push (document, data + done, MIN (piece, size - done), NULL);
  if (ok)
    cltts_document_finish (document, NULL);
  return g_string_free (heard, FALSE);
}

/* The first byte chooses Markdown, Pango or SSML, as a cue or not. */
static void
read_markup (const guint8 *data, gsize size)
{
  g_autofree gchar *whole = size ? read_in_pieces (*data, data + 1, size - 1, size) : NULL;
  g_autofree gchar *pieced = size ? read_in_pieces (*data, data + 1, size - 1, 1) : NULL;

  g_assert_cmpstr (whole, ==, pieced);
}

static gchar *
take_events (const guint8 *data, gsize size, gsize piece)
{
  g_autoptr (GByteArray) input = g_byte_array_new ();
  g_autoptr (GError) error = NULL;
  GString *types = g_string_new (NULL);

  for (gsize done = 0; !error;) {
    g_auto (ClttsWyomingEvent) event = { 0 };

    if (cltts_wyoming_event_take (&event, input, MAX_EVENT, &error)) {
      g_assert_true (g_utf8_validate (
          cltts_json_string (cltts_json_member (event.data, "text"), ""), -1, NULL));
      g_string_append_printf (types, "%s|", event.type);
    } else if (done < size) {
      g_assert_true (error || input->len <= MAX_EVENT);
      g_byte_array_append (input, data + done, MIN (piece, size - done));
      done += piece;
    } else {
      break;
    }
  }
  return g_string_free (types, FALSE);
}

static void
read_wyoming (const guint8 *data, gsize size)
{
  g_autofree gchar *whole = take_events (data, size, size);
  g_autofree gchar *pieced = take_events (data, size, 13);

  g_assert_cmpstr (whole, ==, pieced);
}

/* A seed is a file of the tests' data, or after "=" the bytes themselves. */
static const struct {
  const gchar *name;
  Target target;
  const gchar *seeds[8];
} targets[] = {
  { "onnx", read_onnx,
      { "store/tiny-speakers/tiny-speakers.onnx",
          "=:\x47\n\x15\n\1w\n\5input\x12\1x\"\6Gather\n\x1d\n\1x\n\1w\"\4Conv*\x0f\n\4pads@\1@"
          "\1B\3\1\1\1"
          "*\x0f\x08\1\x08\1\x10\1B\1wJ\4abcd" } },
  { "safetensors", read_checkpoint,
      { "voxcpm/2/lora/lora_weights.safetensors", "store/voices/version-1.voice" } },
  { "pickle", read_pickle, { "voxcpm/2/audiovae.pth" } },
  { "tokenizer", read_tokenizer,
      { "voxcpm/2/tokenizer.json",
          "={\"model\":{\"vocab\":{\"H\":0,\"i\":1,\"Hi\":2,\"\\u2581\":3,\"<unk>\":4,\"\\u4e16\":"
          "5,"
          "\"\\u754c\":6,\"\\u4e16\\u754c\":7,\"\\ud83d\\ude00\":8},"
          "\"merges\":[\"H i\",[\"\\u4e16\",\"\\u754c\"]]}}" } },
  { "voice", read_voice, { "store/voices/version-1.voice" } },
  { "lexicon", read_lexicon, { "version-1.lexicon" } },
  { "markup", read_markup,
      { "readings.tsv", "=0# Title\n1. *a* [b](http://c.d) `e`\n\n| f | g |\n```c\nh\n```\n> $1.5m",
          "=4<v.a Ann>- {\\an8}<i>Hi</i> &amp;amp; [door] \u266a\n- (sighs) &#x41; <00:01.000>no",
          "=2<speak><p><s>A <break time=\"1s\"/><say-as interpret-as=\"date\" format=\"dmy\">1/2/03"
          "</say-as></s><sub alias=\"b\">c</sub><phoneme ph=\"a\">d</phoneme><mark name='m'/>"
          "<prosody rate=\"+20%\"><voice name=\"v\">e</voice></prosody><!-- f "
          "--><![CDATA[g]]></p>" } },
  { "wyoming", read_wyoming,
      { "={\"type\":\"synthesize\",\"data\":{\"a\":[1.5,null]},\"data_length\":23,"
        "\"payload_length\":2}\n{\"text\":\"\\ud83d\\ude00\"}ab{\"type\":\"describe\"}\n" } },
  { "subtitles", read_subtitles,
      { "subtitles/styled.ass", "subtitles/rolling.vtt", "subtitles/two-files-joined.srt",
          "=0:00:01.000,0:00:02.500\n>> ANN (aside): a < b[br]<v.c Bob>&amp; {\\an8}<rt>d\n\n"
          "2\n00:00:09,000 --> 10:00:03\n- BOB:\n\nNOTE e\n00:04.000 -> 00:05.000\n<i>f</i>\n" } },
  { "plain", read_plain,
      { "=---\ntitle: \"A\"\n---\n# B *c* {#d}\nOne.[^1] Two[2] [Pg 3]\n\nE\n===\n```\n# f\n```\n",
          "=Ann: a \"b.\" BO (c): d\n\n# E\n\n\u2014f \u2014g\u2014. \u00abh\n\n\u00bbi\u00bb 'j' "
          "k's\n",
          "=Title: A\nAuthor: B\n*** START OF THE PROJECT GUTENBERG EBOOK A ***\n\nCHAPTER I\n\n"
          "CHAPTER I\nC\n\nCaf\u00e9s\u00b2\n\n7\n\fII.\n\nD\n*** END OF THE PROJECT GUTENBERG" } },
  { "markdown", read_markdown,
      { "=---\nlang: fr\n---\n# \u00c9 {#d}\nOne.[^1] <a> $x^2$ `<!--`\n\n~~~\n\n[^1]: B\n\n3. c\n"
        "   - d\n\n|e|f|\n|-|-|\n|g|h|\n\n<think>i</think>\n```\n<pre>\n```\n<nav><script>j" } },
  { "html", read_html,
      { "=<style>@import 'a';@media screen{p>.a,#b i[c=d]:not(e){display:block!important}}/*f*/"
        ".g{float:left}</style><main lang=de><p><b class=a>\xc3\xa9</b><b class=g>T</b>HE<br>b<ol "
        "reversed type=a><li value=3><aside class=footnote><h2>c</h2></aside><hr><math><mfrac><mi>"
        "x</mi><msup><mn>1</mn><mo>+</mo></msup></mfrac></math><svg><text y=1><tspan x=1 dy=2>d"
        "</svg><p>* * *</p><nav><!--",
          "=<html lang=en><meta charset=latin1><meta name=author content=A><title>B</title><nav>c"
          "</nav><h1><img alt=D><br>\xe9</h1><p>E.<sup><a href=#f>1</a></sup> 2<sup>3</sup>&nbsp;"
          "<span class=pagenum>4</span><h2 id=g>H</h2><pre>i\nj</pre><h2>K</h2><table><td>l<td "
          "hidden>m</table></html><![CDATA[n]]>" } },
#ifdef CAN_READ_EPUB
  { "epub", read_epub,
      { "=<container><rootfile full-path='b/p.opf'/></container>\f"
        "<package><metadata><title>A</title><creator>B</creator><meta name='cover' content='t'/>"
        "</metadata><manifest><item id='n' href='nav' properties='nav'/><item id='t' href='%74'/>"
        "</manifest><spine toc='n'><itemref idref='t'/><itemref idref='n' linear='no'/></spine>"
        "</package>\f"
        "<html><nav type='toc'><a href='t'>C</a><a href='../b/t#d'>D</a></nav><p>e</p></html>\f"
        "<!DOCTYPE html [<!ENTITY f 'g'>]><html><h1>C</h1><p>&f; \u00e9</p><h1>D<a id='d'/></h1>"
        "h</html>" } },
  { "docx", read_docx,
      { "=<d><body><p><pPr><pStyle val='h'/><numPr><numId "
        "val='1'/></numPr></pPr><r><t>A</t></r></p>"
        "<p><r><t>b \u00e9</t><br/><footnoteReference "
        "id='2'/></r><del><r><t>c</t></r></del><r><rPr>"
        "<vertAlign val='superscript'/><lang "
        "val='fr'/></rPr><t>3</t><txbxContent><p><r><t>d</t></r>"
        "</p></txbxContent></r></p><tbl><tr><tc><p><r><t>e</t></r></p></tc><tc/></tr></tbl></"
        "body></d>\f"
        "<r><Relationship Type='/styles' Target='s'/><Relationship Type='/numbering' Target='s'/>"
        "<Relationship Type='/footnotes' Target='s'/></r>\f"
        "<s><style styleId='h'><name val='heading 1'/><basedOn val='h'/></style>"
        "<abstractNum abstractNumId='0'><lvl ilvl='0'><lvlText val='%1.%2'/></lvl></abstractNum>"
        "<num numId='1'><abstractNumId val='0'/></num><footnote id='2'><p><r><t>f</t>"
        "<footnoteReference id='2'/></r></p></footnote></s>" } },
#endif
};

Target
target_find (const gchar *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (targets); i++) {
    if (g_strcmp0 (name, targets[i].name) == 0)
      return targets[i].target;
  }
  return NULL;
}

const gchar *
target_get_name (guint index)
{
  return index < G_N_ELEMENTS (targets) ? targets[index].name : NULL;
}

/* Inside its ZIP, a pickle is too small a part for mutations to find. */
static void
add_pickle (gpointer name, gpointer entry, gpointer seeds)
{
  if (g_str_has_suffix (name, ".pkl"))
    g_ptr_array_add (
        seeds, g_bytes_new (((ClttsCursor *) entry)->data, ((ClttsCursor *) entry)->size));
}

GPtrArray *
target_load_seeds (const gchar *name, const gchar *data)
{
  GPtrArray *seeds = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  guint index = 0;

  while (!g_str_equal (targets[index].name, name))
    index++;
  for (const gchar *const *seed = targets[index].seeds; *seed; seed++) {
    g_autofree gchar *path = g_build_filename (data, *seed, NULL);
    g_autofree gchar *file = **seed == '=' ? g_strdup (*seed + 1) : NULL;
    g_autoptr (GHashTable) entries = NULL;
    gsize size = strlen (*seed) - 1;

    g_assert_true (file || g_file_get_contents (path, &file, &size, NULL));
    g_ptr_array_add (seeds, g_bytes_new (file, size));
    entries = cltts_zip_list ((ClttsCursor){ (guint8 *) file, size });
    if (entries)
      g_hash_table_foreach (entries, add_pickle, seeds);
  }
  return seeds;
}
