/* The inverse of a monotonic rational-quadratic spline (Durkan et al., 2019),
 * which is the identity outside [-bound, bound]. A position's knots are the
 * logits of its bins' widths and heights, then the slopes between the bins. */
#include "common.h"

#define MINIMUM 1e-3f

/* Softmax over the bins, stretched to share out the whole range. */
typedef struct {
  global const float *logits;
  float scale, highest, factor, floor;
} Shares;

INLINE Shares
open_shares (global const float *logits, int bins, float scale, float bound)
{
  Shares s = { logits, scale, -INFINITY, 0.0f, 2.0f * bound * MINIMUM };
  float total = 0.0f;

  for (int i = 0; i < bins; i++)
    s.highest = fmax (s.highest, logits[i] * scale);
  for (int i = 0; i < bins; i++)
    total += exp (logits[i] * scale - s.highest);
  s.factor = 2.0f * bound * (1.0f - MINIMUM * bins) / total;
  return s;
}

INLINE float
share (Shares s, int bin)
{
  return s.floor + s.factor * exp (s.logits[bin] * s.scale - s.highest);
}

INLINE float
slope_at (global const float *slopes, int knot, int bins)
{
  if (knot == 0 || knot == bins)
    return 1.0f;
  return MINIMUM + fmax (slopes[knot - 1], 0.0f) + log1p (exp (-fabs (slopes[knot - 1])));
}

INLINE float
invert (float value, global const float *knots, int bins, float scale, float bound)
{
  Shares widths = open_shares (knots, bins, scale, bound);
  Shares heights = open_shares (knots + bins, bins, scale, bound);
  float left = -bound, bottom = -bound;
  int bin = 0;

  for (; bin < bins - 1 && value >= bottom + share (heights, bin); bin++) {
    left += share (widths, bin);
    bottom += share (heights, bin);
  }

  float width = share (widths, bin), height = share (heights, bin);
  float mean_slope = height / width, rise = value - bottom;
  float slope = slope_at (knots + 2 * bins, bin, bins);
  float bend = slope + slope_at (knots + 2 * bins, bin + 1, bins) - 2.0f * mean_slope;
  float a = rise * bend + height * (mean_slope - slope);
  float b = height * slope - rise * bend;
  float c = -mean_slope * rise;

  return left + width * 2.0f * c / (-b - sqrt (fmax (b * b - 4.0f * a * c, 0.0f)));
}

KERNEL (1, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), TENSOR (knots), float scale, float bound)
{
  Tensor x = OPEN (x), knots = OPEN (knots), y = OPEN (y);
  int position = y.begin + get_global_id (1);
  float value;

  if (position >= y.end)
    return;

  value = *at (x, position);
  if (fabs (value) <= bound)
    value = invert (value, at (knots, position), (knots.channels + 1) / 3, scale, bound);
  *at (y, position) = value;
}
