/* Measures a device's peak speed: of arithmetic with @rounds, or of memory with @n_vectors. */
#include "common.h"
#include "dot.h"

INLINE floatv
multiply_and_add (floatv sum, floatv factor)
{
#if DOT
  return as_floatv (add_products (as_intv (sum), as_intv (factor), as_intv (factor)));
#else
  return fma (sum, factor, factor);
#endif
}

KERNEL (ACROSS, 1)
run (PLAN, TENSOR (y), global const floatv *memory, int n_vectors, int rounds)
{
  /* On a CPU each item reads a contiguous range. On a GPU neighbouring items read neighbours. */
  int items = get_global_size (0), each = n_vectors / items, step = ACROSS == 1 ? 1 : items;
  global const floatv *from = memory + get_global_id (0) * (ACROSS == 1 ? each : 1);
  floatv chains[CLTTS_PEAK_CHAINS], sum = 0.0f, factor = 1.0f / (2 + get_global_id (0));

  if (rows[0].batch == 0)
    return;

#pragma unroll 4
  for (int i = 0; i < each; i++) {
    PREFETCH_L2 (from + i + 4096 / sizeof (floatv));
    sum += from[(size_t) i * step];
  }
#pragma unroll
  for (int i = 0; i < CLTTS_PEAK_CHAINS; i++)
    chains[i] = sum + (float) i;
#pragma unroll 4
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int i = 0; i < CLTTS_PEAK_CHAINS; i++)
      chains[i] = multiply_and_add (chains[i], factor);
  }
#pragma unroll
  for (int i = 0; i < CLTTS_PEAK_CHAINS; i++)
    sum += chains[i];
  OPEN (y).data[get_global_id (0)] = sum_lanes (sum);
}
