/* What the packing and the launching of convolutions share. */
#pragma once

#include "opencl/ops/conv.h"
#include "opencl/plan/launch.h"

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
  guint lanes; /* the panels that are interleaved: on a GPU, one for each lane of a work-group */
  guint dot;   /* CLTTS_DOT_NONE unless the weights are integers, at args.points */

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

/* The points of Winograd's form for @taps, which are at least two. */
gint cltts_conv_count_points (gint taps);

/* Writes the weights of @column to @weights, as [tap][input], the taps @pitch apart. */
void cltts_conv_read_column (
    const ClttsConv *self, const ClttsConvSpec *spec, guint column, gfloat *weights, gsize pitch);

/* Where a column of the result lies in the kernels' panels of two vectors. */
typedef struct {
  gsize panel, half, lane;
} ClttsConvColumn;

ClttsConvColumn cltts_conv_place_column (const ClttsConv *self, guint column, guint width);
/* The columns that are summed: with a gate, twice the outputs. */
guint cltts_conv_count_columns (const ClttsConv *self);
/* Writes the bias of each column to @bias, which is zero so far. */
void cltts_conv_pack_bias (const ClttsConv *self, const ClttsConvSpec *spec, gfloat *bias);

/* Packs the weights as integers, unless the convolution is too narrow to gain by that, or too wide
 * for local memory. Returns: whether it did */
gboolean cltts_conv_pack_integers (
    ClttsConv *self, ClttsWeights *weights, const ClttsConvSpec *spec);

typedef struct {
  guint rows; /* in registers */
  /* The bytes of local memory. */
  gsize words, scales, sums, scratch;
} ClttsConvIntegerTasks;

/* As cltts_conv_divide(). Packing has made sure of the room. */
ClttsConvIntegerTasks cltts_conv_divide_integers (
    ClttsPlan *plan, guint inputs, guint positions, guint choice, ClttsConvArgs *args);
