/* The rules for placing a cue, which the "overflow" property chooses among: where it starts, how
 * it is fitted into its room, and what the user is told when it does not fit. */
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

/* Whether the next speech may start inside this one. */
gboolean gst_cltts_cue_may_be_mixed (const GstClttsCue *self);
/* Whether it may be sped up, so that its whole length must be known before it starts. */
gboolean gst_cltts_cue_may_be_compressed (const GstClttsCue *self);
/* Whether the speech may run on into the silence before the next cue, before it is sped up. */
gboolean gst_cltts_cue_may_use_free_time (const GstClttsCue *self);
/* The running time by which its speech should end. */
GstClockTime gst_cltts_cue_get_deadline (const GstClttsCue *self);

/* @is_out_of_order: whether the cue before it starts later. Returns: a position of @output */
guint64 gst_cltts_cue_choose_start (
    GstClttsCue *self, GstClttsOutput *output, gboolean is_out_of_order);
/* Sets the compression and the length in @placement, for @length samples of speech in @room. */
void gst_cltts_cue_fit (const GstClttsCue *self, GstElement *element, guint64 length, guint64 room,
    GstClttsPlacement *placement);
/* Warns if @speech, which is all written, was late or clipped. @remedy: for a late cue */
void gst_cltts_cue_warn_of_losses (const GstClttsCue *self, GstElement *element,
    const GstClttsSpeech *speech, const gchar *remedy);
