/* `cltts devices` */
#include <sys/utsname.h>

#include "gst/command/commands.h"
#include "opencl/check/checks.h"
#include "opencl/device/free-memory.h"
#include "opencl/ops/dot.h"
#include "opencl/ops/peak.h"
#include "opencl/ops/transformer.h"

static const gchar *
describe_kind (const ClttsDeviceInfo *info)
{
  if (info->is_gpu)
    return "GPU";
  return info->is_cpu ? "CPU" : "accelerator";
}

static gboolean
print_peak (const ClttsDeviceInfo *info, GError **error)
{
  g_autoptr (ClttsDevice) device = cltts_device_share (info, error);
  ClttsPeak peak;

  if (!device || !cltts_peak_measure (device, &peak, error))
    return FALSE;
  g_print ("   %.0f GFLOP/s, %.0f MB/s, tensor cores %s\n", peak.flops / 1e9, peak.bytes / 1e6,
      cltts_linear_uses_tensor_cores (device) ? "in use" : "not in use");
  if (peak.dot != CLTTS_DOT_NONE)
    g_print ("   %.0f GOP/s in 16-bit integers, by %s\n", peak.integer_ops / 1e9,
        cltts_dot_get_name (peak.dot));
  return TRUE;
}

static void
print_system (void)
{
  g_autofree gchar *system = g_get_os_info (G_OS_INFO_KEY_PRETTY_NAME);
  struct utsname kernel = { 0 };

  uname (&kernel);
  g_print ("cltts %s on %s, %s %s, %s\n\n", CLTTS_VERSION, system ? system : "an unknown system",
      kernel.sysname, kernel.release, kernel.machine);
}

static void
print_limits (ClttsWeights *weights)
{
  ClttsDevice *device = weights->device;
  const ClttsDeviceInfo *info = &device->info;
  g_autofree gchar *free_memory = g_format_size (cltts_device_query_free_memory (device));
  g_autofree gchar *buffer = g_format_size (info->max_buffer);
  g_autofree gchar *local = g_format_size_full (info->local_memory, G_FORMAT_SIZE_IEC_UNITS);

  g_print ("   %s\n   %s free, buffers of %s, %s of local memory, work-groups of %zu\n",
      info->version, free_memory, buffer, local, info->max_group_size);
  g_print ("   %s kernels, vectors of %u, FMA %s, integers %s, tensor cores %s\n\n",
      device->kernels == CLTTS_KERNELS_CPU ? "CPU" : "GPU", device->vector_width,
      info->has_fma ? "on" : "off", cltts_dot_get_name (weights->dot),
      cltts_linear_uses_tensor_cores (device) ? "on" : "off");
}

#define CHECK_ROW "| %-22s | %-7s | %7s | %9s | %7s |\n"

/* Appends to @problems why the check has not passed, if it has not. */
static void
print_check (const ClttsWeights *weights, guint index, GString *problems)
{
  const gchar *name = cltts_checks_get_name (index);
  g_autoptr (GError) error = NULL;
  ClttsCheckResult result;
  gboolean has_passed = cltts_checks_run (weights, index, &result, &error);
  g_autofree gchar *distance = g_strdup_printf ("%.1e", result.error);
  g_autofree gchar *time = g_strdup_printf ("%.0f us", result.seconds * 1e6);
  g_autofree gchar *speed = g_strdup_printf ("%.1f", result.flops / result.seconds / 1e9);

  if (has_passed) {
    g_print (CHECK_ROW, name, "ok", distance, time, result.flops > 0 ? speed : "");
  } else if (g_error_matches (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_WRONG_RESULT)) {
    g_print (CHECK_ROW, name, "WRONG", distance, "", "");
    g_string_append_printf (
        problems, "%s: the error must be under %.0e.\n", name, result.tolerance);
  } else {
    g_print (CHECK_ROW, name, "FAILED", "", "", "");
    g_string_append_printf (problems, "%s: %s\n", name, error->message);
  }
}

/* Prints a table in Markdown, and goes on after a failure. Returns: whether all have passed */
static gboolean
print_checks (const ClttsDeviceInfo *info)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClttsDevice) device = cltts_device_share (info, &error);
  g_autoptr (ClttsWeights) weights = device ? cltts_weights_new (device, NULL) : NULL;
  g_autoptr (GString) problems = g_string_new (NULL);

  if (weights)
    cltts_dot_allow (weights);
  if (!weights || !cltts_feed_drain (weights->feed, &error)) {
    g_print ("\n%s\n\n", error->message);
    return FALSE;
  }
  print_limits (weights);
  g_print (CHECK_ROW "|---|---|--:|--:|--:|\n", "op", "result", "error", "time", "GFLOP/s");
  for (guint i = 0; cltts_checks_get_name (i); i++)
    print_check (weights, i, problems);
  g_print ("\n%s\n", problems->len > 0 ? problems->str : "All ops are right.\n");
  return problems->len == 0;
}

static void
print_device (const ClttsDeviceInfo *info, gboolean is_best)
{
  g_autofree gchar *memory = g_format_size (info->memory);

  g_print ("%u: %s%s\n   %s, %u compute units, %s\n   %s, driver %s\n", info->index, info->name,
      is_best ? " (auto)" : "", describe_kind (info), info->compute_units, memory, info->platform,
      info->driver);
  if (info->is_too_old)
    g_print ("   It is not used, since it has only %s, and 1.2 is needed.\n", info->version);
}

gboolean
cltts_command_devices (GStrv *argv, GError **error)
{
  g_autoptr (GArray) devices = NULL;
  g_autofree gchar *hidden = NULL;
  g_autofree gchar *choice = NULL;
  const ClttsDeviceInfo *best, *only = NULL;
  gboolean measure = FALSE, check = FALSE, all_pass = TRUE;
  const GOptionEntry entries[] = {
    { "measure", 'm', 0, G_OPTION_ARG_NONE, &measure, "Measure each one's arithmetic and memory",
        NULL },
    { "check", 'c', 0, G_OPTION_ARG_NONE, &check,
        "Check and time each op, and print a report for an issue", NULL },
    { "device", 'd', 0, G_OPTION_ARG_STRING, &choice, "Only this one, as the property", "DEVICE" },
    { NULL },
  };

  if (!cltts_command_parse (argv, NULL, 0,
          "Lists the OpenCL devices. The \"device\" property takes an index or part of a name.\n\n"
          "  cltts devices --check --device gpu",
          entries, error))
    return FALSE;
  devices = cltts_discovery_list (error);
  if (devices && choice)
    only = cltts_discovery_choose (devices, choice, error);
  if (!devices || (choice && !only))
    return FALSE;

  if (check)
    print_system ();
  best = cltts_discovery_choose (devices, "auto", NULL);
  for (guint i = 0; i < devices->len; i++) {
    const ClttsDeviceInfo *info = &g_array_index (devices, ClttsDeviceInfo, i);

    if (only && info != only)
      continue;
    print_device (info, info == best);
    if (measure && !info->is_too_old && !print_peak (info, error))
      return FALSE;
    if (check && !info->is_too_old)
      all_pass &= print_checks (info);
  }

  hidden = cltts_discovery_hidden_driver (devices);
  if (hidden)
    g_print ("\n%s\n", hidden);
  return all_pass ||
      cltts_cl_fail (error, CLTTS_CL_ERROR_WRONG_RESULT,
          "Some checks have failed. Update the driver; if they still do, put the report in an "
          "issue.");
}
