/* Turns a pitch into a mix of its harmonics and noise; see cltts_harmonic_source(). A
 * work-item makes the samples of one pitch value. The weights are one for each harmonic.
 *
 * A float would lose the phase within a second, since it counts thousands of cycles. So the
 * phase is summed in 32-bit fixed point, in which whole cycles drop out by overflow. */
#include "common.h"
#include "noise.h"

#define CYCLE 0x1p32f

/* The phase that a tone of @frequency advances in one sample, in cycles, modulo 1. */
INLINE float
cycles_per_sample (float frequency, ClttsSourceArgs source)
{
  float cycles = frequency / source.sample_rate;

  return cycles - floor (cycles);
}

/* The phase of the fundamental in the middle of pitch value @index. */
INLINE uint
sum_phase (Tensor pitch, int index, ClttsSourceArgs source)
{
  uint sum = 0;

  for (int i = 0; i <= index; i++)
    sum += as_uint (convert_int_sat_rte (*at (pitch, i) / source.sample_rate * CYCLE));
  return sum * source.samples;
}

KERNEL (1, GROUP)
run (PLAN, TENSOR (y), TENSOR (pitch), global const float *weights, ClttsSourceArgs source)
{
  Tensor y = OPEN (y), pitch = OPEN (pitch);
  ClttsRow row = rows[get_global_id (2)];
  int index = get_global_id (1), first = index * source.samples;
  float before, after, spread;
  bool is_voiced;
  uint phase;

  if (index >= pitch.end)
    return;

  /* The phase is interpolated linearly between the middles of pitch values, and is constant before
   * the first middle and after the last. */
  before = index > 0 ? *at (pitch, index) : 0.0f;
  after = index + 1 < pitch.end ? *at (pitch, index + 1) : 0.0f;
  phase = sum_phase (pitch, index, source);
  is_voiced = *at (pitch, index) > source.least_pitch;
  spread = rows[get_global_id (2)].value[source.setting] *
      (is_voiced ? source.voiced_noise : source.unvoiced_noise);

  for (int i = 0; i < source.samples; i += 4) {
    float4 distance = (float4) (0.5f, 1.5f, 2.5f, 3.5f) + (i - 0.5f * source.samples);
    float4 sum = source.bias;
    float samples[4];

    for (int h = 1; is_voiced && h <= source.harmonics; h++) {
      float4 slope = distance < 0.0f ? (float4) cycles_per_sample (h * before, source)
                                     : (float4) cycles_per_sample (h * after, source);
      float4 cycles = fma (distance, slope, (float4) (as_int (h * phase) / CYCLE));

      sum = fma (sine_of_cycles (cycles), (float4) weights[h - 1], sum);
    }
    sum = fma (normal_noise (row, source.setting, index, i), (float4) spread, sum);
    vstore4 (tanh (sum), 0, samples);
    for (int j = 0; j < 4 && i + j < source.samples; j++)
      *at (y, first + i + j) = samples[j];
  }
}
