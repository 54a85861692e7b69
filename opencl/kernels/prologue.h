/* The operations fused before a convolution's sums: an instance norm, and then a snake or a leaky
 * ReLU. The norm and the snake need NORMS. Zero padding is added after all of them. */
#if NORMS
#include "snake.h"
#endif

#define OPEN_PROLOGUE(row) \
  ((Prologue){ \
      OPEN_ROW (norm, row), conv.has_snake ? snake_weights : 0, x_view.channels, conv.slope })

typedef struct {
  Tensor norm; /* the scales, then the shifts */
  global const float *snake;
  int channels;
  float slope;
} Prologue;

/* Applies the prologue to TILE positions of the vector of channels that starts at @channel. */
INLINE void
activate (floatv *x, const Prologue *p, int channel)
{
#if NORMS
  int count = p->channels - channel;

  if (p->norm.channels) {
    floatv scale = load (p->norm.data + channel, count);
    floatv shift = load (p->norm.data + p->channels + channel, count);

    FOR_TILE (i)
      x[i] = fma (x[i], scale, shift);
  }
  if (p->snake) {
    add_sines (x, load (p->snake + channel, count), load (p->snake + p->channels + channel, count));
    return;
  }
#endif
  FOR_TILE (i)
    x[i] = leaky_relu (x[i], p->slope);
}
