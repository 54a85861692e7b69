#include "gst/lib/jobs/input.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "gst/lib/jobs/subtitle-voice.h"
#include "gst/lib/modules/av/tracks.h"
#include "gst/lib/modules/pdf/pdf.h"
#include "gst/lib/settings-private.h"
#include "opencl/base/regex.h"
#include "src/documents/books/cast.h"
#include "src/documents/file-kinds.h"
#include "src/error.h"
#include "src/text/core/decoder.h"
#include "src/text/core/speakers.h"
#include "src/voices/suggest.h"

#define PIECE 65536
/* So much of a pipe's text is checked before it is spoken, if it is there at once. */
#define MAX_HEAD (16 << 20)
/* How long a pipe may take to show whether "1" is a text or the first line of subtitles. */
#define PATIENCE_MS 1000
#define COPY_STRING ((GCopyFunc) (void (*) (void)) g_strdup)

/* One of the files. */
typedef struct {
  const gchar *path; /* NULL for standard input */
  const gchar *name; /* for messages */
  gint fd;
  GCancellable *cancellable; /* nullable */
  gboolean is_regular;
  GByteArray *bytes; /* that were read */
  gboolean has_ended;
} File;

static void
file_clear (File *self)
{
  g_clear_pointer (&self->bytes, g_byte_array_unref);
  if (self->path && self->fd >= 0)
    g_close (self->fd, NULL);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (File, file_clear)

void
cltts_input_clear (ClttsInput *self)
{
  g_clear_pointer (&self->book, cltts_book_free);
  g_clear_pointer (&self->subtitles, cltts_subtitles_free);
  if (self->head && self->fd != STDIN_FILENO)
    g_close (self->fd, NULL);
  g_clear_pointer (&self->head, g_bytes_unref);
  g_clear_pointer (&self->paths, g_strfreev);
  g_clear_pointer (&self->speakers, g_ptr_array_unref);
  g_clear_pointer (&self->warnings, g_ptr_array_unref);
}

static const gchar *
get_encoding (const ClttsInputParams *params)
{
  return cltts_setting_or (gst_cltts_settings_get_encoding (params->settings), "UTF-8");
}

/* Returns: (transfer full): the speakers who are given a voice */
static GStrv
list_speakers (const ClttsInputParams *params)
{
  return gst_cltts_config_list_speakers (gst_cltts_settings_get_config (params->settings));
}

/* Whether any speaker is given a voice. A text is then read whole, to find who speaks. */
static gboolean
has_cast (const ClttsInputParams *params)
{
  g_auto (GStrv) speakers = list_speakers (params);

  return *speakers != NULL;
}

/* @kind: (out): unknown unless the caller has named it */
static gboolean
begin (ClttsInput *self, const ClttsInputParams *params, ClttsFileKind *kind, GError **error)
{
  self->warnings = g_ptr_array_new_with_free_func (g_free);
  self->speakers = g_ptr_array_new ();
  *kind = CLTTS_KIND_UNKNOWN;
  return !params->format || (*kind = cltts_file_kind_parse (params->format, error));
}

static gboolean
is_same_speaker (gconstpointer name, gconstpointer other)
{
  g_autofree gchar *simple = cltts_speaker_simplify (name);
  g_autofree gchar *other_simple = cltts_speaker_simplify (other);

  return g_str_equal (simple, other_simple);
}

/* Takes the warnings of the subtitles, and adds one for each speaker who never speaks. */
static gboolean
finish (ClttsInput *self, const ClttsInputParams *params)
{
  g_auto (GStrv) speakers = list_speakers (params);
  GPtrArray *heard = self->subtitles ? self->subtitles->speakers : self->speakers;

  if (self->subtitles)
    g_ptr_array_extend (self->warnings, self->subtitles->warnings, COPY_STRING, NULL);
  /* Only the element knows the voices that SSML names. */
  for (GStrv name = speakers; *name && !self->is_ssml; name++) {
    g_autofree gchar *suggestion = cltts_suggest (*name, heard);

    if (g_ptr_array_find_with_equal_func (heard, *name, is_same_speaker, NULL))
      continue;
    g_ptr_array_add (self->warnings,
        g_str_equal (*name, CLTTS_DIALOGUE_SPEAKER)
            ? g_strdup ("The dialogue is given a voice, but no quoted speech was found. It is "
                        "looked for in books and texts, and not in subtitles or at a terminal.")
            : g_strdup_printf ("%s is given a voice, but never speaks.%s Check the speaker's name.",
                  *name, suggestion));
  }
  return TRUE;
}

/* Reading */

static gboolean
refuse_file (const File *self, gint code, GError **error)
{
  return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "Could not read %s: %s. Give the path of a file that you can read.", self->name,
      g_strerror (code));
}

/* A blocking open() of a FIFO that has no writer could not be cancelled. */
static gboolean
file_open (File *self, const gchar *path, GCancellable *cancellable, GError **error)
{
  gboolean is_stdin = g_str_equal (path, "-");
  GStatBuf info;

  *self = (File){ .path = is_stdin ? NULL : path,
    .name = is_stdin ? "standard input" : path,
    .fd = is_stdin ? STDIN_FILENO : g_open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC, 0),
    .cancellable = cancellable,
    .bytes = g_byte_array_new () };
  if (self->fd < 0 || fstat (self->fd, &info) != 0)
    return refuse_file (self, errno, error);
  self->is_regular = S_ISREG (info.st_mode);
  return TRUE;
}

/* Returns: (transfer full): what was read, until more is */
static GBytes *
file_peek (const File *self)
{
  return g_bytes_new_static (self->bytes->data, self->bytes->len);
}

static gboolean
file_read_piece (File *self, GError **error)
{
  guint8 piece[PIECE];
  gssize size;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  size = read (self->fd, piece, sizeof (piece));
  if (size < 0)
    return errno == EINTR || errno == EAGAIN || refuse_file (self, errno, error);
  if (self->bytes->len >> 20 >= CLTTS_INPUT_MAX_MEGABYTES)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "%s has over %d MB, which no text does. Give it in parts.", self->name,
        CLTTS_INPUT_MAX_MEGABYTES);
  g_byte_array_append (self->bytes, piece, size);
  self->has_ended = size == 0;
  return TRUE;
}

gboolean
cltts_input_wait (gint fd, gint milliseconds, GCancellable *cancellable)
{
  GPollFD fds[2] = { { .fd = fd, .events = G_IO_IN } };
  gboolean can_cancel = g_cancellable_make_pollfd (cancellable, &fds[1]);
  gint n_ready;

  do
    n_ready = g_poll (fds, 1 + can_cancel, milliseconds);
  while (n_ready < 0 && errno == EINTR);
  if (can_cancel)
    g_cancellable_release_fd (cancellable);
  return n_ready != 0;
}

/* Reads enough to tell what the file is. It waits no longer for a pipe than that takes. */
static gboolean
file_read_head (File *self, const gchar *encoding, GError **error)
{
  while (!self->has_ended && self->bytes->len < MAX_HEAD) {
    g_autoptr (GBytes) head = file_peek (self);
    gint patience = cltts_file_kind_may_change (head, encoding) ? PATIENCE_MS : 0;

    if (!cltts_input_wait (self->fd, self->bytes->len == 0 ? -1 : patience, self->cancellable))
      break;
    if (!file_read_piece (self, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
file_read_rest (File *self, GError **error)
{
  while (!self->has_ended) {
    cltts_input_wait (self->fd, -1, self->cancellable);
    if (!file_read_piece (self, error))
      return FALSE;
  }
  return TRUE;
}

/* Subtitles */

static gboolean
refuse_mixture (GError **error)
{
  return cltts_fail (error, CLTTS_ERROR_INVALID_VALUE,
      "Subtitles, SSML and other texts cannot be spoken in one run. Give one kind.");
}

static gboolean
begin_subtitles (ClttsInput *self, const ClttsInputParams *params, GError **error)
{
  g_auto (GStrv) speakers = list_speakers (params);

  if (self->book)
    return refuse_mixture (error);
  if (!self->subtitles)
    self->subtitles = cltts_subtitles_new ((const gchar *const *) speakers);
  if (params->film)
    self->subtitles->film_duration = (GTimeSpan) (params->film->duration / GST_USECOND);
  return TRUE;
}

static gboolean
read_track (ClttsInput *self, const ClttsFilm *film, const ClttsInputParams *params, GError **error)
{
  return cltts_film_read_subtitles (film, params->subtitle_track,
      cltts_subtitles_get_wanted_language (params->settings), self->subtitles, params->cancellable,
      error);
}

static gboolean
read_film (ClttsInput *self, const File *file, const ClttsInputParams *params, GError **error)
{
  const ClttsAv *av;
  ClttsFilm *film;
  gboolean ok;

  if (!file->is_regular)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "A film cannot be read from a pipe. Give its path, or pipe `ffmpeg -i FILM -f ass -`.");
  if (!begin_subtitles (self, params, error))
    return FALSE;
  if (params->is_film && params->film)
    return read_track (self, params->film, params, error);
  av = cltts_av_get ("read a film", error);
  film = av ? av->open_film (file->path ? file->path : "/dev/stdin", params->cancellable, error)
            : NULL;
  if (!film)
    return FALSE;
  g_ptr_array_extend (self->subtitles->warnings, film->warnings, COPY_STRING, NULL);
  ok = read_track (self, film, params, error);
  av->free_film (film);
  return ok;
}

static gboolean
read_subtitles (ClttsInput *self, GBytes *bytes, const ClttsInputParams *params, GError **error)
{
  g_autofree gchar *text = begin_subtitles (self, params, error)
      ? cltts_decode_text (bytes, get_encoding (params), error)
      : NULL;

  return text && cltts_subtitles_add_file (self->subtitles, text, error);
}

/* Books */

/* @is_file: whether headings and footnote marks are looked for, which they cannot be in a pipe */
static ClttsBook *
read_book (GBytes *bytes, ClttsFileKind kind, gboolean is_file, const ClttsInputParams *params,
    GError **error)
{
  g_autofree gchar *text = NULL;

  if (kind == CLTTS_KIND_EPUB)
    return cltts_book_read_epub (bytes, error);
  if (kind == CLTTS_KIND_DOCX)
    return cltts_book_read_docx (bytes, error);
  if (kind == CLTTS_KIND_PDF)
    return cltts_pdf_read (bytes, params->cancellable, error);
  if (kind == CLTTS_KIND_HTML)
    return cltts_book_read_html (bytes, gst_cltts_settings_get_encoding (params->settings), error);
  text = cltts_decode_text (bytes, get_encoding (params), error);
  if (!text)
    return NULL;
  if (kind == CLTTS_KIND_MARKDOWN)
    return cltts_book_read_markdown (text, error);
  return kind == CLTTS_KIND_TEXT && is_file ? cltts_book_read_plain (text)
                                            : cltts_book_new_unparsed (text);
}

/* Returns: (transfer full) (nullable): the name of a file without its folder and its extension */
static gchar *
make_title (const gchar *path)
{
  g_autofree gchar *name = path ? g_filename_display_basename (path) : NULL;

  return name ? cltts_regex_replace ("(?<=.)\\.\\w++$", name, "") : NULL;
}

/* @path: (nullable) */
static gboolean
add_book (ClttsInput *self, ClttsBook *book, ClttsFileKind kind, const gchar *path, GError **error)
{
  if (self->subtitles || (self->book && self->is_ssml != (kind == CLTTS_KIND_SSML)))
    return refuse_mixture (error);
  self->is_ssml = kind == CLTTS_KIND_SSML;
  if (!self->book)
    self->book = cltts_book_new ();

  for (guint i = 0; i < book->chapters->len; i++) {
    ClttsChapter *chapter = &g_array_index (book->chapters, ClttsChapter, i);

    if (!chapter->title)
      chapter->title = book->title ? g_strdup (book->title) : make_title (path);
    cltts_book_append_chapter (self->book, book, i);
  }
  g_ptr_array_extend (self->warnings, book->warnings, COPY_STRING, NULL);
  return TRUE;
}

/* Labels count only if a speaker other than the dialogue is given a voice. */
static void
find_speakers (ClttsInput *self, ClttsBook *book, const ClttsInputParams *params)
{
  g_auto (GStrv) names = list_speakers (params);
  gboolean has_dialogue = g_strv_contains ((const gchar **) names, CLTTS_DIALOGUE_SPEAKER);

  if (g_strv_length (names) > (guint) has_dialogue)
    cltts_book_cast_script (book, (const gchar **) names, self->speakers);
  if (has_dialogue && cltts_book_cast_dialogue (book))
    g_ptr_array_add (self->speakers, (gpointer) g_intern_static_string (CLTTS_DIALOGUE_SPEAKER));
}

static gboolean
add_whole (ClttsInput *self, GBytes *bytes, ClttsFileKind kind, const File *file,
    const ClttsInputParams *params, GError **error)
{
  g_autoptr (ClttsBook) book = NULL;

  if (kind == CLTTS_KIND_SUBTITLES)
    return read_subtitles (self, bytes, params, error);
  book = read_book (
      bytes, kind, file->is_regular || params->format || has_cast (params), params, error);
  if (book)
    find_speakers (self, book, params);
  return book && add_book (self, book, kind, file->path, error);
}

gboolean
cltts_input_take_text (
    ClttsInput *self, const gchar *text, const ClttsInputParams *params, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (text, strlen (text));
  ClttsFileKind kind;

  return begin (self, params, &kind, error) &&
      add_whole (self, bytes, kind ? kind : CLTTS_KIND_TEXT, &(File){ 0 }, params, error) &&
      finish (self, params);
}

gboolean
cltts_input_take_file (ClttsInput *self, const gchar *path, GBytes *bytes,
    const ClttsInputParams *params, GError **error)
{
  const File file = { .path = path, .is_regular = TRUE };
  ClttsFileKind kind;

  if (!begin (self, params, &kind, error))
    return FALSE;
  kind = kind ? kind : cltts_file_kind_find (path, bytes, get_encoding (params), error);
  if (kind == CLTTS_KIND_FILM)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "%s is a film, which can only be read by its path. Use clttsfilesrc.", path);
  return kind && add_whole (self, bytes, kind, &file, params, error) && finish (self, params);
}

/* Pipes */

static gboolean
leave_open (ClttsInput *self, File *file, ClttsFileKind kind, const gchar *encoding, GError **error)
{
  g_autoptr (ClttsDecoder) decoder = cltts_decoder_new (encoding, error);
  g_autoptr (ClttsText) text = cltts_text_new ();

  for (guint done = 0; decoder && done < file->bytes->len; done += PIECE) {
    text->length = 0;
    if (!cltts_decoder_push (
            decoder, file->bytes->data + done, MIN (PIECE, file->bytes->len - done), text, error))
      return FALSE;
  }
  self->head = g_byte_array_free_to_bytes (g_steal_pointer (&file->bytes));
  self->fd = file->fd;
  self->is_ssml = kind == CLTTS_KIND_SSML;
  file->fd = -1;
  return decoder != NULL;
}

/* @may_stream: whether a pipe's text may be spoken while it arrives */
static gboolean
add_file (ClttsInput *self, const gchar *path, ClttsFileKind kind, gboolean may_stream,
    const ClttsInputParams *params, GError **error)
{
  const gchar *encoding = get_encoding (params);
  g_auto (File) file = { .fd = -1 };
  g_autoptr (GBytes) bytes = NULL;

  if (!file_open (&file, path, params->cancellable, error))
    return FALSE;
  self->is_terminal = may_stream && isatty (file.fd);
  if (self->is_terminal)
    return leave_open (self, &file, kind, encoding, error);
  if (!file_read_head (&file, encoding, error))
    return FALSE;
  bytes = file_peek (&file);
  kind = kind ? kind
              : cltts_file_kind_find (file.path, bytes, encoding, params->is_film ? NULL : error);
  if (params->is_film && (params->film || kind != CLTTS_KIND_SUBTITLES))
    kind = CLTTS_KIND_FILM;
  if (!kind)
    return FALSE;
  if (kind == CLTTS_KIND_FILM)
    return read_film (self, &file, params, error);
  if (params->wants_subtitles)
    kind = CLTTS_KIND_SUBTITLES;
  if (may_stream && !file.is_regular && !file.has_ended &&
      (kind == CLTTS_KIND_SSML ||
          (kind == CLTTS_KIND_TEXT && !params->format && !has_cast (params))))
    return leave_open (self, &file, kind, encoding, error);

  if (!file_read_rest (&file, error))
    return FALSE;
  g_bytes_unref (bytes);
  bytes = file_peek (&file);
  if (add_whole (self, bytes, kind, &file, params, error))
    return TRUE;
  if (file.path)
    g_prefix_error (error, "%s: ", file.path);
  return FALSE;
}

/* Returns: how much has been read, in bytes of text or in cues */
static gsize
measure (const ClttsInput *self)
{
  return (self->book ? self->book->text->len : 0) +
      (self->subtitles ? self->subtitles->cues->len : 0);
}

gboolean
cltts_input_read (
    ClttsInput *self, const gchar *const *paths, const ClttsInputParams *params, GError **error)
{
  ClttsFileKind kind;

  self->paths = g_strdupv ((GStrv) paths);
  if (!begin (self, params, &kind, error))
    return FALSE;
  for (guint i = 0; paths[i]; i++) {
    gsize before = measure (self);

    if (!add_file (self, paths[i], kind, !paths[1] && !params->wants_subtitles, params, error))
      return FALSE;
    if (paths[1] && measure (self) == before)
      g_ptr_array_add (self->warnings, g_strdup_printf ("%s has nothing to say.", paths[i]));
  }
  return finish (self, params);
}

/* @range: such as "2", "2-5", "-3" or "9-". Returns: FALSE if it is none among @count chapters */
static gboolean
choose_range (const gchar *range, gboolean *chosen, guint count)
{
  g_autofree gchar *valid = g_utf8_make_valid (range, -1);
  g_auto (GStrv) groups =
      cltts_regex_fetch ("^ *+(?=-? *+[0-9])([0-9]{0,9}) *+(-?) *+([0-9]{0,9}) *+$", valid);
  guint64 first, last;

  if (!groups)
    return FALSE;
  first = *groups[1] ? g_ascii_strtoull (groups[1], NULL, 10) : 1;
  last = *groups[3] ? g_ascii_strtoull (groups[3], NULL, 10) : (*groups[2] ? count : first);
  if (first < 1 || first > last || last > count || (*groups[3] && !*groups[2]))
    return FALSE;
  for (guint64 number = first; number <= last; number++)
    chosen[number - 1] = TRUE;
  return TRUE;
}

gboolean
cltts_input_select_chapters (ClttsInput *self, const gchar *selection, GError **error)
{
  g_autoptr (ClttsBook) all = g_steal_pointer (&self->book);
  g_autofree gboolean *chosen = g_new0 (gboolean, all ? all->chapters->len + 1 : 0);
  g_auto (GStrv) ranges = g_strsplit (*selection ? selection : ",", ",", -1);

  if (!all)
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "chapters",
        "Only a book that is read from files has chapters.");
  for (guint i = 0; ranges[i]; i++) {
    if (!choose_range (ranges[i], chosen, all->chapters->len))
      return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "chapters",
          "\"%s\" names no chapters of this book. Give numbers from 1 to %u, as in 2-5,7.",
          selection, all->chapters->len);
  }
  self->book = cltts_book_new ();
  for (guint i = 0; i < all->chapters->len; i++) {
    if (!chosen[i])
      continue;
    cltts_book_append_chapter (self->book, all, i);
    g_array_index (self->book->chapters, ClttsChapter, self->book->chapters->len - 1).index = i;
  }
  return TRUE;
}

const gchar *
cltts_input_get_chapter_title (const ClttsInput *self, guint index)
{
  const gchar *title = g_array_index (self->book->chapters, ClttsChapter, index).title;

  return title ? title : "Untitled";
}

guint64
cltts_input_count_characters (const ClttsInput *self, guint index)
{
  gsize start = g_array_index (self->book->chapters, ClttsChapter, index).start;

  return g_utf8_strlen (self->book->text->str + start,
      (gssize) (cltts_book_get_chapter_end (self->book, index) - start));
}
