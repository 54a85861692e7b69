/* The line on standard error that tells how far `say` has come. */
#pragma once

#include <gst/gst.h>

typedef struct {
  gboolean is_shown;
  gint64 not_before; /* monotonic: short work needs no bar */
  guint64 total;     /* cues, or else characters; 0 if unknown */
  gboolean counts_cues;
  /*< private >*/
  gint loaded; /* percent, while the model loads */
  gint64 started_at;
  guint64 done;
  gboolean is_drawn;
} ClttsProgress;

/* Takes any message of cltts. */
void cltts_progress_add (ClttsProgress *self, GstMessage *message);
/* @speech: how much there is so far */
void cltts_progress_draw (ClttsProgress *self, GstClockTime speech);
/* Ends the line, so that something else can be printed. */
void cltts_progress_break (ClttsProgress *self);
/* Draws it full, if it was drawn at all. */
void cltts_progress_finish (ClttsProgress *self, GstClockTime speech);
