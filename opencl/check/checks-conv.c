/* The self-tests of the convolutions, and of the ops that are fused into them. */
#include <math.h>

#include "opencl/check/trial.h"

#define SLOPE 0.1f
#define EPSILON 1e-5f

static const ClttsTwinOptions no_options = { .slope = 1, .scale = 1 };

static guint
choose_length (const ClttsTrial *trial)
{
  return trial->is_large ? 2048 : 75;
}

static guint
choose_channels (const ClttsTrial *trial)
{
  return trial->is_large ? 128 : 37;
}

/* A centred convolution whose results are about as large as its inputs. */
static ClttsConvSpec
make_spec (ClttsTrial *trial, ClttsConvKind kind, guint outputs, guint inputs, guint taps)
{
  const ClttsMatrix *weight =
      cltts_trial_random (trial, outputs, inputs * taps, 2 / sqrt (inputs * taps));

  return (ClttsConvSpec){ .kind = kind,
    .weight = cltts_matrix_as_taps (weight, taps),
    .bias = cltts_matrix_as_vector (cltts_trial_random (trial, 1, outputs, 1)),
    .dilation = kind == CLTTS_CONV_WAVEFORM ? 1 : 2,
    .padding = taps - 1,
    .fast = TRUE };
}

static ClttsTensor *
convolve (
    ClttsTrial *trial, ClttsTensor *x, const ClttsConvSpec *spec, const ClttsConvOptions *options)
{
  return cltts_conv (trial->plan, x, cltts_conv_new (trial->weights, spec), options);
}

/* The small trial streams, so that the history between runs is checked too. */
void
cltts_check_conv (ClttsTrial *trial, guint unused)
{
  guint length = choose_length (trial), channels = choose_channels (trial);
  const ClttsMatrix *x = cltts_trial_random (trial, length, channels, 1);
  ClttsConvSpec spec = make_spec (trial, CLTTS_CONV_PLAIN, channels, channels, 5);
  ClttsTensor *input, *y;

  cltts_trial_begin (trial, length, !trial->is_large);
  spec.allows_integers = TRUE;
  input = cltts_trial_input (trial, x);
  y = convolve (trial, input, &spec,
      CLTTS_WITH (.rectify = TRUE, .slope = SLOPE, .residual = input, .scale = 0.5f));
  cltts_trial_check (trial, y,
      cltts_twin_conv (
          x, &spec, &(ClttsTwinOptions){ .slope = SLOPE, .residual = x, .scale = 0.5 }));
}

/* With so few outputs a GPU uses other tiles. On a CPU, this check covers the float kernel. */
void
cltts_check_gated_conv (ClttsTrial *trial, guint unused)
{
  guint length = choose_length (trial), channels = choose_channels (trial);
  guint columns = trial->is_large ? channels : 26;
  const ClttsMatrix *x = cltts_trial_random (trial, length, channels, 1);
  const ClttsMatrix *row_bias = cltts_trial_random (trial, 1, columns, 1);
  const ClttsConvSpec spec = make_spec (trial, CLTTS_CONV_GATED, columns, channels, 3);
  ClttsTensor *input, *y;

  cltts_trial_begin (trial, length, FALSE);
  input = cltts_trial_input (trial, x);
  y = convolve (
      trial, input, &spec, CLTTS_WITH (.row_bias = cltts_trial_fixed_input (trial, row_bias)));
  cltts_trial_check (trial, y,
      cltts_twin_conv (
          x, &spec, &(ClttsTwinOptions){ .slope = 1, .row_bias = row_bias, .scale = 1 }));
}

/* On a GPU, CLBlast computes this convolution. */
void
cltts_check_large_conv (ClttsTrial *trial, guint unused)
{
  guint length = choose_length (trial), channels = choose_channels (trial);
  const ClttsMatrix *x = cltts_trial_random (trial, length, channels, 1);
  ClttsConvSpec spec = make_spec (trial, CLTTS_CONV_PLAIN, channels, channels, 3);
  ClttsTensor *y;

  cltts_trial_begin (trial, length, FALSE);
  spec.large = TRUE;
  y = convolve (trial, cltts_trial_input (trial, x), &spec, NULL);
  cltts_trial_check (trial, y, cltts_twin_conv (x, &spec, &no_options));
}

/* A snake's weights, for the device and for its twin. */
typedef struct {
  const ClttsBuffer *packed;
  const ClttsMatrix *alpha;
  ClttsMatrix *scale, *bias;
} Snake;

static Snake
make_snake (ClttsTrial *trial, guint channels, gboolean is_affine)
{
  Snake snake = { .alpha = cltts_trial_random (trial, 1, channels, 2) };

  snake.scale = cltts_trial_random (trial, 1, channels, 1);
  snake.bias = cltts_trial_random (trial, 1, channels, 1);
  for (guint c = 0; !is_affine && c < channels; c++) {
    snake.scale->values[c] = 1;
    snake.bias->values[c] = 0;
  }
  snake.packed = cltts_snake_new (trial->weights, cltts_matrix_as_vector (snake.alpha),
      cltts_matrix_as_vector (snake.scale), cltts_matrix_as_vector (snake.bias), 1e-9f);
  return snake;
}

/* @x: (transfer full). Returns: (transfer full) */
static ClttsMatrix *
apply_snake (const Snake *snake, ClttsMatrix *x)
{
  g_autoptr (ClttsMatrix) own = x;

  return cltts_twin_snake (own, snake->alpha, snake->scale, snake->bias);
}

/* The first norm measures its input. The second gets its moments from the convolution before it. */
void
cltts_check_normed_conv (ClttsTrial *trial, guint unused)
{
  guint length = choose_length (trial), channels = choose_channels (trial);
  const ClttsMatrix *x = cltts_trial_random (trial, length, channels, 1);
  const ClttsMatrix *affine = cltts_trial_random (trial, 1, 2 * channels, 1);
  ClttsConvSpec spec = make_spec (trial, CLTTS_CONV_PLAIN, channels, channels, 3);
  const Snake snake = make_snake (trial, channels, FALSE);
  ClttsPlan *plan = cltts_trial_begin (trial, length, FALSE);
  ClttsTensor *y = cltts_trial_input (trial, x);
  ClttsTensor *norm_weights = cltts_trial_fixed_input (trial, affine);
  ClttsMatrix *expected = NULL;

  spec.allows_integers = TRUE;
  for (guint layer = 0; layer < 2; layer++) {
    g_autoptr (ClttsMatrix) before = expected;
    g_autoptr (ClttsMatrix) activated =
        apply_snake (&snake, cltts_twin_instance_norm (before ? before : x, affine, EPSILON));

    expected = cltts_twin_conv (activated, &spec, &no_options);
    y = convolve (trial, y, &spec,
        CLTTS_WITH (.norm = cltts_instance_norm (plan, y, norm_weights, EPSILON),
            .input_snake = snake.packed, .with_moments = layer == 0));
  }
  cltts_trial_check (trial, y, expected);
}

void
cltts_check_depthwise (ClttsTrial *trial, guint with_snake)
{
  guint length = choose_length (trial), channels = choose_channels (trial);
  const ClttsMatrix *x = cltts_trial_random (trial, length, channels, 1);
  const ClttsConvSpec spec = make_spec (trial, CLTTS_CONV_DEPTHWISE, channels, 1, 3);
  const Snake snake = make_snake (trial, channels, TRUE);
  ClttsMatrix *sums = cltts_twin_conv (x, &spec, &no_options);
  ClttsTensor *y;

  cltts_trial_begin (trial, length, FALSE);
  y = convolve (trial, cltts_trial_input (trial, x), &spec,
      CLTTS_WITH (.snake = with_snake ? snake.packed : NULL));
  cltts_trial_check (trial, y, with_snake ? apply_snake (&snake, sums) : sums);
}

void
cltts_check_depthwise_transposed (ClttsTrial *trial, guint unused)
{
  guint length = choose_length (trial) / 4, channels = choose_channels (trial);
  const ClttsMatrix *x = cltts_trial_random (trial, length, channels, 1);
  ClttsConvSpec spec = make_spec (trial, CLTTS_CONV_DEPTHWISE_TRANSPOSED, channels, 1, 3);
  ClttsTensor *y;

  cltts_trial_begin (trial, length, FALSE);
  spec.dilation = 1;
  spec.stride = 2;
  spec.padding = 1;
  y = convolve (trial, cltts_trial_input (trial, x), &spec, NULL);
  cltts_trial_check (trial, y, cltts_twin_conv (x, &spec, &no_options));
}

void
cltts_check_waveform (ClttsTrial *trial, guint channels)
{
  guint length = 4 * choose_length (trial) + 1;
  const ClttsMatrix *x = cltts_trial_random (trial, length, channels, 1);
  const ClttsConvSpec spec = make_spec (trial, CLTTS_CONV_WAVEFORM, 1, channels, 7);
  ClttsTensor *y;

  cltts_trial_begin (trial, length, FALSE);
  y = convolve (
      trial, cltts_trial_input (trial, x), &spec, CLTTS_WITH (.rectify = TRUE, .slope = SLOPE));
  cltts_trial_check (
      trial, y, cltts_twin_conv (x, &spec, &(ClttsTwinOptions){ .slope = SLOPE, .scale = 1 }));
}

void
cltts_check_snake (ClttsTrial *trial, guint unused)
{
  guint length = choose_length (trial), channels = choose_channels (trial);
  const ClttsMatrix *x = cltts_trial_random (trial, length, channels, 9);
  const Snake snake = make_snake (trial, channels, TRUE);
  ClttsPlan *plan = cltts_trial_begin (trial, length, FALSE);
  ClttsTensor *y = cltts_snake (plan, cltts_trial_input (trial, x), snake.packed);

  cltts_trial_check (trial, y, cltts_twin_snake (x, snake.alpha, snake.scale, snake.bias));
}
