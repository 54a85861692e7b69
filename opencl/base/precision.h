/* How a model's weights are stored and multiplied; the element's "weights" property. */
#pragma once

typedef enum {
  CLTTS_PRECISION_AUTO, /* 16-bit integers where they are faster; elsewhere bfloat16 stays so */
  CLTTS_PRECISION_F32,
  CLTTS_PRECISION_Q8,   /* 8 bits, with a scale for each 32 inputs of an output */
  CLTTS_PRECISION_BF16, /* bfloat16, to which wider weights are rounded */
} ClttsPrecision;
