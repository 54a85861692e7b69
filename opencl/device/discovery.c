#include "opencl/device/discovery.h"

#include <CL/cl_ext.h>
#include <gmodule.h>
#include <string.h>

/* glibc leaves out the features that GLIBC_TUNABLES masks, so an older CPU can be tried. */
#if defined(__x86_64__) && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#define HOST_HAS_FMA (CPU_FEATURE_ACTIVE (FMA) || CPU_FEATURE_ACTIVE (FMA4))
#define HOST_HAS_AVX512 (HOST_HAS_FMA && CPU_FEATURE_ACTIVE (AVX512F))
#elif defined(__x86_64__)
#define HOST_HAS_FMA (__builtin_cpu_supports ("fma") || __builtin_cpu_supports ("fma4"))
#define HOST_HAS_AVX512 __builtin_cpu_supports ("avx512f")
#else
#define HOST_HAS_FMA TRUE
#define HOST_HAS_AVX512 FALSE
#endif

#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "opencl/device/error.h"
#include "opencl/device/exit-guard.h"

#define MAX_PLATFORMS 16
#define MAX_DEVICES 64
#define NVIDIA_LIBRARY "libnvidia-opencl.so.1"

#define INTEL_VENDOR_ID 0x8086
#define QUERY(id, key, field) \
  (clGetDeviceInfo (id, key, sizeof (field), &(field), NULL) == CL_SUCCESS)

gboolean
cltts_discovery_has_extension (cl_device_id id, const gchar *name)
{
  g_autofree gchar *list = NULL;
  g_auto (GStrv) names = NULL;
  gsize size = 0;

  if (clGetDeviceInfo (id, CL_DEVICE_EXTENSIONS, 0, NULL, &size) != CL_SUCCESS)
    return FALSE;
  list = g_malloc0 (size + 1);
  clGetDeviceInfo (id, CL_DEVICE_EXTENSIONS, size, list, NULL);
  names = g_strsplit (list, " ", -1);
  return g_strv_contains ((const gchar *const *) names, name);
}

static guint
query_compute_capability (cl_device_id id)
{
  cl_uint major, minor;

  return cltts_discovery_has_extension (id, "cl_nv_device_attribute_query") &&
          QUERY (id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major) &&
          QUERY (id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor)
      ? 10 * major + minor
      : 0;
}

/* The flag of a CPU's driver tells nothing: PoCL always sets it, and Intel's runtime need not. So
 * the CPU itself is asked, except under Mesa, which emulates fma() on any CPU. */
static gboolean
has_fma (const ClttsDeviceInfo *info, cl_device_fp_config floats)
{
  if (!info->is_cpu || info->is_software_gpu)
    return (floats & CL_FP_FMA) != 0;
  return HOST_HAS_FMA;
}

/* The standard fixes the form: "OpenCL 1.1", and then the vendor's own words. */
static gboolean
is_too_old (const gchar *version)
{
  return g_str_has_prefix (version, "OpenCL 1.0") || g_str_has_prefix (version, "OpenCL 1.1");
}

static gboolean
describe (cl_platform_id platform, cl_device_id id, ClttsDeviceInfo *info)
{
  cl_device_type type = 0;
  cl_uint vendor = 0;
  cl_device_fp_config floats = 0;
  cl_bool available = CL_FALSE, compiles = CL_FALSE, unified = CL_FALSE;
  gboolean ok = clGetPlatformInfo (platform, CL_PLATFORM_NAME, sizeof (info->platform),
                    info->platform, NULL) == CL_SUCCESS &&
      QUERY (id, CL_DEVICE_NAME, info->name) && QUERY (id, CL_DRIVER_VERSION, info->driver) &&
      QUERY (id, CL_DEVICE_VERSION, info->version) && QUERY (id, CL_DEVICE_TYPE, type) &&
      QUERY (id, CL_DEVICE_SINGLE_FP_CONFIG, floats) &&
      QUERY (id, CL_DEVICE_AVAILABLE, available) &&
      QUERY (id, CL_DEVICE_COMPILER_AVAILABLE, compiles) &&
      QUERY (id, CL_DEVICE_HOST_UNIFIED_MEMORY, unified) &&
      QUERY (id, CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units) &&
      QUERY (id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, info->vector_width) &&
      QUERY (id, CL_DEVICE_MAX_WORK_GROUP_SIZE, info->max_group_size) &&
      QUERY (id, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory) &&
      QUERY (id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_buffer) &&
      QUERY (id, CL_DEVICE_LOCAL_MEM_SIZE, info->local_memory);

  info->id = id;
  info->is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  info->is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  info->is_software_gpu = info->is_cpu && strstr (info->platform, "rusticl");
  info->shares_host_memory = unified != CL_FALSE;
  if (info->is_cpu && !HOST_HAS_AVX512)
    info->vector_width = MIN (info->vector_width, 8);
  info->has_fma = has_fma (info, floats);
  info->has_few_registers =
      info->is_gpu && QUERY (id, CL_DEVICE_VENDOR_ID, vendor) && vendor == INTEL_VENDOR_ID;
  info->is_too_old = is_too_old (info->version);
  info->compute_capability = query_compute_capability (id);
  g_strstrip (info->name);
  return ok && available && compiles;
}

static void
add_platform (GArray *devices, cl_platform_id platform)
{
  cl_device_id ids[MAX_DEVICES];
  cl_uint n = 0;

  if (clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &n) != CL_SUCCESS)
    return;
  for (guint i = 0; i < MIN (n, MAX_DEVICES); i++) {
    ClttsDeviceInfo info = { .index = devices->len };

    if (describe (platform, ids[i], &info))
      g_array_append_val (devices, info);
  }
}

static void
explain_no_device (guint n_platforms, GError **error)
{
  g_autofree gchar *hidden = cltts_discovery_hidden_driver (NULL);
  const gchar *remedy = n_platforms == 0
      ? "Install your GPU's OpenCL driver, or PoCL to run on the CPU (Debian: apt install "
        "pocl-opencl-icd)."
      : "A driver is installed but offers none: PoCL needs a folder that it can write (set "
        "POCL_CACHE_DIR), and Mesa's rusticl needs RUSTICL_ENABLE.";

  cltts_cl_fail (
      error, CLTTS_CL_ERROR_NO_DEVICE, "No OpenCL device was found. %s", hidden ? hidden : remedy);
}

GArray *
cltts_discovery_list (GError **error)
{
  /* Drivers initialise on their first query, and not all do so safely. */
  static GMutex lock;
  CLTTS_LOCKED (&lock);
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (ClttsDeviceInfo));
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint n = 0;

  if (!cltts_exit_guard_enter (error))
    return NULL;
  if (clGetPlatformIDs (MAX_PLATFORMS, platforms, &n) != CL_SUCCESS)
    n = 0;
  for (guint i = 0; i < MIN (n, MAX_PLATFORMS); i++)
    add_platform (devices, platforms[i]);
  cltts_exit_guard_install ();
  cltts_exit_guard_leave ();

  if (devices->len == 0) {
    explain_no_device (n, error);
    return NULL;
  }
  return g_steal_pointer (&devices);
}

static gboolean
matches (const ClttsDeviceInfo *info, const gchar *choice)
{
  g_autofree gchar *wanted = g_ascii_strdown (choice, -1);
  g_autofree gchar *full = g_strdup_printf ("%s\n%s", info->name, info->platform);
  g_autofree gchar *name = g_ascii_strdown (full, -1);
  guint64 index;

  if (g_str_equal (wanted, "auto"))
    return TRUE;
  if (g_str_equal (wanted, "gpu"))
    return info->is_gpu;
  if (g_str_equal (wanted, "cpu"))
    return info->is_cpu;
  /* A longer number is a model's, as in "4090". */
  if (g_ascii_string_to_unsigned (wanted, 10, 0, MAX_DEVICES, &index, NULL))
    return index == info->index;
  return strstr (name, wanted) != NULL;
}

/* A card of its own beats an integrated GPU, which beats a CPU. */
static guint64
merit (const ClttsDeviceInfo *info)
{
  guint64 kind = info->is_gpu ? 2 + !info->shares_host_memory : !info->is_software_gpu;

  return kind << 32 | info->compute_units;
}

static gint
better_first (gconstpointer one, gconstpointer other)
{
  return (merit (one) < merit (other)) - (merit (one) > merit (other));
}

static void
explain_no_match (const GArray *devices, const gchar *choice, GError **error)
{
  g_autoptr (GString) present = g_string_new (NULL);
  g_autofree gchar *hidden = cltts_discovery_hidden_driver (devices);

  for (guint i = 0; i < devices->len; i++) {
    const ClttsDeviceInfo *info = &g_array_index (devices, ClttsDeviceInfo, i);

    if (matches (info, choice)) {
      cltts_cl_fail (error, CLTTS_CL_ERROR_NO_DEVICE,
          "%s has only %s, and 1.2 is needed. Install a newer driver, or choose another device. "
          "PoCL runs on the CPU (Debian: apt install pocl-opencl-icd).",
          info->name, info->version);
      return;
    }
    g_string_append_printf (present, "%s%u (%s)", i ? ", " : "", info->index, info->name);
  }
  cltts_cl_fail (error, CLTTS_CL_ERROR_NO_DEVICE,
      "No OpenCL device matches \"%s\". Choose auto, or a device that `cltts devices` lists: "
      "%s.%s%s",
      choice, present->str, hidden ? " " : "", hidden ? hidden : "");
}

GArray *
cltts_discovery_rank (const GArray *devices, const gchar *choice, GError **error)
{
  g_autoptr (GArray) ranked = g_array_new (FALSE, FALSE, sizeof (ClttsDeviceInfo));

  for (guint i = 0; i < devices->len; i++) {
    const ClttsDeviceInfo *info = &g_array_index (devices, ClttsDeviceInfo, i);

    if (info->is_too_old)
      CLTTS_INFO (DEVICE, "skipping %s, which has only %s", info->name, info->version);
    else if (matches (info, choice))
      g_array_append_vals (ranked, info, 1);
  }
  if (ranked->len == 0) {
    explain_no_match (devices, choice, error);
    return NULL;
  }
  /* The sort is stable, so of equal devices the first wins. */
  g_array_sort (ranked, better_first);
  if (g_ascii_strcasecmp (choice, "auto") != 0)
    g_array_set_size (ranked, 1);
  return g_steal_pointer (&ranked);
}

const ClttsDeviceInfo *
cltts_discovery_choose (const GArray *devices, const gchar *choice, GError **error)
{
  g_autoptr (GArray) ranked = cltts_discovery_rank (devices, choice, error);

  if (!ranked)
    return NULL;
  return &g_array_index (
      devices, ClttsDeviceInfo, g_array_index (ranked, ClttsDeviceInfo, 0).index);
}

gchar *
cltts_discovery_hidden_driver (const GArray *devices)
{
  GModule *library;

  for (guint i = 0; devices && i < devices->len; i++) {
    if (strstr (g_array_index (devices, ClttsDeviceInfo, i).platform, "NVIDIA"))
      return NULL;
  }

  library = g_module_open (NVIDIA_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (!library)
    return NULL;
  g_module_close (library);
  return g_strdup (
      "NVIDIA's OpenCL library is installed but offers no device, as in containers that do not "
      "register it. Write the line \"" NVIDIA_LIBRARY
      "\" to nvidia.icd in /etc/OpenCL/vendors, or in a folder named by OCL_ICD_VENDORS.");
}
