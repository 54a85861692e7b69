/* How a model's weights are stored and multiplied; the element's "weights" property. */
#pragma once

typedef enum {
  CLTTS_PRECISION_AUTO, /* 16-bit integers where faster; else bfloat16 weights stay bfloat16 */
  CLTTS_PRECISION_F32,
  CLTTS_PRECISION_Q8,   /* 8 bits, with one scale for each group of 32 weights */
  CLTTS_PRECISION_BF16, /* bfloat16, to which wider weights are rounded */
} ClttsPrecision;
