#include "gst/command/resume.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gst/audio/audio.h>
#include <unistd.h>

#include "gst/command/commands.h"
#include "opencl/base/macros.h"
#include "src/error.h"

/* The journal has a GstStructure on each line. The first is called this, and has the fields
 * version, fingerprint and caps. The others are messages. */
#define HEADER "cltts-resume"
#define VERSION 1
#define REPLAY_FRAMES 16384

struct _ClttsResume {
  gchar *folder, *audio_path, *journal_path;
  gchar *fingerprint;

  /* Where this run starts. These do not change once it has. */
  guint64 first_frame, offset;
  gboolean has_replayed; /* for the element's thread */

  GMutex lock;           /* guards all below */
  GstAudioInfo info;     /* its rate is 0 until there is audio */
  FILE *audio, *journal; /* NULL until this run has audio, and after a failure to write */
  GstCaps *caps;         /* the element's; nullable */
  gboolean has_started;
  gboolean fits;    /* the caps are those of the earlier run */
  guint64 n_frames; /* that have gone to the encoder */
};

/* A sentence that a run can start at. */
typedef struct {
  guint64 frame, offset;
  gsize journal_size; /* before it */
} Checkpoint;

static GstClockTime
to_time (const ClttsResume *self, guint64 frames)
{
  return frames ? gst_util_uint64_scale_int_round (frames, GST_SECOND, self->info.rate) : 0;
}

static guint64
to_frames (const ClttsResume *self, GstClockTime time)
{
  return gst_util_uint64_scale_int_round (time, self->info.rate, GST_SECOND);
}

/* A later run goes on from what has reached the disk, so a failure here loses nothing. */
static void
close_file (FILE *file)
{
  (void) fclose (file);
}

static void
close_files (ClttsResume *self)
{
  g_clear_pointer (&self->audio, close_file);
  g_clear_pointer (&self->journal, close_file);
}

/* Going on */

static gboolean
read_header (ClttsResume *self, const gchar *line, GError **error)
{
  g_autoptr (GstStructure) header = gst_structure_from_string (line, NULL);
  g_autoptr (GstCaps) caps = NULL;
  gint version = 0;

  if (header &&
      gst_structure_get (
          header, "version", G_TYPE_INT, &version, "caps", GST_TYPE_CAPS, &caps, NULL) &&
      version == VERSION &&
      g_strcmp0 (gst_structure_get_string (header, "fingerprint"), self->fingerprint) == 0 &&
      gst_audio_info_from_caps (&self->info, caps))
    return TRUE;
  return cltts_fail (error, CLTTS_ERROR_SETTINGS,
      "%s is of a run with another text, voice, setting or version of cltts. Give --resume the "
      "same "
      "command as then, or leave it out to start again.",
      self->folder);
}

/* Returns: (transfer full) (nullable): NULL at the end, or at a line that was cut off */
static GstStructure *
read_line (gchar **rest)
{
  gchar *line = *rest, *end = strchr (line, '\n');

  if (!end)
    return NULL;
  *end = '\0';
  *rest = end + 1;
  return gst_structure_from_string (line, NULL);
}

/* Finds the last sentence that the audio has reached, and gives the messages before it to @params.
 */
static Checkpoint
replay_journal (
    ClttsResume *self, const gchar *journal, gchar *rest, const ClttsResumeParams *params)
{
  g_autoptr (GPtrArray) waiting =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_structure_free);
  Checkpoint found = { .journal_size = rest - journal };
  GStatBuf audio = { 0 };
  guint64 text_end = 0;

  (void) g_stat (self->audio_path, &audio);
  for (;;) {
    Checkpoint here = { .journal_size = rest - journal };
    g_autoptr (GstStructure) message = read_line (&rest);
    GstClockTime time;

    if (!message || !gst_structure_has_field_typed (message, "text", G_TYPE_STRING) ||
        !gst_structure_get (message, "running-time", G_TYPE_UINT64, &time, "offset", G_TYPE_UINT64,
            &here.offset, NULL))
      return found;
    here.frame = to_frames (self, time);
    if (here.frame > (guint64) audio.st_size / self->info.bpf)
      return found;

    /* Two parts of one sentence may both stand for the same number, and cannot be told apart. */
    if (gst_structure_has_name (message, "cltts-started") && here.offset >= text_end &&
        text_end > 0) {
      for (guint i = 0; i < waiting->len; i++)
        params->on_message (waiting->pdata[i], params->user_data);
      g_ptr_array_set_size (waiting, 0);
      found = here;
    }
    text_end = here.offset + g_utf8_strlen (gst_structure_get_string (message, "text"), -1);
    g_ptr_array_add (waiting, g_steal_pointer (&message));
  }
}

static gboolean
go_on (ClttsResume *self, const ClttsResumeParams *params, GError **error)
{
  g_autofree gchar *journal = NULL;
  Checkpoint found = { 0 };
  gchar *end = g_file_get_contents (self->journal_path, &journal, NULL, NULL)
      ? strchr (journal, '\n')
      : NULL;

  if (end) {
    *end = '\0';
    if (!read_header (self, journal, error))
      return FALSE;
    found = replay_journal (self, journal, end + 1, params);
  }
  if (found.frame == 0) {
    cltts_command_log (
        "No earlier run has left anything in %s, so this one starts at the beginning.",
        self->folder);
    return TRUE;
  }
  if (truncate (self->journal_path, (off_t) found.journal_size) != 0 ||
      truncate (self->audio_path, (off_t) found.frame * self->info.bpf) != 0) {
    g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (errno),
        "Could not write in %s: %s. Check its permissions.", self->folder, g_strerror (errno));
    return FALSE;
  }
  self->first_frame = found.frame;
  self->offset = found.offset;
  g_object_set (params->speaker, "start-offset", found.offset, NULL);
  return TRUE;
}

/* The audio */

/* The book is worth more than the means to resume it. It needs the lock. */
static void
give_up (ClttsResume *self)
{
  cltts_command_log (
      "Could not write in %s: %s. If this run is cut off, --resume will have to repeat more.",
      self->folder, g_strerror (errno));
  close_files (self);
}

/* It needs the lock. */
static void
write_line (ClttsResume *self, const GstStructure *structure)
{
  g_autofree gchar *line = self->journal ? gst_structure_to_string (structure) : NULL;

  if (line && (fprintf (self->journal, "%s\n", line) < 0 || fflush (self->journal) != 0))
    give_up (self);
}

/* Returns: FALSE if @caps are not those of the earlier run. It needs the lock. */
static gboolean
open_files (ClttsResume *self, GstCaps *caps)
{
  const gchar *mode = self->first_frame ? "ae" : "we";
  GstAudioInfo info;

  self->has_started = TRUE;
  if (!gst_audio_info_from_caps (&info, caps) ||
      (self->first_frame && !gst_audio_info_is_equal (&info, &self->info)))
    return FALSE;
  self->info = info;

  /* The journal is emptied first, so that it never speaks of another run's audio. */
  g_mkdir (self->folder, 0777);
  self->journal = g_fopen (self->journal_path, mode);
  self->audio = self->journal ? g_fopen (self->audio_path, mode) : NULL;
  if (!self->audio) {
    give_up (self);
  } else if (self->first_frame == 0) {
    g_autoptr (GstStructure) header = gst_structure_new (HEADER, "version", G_TYPE_INT, VERSION,
        "fingerprint", G_TYPE_STRING, self->fingerprint, "caps", GST_TYPE_CAPS, caps, NULL);

    write_line (self, header);
  }
  return TRUE;
}

static void
stamp (ClttsResume *self, GstBuffer *buffer)
{
  CLTTS_LOCKED (&self->lock);

  GST_BUFFER_PTS (buffer) = to_time (self, self->n_frames);
  GST_BUFFER_OFFSET (buffer) = self->n_frames;
  if (self->n_frames > 0)
    GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_DISCONT);
  self->n_frames += gst_buffer_get_size (buffer) / self->info.bpf;
  GST_BUFFER_OFFSET_END (buffer) = self->n_frames;
  GST_BUFFER_DURATION (buffer) = to_time (self, self->n_frames) - GST_BUFFER_PTS (buffer);
}

/* Returns: FALSE if the audio of the earlier run could not be read */
static gboolean
replay_audio (ClttsResume *self, GstPad *pad)
{
  g_autoptr (GstPad) encoder = gst_pad_get_peer (pad);
  FILE *file = self->first_frame ? g_fopen (self->audio_path, "re") : NULL;
  GstFlowReturn flow = GST_FLOW_OK;
  guint64 left = self->first_frame;

  while (file && left > 0 && flow == GST_FLOW_OK) {
    gsize count = MIN (left, REPLAY_FRAMES), size = count * self->info.bpf;
    g_autofree guint8 *data = g_malloc (size);
    GstBuffer *buffer;

    if (fread (data, 1, size, file) != size)
      break;
    buffer = gst_buffer_new_wrapped (g_steal_pointer (&data), size);
    stamp (self, buffer);
    flow = gst_pad_chain (encoder, buffer);
    left -= count;
  }
  g_clear_pointer (&file, close_file);
  return left == 0 || flow != GST_FLOW_OK;
}

static void
keep_audio (ClttsResume *self, GstBuffer *buffer)
{
  CLTTS_LOCKED (&self->lock);
  GstMapInfo map;

  if (!self->audio || !gst_buffer_map (buffer, &map, GST_MAP_READ))
    return;
  if (fwrite (map.data, 1, map.size, self->audio) != map.size)
    give_up (self);
  gst_buffer_unmap (buffer, &map);
}

/* The first message comes before the first buffer, and after the caps. */
static GstPadProbeReturn
on_event (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  ClttsResume *self = data;
  GstCaps *caps;

  if (GST_EVENT_TYPE (probe->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (probe->data, &caps);
  g_mutex_lock (&self->lock);
  gst_caps_replace (&self->caps, caps);
  g_mutex_unlock (&self->lock);
  return GST_PAD_PROBE_OK;
}

/* Returns: FALSE if this run does not fit the earlier one */
static gboolean
ensure_files (ClttsResume *self)
{
  CLTTS_LOCKED (&self->lock);

  if (!self->has_started)
    self->fits = open_files (self, self->caps);
  return self->fits;
}

static GstPadProbeReturn
on_audio (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  ClttsResume *self = data;

  if (gst_buffer_get_size (probe->data) == 0)
    return GST_PAD_PROBE_OK;
  if (!ensure_files (self) || (!self->has_replayed && !replay_audio (self, pad))) {
    GST_ELEMENT_ERROR (GST_PAD_PARENT (pad), RESOURCE, READ,
        ("The audio in %s is damaged, or has another format. Leave out --resume to start again.",
            self->folder),
        (NULL));
    gst_buffer_unref (probe->data);
    GST_PAD_PROBE_INFO_FLOW_RETURN (probe) = GST_FLOW_ERROR;
    return GST_PAD_PROBE_HANDLED;
  }
  self->has_replayed = TRUE;
  probe->data = gst_buffer_make_writable (probe->data);
  stamp (self, probe->data);
  keep_audio (self, probe->data);
  return GST_PAD_PROBE_OK;
}

ClttsResume *
cltts_resume_new (const ClttsResumeParams *params, GError **error)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (params->speaker, "src");
  ClttsResume *self = g_new0 (ClttsResume, 1);

  g_mutex_init (&self->lock);
  self->folder = g_strconcat (params->output, ".resume", NULL);
  self->audio_path = g_build_filename (self->folder, "audio", NULL);
  self->journal_path = g_build_filename (self->folder, "journal", NULL);
  self->fingerprint = g_strdup (params->fingerprint);
  if (!params->goes_on && g_file_test (self->journal_path, G_FILE_TEST_EXISTS))
    cltts_command_log (
        "An earlier run was cut off. This one starts again, since it has no --resume.");
  if (params->goes_on && !go_on (self, params, error)) {
    cltts_resume_free (self);
    return NULL;
  }
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, self, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_audio, self, NULL);
  return self;
}

void
cltts_resume_free (ClttsResume *self)
{
  close_files (self);
  gst_clear_caps (&self->caps);
  g_mutex_clear (&self->lock);
  g_free (self->folder);
  g_free (self->audio_path);
  g_free (self->journal_path);
  g_free (self->fingerprint);
  g_free (self);
}

GstClockTime
cltts_resume_get_time (const ClttsResume *self)
{
  return to_time (self, self->first_frame);
}

guint64
cltts_resume_get_offset (const ClttsResume *self)
{
  return self->offset;
}

/* Through frames, so that each time is the very one that a single run would give. */
static void
shift (const ClttsResume *self, GstStructure *fields, const gchar *name)
{
  GstClockTime time;

  if (gst_structure_get_uint64 (fields, name, &time))
    gst_structure_set (fields, name, G_TYPE_UINT64,
        to_time (self, self->first_frame + to_frames (self, time)), NULL);
}

static void
shift_message (const ClttsResume *self, GstStructure *message)
{
  const GValue *words = gst_structure_get_value (message, "words");
  guint64 start, duration;

  if (gst_structure_get (message, "pts", G_TYPE_UINT64, &start, "actual-duration", G_TYPE_UINT64,
          &duration, NULL)) {
    guint64 end = self->first_frame + to_frames (self, start + duration);

    shift (self, message, "pts");
    gst_structure_get_uint64 (message, "pts", &start);
    gst_structure_set (
        message, "actual-duration", G_TYPE_UINT64, to_time (self, end) - start, NULL);
  }
  shift (self, message, "running-time");
  /* The message is the caller's own copy, and so are the structures inside it. */
  for (guint i = 0; words && i < gst_value_array_get_size (words); i++) {
    GstStructure *word = g_value_get_boxed (gst_value_array_get_value (words, i));

    shift (self, word, "start");
    shift (self, word, "end");
  }
}

void
cltts_resume_add (ClttsResume *self, GstStructure *message)
{
  if (!gst_structure_has_field (message, "text") || !ensure_files (self))
    return;
  g_mutex_lock (&self->lock);
  shift_message (self, message);
  write_line (self, message);
  g_mutex_unlock (&self->lock);
}

gboolean
cltts_resume_is_possible (const ClttsResume *self)
{
  return g_file_test (self->journal_path, G_FILE_TEST_EXISTS);
}

void
cltts_resume_discard (ClttsResume *self)
{
  CLTTS_LOCKED (&self->lock);

  close_files (self);
  g_unlink (self->journal_path);
  g_unlink (self->audio_path);
  g_rmdir (self->folder);
}
