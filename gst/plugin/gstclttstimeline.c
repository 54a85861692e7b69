#include "gst/plugin/gstclttstimeline.h"

#include <math.h>
#include <string.h>

#define BUFFERS_PER_SECOND 10

struct _GstClttsTimeline {
  GstAudioInfo info;
  GstClockTime origin;
  guint64 position;
  GArray *placed; /* gfloat, from the position on */
  gboolean started;
};

GstClttsTimeline *
gst_cltts_timeline_new (const GstAudioInfo *info, GstClockTime origin)
{
  GstClttsTimeline *self = g_new0 (GstClttsTimeline, 1);

  self->info = *info;
  self->origin = origin;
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
  return self->origin + gst_util_uint64_scale_int_round (position, GST_SECOND, self->info.rate);
}

guint64
gst_cltts_timeline_to_position (const GstClttsTimeline *self, GstClockTime time)
{
  return time > self->origin
      ? gst_util_uint64_scale_int_round (time - self->origin, self->info.rate, GST_SECOND)
      : 0;
}

guint64
gst_cltts_timeline_place (GstClttsTimeline *self, guint64 position, GBytes *samples)
{
  const gfloat *from = g_bytes_get_data (samples, NULL);
  gsize count = g_bytes_get_size (samples) / sizeof (gfloat);
  gsize first = position - self->position;

  if (self->placed->len < first + count)
    g_array_set_size (self->placed, first + count);
  for (gsize i = 0; i < count; i++)
    g_array_index (self->placed, gfloat, first + i) += from[i];
  return position + count;
}

static void
take_placed (GstClttsTimeline *self, gpointer out, gsize count)
{
  const gfloat *samples = &g_array_index (self->placed, gfloat, 0);

  if (GST_AUDIO_INFO_IS_FLOAT (&self->info)) {
    memcpy (out, samples, count * sizeof (gfloat));
  } else {
    for (gsize i = 0; i < count; i++)
      ((gint16 *) out)[i] = (gint16) lrintf (CLAMP (samples[i] * 32768, G_MININT16, G_MAXINT16));
  }
  g_array_remove_range (self->placed, 0, count);
}

GstBuffer *
gst_cltts_timeline_pull (GstClttsTimeline *self, guint64 until)
{
  gboolean silent = self->placed->len == 0;
  GstBuffer *buffer;
  gpointer data;
  gsize count;

  if (until <= self->position)
    return NULL;
  count = MIN (until - self->position, (gsize) self->info.rate / BUFFERS_PER_SECOND);
  if (!silent)
    count = MIN (count, self->placed->len);
  data = g_malloc0 (count * self->info.bpf);
  if (!silent)
    take_placed (self, data, count);

  buffer = gst_buffer_new_wrapped (data, count * self->info.bpf);
  GST_BUFFER_FLAGS (buffer) |=
      (silent ? GST_BUFFER_FLAG_GAP : 0) | (self->started ? 0 : GST_BUFFER_FLAG_DISCONT);
  GST_BUFFER_OFFSET (buffer) = self->position;
  GST_BUFFER_PTS (buffer) = gst_cltts_timeline_to_time (self, self->position);
  self->position += count;
  self->started = TRUE;
  GST_BUFFER_OFFSET_END (buffer) = self->position;
  GST_BUFFER_DURATION (buffer) =
      gst_cltts_timeline_to_time (self, self->position) - GST_BUFFER_PTS (buffer);
  return buffer;
}
