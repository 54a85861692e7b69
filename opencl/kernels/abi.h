/* The types and constants that the host and the kernels share. Valid as C and as OpenCL C. */
#ifndef CLTTS_ABI_H
#define CLTTS_ABI_H

#define CLTTS_ROW_VALUES 4

/* One row of the batch in one run of a plan. The run computes the frames [start, end) of a sequence
 * of `length` frames. A row with no frames is skipped. */
typedef struct {
  int slot;
  int start;
  int end;
  int length;
  int position;                  /* an index that some ops use, e.g. into the KV cache */
  unsigned int key[2];           /* seeds the row's noise */
  float value[CLTTS_ROW_VALUES]; /* per-row settings; the model assigns their meaning */
  /* Set by the plan: the number of rows, and which part of a divided launch is running. */
  int batch;
  int part, parts;
} ClttsRow;

/* A tensor's memory layout, [row][position][channel], and its time axis. Sizes are in floats. */
typedef struct {
  unsigned int offset;
  unsigned int row_stride;
  int stride;
  int channels; /* 0 for an operand that is absent */
  int by_slot;  /* indexed by the row's slot, not by its place in the batch */
  /* A run of the frames [start, end) holds the positions from start * rate - lag up to end * rate -
   * lag + fixed. A sequence has `tail` more positions past its last frame, and memory has `lead`
   * unused ones before position 0. With rate 0, every run holds `fixed` positions. */
  int rate;
  int lag;
  int lead;
  int tail;
  int fixed;
  /* The history for streaming: each slot keeps the last `depth` positions in a ring buffer. */
  int depth;
  unsigned int ring_offset;
  unsigned int ring_stride;
} ClttsView;

/* The range of positions [begin, end) that a run holds for @row. */
static inline int
cltts_view_begin (ClttsView view, ClttsRow row)
{
  int begin = row.start * view.rate - view.lag;

  return begin > 0 ? begin : 0;
}

static inline int
cltts_view_end (ClttsView view, ClttsRow row)
{
  int end = row.end * view.rate - view.lag + view.fixed;
  int last = row.length * view.rate + view.tail + view.fixed;

  if (row.end <= row.start)
    return 0;
  return end < last ? end : last;
}

/* The work-stealing counters of one work-item; see tasks.h. They are padded to two cache lines
 * against false sharing, since CPUs fetch lines in pairs. */
typedef struct {
  int taken;
  int stolen;
  int finished; /* the work-items that are done; only the first tally's is used */
  int padding[29];
} ClttsTally;

/* How 16-bit integers are multiplied; see dot.h. All give the same bits. */
#define CLTTS_DOT_NONE 0     /* no integers: all products are in floats */
#define CLTTS_DOT_PORTABLE 1 /* in plain OpenCL C, which is slow */
#define CLTTS_DOT_MADD 2     /* pmaddwd, of SSE2, AVX2 and AVX-512 */
#define CLTTS_DOT_VNNI 3     /* vpdpwssd, of AVX-VNNI and AVX-512 VNNI */

/* Integers are summed over blocks of this many inputs. Word j of a block holds input j in its
 * low half, and input j + 16 in its high half. */
#define CLTTS_DOT_BLOCK 32
/* The Euclidean lengths to which the inputs and the weights of one sum are scaled before they are
 * rounded. No input can then pass 16 bits. Rounding n values adds at most sqrt (n) / 2 to a length,
 * so by Cauchy and Schwarz no sum of up to CLTTS_DOT_MAX_INPUTS products can pass 32 bits. */
#define CLTTS_DOT_INPUT_LENGTH 32750.0f
#define CLTTS_DOT_WEIGHT_LENGTH 65000.0f
#define CLTTS_DOT_MAX_INPUTS 65536

/* Convolutions sum over blocks of this many input channels. */
#define CLTTS_CONV_BLOCK 16
/* The vectors of padding between the weights of two Winograd points in local memory. */
#define CLTTS_CONV_PADDING 8

typedef struct {
  int taps;
  int dilation;
  int left;   /* positions that the first tap looks back */
  int points; /* 1 in the direct form, else the number of Winograd points */
  int nested; /* two levels of Winograd's form; see conv-integer-nested.h */
  int gated;
  int has_snake; /* whether a snake activation is applied to the input */
  int panels;    /* the output columns, in panels of two vectors */
  float slope;   /* of the leaky ReLU on the input */
  float scale;   /* of the result */
  /* Offsets in the weights. `scales` is 0 if the weights are floats. */
  unsigned int bias;
  unsigned int scales;
  /* How the work is divided; see conv-task.h. The result's bits do not depend on these fields. */
  int tile;
  int panels_per_group;
  int blocks_per_pass;
  int blocks_per_round; /* the input blocks whose weights are transformed together */
  int by_columns;       /* orders the tasks so that neighbours share weights, not input */
} ClttsConvArgs;

/* The taps of the convolution at each point. In Winograd's form, each replaces points - 3 taps. */
static inline int
cltts_conv_point_taps (ClttsConvArgs conv)
{
  return conv.points == 1 ? conv.taps : (conv.taps + conv.points - 4) / (conv.points - 3);
}

/* Seven points take the taps in groups of four. If the taps do not fill their groups, the first
 * group begins with a zero. Only a group's first tap counts at the point 0, so one product is then
 * zero, and is left out. Returns: the number of such leading zeros, 0 or 1 */
static inline int
cltts_conv_lead (ClttsConvArgs conv)
{
  return conv.points == 7 && conv.taps % 4 != 0;
}

/* The products that a unit needs at each point, of each input channel and output column. */
static inline int
cltts_conv_point_products (ClttsConvArgs conv)
{
  return cltts_conv_point_taps (conv) + conv.nested;
}

/* Returns: 1 if the first product at the point 0 is left out; see cltts_conv_lead() */
static inline int
cltts_conv_saved_products (ClttsConvArgs conv)
{
  return cltts_conv_lead (conv) && (!conv.nested || cltts_conv_point_taps (conv) == 3);
}

static inline int
cltts_conv_products (ClttsConvArgs conv)
{
  return conv.points * cltts_conv_point_products (conv) - cltts_conv_saved_products (conv);
}

/* The positions of a unit; see conv-task.h. */
static inline int
cltts_conv_unit_size (ClttsConvArgs conv)
{
  return conv.points == 1 ? 1 : 4 << conv.nested;
}

/* The number of units that cover @positions. */
static inline int
cltts_conv_units (ClttsConvArgs conv, int positions)
{
  int period = cltts_conv_unit_size (conv) * conv.dilation, rest = positions % period;

  return positions / period * conv.dilation + (rest < conv.dilation ? rest : conv.dilation);
}

/* How far apart the staged inputs of a unit's products are, in a task of @units. */
static inline int
cltts_conv_product_step (ClttsConvArgs conv, int units)
{
  return conv.nested ? units : conv.dilation;
}

/* The inputs that a task of @units stages at each point. */
static inline int
cltts_conv_span (ClttsConvArgs conv, int units)
{
  return units + (cltts_conv_point_products (conv) - 1) * cltts_conv_product_step (conv, units);
}

/* The vectors of sums that a task of @units has for each panel and point. */
static inline int
cltts_conv_sums (ClttsConvArgs conv, int units)
{
  return 2 * (conv.nested ? 2 * units + conv.dilation : units);
}

typedef struct {
  int heads;
  int kv_heads;
  int head_size;
  int sequences;
  int cached;
  int rotary;
  int first;  /* the position of the first query, or the first position to project */
  int copies; /* how many consecutive positions get a copy of each projection */
} ClttsAttentionArgs;

typedef enum {
  CLTTS_ACT_NONE,
  CLTTS_ACT_SILU,
  CLTTS_ACT_VOXCPM_FSQ, /* round (levels tanh (x)) / levels */
  /* These two take several matrices, and their result is as wide as the first matrix. */
  CLTTS_ACT_SWIGLU, /* SiLU of one matrix's product, times the other's */
  CLTTS_ACT_ROTATE, /* rotary embedding of queries and keys; stores keys and values */
} ClttsActivation;

/* The number of consecutive inputs whose 8-bit weights share a scale. */
#define CLTTS_LINEAR_GROUP 32

typedef struct {
  int panels;
  int inputs; /* padded */
  int activation;
  float levels;
  float scale;
  float epsilon;
  /* Offsets in the weights. `norm` is 0 if there is no RMS norm. */
  unsigned int scales;
  unsigned int balance; /* per-input factors of the integer variant; see linear-integer.c */
  unsigned int norm;
  unsigned int bias;
  ClttsAttentionArgs attention;
  int first_panel; /* a CPU skips the panels before this one */
  /* How a CPU divides the work. */
  int tile;
  int panels_per_group;
  int stage_blocks;
} ClttsLinearArgs;

typedef struct {
  int harmonics;
  int samples; /* the audio samples for each pitch value */
  int setting; /* the row's value that scales the noise */
  float sample_rate;
  float least_pitch;
  /* The standard deviation of the noise after the harmonics are mixed. */
  float voiced_noise, unvoiced_noise;
  float bias;
} ClttsSourceArgs;

/* Enough independent sums to hide a multiply-add's latency. */
#define CLTTS_PEAK_CHAINS 12

typedef enum { CLTTS_FOLD_F32, CLTTS_FOLD_F16, CLTTS_FOLD_S16 } ClttsFoldFormat;

/* Statistics of one part of a signal. `sum` and `squares` add up value - centre and its square,
 * over the finite values. */
typedef struct {
  float count;
  float non_finite;
  float centre;
  float sum;
  float squares;
  float min;
  float max;
} ClttsFoldPart;

#endif
