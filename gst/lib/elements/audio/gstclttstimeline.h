/* Places audio and silence by sample position, and cuts them into buffers.
 *
 * Times follow from positions, so rounding never adds up. Where nothing was
 * placed there is real silence, flagged GAP, since encoders drop holes. */
#pragma once

#include <gst/audio/audio.h>

typedef struct _GstClttsTimeline GstClttsTimeline;

/* Position 0 is at the time @origin. No buffer is longer than @block. */
GstClttsTimeline *gst_cltts_timeline_new (
    const GstAudioInfo *info, GstClockTime origin, GstClockTime block);
void gst_cltts_timeline_free (GstClttsTimeline *self);

guint gst_cltts_timeline_get_rate (const GstClttsTimeline *self);
/* The position of the next sample to go out. */
guint64 gst_cltts_timeline_get_position (const GstClttsTimeline *self);
GstClockTime gst_cltts_timeline_to_time (const GstClttsTimeline *self, guint64 position);
/* The nearest position to @time, or 0 before the origin. */
guint64 gst_cltts_timeline_to_position (const GstClttsTimeline *self, GstClockTime time);

/* Adds mono floats to what stands from @position on, which must not have gone out.
 * Returns: the position after them */
guint64 gst_cltts_timeline_place (GstClttsTimeline *self, guint64 position, GBytes *samples);

/* Fades what is placed out over @count samples, and drops the rest. */
void gst_cltts_timeline_fade (GstClttsTimeline *self, gsize count);
gboolean gst_cltts_timeline_is_silent (const GstClttsTimeline *self);

/* Returns: (transfer full): the next buffer, which ends by @until */
GstBuffer *gst_cltts_timeline_pull (GstClttsTimeline *self, guint64 until);
/* Returns: (transfer full): a block of silence that takes no position: the
 * times of all positions move on by its length */
GstBuffer *gst_cltts_timeline_hold (GstClttsTimeline *self);
