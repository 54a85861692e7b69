/* Lists the machine's OpenCL devices and picks one by name. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

typedef struct {
  cl_device_id id;
  guint index;
  gchar name[256];
  gchar platform[256];
  gchar driver[256];
  gchar version[256];
  gboolean is_cpu;
  gboolean is_gpu;
  /* Mesa's CPU driver, which compiles as for a GPU. It is slow, and needs the GPU's kernels. */
  gboolean is_software_gpu;
  gboolean shares_host_memory;
  gboolean has_fma;    /* fma() is an instruction, and not emulated */
  gboolean is_too_old; /* the device's OpenCL is older than 1.2 */
  /* An Intel GPU has 64 or 128 registers for a work-item, where others have 256. */
  gboolean has_few_registers;
  /* NVIDIA's version of the hardware, such as 86 for 8.6; 0 for any other device. */
  guint compute_capability;
  guint compute_units;
  guint vector_width;
  gsize max_group_size;
  guint64 memory;
  guint64 max_buffer;
  guint64 local_memory;
} ClttsDeviceInfo;

/* Returns: (transfer full) (element-type ClttsDeviceInfo): at least one device */
GArray *cltts_discovery_list (GError **error);

/* The devices that @choice allows, the best first. "auto" allows all that are new enough. Any other
 * choice allows only the best that matches: it is "gpu", "cpu", an index, or part of a name.
 * Returns: (transfer full) (element-type ClttsDeviceInfo): at least one of @devices */
GArray *cltts_discovery_rank (const GArray *devices, const gchar *choice, GError **error);

/* Gives the first device that cltts_discovery_rank() would.
 * Returns: (transfer none): an element of @devices */
const ClttsDeviceInfo *cltts_discovery_choose (
    const GArray *devices, const gchar *choice, GError **error);

gboolean cltts_discovery_has_extension (cl_device_id id, const gchar *name);

/* Returns: (transfer full) (nullable): advice for the user, if NVIDIA's OpenCL library is
 * installed but none of @devices (nullable) comes from it */
gchar *cltts_discovery_hidden_driver (const GArray *devices);
