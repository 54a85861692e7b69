#include "gst/lib/jobs/dub-mixer.h"

#include <gst/audio/audio.h>

#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/gstclttsduck.h"
#include "gst/lib/session-private.h"

#define BASE_PLUGINS "gstreamer1.0-plugins-base"

static void
on_need_sound (GstAppSrc *source, guint length, gpointer data)
{
  ClttsDubMixer *self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GstSample) sample = self->av->read_audio (self->copy, &error);

  if (error)
    gst_cltts_post_error (GST_ELEMENT (source), GST_MESSAGE_ERROR, error);
  if (sample)
    gst_app_src_push_sample (source, sample);
  else
    gst_app_src_end_of_stream (source);
}

/* Has the dialogue lowered in the block at @time, if a cue is on or is about to start. It is called
 * on clttsduck's own thread between two blocks, so the result does not depend on timing. */
static void
follow_cues (ClttsDubMixer *self, GstClockTime time)
{
  guint attack;

  if (!self->replaced)
    return;
  g_object_get (self->duck, "attack", &attack, NULL);
  for (; self->next_cue < self->replaced->len; self->next_cue++) {
    const ClttsCue *cue = &g_array_index (self->replaced, ClttsCue, self->next_cue);

    if ((GstClockTime) cue->start * GST_USECOND > time + attack * GST_MSECOND)
      break;
    if (cltts_cue_has_speech (cue))
      self->engaged_until = MAX (self->engaged_until, (GstClockTime) cue->end * GST_USECOND);
  }
  g_object_set (self->duck, "engaged", time < self->engaged_until, NULL);
}

static GstFlowReturn
on_mixed (GstAppSink *sink, gpointer data)
{
  ClttsDubMixer *self = data;
  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
  GstBuffer *buffer = sample ? gst_sample_get_buffer (sample) : NULL;
  g_autoptr (GError) error = NULL;

  if (!buffer)
    return GST_FLOW_OK;
  follow_cues (self, GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer));
  /* A last cue that outlasts the film must not make the film longer for nothing. */
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      GST_BUFFER_PTS (buffer) >= self->duration) {
    gst_buffer_replace (&self->silence, buffer);
    self->n_held++;
    return GST_FLOW_OK;
  }
  while (self->n_held > 0 && self->av->write_audio (self->copy, self->silence, &error))
    self->n_held--;
  if (!error && self->av->write_audio (self->copy, buffer, &error))
    return GST_FLOW_OK;
  gst_cltts_post_error (GST_ELEMENT (sink), GST_MESSAGE_ERROR, error);
  return GST_FLOW_ERROR;
}

GstElement *
cltts_dub_mixer_new_bin (ClttsDubMixer *self, GError **error)
{
  g_autoptr (GstElement) before =
      gst_cltts_parse_bin ("audioconvert ! audioresample", BASE_PLUGINS, error);
  GstElement *after =
      before ? gst_cltts_parse_bin ("audioconvert dithering=none", BASE_PLUGINS, error) : NULL;
  g_autoptr (GstCaps) floats = gst_caps_copy (self->copy->caps);
  g_autoptr (GstPad) voice = NULL;
  GstElement *bin, *sound, *duck;

  if (!after)
    return NULL;
  gst_caps_set_simple (floats, "format", G_TYPE_STRING, GST_AUDIO_NE (F32), NULL);
  bin = gst_bin_new (NULL);
  /* A silent film gives no sample that would bring caps. */
  sound = g_object_new (GST_TYPE_APP_SRC, "format", GST_FORMAT_TIME, "caps", floats, NULL);
  duck = g_object_new (GST_TYPE_CLTTS_DUCK, "reduction", self->reduction, NULL);
  self->sink = g_object_new (GST_TYPE_APP_SINK, "caps", self->copy->caps, "sync", FALSE, "async",
      FALSE, "enable-last-sample", FALSE, NULL);
  gst_app_src_set_callbacks (
      GST_APP_SRC (sound), &(GstAppSrcCallbacks){ .need_data = on_need_sound }, self, NULL);
  gst_app_sink_set_callbacks (
      GST_APP_SINK (self->sink), &(GstAppSinkCallbacks){ .new_sample = on_mixed }, self, NULL);
  self->duck = duck;
  g_object_set (duck, "centre-only", self->replaced && self->copy->has_centre, NULL);
  follow_cues (self, 0);

  gst_bin_add_many (GST_BIN (bin), sound, before, duck, after, self->sink, NULL);
  gst_element_link (sound, before);
  gst_element_link_pads_filtered (g_steal_pointer (&before), "src", duck, "sink", floats);
  gst_element_link_many (duck, after, self->sink, NULL);
  voice = gst_element_request_pad_simple (duck, "voice");
  gst_element_add_pad (bin, gst_ghost_pad_new ("sink", voice));
  return bin;
}

void
cltts_dub_mixer_clear (ClttsDubMixer *self)
{
  if (self->copy)
    self->av->free_copy (g_steal_pointer (&self->copy));
  gst_clear_buffer (&self->silence);
}
