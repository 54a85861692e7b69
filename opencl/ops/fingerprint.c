#include "opencl/ops/fingerprint.h"

#include <gio/gio.h>

#include "opencl/base/embedded.h"
#include "opencl/base/macros.h"
#include "opencl/device/binary-cache.h"
#include "opencl/kernel-sources.h"
#include "opencl/ops/dot.h"

#define KERNELS "/cltts/kernels/"

/* The variables that force a variant of an op. CLTTS_KERNELS shows in the device's own fields. */
static const gchar *const switches[] = { "CLTTS_INTEGERS", "CLTTS_GEMM", "CLTTS_TENSOR_CORES" };

/* Returns: (transfer full): the text of all kernel files, in the order of their names */
static gchar *
join_sources (void)
{
  GResource *resource = CLTTS_EMBEDDED (cltts_kernels);
  g_auto (GStrv) names = g_resource_enumerate_children (resource, KERNELS, 0, NULL);
  GString *all = g_string_new (NULL);

  qsort (names, g_strv_length (names), sizeof (*names), cltts_compare_strings);
  for (gchar **name = names; *name; name++) {
    g_autofree gchar *path = g_strconcat (KERNELS, *name, NULL);
    g_autoptr (GBytes) source = g_resource_lookup_data (resource, path, 0, NULL);

    if (source)
      g_string_append (all, g_bytes_get_data (source, NULL));
  }
  return g_string_free (all, FALSE);
}

gchar *
cltts_device_dup_fingerprint (const ClttsDevice *device)
{
  const ClttsDeviceInfo *info = &device->info;
  g_autofree gchar *sources = join_sources ();
  g_autoptr (GString) route = g_string_new (NULL);

  g_string_printf (route, "%s %d %u %d %zu %" G_GUINT64_FORMAT " %u", CLTTS_VERSION,
      device->kernels, device->vector_width, info->has_fma, info->max_group_size,
      info->local_memory, cltts_dot_describe_host (device->vector_width));
  for (guint i = 0; i < G_N_ELEMENTS (switches); i++) {
    const gchar *value = g_getenv (switches[i]);

    g_string_append_printf (route, "\n%s", value ? value : "");
  }
  return cltts_binary_cache_key (info, sources, route->str);
}
