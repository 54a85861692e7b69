/* Holds the audio that has not been pushed yet, and cuts it into buffers. A position is the index
 * of a sample. Timestamps are computed from positions, so rounding errors never add up. Where
 * nothing was placed, the buffers hold zeros and are flagged GAP, since encoders would close a
 * hole. */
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

/* Mixes mono floats in at @position, which must not have been pulled yet.
 * Returns: the position after the last of @samples */
guint64 gst_cltts_timeline_place (GstClttsTimeline *self, guint64 position, const GArray *samples);

/* Fades the next @count samples out, and drops all later ones. */
void gst_cltts_timeline_fade (GstClttsTimeline *self, gsize count);
gboolean gst_cltts_timeline_is_silent (const GstClttsTimeline *self);

/* Returns: (transfer full): the next buffer, which ends by @until */
GstBuffer *gst_cltts_timeline_pull (GstClttsTimeline *self, guint64 until);
/* Delays all placed audio by one block: each position keeps its samples, and gets a later time.
 * Returns: (transfer full): a buffer of silence that fills the delay */
GstBuffer *gst_cltts_timeline_hold (GstClttsTimeline *self);
