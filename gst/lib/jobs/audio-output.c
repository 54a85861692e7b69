#include "gst/lib/jobs/audio-output.h"

#include <unistd.h>

#include "gst/lib/session-private.h"
#include "src/error.h"

/* Without sync, speech that is made too slowly pauses, and is not dropped. */
#define SPEAKERS "audioconvert ! audioresample ! autoaudiosink sync=false"
/* Two minutes of floats at 48 kHz. */
#define QUEUE_BYTES (24U << 20)

/* Without sync, an audio sink skips a GAP, and what it still held before it. */
static GstPadProbeReturn
clear_gap (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  info->data = gst_buffer_make_writable (info->data);
  GST_BUFFER_FLAG_UNSET (info->data, GST_BUFFER_FLAG_GAP);
  return GST_PAD_PROBE_OK;
}

static gboolean
open_speakers (ClttsAudioOutput *self, GError **error)
{
  g_autoptr (GstIterator) stand_ins = NULL;
  g_auto (GValue) stand_in = G_VALUE_INIT;

  self->bin = gst_cltts_parse_bin (SPEAKERS, "gstreamer1.0-plugins-good", error);
  if (!self->bin)
    return FALSE;
  gst_pad_add_probe (self->bin->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, clear_gap, NULL, NULL);
  /* autoaudiosink would play to a fakesink. */
  gst_element_set_state (gst_object_ref_sink (self->bin), GST_STATE_READY);
  stand_ins = gst_bin_iterate_all_by_element_factory_name (GST_BIN (self->bin), "fakesink");
  if (gst_iterator_next (stand_ins, &stand_in) != GST_ITERATOR_OK)
    return TRUE;
  return cltts_fail_setting (error, CLTTS_ERROR_NOT_FOUND, "output",
      "There is no sound device to play to. Write a file instead, such as speech.wav.");
}

const ClttsAudioFormat *
cltts_audio_output_find_format (const gchar *path, const gchar *format, GError **error)
{
  const gchar *dot = strrchr (path, '.');
  const gchar *name = format ? format : (g_str_equal (path, "-") ? "wav" : (dot ? dot + 1 : path));
  const ClttsAudioFormat *found = cltts_audio_format_find (name);
  g_autofree gchar *known = cltts_audio_format_list ();

  if (!found)
    cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, format ? "format" : "output",
        "\"%s\" is no known format. The formats, and their extensions, are %s.", name, known);
  return found;
}

gboolean
cltts_audio_output_init (ClttsAudioOutput *self, const gchar *path, const gchar *format, guint rate,
    guint kilobits, GError **error)
{
  g_autoptr (GstPad) pad = NULL;

  if (!path && !format && !rate && !kilobits)
    return open_speakers (self, error);
  if (!path || (g_str_equal (path, "-") && isatty (STDOUT_FILENO)))
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "output",
        "Encoded audio needs a file or a pipe to go to. Give the name of a file.");
  self->format = cltts_audio_output_find_format (path, format, error);
  if (!self->format)
    return FALSE;
  self->encoder = cltts_encoding_new_encoder (
      &(ClttsEncoding){ .format = self->format, .rate = rate, .kilobits = kilobits }, error);
  if (!self->encoder)
    return FALSE;

  self->bin = gst_object_ref_sink (gst_bin_new (NULL));
  self->sink = gst_element_factory_make_full ("fdsink", "sync", FALSE, NULL);
  gst_bin_add_many (GST_BIN (self->bin), self->encoder, self->sink, NULL);
  gst_element_link (self->encoder, self->sink);
  pad = gst_element_get_static_pad (self->encoder, "sink");
  return gst_element_add_pad (self->bin, gst_ghost_pad_new ("sink", pad));
}

/* A stored file's audio comes a section at a time; see whole-level.h. With a thread of its own and
 * room for a section, the encoder does not keep the model waiting. */
static void
add_queue (ClttsAudioOutput *self)
{
  GstElement *queue = gst_element_factory_make_full ("queue", "max-size-buffers", 0,
      "max-size-time", (guint64) 0, "max-size-bytes", QUEUE_BYTES, NULL);

  gst_bin_add (GST_BIN (self->bin), queue);
  gst_ghost_pad_set_target (self->bin->sinkpads->data, queue->sinkpads->data);
  gst_element_link (queue, self->encoder);
}

gboolean
cltts_audio_output_set_file (ClttsAudioOutput *self, ClttsOutputFile *file)
{
  gboolean can_seek = lseek (file->fd, 0, SEEK_CUR) >= 0;

  self->file = file;
  g_object_set (self->sink, "fd", file->fd, NULL);
  if (!can_seek)
    cltts_encoder_never_rewind (self->encoder);
  if (cltts_audio_output_is_stored (self))
    add_queue (self);
  return can_seek;
}

gboolean
cltts_audio_output_is_stored (const ClttsAudioOutput *self)
{
  return self->file && !self->file->is_direct;
}

static gboolean
remux (const gchar *from, const gchar *to, gpointer data, GError **error)
{
  ClttsRemuxParams *params = data;

  params->from = from;
  params->to = to;
  return cltts_av_get ("", NULL)->remux (params, error);
}

gboolean
cltts_audio_output_finish (ClttsAudioOutput *self, const ClttsTags *tags, ClttsWorkFolder *work,
    GPtrArray *warnings, GError **error)
{
  g_autoptr (GError) missing = NULL;
  guint64 size = MAX (lseek (self->file->fd, 0, SEEK_END), 0);
  gboolean has_tags = tags->title || tags->author || tags->cover || tags->chapters->len > 0;
  gboolean is_wav = g_str_equal (self->format->name, "wav");
  ClttsRemuxParams params = {
    .format = self->format->name, .muxer = self->format->muxer, .tags = tags, .warnings = warnings
  };

  /* Many simple readers of WAV know only its plainest header, so a WAV is copied only to make it
   * RF64. */
  if (is_wav ? size <= G_MAXUINT32 : (!has_tags || !self->format->muxer))
    return TRUE;
  if (is_wav && !cltts_av_get ("write a WAV file of over 4 GB", error))
    return FALSE;
  /* Hours of speech are worth more than their tags. */
  if (!cltts_av_get ("add chapters and tags", &missing)) {
    g_ptr_array_add (
        warnings, g_strdup_printf ("The file has no chapters or tags. %s", missing->message));
    return TRUE;
  }
  if (work)
    cltts_work_folder_make_room (work, size);
  return cltts_output_file_rewrite (self->file, remux, &params, error);
}

void
cltts_audio_output_clear (ClttsAudioOutput *self)
{
  if (self->bin)
    gst_element_set_state (self->bin, GST_STATE_NULL);
  gst_clear_object (&self->bin);
}
