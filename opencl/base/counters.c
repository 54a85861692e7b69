#include "opencl/base/counters.h"

#include <stdatomic.h>

static _Atomic gint64 counters[CLTTS_N_COUNTERS];

void
cltts_counter_add (ClttsCounter counter, gint64 amount)
{
  atomic_fetch_add (&counters[counter], amount);
}

void
cltts_counter_raise (ClttsCounter counter, gint64 value)
{
  gint64 seen = atomic_load (&counters[counter]);

  while (seen < value && !atomic_compare_exchange_weak (&counters[counter], &seen, value))
    continue;
}

guint64
cltts_counter_get (ClttsCounter counter)
{
  return atomic_load (&counters[counter]);
}

const gchar *
cltts_counter_name (ClttsCounter counter)
{
  static const gchar *const names[CLTTS_N_COUNTERS] = {
    [CLTTS_COUNT_ENGINES] = "engines",
    [CLTTS_COUNT_STEPS] = "steps",
    [CLTTS_COUNT_ROWS] = "rows",
    [CLTTS_COUNT_MAX_ROWS] = "max-rows",
    [CLTTS_COUNT_PREEMPTIONS] = "preemptions",
    [CLTTS_COUNT_LAUNCHES] = "launches",
    [CLTTS_COUNT_FLOPS] = "flops",
    [CLTTS_COUNT_INTEGER_FLOPS] = "integer-flops",
    [CLTTS_COUNT_WEIGHT_BYTES] = "weight-bytes",
    [CLTTS_COUNT_PROGRAMS_BUILT] = "programs-built",
    [CLTTS_COUNT_PROGRAMS_LOADED] = "programs-loaded",
    [CLTTS_COUNT_PLAN_HITS] = "plan-hits",
    [CLTTS_COUNT_PLAN_MISSES] = "plan-misses",
    [CLTTS_COUNT_CLBLAST_CALLS] = "clblast-calls",
    [CLTTS_COUNT_DEVICE_ALLOCATIONS] = "device-allocations",
    [CLTTS_COUNT_DEVICE_BYTES] = "device-bytes",
    [CLTTS_COUNT_SCRATCH_BYTES] = "scratch-bytes",
  };

  return names[counter];
}
