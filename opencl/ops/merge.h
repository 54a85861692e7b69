/* Adds a product of low rank to a matrix, on the device. */
#pragma once

#include "opencl/plan/weights.h"

/* @base [out, in] + @scale @up [out, r] @down [r, in], through CLBlast where
 * that is chosen. For the loading thread; an error sticks to @weights.
 * Returns: (transfer full) (nullable): row-major floats */
gfloat *cltts_merge_low_rank (
    ClttsWeights *weights, ClttsArray base, ClttsArray up, ClttsArray down, gfloat scale);
