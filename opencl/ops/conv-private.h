/* What the packing and the launching of convolutions share. */
#pragma once

#include "opencl/launch.h"
#include "opencl/ops/conv.h"

/* The GPU variant interleaves this many panels, one for each lane. */
#define CLTTS_CONV_GPU_LANES 8

/* A transposed convolution is held as a plain one with `stride` times the
 * outputs, whose result is then read as `stride` times the positions. A
 * strided one is the reverse, with `stride` times the inputs. */
struct _ClttsConv {
  ClttsConvKind kind;
  guint inputs;
  guint outputs; /* of the kernel: after a gate, before that reading */
  guint stride;
  guint cut;
  gboolean fast;

  ClttsConvArgs args;
  ClttsBuffer *weights;
  ClttsBuffer *matrices; /* [tap][in][out] for CLBlast, if that was chosen */
};

/* Guesses of how the CPU variant is best divided. None changes a bit of the result. */
guint cltts_conv_count_cpu_choices (const ClttsDevice *device);

typedef struct {
  guint rows; /* in registers */
  /* The bytes of local memory. */
  gsize input;
  gsize sums;
  gsize weights;
} ClttsConvTasks;

/* The points of the form in which the CPU variant computes runs of up to @positions. */
gint cltts_conv_choose_points (const ClttsDevice *device, const ClttsConv *conv, guint positions);

/* Sets how @args divides runs of up to @positions in each row of @plan.
 * Returns: whether local memory has the room */
gboolean cltts_conv_divide (ClttsPlan *plan, guint inputs, guint positions, guint choice,
    ClttsConvArgs *args, ClttsConvTasks *tasks);
