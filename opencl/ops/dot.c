#include "opencl/ops/dot.h"

#include <math.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "opencl/base/log.h"
#include "opencl/plan/launch.h"

#define TEST_VECTORS 64
/* The sums are split into this many parts, so that the compiler can vectorise them. */
#define LANES (CLTTS_DOT_BLOCK / 2)

static const gchar *const names[] = {
  [CLTTS_DOT_NONE] = "off",
  [CLTTS_DOT_PORTABLE] = "twin",
  [CLTTS_DOT_MADD] = "madd",
  [CLTTS_DOT_VNNI] = "vnni",
};

const gchar *
cltts_dot_get_name (guint dot)
{
  g_return_val_if_fail (dot < G_N_ELEMENTS (names), NULL);

  return names[dot];
}

#ifdef __x86_64__

/* Asks CPUID, since the self-test would crash on an instruction that the CPU lacks. */
static gboolean
host_has (guint dot, guint width)
{
  guint eax = 0, ebx, ecx, edx;

  if (width == 16)
    return __builtin_cpu_supports ("avx512bw") &&
        (dot == CLTTS_DOT_MADD || __builtin_cpu_supports ("avx512vnni"));
  /* Older compilers have no name for AVX-VNNI. */
  __get_cpuid_count (7, 1, &eax, &ebx, &ecx, &edx);
  return dot == CLTTS_DOT_MADD || (__builtin_cpu_supports ("avx2") && (eax & bit_AVXVNNI));
}

/* vpmaddwd needs an addition after it. That gains nothing where the two share the ports of the
 * FMA, as with 512 bits on Intel's CPUs, or where only one port multiplies integers. */
static gboolean
madd_is_faster (guint width)
{
  return width < 16 && !__builtin_cpu_is ("haswell") && !__builtin_cpu_is ("broadwell") &&
      !__builtin_cpu_is ("amdfam15h") && !__builtin_cpu_is ("amdfam17h");
}

#else

static gboolean
host_has (guint dot, guint width)
{
  return FALSE;
}

static gboolean
madd_is_faster (guint width)
{
  return FALSE;
}

#endif

guint
cltts_dot_describe_host (guint width)
{
  return host_has (CLTTS_DOT_MADD, width) | host_has (CLTTS_DOT_VNNI, width) << 1 |
      madd_is_faster (width) << 2;
}

/* Returns: CLTTS_UNTESTED if the device has failed, which says nothing about the instruction */
static gint
run_self_test (ClttsDevice *device, guint dot, GError **error)
{
  g_autoptr (ClttsWeights) weights = cltts_weights_new (device, NULL);
  g_autoptr (ClttsPlan) plan =
      cltts_plan_new (weights, &(ClttsPlanParams){ .rows = 1, .frames = 1 });
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree gchar *defines = g_strdup_printf ("-DDOT=%u", dot);
  const gint n_vectors = TEST_VECTORS;
  gsize count = (gsize) n_vectors * device->vector_width;
  guint32 *words = (guint32 *) cltts_weights_stage (weights, count);
  ClttsTensor *verdict = cltts_plan_temporary (plan, &(ClttsView){ .fixed = 1 }, 1);
  g_autoptr (GError) problem = NULL;

  for (gsize i = 0; words && i < count; i++)
    words[i] = g_rand_int (random);
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "dot-test",
          .defines = defines,
          .group = { 1, 1 },
          .args = { CLTTS_TENSOR (verdict),
              CLTTS_BUFFER (cltts_weights_upload (weights, (gfloat *) words, count)),
              CLTTS_VALUE (n_vectors) } });
  cltts_plan_output (plan, verdict);
  if (cltts_feed_drain (weights->feed, &problem) && cltts_plan_finish (plan, &problem) &&
      cltts_plan_warm (&plan, 1, &problem) && cltts_plan_run_once (plan, &problem))
    return *cltts_plan_output_data (plan, 0, 0) == 1 ? CLTTS_PASSED : CLTTS_FAILED;
  if (g_error_matches (problem, CLTTS_CL_ERROR, CLTTS_CL_ERROR_BUILD))
    return CLTTS_FAILED;
  g_propagate_error (error, g_steal_pointer (&problem));
  return CLTTS_UNTESTED;
}

gboolean
cltts_dot_is_available (ClttsDevice *device, guint dot, GError **error)
{
  gint *outcome = dot == CLTTS_DOT_VNNI ? &device->vnni : &device->madd;

  if (dot == CLTTS_DOT_NONE)
    return TRUE;
  if (device->kernels != CLTTS_KERNELS_CPU)
    return FALSE;
  if (dot == CLTTS_DOT_PORTABLE)
    return TRUE;
  if (!device->info.is_cpu || !host_has (dot, device->vector_width))
    return FALSE;
  if (g_atomic_int_get (outcome) == CLTTS_UNTESTED)
    g_atomic_int_set (outcome, run_self_test (device, dot, error));
  return g_atomic_int_get (outcome) == CLTTS_PASSED;
}

static guint
choose_fastest (ClttsDevice *device, GError **error)
{
  if (cltts_dot_is_available (device, CLTTS_DOT_VNNI, error))
    return CLTTS_DOT_VNNI;
  if (!*error && (!device->info.has_fma || madd_is_faster (device->vector_width)) &&
      cltts_dot_is_available (device, CLTTS_DOT_MADD, error))
    return CLTTS_DOT_MADD;
  return CLTTS_DOT_NONE;
}

static guint
choose_named (ClttsDevice *device, const gchar *name, GError **error)
{
  for (guint dot = 0; dot < G_N_ELEMENTS (names); dot++) {
    if (!g_str_equal (names[dot], name))
      continue;
    if (cltts_dot_is_available (device, dot, error))
      return dot;
    if (!*error)
      cltts_cl_fail (error, CLTTS_CL_ERROR_INVALID,
          "CLTTS_INTEGERS is \"%s\", which %s cannot run. Unset it.", name, device->info.name);
    return CLTTS_DOT_NONE;
  }
  cltts_cl_fail (error, CLTTS_CL_ERROR_INVALID,
      "CLTTS_INTEGERS is \"%s\". Set it to off, twin, madd or vnni, or unset it.", name);
  return CLTTS_DOT_NONE;
}

void
cltts_dot_allow (ClttsWeights *weights)
{
  const gchar *name = g_getenv ("CLTTS_INTEGERS");
  g_autoptr (GError) error = NULL;

  weights->dot = name && *name ? choose_named (weights->device, name, &error)
                               : choose_fastest (weights->device, &error);
  if (error)
    CLTTS_FEED_FAIL (weights->feed, error->domain, error->code, "%s", error->message);
  CLTTS_INFO (DEVICE, "integer products: %s", names[weights->dot]);
}

/* Returns: what to multiply @values by, so that they fit in 16 bits and have a Euclidean length of
 * at most @length; 0 if they are all zero, and NaN unless they are finite */
static gfloat
find_factor (const gfloat *values, gsize count, gdouble length)
{
  gfloat peaks[LANES] = { 0 }, peak = 0;
  gdouble parts[LANES] = { 0 }, squares = 0;

  for (const gfloat *end = values + count; values < end; values += LANES) {
    for (guint i = 0; i < LANES; i++) {
      parts[i] += (gdouble) values[i] * values[i];
      peaks[i] = MAX (peaks[i], fabsf (values[i]));
    }
  }
  for (guint i = 0; i < LANES; i++) {
    squares += parts[i];
    peak = MAX (peak, peaks[i]);
  }
  if (!isfinite (squares))
    return NAN;
  /* The factor for smaller weights would not fit in a float. */
  if (peak < 1e-30f)
    return 0;
  return (gfloat) MIN (length / sqrt (squares), G_MAXINT16 / (gdouble) peak);
}

/* Returns: @value rounded to the nearest integer, as the last 16 bits */
static inline guint32
round_to_half (gfloat value)
{
  /* Adding 1.5 * 2^23 rounds a float to an integer, which is then in its last bits. */
  gfloat large = value + 0x1.8p23f;
  guint32 bits;

  memcpy (&bits, &large, sizeof (bits));
  return bits & 0xFFFF;
}

gfloat
cltts_dot_round_weights (const gfloat *values, gsize count, guint32 *words, gsize pitch)
{
  gfloat factor = find_factor (values, count, CLTTS_DOT_WEIGHT_LENGTH);

  for (const gfloat *end = values + count; values < end; values += CLTTS_DOT_BLOCK) {
    guint32 block[LANES];

    for (guint i = 0; i < LANES; i++)
      block[i] =
          round_to_half (values[i] * factor) | round_to_half (values[i + LANES] * factor) << 16;
    for (guint i = 0; i < LANES; i++, words += pitch)
      *words = block[i];
  }
  return factor == 0 ? 0 : 1 / factor;
}

gfloat
cltts_dot_round_to_peak (const gfloat *values, gsize count, gint16 *restrict shorts)
{
  gfloat factor = find_factor (values, count, INFINITY);

  for (gsize block = 0; block < count; block += LANES) {
    for (gsize i = 0; i < LANES; i++)
      shorts[block + i] = (gint16) round_to_half (values[block + i] * factor);
  }
  return factor == 0 ? 0 : 1 / factor;
}
