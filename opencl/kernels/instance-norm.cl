/* Merges the moments of x's spans (see moments.h). y gets each channel's scale, then each shift:
 *   scale x + shift = gamma (x - mean) / sqrt (variance + epsilon) + beta
 * The affine tensor holds gamma, then beta. A work-group takes WIDTH channels, and its ACROSS items
 * share the spans. */
#include "common.h"
#include "moments.h"

INLINE floatv
sum_items (floatv own, local floatv *parts)
{
#if ACROSS == 1
  return own;
#else
  floatv sum = 0.0f;

  barrier (CLK_LOCAL_MEM_FENCE);
  parts[get_local_id (0)] = own;
  barrier (CLK_LOCAL_MEM_FENCE);
  /* Unrolled whole, this would have all the parts in registers at once. */
#pragma unroll 4
  for (int i = 0; i < ACROSS; i++)
    sum += parts[i];
  return sum;
#endif
}

KERNEL (ACROSS, 1)
run (PLAN, TENSOR (y), TENSOR (x), TENSOR (moments), TENSOR (affine), int span, float epsilon)
{
  local floatv parts[ACROSS];
  Tensor y = OPEN (y), x = OPEN (x), moments = OPEN (moments), affine = OPEN (affine);
  int c = get_group_id (0) * WIDTH, lanes = x.channels - c;
  floatv sum = 0.0f, squares = 0.0f, mean, scale;

  for (int i = get_local_id (0); i * span < x.end; i += ACROSS)
    sum = fma (load (at (moments, i) + c, lanes), (floatv) min (span, x.end - i * span), sum);
  mean = sum_items (sum, parts) / (float) max (x.end, 1);
  for (int i = get_local_id (0); i * span < x.end; i += ACROSS) {
    floatv distance = load (at (moments, i) + c, lanes) - mean;

    squares += fma (distance * distance, (floatv) min (span, x.end - i * span),
        load (at (moments, i) + x.channels + c, lanes));
  }
  squares = sum_items (squares, parts);

  if (x.end == 0 || get_local_id (0) > 0)
    return;
  scale = load (affine.data + c, lanes) / sqrt (fmax (squares, 0.0f) / (float) x.end + epsilon);
  store (scale, y.data + c, lanes);
  store (fma (-mean, scale, load (affine.data + x.channels + c, lanes)), y.data + x.channels + c,
      lanes);
}
