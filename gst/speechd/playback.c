/* The dispatcher plays the audio. It stops at once, but it pauses only after all that it has been
 * given. So the audio is sent at the pace of speech, just ahead of what is heard. */
#include "gst/speechd/playback.h"

#include <gst/app/app.h>
#include <gst/audio/audio.h>
#include <gst/base/gstadapter.h>
#include <math.h>

#include "gst/speechd/channel.h"
#include "gst/speechd/message.h"
#include "src/error.h"

#define TICK_MS 4
#define CHUNKS_PER_SECOND 50
#define LEAD (80 * G_TIME_SPAN_MILLISECOND)
#define MAX_BUFFERS 8
/* The rate of a message that has no speech. */
#define USUAL_RATE 22050

#define TONE_HZ 1200
#define TONE_AMPLITUDE 6000
#define TONE_CHUNKS 3

/* The dispatcher puts marks with this name and a count after each sentence, to resume from. */
#define SENTENCE_MARK "__spd_"

typedef struct {
  gchar *name;
  GstClockTime time;
} Mark;

struct _ClttsPlayback {
  GstElement *pipeline;
  GstElement *sink; /* the pipeline's */
  guint timer;      /* 0 once it has ended */
  gboolean has_begun, has_failed;
  gdouble volume;

  GstAdapter *audio; /* taken from the sink, and not yet sent */
  guint rate;
  guint64 position;   /* the samples of speech that were sent */
  gint64 heard_until; /* the monotonic time at which all that was sent will have been played */

  GQueue marks;        /* that were posted, and not yet sent */
  gchar *resume_point; /* the last of the dispatcher's marks that was sent; nullable */
};

static void
mark_free (gpointer data)
{
  g_autofree Mark *self = data;

  g_free (self->name);
}

static void
begin (ClttsPlayback *self)
{
  if (!self->has_begun)
    cltts_channel_send ("701 BEGIN");
  self->has_begun = TRUE;
}

static void
end (ClttsPlayback *self, const gchar *event)
{
  begin (self);
  cltts_channel_send ("%s", event);
  g_clear_handle_id (&self->timer, g_source_remove);
}

static void
send_audio (ClttsPlayback *self, const gint16 *samples, guint n_samples)
{
  begin (self);
  self->heard_until = MAX (self->heard_until, g_get_monotonic_time ()) +
      (gint64) n_samples * G_TIME_SPAN_SECOND / self->rate;
  cltts_channel_send_audio (samples, n_samples, self->rate);
}

/* An @amplitude of 0 gives silence. */
static void
send_tone (ClttsPlayback *self, gdouble amplitude, guint n_chunks)
{
  guint count = self->rate * n_chunks / CHUNKS_PER_SECOND;
  g_autofree gint16 *samples = g_new (gint16, count);

  for (guint i = 0; i < count; i++)
    samples[i] = (gint16) (MIN (amplitude, G_MAXINT16) * sin (G_PI * i / count) *
        sin (2 * G_PI * TONE_HZ * i / self->rate));
  send_audio (self, samples, count);
}

static void
send_first_mark (ClttsPlayback *self)
{
  Mark *mark = g_queue_pop_head (&self->marks);

  begin (self);
  if (g_str_equal (mark->name, CLTTS_CAPITAL_MARK))
    send_tone (self, TONE_AMPLITUDE * self->volume, TONE_CHUNKS);
  else
    cltts_channel_send ("700-%s\n700 INDEX MARK", g_strdelimit (mark->name, "\r\n", ' '));
  if (g_str_has_prefix (mark->name, SENTENCE_MARK)) {
    g_free (self->resume_point);
    self->resume_point = g_steal_pointer (&mark->name);
  }
  mark_free (mark);
}

static void
take_message (ClttsPlayback *self, GstMessage *message)
{
  g_autoptr (GError) problem = NULL;

  if (gst_message_has_name (message, "cltts-mark")) {
    Mark *mark = g_new0 (Mark, 1);

    gst_structure_get (gst_message_get_structure (message), "name", G_TYPE_STRING, &mark->name,
        "running-time", G_TYPE_UINT64, &mark->time, NULL);
    g_queue_push_tail (&self->marks, mark);
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
    gst_message_parse_warning (message, &problem, NULL);
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && !self->has_failed) {
    gst_message_parse_error (message, &problem, NULL);
    self->has_failed = TRUE;
  }
  if (problem)
    cltts_channel_log ("%s", problem->message);
}

static void
read_bus (ClttsPlayback *self)
{
  GstMessage *message;

  while ((message = gst_bus_pop (GST_ELEMENT_BUS (self->pipeline)))) {
    take_message (self, message);
    gst_message_unref (message);
  }
}

/* Returns: the samples that can be sent next, up to a chunk */
static guint
gather_audio (ClttsPlayback *self)
{
  while (gst_adapter_available (self->audio) / sizeof (gint16) < self->rate / CHUNKS_PER_SECOND) {
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (GST_APP_SINK (self->sink), 0);
    GstAudioInfo info;

    if (!sample || !gst_audio_info_from_caps (&info, gst_sample_get_caps (sample)))
      break;
    self->rate = info.rate;
    gst_adapter_push (self->audio, gst_buffer_ref (gst_sample_get_buffer (sample)));
  }
  return MIN (
      gst_adapter_available (self->audio) / sizeof (gint16), self->rate / CHUNKS_PER_SECOND);
}

/* Sends a mark, or a chunk of audio. Returns: whether there was either */
static gboolean
send_next (ClttsPlayback *self)
{
  guint64 count = gather_audio (self);
  g_autofree gint16 *samples = NULL;
  const Mark *mark;

  read_bus (self);
  mark = g_queue_peek_head (&self->marks);
  /* A tone must wait for the first speech, whose rate it takes. */
  if (mark && self->position + count > 0) {
    guint64 position = gst_util_uint64_scale_round (mark->time, self->rate, GST_SECOND);

    if (position <= self->position) {
      send_first_mark (self);
      return TRUE;
    }
    count = MIN (count, position - self->position);
  }
  if (count == 0)
    return FALSE;
  samples = gst_adapter_take (self->audio, count * sizeof *samples);
  send_audio (self, samples, count);
  self->position += count;
  return TRUE;
}

static gboolean
on_tick (gpointer data)
{
  ClttsPlayback *self = data;
  /* This is read first, so that no audio can arrive unseen before the end. */
  gboolean is_over = self->has_failed || gst_app_sink_is_eos (GST_APP_SINK (self->sink));

  do {
    if (self->heard_until > g_get_monotonic_time () + LEAD)
      return G_SOURCE_CONTINUE;
  } while (send_next (self));
  if (!is_over)
    return G_SOURCE_CONTINUE;

  while (!g_queue_is_empty (&self->marks))
    send_first_mark (self);
  end (self, self->has_failed ? "703 STOP" : "702 END");
  return G_SOURCE_REMOVE;
}

ClttsPlayback *
cltts_playback_new (GstElement *speaker, const gchar *ssml, GError **error)
{
  g_autoptr (GstCaps) text = gst_caps_new_empty_simple ("application/ssml+xml");
  g_autoptr (GstCaps) audio = gst_caps_from_string ("audio/x-raw, format=" GST_AUDIO_NE (S16));
  GstElement *source = gst_element_factory_make_full ("appsrc", "caps", text, NULL);
  ClttsPlayback *self;

  if (!source) {
    gst_object_unref (gst_object_ref_sink (speaker));
    cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "The element appsrc is missing. Install GStreamer's base plugins.");
    return NULL;
  }
  self = g_new (ClttsPlayback, 1);
  *self = (ClttsPlayback){ .pipeline = gst_object_ref_sink (gst_pipeline_new (NULL)),
    .sink = gst_element_factory_make_full ("appsink", "caps", audio, "sync", FALSE, "async", FALSE,
        "max-buffers", MAX_BUFFERS, "wait-on-eos", FALSE, NULL),
    .audio = gst_adapter_new (),
    .rate = USUAL_RATE };
  g_object_get (speaker, "volume", &self->volume, NULL);
  gst_bin_add_many (GST_BIN (self->pipeline), source, speaker, self->sink, NULL);
  gst_element_link_many (source, speaker, self->sink, NULL);
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  if (!ssml)
    return self;

  if (*ssml)
    gst_app_src_push_buffer (GST_APP_SRC (source), gst_buffer_new_memdup (ssml, strlen (ssml)));
  gst_app_src_end_of_stream (GST_APP_SRC (source));
  self->timer = g_timeout_add (TICK_MS, on_tick, self);
  return self;
}

static void
stop_pipeline (GstElement *pipeline, gpointer unused)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

void
cltts_playback_free (ClttsPlayback *self)
{
  g_clear_handle_id (&self->timer, g_source_remove);
  gst_element_call_async (self->pipeline, stop_pipeline, NULL, NULL);
  gst_object_unref (self->pipeline);
  g_object_unref (self->audio);
  g_queue_clear_full (&self->marks, mark_free);
  g_free (self->resume_point);
  g_free (self);
}

void
cltts_playback_stop (ClttsPlayback *self)
{
  if (self->timer)
    end (self, "703 STOP");
}

gboolean
cltts_playback_pause (ClttsPlayback *self)
{
  if (!self->timer)
    return FALSE;
  /* The dispatcher pauses when it plays one of its marks, and it waits for ever if there is none.
   * It notes the pause only after it has queued the mark, so some audio must still be before that.
   * The last mark again makes it resume with the sentence that was cut off. */
  if (self->heard_until < g_get_monotonic_time () + LEAD / 2)
    send_tone (self, 0, TONE_CHUNKS);
  cltts_channel_send (
      "700-%s\n700 INDEX MARK", self->resume_point ? self->resume_point : SENTENCE_MARK "-1");
  end (self, "704 PAUSE");
  return !self->resume_point;
}
