/* Quantises a tile's input to 16-bit integers in local memory.
 *
 * The work is done in sets of eight members. A member is one value for every input channel, and
 * gets one scale. In Winograd's form a set is the points of one unit; in the direct form, eight
 * units. The eight sums of squares fill one vector, so a set needs one square root. To hide that
 * root's latency, a set is rounded only after the next set has been measured. */

#define SET 8
#define BLOCK_VECTORS (CLTTS_DOT_BLOCK / WIDTH)
/* For each vector of channels, the scratch memory has three sets, and the inputs that a unit shares
 * with the next. */
#define SCRATCH_PITCH (3 * SET + TILE)

typedef struct {
  Tensor x;
  Prologue prologue;
  int origin; /* the first position */
  int span;   /* the units that there is room for */
  int blocks;
  local intv *words;   /* [point][block][unit][word] */
  local float *scales; /* [unit][SET points] */
  local floatv *scratch;
} Stage;

/* The positions that a set reads. */
typedef struct {
  int first, step;
  int side; /* which of the sets in the scratch memory this is */
} Set;

/* Transforms one vector of channels of a set from its inputs @d into the scratch memory, and adds
 * the squares to @squares. In Winograd's form, @d has only the last four of the eight inputs.
 * @members: the size of Winograd's transform, 6 or 8, or 0 for the direct form */
INLINE void
put_values (local floatv *scratch, Set set, const floatv *d, floatv *squares, const int members)
{
  local floatv *to = scratch + set.side * SET, *shared = scratch + 3 * SET;
  floatv inputs[SET], values[SET];

  FOR_TILE (i) {
    inputs[i] = values[i] = members ? shared[i] : d[i];
    inputs[TILE + i] = values[TILE + i] = members ? d[i] : d[TILE + i];
    if (members)
      shared[i] = d[i];
  }
  if (members == 6)
    transform_six (values, inputs);
  if (members == 8)
    transform_eight (values, inputs);
#pragma unroll
  for (int i = 0; i < SET; i++) {
    if (members == 0 || i < members) {
      to[i] = values[i];
      squares[i] = fma (values[i], values[i], squares[i]);
    }
  }
}

/* The slow path of measure_set(), for the vectors from @v on, which may lie outside the tensor. */
NOINLINE void
put_edges (const Stage *stage, Set set, int v, floatv *squares, int members)
{
  for (; v < stage->blocks * BLOCK_VECTORS; v++) {
    local floatv *scratch = stage->scratch + v * SCRATCH_PITCH;
    floatv d[SET];

#pragma nounroll
    for (int j = 0; j < (members ? TILE : SET); j += TILE) {
      FOR_TILE (i)
        d[j + i] = read_edge (&stage->x, set.first + (j + i) * set.step, v * WIDTH);
      activate (d + j, &stage->prologue, v * WIDTH);
      FOR_TILE (i)
        d[j + i] = exists (stage->x, set.first + (j + i) * set.step) ? d[j + i] : 0.0f;
    }
    if (members == 0)
      put_values (scratch, set, d, squares, 0);
    else if (members == 6)
      put_values (scratch, set, d, squares, 6);
    else
      put_values (scratch, set, d, squares, 8);
  }
}

/* Lane i of the result is the sum of the lanes of @v[i]. Each step adds the halves of two vectors
 * into one. */
INLINE float8
sum_each (const floatv *v)
{
  float16 eights[4], fours[2], twos;
  long8 first, second;

#pragma unroll
  for (int i = 0; i < 4; i++) {
    floatv a = v[2 * i], b = v[2 * i + 1];

#if WIDTH == 16
    eights[i] = (float16) (a.lo, b.lo) + (float16) (a.hi, b.hi);
#else
    eights[i] = (float16) (a, b);
#endif
  }
#pragma unroll
  for (int i = 0; i < 2; i++) {
    float16 a = eights[2 * i], b = eights[2 * i + 1];

    fours[i] = (float16) (a.s0123, a.s89ab, b.s0123, b.s89ab) +
        (float16) (a.s4567, a.scdef, b.s4567, b.scdef);
  }
  first = as_long8 (fours[0]);
  second = as_long8 (fours[1]);
  twos =
      as_float16 ((long8) (first.even, second.even)) + as_float16 ((long8) (first.odd, second.odd));
  return twos.even + twos.odd;
}

/* Reads, activates and transforms a set. @copy is a local copy of @stage, which the compiler can
 * keep in registers. Returns: the scales of the set's members */
INLINE float8
measure_set (const Stage *stage, const Stage *copy, Set set, const int members)
{
  const int n = members ? TILE : SET;
  bool is_inside = set.first >= copy->x.begin && set.first + (n - 1) * set.step < copy->x.end;
  int plain = is_inside ? copy->x.channels / WIDTH : 0;
  global const float *from = at (copy->x, is_inside ? set.first : copy->x.begin);
  size_t stride = set.step * copy->x.stride;
  local floatv *scratch = copy->scratch;
  floatv squares[SET] = { 0.0f };

#pragma nounroll
  for (int v = 0; v < plain; v++, from += WIDTH, scratch += SCRATCH_PITCH) {
    floatv d[SET];

#pragma unroll
    for (int i = 0; i < SET; i++)
      d[i] = i < n ? load (from + i * stride, WIDTH) : 0.0f;
    activate (d, &copy->prologue, v * WIDTH);
    if (n > TILE)
      activate (d + TILE, &copy->prologue, v * WIDTH);
    put_values (scratch, set, d, squares, members);
  }
  if (plain < copy->blocks * BLOCK_VECTORS) {
    /* The call gets a copy, so that `squares` can stay in registers in the loop above. */
    floatv spilled[SET];

#pragma unroll
    for (int i = 0; i < SET; i++)
      spilled[i] = squares[i];
    put_edges (stage, set, plain, spilled, members);
#pragma unroll
    for (int i = 0; i < SET; i++)
      squares[i] = spilled[i];
  }
  return INPUT_SCALE (sum_each (squares));
}

/* Rounds the first @count members of a set, for @unit. Their words are @pitch vectors apart. */
INLINE void
round_set (const Stage *stage, int side, const float *factors, int unit, int count, size_t pitch)
{
  local const floatv *low = stage->scratch + side * SET;
  local intv *to = stage->words + unit * DOT_VECTORS;

#pragma nounroll
  for (int block = 0; block < stage->blocks;
       block++, low += BLOCK_VECTORS * SCRATCH_PITCH, to += stage->span * DOT_VECTORS) {
#pragma unroll
    for (int i = 0; i < SET; i++) {
#pragma unroll
      for (int v = 0; v < DOT_VECTORS; v++) {
        if (i < count)
          to[i * pitch + v] = round_to_words (
              low[v * SCRATCH_PITCH + i], low[(v + DOT_VECTORS) * SCRATCH_PITCH + i], factors[i]);
      }
    }
  }
}

typedef union {
  float8 all;
  float each[SET];
} Factors;

INLINE void
stage_direct (const Stage *stage, int units)
{
  const Stage copy = *stage;
  Factors factors[2];

  for (int unit = 0, side = 0; unit < units + SET; unit += SET, side ^= 1) {
    if (unit < units) {
      Factors scales = { measure_set (stage, &copy, (Set){ copy.origin + unit, 1, side }, 0) };

      factors[side].all = 1.0f / scales.all;
#pragma unroll
      for (int i = 0; i < SET; i++)
        copy.scales[(unit + i) * SET] = scales.each[i];
    }
    if (unit > 0)
      round_set (&copy, side ^ 1, factors[side ^ 1].each, unit - SET, SET, DOT_VECTORS);
  }
}

/* Units that are one dilation apart share four inputs, which are activated only once. So each chain
 * of such units starts one unit early, just to compute the first unit's shared inputs. */
INLINE void
stage_transformed (const Stage *stage, int units, int dilation, int points, const int members)
{
  const Stage copy = *stage;
  size_t pitch = copy.blocks * copy.span * DOT_VECTORS;
  Factors factors[2];

  for (int phase = 0; phase < min (dilation, units); phase++) {
    Set set = { copy.origin + phase, dilation, 0 };

    for (int unit = phase - dilation; unit < units + dilation;
         unit += dilation, set.first += TILE * dilation, set.side ^= 1) {
      if (unit < units) {
        float8 scales = measure_set (stage, &copy, set, members);

        factors[set.side].all = 1.0f / scales;
        ((local float8 *) copy.scales)[max (unit, phase)] = scales;
      }
      if (unit >= dilation)
        round_set (&copy, set.side ^ 1, factors[set.side ^ 1].each, unit - dilation,
            points == members ? members : members - 1, pitch);
    }
  }
}

NOINLINE void
stage_input (const Stage *stage, int units, const ClttsConvArgs *conv)
{
  if (conv->points == 1)
    stage_direct (stage, units);
  else if (conv->points <= 6)
    stage_transformed (stage, units, conv->dilation, conv->points, 6);
  else
    stage_transformed (stage, units, conv->dilation, conv->points, 8);
}
