/* Copies the input and the weights of the CPU's float convolution to local memory. */

/* The part of the input that one pass reads: `blocks` blocks of channels from `channel` on. */
typedef struct {
  Tensor x;
  Prologue prologue;
  int origin; /* the first position */
  int span;   /* the number of units */
  int channel;
  int blocks;
} Pass;

/* Stages each unit from its @n inputs, which are @step positions apart. */
INLINE void
stage_units (local floatv *stage, const Pass *pass, ClttsConvArgs conv, const int n, int step)
{
  const Tensor x = pass->x;
  const Prologue prologue = pass->prologue;
  int pitch = pass->blocks * pass->span * VECTORS, whole = (x.channels - pass->channel) / WIDTH;

  for (int unit = 0, first = pass->origin, phase = 0; unit < pass->span; unit++, first++) {
    int plain = first >= x.begin && first + (n - 1) * step < x.end ? whole : 0;
    global const float *from = at (x, max (first, x.begin)) + pass->channel;

    for (int v = 0; v < pass->blocks * VECTORS; v++) {
      local floatv *to =
          stage + ((uint) v / VECTORS * pass->span + unit) * VECTORS + (uint) v % VECTORS;
      floatv d[8], values[8];

      if (v < plain) {
#pragma unroll
        for (int i = 0; i < 8; i++)
          d[i] = i < n ? load (from + i * step * x.stride + v * WIDTH, WIDTH) : 0.0f;
      } else {
#pragma unroll
        for (int i = 0; i < 8; i++)
          d[i] = i < n ? read_edge (&pass->x, first + i * step, pass->channel + v * WIDTH) : 0.0f;
      }
      activate (d, &prologue, pass->channel + v * WIDTH);
      if (NORMS && v >= plain) {
#pragma unroll
        for (int i = 0; i < 8; i++)
          d[i] = exists (x, first + i * step) ? d[i] : 0.0f;
      }

      if (n == 1)
        values[0] = d[0];
      else if (n == 6)
        transform_six (values, d);
      else
        transform_eight (values, d);
#pragma unroll
      for (int i = 0; i < 8; i++) {
        if (i + 1 < n || (i + 1 == n && conv.points == n))
          to[i * pitch] = values[i];
      }
    }
    if (n > 1 && ++phase == step) {
      phase = 0;
      first += 3 * step;
    }
  }
}

NOINLINE void
stage_input (local floatv *stage, const Pass *pass, const ClttsConvArgs *conv)
{
  if (conv->points == 1)
    stage_units (stage, pass, *conv, 1, 1);
  else if (conv->points <= 6)
    stage_units (stage, pass, *conv, 6, conv->dilation);
  else
    stage_units (stage, pass, *conv, 8, conv->dilation);
}

/* Transforms the group that begins with tap @first of @count. Taps outside of those are zero.
 * @scales: of the panel's two vectors, or NULL if the weights are floats */
INLINE void
stage_taps (local floatv *to, int pitch, global const floatv *w, int first, int count,
    const int points, global const floatv *scales)
{
#pragma nounroll
  for (int i = 0; i < TAP; i++) {
    floatv taps[5];

#pragma unroll
    for (int j = 0; j < 5; j++) {
      if (j >= max (points - 3, 1) || (uint) (first + j) >= (uint) count)
        taps[j] = 0.0f;
      else if (scales)
        taps[j] = scales[i % 2] *
            convert_floatv (as_intv (w[(first + j) * BLOCK + i / 2]) << (i % 2 ? 0 : 16) >> 16);
      else
        taps[j] = w[(first + j) * TAP + i];
    }
    if (points == 1)
      to[i] = taps[0];
    else
      transform_taps (to + i, pitch, taps, points);
  }
}

/* Writes the weights for @blocks as [point][block][tap][TAP], the points @pitch apart. */
NOINLINE void
stage_weights (local floatv *to, int pitch, global const floatv *w, int blocks, int taps,
    int points, int lead, global const floatv *scales)
{
  for (int block = 0; block < blocks; block++, w += taps * (scales ? BLOCK : TAP)) {
    for (int first = -lead; first < taps; first += max (points - 3, 1), to += TAP) {
      if (points == 1)
        stage_taps (to, pitch, w, first, taps, 1, scales);
      else if (points == 5)
        stage_taps (to, pitch, w, 0, 2, 5, scales);
      else if (points == 6)
        stage_taps (to, pitch, w, 0, 3, 6, scales);
      else if (points == 8)
        stage_taps (to, pitch, w, 0, 5, 8, scales);
      else
        stage_taps (to, pitch, w, first, taps, 7, scales);
    }
  }
}
