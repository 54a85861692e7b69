/* Applies the "overflow" property to one cue: where the cue's speech starts, how far the speech is
 * sped up or cut to fit, and which warning the application gets if it does not fit. */
#pragma once

#include "gst/lib/elements/audio/gstclttsspeech.h"

typedef struct {
  GstClttsItem *item; /* with the cue's times and settings */
  /* A cue that is too long to hold in memory is placed in parts. */
  gboolean is_continued, is_last_part;
  GstClockTime lateness; /* set by gst_cltts_cue_choose_start() */
} GstClttsCue;

/* @item: (transfer full) */
GstClttsCue *gst_cltts_cue_new (GstClttsItem *item);
void gst_cltts_cue_free (GstClttsCue *self);

/* Whether the next speech may start before this cue's speech has ended. */
gboolean gst_cltts_cue_may_be_mixed (const GstClttsCue *self);
/* Whether the speech's tempo may change, so that its whole length must be known before it starts.
 */
gboolean gst_cltts_cue_needs_length (const GstClttsCue *self);
/* Whether the speech may run on into the silence before the next cue, before it is sped up. */
gboolean gst_cltts_cue_may_use_free_time (const GstClttsCue *self);
/* The running time by which the speech should end. */
GstClockTime gst_cltts_cue_get_deadline (const GstClttsCue *self);

/* @is_out_of_order: the previous cue had a later time. Returns: a position of @output */
guint64 gst_cltts_cue_choose_start (
    GstClttsCue *self, GstClttsOutput *output, gboolean is_out_of_order);
/* Sets the compression and the length in @placement, for @length samples of speech that
 * should fit into @room samples. */
void gst_cltts_cue_fit (const GstClttsCue *self, GstElement *element, guint64 length, guint64 room,
    GstClttsPlacement *placement);
/* If the cue was joined from several, warps @speech so that the words of each are heard near to
 * their time, and updates @placement. Call it after fitting. @end: where the room ends */
void gst_cltts_cue_follow_parts (const GstClttsCue *self, GstClttsSpeech *speech,
    const GstClttsTimeline *timeline, guint64 end, GstClttsPlacement *placement);
/* Call once all of @speech is written. Warns if it was late or clipped.
 * @remedy: the advice about a late cue; NULL in a live stream, which needs more "latency" */
void gst_cltts_cue_warn_of_losses (const GstClttsCue *self, GstElement *element,
    const GstClttsSpeech *speech, const gchar *remedy);
