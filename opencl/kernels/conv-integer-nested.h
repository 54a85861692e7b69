/* The nested form: Winograd's F(2, 3) on top of F(4, 4).
 *
 * At each point of F(4, 4), a filter of up to twelve taps is a filter of three taps W over the
 * transformed inputs V. Two of its results then take four products, and not six:
 *
 *   m0 = (V0 - V2) W0                   m2 = (V2 - V1) (W0 - W1 + W2) / 2
 *   m1 = (V1 + V2) (W0 + W1 + W2) / 2   m3 = (V3 - V1) W2
 *
 *   first = m0 + m1 + m2                second = m1 - m2 + m3
 *
 * A unit is both results, so eight positions. A filter of up to eight taps has W0 = 0, and no m0.
 */

#define POINTS 7

/* One product's input: two sets of the scratch memory, which keeps V[k] as its set k % 3. */
typedef struct {
  int first, second; /* offsets */
  float sign;        /* of the second */
} Blend;

/* @k: the index of the unit's V0 */
INLINE Blend
find_blend (int product, int k)
{
  int second = product < 2 ? 2 : 1;

  return (Blend){ (k + product) % 3 * SET, (k + second) % 3 * SET, product == 1 ? 1.0f : -1.0f };
}

INLINE floatv
read_blend (local const floatv *scratch, Blend blend, int point)
{
  return fma (scratch[blend.second + point], (floatv) blend.sign, scratch[blend.first + point]);
}

/* Returns: the scale of each point */
INLINE float8
measure_blend (const Stage *stage, Blend blend)
{
  local const floatv *scratch = stage->scratch;
  floatv squares[SET] = { 0.0f };

#pragma nounroll
  for (int v = 0; v < stage->blocks * BLOCK_VECTORS; v++, scratch += SCRATCH_PITCH) {
#pragma unroll
    for (int i = 0; i < POINTS; i++) {
      floatv value = read_blend (scratch, blend, i);

      squares[i] = fma (value, value, squares[i]);
    }
  }
  return INPUT_SCALE (sum_each (squares));
}

INLINE void
round_blend (const Stage *stage, Blend blend, int place)
{
  const Factors factors = { 1.0f / ((local float8 *) stage->scales)[place] };
  size_t pitch = stage->blocks * stage->span * DOT_VECTORS;
  local const floatv *low = stage->scratch;
  local intv *to = stage->words + place * DOT_VECTORS;

#pragma nounroll
  for (int block = 0; block < stage->blocks;
       block++, low += BLOCK_VECTORS * SCRATCH_PITCH, to += stage->span * DOT_VECTORS) {
#pragma unroll
    for (int i = 0; i < POINTS; i++) {
#pragma unroll
      for (int v = 0; v < DOT_VECTORS; v++)
        to[i * pitch + v] = round_to_words (read_blend (low + v * SCRATCH_PITCH, blend, i),
            read_blend (low + (v + DOT_VECTORS) * SCRATCH_PITCH, blend, i), factors.each[i]);
    }
  }
}

/* Stages the inputs of each product as if they were further units, after those of the last. */
NOINLINE void
stage_nested (const Stage *stage, int units, const ClttsConvArgs *conv)
{
  const Stage copy = *stage;
  int dilation = conv->dilation, lacking = 3 - cltts_conv_point_taps (*conv);

  for (int phase = 0; phase < min (dilation, units); phase++) {
    Set set = { copy.origin + phase, dilation };

    /* The chain starts one set early, for the inputs that the next set shares. */
    for (int k = lacking - 1, unit = phase; unit < units; k++, set.first += TILE * dilation) {
      /* A unit's V2 completes its first three products, and its V3 the last. */
      int first = k % 2 ? 3 : lacking, end = k < 2 ? 0 : 3 + k % 2, start = k - 2 - k % 2;

      set.side = (k + 3) % 3;
      measure_set (stage, &copy, set, 8);
      for (int m = first; m < end; m++)
        ((local float8 *) copy.scales)[(m - lacking) * units + unit] =
            measure_blend (&copy, find_blend (m, start));
      for (int m = first; m < end; m++)
        round_blend (&copy, find_blend (m, start), (m - lacking) * units + unit);
      unit += end == 4 ? dilation : 0;
    }
  }
}

/* Makes the two results of each unit, in the order of F(4, 4)'s own units.
 * @m1: the sums of that product; those of the others are 2 @units apart */
INLINE void
unnest (local floatv *sums, local const floatv *m1, int units, int dilation, bool has_m0)
{
#pragma nounroll
  for (int unit = 0, phase = 0; unit < units; unit++, m1 += 2, sums += 2) {
#pragma unroll
    for (int side = 0; side < 2; side++) {
      floatv one = m1[side], two = m1[2 * units + side];

      sums[side] = has_m0 ? m1[side - 2 * units] + one + two : one + two;
      sums[2 * dilation + side] = one - two + m1[4 * units + side];
    }
    if (++phase == dilation) {
      phase = 0;
      sums += 2 * dilation;
    }
  }
}
