/* y = mean + noise exp (log_scale) row.value[setting]. The moments are the
 * means, then the log scales; without them both are zero. */
#include "common.h"
#include "noise.h"

KERNEL (ACROSS, GROUP)
run (PLAN, TENSOR (y), TENSOR (moments), int setting)
{
  Tensor moments = OPEN (moments), y = OPEN (y);
  ClttsRow row = rows[get_global_id (2)];
  float spread = rows[get_global_id (2)].value[setting];
  int position = y.begin + get_global_id (1);

  if (position >= y.end)
    return;

  for (int c = 4 * get_global_id (0); c < y.channels; c += 4 * get_global_size (0)) {
    int count = min (4, y.channels - c);
    float4 noise = normal_noise (row, setting, position, c) * spread;
    float means[4] = { 0.0f }, log_scales[4] = { 0.0f }, values[4];

#pragma unroll
    for (int i = 0; i < 4; i++) {
      if (moments.channels && i < count) {
        means[i] = at (moments, position)[c + i];
        log_scales[i] = at (moments, position)[y.channels + c + i];
      }
    }
    vstore4 (fma (noise, exp (vload4 (0, log_scales)), vload4 (0, means)), 0, values);
#pragma unroll
    for (int i = 0; i < 4; i++) {
      if (i < count)
        at (y, position)[c + i] = values[i];
    }
  }
}
