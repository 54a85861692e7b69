/* Places audio and silence by sample position, and cuts them into buffers.
 *
 * Times follow from positions, so rounding never adds up. Where nothing was
 * placed there is real silence, flagged GAP, since encoders drop holes. */
#pragma once

#include <gst/audio/audio.h>

typedef struct _GstClttsTimeline GstClttsTimeline;

/* Position 0 is at the time @origin. */
GstClttsTimeline *gst_cltts_timeline_new (const GstAudioInfo *info, GstClockTime origin);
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

/* Returns: (transfer full) (nullable): the next buffer before @until, if any */
GstBuffer *gst_cltts_timeline_pull (GstClttsTimeline *self, guint64 until);
