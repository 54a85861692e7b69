/* Chooses the instruction with which a device multiplies 16-bit integers, if it has one that is
 * faster than f32. The choice goes by the CPU's features and a self-test, and never by timing, so
 * one machine always gives the same samples. */
#pragma once

#include "opencl/plan/weights.h"

/* Makes the choice, which then applies to all ops that are packed into @weights. The first call for
 * a device runs the self-test. An error is kept in the feed of @weights. */
void cltts_dot_allow (ClttsWeights *weights);

/* @dot: a CLTTS_DOT_ value. Returns: (transfer none): its name, as in CLTTS_INTEGERS */
const gchar *cltts_dot_get_name (guint dot);
/* Whether @device can run @dot, whether or not that is faster than f32. May run the self-test, and
 * sets @error only if the device itself fails. */
gboolean cltts_dot_is_available (ClttsDevice *device, guint dot, GError **error);
/* Returns: a number that differs between CPUs on which vectors of @width floats may get different
 * instructions */
guint cltts_dot_describe_host (guint width);

/* Quantises the @count weights of one sum to 16 bits, two in each of @words.
 * @count: a multiple of CLTTS_DOT_BLOCK. @pitch: the distance between the words that are written
 * Returns: the value of one integer step; NaN unless all of @values are finite */
gfloat cltts_dot_round_weights (const gfloat *values, gsize count, guint32 *words, gsize pitch);

/* Rounds @values to 16 bits, for products in floats: the largest of them takes the whole range.
 * @count: a multiple of 16. Returns: the value of one step */
gfloat cltts_dot_round_to_peak (const gfloat *values, gsize count, gint16 *shorts);
