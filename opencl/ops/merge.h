/* Merges a LoRA into a weight matrix, on the device. */
#pragma once

#include "opencl/plan/weights.h"

/* Computes @base [out, in] + @scale @up [out, r] @down [r, in], with CLBlast if that is in use.
 * Call on the loading thread. An error is kept in the feed of @weights.
 * Returns: (transfer full) (nullable): row-major floats */
gfloat *cltts_merge_low_rank (
    ClttsWeights *weights, ClttsArray base, ClttsArray up, ClttsArray down, gfloat scale);
