/* The line on standard error that tells how far `say` or `dub` has come. */
#pragma once

#include <gst/gst.h>

typedef enum {
  CLTTS_PROGRESS_CHARACTERS,
  CLTTS_PROGRESS_CUES,
  CLTTS_PROGRESS_TIME, /* of a film, in nanoseconds */
} ClttsProgressUnit;

typedef struct {
  gboolean is_shown;
  gint64 not_before; /* monotonic: short work needs no bar */
  ClttsProgressUnit unit;
  guint64 total; /* 0 if unknown */
  /*< private >*/
  gint loaded; /* percent, while the model loads */
  gint64 started_at;
  guint64 done;
  gboolean is_drawn;
} ClttsProgress;

/* Takes any message of cltts. */
void cltts_progress_add (ClttsProgress *self, GstMessage *message);
/* @position: how much audio there is so far */
void cltts_progress_draw (ClttsProgress *self, GstClockTime position);
/* Ends the line, so that something else can be printed. */
void cltts_progress_break (ClttsProgress *self);
/* Draws it full, if it was drawn at all. */
void cltts_progress_finish (ClttsProgress *self, GstClockTime position);
