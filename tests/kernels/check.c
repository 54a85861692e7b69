/* Checks every variant of every op against its twin, over odd shapes.
 * With `-m perf` it adds real shapes, and prints each one's time. With
 * `-m thorough` it adds small work-groups, and every choice of tiles. */
#include <math.h>

#include "opencl/device/tuning.h"
#include "tests/kernels/check.h"

/* Shorter runs take the direct form. */
#define LEAST_FAST 24

typedef struct {
  ClttsConvKind kind;
  guint length, inputs, outputs, taps, dilation, stride, padding;
  gboolean with_all; /* of the options that its kind takes */
} ConvCase;

typedef struct {
  ClttsConvSpec spec;
  ClttsTwinOptions options;
  ClttsMatrix *x;
  gboolean is_regular;
} ConvData;

static ClttsMatrix *
run_conv (ClttsDevice *device, const ConvData *data, guint chunk, const gchar *label)
{
  g_autoptr (Rig) rig = rig_new (device, data->x->length, chunk);
  ClttsTensor *x = rig_input (rig, data->x, FALSE);
  ClttsConvOptions options = { .rectify = data->options.slope != 1,
    .slope = (gfloat) data->options.slope,
    .scale = (gfloat) data->options.scale };

  rig->is_regular = data->is_regular;
  options.row_bias = rig_input (rig, data->options.row_bias, TRUE);
  options.residual = rig_input (rig, data->options.residual, FALSE);
  options.addend = rig_input (rig, data->options.addend, FALSE);
  x = cltts_conv (rig->plan, x, cltts_conv_new (rig->weights, &data->spec), &options);

  /* What an upsampler makes can only be read by another convolution. */
  if (data->spec.kind == CLTTS_CONV_TRANSPOSED) {
    guint width = data->spec.weight.size[1];
    g_autoptr (ClttsMatrix) ones = cltts_matrix_new (width, 1);

    for (guint c = 0; c < width; c++)
      ones->values[c] = 1;
    x = cltts_conv (rig->plan, x,
        cltts_conv_new (
            rig->weights, &(ClttsConvSpec){ CLTTS_CONV_DEPTHWISE, as_array (ones, width, 1, 1) }),
        NULL);
  }
  return rig_run (
      rig, x, label, 2.0 * (gdouble) cltts_array_count (&data->spec.weight) * data->x->length);
}

static void
check_conv (ClttsDevice *device, ConvCase c)
{
  gboolean transposed = c.kind == CLTTS_CONV_TRANSPOSED,
           tiled = c.kind == CLTTS_CONV_PLAIN || c.kind == CLTTS_CONV_GATED;
  guint columns = c.outputs * (c.kind == CLTTS_CONV_GATED ? 2 : 1),
        fan_in = c.kind == CLTTS_CONV_DEPTHWISE ? 1 : c.inputs;
  g_autoptr (GString) label = g_string_new (NULL);
  g_autoptr (ClttsMatrix) x = matrix_random (c.length, c.inputs, 1);
  g_autoptr (ClttsMatrix) weight =
      matrix_random (columns, fan_in * c.taps, 2 / sqrt (fan_in * c.taps));
  g_autoptr (ClttsMatrix) bias = matrix_random (columns, 1, 1);
  g_autoptr (ClttsMatrix) row_bias = matrix_random (1, columns, 1);
  g_autoptr (ClttsMatrix) residual = matrix_random (c.length, c.outputs, 1);
  g_autoptr (ClttsMatrix) addend = matrix_random (c.length, c.outputs, 1);
  ConvData data = {
    { c.kind,
        as_array (weight, transposed ? fan_in : columns, transposed ? columns : fan_in, c.taps),
        { 0 }, c.dilation, c.stride, c.padding },
    { .slope = c.with_all && c.kind != CLTTS_CONV_DEPTHWISE ? 0.1 : 1, .scale = 1 },
    x,
  };
  guint longest = is_simulated (device) ? 7 + 1 : 500;
  ClttsMatrix *whole;

  g_string_printf (label, "conv %d: %u x %u to %u, %u taps by %u", c.kind, c.length, c.inputs,
      columns, c.taps, c.dilation);
  if (c.with_all)
    data.spec.bias = as_array (bias, columns, 1, 1);
  /* Whole panels with no row's bias have an epilogue of their own. */
  if (c.with_all && tiled)
    data.options =
        (ClttsTwinOptions){ 0.1, c.outputs % 32 ? row_bias : NULL, residual, addend, 1.0 / 3 };

  /* In one run if it can be; a centred upsampler always runs late. */
  whole = run_conv (device, &data, transposed ? c.length : 0, label->str);
  for (guint chunk = 7; chunk < longest && !g_test_perf (); chunk *= 16) {
    g_autoptr (ClttsMatrix) streamed = run_conv (device, &data, chunk, label->str);

    g_assert_cmpmem (streamed->values, sizeof (gfloat) * streamed->length * c.outputs,
        whole->values, sizeof (gfloat) * whole->length * c.outputs);
  }
  assert_close (whole, cltts_twin_conv (x, &data.spec, &data.options), label->str);

  data.spec.fast = TRUE;
  g_string_append (label, ", fast");
  for (guint chunk = g_test_perf () ? c.length : LEAST_FAST + 1;
       device->kernels == CLTTS_KERNELS_CPU && chunk <= MAX (c.length, longest + LEAST_FAST);
       chunk *= 20)
    assert_close (run_conv (device, &data, chunk, label->str),
        cltts_twin_conv (x, &data.spec, &data.options), label->str);
}

static void
test_conv (gconstpointer variant)
{
  static const ConvCase odd[] = {
    { CLTTS_CONV_PLAIN, 1, 1, 1, 1, 1, 0, 0, TRUE },
    { CLTTS_CONV_PLAIN, 13, 17, 29, 1, 1, 0, 0, FALSE },
    { CLTTS_CONV_PLAIN, 101, 33, 71, 3, 2, 0, 2, TRUE },
    { CLTTS_CONV_PLAIN, 5, 16, 32, 7, 12, 0, 36, TRUE },
    { CLTTS_CONV_PLAIN, 203, 7, 9, 7, 9, 0, 54, TRUE },
    { CLTTS_CONV_PLAIN, 19, 131, 5, 4, 1, 0, 1, TRUE },
    { CLTTS_CONV_PLAIN, 431, 35, 40, 11, 5, 0, 25, TRUE },
    { CLTTS_CONV_PLAIN, 41, 3, 4, 5, 50, 0, 100, FALSE },
    { CLTTS_CONV_PLAIN, 457, 20, 96, 5, 2, 0, 4, TRUE },
    { CLTTS_CONV_PLAIN, 77, 150, 32, 3, 1, 0, 1, TRUE },
    { CLTTS_CONV_GATED, 37, 19, 19, 5, 1, 0, 2, TRUE },
    { CLTTS_CONV_GATED, 6, 8, 32, 3, 1, 0, 1, FALSE },
    { CLTTS_CONV_TRANSPOSED, 23, 18, 9, 16, 1, 8, 4, TRUE },
    { CLTTS_CONV_TRANSPOSED, 9, 5, 3, 11, 1, 5, 3, FALSE },
    { CLTTS_CONV_TRANSPOSED, 14, 6, 7, 6, 1, 3, 0, TRUE },
    { CLTTS_CONV_TRANSPOSED, 11, 3, 2, 8, 1, 2, 3, TRUE },
    { CLTTS_CONV_DEPTHWISE, 31, 21, 21, 3, 9, 0, 9, TRUE },
    { CLTTS_CONV_DEPTHWISE, 2, 8, 8, 7, 1, 0, 6, FALSE },
    { CLTTS_CONV_WAVEFORM, 77, 19, 1, 7, 1, 0, 3, FALSE },
    { CLTTS_CONV_WAVEFORM, 3, 19, 1, 7, 1, 0, 6, TRUE },
  };
  static const ConvCase real[] = {
    { CLTTS_CONV_PLAIN, 120, 768, 192, 3, 1, 0, 1, FALSE },
    { CLTTS_CONV_PLAIN, 96, 192, 192, 1, 1, 0, 0, FALSE },
    { CLTTS_CONV_GATED, 96, 192, 192, 5, 1, 0, 2, FALSE },
    { CLTTS_CONV_PLAIN, 768, 128, 128, 7, 12, 0, 36, FALSE },
    { CLTTS_CONV_PLAIN, 6144, 64, 64, 5, 2, 0, 4, FALSE },
    { CLTTS_CONV_PLAIN, 24576, 32, 32, 3, 1, 0, 1, FALSE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (odd); i++) {
    ConvCase c = odd[i];

    c.length = is_simulated (open_variant (variant)) ? c.length % 23 + 1 : c.length;
    check_conv (open_variant (variant), c);
  }
  for (guint i = 0; g_test_perf () && i < G_N_ELEMENTS (real); i++)
    check_conv (open_variant (variant), real[i]);
}

/* A depthwise convolution applies it on the way out, and a plain one afterwards. */
static void
test_conv_snake (gconstpointer variant)
{
  enum { LENGTH = 23, CHANNELS = 21, TAPS = 3 };

  for (guint i = 0; i < 4; i++) {
    guint fan_in = i % 2 ? CHANNELS : 1;
    g_autoptr (Rig) rig = rig_new (open_variant (variant), LENGTH, i < 2 ? 0 : 5);
    g_autoptr (ClttsMatrix) x = matrix_random (LENGTH, CHANNELS, 1);
    g_autoptr (ClttsMatrix) weight = matrix_random (CHANNELS, fan_in * TAPS, 1 / sqrt (fan_in));
    g_autoptr (ClttsMatrix) alpha = matrix_random (CHANNELS, 1, 2);
    g_autoptr (ClttsMatrix) scale = matrix_random (CHANNELS, 1, 1);
    g_autoptr (ClttsMatrix) bias = matrix_random (CHANNELS, 1, 1);
    const ClttsConvSpec spec = { i % 2 ? CLTTS_CONV_PLAIN : CLTTS_CONV_DEPTHWISE,
      as_array (weight, CHANNELS, fan_in, TAPS), .dilation = 3, .padding = 6 };
    g_autoptr (ClttsMatrix) sums =
        cltts_twin_conv (x, &spec, &(ClttsTwinOptions){ .slope = 1, .scale = 1 });
    const ClttsBuffer *snake = cltts_snake_new (rig->weights, as_array (alpha, CHANNELS, 1, 1),
        as_array (scale, CHANNELS, 1, 1), as_array (bias, CHANNELS, 1, 1), 1e-9f);
    ClttsTensor *y = cltts_conv (rig->plan, rig_input (rig, x, FALSE),
        cltts_conv_new (rig->weights, &spec), CLTTS_WITH (.snake = snake));

    assert_close (
        rig_run (rig, y, "snake", 0), cltts_twin_snake (sums, alpha, scale, bias), "snake");
  }
}

static void
test_fast_uncut (gconstpointer variant)
{
  enum { SIZE = sizeof (gfloat) * 4 * LEAST_FAST * 3 * 16 };
  ClttsDevice *device = open_variant (variant);
  g_autoptr (ClttsMatrix) x = matrix_random (4 * LEAST_FAST, 5, 1);
  g_autoptr (ClttsMatrix) weight = matrix_random (5, 16 * 6, 1);
  ConvData data = { { CLTTS_CONV_TRANSPOSED, as_array (weight, 5, 16, 6), .stride = 3 },
    { .slope = 1, .scale = 1 }, x, TRUE };
  g_autoptr (ClttsMatrix) direct = run_conv (device, &data, x->length, "uncut");
  g_autoptr (ClttsMatrix) whole = NULL;

  data.spec.fast = TRUE;
  whole = run_conv (device, &data, x->length, "uncut");
  g_assert_cmpint (
      cltts_matrix_error (whole, direct) > 0, ==, device->kernels == CLTTS_KERNELS_CPU);
  g_assert_true (cltts_conv_fast_ignores_cuts (LEAST_FAST));
  for (guint rate = 1; rate < 2 * LEAST_FAST; rate++) {
    g_autoptr (ClttsMatrix) cut =
        cltts_conv_fast_ignores_cuts (rate) ? run_conv (device, &data, rate, "uncut") : NULL;

    if (cut)
      g_assert_cmpmem (cut->values, SIZE, whole->values, SIZE);
  }
}

/* The choices that `cltts tune` has give the same bits. */
static void
test_tiles (gconstpointer variant)
{
  ClttsDevice *device = open_variant (variant);
  g_autoptr (ClttsMatrix) x = matrix_random (301, 37, 1);
  g_autoptr (ClttsMatrix) inputs = matrix_random (49, 37 * 7, 1);
  g_autoptr (ClttsMatrix) weight = matrix_random (70, 37 * 7, 1);
  const ConvData data = { { CLTTS_CONV_PLAIN, as_array (weight, 70, 37, 7), { 0 }, 3, 0, 9,
                              .fast = TRUE },
    { .slope = 1, .scale = 1 }, x, TRUE };
  g_autoptr (ClttsMatrix) conv = run_conv (device, &data, 130, "tiles");
  g_autoptr (ClttsMatrix) linear = multiply_rows (device, inputs, weight, 1);

  for (guint trial = 0; trial == 0 || trial < cltts_tuning_count_choices (device->tuning);
       trial++) {
    g_autoptr (ClttsMatrix) other = NULL;

    cltts_tuning_begin_trial (device->tuning, trial);
    other = run_conv (device, &data, 130, "tiles");
    g_assert_cmpmem (
        other->values, sizeof (gfloat) * 301 * 70, conv->values, sizeof (gfloat) * 301 * 70);
    for (guint rows = 1; rows < 50; rows *= 7) {
      g_autoptr (ClttsMatrix) many = multiply_rows (device, inputs, weight, rows);

      g_assert_cmpmem (many->values, sizeof (gfloat) * 70, linear->values, sizeof (gfloat) * 70);
    }
  }
}

static void
test_layer_norm (gconstpointer variant)
{
  for (guint gelu = 0; gelu < 2; gelu++) {
    g_autoptr (Rig) rig = rig_new (open_variant (variant), 67, 0);
    g_autoptr (ClttsMatrix) x = matrix_random (67, 37, 3);
    g_autoptr (ClttsMatrix) gamma = matrix_random (37, 1, 3);
    g_autoptr (ClttsMatrix) beta = matrix_random (37, 1, 1);
    g_autoptr (ClttsMatrix) residual = gelu ? matrix_random (67, 37, 1) : NULL;
    const ClttsLayerNorm *norm = cltts_layer_norm_new (
        rig->weights, as_array (gamma, 37, 1, 1), as_array (beta, 37, 1, 1), 0.01f);
    ClttsTensor *y = rig_input (rig, x, FALSE);

    y = gelu ? cltts_layer_norm_gelu (rig->plan, y, norm, rig_input (rig, residual, FALSE))
             : cltts_layer_norm (rig->plan, y, norm);
    assert_close (rig_run (rig, y, "layer norm", 0),
        cltts_twin_layer_norm (x, gamma, beta, 0.01, (gboolean) gelu, residual), "layer norm");
  }
}

static void
test_relative_attention (gconstpointer variant)
{
  for (guint length = 1; length < 100; length = 4 * length - 1) {
    g_autoptr (Rig) rig = rig_new (open_variant (variant), length, 0);
    g_autoptr (ClttsMatrix) q = matrix_random (length, 57, 3);
    g_autoptr (ClttsMatrix) k = matrix_random (length, 57, 2);
    g_autoptr (ClttsMatrix) v = matrix_random (length, 57, 1);
    g_autoptr (ClttsMatrix) keys = matrix_random (9, 19, 1);
    g_autoptr (ClttsMatrix) values = matrix_random (9, 19, 1);
    const ClttsRelativeAttention *attention = cltts_relative_attention_new (
        rig->weights, as_array (keys, 1, 9, 19), as_array (values, 1, 9, 19));
    ClttsTensor *y = cltts_relative_attention (rig->plan, rig_input (rig, q, FALSE),
        rig_input (rig, k, FALSE), rig_input (rig, v, FALSE), attention);

    assert_close (rig_run (rig, y, "relative attention", 4.0 * length * length * 57),
        cltts_twin_relative_attention (q, k, v, keys, values), "attention");
  }
}

static void
test_gather (gconstpointer variant)
{
  g_autoptr (Rig) rig = rig_new (open_variant (variant), 70, 9);
  g_autoptr (ClttsMatrix) table = matrix_random (11, 21, 1);
  g_autoptr (ClttsMatrix) index = cltts_matrix_new (70, 1);
  ClttsBuffer *buffer = cltts_weights_upload_array (rig->weights, as_array (table, 11, 21, 1), 1);
  ClttsTensor *y = cltts_gather (rig->plan, cltts_plan_constant (rig->plan, buffer, 11, 21),
      rig_input (rig, index, FALSE), NULL);

  for (guint p = 0; p < 70; p++)
    index->values[p] = (gfloat) g_test_rand_int_range (0, 11);
  assert_close (rig_run (rig, y, "gather", 0), cltts_twin_gather (table, index), "gather");
}

static void
test_sample (gconstpointer variant)
{
  for (guint plain = 0; plain < 2; plain++) {
    g_autoptr (Rig) rig = rig_new (open_variant (variant), 70, 9);
    g_autoptr (ClttsMatrix) moments = plain ? cltts_matrix_new (70, 14) : matrix_random (70, 14, 1);
    ClttsTensor *y = plain ? cltts_noise (rig->plan, 7, 1)
                           : cltts_sample (rig->plan, rig_input (rig, moments, FALSE), 1);

    rig->row.key[0] = g_test_rand_int ();
    rig->row.key[1] = g_test_rand_int ();
    rig->row.value[1] = 0.7f;
    assert_close (
        rig_run (rig, y, "sample", 0), cltts_twin_sample (moments, &rig->row, 1), "sample");
  }
}

static void
test_spline (gconstpointer variant)
{
  for (guint bins = 3; bins <= 10; bins += 7) {
    g_autoptr (Rig) rig = rig_new (open_variant (variant), 300, 0);
    g_autoptr (ClttsMatrix) x = matrix_random (300, 1, 6);
    g_autoptr (ClttsMatrix) knots = matrix_random (300, 3 * bins - 1, 2);
    g_autoptr (ClttsMatrix) inverse = NULL;

    x->values[0] = 5;
    x->values[1] = -5;
    inverse = rig_run (rig,
        cltts_inverse_spline (
            rig->plan, rig_input (rig, x, FALSE), rig_input (rig, knots, FALSE), 0.5f, 5),
        "spline", 0);
    assert_close (cltts_twin_spline (inverse, knots, 0.5, 5), g_steal_pointer (&x), "spline");
  }
}

static void
test_strided_conv (gconstpointer variant)
{
  for (guint padding = 5; padding <= 6; padding++) {
    g_autoptr (Rig) rig = rig_new (open_variant (variant), 13, 4);
    g_autoptr (ClttsMatrix) x = matrix_random (13, 5 * 3, 1);
    g_autoptr (ClttsMatrix) weight = matrix_random (7, 3 * 10, 1);
    ClttsConvSpec spec = { CLTTS_CONV_STRIDED, as_array (weight, 7, 3, 10), .stride = 5,
      .padding = padding };
    ClttsTensor *y = cltts_plan_reshape (rig->plan, rig_input (rig, x, FALSE), 3);
    ClttsMatrix *actual = rig_run (rig,
        cltts_conv (rig->plan, y, cltts_conv_new (rig->weights, &spec), NULL), "strided conv", 0);

    x->length *= 5;
    x->channels /= 5;
    assert_close (actual, cltts_twin_conv (x, &spec, &(ClttsTwinOptions){ .slope = 1, .scale = 1 }),
        "strided conv");
  }
}

/* The ops whose only shape is a width. */
static void
test_light_ops (gconstpointer variant)
{
  g_autoptr (ClttsMatrix) x = matrix_random (5, 21, 9);
  g_autoptr (ClttsMatrix) y = matrix_random (5, 21, 1);
  g_autoptr (ClttsMatrix) v = matrix_random (10, 21, 1);
  g_autoptr (ClttsMatrix) a = matrix_random (1, 21, 9);
  g_autoptr (ClttsMatrix) b = matrix_random (1, 21, 1);
  g_autoptr (ClttsMatrix) dt = matrix_random (1, 1, 1);

  for (guint op = 0; op < 6; op++) {
    g_autoptr (Rig) rig = rig_new (open_variant (variant), 2, 0);
    ClttsTensor *in = rig_input (rig, x, TRUE), *out;
    ClttsMatrix *expected;

    rig->row.value[2] = op == 0 ? 0 : 2.5f;
    if (op <= 1) {
      out = cltts_voxcpm_select (rig->plan, 2, in, in, rig_input (rig, y, TRUE));
      expected = cltts_twin_select (op == 1, x, x, y);
    } else if (op == 2) {
      out = cltts_voxcpm_join (rig->plan,
          &(ClttsVoxcpmJoin){
              { [1] = in, [4] = rig_input (rig, v, TRUE) }, rig_input (rig, a, TRUE), 2, 5 });
      expected = cltts_twin_join (x, v, a);
    } else if (op == 3) {
      out = cltts_voxcpm_guided_step (
          rig->plan, in, rig_input (rig, v, TRUE), rig_input (rig, dt, TRUE), 2);
      expected = cltts_twin_guided_step (x, v, dt->values[0], 2.5);
    } else if (op == 4) {
      out = cltts_rms_norm (rig->plan, in,
          cltts_weights_upload_array (rig->weights, as_array (a, 21, 1, 1), 1), 0.5f);
      expected = cltts_twin_rms_norm (x, a, 0.5);
    } else {
      out = cltts_snake (rig->plan, in,
          cltts_snake_new (rig->weights, as_array (a, 21, 1, 1), as_array (b, 21, 1, 1),
              as_array (a, 21, 1, 1), 1e-9f));
      expected = cltts_twin_snake (x, a, b, a);
    }
    assert_close (rig_run (rig, out, "a light op", 0), expected, "a light op");
  }
}

/* The known answer for all-ones input that the Random123 library publishes. */
static void
test_philox (void)
{
  const guint32 expected[] = { 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd };
  guint32 counter[] = { G_MAXUINT32, G_MAXUINT32, G_MAXUINT32, G_MAXUINT32 };

  cltts_twin_philox (counter, (guint32[]){ G_MAXUINT32, G_MAXUINT32 });
  g_assert_cmpmem (counter, sizeof (counter), expected, sizeof (expected));
}

static gboolean
is_wanted (const Variant *variant, GTestDataFunc test)
{
  if (variant->kernels != CLTTS_KERNELS_CPU &&
      (test == test_integer_conv || test == test_integer_linear || test == test_integer_tiles))
    return FALSE;
  /* This one is slow, and only the GPU's kernels divide their loops. */
  if (test == test_longest_sentence && !variant->max_group_size)
    return FALSE;
  /* These compile many programs. */
  if (!g_test_thorough () &&
      (test == test_tiles || test == test_integer_tiles || variant->max_group_size))
    return FALSE;
  /* Tensor cores change only the matrix products. */
  return !variant->tensor_cores || test == test_linear || test == test_attention ||
      test == test_tiles;
}

int
main (int argc, char **argv)
{
  static const struct {
    const gchar *name;
    GTestDataFunc run;
  } ops[] = {
    { "conv", test_conv },
    { "conv-snake", test_conv_snake },
    { "fast-uncut", test_fast_uncut },
    { "layer-norm", test_layer_norm },
    { "relative-attention", test_relative_attention },
    { "gather", test_gather },
    { "sample", test_sample },
    { "spline", test_spline },
    { "strided-conv", test_strided_conv },
    { "linear", test_linear },
    { "attention", test_attention },
    { "integer-conv", test_integer_conv },
    { "integer-linear", test_integer_linear },
    { "integer-tiles", test_integer_tiles },
    { "tiles", test_tiles },
    { "light-ops", test_light_ops },
    { "instance-norm", test_instance_norm },
    { "centred-resampling", test_centred_resampling },
    { "lstm", test_lstm },
    { "longest-sentence", test_longest_sentence },
    { "encoder-ops", test_encoder_ops },
    { "harmonic-source", test_harmonic_source },
    { "stft", test_stft },
  };
  /* The same data unless told otherwise: by chance a lone output can cancel to
   * almost nothing, and its relative error then has no bound. */
  char seed[] = "--seed=R02S0123456789abcdef0123456789abcdef";
  char **words = g_newa (char *, argc + 2);
  int status;

  words[0] = argv[0];
  words[1] = seed;
  memcpy (words + 2, argv + 1, sizeof (char *) * argc++);
  g_test_init (&argc, &words, NULL);
  g_test_add_func ("/philox", test_philox);
  for (guint i = 0; i < N_VARIANTS; i++) {
    for (guint j = 0; j < G_N_ELEMENTS (ops); j++) {
      g_autofree gchar *path = g_strdup_printf ("/%s/%s", variants[i].name, ops[j].name);

      if (is_wanted (&variants[i], ops[j].run))
        g_test_add_data_func (path, &variants[i], ops[j].run);
    }
  }
  status = g_test_run ();
  for (guint i = 0; i < N_VARIANTS; i++)
    g_clear_pointer (&variants[i].device, cltts_device_unref);
  return status;
}
