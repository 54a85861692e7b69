/* The inner loops of the CPU's convolution. */

/* A longer loop would not fit the micro-op cache of an x86 core that runs two threads. On Arm, the
 * compiler would pair the loads of a longer loop, and keep a sum in memory to make room for them.
 */
#ifdef __aarch64__
#define UNROLL 2
#else
#define UNROLL 4
#endif

/* The operands of one register tile. */
typedef struct {
  local floatv *sums;
  bool resumes;
  local const float *stage;
  int span;
  int blocks;
  int taps;
  int dilation;
  global const floatv *weights;
  local const floatv *staged;
  size_t ahead; /* the address to prefetch; it advances by `pace` for 256 bytes of weights */
  int pace;
  int first_tap; /* those before it are zero */
} Call;

INLINE void
multiply (Call call, const int n_rows, const bool is_direct)
{
  floatv a[ROWS], b[ROWS];
  size_t w = 0;

#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    a[r] = r < n_rows && call.resumes ? call.sums[2 * r] : 0.0f;
    b[r] = r < n_rows && call.resumes ? call.sums[2 * r + 1] : 0.0f;
  }
  for (int block = 0; block < call.blocks; block++) {
    local const float *in =
        call.stage + (block * call.span + call.first_tap * call.dilation) * BLOCK;

    w += call.first_tap * TAP;
#pragma nounroll
    for (int tap = call.first_tap; tap < call.taps; tap++, in += (call.dilation - 1) * BLOCK) {
#pragma nounroll
      for (int part = 0; part < BLOCK / UNROLL; part++, in += UNROLL) {
#pragma unroll
        for (int c = 0; c < UNROLL; c++, w += 2) {
          floatv u = is_direct ? call.weights[w] : call.staged[w];
          floatv v = is_direct ? call.weights[w + 1] : call.staged[w + 1];

          if (c % (2 * VECTORS) == 0) {
            PREFETCH_L2 (call.ahead);
            call.ahead += call.pace * UNROLL / 4;
          }
#pragma unroll
          for (int r = 0; r < ROWS; r++) {
            if (r < n_rows) {
              floatv value = in[r * BLOCK + c];

              a[r] = fma (value, u, a[r]);
              b[r] = fma (value, v, b[r]);
            }
          }
        }
      }
    }
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
    if (r < n_rows) {
      call.sums[2 * r] = a[r];
      call.sums[2 * r + 1] = b[r];
    }
  }
}

/* Multiplies all of a task's units for one point and panel, one register tile at a time. */
INLINE void
multiply_units (Call call, int strips, int share, Prefetcher *prefetcher, const bool is_direct)
{
  while (strips > 0) {
    int taken = take_strips (strips);

    prefetch_some (prefetcher);
    if (taken == 3)
      multiply (call, ROWS, is_direct);
    else
      multiply (call, 2 * STRIP_UNITS, is_direct);
    call.sums += 2 * taken * STRIP_UNITS;
    call.stage += taken * STRIP_UNITS * BLOCK;
    call.ahead += share;
    strips -= taken;
  }
}

NOINLINE void
multiply_direct (const Call *call, int strips, int share, Prefetcher *prefetcher)
{
  multiply_units (*call, strips, share, prefetcher, true);
}

NOINLINE void
multiply_staged (const Call *call, int strips, int share, Prefetcher *prefetcher)
{
  multiply_units (*call, strips, share, prefetcher, false);
}
