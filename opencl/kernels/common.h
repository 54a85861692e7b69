/* What every kernel includes: vectors of WIDTH floats, and tensor addressing.
 *
 * A launch has three axes: channels, tiles of positions, and rows of the batch. A "light" op, such
 * as an activation, has one kernel for all devices, whose work-group is ACROSS by GROUP. */
#include "abi.h"

/* Every fma is written out, so that no two copies of a loop round differently. */
#pragma OPENCL FP_CONTRACT OFF

/* OpenCL promises that fma() rounds once, so hardware without the instruction emulates it, hundreds
 * of times slower. There it stands for a product and a sum. The host sets DEVICE_HAS_FMA, but a
 * driver may also compile for an older CPU than the host's. */
#if !DEVICE_HAS_FMA || (defined(__x86_64__) && !defined(__FMA__) && !defined(__FMA4__))
#define FMA_ROUNDS_ONCE 0
#undef fma
#define fma(a, b, c) ((a) * (b) + (c))
#else
#define FMA_ROUNDS_ONCE 1
#endif

/* PoCL's versions of these functions call the emulated fma(). On a CPU the native_ functions are
 * the C library's, and just as precise. */
#if defined(__x86_64__) && !defined(__FMA__) && !defined(__FMA4__)
#undef sin
#undef cos
#undef log
#undef tanh
#define sin native_sin
#define cos native_cos
#define log native_log
#define tanh(x) (1.0f - 2.0f / (exp (2.0f * (x)) + 1.0f))
#endif

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_ (a, b)
#define floatv PASTE (float, WIDTH)
#define intv PASTE (int, WIDTH)
#define as_intv PASTE (as_int, WIDTH)
#define as_floatv PASTE (as_float, WIDTH)
#define convert_floatv PASTE (convert_float, WIDTH)
#define vloadv PASTE (vload, WIDTH)
#define vstorev PASTE (vstore, WIDTH)

#define INLINE static inline __attribute__ ((always_inline))
/* A function call keeps a CPU's code small, but a GPU would need a stack in global memory. */
#if WIDTH > 4
#define NOINLINE static __attribute__ ((noinline))
#else
#define NOINLINE INLINE
#endif
#define KERNEL(lanes, positions) \
  kernel __attribute__ ((reqd_work_group_size (lanes, positions, 1))) void

/* OpenCL's prefetch() does nothing on the CPU drivers. A vload or vstore may be split into several
 * accesses, so an address for which IS_VECTOR() holds is accessed as a Vector. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH_L2(address) __builtin_prefetch ((const void *) (size_t) (address), 0, 2)
#define PREFETCH_L1(address) __builtin_prefetch ((const void *) (size_t) (address), 0, 3)
typedef floatv __attribute__ ((aligned (4))) Vector;
#define IS_VECTOR(address) true
#else
#define PREFETCH_L2(address)
#define PREFETCH_L1(address)
typedef floatv Vector;
#define IS_VECTOR(address) ((size_t) (address) % sizeof (floatv) == 0)
#endif
#define LINE_BYTES 64

/* Loops over a position's channels, which the work-items of the first axis divide among them. */
#if ACROSS == 1
#define FOR_CHANNELS(c, channels) for (int c = 0; c < (channels); c += WIDTH)
#else
#define FOR_CHANNELS(c, channels) \
  for (int c = get_global_id (0) * WIDTH; c < (channels); c += get_global_size (0) * WIDTH)
#endif

/* An unrolled loop over the TILE positions that a work-item processes together. */
#define FOR_TILE(i) _Pragma ("unroll") for (int i = 0; i < TILE; i++)

/* PLAN is the first arguments of every kernel, and TENSOR() the two arguments of each tensor. */
#define PLAN global const ClttsRow *rows, global float *history
#define TENSOR(name) global float *name##_base, ClttsView name##_view
/* Gives the work-group's row of a tensor argument. Using the group's id, not the global id, tells a
 * GPU's compiler that all work-items share the result, so it keeps only one copy. */
#define OPEN(name) OPEN_ROW (name, get_group_id (2))
#define OPEN_ROW(name, index) open_tensor (name##_base, name##_view, rows, history, index)

/* One row's part of a tensor. */
typedef struct {
  global float *data;
  global float *ring;
  int begin;
  int end;
  int stride;
  int channels;
  int depth;
} Tensor;

INLINE Tensor
open_tensor (global float *base, ClttsView view, PLAN, int index)
{
  ClttsRow row = rows[index];
  Tensor t;

  t.data = base + view.offset + (size_t) (view.by_slot ? row.slot : index) * view.row_stride;
  t.ring = history + view.ring_offset + (size_t) row.slot * view.ring_stride;
  t.begin = cltts_view_begin (view, row);
  t.end = cltts_view_end (view, row);
  t.data += (t.begin - max (row.start * view.rate - view.lag, -view.lead)) * view.stride;
  t.stride = view.stride;
  t.channels = view.channels;
  t.depth = view.depth;
  return t;
}

/* The address of a position that this run computes. */
INLINE global float *
at (Tensor t, int position)
{
  return t.data + (size_t) (position - t.begin) * t.stride;
}

/* The address of a position of this run, or of an earlier run in the slot's ring buffer. */
INLINE global float *
recall (Tensor t, int position)
{
  return position >= t.begin ? at (t, position) : t.ring + (position % t.depth) * t.channels;
}

/* Whether @position is inside the sequence. Callers read the other positions as zero padding. */
INLINE bool
exists (Tensor t, int position)
{
  return position >= 0 && position < t.end;
}

/* Loops over the first @count lanes of a partial vector. On a CPU that happens only at a tensor's
 * edge, and unrolling would double the compile time. A GPU must unroll to stay in registers. */
#if WIDTH > 4
#define FOR_FIRST_LANES(i, count) \
  _Pragma ("clang loop unroll(disable) vectorize(disable)") for (int i = 0; \
                                                                 i < min (count, WIDTH); i++)
#else
#define FOR_FIRST_LANES(i, count) \
  _Pragma ("unroll") for (int i = 0; i < WIDTH; i++) if (i < (count))
#endif

/* Loads up to @count floats from @p, and fills the vector's other lanes with @rest. */
INLINE floatv
load_or (global const float *p, int count, float rest)
{
  float lanes[WIDTH];

  if (count >= WIDTH && IS_VECTOR (p))
    return *(global const Vector *) p;
  vstorev ((floatv) rest, 0, lanes);
  FOR_FIRST_LANES (i, count)
    lanes[i] = p[i];
  return vloadv (0, lanes);
}

INLINE floatv
load (global const float *p, int count)
{
  return load_or (p, count, 0.0f);
}

INLINE void
store (floatv value, global float *p, int count)
{
  float lanes[WIDTH];

  if (count >= WIDTH && IS_VECTOR (p)) {
    *(global Vector *) p = value;
    return;
  }
  vstorev (value, 0, lanes);
  FOR_FIRST_LANES (i, count)
    p[i] = lanes[i];
}

INLINE float
sum_lanes (floatv v)
{
#if WIDTH == 16
  float8 eight = v.lo + v.hi;
  float4 four = eight.lo + eight.hi;
#elif WIDTH == 8
  float4 four = v.lo + v.hi;
#else
  float4 four = v;
#endif
  float2 two = four.lo + four.hi;

  return two.x + two.y;
}

/* Sums @v over all lanes and all work-items of a work-group that is ACROSS by 1. */
INLINE float
sum_across (floatv v, local float *parts)
{
#if ACROSS == 1
  return sum_lanes (v);
#else
  float sum = 0.0f;

  barrier (CLK_LOCAL_MEM_FENCE);
  parts[get_local_id (0)] = sum_lanes (v);
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < ACROSS; i++)
    sum += parts[i];
  return sum;
#endif
}

INLINE floatv
leaky_relu (floatv x, float slope)
{
  floatv scaled = x * slope;

  return x > scaled ? x : scaled;
}

INLINE floatv
sigmoid (floatv x)
{
  return 1.0f / (1.0f + exp (-x));
}
