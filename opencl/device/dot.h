/* Chooses the instruction with which a device multiplies 16-bit integers, if it has one that is
 * faster than f32. The choice goes by the CPU's features and a self-test, and never by timing, so
 * one machine always gives the same samples. */
#pragma once

#include "opencl/plan/weights.h"

/* Lets the ops that are packed into @weights from now on use integers, if that is the choice.
 * The first call for a device runs the self-test. An error sticks to @weights. */
void cltts_dot_allow (ClttsWeights *weights);

/* @dot: a CLTTS_DOT_ value. Returns: (transfer none): its name, as in CLTTS_INTEGERS */
const gchar *cltts_dot_get_name (guint dot);
/* Whether @device can run @dot, be that faster or not. It may run the self-test, and sets
 * @error only if the device itself fails. */
gboolean cltts_dot_is_available (ClttsDevice *device, guint dot, GError **error);
/* Returns: a number that differs between CPUs on which vectors of @width floats may get different
 * instructions */
guint cltts_dot_describe_host (guint width);

/* Rounds the @count weights of one sum, which is a multiple of CLTTS_DOT_BLOCK, to words.
 * @pitch: from one of @words to the next
 * Returns: what one integer stands for; NaN unless all of @values are finite */
gfloat cltts_dot_round_weights (const gfloat *values, gsize count, guint32 *words, gsize pitch);
