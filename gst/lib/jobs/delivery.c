#include "gst/lib/jobs/delivery.h"

#include <errno.h>
#include <gio/gunixoutputstream.h>
#include <gst/audio/audio.h>
#include <unistd.h>

#include "gst/lib/jobs/acx.h"
#include "gst/lib/jobs/audio-writer.h"
#include "gst/lib/settings-private.h"
#include "gst/lib/whole-level.h"
#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/documents/books/read-along.h"
#include "src/error.h"

/* The silence before a chapter's first word, which some players would cut. */
#define MIN_LEAD_MS 250
/* Leaves room for a number and an extension, and for the hidden name while the file is written. */
#define MAX_NAME_BYTES 120

typedef enum { TO_FILE, TO_FOLDER, TO_EPUB } Target;

/* One audio file: a chapter, or a part of a chapter that is too long for the preset. */
typedef struct {
  guint chapter, part;
  GstClockTime start; /* in the session's audio */
  GstClockTime lead;  /* the silence that is added before that */
} Recording;

struct _ClttsDelivery {
  ClttsDeliveryParams params;
  Target target;
  ClttsEncoding encoding;
  gboolean has_made_folder;
  ClttsReadAlong *epub;  /* nullable */
  ClttsOutputs *scratch; /* nullable: has the file of an EPUB's recording, and is not committed */

  /* Sentences are announced ahead of their audio, so later recordings may be listed already. */
  GArray *recordings;
  guint current;
  ClttsOutputFile *file; /* of the current recording; NULL until that has audio */
  gchar *path;           /* the name that the file is to get */
  guint rate;
  guint64 n_samples; /* taken from the session */

  GString *report;
  gboolean passes;
};

static Target
find_target (const gchar *output)
{
  if (g_str_has_suffix (output, "/") || g_file_test (output, G_FILE_TEST_IS_DIR))
    return g_str_equal (output, "-") ? TO_FILE : TO_FOLDER;
  return g_regex_match_simple ("(?i)\\.epub$", output, G_REGEX_RAW, 0) ? TO_EPUB : TO_FILE;
}

gboolean
cltts_delivery_is_needed (const gchar *output, const gchar *preset)
{
  return preset || (output && find_target (output) != TO_FILE);
}

static const Recording *
get_recording (const ClttsDelivery *self, guint index)
{
  return &g_array_index (self->recordings, Recording, index);
}

/* Names and tags */

/* Returns: (transfer full): @title without what some file system or shell would not take */
static gchar *
make_safe_name (const gchar *title)
{
  g_autofree gchar *plain = cltts_regex_replace ("[\\s\\p{C}/\\\\:*?\"<>|$`]++", title, " ");
  const gchar *end;

  g_utf8_validate (plain, (gssize) MIN (strlen (plain), MAX_NAME_BYTES), &end);
  plain[end - plain] = '\0';
  return cltts_regex_replace ("^[ .]++|[ .]++$", plain, "");
}

/* Returns: the tags of the current recording */
static ClttsTags
get_tags (const ClttsDelivery *self)
{
  const ClttsBook *book = self->params.production->input->book;
  const ClttsChapter *chapter = book
      ? &g_array_index (book->chapters, ClttsChapter, get_recording (self, self->current)->chapter)
      : &(ClttsChapter){ 0 };
  ClttsTags tags = self->params.tags;

  if (self->target == TO_FILE)
    return tags;
  tags.album = tags.title;
  tags.title = chapter->title ? chapter->title : (tags.album ? tags.album : "Untitled");
  tags.track = chapter->index + 1;
  tags.n_tracks = MAX (self->params.n_chapters, 1);
  return tags;
}

/* Returns: (transfer full): such as "book/03 The Gate.mp3", which sorts in the book's order */
static gchar *
make_chapter_path (const ClttsDelivery *self)
{
  const ClttsTags tags = get_tags (self);
  guint part = get_recording (self, self->current)->part;
  g_autofree gchar *title = make_safe_name (tags.title);
  g_autofree gchar *last = g_strdup_printf ("%02u", tags.n_tracks);
  g_autofree gchar *suffix = part > 0 ? g_strdup_printf ("_%u", part + 1) : g_strdup ("");
  g_autofree gchar *name = g_strdup_printf ("%0*u%s%s%s.%s", (gint) strlen (last), tags.track,
      *title ? " " : "", title, suffix, self->encoding.format->name);

  return g_build_filename (self->params.output, name, NULL);
}

/* One recording */

static gboolean
open_recording (ClttsDelivery *self, GError **error)
{
  ClttsProduction *production = self->params.production;

  g_free (self->path);
  if (self->target == TO_FOLDER) {
    self->path = make_chapter_path (self);
    self->file = cltts_outputs_add (production->outputs, self->path, NULL, error);
  } else if (self->target == TO_EPUB) {
    self->path = g_strconcat (self->params.output, ".audio", NULL);
    self->scratch = cltts_outputs_new ();
    self->file = cltts_outputs_add (self->scratch, self->path, NULL, error);
  } else {
    self->path = g_strdup (self->params.output);
    self->file = production->file;
  }
  return self->file &&
      (!self->file->is_direct ||
          cltts_fail (error, CLTTS_ERROR_INVALID_VALUE,
              "%s is not an ordinary file. Remove it, or write somewhere else.", self->path));
}

typedef struct {
  ClttsAudioWriter *writer;
  ClttsRoomTone *room_tone; /* nullable */
} Encode;

static gboolean
encode_samples (GArray *samples, gpointer data)
{
  Encode *encode = data;

  if (encode->room_tone)
    cltts_room_tone_add (encode->room_tone, samples);
  return cltts_audio_writer_push (encode->writer, samples);
}

/* A ClttsCopyFunc from raw samples to encoded audio. */
static gboolean
master_and_encode (const gchar *from, const gchar *to, gpointer data, GError **error)
{
  ClttsDelivery *self = data;
  const ClttsProduction *production = self->params.production;
  g_autoptr (GMappedFile) raw = g_mapped_file_new (from, FALSE, error);
  Encode encode = { .room_tone = self->params.preset ? &(ClttsRoomTone){ 0 } : NULL };
  ClttsMaster master = { .rate = self->rate,
    .lead = gst_util_uint64_scale_int (
        get_recording (self, self->current)->lead, (gint) self->rate, GST_SECOND),
    /* SSML may set its own volume. */
    .target = production->input->is_ssml ? 0 : cltts_whole_level_get_target (production->settings),
    .ceiling = CLTTS_USUAL_CEILING };

  encode.writer = raw ? cltts_audio_writer_new (&self->encoding, self->rate, to, error) : NULL;
  if (!encode.writer)
    return FALSE;
  master.samples = (const gfloat *) g_mapped_file_get_contents (raw);
  master.count = g_mapped_file_get_length (raw) / sizeof (gfloat);
  if (self->params.preset)
    cltts_acx_prepare (&master);
  cltts_master_render (&master, encode_samples, &encode);
  return cltts_audio_writer_close (encode.writer, error);
}

static gboolean
move_into_epub (ClttsDelivery *self, GError **error)
{
  const Recording *recording = get_recording (self, self->current);
  GstClockTime end = gst_util_uint64_scale_int (self->n_samples, GST_SECOND, (gint) self->rate);
  g_autoptr (GMappedFile) file = g_mapped_file_new (self->file->path, FALSE, error);
  g_autoptr (GBytes) audio = file ? g_mapped_file_get_bytes (file) : NULL;
  const ClttsNarration narration = { .audio = audio,
    .extension = self->encoding.format->name,
    .media_type = self->encoding.format->media_type,
    .start = (gint64) GST_TIME_AS_MSECONDS (recording->start),
    .end = (gint64) GST_TIME_AS_MSECONDS (end),
    .lead = (gint64) GST_TIME_AS_MSECONDS (recording->lead) };

  g_clear_pointer (&self->scratch, cltts_outputs_free);
  return audio && cltts_read_along_add_narration (self->epub, &narration, error);
}

static gboolean
finish_recording (ClttsDelivery *self, GError **error)
{
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) no_marks = g_array_new (FALSE, FALSE, sizeof (ClttsChapterMark));
  ClttsAudioOutput output = { .format = self->encoding.format, .file = self->file };
  ClttsTags tags = get_tags (self);

  tags.chapters = no_marks;
  if (!cltts_output_file_rewrite (self->file, master_and_encode, self, error) ||
      (self->params.preset &&
          !cltts_acx_measure (self->file->path, self->path, self->report, &self->passes, error)))
    return FALSE;
  if (self->target == TO_EPUB)
    return move_into_epub (self, error);
  if (!cltts_audio_output_finish (&output, &tags, NULL, warnings, error))
    return FALSE;
  /* The later files would repeat the warnings. The first file stays open, so that its lock keeps
   * another run out; a book can have more chapters than a process can have open files. */
  if (self->current == 0)
    gst_cltts_job_warn_all (self->params.production->job, warnings);
  return self->current == 0 || cltts_output_file_close (self->file, error);
}

/* The session's audio and sentences */

static gboolean
store (ClttsDelivery *self, const gfloat *samples, gsize count, GError **error)
{
  g_autoptr (GOutputStream) stream = NULL;

  if (!self->file && !open_recording (self, error))
    return FALSE;
  stream = g_unix_output_stream_new (self->file->fd, FALSE);
  self->n_samples += count;
  if (g_output_stream_write_all (stream, samples, count * sizeof (gfloat), NULL, NULL, error))
    return TRUE;
  g_prefix_error (error, "Could not write %s. Make room on its disk. ", self->path);
  return FALSE;
}

/* Returns: how many more samples belong to the current recording, as far as is known */
static guint64
count_samples_left (const ClttsDelivery *self)
{
  guint64 end;

  if (self->current + 1 == self->recordings->len)
    return G_MAXUINT64;
  end = gst_util_uint64_scale_int_round (
      get_recording (self, self->current + 1)->start, (gint) self->rate, GST_SECOND);
  return end - MIN (end, self->n_samples);
}

static gboolean
take_audio (gpointer data, GstSample *sample, GError **error)
{
  ClttsDelivery *self = data;
  gsize size = gst_buffer_get_size (gst_sample_get_buffer (sample));
  g_autofree gfloat *samples = g_malloc (size);

  gst_buffer_extract (gst_sample_get_buffer (sample), 0, samples, size);
  gst_structure_get_int (
      gst_caps_get_structure (gst_sample_get_caps (sample), 0), "rate", (gint *) &self->rate);
  /* A leading silence comes before the first sentence says which chapter it belongs to. */
  if (self->recordings->len == 0) {
    self->n_samples += size / sizeof (gfloat);
    return TRUE;
  }
  for (gsize done = 0, count; done < size / sizeof (gfloat); done += count) {
    guint64 first = gst_util_uint64_scale_int_round (
        get_recording (self, 0)->start, (gint) self->rate, GST_SECOND);

    count = size / sizeof (gfloat) - done;
    if (self->n_samples < first) {
      count = MIN (count, first - self->n_samples);
      self->n_samples += count;
    } else if (count_samples_left (self) > 0) {
      count = MIN (count, count_samples_left (self));
      if (!store (self, samples + done, count, error))
        return FALSE;
    } else {
      if (self->file && !finish_recording (self, error))
        return FALSE;
      self->file = NULL;
      self->current++;
      count = 0;
    }
  }
  return TRUE;
}

void
cltts_delivery_start_sentence (ClttsDelivery *self, const GstClttsSentence *sentence, guint chapter)
{
  guint lead = gst_cltts_settings_get_config (self->params.production->settings)->leading_silence;
  const Recording *last =
      self->recordings->len ? get_recording (self, self->recordings->len - 1) : NULL;
  Recording next = {
    .chapter = chapter, .start = sentence->start, .lead = MAX (lead, MIN_LEAD_MS) * GST_MSECOND
  };

  if (last && self->target == TO_FILE)
    return;
  if (last && last->chapter == chapter) {
    if (!self->params.preset || sentence->start - last->start < CLTTS_ACX_SPLIT_TIME)
      return;
    next.part = last->part + 1;
  }
  g_array_append_val (self->recordings, next);
}

static void
on_sentence_finished (ClttsDelivery *self, const GstClttsSentence *sentence)
{
  cltts_read_along_add_sentence (self->epub, sentence->offset, g_utf8_strlen (sentence->text, -1),
      (gint64) GST_TIME_AS_MSECONDS (sentence->start));
  for (guint i = 1; i < sentence->words->len; i++) {
    const GstClttsWord *word = sentence->words->pdata[i];

    cltts_read_along_add_word (
        self->epub, word->offset, (gint64) GST_TIME_AS_MSECONDS (word->start));
  }
}

/* Starting and ending */

static gboolean
choose_encoding (ClttsDelivery *self, const ClttsProductionFiles *files, GError **error)
{
  const ClttsDeliveryParams *params = &self->params;
  ClttsEncoding *encoding = &self->encoding;

  if (params->preset && g_ascii_strcasecmp (params->preset, "acx") != 0)
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "preset",
        "\"%s\" is no known preset. The only one is acx.", params->preset);
  if (!params->output || g_str_equal (params->output, "-"))
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "output",
        "A preset measures each file that it has written. Give a folder or a file.");
  if (files->captions && *files->captions)
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "captions",
        "Captions follow one audio file, made without a preset. Write such a file for them.");
  encoding->format = cltts_audio_output_find_format (
      params->output, !params->format && self->target != TO_FILE ? "mp3" : params->format, error);
  if (!encoding->format)
    return FALSE;
  if (self->target == TO_EPUB &&
      (params->preset || !cltts_regex_matches ("^(?:mp3|m4a)$", encoding->format->name)))
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE,
        params->preset ? "preset" : "format",
        "The audio in an EPUB is mp3 or m4a, without a preset. Write a folder instead.");
  return !params->preset || cltts_acx_choose_encoding (encoding, error);
}

static gboolean
make_folder (ClttsDelivery *self, GError **error)
{
  const gchar *path = self->params.output;

  self->has_made_folder = g_mkdir (path, 0777) == 0;
  if ((self->has_made_folder || errno == EEXIST) && g_access (path, W_OK | X_OK) == 0)
    return TRUE;
  return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "output",
      "Could not write into %s: %s. Choose a folder in a place that exists and that you can write.",
      path, g_strerror (errno));
}

static gboolean
open_epub (ClttsDelivery *self, GError **error)
{
  const ClttsProduction *production = self->params.production;
  const ClttsInput *input = production->input;
  g_autoptr (GMappedFile) file = input->book && input->paths && !input->paths[1] &&
          !g_str_equal (input->paths[0], "-") &&
          g_file_test (input->paths[0], G_FILE_TEST_IS_REGULAR)
      ? g_mapped_file_new (input->paths[0], FALSE, NULL)
      : NULL;
  g_autoptr (GBytes) bytes = file ? g_mapped_file_get_bytes (file) : NULL;
  g_autoptr (GOutputStream) stream = g_unix_output_stream_new (production->file->fd, FALSE);

  if (!bytes || g_bytes_get_size (bytes) < 2 ||
      memcmp (g_bytes_get_data (bytes, NULL), "PK", 2) != 0)
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "output",
        "An EPUB with narration is made from one EPUB file. Read such a file, or write audio.");
  self->epub = cltts_read_along_new (bytes, input->book, stream, error);
  return self->epub != NULL;
}

ClttsDelivery *
cltts_delivery_new (const ClttsDeliveryParams *params, ClttsProductionFiles files, GError **error)
{
  g_autoptr (ClttsDelivery) self = cltts_new (ClttsDelivery, .params = *params,
      .target = params->output ? find_target (params->output) : TO_FILE,
      .encoding = { .rate = params->rate, .kilobits = params->kilobits },
      .recordings = g_array_new (FALSE, FALSE, sizeof (Recording)), .report = g_string_new (NULL),
      .passes = TRUE);
  ClttsProduction *production = params->production;
  g_autoptr (GstCaps) caps = NULL;

  if (self->target == TO_FOLDER)
    files.output = NULL;
  if (!choose_encoding (self, &files, error) ||
      !(caps = cltts_audio_writer_dup_caps (&self->encoding, error)) ||
      !cltts_production_open (production, &files, error) ||
      (self->target == TO_FOLDER && !make_folder (self, error)) ||
      (self->target == TO_EPUB && !open_epub (self, error)) ||
      !cltts_production_build (
          production, gst_element_factory_make_full ("capsfilter", "caps", caps, NULL), error))
    return NULL;
  /* The times of subtitles count from the start of the audio, so the first silence stays. */
  if (production->input->subtitles)
    g_array_append_vals (self->recordings, &(Recording){ 0 }, 1);
  production->take_audio = take_audio;
  production->taker = self;
  if (self->epub)
    g_signal_connect_swapped (
        production->session, "sentence-finished", G_CALLBACK (on_sentence_finished), self);
  return g_steal_pointer (&self);
}

gboolean
cltts_delivery_commit (ClttsDelivery *self, GString *report, GError **error)
{
  ClttsProduction *production = self->params.production;
  gboolean is_whole;

  if ((self->file && !finish_recording (self, error)) ||
      (self->epub && !cltts_read_along_finish (self->epub, error)))
    return FALSE;
  is_whole = cltts_production_commit (production, error);
  if (gst_cltts_job_get_written (production->job) && !production->was_stopped)
    g_string_append (report, self->report->str);
  return is_whole &&
      (self->passes ||
          cltts_fail_setting (error, CLTTS_ERROR_UTTERANCE, "preset",
              "The files are written, but not all meet ACX's requirements. Join a very short "
              "chapter to the next, or write a long book to a folder."));
}

void
cltts_delivery_free (ClttsDelivery *self)
{
  g_clear_pointer (&self->epub, cltts_read_along_free);
  g_clear_pointer (&self->scratch, cltts_outputs_free);
  /* This fails, as it should, unless the folder has stayed empty. */
  if (self->has_made_folder)
    g_rmdir (self->params.output);
  g_array_unref (self->recordings);
  g_string_free (self->report, TRUE);
  g_free (self->path);
  g_free (self);
}
