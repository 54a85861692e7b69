#include "gst/lib/jobs/audio-writer.h"

#include <gst/audio/audio.h>

#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/session-private.h"
#include "opencl/base/macros.h"
#include "src/error.h"

struct _ClttsAudioWriter {
  GstElement *pipeline;
  GstPad *pad; /* of the pipeline's first element */
  gint rate;
  guint64 n_samples;
  GstFlowReturn flow;
};

static GstCaps *
new_float_caps (void)
{
  return gst_caps_from_string (
      "audio/x-raw, channels=1, layout=interleaved, format=" GST_AUDIO_NE (F32));
}

GstCaps *
cltts_audio_writer_dup_caps (const ClttsEncoding *encoding, GError **error)
{
  GstElement *floating = cltts_encoding_new_encoder (encoding, error);
  g_autoptr (GstElement) encoder = floating ? gst_object_ref_sink (floating) : NULL;
  g_autoptr (GstCaps) taken = encoder ? gst_pad_query_caps (encoder->sinkpads->data, NULL) : NULL;
  GstCaps *caps = taken ? gst_caps_new_empty () : NULL;

  for (guint i = 0; taken && i < gst_caps_get_size (taken); i++) {
    const GValue *rates = gst_structure_get_value (gst_caps_get_structure (taken, i), "rate");
    GstCaps *choice = new_float_caps ();

    if (rates)
      gst_caps_set_value (choice, "rate", rates);
    caps = gst_caps_merge (caps, choice);
  }
  return caps;
}

ClttsAudioWriter *
cltts_audio_writer_new (
    const ClttsEncoding *encoding, guint rate, const gchar *path, GError **error)
{
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  g_autoptr (GstCaps) caps = new_float_caps ();
  /* Dither would make each run's file differ. */
  GstElement *converter =
      gst_cltts_parse_bin ("audioconvert dithering=none", "gstreamer1.0-plugins-base", error);
  GstElement *encoder, *sink;
  ClttsAudioWriter *self;
  GstSegment segment;

  if (!converter)
    return NULL;
  gst_bin_add (GST_BIN (pipeline), converter);
  encoder = cltts_encoding_new_encoder (encoding, error);
  if (!encoder)
    return NULL;
  sink = gst_element_factory_make_full ("filesink", "location", path, "async", FALSE, NULL);
  gst_bin_add_many (GST_BIN (pipeline), encoder, sink, NULL);
  gst_element_link_many (converter, encoder, sink, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  self = cltts_new (ClttsAudioWriter, .pipeline = g_steal_pointer (&pipeline),
      .pad = converter->sinkpads->data, .rate = (gint) rate);
  gst_caps_set_simple (caps, "rate", G_TYPE_INT, self->rate, NULL);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_send_event (self->pad, gst_event_new_stream_start ("cltts"));
  gst_pad_send_event (self->pad, gst_event_new_caps (caps));
  gst_pad_send_event (self->pad, gst_event_new_segment (&segment));
  return self;
}

gboolean
cltts_audio_writer_push (ClttsAudioWriter *self, const GArray *samples)
{
  GstBuffer *buffer = gst_buffer_new_memdup (samples->data, samples->len * sizeof (gfloat));

  GST_BUFFER_PTS (buffer) = gst_util_uint64_scale_int (self->n_samples, GST_SECOND, self->rate);
  self->n_samples += samples->len;
  GST_BUFFER_DURATION (buffer) =
      gst_util_uint64_scale_int (self->n_samples, GST_SECOND, self->rate) - GST_BUFFER_PTS (buffer);
  self->flow = gst_pad_chain (self->pad, buffer);
  return self->flow == GST_FLOW_OK;
}

gboolean
cltts_pipeline_check (GstElement *pipeline, GstClockTime timeout, GError **error)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), timeout, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  if (!message || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    return TRUE;
  return cltts_fail_with (error, gst_cltts_message_dup_error (message));
}

gboolean
cltts_audio_writer_close (ClttsAudioWriter *self, GError **error)
{
  gboolean has_ended =
      self->flow == GST_FLOW_OK && gst_pad_send_event (self->pad, gst_event_new_eos ());
  gboolean ok = cltts_pipeline_check (self->pipeline, has_ended ? GST_CLOCK_TIME_NONE : 0, error) &&
      (has_ended ||
          cltts_fail (error, CLTTS_ERROR_SETTINGS,
              "The encoder refused the audio. Choose another rate or bitrate."));

  gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_object_unref (self->pipeline);
  g_free (self);
  return ok;
}
