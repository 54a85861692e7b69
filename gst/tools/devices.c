/* `cltts devices` */
#include "gst/tools/commands.h"
#include "opencl/discovery.h"

static const gchar *
describe_kind (const ClttsDeviceInfo *info)
{
  if (info->is_gpu)
    return "GPU";
  return info->is_cpu ? "CPU" : "accelerator";
}

gboolean
cltts_command_devices (GStrv *argv, GError **error)
{
  g_autoptr (GArray) devices = NULL;
  g_autofree gchar *hidden = NULL;
  const ClttsDeviceInfo *best;

  if (!cltts_command_parse (argv, NULL, 0,
          "Lists the OpenCL devices. The \"device\" property takes an index or part of a name.",
          NULL, error))
    return FALSE;
  devices = cltts_discovery_list (error);
  if (!devices)
    return FALSE;

  best = cltts_discovery_choose (devices, "auto", NULL);
  for (guint i = 0; i < devices->len; i++) {
    const ClttsDeviceInfo *info = &g_array_index (devices, ClttsDeviceInfo, i);
    g_autofree gchar *memory = g_format_size (info->memory);

    g_print ("%u: %s%s\n   %s, %u compute units, %s\n   %s, driver %s\n", i, info->name,
        info == best ? " (auto)" : "", describe_kind (info), info->compute_units, memory,
        info->platform, info->driver);
  }

  hidden = cltts_discovery_hidden_driver (devices);
  if (hidden)
    g_print ("\n%s\n", hidden);
  return TRUE;
}
