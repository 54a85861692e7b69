#include "gst/command/output.h"

#include <glib/gstdio.h>
#include <unistd.h>

#include "gst/command/commands.h"
#include "gst/lib/session-private.h"
#include "src/error.h"

/* Without sync, speech that is made too slowly pauses, and is not dropped. */
#define SPEAKERS "audioconvert ! audioresample ! autoaudiosink sync=false"

/* Without sync, an audio sink skips a GAP, and what it still held before it. */
static GstPadProbeReturn
clear_gap (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  info->data = gst_buffer_make_writable (info->data);
  GST_BUFFER_FLAG_UNSET (info->data, GST_BUFFER_FLAG_GAP);
  return GST_PAD_PROBE_OK;
}

static gboolean
open_speakers (ClttsOutput *self, GError **error)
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
  return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "There is no sound device to play to. Write a file instead, as with -o speech.wav.");
}

static const ClttsAudioFormat *
find_format (const gchar *name, GError **error)
{
  const ClttsAudioFormat *format = cltts_audio_format_find (name);
  g_autofree gchar *known = cltts_audio_format_list ();

  if (!format)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "\"%s\" is no known format. The file's extension, or --format, is one of %s", name, known);
  return format;
}

gboolean
cltts_output_open (ClttsOutput *self, const gchar *path, ClttsOutputFile *file, const gchar *format,
    GError **error)
{
  gboolean is_stdout = g_strcmp0 (path, "-") == 0;
  const gchar *dot = path ? strrchr (path, '.') : NULL;
  g_autoptr (GstPad) pad = NULL;
  GstElement *encoder, *sink;

  if (!path)
    return format ? cltts_command_misuse ("--format needs --output", error)
                  : open_speakers (self, error);
  if (is_stdout && isatty (STDOUT_FILENO))
    return cltts_command_misuse ("Standard output is a terminal, which takes no audio", error);
  self->format =
      find_format (format ? format : (is_stdout ? "wav" : (dot ? dot + 1 : path)), error);
  encoder = self->format ? cltts_audio_format_new_encoder (self->format, error) : NULL;
  if (!encoder)
    return FALSE;

  self->bin = gst_object_ref_sink (gst_bin_new (NULL));
  sink = gst_element_factory_make_full ("fdsink", "sync", FALSE, NULL);
  gst_bin_add_many (GST_BIN (self->bin), encoder, sink, NULL);
  gst_element_link (encoder, sink);
  pad = gst_element_get_static_pad (encoder, "sink");
  gst_element_add_pad (self->bin, gst_ghost_pad_new ("sink", pad));
  self->file = file;
  g_object_set (sink, "fd", file->fd, NULL);
  if (lseek (file->fd, 0, SEEK_CUR) < 0)
    cltts_encoder_never_rewind (encoder);
  return TRUE;
}

gboolean
cltts_output_is_stored (const ClttsOutput *self)
{
  return self->file && !self->file->is_direct;
}

static gboolean
needs_rf64 (const ClttsOutput *self)
{
  GStatBuf info;

  return g_str_equal (self->format->name, "wav") && fstat (self->file->fd, &info) == 0 &&
      info.st_size > G_MAXUINT32;
}

static gboolean
remux (const gchar *from, const gchar *to, gpointer data, GError **error)
{
  ClttsRemuxParams *params = data;

  params->from = from;
  params->to = to;
  return cltts_av_get ("", NULL)->remux (params, error);
}

static gboolean
finish_copy (ClttsOutput *self, const ClttsTags *tags, GError **error)
{
  const ClttsAv *av = cltts_av_get (
      needs_rf64 (self) ? "write a WAV file of over 4 GB" : "add chapters and tags", error);
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  ClttsRemuxParams params = {
    .format = self->format->name, .muxer = self->format->muxer, .tags = tags, .warnings = warnings
  };

  if (!av || !cltts_output_file_rewrite (self->file, remux, &params, error))
    return FALSE;
  cltts_command_log_all (warnings);
  return TRUE;
}

gboolean
cltts_output_finish (ClttsOutput *self, const ClttsTags *tags, GError **error)
{
  g_autoptr (GError) problem = NULL;
  gboolean has_tags = tags->title || tags->author || tags->cover || tags->chapters->len > 0;

  if (!cltts_output_is_stored (self))
    return TRUE;
  if (needs_rf64 (self))
    return finish_copy (self, tags, error);
  /* Many simple readers of WAV know only its plainest header. */
  if (has_tags && self->format->muxer && !g_str_equal (self->format->name, "wav")) {
    if (finish_copy (self, tags, &problem))
      return TRUE;
    /* Hours of speech are worth more than their tags, but a disk that is full can be mended. */
    if (!g_error_matches (problem, CLTTS_ERROR, CLTTS_ERROR_NOT_FOUND)) {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }
    cltts_command_log ("The file has no chapters or tags. %s", problem->message);
  }
  return TRUE;
}

void
cltts_output_clear (ClttsOutput *self)
{
  if (self->bin)
    gst_element_set_state (self->bin, GST_STATE_NULL);
  gst_clear_object (&self->bin);
}
