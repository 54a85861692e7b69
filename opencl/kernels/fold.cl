/* Statistics of interleaved samples. A work-item takes one part of one channel
 * in two passes, so that a large mean costs the variance no precision. */
#include "common.h"

INLINE float
read_sample (global const float *data, int format, int index)
{
  if (format == CLTTS_FOLD_F16)
    return vload_half (index, (global const half *) data);
  return format == CLTTS_FOLD_S16 ? ((global const short *) data)[index] : data[index];
}

/* Kahan summation of two @terms: sums.lo holds the two sums, and sums.hi their rounding errors. */
INLINE float4
add (float4 sums, float2 terms)
{
  float2 corrected = terms - sums.hi, total = sums.lo + corrected;

  return (float4) (total, (total - sums.lo) - corrected);
}

KERNEL (1, GROUP)
run (PLAN, TENSOR (y), TENSOR (x), int format, int packed)
{
  Tensor x = OPEN (x), y = OPEN (y);
  int channel = get_global_id (0), channels = get_global_size (0), part = get_global_id (1);
  int frames = packed ? rows[get_global_id (2)].position : x.end - x.begin;
  int first = (long) frames * part / y_view.fixed, last = (long) frames * (part + 1) / y_view.fixed;
  ClttsFoldPart out = { 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, INFINITY, -INFINITY };

  float4 sums = 0.0f;

  if (part >= y.end)
    return;

  for (int i = first; i < last; i++) {
    float value = read_sample (x.data, format, i * channels + channel);

    if (isfinite (value)) {
      out.count++;
      out.centre += value / (last - first);
      out.min = fmin (out.min, value);
      out.max = fmax (out.max, value);
    } else {
      out.non_finite++;
    }
  }
  out.centre *= (last - first) / fmax (out.count, 1.0f);
  for (int i = first; i < last; i++) {
    float value = read_sample (x.data, format, i * channels + channel);

    if (isfinite (value)) {
      sums = add (sums, (float2) (value - out.centre, (value - out.centre) * (value - out.centre)));
    }
  }
  out.sum = sums.x;
  out.squares = sums.y;
  ((global ClttsFoldPart *) at (y, part))[channel] = out;
}
