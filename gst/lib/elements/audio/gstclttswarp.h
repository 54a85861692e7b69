/* A warp makes one speech follow the times of several cues. It maps the speech's own samples to the
 * output's, in straight pieces between knots. To bring a word near to its time, a warp changes the
 * tempo a little, lengthens a pause between sentences, or starts the speech later. It never puts
 * silence inside a sentence. */
#pragma once

#include <glib.h>

/* All numbers count samples at the output's rate, from the speech's start. */
typedef struct {
  guint64 position; /* in the speech as it was made */
  gboolean has_time, starts_pause;
  gint64 wanted; /* with @has_time: when the word at @position should be heard */
  guint64 heard; /* the result */
} GstClttsKnot;

typedef struct {
  guint rate;
  gdouble compression; /* with which the whole speech would fit evenly */
  gdouble max_compression;
  guint64 room; /* the speech must end by then, if it does so with @compression */
} GstClttsWarpParams;

/* Keeps @knots (element-type GstClttsKnot) in order, with one knot for each position.
 * Returns: (transfer none): the knot at @position, until the next call */
GstClttsKnot *gst_cltts_warp_add_knot (GArray *knots, guint64 position);
/* Sets `heard` in @knots, of which the first is at 0 and the last at the speech's end.
 * Returns: by how much the speech's start is delayed. `heard` counts from that later start. */
guint64 gst_cltts_warp_solve (GArray *knots, const GstClttsWarpParams *params);
/* Returns: by how much the piece after the knot @index is sped up; under 1 if it is slowed */
gdouble gst_cltts_warp_get_tempo (const GArray *knots, guint index);
/* Returns: when @position is heard */
guint64 gst_cltts_warp_apply (const GArray *knots, guint64 position);
