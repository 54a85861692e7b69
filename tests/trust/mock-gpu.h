/* Adds a GPU to the machine's first platform. Its real device does the work, with the faults that a
 * test asks for. A program links this before driver.h, or preloads it; MOCK_GPU_DROPS in the
 * environment then is the marker of the kernels whose launches do nothing. */
#pragma once

#include <glib.h>

#define MOCK_GPU_NAME "Mock GPU"

/* Zero means a sound GPU with the real device's limits. */
typedef struct {
  const gchar *version;
  const gchar *driver;
  guint compute_capability; /* makes it NVIDIA's; the major number is in the tens */
  gboolean refuses_contexts;
  gboolean denies_fma;

  guint64 memory;
  guint64 free_memory;   /* which NVML tells, or else AMD's extension */
  guint64 usable_memory; /* buffers fail past this, and nothing tells of it beforehand */
  gint memory_status;    /* how they fail, if not with CL_MEM_OBJECT_ALLOCATION_FAILURE */
  gboolean is_lazy;      /* buffers are made all the same, and clFinish() fails */

  /* These faults hit the programs whose source or options have this text, or all if it is NULL. */
  const gchar *marker;
  gint build_status;
  gboolean drops_launches;
  gsize group_limit;
} MockGpu;

typedef struct {
  guint contexts, builds;
  guint marked_builds, marked_launches;
  guint busy_waits; /* calls of clFinish() while a marked launch was unfinished */
} MockGpuCounts;

/* Call it while no pipeline runs. It sets the counts to 0.
 * @gpu: (nullable): NULL takes the GPU away. Its strings must last until the next call. */
void mock_gpu_set (const MockGpu *gpu);
MockGpuCounts mock_gpu_count (void);
/* Returns: (transfer full): each source that it has been given since mock_gpu_set() */
GStrv mock_gpu_list_sources (void);
