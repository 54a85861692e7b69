#include "opencl/device/free-memory.h"

#include <CL/cl_ext.h>
#include <gmodule.h>
#include <stdatomic.h>
#include <string.h>

#include "opencl/base/log.h"
#include "opencl/device/exit-guard.h"

#define UNKNOWN G_MAXUINT64
#define KIB 1024

/* NVIDIA's management library comes with its driver. Its calls return 0 on success. */
#define NVML_LIBRARY "libnvidia-ml.so.1"

typedef struct {
  guint64 total, free, used;
} NvmlMemory;

typedef struct {
  gint (*init) (void);
  gint (*find_device) (const gchar *uuid, gpointer *device);
  gint (*get_memory) (gpointer device, NvmlMemory *memory);
  gint (*shut_down) (void);
} Nvml;

/* Returns: (transfer full) (nullable): the name by which NVML knows the device */
static gchar *
query_nvidia_uuid (cl_device_id id)
{
  guint8 bytes[CL_UUID_SIZE_KHR];
  GString *uuid;

  if (clGetDeviceInfo (id, CL_DEVICE_UUID_KHR, sizeof (bytes), bytes, NULL) != CL_SUCCESS)
    return NULL;
  uuid = g_string_new ("GPU-");
  for (guint i = 0; i < sizeof (bytes); i++)
    g_string_append_printf (uuid, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
  return g_string_free (uuid, FALSE);
}

static guint64
ask_nvidia (cl_device_id id)
{
  g_autofree gchar *uuid = query_nvidia_uuid (id);
  GModule *library =
      uuid ? g_module_open (NVML_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL) : NULL;
  NvmlMemory memory;
  gpointer device;
  gboolean is_known;
  Nvml nvml;

  if (!library)
    return UNKNOWN;
  /* NVML may leave threads and exit handlers behind, so it is never unloaded. */
  g_module_make_resident (library);
  if (!g_module_symbol (library, "nvmlInit_v2", (gpointer *) &nvml.init) ||
      !g_module_symbol (library, "nvmlDeviceGetHandleByUUID", (gpointer *) &nvml.find_device) ||
      !g_module_symbol (library, "nvmlDeviceGetMemoryInfo", (gpointer *) &nvml.get_memory) ||
      !g_module_symbol (library, "nvmlShutdown", (gpointer *) &nvml.shut_down) || nvml.init () != 0)
    return UNKNOWN;
  is_known = nvml.find_device (uuid, &device) == 0 && nvml.get_memory (device, &memory) == 0;
  nvml.shut_down ();
  return is_known ? memory.free : UNKNOWN;
}

static guint64
ask_amd (cl_device_id id)
{
  /* The free memory, then the largest free block. Some drivers write four numbers. */
  gsize kibibytes[4] = { 0 };

  if (clGetDeviceInfo (id, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof (kibibytes), kibibytes, NULL) !=
      CL_SUCCESS)
    return UNKNOWN;
  return (guint64) kibibytes[0] * KIB;
}

static guint64
ask_linux (void)
{
  static const gchar field[] = "MemAvailable:";
  g_autofree gchar *text = NULL;
  const gchar *line =
      g_file_get_contents ("/proc/meminfo", &text, NULL, NULL) ? strstr (text, field) : NULL;

  return line ? g_ascii_strtoull (line + strlen (field), NULL, 10) * KIB : UNKNOWN;
}

static guint64
ask_system (const ClttsDeviceInfo *info)
{
  if (info->is_cpu || info->shares_host_memory)
    return ask_linux ();
  if (info->compute_capability > 0)
    return ask_nvidia (info->id);
  if (cltts_discovery_has_extension (info->id, "cl_amd_device_attribute_query"))
    return ask_amd (info->id);
  return UNKNOWN;
}

guint64
cltts_device_query_free_memory (ClttsDevice *self)
{
  guint64 ours = atomic_load (&self->allocated);
  guint64 bytes = self->info.memory - MIN (self->info.memory, ours);

  if (cltts_exit_guard_enter (NULL)) {
    guint64 reported = ask_system (&self->info);

    bytes = MIN (bytes, reported);
    cltts_exit_guard_leave ();
  }
  CLTTS_DEBUG (DEVICE, "%s has %" G_GUINT64_FORMAT " MB free", self->info.name, bytes / 1000000);
  return bytes;
}
