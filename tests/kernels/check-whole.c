/* Checks the ops that need a whole sequence or look ahead in it, and runs that go in slices. */
#include <math.h>

#include "tests/kernels/check.h"

#define EPSILON 1e-5f

static guint
choose_length (ClttsDevice *device, guint length)
{
  return is_simulated (device) ? length % 23 + 2 : length;
}

typedef struct {
  guint length, channels, taps, dilation;
  gboolean with_snake;
} NormCase;

typedef struct {
  ClttsMatrix *x, *affine, *alpha, *weight;
  ClttsConvSpec spec;
} NormData;

/* Two convolutions with a norm before each. The first norm has to measure its input, and the
 * second gets its moments from the convolution before it. */
static ClttsMatrix *
run_norms (ClttsDevice *device, const NormCase *c, const NormData *data, gboolean is_sliced)
{
  g_autoptr (Rig) rig = rig_new (device, data->x->length, 0);
  const ClttsConv *conv = cltts_conv_new (rig->weights, &data->spec);
  const ClttsBuffer *snake = cltts_snake_new (rig->weights,
      as_array (data->alpha, 1, c->channels, 1), (ClttsArray){ 0 }, (ClttsArray){ 0 }, 0);
  ClttsTensor *x = rig_input (rig, data->x, FALSE), *affine = rig_input (rig, data->affine, TRUE);

  rig->is_sliced = is_sliced;
  for (guint i = 0; i < 2; i++)
    x = cltts_conv (rig->plan, x, conv,
        CLTTS_WITH (.norm = cltts_instance_norm (rig->plan, x, affine, EPSILON),
            .input_snake = c->with_snake ? snake : NULL, .rectify = !c->with_snake, .slope = 0.2f,
            .with_moments = i == 0));
  return rig_run (rig, x, "norms and convolutions",
      4.0 * (gdouble) cltts_array_count (&data->spec.weight) * data->x->length);
}

static ClttsMatrix *
twin_normed_conv (const ClttsMatrix *x, const NormCase *c, const NormData *data)
{
  g_autoptr (ClttsMatrix) normed = cltts_twin_instance_norm (x, data->affine, EPSILON);
  g_autoptr (ClttsMatrix) ones = cltts_matrix_new (c->channels, 1);
  g_autoptr (ClttsMatrix) zeros = cltts_matrix_new (c->channels, 1);
  g_autoptr (ClttsMatrix) snaked = NULL;

  if (!c->with_snake)
    return cltts_twin_conv (normed, &data->spec, &(ClttsTwinOptions){ .slope = 0.2, .scale = 1 });
  for (guint i = 0; i < c->channels; i++)
    ones->values[i] = 1;
  snaked = cltts_twin_snake (normed, data->alpha, ones, zeros);
  return cltts_twin_conv (snaked, &data->spec, &(ClttsTwinOptions){ .slope = 1, .scale = 1 });
}

static void
check_norms (ClttsDevice *device, const NormCase *c)
{
  guint length = choose_length (device, c->length), fan_in = c->channels * c->taps;
  g_autoptr (ClttsMatrix) x = matrix_random (length, c->channels, 1);
  g_autoptr (ClttsMatrix) affine = matrix_random (1, 2 * c->channels, 1);
  g_autoptr (ClttsMatrix) alpha = matrix_random (c->channels, 1, 2);
  g_autoptr (ClttsMatrix) weight = matrix_random (c->channels, fan_in, 2 / sqrt (fan_in));
  const NormData data = { x, affine, alpha, weight,
    { .weight = as_array (weight, c->channels, c->channels, c->taps),
        .dilation = c->dilation,
        .padding = c->taps / 2 * c->dilation,
        .fast = TRUE } };
  g_autoptr (ClttsMatrix) middle = NULL;
  g_autoptr (ClttsMatrix) sliced = NULL;
  ClttsMatrix *whole;

  /* A sum of plain squares would lose this channel's variance. */
  for (guint p = 0; p < length; p++)
    CLTTS_AT (x, p, 0) += 20;
  alpha->values[1] = 1e-4f;
  middle = twin_normed_conv (x, c, &data);
  whole = run_norms (device, c, &data, FALSE);
  sliced = run_norms (device, c, &data, TRUE);
  g_assert_cmpmem (sliced->values, sizeof (gfloat) * length * c->channels, whole->values,
      sizeof (gfloat) * length * c->channels);
  assert_close (whole, twin_normed_conv (middle, c, &data), "norms and convolutions");
}

void
test_instance_norm (gconstpointer variant)
{
  static const NormCase odd[] = {
    { .length = 9, .channels = 19, .taps = 3, .dilation = 1 },
    { .length = 1013, .channels = 37, .taps = 7, .dilation = 3, .with_snake = TRUE },
    { .length = 401, .channels = 32, .taps = 11, .dilation = 5, .with_snake = TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (odd); i++)
    check_norms (open_variant (variant), &odd[i]);
}

/* Each case runs over the whole sequence, and then as a stream if it can. */
void
test_centred_resampling (gconstpointer variant)
{
  enum { LENGTH = 29, CHANNELS = 19 };
  static const struct {
    ClttsConvKind kind;
    guint taps, stride, padding;
  } cases[] = {
    { CLTTS_CONV_TRANSPOSED, 20, 10, 5 },
    { CLTTS_CONV_TRANSPOSED, 11, 5, 3 },
    { CLTTS_CONV_DEPTHWISE_TRANSPOSED, 3, 2, 1 },
    { CLTTS_CONV_STRIDED, 8, 4, 2 },
    { CLTTS_CONV_STRIDED, 3, 2, 1 },
  };

  for (guint n = 0; n < 2 * G_N_ELEMENTS (cases); n++) {
    guint i = n / 2, chunk = n % 2 && cases[i].kind != CLTTS_CONV_DEPTHWISE_TRANSPOSED ? 5 : 0;
    gboolean is_strided = cases[i].kind == CLTTS_CONV_STRIDED;
    guint fan_in = cases[i].kind == CLTTS_CONV_DEPTHWISE_TRANSPOSED ? 1 : CHANNELS;
    guint rate = is_strided ? cases[i].stride : 1;
    g_autoptr (Rig) rig = rig_new (open_variant (variant), LENGTH, chunk);
    g_autoptr (ClttsMatrix) frames = matrix_random (LENGTH, rate * CHANNELS, 1);
    g_autoptr (ClttsMatrix) x = cltts_matrix_new (LENGTH * rate, CHANNELS);
    g_autoptr (ClttsMatrix) weight = matrix_random (CHANNELS, fan_in * cases[i].taps, 1);
    const ClttsConvSpec spec = { .kind = cases[i].kind,
      .weight = as_array (weight, CHANNELS, fan_in, cases[i].taps),
      .stride = cases[i].stride,
      .padding = cases[i].padding };
    /* The one position more is left over by a strided convolution, which still reads it. A stream
     * gets it at the end, since a strided convolution cannot take an input that lags. */
    guint mirrored = is_strided && !chunk, zeros = is_strided && chunk;
    g_autoptr (ClttsMatrix) longer = NULL;
    ClttsTensor *y = cltts_plan_reshape (rig->plan, rig_input (rig, frames, FALSE), CHANNELS);

    memcpy (x->values, frames->values, sizeof (gfloat) * x->length * CHANNELS);
    longer = cltts_twin_pad (x, mirrored, zeros);
    y = cltts_conv (rig->plan, cltts_pad (rig->plan, y, mirrored, zeros),
        cltts_conv_new (rig->weights, &spec), CLTTS_WITH (.rectify = TRUE, .slope = 0.2f));
    assert_close (rig_run (rig, cltts_pad (rig->plan, y, 0, 0), "resampling", 0),
        cltts_twin_conv (longer, &spec, &(ClttsTwinOptions){ .slope = 0.2, .scale = 1 }),
        "resampling");
  }
}

void
test_lstm (gconstpointer variant)
{
  for (guint hidden = 3; hidden < 50; hidden = 12 * hidden + 1) {
    guint length = is_simulated (open_variant (variant)) ? 34 : 71;
    g_autoptr (Rig) rig = rig_new (open_variant (variant), length, 0);
    g_autoptr (ClttsMatrix) gates = matrix_random (length, 8 * hidden, 3);
    g_autoptr (ClttsMatrix) recurrent = matrix_random (8 * hidden, hidden, 2 / sqrt (hidden));
    const ClttsLstm *lstm =
        cltts_lstm_new (rig->weights, as_array (recurrent, 2, 4 * hidden, hidden));
    ClttsTensor *y = cltts_lstm (rig->plan, rig_input (rig, gates, FALSE), lstm);

    assert_close (rig_run (rig, y, "LSTM", 0), cltts_twin_lstm (gates, recurrent), "LSTM");
  }
}

static ClttsMatrix *
concatenate (const ClttsMatrix *first, const ClttsMatrix *second)
{
  ClttsMatrix *y = cltts_matrix_new (first->length, first->channels + second->channels);

  for (guint p = 0; p < y->length; p++) {
    for (guint c = 0; c < y->channels; c++)
      CLTTS_AT (y, p, c) =
          c < first->channels ? CLTTS_AT (first, p, c) : CLTTS_AT (second, p, c - first->channels);
  }
  return y;
}

/* The longest sum of any published model is that of a convolution in VoxCPM's encoder. */
static void
check_longest_sum (ClttsDevice *device)
{
  enum { LENGTH = 3, OUTPUTS = 4, TAPS = 16 };
  guint inputs = is_simulated (device) ? 5 : 1024;
  g_autoptr (Rig) rig = rig_new (device, LENGTH, 0);
  g_autoptr (ClttsMatrix) x = matrix_random (LENGTH, inputs, 1);
  g_autoptr (ClttsMatrix) weight = matrix_random (OUTPUTS, inputs * TAPS, 1);
  const ClttsConvSpec spec = {
    .weight = as_array (weight, OUTPUTS, inputs, TAPS), .dilation = 1, .padding = TAPS - 1
  };
  ClttsTensor *y =
      cltts_conv (rig->plan, rig_input (rig, x, FALSE), cltts_conv_new (rig->weights, &spec), NULL);

  assert_close (rig_run (rig, y, "convolution", 0),
      cltts_twin_conv (x, &spec, &(ClttsTwinOptions){ .slope = 1, .scale = 1 }), "convolution");
}

/* Mesa's llvmpipe ends a work-item's loops after 65,535 rounds. In one launch, the LSTM would reach
 * that at 250 frames. The other ops have the longest inputs that a model allows. */
void
test_longest_sentence (gconstpointer variant)
{
  enum { FRAMES = 300, HIDDEN = 256, IDS = 1024, HEAD = 96, VOCODER_POSITIONS = 2048 * 120 };
  ClttsDevice *device = open_variant (variant);
  guint frames = choose_length (device, FRAMES), ids = choose_length (device, IDS);
  guint hidden = is_simulated (device) ? 5 : HIDDEN;
  g_autoptr (Rig) recurrence = rig_new (device, frames, 0);
  g_autoptr (Rig) attention = rig_new (device, ids, 0);
  g_autoptr (ClttsMatrix) gates = matrix_random (frames, 8 * hidden, 3);
  g_autoptr (ClttsMatrix) recurrent = matrix_random (8 * hidden, hidden, 2 / sqrt (hidden));
  g_autoptr (ClttsMatrix) x = matrix_random (ids, HEAD, 1);
  g_autoptr (ClttsMatrix) no_offsets = cltts_matrix_new (1, HEAD);
  ClttsTensor *y = cltts_lstm (recurrence->plan, rig_input (recurrence, gates, FALSE),
      cltts_lstm_new (recurrence->weights, as_array (recurrent, 2, 4 * hidden, hidden)));
  ClttsTensor *q = rig_input (attention, x, FALSE);

  recurrence->is_sliced = !is_simulated (device);
  assert_close (rig_run (recurrence, y, "LSTM", 0), cltts_twin_lstm (gates, recurrent), "LSTM");
  assert_close (
      rig_run (attention, cltts_self_attention (attention->plan, q, q, q, HEAD), "attention", 0),
      cltts_twin_relative_attention (x, x, x, no_offsets, no_offsets), "attention");
  check_norms (
      device, &(NormCase){ .length = VOCODER_POSITIONS, .channels = 4, .taps = 1, .dilation = 1 });
  check_longest_sum (device);
}

/* The small ops around an ALBERT layer, in one chain. */
void
test_encoder_ops (gconstpointer variant)
{
  enum { LENGTH = 21, WIDTH = 57, HEAD = 19, FIRST_PART = 22 };
  g_autoptr (Rig) rig = rig_new (open_variant (variant), LENGTH, 0);
  g_autoptr (ClttsMatrix) first = matrix_random (LENGTH, FIRST_PART, 12);
  g_autoptr (ClttsMatrix) second = matrix_random (LENGTH, WIDTH - FIRST_PART, 2);
  g_autoptr (ClttsMatrix) gamma = matrix_random (1, WIDTH, 2);
  g_autoptr (ClttsMatrix) beta = matrix_random (1, WIDTH, 1);
  g_autoptr (ClttsMatrix) affine = concatenate (gamma, beta);
  g_autoptr (ClttsMatrix) joined = concatenate (first, second);
  g_autoptr (ClttsMatrix) activated = cltts_twin_gelu (joined);
  g_autoptr (ClttsMatrix) normed =
      cltts_twin_layer_norm (activated, gamma, beta, EPSILON, FALSE, NULL);
  g_autoptr (ClttsMatrix) no_offsets = cltts_matrix_new (1, HEAD);
  ClttsTensor *parts[2], *x, *q;

  parts[0] = rig_input (rig, first, FALSE);
  parts[1] = rig_input (rig, second, FALSE);
  x = cltts_gelu (rig->plan, cltts_concatenate (rig->plan, parts, 2));
  q = cltts_adaptive_layer_norm (rig->plan, x, rig_input (rig, affine, TRUE), EPSILON);
  assert_close (rig_run (rig, cltts_self_attention (rig->plan, q, q, x, HEAD), "encoder ops", 0),
      cltts_twin_relative_attention (normed, normed, activated, no_offsets, no_offsets),
      "encoder ops");
}

void
test_harmonic_source (gconstpointer variant)
{
  guint length = choose_length (open_variant (variant), 83);
  g_autoptr (Rig) rig = rig_new (open_variant (variant), length, 0);
  g_autoptr (ClttsMatrix) pitch = matrix_random (length, 1, 200);
  g_autoptr (ClttsMatrix) mix = matrix_random (7, 1, 2);
  const ClttsHarmonicSourceSpec spec = { .mix = as_array (mix, 7, 1, 1),
    .bias = 0.1f,
    .sample_rate = 24000,
    .samples = 30,
    .amplitude = 0.1f,
    .least_pitch = 10,
    .voiced_noise = 0.03f,
    .unvoiced_noise = 0.1f };
  ClttsTensor *y = cltts_harmonic_source (
      rig->plan, rig_input (rig, pitch, FALSE), cltts_harmonic_source_new (rig->weights, &spec), 1);

  /* Some values stay unvoiced, and a few negative. */
  for (guint p = 0; p < length; p++)
    pitch->values[p] += 150;
  rig->row.key[0] = g_test_rand_int ();
  rig->row.key[1] = g_test_rand_int ();
  rig->row.value[1] = 0.7f;
  /* Each pitch is rounded to a float once it is divided by the sample rate. That error, of 3e-8
   * in a cycle or so, is multiplied by the harmonic and adds up over the sequence. */
  assert_within (rig_run (rig, y, "source", 0),
      cltts_twin_harmonic_source (pitch, &spec, &rig->row, 1), 3e-5, "source");
}

void
test_stft (gconstpointer variant)
{
  enum { LENGTH = 11, HOPS = 3 };
  static const guint shapes[][2] = { { 20, 5 }, { 14, 4 }, { 38, 7 } };

  /* For each shape: the forward transform, the inverse one, and the inverse one as a stream. */
  for (guint i = 0; i < 3 * G_N_ELEMENTS (shapes); i++) {
    gboolean is_inverse = i % 3 > 0;
    guint size = shapes[i / 3][0], hop = shapes[i / 3][1], channels = is_inverse ? size + 2 : 1;
    guint rate = is_inverse ? HOPS : HOPS * hop;
    g_autoptr (Rig) rig = rig_new (open_variant (variant), LENGTH, i % 3 == 2 ? 3 : 0);
    g_autoptr (ClttsMatrix) frames = matrix_random (LENGTH, rate * channels, 3);
    g_autoptr (ClttsMatrix) x = cltts_matrix_new (LENGTH * rate, channels);
    g_autoptr (ClttsMatrix) longer = NULL;
    const ClttsStft *stft = cltts_stft_new (rig->weights, size, hop);
    ClttsTensor *in = cltts_plan_reshape (rig->plan, rig_input (rig, frames, FALSE), channels);
    ClttsMatrix *actual, *expected;

    memcpy (x->values, frames->values, sizeof (gfloat) * x->length * channels);
    longer = cltts_twin_pad (x, 1, 0);
    actual = rig_run (rig,
        is_inverse ? cltts_inverse_stft (rig->plan, cltts_pad (rig->plan, in, 1, 0), stft)
                   : cltts_stft (rig->plan, in, stft),
        "STFT", 0);
    expected = is_inverse ? cltts_twin_inverse_stft (longer, hop) : cltts_twin_stft (x, size, hop);

    /* The first frame is its own mirror image, so it is real, and rounding picks the sign of pi. */
    for (guint c = 0; !is_inverse && c < expected->channels; c++) {
      CLTTS_AT (actual, 0, c) = fabsf (CLTTS_AT (actual, 0, c));
      CLTTS_AT (expected, 0, c) = fabsf (CLTTS_AT (expected, 0, c));
    }
    assert_close (actual, expected, is_inverse ? "inverse STFT" : "STFT");
  }
}
