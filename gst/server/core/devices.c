#include "gst/server/core/devices.h"

#include "gst/command/commands.h"
#include "opencl/device/discovery.h"

static void
add (GArray *indexes, const ClttsDeviceInfo *device)
{
  for (guint i = 0; i < indexes->len; i++) {
    if (g_array_index (indexes, guint, i) == device->index)
      return;
  }
  g_array_append_val (indexes, device->index);
}

static gboolean
add_best_kind (GArray *indexes, const GArray *all, GError **error)
{
  g_autoptr (GArray) ranked = cltts_discovery_rank (all, "auto", error);
  g_autofree gchar *hidden_driver = cltts_discovery_hidden_driver (all);

  for (guint i = 0; ranked && i < ranked->len; i++) {
    const ClttsDeviceInfo *best = &g_array_index (ranked, ClttsDeviceInfo, 0);
    const ClttsDeviceInfo *device = &g_array_index (ranked, ClttsDeviceInfo, i);

    if (g_str_equal (device->platform, best->platform) && device->is_gpu == best->is_gpu &&
        device->is_software_gpu == best->is_software_gpu &&
        device->shares_host_memory == best->shares_host_memory)
      add (indexes, device);
  }
  if (ranked && hidden_driver)
    cltts_command_log ("%s", hidden_driver);
  return ranked != NULL;
}

GArray *
cltts_devices_choose (const gchar *const *choices, GError **error)
{
  g_autoptr (GArray) all = cltts_discovery_list (error);
  g_autoptr (GArray) indexes = g_array_new (FALSE, FALSE, sizeof (guint));

  if (!all || (!choices && !add_best_kind (indexes, all, error)))
    return NULL;
  for (; choices && *choices; choices++) {
    const ClttsDeviceInfo *device = cltts_discovery_choose (all, *choices, error);

    if (!device)
      return NULL;
    add (indexes, device);
  }
  return g_steal_pointer (&indexes);
}
