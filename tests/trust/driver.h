/* Stands between the plugin and OpenCL, to count its objects, fail its calls and
 * soil its memory. A program links it, or preloads it. With FENCE_BUFFERS in the
 * environment, every buffer ends at a page that cannot be touched. */
#pragma once

#include <glib.h>

typedef enum {
  FAULT_ONCE,
  FAULT_ONWARDS, /* and the contexts of that time stay dead, as on a lost device */
} Fault;

/* Counts calls from 0 again, and fails call @n. Releases do not count. */
void driver_fail_at (guint64 n, Fault fault);
/* Ends that. Returns: whether a call failed */
gboolean driver_heal (void);
guint64 driver_count_calls (void);
/* Returns: (transfer full): since the count began, the first call from each place, as guint64 */
GArray *driver_list_sites (void);
/* Refuses the next binary, so that a program is built from source. */
void driver_refuse_binary (void);

/* Contexts, queues, programs, kernels, buffers and events. */
guint driver_count_objects (void);
guint64 driver_count_bytes (void);
/* A buffer past @limit fails as it is made or, if @is_lazy, as it is first written. */
void driver_limit_memory (guint64 limit, gboolean is_lazy);

/* Fills each arena with NaN after each run. */
void driver_soil_scratch (gboolean is_on);
/* While no work runs, fills all that kernels write with NaN. Returns: how many buffers */
guint driver_soil_state (void);
