#include "opencl/check/checks.h"

#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "opencl/check/trial.h"
#include "opencl/device/binary-cache.h"
#include "opencl/device/programs.h"

/* Each attempt halves a limit at least, and no work-group has more than 256 items. */
#define MAX_ATTEMPTS 8
#define MAX_KERNELS 3

typedef struct {
  const gchar *name;
  void (*run) (ClttsTrial *trial, guint size);
  /* A model that has a program of one of these kernels needs the check. */
  const gchar *kernels[MAX_KERNELS + 1];
  /* The define of such a program that gives the size, and its value in the published models. */
  const gchar *define;
  guint size;
} Check;

#define CONV_KERNELS "conv-cpu", "conv-gpu", "conv-integer"
#define LINEAR_KERNELS "linear-cpu", "linear-gpu", "linear-tensor"
#define ATTENTION_KERNELS "attention-cpu", "attention-gpu"

/* The entries with no kernel only add a size to the list of all checks. */
static const Check checks[] = {
  { "convolution", cltts_check_conv, { CONV_KERNELS } },
  { "gated convolution", cltts_check_gated_conv, { CONV_KERNELS } },
  { "normed convolution", cltts_check_normed_conv, { "instance-norm" } },
  { "large convolution", cltts_check_large_conv, { "gemm-operands" } },
  { "depthwise convolution", cltts_check_depthwise, { "depthwise" }, "SNAKE", FALSE },
  { "the same with a snake", cltts_check_depthwise, { NULL }, "SNAKE", TRUE },
  { "depthwise upsampling", cltts_check_depthwise_transposed, { "depthwise-transposed" } },
  { "waveform", cltts_check_waveform, { "waveform" }, "CHANNELS", 32 },
  { "snake", cltts_check_snake, { "snake" } },
  { "gather", cltts_check_gather, { "gather" } },
  { "copy", cltts_check_copy, { "copy" } },
  { "GELU", cltts_check_gelu, { "gelu" } },
  { "layer norm", cltts_check_layer_norm, { "layer-norm" }, "CHANNELS", 192 },
  { "relative attention", cltts_check_relative_attention,
      { "relative-attention", "relative-attention-gpu" }, "HEAD", 96 },
  { "noise", cltts_check_noise, { "sample" } },
  { "spline", cltts_check_spline, { "spline" } },
  { "LSTM", cltts_check_lstm, { "lstm-cpu", "lstm-gpu" } },
  { "harmonic source", cltts_check_harmonic_source, { "harmonic-source" } },
  { "STFT", cltts_check_stft, { "stft" } },
  { "inverse STFT", cltts_check_inverse_stft, { "inverse-stft" } },
  { "statistics", cltts_check_fold, { "fold" } },
  { "matrix product", cltts_check_linear, { LINEAR_KERNELS }, "BITS", 16 },
  { "the same in f32", cltts_check_linear, { NULL }, "BITS", 32 },
  { "the same in 8 bits", cltts_check_linear, { NULL }, "BITS", 8 },
  { "attention", cltts_check_attention, { ATTENTION_KERNELS }, "HEAD", 128 },
  { "attention with a cache", cltts_check_cached_attention, { ATTENTION_KERNELS }, "HEAD", 128 },
  { "RMS norm", cltts_check_rms_norm, { "rms-norm" } },
  { "VoxCPM's choice", cltts_check_select, { "voxcpm-select" } },
  { "VoxCPM's join", cltts_check_join, { "voxcpm-join" } },
  { "VoxCPM's guided step", cltts_check_guided_step, { "voxcpm-guided-step" } },
};

const gchar *
cltts_checks_get_name (guint index)
{
  return index < G_N_ELEMENTS (checks) ? checks[index].name : NULL;
}

static gboolean
run_check (const ClttsWeights *weights, const Check *check, gboolean is_large,
    ClttsCheckResult *result, GError **error)
{
  g_autoptr (ClttsTrial) trial = NULL;

  for (guint attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    g_clear_pointer (&trial, cltts_trial_free);
    trial = cltts_trial_new (weights, is_large);
    check->run (trial, check->size);
    if (!g_error_matches (trial->error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_GROUP_SIZE))
      break;
  }
  *result = trial->result;
  if (trial->error)
    return cltts_fail_with (error, g_steal_pointer (&trial->error));
  CLTTS_DEBUG (DEVICE, "the check \"%s\" of size %u is off by %.1e", check->name, check->size,
      result->error);
  if (result->error < result->tolerance)
    return TRUE;
  return cltts_cl_fail (error, CLTTS_CL_ERROR_WRONG_RESULT,
      "The driver of %s gives a wrong result in the self-test \"%s\": it is off by %.1e. Update "
      "the driver, or choose another device. `cltts devices --check` prints a report.",
      weights->device->info.name, check->name, result->error);
}

gboolean
cltts_checks_run (
    const ClttsWeights *weights, guint index, ClttsCheckResult *result, GError **error)
{
  ClttsCheckResult small;

  g_return_val_if_fail (index < G_N_ELEMENTS (checks), FALSE);

  if (!run_check (weights, &checks[index], FALSE, &small, error)) {
    *result = small;
    return FALSE;
  }
  if (!run_check (weights, &checks[index], TRUE, result, error))
    return FALSE;
  result->error = MAX (result->error, small.error);
  return TRUE;
}

/* Runs @check once for each size that it has among the programs of @weights. */
static gboolean
run_for_programs (const ClttsWeights *weights, Check check, GError **error)
{
  g_autoptr (GHashTable) sizes = g_hash_table_new (NULL, NULL);
  ClttsCheckResult result;
  GHashTableIter iter;
  gpointer program;

  g_hash_table_iter_init (&iter, weights->programs);
  while (g_hash_table_iter_next (&iter, &program, NULL)) {
    if (!g_strv_contains (check.kernels, cltts_program_get_name (program)))
      continue;
    check.size = check.define ? cltts_program_get_define (program, check.define) : 0;
    if (g_hash_table_add (sizes, GUINT_TO_POINTER (check.size)) &&
        !run_check (weights, &check, FALSE, &result, error))
      return FALSE;
  }
  return TRUE;
}

/* Returns: (transfer full): a name for the programs of @weights, in the binary cache */
static gchar *
make_verdict_key (const ClttsWeights *weights)
{
  g_autoptr (GList) keys = g_hash_table_get_keys (weights->programs);
  g_autoptr (GString) all = g_string_new (NULL);

  for (GList *link = keys; link; link = link->next)
    link->data = (gpointer) cltts_program_get_key (link->data);
  keys = g_list_sort (keys, (GCompareFunc) g_strcmp0);
  for (GList *link = keys; link; link = link->next)
    g_string_append (all, link->data);
  return cltts_binary_cache_key (&weights->device->info, all->str, "self-test " CLTTS_VERSION);
}

gboolean
cltts_checks_run_for_model (const ClttsWeights *weights, GError **error)
{
  static const guint8 passed[] = "passed";
  g_autofree gchar *key = make_verdict_key (weights);
  g_autoptr (GBytes) verdict = cltts_binary_cache_load (key);

  if (verdict)
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (checks); i++) {
    if (!run_for_programs (weights, checks[i], error))
      return FALSE;
  }
  CLTTS_INFO (DEVICE, "%s has passed the self-test", weights->device->info.name);
  cltts_binary_cache_store (key, passed, sizeof (passed));
  return TRUE;
}

static gboolean
run_for_kernel (ClttsDevice *device, const gchar *kernel, GError **error)
{
  g_autoptr (ClttsWeights) weights = cltts_weights_new (device, NULL);
  ClttsCheckResult result;

  for (guint i = 0; i < G_N_ELEMENTS (checks); i++) {
    if (g_strv_contains (checks[i].kernels, kernel) &&
        !run_check (weights, &checks[i], FALSE, &result, error))
      return FALSE;
  }
  return TRUE;
}

ClttsDevice *
cltts_checks_find_device (
    const gchar *choice, const gchar *kernel, GPtrArray *warnings, GError **error)
{
  g_autoptr (GArray) ranked = cltts_device_rank (choice, error);
  const ClttsDeviceInfo *info;

  if (!ranked)
    return NULL;
  for (info = &g_array_index (ranked, ClttsDeviceInfo, 0);
       info < &g_array_index (ranked, ClttsDeviceInfo, ranked->len - 1); info++) {
    g_autoptr (GError) problem = NULL;
    g_autoptr (ClttsDevice) device = cltts_device_share (info, &problem);

    if (device && run_for_kernel (device, kernel, &problem))
      return g_steal_pointer (&device);
    g_prefix_error (
        &problem, "%s cannot be used, so %s takes its place. ", info[0].name, info[1].name);
    CLTTS_WARNING (DEVICE, "%s", problem->message);
    if (warnings)
      g_ptr_array_add (warnings, g_steal_pointer (&problem));
  }
  return cltts_device_share (info, error);
}
