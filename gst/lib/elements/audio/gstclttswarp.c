/* Each knot may be shifted by a whole number of steps from where an even compression puts it.
 * Dynamic programming finds the shifts with the least sum of the costs below. */
#include "gst/lib/elements/audio/gstclttswarp.h"

#include <math.h>

#define STEP_SECONDS 0.025
#define MAX_SHIFT 320 /* steps, to each side */
#define N_SHIFTS (2 * MAX_SHIFT + 1)

/* Past these changes of the tempo, speech starts to drawl or to hurry. */
#define SLOWEST 0.8
#define FASTEST 1.25

/* A word that misses its time costs the square of the error in seconds. Against that: */
#define TEMPO_COST 0.5 /* for each second of speech, times the square of its relative change */
#define PAUSE_COST 0.1 /* for each second that a pause grows by */
/* For each second that the start is delayed by. So the speech starts with its cue, unless a word
 * would still be more than half of this early. */
#define DELAY_COST 0.3
/* An early end matters little, but this keeps the last piece's tempo near to that of the others. */
#define EARLY_END_COST 0.05

static GstClttsKnot *
get_knot (const GArray *knots, guint index)
{
  return &g_array_index (knots, GstClttsKnot, index);
}

GstClttsKnot *
gst_cltts_warp_add_knot (GArray *knots, guint64 position)
{
  guint index = knots->len;

  while (index > 0 && get_knot (knots, index - 1)->position >= position)
    index--;
  if (index == knots->len || get_knot (knots, index)->position != position)
    g_array_insert_vals (knots, index, &(GstClttsKnot){ .position = position }, 1);
  return get_knot (knots, index);
}

/* Returns: when @knot is heard if it is shifted, in seconds. @shift: from 0 to N_SHIFTS - 1 */
static gdouble
get_time (const GstClttsKnot *knot, const GstClttsWarpParams *params, gint shift)
{
  return (gdouble) knot->position / params->compression / params->rate +
      (shift - MAX_SHIFT) * STEP_SECONDS;
}

static gdouble
weigh_knot (const GArray *knots, guint index, const GstClttsWarpParams *params, gint shift)
{
  const GstClttsKnot *knot = get_knot (knots, index);
  gdouble time = get_time (knot, params, shift);
  gdouble error = knot->has_time ? time - (gdouble) knot->wanted / params->rate : 0;

  if (index == 0)
    return shift < MAX_SHIFT ? INFINITY : DELAY_COST * time + error * error;
  if (index + 1 < knots->len)
    return error * error;
  if (shift > MAX_SHIFT && time * params->rate > (gdouble) params->room)
    return INFINITY;
  return error < 0 ? EARLY_END_COST * error * error : 0;
}

/* The cost of making the piece after @knot longer by so many @steps. */
static gdouble
weigh_piece (const GstClttsKnot *knot, const GstClttsWarpParams *params, gint steps)
{
  gdouble natural = (gdouble) (knot[1].position - knot->position) / params->rate;
  gdouble length = natural / params->compression + steps * STEP_SECONDS;
  gdouble fastest = MIN (params->compression * FASTEST, params->max_compression);

  if (knot->starts_pause)
    return steps < 0 ? INFINITY : PAUSE_COST * steps * STEP_SECONDS;
  if (steps != 0 && (length * fastest < natural || length * SLOWEST > natural))
    return INFINITY;
  return TEMPO_COST * (length - natural) * (length - natural) / natural;
}

/* Goes on from the least @costs of each shift of the knot before @index to those of that knot.
 * @origins: (out): for each shift, the shift of the knot before */
static void
advance (const GArray *knots, guint index, const GstClttsWarpParams *params, gdouble *costs,
    gint *origins)
{
  gdouble before[N_SHIFTS];

  for (gint shift = 0; shift < N_SHIFTS; shift++) {
    before[shift] = costs[shift];
    costs[shift] = INFINITY;
  }
  for (gint steps = 1 - N_SHIFTS; steps < N_SHIFTS; steps++) {
    gdouble piece = weigh_piece (get_knot (knots, index - 1), params, steps);

    for (gint to = MAX (steps, 0); isfinite (piece) && to < N_SHIFTS + MIN (steps, 0); to++) {
      if (before[to - steps] + piece < costs[to]) {
        costs[to] = before[to - steps] + piece;
        origins[to] = to - steps;
      }
    }
  }
  for (gint shift = 0; shift < N_SHIFTS; shift++)
    costs[shift] += weigh_knot (knots, index, params, shift);
}

guint64
gst_cltts_warp_solve (GArray *knots, const GstClttsWarpParams *params)
{
  g_autofree gint *origins = g_new0 (gint, (gsize) knots->len * N_SHIFTS);
  gdouble costs[N_SHIFTS];
  gint best = MAX_SHIFT;
  guint64 delay;

  for (gint shift = 0; shift < N_SHIFTS; shift++)
    costs[shift] = weigh_knot (knots, 0, params, shift);
  for (guint i = 1; i < knots->len; i++)
    advance (knots, i, params, costs, origins + (gsize) i * N_SHIFTS);
  for (gint shift = 0; shift < N_SHIFTS; shift++)
    best = costs[shift] < costs[best] ? shift : best;

  for (guint i = knots->len; i-- > 0; best = origins[(gsize) i * N_SHIFTS + best]) {
    GstClttsKnot *knot = get_knot (knots, i);

    knot->heard = (guint64) llround (get_time (knot, params, best) * params->rate);
  }
  delay = get_knot (knots, 0)->heard;
  for (guint i = 0; i < knots->len; i++)
    get_knot (knots, i)->heard -= delay;
  return delay;
}

gdouble
gst_cltts_warp_get_tempo (const GArray *knots, guint index)
{
  const GstClttsKnot *knot = get_knot (knots, index);

  return (gdouble) (knot[1].position - knot->position) /
      (gdouble) MAX (knot[1].heard - knot->heard, 1);
}

guint64
gst_cltts_warp_apply (const GArray *knots, guint64 position)
{
  guint index = 0;

  while (index + 2 < knots->len && get_knot (knots, index + 1)->position <= position)
    index++;
  return get_knot (knots, index)->heard +
      (guint64) llround ((gdouble) (position - get_knot (knots, index)->position) /
          gst_cltts_warp_get_tempo (knots, index));
}
