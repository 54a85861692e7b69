#include "gst/lib/elements/common/gstclttsclip.h"

#include <gst/app/app.h>
#include <gst/audio/audio.h>
#include <gst/pbutils/pbutils.h>

#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/common/gstclttsresampler.h"
#include "src/error.h"
#include "src/models/voice-file.h"

#define POLL (20 * GST_MSECOND)
#define MAX_IDLE_POLLS 1000

#define PIPELINE \
  "filesrc name=source ! decodebin name=decoder caps=audio/x-raw expose-all-streams=false ! " \
  "audioconvert ! " \
  "appsink name=sink sync=false max-buffers=16 caps=audio/x-raw,format=F32LE,layout=interleaved"

/* decodebin does not wait for the caps of an element whose template is all final, such as
 * aiffparse, and may link it too late. Yet it chooses sfdec only while that is so. */
static void
narrow_caps (GstElement *decoder, GstElement *chosen, gpointer unused)
{
  gst_util_set_object_arg (G_OBJECT (decoder), "caps", "audio/x-raw,channels=[1,256]");
}

/* Returns: FALSE if the stream's format cannot be followed */
static gboolean
mix_down (GArray *mono, guint *rate, GstSample *sample)
{
  GstAudioInfo info;
  GstMapInfo map;

  if (!gst_audio_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      (*rate && *rate != (guint) info.rate) || info.rate < CLTTS_CLIP_MIN_RATE ||
      info.rate > CLTTS_CLIP_MAX_RATE ||
      !gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ))
    return FALSE;
  *rate = info.rate;
  for (gsize frame = 0; frame < map.size / info.bpf; frame++) {
    gfloat sum = 0;

    for (gint c = 0; c < info.channels; c++)
      sum += GST_READ_FLOAT_LE (map.data + frame * info.bpf + c * sizeof (gfloat));
    sum /= (gfloat) info.channels;
    g_array_append_val (mono, sum);
  }
  gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
  return TRUE;
}

static gboolean
refuse (const gchar *path, const gchar *reason, GError **error)
{
  return cltts_fail (error, CLTTS_ERROR_SETTINGS,
      "The reference %s could not be read as audio (%s). Use a WAV file, or install the GStreamer "
      "plugin for its format.",
      path, reason);
}

/* An application may offer to install the plugin, if it hears of it on its own bus. */
static GstBusSyncReply
pass_on_missing_plugin (GstBus *bus, GstMessage *message, gpointer element)
{
  if (element && gst_is_missing_plugin_message (message))
    gst_cltts_post (element, gst_structure_copy (gst_message_get_structure (message)));
  return GST_BUS_PASS;
}

static gboolean
collect (GstElement *pipeline, const gchar *path, GArray *mono, guint *rate,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  for (guint idle = 0; !g_cancellable_set_error_if_cancelled (cancellable, error);) {
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (GST_APP_SINK (sink), POLL);
    g_autoptr (GstMessage) message =
        sample ? NULL : gst_bus_timed_pop_filtered (bus, POLL, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
    g_autoptr (GError) cause = NULL;

    if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS &&
        gst_app_sink_is_eos (GST_APP_SINK (sink)))
      return TRUE;
    if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      gst_message_parse_error (message, &cause, NULL);
      return refuse (path, cause->message, error);
    }
    if (sample && !mix_down (mono, rate, sample))
      return refuse (path, "its rate changes midway, or is not from 1 to 384 kHz", error);
    if (mono->len > (guint64) CLTTS_CLIP_SECONDS * *rate)
      return cltts_fail (error, CLTTS_ERROR_SETTINGS,
          "The reference %s is too long: over %d s. Cut it to between 5 and 20 s.", path,
          CLTTS_CLIP_SECONDS);
    idle = sample ? 0 : idle + 1;
    if (idle > MAX_IDLE_POLLS)
      return refuse (path, "its decoder gives nothing", error);
  }
  return FALSE;
}

static GBytes *
decode (
    const gchar *path, guint *rate, GstElement *element, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstParseContext) context = gst_parse_context_new ();
  g_autoptr (GArray) mono = g_array_new (FALSE, FALSE, sizeof (gfloat));
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (PIPELINE, context, GST_PARSE_FLAG_FATAL_ERRORS, &cause);
  g_autoptr (GstElement) source =
      pipeline ? gst_bin_get_by_name (GST_BIN (gst_object_ref_sink (pipeline)), "source") : NULL;
  g_autoptr (GstElement) decoder = NULL;
  gboolean ok;

  if (!source) {
    g_auto (GStrv) missing = gst_parse_context_get_missing_elements (context);

    for (guint i = 0; element && missing && missing[i]; i++)
      gst_element_post_message (element, gst_missing_element_message_new (element, missing[i]));
    refuse (path, cause->message, error);
    return NULL;
  }
  g_object_set (source, "location", path, NULL);
  decoder = gst_bin_get_by_name (GST_BIN (pipeline), "decoder");
  g_signal_connect (decoder, "element-added", G_CALLBACK (narrow_caps), NULL);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (pipeline), pass_on_missing_plugin, element, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  ok = collect (pipeline, path, mono, rate, cancellable, error);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (ok && mono->len == 0)
    ok = cltts_fail (error, CLTTS_ERROR_SETTINGS,
        "The reference %s is empty. Use a clip with 5 to 20 s of speech.", path);
  return ok ? g_bytes_new (mono->data, mono->len * sizeof (gfloat)) : NULL;
}

GBytes *
gst_cltts_clip_decode (
    const gchar *path, guint *rate, GstElement *element, GCancellable *cancellable, GError **error)
{
  g_auto (ClttsVoiceFile) saved = { 0 };

  *rate = 0;
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "There is no file %s. Give the path of a clip of speech as the reference.", path);
    return NULL;
  }
  if (!cltts_voice_file_load (&saved, path, TRUE, NULL))
    return decode (path, rate, element, cancellable, error);
  *rate = saved.rate;
  return g_steal_pointer (&saved.samples);
}

GBytes *
gst_cltts_clip_read (
    const gchar *path, guint rate, gpointer element, GCancellable *cancellable, GError **error)
{
  guint own_rate;
  g_autoptr (GBytes) samples = gst_cltts_clip_decode (path, &own_rate, element, cancellable, error);
  g_autoptr (GstClttsResampler) resampler =
      samples ? gst_cltts_resampler_new (own_rate, rate) : NULL;
  g_autoptr (GArray) audio = g_array_new (FALSE, FALSE, sizeof (gfloat));

  if (!samples)
    return NULL;
  g_array_append_vals (
      audio, g_bytes_get_data (samples, NULL), g_bytes_get_size (samples) / sizeof (gfloat));
  gst_cltts_resampler_process (resampler, audio, TRUE);
  return g_bytes_new (audio->data, audio->len * sizeof (gfloat));
}
