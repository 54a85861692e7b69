/* Devices, their scratch pool, and plans' use of it. */
#include "opencl/base/counters.h"
#include "opencl/device/error.h"
#include "opencl/device/scratch.h"
#include "opencl/ops/ops.h"
#include "opencl/plan/plan-private.h"

typedef struct {
  ClttsDevice *device;
  ClttsScratch *pool;
  ClttsWeights *weights;
} Fixture;

static void
set_up (Fixture *f, gconstpointer data)
{
  f->device = cltts_device_get ("auto", NULL);
  g_assert_nonnull (f->device);
  f->pool = f->device->scratch;
  f->weights = cltts_weights_new (f->device, NULL);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  cltts_weights_free (f->weights);
  cltts_device_unref (f->device);
  g_assert_cmpuint (cltts_counter_get (CLTTS_COUNT_DEVICE_BYTES), ==, 0);
}

static void
assert_usage (Fixture *f, guint64 idle, guint64 borrowed)
{
  g_assert_cmpuint (cltts_counter_get (CLTTS_COUNT_SCRATCH_BYTES), ==, idle + borrowed);
}

/* Returns: the serial of the buffer that it got */
static guint64
use (Fixture *f, guint64 size)
{
  ClttsBuffer *buffer = cltts_scratch_borrow (f->pool, size, NULL);
  guint64 serial = buffer->serial;

  cltts_scratch_give_back (f->pool, buffer);
  return serial;
}

static void
test_scratch_reuse (Fixture *f, gconstpointer data)
{
  guint64 first = use (f, 1004), allocations = cltts_counter_get (CLTTS_COUNT_DEVICE_ALLOCATIONS);

  g_assert_cmpuint (use (f, 1004), ==, first);
  g_assert_cmpuint (use (f, 12), ==, first);
  g_assert_cmpuint (cltts_counter_get (CLTTS_COUNT_DEVICE_ALLOCATIONS), ==, allocations);
  assert_usage (f, 1004, 0);

  g_assert_cmpuint (use (f, 1008), !=, first);
  assert_usage (f, 1008, 0);
}

static void
test_scratch_nested (Fixture *f, gconstpointer data)
{
  ClttsBuffer *outer;

  use (f, 4000);
  outer = cltts_scratch_borrow (f->pool, 4000, NULL);
  g_assert_cmpuint (use (f, 400), !=, outer->serial);
  assert_usage (f, 400, 4000);

  cltts_scratch_clear (f->pool);
  assert_usage (f, 0, 4000);
  cltts_scratch_give_back (f->pool, outer);
  assert_usage (f, 4000, 0);
}

static void
test_scratch_trim (Fixture *f, gconstpointer data)
{
  cltts_scratch_set_limit (f->pool, "one", 1000);
  use (f, 1000);
  assert_usage (f, 1000, 0);
  use (f, 1004);
  assert_usage (f, 0, 0);

  cltts_scratch_set_limit (f->pool, f, 2000);
  use (f, 1004);
  assert_usage (f, 1004, 0);
  cltts_scratch_unset_limit (f->pool, f);
  use (f, 1004);
  assert_usage (f, 0, 0);
}

static void
test_scratch_too_large (Fixture *f, gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (cltts_scratch_borrow (f->pool, f->device->info.max_buffer + 4, &error));
  g_assert_error (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_MEMORY);
  assert_usage (f, 0, 0);
}

static void
test_failed_op_drops_scratch (Fixture *f, gconstpointer data)
{
  g_autoptr (ClttsPlan) plan = cltts_plan_new (f->weights, &(ClttsPlanParams){ 1, 8 });
  g_autoptr (GError) error = NULL;

  /* One argument too many. */
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){
          "carry", .args = { CLTTS_TENSOR (cltts_plan_input (plan, 4, 0)), CLTTS_LOCAL (4) } });
  g_assert_true (cltts_plan_finish (plan, NULL));
  use (f, 4000);
  g_assert_false (cltts_plan_run (plan, &(ClttsRow){ .end = 8, .length = 8 }, 1, &error));
  g_assert_error (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_DRIVER);
  assert_usage (f, 0, 0);
}

static void
test_plan_reuses_arena (Fixture *f, gconstpointer data)
{
  g_autoptr (ClttsPlan) plan = cltts_plan_new (f->weights, &(ClttsPlanParams){ 1, 32 });
  const gfloat two = 2;
  const ClttsConv *doubling = cltts_conv_new (
      f->weights, &(ClttsConvSpec){ CLTTS_CONV_DEPTHWISE, cltts_array (&two, 1, 1, 1) });
  ClttsTensor *x = cltts_plan_input (plan, 1, 0);

  for (guint i = 0; i < 10; i++)
    x = cltts_conv (plan, x, doubling, NULL);
  cltts_plan_output (plan, x);
  g_assert_true (cltts_plan_finish (plan, NULL) && cltts_plan_warm (&plan, 1, NULL));
  g_assert_cmpuint (plan->arena_size, ==, sizeof (gfloat) * 32 * 2);

  /* It must notice that it got another buffer. */
  for (guint i = 1; i < 4; i++) {
    use (f, (guint64) i * 4000);
    *cltts_plan_input_data (plan, 0, 0) = (gfloat) i;
    g_assert_true (cltts_plan_run (plan, &(ClttsRow){ .end = 1, .length = 1 }, 1, NULL));
    g_assert_cmpfloat (*cltts_plan_output_data (plan, 0, 0), ==, 1024.0f * (gfloat) i);
  }
  g_assert_false (cltts_plan_run (plan, &(ClttsRow){ .end = 33, .length = 33 }, 1, NULL));
}

static void
test_plan_error_sticks (Fixture *f, gconstpointer data)
{
  g_autoptr (ClttsPlan) plan = cltts_plan_new (f->weights, &(ClttsPlanParams){ 1, 8 });
  g_autoptr (GError) error = NULL;

  cltts_sample (plan, cltts_plan_slice (plan, cltts_plan_input (plan, 4, 0), 3, 2), 0);
  g_assert_cmpuint (plan->commands->len, ==, 0);
  g_assert_false (cltts_plan_finish (plan, &error));
  g_assert_error (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_INVALID);
}

static void
test_shared_until_lost (Fixture *f, gconstpointer data)
{
  g_autoptr (ClttsDevice) same = cltts_device_get (f->device->info.name, NULL);
  g_autoptr (ClttsDevice) reopened = NULL;

  g_assert_true (same == f->device);
  g_assert_false (cltts_device_check (same, CL_OUT_OF_RESOURCES, "run", NULL));
  reopened = cltts_device_get ("auto", NULL);
  g_assert_nonnull (reopened);
  g_assert_true (reopened != f->device);
}

static void
test_choice (void)
{
  const ClttsDeviceInfo infos[] = {
    { .index = 0, .name = "Some CPU", .is_cpu = TRUE, .compute_units = 256 },
    { .index = 1,
        .name = "Built-in",
        .is_gpu = TRUE,
        .shares_host_memory = TRUE,
        .compute_units = 96 },
    { .index = 2, .name = "Card 4090", .is_gpu = TRUE, .compute_units = 20 },
  };
  const struct {
    const gchar *choice;
    guint index;
  } cases[] = { { "auto", 2 }, { "gpu", 2 }, { "CPU", 0 }, { "1", 1 }, { "built", 1 },
    { "4090", 2 } };
  g_autoptr (GArray) devices =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (ClttsDeviceInfo)), infos, 3);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpuint (
        cltts_discovery_choose (devices, cases[i].choice, NULL)->index, ==, cases[i].index);
  g_assert_null (cltts_discovery_choose (devices, "4", NULL));
}

#define ADD(name) g_test_add ("/device/" #name, Fixture, NULL, set_up, test_##name, tear_down)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/device/choice", test_choice);
  ADD (scratch_reuse);
  ADD (scratch_nested);
  ADD (scratch_trim);
  ADD (scratch_too_large);
  ADD (failed_op_drops_scratch);
  ADD (plan_reuses_arena);
  ADD (plan_error_sticks);
  ADD (shared_until_lost);
  return g_test_run ();
}
