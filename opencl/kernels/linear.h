/* What the kernels of the matrix product share. The matrix's rows are all positions of all rows of
 * the batch. Its columns come in panels of two vectors.
 *
 * A Quad is a panel's weights for four inputs: WORDS vectors of 32-bit words. 8-bit and 16-bit
 * weights are packed into the words so that shifts alone unpack them. */

#define LINEAR_ARGUMENTS \
  PLAN, TENSOR (y), TENSOR (x), TENSOR (extra), global const float *weights, \
      global const float *rope, ClttsLinearArgs linear
#define FLAT(name, m) \
  (name##_base + name##_view.offset + \
      (size_t) ((m) / name##_view.fixed) * name##_view.row_stride + \
      (m) % name##_view.fixed * name##_view.stride)
#define FINISH(m, panel, a, b) \
  finish_panel (rows, y_base + y_view.offset, y_view, extra_base, extra_view, weights, rope, \
      linear, m, panel, a, b)

#define WORDS (BITS / 4)
#define uintv PASTE (uint, WIDTH)
#define LOW_HALF(word) PASTE (as_float, WIDTH) ((word) << 16)
#define HIGH_HALF(word) PASTE (as_float, WIDTH) ((word) &0xFFFF0000u)
#define BYTE(word, index) \
  PASTE (convert_float, WIDTH) (PASTE (as_int, WIDTH) ((word) << (24 - 8 * (index))) >> 24)

typedef struct {
  uintv words[WORDS];
  uintv scales; /* of 8-bit weights, as two bfloat16 */
} Quad;

INLINE Quad
read_quad (global const uintv *words, int pitch, uintv scales)
{
  Quad quad;

#pragma unroll
  for (int i = 0; i < WORDS; i++)
    quad.words[i] = words[i * pitch];
  quad.scales = scales;
  return quad;
}

/* Unpacks the panel's two vectors of weights for input @i of the quad. */
INLINE void
widen (floatv *u, floatv *v, const Quad *quad, int i)
{
#if BITS == 32
  *u = PASTE (as_float, WIDTH) (quad->words[2 * i]);
  *v = PASTE (as_float, WIDTH) (quad->words[2 * i + 1]);
#elif BITS == 16
  *u = LOW_HALF (quad->words[i]);
  *v = HIGH_HALF (quad->words[i]);
#else
  *u = BYTE (quad->words[i / 2], i % 2 * 2) * LOW_HALF (quad->scales);
  *v = BYTE (quad->words[i / 2], i % 2 * 2 + 1) * HIGH_HALF (quad->scales);
#endif
}

INLINE uintv
read_scales (global const float *weights, ClttsLinearArgs linear, int panel, int input)
{
#if BITS == 8
  global const uintv *scales = (global const uintv *) (weights + linear.scales);

  return scales[((size_t) panel * linear.inputs + input) / CLTTS_LINEAR_GROUP];
#else
  return 0;
#endif
}

/* Loads a vector of inputs from @first on, with zeros past the last channel. */
INLINE floatv
read_inputs (global const float *x, int first, int channels)
{
#if ALIGNED
  return first < channels ? *(global const floatv *) (x + first) : 0.0f;
#else
  return load (x + first, channels - first);
#endif
}

/* Returns: the RMS norm's factor for a row whose squares sum to @squares, or 1 without a norm */
INLINE float
norm_factor (float squares, int channels, ClttsLinearArgs linear)
{
  return linear.norm ? 1.0f / sqrt (squares / channels + linear.epsilon) : 1.0f;
}

/* Applies the rotary embedding: @a and @b are the channels j and j + head_size / 2 of one head,
 * which rotate as pairs. Queries go to @y. Keys go to @kv, each just before its value. */
INLINE void
finish_head (global float *y, global float *kv, global const float *angles, ClttsAttentionArgs args,
    int panel, floatv a, floatv b)
{
  int middle = args.head_size / 2, per_head = (middle + WIDTH - 1) / WIDTH;
  int head = panel / per_head, j = panel % per_head * WIDTH, shared = head - args.heads;
  global float *to = shared < 0
      ? y + head * args.head_size
      : kv + (shared % args.kv_heads * 2 + shared / args.kv_heads) * args.head_size;
  floatv first = a, second = b;

  if (args.rotary && shared < args.kv_heads) {
    floatv cosines = load (angles + j, middle - j), sines = load (angles + middle + j, middle - j);

    first = a * cosines - b * sines;
    second = b * cosines + a * sines;
  }
  store (first, to + j, middle - j);
  store (second, to + middle + j, middle - j);
}

/* y = residual + scale activation (sums + bias) */
INLINE void
finish_panel (global const ClttsRow *rows, global float *y, ClttsView y_view, TENSOR (extra),
    global const float *weights, global const float *rope, ClttsLinearArgs linear, int m, int panel,
    floatv a, floatv b)
{
  int vectors = linear.activation == CLTTS_ACT_SWIGLU ? 1 : 2;

  if (linear.activation == CLTTS_ACT_ROTATE) {
    ClttsAttentionArgs args = linear.attention;
    int row = m / y_view.fixed, first = args.first + m % y_view.fixed * args.copies;
    global float *kv = extra_base + extra_view.offset +
        (size_t) (args.cached ? rows[row].slot : row) * extra_view.row_stride;

    y += (size_t) row * y_view.row_stride;
#pragma nounroll
    for (int own = first; own < first + args.copies; own++) {
      int place = args.cached ? rows[row].position : own;

      finish_head (y + own * y_view.stride, kv + place * extra_view.stride,
          rope + place / args.sequences * args.head_size, args, panel, a, b);
    }
    return;
  }
  /* y is always a contiguous temporary, so row m is at a fixed stride. */
  y += (size_t) m * y_view.stride;
#pragma nounroll
  for (int i = 0; i < vectors; i++) {
    int column = (panel * vectors + i) * WIDTH, count = y_view.channels - column;
    floatv value = (i ? b : a) + load (weights + linear.bias + column, count);

    if (linear.activation == CLTTS_ACT_SWIGLU || linear.activation == CLTTS_ACT_SILU)
      value *= sigmoid (value);
    if (linear.activation == CLTTS_ACT_SWIGLU)
      value *= b;
    if (linear.activation == CLTTS_ACT_VOXCPM_FSQ)
      value = rint (tanh (value) * linear.levels) / linear.levels;
    value *= linear.scale;
    if (extra_view.channels)
      value += load (FLAT (extra, m) + column, count);
    store (value, y + column, count);
  }
}
