/* Diagnostic counters, summed over the process. Any thread may use them. */
#pragma once

#include <glib.h>

typedef enum {
  CLTTS_COUNT_ENGINES,
  CLTTS_COUNT_STEPS,
  CLTTS_COUNT_ROWS,
  CLTTS_COUNT_MAX_ROWS,
  CLTTS_COUNT_PREEMPTIONS,
  CLTTS_COUNT_LAUNCHES,
  CLTTS_COUNT_FLOPS,         /* of matrix products and convolutions, as if without Winograd */
  CLTTS_COUNT_INTEGER_FLOPS, /* the part of FLOPS that was computed in 16-bit integers */
  CLTTS_COUNT_WEIGHT_BYTES,  /* the weights read, counted once for each launch */
  CLTTS_COUNT_PROGRAMS_BUILT,
  CLTTS_COUNT_PROGRAMS_LOADED,
  CLTTS_COUNT_PLAN_HITS,
  CLTTS_COUNT_PLAN_MISSES,
  CLTTS_COUNT_CLBLAST_CALLS,
  CLTTS_COUNT_DEVICE_ALLOCATIONS,
  CLTTS_COUNT_DEVICE_BYTES,
  CLTTS_COUNT_SCRATCH_BYTES,
  CLTTS_N_COUNTERS
} ClttsCounter;

void cltts_counter_add (ClttsCounter counter, gint64 amount);
/* Sets the counter to @value unless it is higher already. */
void cltts_counter_raise (ClttsCounter counter, gint64 value);
guint64 cltts_counter_get (ClttsCounter counter);
const gchar *cltts_counter_name (ClttsCounter counter);
