/* Chooses the kernel for a device's matrix products. NVIDIA does not officially support tensor
 * cores in OpenCL, so they are used only if a self-test gets the right result from them. */
#include <math.h>

#include "opencl/base/log.h"
#include "opencl/device/error.h"
#include "opencl/ops/linear-private.h"

/* The first compute capability whose tensor cores take bfloat16. */
#define AMPERE 80

/* Odd sizes, with several tiles and steps. */
enum { OUTPUTS = 35, INPUTS = 300 };
#define TOLERANCE 1e-4

static gboolean
is_close (const gfloat *y, const gfloat *x, const ClttsArray *matrix, guint rows)
{
  gdouble error = 0, size = 0;

  for (guint i = 0; i < rows * OUTPUTS; i++) {
    gdouble sum = 0;

    for (guint k = 0; k < INPUTS; k++)
      sum += (gdouble) x[i / OUTPUTS * INPUTS + k] * cltts_array_get (matrix, i % OUTPUTS, k, 0);
    error += (y[i] - sum) * (y[i] - sum);
    size += sum * sum;
  }
  return sqrt (error / size) < TOLERANCE;
}

static gboolean
multiplies_correctly (ClttsDevice *device, ClttsLinearVariant variant, guint rows)
{
  g_autoptr (ClttsWeights) weights = cltts_weights_new (device, NULL);
  g_autoptr (ClttsPlan) plan =
      cltts_plan_new (weights, &(ClttsPlanParams){ .rows = 1, .frames = 1 });
  g_autofree gfloat *values = g_new (gfloat, (gsize) OUTPUTS * INPUTS);
  ClttsLinearSpec spec = { .parts = { cltts_array (values, OUTPUTS, INPUTS, 1) } };
  gfloat *x;

  /* The upper half of a float is a bfloat16. */
  spec.parts[0].data += 2;
  spec.parts[0].type = CLTTS_BF16;
  for (guint i = 0; i < OUTPUTS * INPUTS; i++)
    values[i] = (gfloat) sin ((gdouble) i * i);
  cltts_plan_output (plan,
      cltts_linear (plan, cltts_plan_input (plan, INPUTS, rows),
          cltts_linear_new_variant (weights, &spec, variant), NULL));
  if (!cltts_plan_finish (plan, NULL) || !cltts_plan_warm (&plan, 1, NULL))
    return FALSE;

  x = cltts_plan_input_data (plan, 0, 0);
  for (guint i = 0; i < rows * INPUTS; i++)
    x[i] = (gfloat) cos ((gdouble) i * i);
  return cltts_plan_run_once (plan, NULL) &&
      is_close (cltts_plan_output_data (plan, 0, 0), x, &spec.parts[0], rows);
}

static gboolean
passes_self_test (ClttsDevice *device, ClttsLinearVariant variant)
{
  if (g_atomic_int_get (&device->tensor_cores) == CLTTS_UNTESTED) {
    gboolean passed = device->info.max_group_size >= CLTTS_WARP &&
        multiplies_correctly (device, variant, 1) && multiplies_correctly (device, variant, 11) &&
        multiplies_correctly (device, variant, 35);

    CLTTS_INFO (DEVICE, "the tensor cores have %s their self-test", passed ? "passed" : "failed");
    g_atomic_int_set (&device->tensor_cores, passed ? CLTTS_PASSED : CLTTS_FAILED);
  }
  return g_atomic_int_get (&device->tensor_cores) == CLTTS_PASSED;
}

/* Returns: the best variant that the device has. Tensor cores must pass a self-test, once. */
static ClttsLinearVariant
choose_variant (ClttsWeights *weights)
{
  ClttsDevice *device = weights->device;
  const gchar *choice = g_getenv ("CLTTS_TENSOR_CORES");
  gboolean is_twin = g_strcmp0 (choice, "twin") == 0;
  ClttsLinearVariant variant = is_twin ? CLTTS_LINEAR_TENSOR_TWIN : CLTTS_LINEAR_TENSOR;
  gboolean is_wanted = choice && *choice ? is_twin : device->info.compute_capability >= AMPERE;

  if (choice && *choice && !is_twin && !g_str_equal (choice, "off"))
    CLTTS_FEED_FAIL (weights->feed, CLTTS_CL_ERROR, CLTTS_CL_ERROR_INVALID,
        "CLTTS_TENSOR_CORES is \"%s\". Set it to off or twin, or unset it.", choice);
  if (device->kernels == CLTTS_KERNELS_CPU)
    return CLTTS_LINEAR_CPU;
  return is_wanted && passes_self_test (device, variant) ? variant : CLTTS_LINEAR_GPU;
}

gboolean
cltts_linear_uses_tensor_cores (ClttsDevice *device)
{
  g_autoptr (ClttsWeights) weights = cltts_weights_new (device, NULL);

  return choose_variant (weights) >= CLTTS_LINEAR_TENSOR;
}

const ClttsLinear *
cltts_linear_new (ClttsWeights *weights, const ClttsLinearSpec *spec)
{
  return cltts_linear_new_variant (weights, spec, choose_variant (weights));
}
