/* The checks of the convolution and the matrix product in 16-bit integers. Each instruction must
 * give the bits of the portable twin, and those must be close to the twin in doubles. */
#include <math.h>

#include "opencl/base/counters.h"
#include "opencl/device/tuning.h"
#include "opencl/ops/dot.h"
#include "tests/kernels/check.h"

/* Winograd's form amplifies a rounding error by up to this much. */
#define WINOGRAD_GAIN 8
/* A driver with less never takes the nested form for the shapes here. */
#define NESTED_LOCAL_MEMORY ((guint64) 256 * 1024)

typedef enum {
  DATA_RANDOM,
  DATA_SILENT,
  DATA_QUIET,
  DATA_LOUD,
  DATA_ONE_HOT,  /* one input takes the whole length, and so all 16 bits */
  DATA_PARALLEL, /* inputs and weights point the same way, which makes the largest sum */
  DATA_OUTLIERS, /* a few inputs are 1,000 times larger, and their weights as much smaller */
  DATA_NAN,
} Data;

typedef struct {
  ClttsConvKind kind;
  guint length, inputs, outputs, taps, dilation, stride;
  gboolean is_compact, has_norm;
  Data data;
} Case;

typedef struct {
  Case c;
  ClttsMatrix *x, *weight, *bias, *residual, *affine, *alpha;
  ClttsConvSpec conv;
  ClttsLinearSpec linear;
} Operands;

static void
operands_clear (Operands *o)
{
  ClttsMatrix *all[] = { o->x, o->weight, o->bias, o->residual, o->affine, o->alpha };

  for (guint i = 0; i < G_N_ELEMENTS (all); i++)
    g_free (all[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Operands, operands_clear)

static gfloat
shape_input (Data data, gfloat random, guint position, guint channel)
{
  switch (data) {
    case DATA_SILENT:
      return 0;
    case DATA_QUIET:
      return 1e-12f * random;
    case DATA_LOUD:
      return 1e12f * random;
    case DATA_ONE_HOT:
      return channel == position % CLTTS_DOT_BLOCK ? copysignf (1, random) : 0;
    case DATA_PARALLEL:
      return (position + channel) % 2 ? 1 : -1;
    case DATA_OUTLIERS:
      return channel % 37 == 0 ? 1000 * random : random;
    case DATA_NAN:
      return position == 0 && channel == 1 ? NAN : random;
    default:
      return random;
  }
}

static gfloat
shape_weight (Data data, gfloat random, guint output, guint channel)
{
  if (data == DATA_ONE_HOT)
    return channel == output % CLTTS_DOT_BLOCK ? copysignf (1, random) : 0;
  if (data == DATA_PARALLEL)
    return (output + channel) % 2 ? 0.3f : -0.3f;
  return data == DATA_OUTLIERS && channel % 37 == 0 ? random / 1000 : random;
}

static Operands
make_operands (Case c)
{
  guint columns = c.outputs * (c.kind == CLTTS_CONV_GATED ? 2 : 1);
  gboolean is_transposed = c.kind == CLTTS_CONV_TRANSPOSED;
  /* These two would hide the error of the sums in the other cases. */
  gboolean has_addends = c.data <= DATA_SILENT;
  Operands o = { .c = c,
    .x = matrix_random (c.length, c.inputs, 1),
    .weight = matrix_random (columns, c.inputs * c.taps, 2 / sqrt (c.inputs * c.taps)),
    .bias = matrix_random (columns, 1, has_addends ? 0.1 : 0),
    .residual = has_addends && !is_transposed ? matrix_random (c.length, c.outputs, 0.1) : NULL,
    .affine = matrix_random (1, 2 * c.inputs, 0.5),
    .alpha = matrix_random (c.inputs, 1, 2) };

  for (guint k = 0; k < c.inputs; k++) {
    for (guint i = 0; i < c.length; i++)
      CLTTS_AT (o.x, i, k) = shape_input (c.data, CLTTS_AT (o.x, i, k), i, k);
    for (guint i = 0; i < columns * c.taps; i++) {
      gfloat *weight = &CLTTS_AT (o.weight, i / c.taps, k * c.taps + i % c.taps);

      *weight = shape_weight (c.data, *weight, i / c.taps, k);
    }
  }
  o.conv = (ClttsConvSpec){ .kind = c.kind,
    .weight = is_transposed ? as_array (o.weight, c.inputs, columns, c.taps)
                            : as_array (o.weight, columns, c.inputs, c.taps),
    .bias = as_array (o.bias, columns, 1, 1),
    .dilation = c.dilation,
    .stride = c.stride,
    .padding = is_transposed ? c.stride / 2 : (c.taps - 1) * c.dilation / 2,
    .fast = TRUE,
    .allows_integers = TRUE,
    .is_compact = c.is_compact };
  o.linear = (ClttsLinearSpec){ .parts = { o.conv.weight },
    .bias = o.conv.bias,
    .norm = c.has_norm ? as_array (o.alpha, c.inputs, 1, 1) : (ClttsArray){ 0 },
    .scale = 1,
    .epsilon = 0.1f,
    .allows_integers = TRUE };
  return o;
}

/* Rounding to even steps has an error of a step over the root of 12, for inputs and for weights.
 * This allows half as much again. Values that are all alike are all rounded the same way, by up to
 * half a step. */
static gdouble
expect_error (const Case *c)
{
  gdouble input_step = sqrt (c->inputs) / CLTTS_DOT_INPUT_LENGTH;
  gdouble weight_step = sqrt (c->inputs) / CLTTS_DOT_WEIGHT_LENGTH;

  if (c->data == DATA_PARALLEL)
    return (input_step + weight_step) / 2;
  return 1.5 * hypot (input_step, weight_step) / sqrt (12);
}

/* @size: the frames of a chunk, or 0 for the whole; for a product, its rows */
typedef ClttsMatrix *(*RunFunc) (ClttsDevice *device, const Operands *o, guint dot, guint size);

static ClttsMatrix *
run_conv (ClttsDevice *device, const Operands *o, guint dot, guint chunk)
{
  g_autoptr (Rig) rig = rig_new (device, o->x->length, chunk);
  ClttsTensor *x = rig_input (rig, o->x, FALSE), *y;
  ClttsConvOptions options = { .residual = rig_input (rig, o->residual, FALSE) };

  rig->weights->dot = dot;
  rig->is_regular = !o->c.is_compact;
  if (o->c.has_norm) {
    options.norm = cltts_instance_norm (rig->plan, x, rig_input (rig, o->affine, TRUE), 1e-5f);
    options.input_snake = cltts_snake_new (rig->weights, as_array (o->alpha, 1, o->c.inputs, 1),
        (ClttsArray){ 0 }, (ClttsArray){ 0 }, 0);
  }
  y = cltts_conv (rig->plan, x, cltts_conv_new (rig->weights, &o->conv), &options);
  return rig_run (rig, o->c.stride ? cltts_pad (rig->plan, y, 0, 0) : y, "integers", 0);
}

static ClttsMatrix *
run_linear (ClttsDevice *device, const Operands *o, guint dot, guint rows)
{
  g_autoptr (Rig) rig = rig_new (device, 2, 0);
  g_autoptr (ClttsMatrix) first = cltts_matrix_new (rows, o->c.inputs);

  memcpy (first->values, o->x->values, sizeof (gfloat) * rows * o->c.inputs);
  rig->weights->dot = dot;
  return rig_run (rig,
      cltts_linear (rig->plan, rig_input (rig, first, TRUE),
          cltts_linear_new (rig->weights, &o->linear), NULL),
      "integers", 0);
}

/* @part: (transfer full): as long as @whole, or shorter */
static void
assert_same_bits (ClttsMatrix *part, const ClttsMatrix *whole)
{
  gsize size = sizeof (gfloat) * part->length * part->channels;

  g_assert_cmpmem (part->values, size, whole->values, size);
  g_free (part);
}

/* Returns: the best instruction that the device has, or the twin. */
static guint
find_best (ClttsDevice *device)
{
  guint dot = CLTTS_DOT_VNNI;

  while (!cltts_dot_is_available (device, dot, NULL))
    dot--;
  return dot;
}

/* Returns: (transfer full): the twin's result, which the instructions have given too */
static ClttsMatrix *
run_each_way (RunFunc run, ClttsDevice *device, const Operands *o, guint size)
{
  guint64 before = cltts_counter_get (CLTTS_COUNT_INTEGER_FLOPS);
  ClttsMatrix *twin = run (device, o, CLTTS_DOT_PORTABLE, size);

  g_assert_cmpuint (cltts_counter_get (CLTTS_COUNT_INTEGER_FLOPS), >, before);
  for (guint dot = CLTTS_DOT_MADD; dot <= CLTTS_DOT_VNNI && o->c.data != DATA_NAN; dot++) {
    if (dot == find_best (device) ||
        (g_test_thorough () && cltts_dot_is_available (device, dot, NULL)))
      assert_same_bits (run (device, o, dot, size), twin);
  }
  return twin;
}

/* Both matrices are (transfer full). */
static void
assert_result (const Case *c, ClttsMatrix *actual, ClttsMatrix *expected, gdouble gain)
{
  g_autofree gchar *label = g_strdup_printf (
      "%u to %u, %u taps by %u, data %d", c->inputs, c->outputs, c->taps, c->dilation, c->data);

  if (c->data != DATA_NAN) {
    assert_within (actual, expected, gain * expect_error (c), label);
    return;
  }
  /* The guard on a model's output must still see it, and it must not spread. */
  g_assert_true (isnan (CLTTS_AT (actual, 0, 0)) && isfinite (CLTTS_AT (actual, c->length - 1, 0)));
  g_free (actual);
  g_free (expected);
}

static ClttsMatrix *
twin_of_conv (const Operands *o)
{
  const ClttsTwinOptions options = { .slope = 1, .residual = o->residual, .scale = 1 };
  g_autoptr (ClttsMatrix) ones = cltts_matrix_new (o->c.inputs, 1);
  g_autoptr (ClttsMatrix) zeros = cltts_matrix_new (o->c.inputs, 1);
  g_autoptr (ClttsMatrix) normed = cltts_twin_instance_norm (o->x, o->affine, 1e-5);
  g_autoptr (ClttsMatrix) snaked = NULL;

  for (guint i = 0; i < o->c.inputs; i++)
    ones->values[i] = 1;
  snaked = cltts_twin_snake (normed, o->alpha, ones, zeros);
  return cltts_twin_conv (o->c.has_norm ? snaked : o->x, &o->conv, &options);
}

static void
check_conv (ClttsDevice *device, Case c)
{
  g_auto (Operands) o = make_operands (c);
  ClttsMatrix *whole = run_each_way (run_conv, device, &o, 0);
  gdouble gain = c.is_compact || c.taps == 1 ? 1 : WINOGRAD_GAIN;
  gboolean streams = c.data == DATA_RANDOM && !c.has_norm && !c.stride;

  /* In the direct form a scale is one position's, so cuts change nothing. */
  if (streams && c.is_compact)
    assert_same_bits (run_conv (device, &o, find_best (device), 7), whole);
  else if (streams)
    assert_result (&c, run_conv (device, &o, find_best (device), 25), twin_of_conv (&o), gain);
  assert_result (&c, whole, twin_of_conv (&o), gain);
}

/* The nested form needs more local memory than the wide variant pretends to have. */
static void
check_nested_convs (ClttsDevice *device)
{
  static const Case shapes[] = {
    { .length = 431, .inputs = 128, .outputs = 24, .taps = 11, .dilation = 5 },
    { .length = 218, .inputs = 69, .outputs = 17, .taps = 7, .dilation = 1 },
    { .length = 77, .inputs = 64, .outputs = 40, .taps = 6, .dilation = 3 },
    { .length = 3, .inputs = 96, .outputs = 9, .taps = 12, .dilation = 2 },
  };
  cl_ulong pretended = device->info.local_memory, *real = &device->info.local_memory;

  clGetDeviceInfo (device->info.id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof (*real), real, NULL);
  for (guint i = 0; *real >= NESTED_LOCAL_MEMORY && i < G_N_ELEMENTS (shapes); i++) {
    Case c = shapes[i];

    c.length = is_simulated (device) ? c.length % 23 + 1 : c.length;
    check_conv (device, c);
  }
  device->info.local_memory = pretended;
}

/* Weights in 16 bits, with products in floats. Their step is 2^-15 of the largest weight, and they
 * are uniform, so the relative error is 2^-16. The transforms do not amplify it. */
static void
check_short_weights (ClttsDevice *device, Case c)
{
  g_auto (Operands) o = make_operands (c);
  guint64 before = cltts_counter_get (CLTTS_COUNT_WEIGHT_BYTES), floats;
  ClttsMatrix *actual;

  o.conv.allows_integers = FALSE;
  g_free (run_conv (device, &o, CLTTS_DOT_PORTABLE, 0));
  floats = cltts_counter_get (CLTTS_COUNT_WEIGHT_BYTES) - before;
  o.conv.allows_short_weights = TRUE;
  actual = run_conv (device, &o, CLTTS_DOT_PORTABLE, 0);
  g_assert_cmpuint (
      cltts_counter_get (CLTTS_COUNT_WEIGHT_BYTES) - before - floats, <, floats * 6 / 10);
  assert_within (actual, twin_of_conv (&o), 1.5 * 0x1p-16, "short weights");
}

void
test_integer_conv (gconstpointer variant)
{
  static const Case shapes[] = {
    { .length = 1, .inputs = 32, .outputs = 40, .taps = 1, .dilation = 1 },
    { .length = 213, .inputs = 77, .outputs = 29, .taps = 1, .dilation = 1 },
    { .length = 401, .inputs = 32, .outputs = 32, .taps = 3, .dilation = 1 },
    { .length = 101, .inputs = 33, .outputs = 71, .taps = 3, .dilation = 2, .is_compact = TRUE },
    { .length = 457, .inputs = 40, .outputs = 64, .taps = 5, .dilation = 6 },
    { .length = 5, .inputs = 32, .outputs = 32, .taps = 7, .dilation = 12 },
    { .length = 431, .inputs = 64, .outputs = 40, .taps = 11, .dilation = 5 },
    { .length = 253, .inputs = 37, .outputs = 32, .taps = 7, .dilation = 3, .has_norm = TRUE },
    { .kind = CLTTS_CONV_GATED,
        .length = 37,
        .inputs = 35,
        .outputs = 19,
        .taps = 5,
        .dilation = 1 },
    { .kind = CLTTS_CONV_TRANSPOSED,
        .length = 53,
        .inputs = 48,
        .outputs = 9,
        .taps = 16,
        .dilation = 1,
        .stride = 8 },
  };
  ClttsDevice *device = open_variant (variant);

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    Case c = shapes[i];

    c.length = is_simulated (device) ? c.length % 23 + 1 : c.length;
    /* The norm has programs of its own, which take long to build. */
    if (!c.has_norm || device->vector_width == 8 || g_test_thorough ())
      check_conv (device, c);
    if (!c.has_norm)
      check_short_weights (device, c);
  }
  check_short_weights (
      device, (Case){ .length = 7, .inputs = 1090, .outputs = 21, .taps = 1, .dilation = 1 });
  check_nested_convs (device);
  for (Data data = DATA_SILENT; data <= DATA_NAN; data++) {
    Case c = { .length = 19, .inputs = 64, .outputs = 32, .taps = 3, .dilation = 1, .data = data };

    /* Only the matrix product balances its inputs. */
    if (data == DATA_OUTLIERS)
      continue;
    check_conv (device, c);
    c.is_compact = TRUE;
    check_conv (device, c);
  }
}

static void
check_linear (ClttsDevice *device, Case c)
{
  g_auto (Operands) o = make_operands (c);
  ClttsMatrix *all = run_each_way (run_linear, device, &o, c.length);

  for (guint rows = 1; rows < c.length && c.data == DATA_RANDOM; rows *= 5)
    assert_same_bits (run_linear (device, &o, find_best (device), rows), all);
  assert_result (&c, all, cltts_twin_linear (o.x, &o.linear, NULL), 1);
}

void
test_integer_linear (gconstpointer variant)
{
  ClttsDevice *device = open_variant (variant);
  guint many = is_simulated (device) ? 130 : 4100;

  for (guint rows = 1; rows < 14; rows += is_simulated (device) ? 6 : 1)
    check_linear (device,
        (Case){ .length = rows,
            .inputs = 51 + 13 * rows,
            .outputs = 90 - 5 * rows,
            .taps = 1,
            .has_norm = rows % 2 == 1 });
  /* So many inputs are staged in passes. */
  check_linear (device, (Case){ .length = 53, .inputs = many, .outputs = 7, .taps = 1 });
  for (Data data = DATA_SILENT; data <= DATA_NAN; data++)
    check_linear (
        device, (Case){ .length = 5, .inputs = many, .outputs = 40, .taps = 1, .data = data });
  if (!is_simulated (device))
    check_linear (device,
        (Case){ .length = 2,
            .inputs = CLTTS_DOT_MAX_INPUTS,
            .outputs = 2,
            .taps = 1,
            .data = DATA_PARALLEL });
}

/* The choices that `cltts tune` has give the same bits. */
void
test_integer_tiles (gconstpointer variant)
{
  ClttsDevice *device = open_variant (variant);
  g_auto (Operands) o = make_operands (
      (Case){ .length = 701, .inputs = 37, .outputs = 70, .taps = 7, .dilation = 3 });
  g_autoptr (ClttsMatrix) usual = run_conv (device, &o, find_best (device), 0);

  for (guint trial = 0; trial == 0 || trial < cltts_tuning_count_choices (device->tuning);
       trial++) {
    cltts_tuning_begin_trial (device->tuning, trial);
    assert_same_bits (run_conv (device, &o, find_best (device), 0), usual);
  }
}
