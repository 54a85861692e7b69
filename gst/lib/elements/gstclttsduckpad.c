#include "gst/lib/elements/gstclttsduckpad.h"

#include <math.h>

#include "gst/lib/elements/audio/gstclttsstretcher.h"
#include "gst/lib/elements/common/gstclttslog.h"

#define GST_CAT_DEFAULT gst_cltts_duck_debug

/* Timestamps that are closer than this to the samples' count only jitter, as audiomixer has it. */
#define ALIGNMENT_THRESHOLD (40 * GST_MSECOND)

struct _GstClttsDuckPad {
  GstAggregatorPad parent;
  gboolean keeps_late_audio;

  GstAudioInfo in;              /* its rate is 0 until there are caps */
  GstAudioInfo out;             /* the same until the first fill */
  GstAudioConverter *converter; /* made for the first buffer of a run without holes */
  gdouble speed;                /* the rate of the output's segment */
  gdouble tempo;                /* of the current buffer: its segment's rate, divided by @speed */
  GstClttsStretcher *stretcher; /* made with the converter, for a voice whose tempo is not 1 */

  GArray *held; /* doubles: the frames from @start on */
  gint64 start;
  gint64 next; /* the position that the next buffer has if it follows the last; -1 at a hole */
  gint64 silent_until; /* the end of the last GAP event */
  gboolean has_ended;
};

G_DEFINE_TYPE (GstClttsDuckPad, gst_cltts_duck_pad, GST_TYPE_AGGREGATOR_PAD);

static void
forget_audio (GstClttsDuckPad *self)
{
  g_clear_pointer (&self->converter, gst_audio_converter_free);
  g_clear_pointer (&self->stretcher, gst_cltts_stretcher_free);
  g_array_set_size (self->held, 0);
  self->start = self->silent_until = 0;
  self->next = -1;
  self->has_ended = FALSE;
}

void
gst_cltts_duck_pad_reset (GstClttsDuckPad *self)
{
  forget_audio (self);
  gst_audio_info_init (&self->in);
  gst_audio_info_init (&self->out);
}

void
gst_cltts_duck_pad_keep_late_audio (GstClttsDuckPad *self)
{
  self->keeps_late_audio = TRUE;
}

const GstAudioInfo *
gst_cltts_duck_pad_get_info (GstClttsDuckPad *self)
{
  return self->in.rate ? &self->in : NULL;
}

static gint64
get_held_end (const GstClttsDuckPad *self)
{
  return self->start + self->held->len / MAX (self->out.channels, 1);
}

/* @time: a running time */
static gint64
to_frames (const GstClttsDuckPad *self, GstClockTime time)
{
  return llround ((gdouble) time * self->speed * self->out.rate / GST_SECOND);
}

static void
drop_first (GstClttsDuckPad *self, gint64 frames)
{
  g_array_remove_range (self->held, 0, MIN (frames * self->out.channels, (gint64) self->held->len));
}

/* Replaces the mono frames from @first on by their stretched version. */
static void
stretch (GstClttsDuckPad *self, guint first, gboolean is_last)
{
  g_autoptr (GArray) floats = g_array_new (FALSE, FALSE, sizeof (gfloat));

  g_array_set_size (floats, self->held->len - first);
  for (guint i = 0; i < floats->len; i++)
    g_array_index (floats, gfloat, i) = (gfloat) g_array_index (self->held, gdouble, first + i);
  gst_cltts_stretcher_process (self->stretcher, floats, is_last);
  g_array_set_size (self->held, first + floats->len);
  for (guint i = 0; i < floats->len; i++)
    g_array_index (self->held, gdouble, first + i) = g_array_index (floats, gfloat, i);
}

/* @data: (nullable): NULL for silence. Frames from before the output's position are dropped. */
static void
convert (GstClttsDuckPad *self, gpointer data, gsize n_in)
{
  gsize n_out = gst_audio_converter_get_out_frames (self->converter, n_in);
  gint64 n_late = self->keeps_late_audio || self->held->len > 0 ? 0 : self->start - self->next;
  guint old_length = self->held->len;
  gpointer out;

  g_array_set_size (self->held, old_length + n_out * self->out.channels);
  out = (gdouble *) self->held->data + old_length;
  gst_audio_converter_samples (self->converter, 0, data ? &data : NULL, n_in, &out, n_out);
  self->next += self->stretcher ? llround ((gdouble) n_out / self->tempo) : (gint64) n_out;
  if (self->stretcher)
    stretch (self, old_length, FALSE);
  if (n_late > 0)
    drop_first (self, n_late);
}

/* Takes what the resampler and the stretcher still hold. */
static void
end_run (GstClttsDuckPad *self)
{
  if (self->converter && gst_audio_converter_get_max_latency (self->converter) > 0)
    convert (self, NULL, gst_audio_converter_get_max_latency (self->converter));
  if (self->stretcher)
    stretch (self, self->held->len, TRUE);
  g_clear_pointer (&self->stretcher, gst_cltts_stretcher_free);
  g_clear_pointer (&self->converter, gst_audio_converter_free);
  self->next = -1;
}

gboolean
gst_cltts_duck_pad_set_caps (GstClttsDuckPad *self, GstCaps *caps)
{
  GstAudioInfo info;

  if (!gst_audio_info_from_caps (&info, caps))
    return FALSE;
  if (self->in.rate && !gst_audio_info_is_equal (&info, &self->in))
    end_run (self);
  self->in = info;
  return TRUE;
}

/* Returns: where @buffer starts. Without a time, it follows what is held. */
static gint64
locate (GstClttsDuckPad *self, GstBuffer *buffer, const GstSegment *segment)
{
  GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;

  if (!GST_CLOCK_TIME_IS_VALID (time))
    return self->next >= 0 ? self->next : get_held_end (self);
  if (self->next >= 0 &&
      ABS (to_frames (self, time) - self->next) <= to_frames (self, ALIGNMENT_THRESHOLD))
    return self->next;
  return to_frames (self, time);
}

static gboolean
take_audio (GstClttsDuckPad *self, GstBuffer *buffer, gint64 position)
{
  GstMapInfo map;

  if (position != self->next) {
    GST_DEBUG_OBJECT (self, "a run of audio starts at frame %" G_GINT64_FORMAT, position);
    end_run (self);
    self->next = position;
    if (position > get_held_end (self))
      g_array_set_size (self->held, (position - self->start) * self->out.channels);
    else if (!self->keeps_late_audio)
      g_array_set_size (self->held, MAX (position - self->start, 0) * self->out.channels);
  }
  if (!self->converter && self->keeps_late_audio && self->tempo != 1)
    self->stretcher = gst_cltts_stretcher_new (self->out.rate, self->tempo);
  if (!self->converter)
    self->converter = gst_audio_converter_new (0, &self->in, &self->out, NULL);
  if (!self->converter || !gst_buffer_map (buffer, &map, GST_MAP_READ))
    return FALSE;
  convert (self, map.data, map.size / self->in.bpf);
  gst_buffer_unmap (buffer, &map);
  return TRUE;
}

/* Silence takes no memory, and it is where audio that was put off gets back to its time. */
static void
take_gap (GstClttsDuckPad *self, GstBuffer *buffer, gint64 position)
{
  GstClockTime duration = GST_BUFFER_DURATION_IS_VALID (buffer) ? GST_BUFFER_DURATION (buffer) : 0;

  end_run (self);
  self->silent_until =
      position + llround ((gdouble) to_frames (self, duration) / self->speed / self->tempo);
}

/* Returns: (transfer full) (nullable): the part of @buffer (transfer full) that is in @segment */
static GstBuffer *
clip (const GstClttsDuckPad *self, GstBuffer *buffer, const GstSegment *segment)
{
  if (segment->format != GST_FORMAT_TIME || !self->in.rate || gst_buffer_get_size (buffer) == 0)
    return buffer;
  return gst_audio_buffer_clip (buffer, segment, self->in.rate, self->in.bpf);
}

GstClttsFill
gst_cltts_duck_pad_fill (
    GstClttsDuckPad *self, const GstAudioInfo *info, gdouble speed, gint64 start, gint64 end)
{
  GstAggregatorPad *pad = GST_AGGREGATOR_PAD (self);

  self->out = *info;
  self->speed = speed;
  drop_first (self, MAX (start - self->start, 0));
  self->start = start;

  while (MAX (get_held_end (self), self->silent_until) < end) {
    /* EOS is asked for first, since the last buffer could arrive between the two calls. */
    gboolean is_eos = gst_aggregator_pad_is_eos (pad);
    g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (pad);
    GstSegment segment;
    gint64 position;

    self->has_ended = !buffer && is_eos;
    if (self->has_ended)
      end_run (self);
    if (!buffer)
      return self->has_ended ? GST_CLTTS_FILL_DONE : GST_CLTTS_FILL_WAITING;

    GST_OBJECT_LOCK (pad);
    segment = pad->segment;
    GST_OBJECT_UNLOCK (pad);
    self->tempo = ABS (segment.rate) / speed;
    buffer = clip (self, buffer, &segment);
    position = buffer ? locate (self, buffer, &segment) : 0;
    if (position >= end)
      return GST_CLTTS_FILL_DONE;

    gst_aggregator_pad_drop_buffer (pad);
    if (!buffer)
      continue;
    if (gst_buffer_get_size (buffer) == 0 ||
        (self->keeps_late_audio && GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP)))
      take_gap (self, buffer, position);
    else if (!self->in.rate || !take_audio (self, buffer, position))
      return GST_CLTTS_FILL_FAILED;
  }
  return GST_CLTTS_FILL_DONE;
}

gint64
gst_cltts_duck_pad_get_end (GstClttsDuckPad *self)
{
  return self->has_ended ? MAX (get_held_end (self), self->silent_until) : G_MAXINT64;
}

void
gst_cltts_duck_pad_peek (GstClttsDuckPad *self, gdouble *frames, gsize count)
{
  gsize wanted = count * self->out.channels, there = MIN (wanted, self->held->len);

  if (there > 0)
    memcpy (frames, self->held->data, there * sizeof (gdouble));
  memset (frames + there, 0, (wanted - there) * sizeof (gdouble));
}

static GstFlowReturn
flush (GstAggregatorPad *pad, GstAggregator *aggregator)
{
  forget_audio (GST_CLTTS_DUCK_PAD (pad));
  return GST_FLOW_OK;
}

static void
finalize (GObject *object)
{
  GstClttsDuckPad *self = GST_CLTTS_DUCK_PAD (object);

  forget_audio (self);
  g_array_unref (self->held);
  G_OBJECT_CLASS (gst_cltts_duck_pad_parent_class)->finalize (object);
}

static void
gst_cltts_duck_pad_class_init (GstClttsDuckPadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_AGGREGATOR_PAD_CLASS (klass)->flush = flush;
}

static void
gst_cltts_duck_pad_init (GstClttsDuckPad *self)
{
  self->held = g_array_new (FALSE, TRUE, sizeof (gdouble));
  gst_cltts_duck_pad_reset (self);
}
