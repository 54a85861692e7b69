/* The internals of a convolution, shared by the code that packs its weights and that launches
 * it. */
#pragma once

#include "opencl/ops/conv.h"
#include "opencl/plan/launch.h"

/* A transposed convolution is stored as a plain one with `stride` times the output channels, whose
 * result is reshaped to `stride` times the positions. A strided one is the reverse: its input is
 * reshaped to `stride` times the channels. */
struct _ClttsConv {
  ClttsConvKind kind;
  guint inputs;
  guint outputs; /* that the kernel writes: after a gate, before the reshaping */
  guint stride;
  guint cut;
  gboolean fast;
  guint lanes; /* the panels interleaved in the weights: one for each lane of a GPU work-group */
  guint dot;   /* the integer instruction, or CLTTS_DOT_NONE if the weights are floats */

  ClttsConvArgs args;
  ClttsBuffer *weights;
  ClttsBuffer *matrices; /* the weights as [tap][in][out] for CLBlast; NULL if it is not used */
};

/* Returns: how many tile sizes the tuner may try on a CPU. All give the same bits. */
guint cltts_conv_count_cpu_choices (const ClttsDevice *device);

typedef struct {
  guint rows; /* of a register tile */
  /* The bytes of each local buffer. Only integers have scales. In floats, the scratch memory holds
   * the weights once they are transformed or widened. */
  gsize input, sums, scratch, scales;
} ClttsConvTasks;

/* Chooses the form in which a CPU computes runs of up to @positions.
 * Returns: the points of Winograd's form, 1 for the direct form, or 0 if local memory may be too
 *   small for both */
gint cltts_conv_choose_points (const ClttsDevice *device, const ClttsConv *conv, guint positions);

/* Returns: whether @conv, which has integers and its points, is faster in the nested form */
gboolean cltts_conv_should_nest (const ClttsDevice *device, const ClttsConv *conv);

/* Sets the tile sizes in @args, and @tasks, for runs of up to @positions in each row of @plan.
 * Returns: FALSE if even the smallest task does not fit in local memory */
gboolean cltts_conv_divide (ClttsPlan *plan, const ClttsConv *conv, guint positions, guint choice,
    ClttsConvArgs *args, ClttsConvTasks *tasks);

/* Returns: the columns of the matrix product, which with a gate are twice the outputs */
guint cltts_conv_count_columns (const ClttsConv *self);
