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

    /* The vector is rotated, not indexed, since an indexed array would be kept in memory. */
    for (int i = 0; i < count; i++, noise = noise.yzwx) {
      float mean = moments.channels ? at (moments, position)[c + i] : 0.0f;
      float log_scale = moments.channels ? at (moments, position)[y.channels + c + i] : 0.0f;

      at (y, position)[c + i] = fma (noise.x, exp (log_scale), mean);
    }
  }
}
