#include "gst/lib/elements/audio/gstclttstimeline.h"

#include <math.h>
#include <string.h>

struct _GstClttsTimeline {
  GstAudioInfo info;
  GstClockTime origin;
  gsize block;
  guint64 position;
  guint64 held;   /* the samples of silence that have taken no position */
  GArray *placed; /* gfloat; the one at the position has the index @gone */
  gsize gone;
  gboolean started;
};

GstClttsTimeline *
gst_cltts_timeline_new (const GstAudioInfo *info, GstClockTime origin, GstClockTime block)
{
  GstClttsTimeline *self;

  g_return_val_if_fail (info->channels == 1 && info->rate > 0, NULL);

  self = g_new0 (GstClttsTimeline, 1);
  self->info = *info;
  self->origin = origin;
  self->block = gst_util_uint64_scale_int (block, info->rate, GST_SECOND);
  self->placed = g_array_new (FALSE, TRUE, sizeof (gfloat));
  return self;
}

void
gst_cltts_timeline_free (GstClttsTimeline *self)
{
  g_array_unref (self->placed);
  g_free (self);
}

guint
gst_cltts_timeline_get_rate (const GstClttsTimeline *self)
{
  return self->info.rate;
}

guint64
gst_cltts_timeline_get_position (const GstClttsTimeline *self)
{
  return self->position;
}

GstClockTime
gst_cltts_timeline_to_time (const GstClttsTimeline *self, guint64 position)
{
  return self->origin +
      gst_util_uint64_scale_int_round (position + self->held, GST_SECOND, self->info.rate);
}

guint64
gst_cltts_timeline_to_position (const GstClttsTimeline *self, GstClockTime time)
{
  guint64 samples = gst_util_uint64_scale_int_round (
      time - MIN (time, self->origin), self->info.rate, GST_SECOND);

  return samples - MIN (samples, self->held);
}

guint64
gst_cltts_timeline_place (GstClttsTimeline *self, guint64 position, const GArray *samples)
{
  gsize count = samples->len;
  gsize first = self->gone + position - self->position;

  g_return_val_if_fail (position >= self->position, position + count);

  if (self->placed->len < first + count)
    g_array_set_size (self->placed, first + count);
  for (gsize i = 0; i < count; i++)
    g_array_index (self->placed, gfloat, first + i) += g_array_index (samples, gfloat, i);
  return position + count;
}

void
gst_cltts_timeline_fade (GstClttsTimeline *self, gsize count)
{
  count = MIN (count, self->placed->len - self->gone);
  g_array_set_size (self->placed, self->gone + count);
  for (gsize i = 0; i < count; i++)
    g_array_index (self->placed, gfloat, self->gone + i) *= 1 - (gfloat) (i + 1) / (gfloat) count;
}

gboolean
gst_cltts_timeline_is_silent (const GstClttsTimeline *self)
{
  return self->placed->len == self->gone;
}

static gsize
count_next_samples (const GstClttsTimeline *self, guint64 until)
{
  gsize count = MIN (until - MIN (until, self->position), self->block);

  return gst_cltts_timeline_is_silent (self) ? count : MIN (count, self->placed->len - self->gone);
}

static void
take_placed (GstClttsTimeline *self, gpointer out, gsize count)
{
  const gfloat *samples = &g_array_index (self->placed, gfloat, self->gone);

  if (GST_AUDIO_INFO_IS_FLOAT (&self->info)) {
    memcpy (out, samples, count * sizeof (gfloat));
  } else {
    for (gsize i = 0; i < count; i++)
      ((gint16 *) out)[i] = (gint16) lrintf (CLAMP (samples[i] * 32768, G_MININT16, G_MAXINT16));
  }
  self->gone += count;
  if (2 * self->gone >= self->placed->len) {
    g_array_remove_range (self->placed, 0, self->gone);
    self->gone = 0;
  }
}

/* Makes a buffer of @count samples, and adds those to @counter: the position, or what was held. */
static GstBuffer *
cut_buffer (GstClttsTimeline *self, gsize count, gboolean silent, guint64 *counter)
{
  gpointer data = g_malloc0 (count * self->info.bpf);
  GstBuffer *buffer = gst_buffer_new_wrapped (data, count * self->info.bpf);

  if (!silent)
    take_placed (self, data, count);
  GST_BUFFER_FLAGS (buffer) |=
      (silent ? GST_BUFFER_FLAG_GAP : 0) | (self->started ? 0 : GST_BUFFER_FLAG_DISCONT);
  GST_BUFFER_OFFSET (buffer) = self->position + self->held;
  GST_BUFFER_PTS (buffer) = gst_cltts_timeline_to_time (self, self->position);
  *counter += count;
  self->started = TRUE;
  GST_BUFFER_OFFSET_END (buffer) = self->position + self->held;
  GST_BUFFER_DURATION (buffer) =
      gst_cltts_timeline_to_time (self, self->position) - GST_BUFFER_PTS (buffer);
  return buffer;
}

GstBuffer *
gst_cltts_timeline_pull (GstClttsTimeline *self, guint64 until)
{
  return cut_buffer (
      self, count_next_samples (self, until), gst_cltts_timeline_is_silent (self), &self->position);
}

GstBuffer *
gst_cltts_timeline_hold (GstClttsTimeline *self)
{
  return cut_buffer (self, self->block, TRUE, &self->held);
}
