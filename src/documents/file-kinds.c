#include "src/documents/file-kinds.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/signatures.h"
#include "src/documents/subtitles/subtitles.h"
#include "src/error.h"
#include "src/text/core/decoder.h"

#define HEAD_BYTES 4096
/* A ZIP archive lists its files at its end. */
#define DIRECTORY_BYTES (1 << 20)
/* Blu-ray adds four bytes before each. */
#define TS_PACKET 188
#define ZIP "PK\003\004"
#define PROLOG "(?is)^\\s*+(?:<\\?xml[^>]*+>\\s*+)?(?:<!--.*?-->\\s*+)*+"

static const struct {
  const gchar *name; /* also an extension */
  ClttsFileKind kind;
} names[] = {
  { "text", CLTTS_KIND_TEXT },
  { "txt", CLTTS_KIND_TEXT },
  { "markdown", CLTTS_KIND_MARKDOWN },
  { "md", CLTTS_KIND_MARKDOWN },
  { "mdown", CLTTS_KIND_MARKDOWN },
  { "mkd", CLTTS_KIND_MARKDOWN },
  { "html", CLTTS_KIND_HTML },
  { "htm", CLTTS_KIND_HTML },
  { "xhtml", CLTTS_KIND_HTML },
  { "epub", CLTTS_KIND_EPUB },
  { "docx", CLTTS_KIND_DOCX },
  { "pdf", CLTTS_KIND_PDF },
  { "ssml", CLTTS_KIND_SSML },
  { "subtitles", CLTTS_KIND_SUBTITLES },
  { "srt", CLTTS_KIND_SUBTITLES },
  { "vtt", CLTTS_KIND_SUBTITLES },
  { "ass", CLTTS_KIND_SUBTITLES },
  { "ssa", CLTTS_KIND_SUBTITLES },
  { "sbv", CLTTS_KIND_SUBTITLES },
};

/* Files that we do not read. In a command, FILE stands for the file. */
typedef struct {
  gsize offset;
  const gchar *magic;
  const gchar *member; /* the name of a file inside it, if it is an archive */
  const gchar *what, *command;
} Foreign;

static const Foreign foreigners[] = {
  { 0, ZIP, "opendocument.text", "an OpenDocument text (ODT)", "pandoc FILE -o book.epub" },
  { 0, ZIP, "ppt/presentation", "a PowerPoint file (PPTX)", "libreoffice --convert-to pdf FILE" },
  { 0, ZIP, "xl/workbook", "an Excel file (XLSX)", "libreoffice --convert-to csv FILE" },
  { 0, ZIP, NULL, "a ZIP archive", "unzip FILE" },
  { 0, "\xD0\xCF\x11\xE0", NULL, "an older Office document (DOC), or one with a password",
      "libreoffice --convert-to txt FILE" },
  { 0, "{\\rtf", NULL, "an RTF document", "pandoc FILE -o book.epub" },
  { 60, "BOOKMOBI", NULL, "a Kindle book (MOBI or AZW)", "ebook-convert FILE book.epub" },
  { 0, "AT&TFORM", NULL, "a DjVu document", "djvutxt FILE book.txt" },
  { 0, "%!PS", NULL, "PostScript", "ps2ascii FILE book.txt" },
  { 0, "\x1F\x8B", NULL, "compressed with gzip", "gunzip -k FILE" },
  { 0,
      "\xFD"
      "7zXZ",
      NULL, "compressed with xz", "unxz -k FILE" },
  { 0, "\x89PNG", NULL, "a picture (PNG)", "tesseract FILE page" },
  { 0, "\xFF\xD8\xFF", NULL, "a picture (JPEG)", "tesseract FILE page" },
  { 8, "WAVEfmt ", NULL, "a recording (WAV)", "whisper FILE" },
  { 0, "OggS", NULL, "a recording (Ogg)", "whisper FILE" },
  { 0, "fLaC", NULL, "a recording (FLAC)", "whisper FILE" },
  { 0, "ID3\003", NULL, "a recording (MP3)", "whisper FILE" },
  { 0, "ID3\004", NULL, "a recording (MP3)", "whisper FILE" },
};

/* Texts whose markup would be read aloud. */
static const struct {
  const gchar *pattern, *what, *command;
} foreign_texts[] = {
  { PROLOG "<FictionBook\\b", "a FictionBook (FB2)", "pandoc FILE -o book.epub" },
  { PROLOG "<tt[\\s:]", "subtitles in TTML", "tt convert -i FILE -o subtitles.srt" },
  { "^\\{[0-9]++\\}\\{[0-9]*+\\}", "subtitles in MicroDVD", "ffmpeg -i FILE subtitles.srt" },
  { "(?i)^\\s*+<SAMI>", "subtitles in SAMI", "ffmpeg -i FILE subtitles.srt" },
  { "^\\s*+(?:%.*+\\s*+)*+\\\\documentclass\\b", "LaTeX", "pandoc FILE -o book.epub" },
};

static ClttsFileKind
look_up (const gchar *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (g_ascii_strcasecmp (name, names[i].name) == 0)
      return names[i].kind;
  }
  return CLTTS_KIND_UNKNOWN;
}

ClttsFileKind
cltts_file_kind_parse (const gchar *name, GError **error)
{
  if (!look_up (name))
    cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "input-format",
        "\"%s\" is not one of text, markdown, html, epub, docx, pdf, ssml and subtitles.", name);
  return look_up (name);
}

static gboolean
has_magic (GBytes *file, gsize offset, const gchar *magic)
{
  const gchar *there =
      g_bytes_get_size (file) ? g_bytes_get_region (file, 1, offset, strlen (magic)) : NULL;

  return there && memcmp (there, magic, strlen (magic)) == 0;
}

static gboolean
has_member (GBytes *archive, const gchar *name)
{
  gsize size;
  const gchar *data = g_bytes_get_data (archive, &size);
  gsize part = MIN (size, DIRECTORY_BYTES);

  return memmem (data, part, name, strlen (name)) ||
      memmem (data + size - part, part, name, strlen (name));
}

static ClttsFileKind
refuse (const gchar *path, const gchar *what, const gchar *command, GError **error)
{
  g_autoptr (GString) line = g_string_new (command);
  g_autofree gchar *quoted =
      path && strpbrk (path, " '\"$&()*;") ? g_shell_quote (path) : g_strdup (path);

  if (quoted)
    g_string_replace (line, "FILE", quoted, 1);
  cltts_fail (error, CLTTS_ERROR_FORMAT,
      "%s is %s, which cltts does not read. Convert it first, as with `%s`.",
      path ? path : "The input", what, line->str);
  return CLTTS_KIND_UNKNOWN;
}

/* Returns: (transfer full): as much of the start of @head as is text */
static gchar *
decode_head (GBytes *head, const gchar *encoding)
{
  g_autoptr (ClttsDecoder) decoder = cltts_decoder_new (encoding, NULL);
  g_autoptr (ClttsText) text = cltts_text_new ();

  if (decoder && g_bytes_get_size (head) > 0)
    cltts_decoder_push (decoder, g_bytes_get_data (head, NULL),
        MIN (g_bytes_get_size (head), HEAD_BYTES), text, NULL);
  return g_strdelimit (cltts_text_to_utf8 (text), "\r", '\n');
}

/* An MPEG transport stream has a "G" in each packet of @size bytes. Unlike text, it has zeros too.
 */
static gboolean
is_transport_stream (GBytes *head, gsize size)
{
  for (gsize i = 0; i < 4; i++) {
    if (!has_magic (head, i * size + size - TS_PACKET, "G"))
      return FALSE;
  }
  return memchr (g_bytes_get_data (head, NULL), 0, 3 * size) != NULL;
}

/* CEA-608 captions in an SCC file count as a film, since libavformat reads them. */
static gboolean
is_film (GBytes *head, const gchar *text)
{
  return has_magic (head, 0, "\x1A\x45\xDF\xA3") || (has_magic (head, 4, "ftyp") && !*text) ||
      is_transport_stream (head, TS_PACKET) || is_transport_stream (head, TS_PACKET + 4) ||
      cltts_regex_matches ("^\\s*+Scenarist_SCC V1", text);
}

ClttsFileKind
cltts_file_kind_find (const gchar *path, GBytes *head, const gchar *encoding, GError **error)
{
  const gchar *dot = path ? strrchr (path, '.') : NULL;
  ClttsFileKind by_name = dot ? look_up (dot + 1) : CLTTS_KIND_UNKNOWN;
  g_autofree gchar *text = decode_head (head, encoding);

  if (is_film (head, text))
    return CLTTS_KIND_FILM;
  if (has_magic (head, 0, ZIP) &&
      (by_name == CLTTS_KIND_EPUB || has_member (head, "META-INF/container.xml") ||
          has_member (head, "epub+zip")))
    return CLTTS_KIND_EPUB;
  if (has_magic (head, 0, ZIP) &&
      (by_name == CLTTS_KIND_DOCX || has_member (head, "word/document")))
    return CLTTS_KIND_DOCX;
  if (has_magic (head, 0, "%PDF-"))
    return CLTTS_KIND_PDF;
  for (const Foreign *f = foreigners; f < foreigners + G_N_ELEMENTS (foreigners); f++) {
    if (has_magic (head, f->offset, f->magic) && (!f->member || has_member (head, f->member)))
      return refuse (path, f->what, f->command, error);
  }
  for (guint i = 0; i < G_N_ELEMENTS (foreign_texts); i++) {
    if (cltts_regex_matches (foreign_texts[i].pattern, text))
      return refuse (path, foreign_texts[i].what, foreign_texts[i].command, error);
  }

  if (cltts_subtitles_probe (text))
    return CLTTS_KIND_SUBTITLES;
  if (by_name)
    return by_name;
  if (cltts_regex_matches (PROLOG "<(?:!DOCTYPE html|html)\\b", text))
    return CLTTS_KIND_HTML;
  return path && cltts_is_ssml ((const guint8 *) text, strlen (text)) ? CLTTS_KIND_SSML
                                                                      : CLTTS_KIND_TEXT;
}

gboolean
cltts_file_kind_may_change (GBytes *head, const gchar *encoding)
{
  static const gchar *const starts[] = { "WEBVTT", "[Script Info]", "<!DOCTYPE html", "<html",
    "<?xml", "%PDF-", ZIP };
  g_autofree gchar *text = decode_head (head, encoding);

  if (g_bytes_get_size (head) >= HEAD_BYTES)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (starts); i++) {
    if (g_ascii_strncasecmp (starts[i], text, strlen (text)) == 0)
      return TRUE;
  }
  return cltts_regex_matches ("^[\\s0-9:,.>-]*+$", text);
}
