/* The dispatcher plays the audio. It stops at once, but it pauses only after all that it has been
 * given. So the audio is sent at the pace of speech, just ahead of what is heard. */
#include "gst/speechd/playback.h"

#include <gst/audio/audio.h>
#include <gst/base/gstadapter.h>
#include <math.h>

#include "gst/lib/session-private.h"
#include "gst/speechd/channel.h"
#include "gst/speechd/message.h"
#include "opencl/base/macros.h"

#define TICK_MS 4
#define CHUNKS_PER_SECOND 50
#define LEAD (80 * G_TIME_SPAN_MILLISECOND)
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
  GstClttsSession *session;
  guint timer; /* 0 once it has ended */
  gboolean has_begun;
  GError *error; /* that has ended the speech; nullable */
  gdouble volume;

  GstAdapter *audio; /* taken from the session, and not yet sent */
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
on_mark (GstClttsSession *session, const gchar *name, GstClockTime time, ClttsPlayback *self)
{
  g_queue_push_tail (&self->marks, cltts_new (Mark, g_strdup (name), time));
}

static void
on_warning (GstClttsSession *session, const GError *warning, gpointer unused)
{
  cltts_channel_log ("%s", warning->message);
}

/* Returns: the samples that can be sent next, up to a chunk */
static guint
gather_audio (ClttsPlayback *self)
{
  while (gst_adapter_available (self->audio) / sizeof (gint16) < self->rate / CHUNKS_PER_SECOND) {
    g_autoptr (GstSample) sample =
        self->error ? NULL : gst_cltts_session_pull_audio (self->session, 0, &self->error);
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
  const Mark *mark = g_queue_peek_head (&self->marks);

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

  do {
    if (self->heard_until > g_get_monotonic_time () + LEAD)
      return G_SOURCE_CONTINUE;
  } while (send_next (self));
  if (!self->error && !gst_cltts_session_is_finished (self->session))
    return G_SOURCE_CONTINUE;

  while (!g_queue_is_empty (&self->marks))
    send_first_mark (self);
  if (self->error)
    cltts_channel_log ("%s", self->error->message);
  end (self, self->error ? "703 STOP" : "702 END");
  return G_SOURCE_REMOVE;
}

ClttsPlayback *
cltts_playback_new (GstClttsSettings *settings, const gchar *ssml, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string ("audio/x-raw, format=" GST_AUDIO_NE (S16));
  GstClttsSession *session = gst_cltts_session_new (settings, caps, error);
  ClttsPlayback *self;

  if (!session)
    return NULL;
  self = cltts_new (
      ClttsPlayback, .session = session, .audio = gst_adapter_new (), .rate = USUAL_RATE);
  g_object_get (settings, "volume", &self->volume, NULL);
  g_signal_connect (session, "mark", G_CALLBACK (on_mark), self);
  g_signal_connect (session, "warning", G_CALLBACK (on_warning), NULL);
  gst_cltts_session_set_ssml (session);
  gst_cltts_session_push_text (session, ssml);
  gst_cltts_session_end_text (session);
  self->timer = g_timeout_add (TICK_MS, on_tick, self);
  return self;
}

void
cltts_playback_free (ClttsPlayback *self)
{
  g_clear_handle_id (&self->timer, g_source_remove);
  gst_cltts_session_stop_async (self->session, NULL, NULL);
  g_clear_error (&self->error);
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
