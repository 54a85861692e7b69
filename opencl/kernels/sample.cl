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
    float mean[4] = { 0 }, log_scale[4] = { 0 }, value[4];

    for (int i = 0; moments.channels && i < count; i++) {
      mean[i] = at (moments, position)[c + i];
      log_scale[i] = at (moments, position)[y.channels + c + i];
    }
    vstore4 (fma (normal_noise (row, setting, position, c) * spread, exp (vload4 (0, log_scale)),
                 vload4 (0, mean)),
        0, value);
    for (int i = 0; i < count; i++)
      at (y, position)[c + i] = value[i];
  }
}
