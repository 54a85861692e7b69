/* What `device=auto` makes of a GPU that is old, wrong or small. */
#include <CL/cl.h>
#include <glib/gstdio.h>
#include <math.h>

#include "tests/trust/driver.h"
#include "tests/trust/mock-gpu.h"
#include "tests/trust/talker.h"

#define TEXT "Hi."
#define KOKORO "model=\"@/kokoro\""
#define MIB ((guint64) 1 << 20)
/* What NVIDIA's driver has been seen to return for a program that it cannot assemble. */
#define UNKNOWN_ERROR (-9999)
/* These are only in the source of the spline, and in the options for the tensor cores. */
#define SPLINE "rational-quadratic"
#define TENSOR_CORES "-DPTX=1"

/* Returns: (transfer full): a talker that has tried to say the text */
static Talker *
try_to_speak (const gchar *model, const gchar *device)
{
  g_autofree gchar *description = g_strdup_printf (SPEAKING ("%s device=%s") SINK, model, device);
  Talker *talker = talker_new (description);
  GBytes *audio = talker_say (talker, TEXT);

  g_clear_pointer (&audio, g_bytes_unref);
  return talker;
}

static gboolean
is_on_gpu (Talker *talker)
{
  g_autofree gchar *device = talker_dup_device (talker);

  return g_strcmp0 (device, MOCK_GPU_NAME) == 0;
}

static void
assert_has (const gchar *text, const gchar *part)
{
  if (!text || !strstr (text, part))
    g_error ("\"%s\" is not in \"%s\"", part, text);
}

/* The relative error, in the L2 norm. */
static gdouble
compare (const Talker *actual, const Talker *expected)
{
  const gfloat *a = (gfloat *) actual->audio->data, *b = (gfloat *) expected->audio->data;
  gdouble errors = 0, squares = 0;

  g_assert_cmpuint (actual->audio->len, ==, expected->audio->len);
  for (gsize i = 0; i < actual->audio->len / sizeof (gfloat); i++) {
    errors += pow (a[i] - b[i], 2);
    squares += pow (b[i], 2);
  }
  return sqrt (errors / squares);
}

static void
assert_speaks_on_gpu (Talker *talker)
{
  g_assert_cmpstr (talker->error, ==, NULL);
  g_assert_cmpstr (talker->warnings->str, ==, "");
  g_assert_true (is_on_gpu (talker));
}

/* @model: the properties. A second element must join the first, and be warned as well. */
static void
assert_falls_back (const gchar *model, const gchar *reason)
{
  g_autoptr (Talker) first = try_to_speak (model, "auto");
  MockGpuCounts counts = mock_gpu_count ();
  g_autoptr (Talker) second = try_to_speak (model, "auto");
  g_autoptr (Talker) on_cpu = try_to_speak (model, "cpu");
  g_autoptr (Talker) on_gpu = NULL;

  g_assert_cmpstr (first->error, ==, NULL);
  g_assert_false (is_on_gpu (first) || is_on_gpu (second));
  g_assert_cmpfloat (compare (first, on_cpu), ==, 0);
  assert_has (first->warnings->str, MOCK_GPU_NAME " cannot be used");
  assert_has (first->warnings->str, reason);
  g_assert_cmpstr (second->warnings->str, ==, first->warnings->str);
  g_assert_cmpuint (mock_gpu_count ().builds, ==, counts.builds);

  on_gpu = try_to_speak (model, "gpu");
  assert_has (on_gpu->error, reason);
}

static void
test_too_old (void)
{
  g_autoptr (Talker) automatic = NULL;
  g_autoptr (Talker) named = NULL;

  mock_gpu_set (&(MockGpu){ .version = "OpenCL 1.1 Mesa 22.3.6" });
  automatic = try_to_speak (PIPER, "auto");
  g_assert_cmpstr (automatic->error, ==, NULL);
  g_assert_false (is_on_gpu (automatic));
  named = try_to_speak (PIPER, "gpu");
  assert_has (named->error, "has only OpenCL 1.1");
  g_assert_cmpuint (mock_gpu_count ().contexts, ==, 0);
}

static void
test_no_context (void)
{
  mock_gpu_set (&(MockGpu){ .refuses_contexts = TRUE });
  assert_falls_back (PIPER, "open the device");
}

static void
test_failed_build (gconstpointer model)
{
  mock_gpu_set (&(MockGpu){ .build_status = UNKNOWN_ERROR });
  assert_falls_back (model, "could not build the kernel");
  /* A device that was taken for lost would have been opened anew. */
  g_assert_cmpuint (mock_gpu_count ().contexts, ==, 1);
}

static void
test_wrong_result (void)
{
  mock_gpu_set (&(MockGpu){ .driver = "wrong", .marker = SPLINE, .drops_launches = TRUE });
  assert_falls_back (PIPER, "wrong result in the self-test \"spline\"");
}

static void
test_level (void)
{
  g_autoptr (Talker) talker = talker_new (SPEAKING (PIPER " device=cpu") "clttslevel ! " SINK);
  g_autoptr (GBytes) audio = NULL;

  mock_gpu_set (&(MockGpu){ .build_status = CL_BUILD_PROGRAM_FAILURE });
  audio = talker_say (talker, TEXT);
  g_assert_true (audio && talker_end (talker));
  assert_has (talker->warnings->str, MOCK_GPU_NAME " cannot be used");
}

static guint
count_launches_of_first_use (const gchar *driver)
{
  g_autoptr (Talker) talker = NULL;

  mock_gpu_set (&(MockGpu){ .driver = driver });
  talker = try_to_speak (PIPER, "auto");
  assert_speaks_on_gpu (talker);
  return mock_gpu_count ().marked_launches;
}

/* The self-test runs once for each version of the driver. */
static void
test_pass_is_kept (void)
{
  guint with_self_test = count_launches_of_first_use ("2");

  assert_nothing_leaked ();
  g_assert_cmpuint (count_launches_of_first_use ("2"), <, with_self_test);
  assert_nothing_leaked ();
  g_assert_cmpuint (count_launches_of_first_use ("3"), ==, with_self_test);
}

/* Whichever kernel is wrong, the speech is the CPU's, or else it did not need that kernel. */
static void
test_each_kernel (gconstpointer model)
{
  g_autoptr (Talker) on_cpu = try_to_speak (model, "cpu");
  g_autoptr (Talker) sound = NULL;
  g_auto (GStrv) sources = NULL;

  mock_gpu_set (&(MockGpu){ 0 });
  sound = try_to_speak (model, "auto");
  assert_speaks_on_gpu (sound);
  gst_element_set_state (sound->pipeline, GST_STATE_NULL);
  sources = mock_gpu_list_sources ();
  g_assert_cmpuint (g_strv_length (sources), >, 8);

  for (GStrv source = sources; *source; source++) {
    g_autoptr (Talker) talker = NULL;

    g_test_message ("%.60s", *source);
    mock_gpu_set (&(MockGpu){ .driver = "wrong", .marker = *source, .drops_launches = TRUE });
    talker = try_to_speak (model, "auto");
    g_assert_cmpstr (talker->error, ==, NULL);
    g_assert_cmpuint (mock_gpu_count ().marked_launches, >, 0);
    assert_has (talker->warnings->str, "wrong result in the self-test");
    g_assert_cmpfloat (compare (talker, on_cpu), ==, 0);
  }
}

static void
assert_heeds_group_limit (const gchar *model, const gchar *marker)
{
  g_autoptr (Talker) on_cpu = try_to_speak (model, "cpu");
  g_autoptr (Talker) talker = NULL;

  mock_gpu_set (&(MockGpu){ .marker = marker, .group_limit = 40 });
  talker = try_to_speak (model, "auto");
  assert_speaks_on_gpu (talker);
  g_assert_cmpuint (mock_gpu_count ().marked_launches, >, 0);
  g_assert_cmpfloat (compare (talker, on_cpu), <, 1e-3);
}

static void
test_group_limit (void)
{
  assert_heeds_group_limit (PIPER " weights=f32", SPLINE);
}

static void
test_all_group_limits (gconstpointer model)
{
  assert_heeds_group_limit (model, NULL);
}

/* Returns: the bytes that the model takes on @gpu */
static guint64
measure_load (const MockGpu *gpu, const gchar *model)
{
  g_autoptr (Talker) talker = NULL;

  assert_nothing_leaked ();
  mock_gpu_set (gpu);
  talker = try_to_speak (model, "auto");
  assert_speaks_on_gpu (talker);
  return driver_count_bytes ();
}

/* Piper takes a slot for each 64 MiB that are free. */
static void
test_free_memory (void)
{
  guint64 three_slots = measure_load (&(MockGpu){ 0 }, PIPER " slots=3");
  MockGpu gpu = { .memory = 24576 * MIB, .free_memory = 200 * MIB };

  g_assert_cmpuint (measure_load (&gpu, PIPER), ==, three_slots);
  gpu.compute_capability = 61;
  g_assert_cmpuint (measure_load (&gpu, PIPER), ==, three_slots);
}

static void
test_fewer_slots (void)
{
  guint64 four_slots = measure_load (&(MockGpu){ 0 }, PIPER " slots=4");
  const MockGpu gpus[] = {
    { .usable_memory = four_slots, .memory_status = CL_OUT_OF_RESOURCES }, /* as Mesa does */
    { .usable_memory = four_slots,
        .memory_status = CL_OUT_OF_RESOURCES,
        .is_lazy = TRUE }, /* Intel */
    { .usable_memory = four_slots },
  };
  g_autoptr (Talker) fixed = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (gpus); i++)
    g_assert_cmpuint (measure_load (&gpus[i], PIPER), ==, four_slots);
  g_assert_cmpuint (mock_gpu_count ().busy_waits, ==, 0);
  /* A number that the user has set is not lowered. */
  fixed = try_to_speak (PIPER " slots=64", "gpu");
  assert_has (fixed->error, "out of memory");
}

/* The real device has FMA, so the probe must find it, and only once. */
static void
test_denied_fma (void)
{
  MockGpu gpu = { .driver = "denies FMA", .denies_fma = TRUE, .marker = "-DDEVICE_HAS_FMA=0" };

  for (guint run = 0; run < 2; run++) {
    measure_load (&gpu, PIPER);
    g_assert_cmpuint (mock_gpu_count ().marked_builds, ==, run == 0);
  }
}

static void
test_out_of_memory (gconstpointer model)
{
  mock_gpu_set (&(MockGpu){ .usable_memory = 100000 });
  assert_falls_back (model, "out of memory");
}

static void
test_too_small (void)
{
  mock_gpu_set (&(MockGpu){ .memory = 100000 });
  assert_falls_back (VOXCPM, "and " MOCK_GPU_NAME " has 100");
}

static void
test_tensor_cores (gconstpointer capability)
{
  const MockGpu gpu = { .compute_capability = GPOINTER_TO_UINT (capability),
    .marker = TENSOR_CORES,
    .build_status = UNKNOWN_ERROR };
  g_autoptr (Talker) first = NULL;
  g_autoptr (Talker) second = NULL;

  mock_gpu_set (&gpu);
  first = try_to_speak (VOXCPM, "auto");
  second = try_to_speak (VOXCPM, "auto");
  assert_speaks_on_gpu (first);
  assert_speaks_on_gpu (second);
  g_assert_cmpuint (mock_gpu_count ().marked_builds, ==, gpu.compute_capability >= 80);
  g_assert_cmpuint (mock_gpu_count ().contexts, ==, 1);
}

/* The verdicts of an earlier run must not count, but the driver may keep its own cache.
 * Returns: (transfer full): the new cache folder */
static gchar *
isolate_cache (void)
{
  const gchar *home = g_getenv ("XDG_CACHE_HOME");
  g_autofree gchar *usual = g_build_filename (g_get_home_dir (), ".cache", NULL);
  g_autofree gchar *pocl = g_build_filename (home ? home : usual, "pocl", "kcache", NULL);
  gchar *folder = g_dir_make_tmp ("cltts-gpus-XXXXXX", NULL);

  g_setenv ("POCL_CACHE_DIR", pocl, FALSE);
  g_setenv ("XDG_CACHE_HOME", folder, TRUE);
  return folder;
}

static void
remove_all (const gchar *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  const gchar *name;

  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree gchar *child = g_build_filename (path, name, NULL);

    remove_all (child);
  }
  g_assert_no_errno (g_remove (path));
}

static void
add_slow_tests (void)
{
  static const gchar *const models[][2] = {
    { "piper", SPEAKERS " weights=f32" },
    { "kokoro", KOKORO " weights=f32" },
    { "voxcpm", CLONE " weights=f32" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (models); i++) {
    g_autofree gchar *memory = g_strconcat ("/out-of-memory/", models[i][0], NULL);
    g_autofree gchar *build = g_strconcat ("/failed-build/", models[i][0], NULL);
    g_autofree gchar *kernels = g_strconcat ("/each-kernel/", models[i][0], NULL);
    g_autofree gchar *limits = g_strconcat ("/group-limits/", models[i][0], NULL);

    g_test_add_data_func (memory, models[i][1], test_out_of_memory);
    g_test_add_data_func (build, models[i][1], test_failed_build);
    g_test_add_data_func (kernels, models[i][1], test_each_kernel);
    g_test_add_data_func (limits, models[i][1], test_all_group_limits);
  }
  g_test_add_func ("/pass-is-kept", test_pass_is_kept);
  g_test_add_func ("/denied-fma", test_denied_fma);
  g_test_add_func ("/free-memory", test_free_memory);
  g_test_add_func ("/too-small", test_too_small);
  g_test_add_data_func ("/tensor-cores/turing", GUINT_TO_POINTER (75), test_tensor_cores);
  g_test_add_data_func ("/tensor-cores/ampere", GUINT_TO_POINTER (86), test_tensor_cores);
}

int
main (int argc, char **argv)
{
  g_autofree gchar *cache = isolate_cache ();
  int status;

  /* CLBlast would ask the queue for its device, and get the real one. */
  g_setenv ("CLTTS_GEMM", "own", TRUE);
  talker_init (&argc, &argv);
  g_test_add_func ("/too-old", test_too_old);
  g_test_add_func ("/no-context", test_no_context);
  g_test_add_data_func ("/no-build", PIPER, test_failed_build);
  g_test_add_func ("/wrong-result", test_wrong_result);
  g_test_add_func ("/level", test_level);
  g_test_add_func ("/group-limit", test_group_limit);
  g_test_add_func ("/fewer-slots", test_fewer_slots);
  if (g_test_slow ())
    add_slow_tests ();
  status = talker_run ();
  assert_nothing_leaked ();
  remove_all (cache);
  return status;
}
