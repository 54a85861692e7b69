/* Records a convolution in a plan: works out its result's time axis, and chooses a kernel. */
#include "opencl/device/tuning.h"
#include "opencl/ops/conv-private.h"
#include "opencl/ops/ops.h"

#define BLOCK CLTTS_CONV_BLOCK

/* The most positions of a GPU work-group. With more, few groups would fit in local memory. */
#define GPU_MOST_POSITIONS 64
/* The sentence length, in frames, that tile sizes assume in a plan that does not stream. */
#define USUAL_FRAMES 128
/* waveform.cl unrolls its taps. The published vocoders have 7. */
#define WAVEFORM_MOST_TAPS 31

typedef struct {
  ClttsPlan *plan;
  const ClttsConv *conv;
  const ClttsConvOptions *with;
  ClttsConvArgs args;
  ClttsTensor *x;
  ClttsTensor *y;
  gint extra_positions; /* that y has more than x */
  ClttsProducts products;
  const gchar *shape;
} Call;

#define TILED_ARGS(call) \
  CLTTS_TENSOR ((call)->y), CLTTS_TENSOR ((call)->x), CLTTS_TENSOR ((call)->with->row_bias), \
      CLTTS_TENSOR ((call)->with->residual), CLTTS_TENSOR ((call)->with->addend), \
      CLTTS_TENSOR ((call)->with->norm), CLTTS_TENSOR ((call)->y->moments), \
      CLTTS_BUFFER ((call)->conv->weights), CLTTS_BUFFER ((call)->with->input_snake), \
      CLTTS_VALUE ((call)->args)

static guint
halo (const ClttsConv *conv)
{
  return (conv->args.taps - 1) * conv->args.dilation;
}

static gdouble
count_flops (const ClttsConv *conv)
{
  return 2.0 * conv->inputs * cltts_conv_count_columns (conv) * conv->args.taps;
}

/* Returns: the most positions that one row has in one run */
static guint
count_positions (const Call *call)
{
  return cltts_plan_params (call->plan)->frames * call->y->view.rate + call->y->view.fixed;
}

static guint
choose (Call *call, const gchar *kernel, guint n_choices)
{
  const ClttsConv *conv = call->conv;
  g_autofree gchar *shape = g_strdup_printf ("%s %u by %u, %d taps by %d, %d points, %u positions",
      kernel, conv->inputs, cltts_conv_count_columns (conv), conv->args.taps, conv->args.dilation,
      call->args.points, count_positions (call));

  /* The moments are summed tile by tile, so a tuned tile would change the norm's rounding. */
  if (call->with->with_moments)
    return 0;
  call->shape = g_intern_string (shape);
  return cltts_tuning_choose (cltts_plan_device (call->plan)->tuning, shape, n_choices, 0);
}

/* Without these options the kernel is built with NORMS=0, which compiles faster. */
static gboolean
takes_part_in_norms (const ClttsConvOptions *with)
{
  return with->norm || with->input_snake || with->with_moments;
}

static void
launch_cpu (Call *call)
{
  const ClttsDevice *device = cltts_plan_device (call->plan);
  const ClttsConv *conv = call->conv;
  gboolean has_integers = conv->dot != CLTTS_DOT_NONE;
  const gchar *kernel = has_integers ? "conv-integer" : "conv-cpu";
  g_autofree gchar *defines = NULL;
  ClttsConvTasks tasks = { 0 };
  guint positions = count_positions (call), choice;

  /* Integer weights were packed in their form already. */
  if (!has_integers)
    call->args.points = MAX (cltts_conv_choose_points (device, conv, positions), 1);
  if (cltts_plan_streams (call->plan))
    cltts_plan_reads (call->plan, call->y, call->x,
        call->args.left + cltts_conv_lead (call->args) * call->args.dilation);
  choice = choose (call, kernel, cltts_conv_count_cpu_choices (device));
  if (!cltts_plan_expect (call->plan,
          cltts_conv_divide (call->plan, conv, positions, choice, &call->args, &tasks),
          "a convolution whose reach fits in local memory"))
    return;

  if (call->with->with_moments)
    cltts_plan_add_moments (call->plan, call->y, call->args.tile);
  defines = g_strdup_printf (
      "-DDOT=%u -DROWS=%u -DNORMS=%d", conv->dot, tasks.rows, takes_part_in_norms (call->with));
  cltts_plan_add_launch (call->plan,
      &(ClttsLaunch){
          .kernel = kernel,
          .has_integers = has_integers,
          .flops = count_flops (conv),
          .products = call->products,
          .shape = call->shape,
          .defines = defines,
          .group = { 1, 1 },
          .shares = TRUE,
          .is_divisible = !call->products.window,
          .args = { TILED_ARGS (call), CLTTS_TALLIES, CLTTS_LOCAL (tasks.input),
              CLTTS_LOCAL (tasks.sums), CLTTS_LOCAL (tasks.scratch),
              { has_integers ? CLTTS_ARG_LOCAL : CLTTS_ARG_END, NULL, tasks.scales } },
      });
}

/* Returns: the positions that one work-item computes. An integrated GPU's caches are slow, so there
 * a work-item takes as many as still leave every compute unit a work-group. A plan that does not
 * stream assumes USUAL_FRAMES, or the norm's rounding would depend on the plan's size. */
static guint
choose_gpu_rows (const Call *call, guint depth)
{
  const ClttsDeviceInfo *info = &cltts_plan_device (call->plan)->info;
  const ClttsView *view = &call->y->view;
  guint positions = cltts_plan_streams (call->plan)
      ? count_positions (call)
      : (guint) (USUAL_FRAMES * view->rate + view->fixed);
  guint across = CLTTS_DIV_UP (call->args.panels, call->conv->lanes);
  guint rows = MIN (GPU_MOST_POSITIONS / depth, info->has_few_registers ? 4 : 8);

  if (!info->is_gpu || !info->shares_host_memory)
    return 4;
  while (rows > 2 && across * CLTTS_DIV_UP (positions, depth * rows) < info->compute_units)
    rows /= 2;
  return rows;
}

static void
launch_gpu (Call *call)
{
  const ClttsDeviceInfo *info = &cltts_plan_device (call->plan)->info;
  guint lanes = call->conv->lanes,
        depth = MAX (cltts_plan_get_team (call->plan, "conv-gpu") / lanes, 1);
  /* The tuner's choices are 1, 2, 4 and 8 rows, rotated so that choice 0 is the default. */
  guint rows =
      1U << (g_bit_storage (choose_gpu_rows (call, depth)) - 1 + choose (call, "conv-gpu", 4)) % 4;
  gsize stage = (gsize) (depth * rows + halo (call->conv)) * (BLOCK + 4) * sizeof (gfloat);
  g_autofree gchar *defines = g_strdup_printf ("-DROWS=%u -DLANES=%u -DDEPTH=%u -DNORMS=%d", rows,
      lanes, depth, takes_part_in_norms (call->with));

  if (call->with->with_moments)
    cltts_plan_add_moments (call->plan, call->y, depth * rows);
  cltts_plan_expect (
      call->plan, stage <= info->local_memory, "a convolution whose reach fits in local memory");
  cltts_plan_add_launch (call->plan,
      &(ClttsLaunch){
          .kernel = "conv-gpu",
          .flops = count_flops (call->conv),
          .products = call->products,
          .shape = call->shape,
          .defines = defines,
          .lanes = call->args.panels,
          .group = { lanes, depth },
          .tile = rows,
          .is_divisible = !call->products.window,
          .args = { TILED_ARGS (call), CLTTS_LOCAL (stage) },
      });
}

static void
launch_waveform (Call *call)
{
  g_autofree gchar *defines =
      g_strdup_printf ("-DCHANNELS=%u -DTAPS=%d", call->conv->inputs, call->args.taps);

  cltts_plan_expect (call->plan, call->args.dilation == 1 && call->args.taps <= WAVEFORM_MOST_TAPS,
      "a short last convolution with no dilation");
  cltts_plan_add_launch (call->plan,
      &(ClttsLaunch){
          .kernel = "waveform",
          .defines = defines,
          .tile = cltts_plan_device (call->plan)->vector_width,
          .args = { CLTTS_TENSOR (call->y), CLTTS_TENSOR (call->x),
              CLTTS_BUFFER (call->conv->weights), CLTTS_VALUE (call->args) },
      });
}

static void
launch_depthwise (Call *call)
{
  const ClttsBuffer *weights = call->conv->weights, *snake = call->with->snake;
  guint tile = cltts_plan_light_tile (call->plan);
  g_autofree gchar *defines = g_strdup_printf ("-DTILE=%u -DSNAKE=%d", tile, snake != NULL);

  cltts_plan_expect (call->plan, !snake || snake->size == 4 * sizeof (gfloat) * call->conv->outputs,
      "an alpha for each channel");
  cltts_plan_add_launch (call->plan,
      &(ClttsLaunch){
          .kernel = "depthwise",
          .defines = defines,
          .across = call->y->view.channels,
          .tile = tile,
          .args = { CLTTS_TENSOR (call->y), CLTTS_TENSOR (call->x), CLTTS_BUFFER (weights),
              CLTTS_VALUE (call->args), CLTTS_BUFFER (snake) },
      });
}

static ClttsTensor *
launch_depthwise_transposed (Call *call)
{
  const ClttsConv *conv = call->conv;
  const ClttsView axis = { .rate = call->x->view.rate * (gint) conv->stride,
    .fixed = call->x->view.fixed * (gint) conv->stride };
  ClttsTensor *y = cltts_plan_temporary (call->plan, &axis, conv->outputs);

  cltts_plan_expect_whole (call->plan);
  cltts_plan_add_launch (call->plan,
      &(ClttsLaunch){
          .kernel = "depthwise-transposed",
          .across = conv->outputs,
          .args = { CLTTS_TENSOR (y), CLTTS_TENSOR (call->x), CLTTS_TENSOR (call->with->norm),
              CLTTS_BUFFER (conv->weights), CLTTS_BUFFER (call->with->input_snake),
              CLTTS_VALUE (call->args), CLTTS_VALUE (conv->stride), CLTTS_VALUE (conv->cut) },
      });
  return y;
}

/* Records the operands for CLBlast. Our own kernel is recorded too, in case CLBlast refuses. */
static void
offer_to_clblast (Call *call)
{
  const ClttsConvOptions *with = call->with;
  gint positions =
      (gint) (cltts_plan_params (call->plan)->frames * call->y->view.rate + halo (call->conv));
  ClttsTensor *window;

  if (!call->conv->matrices || with->rectify || with->row_bias || with->addend || with->into ||
      takes_part_in_norms (with) || call->args.scale != 1 || call->y->view.fixed)
    return;
  window =
      cltts_plan_temporary (call->plan, &(ClttsView){ .fixed = positions }, call->conv->inputs);
  cltts_plan_add_launch (call->plan,
      &(ClttsLaunch){ .kernel = "gemm-operands",
          .args = { CLTTS_TENSOR (window), CLTTS_TENSOR (call->y), CLTTS_TENSOR (call->x),
              CLTTS_TENSOR (with->residual), CLTTS_BUFFER (call->conv->weights),
              CLTTS_VALUE (call->args) } });
  call->products = (ClttsProducts){ .window = window,
    .weights = call->conv->matrices,
    .taps = call->args.taps,
    .dilation = call->args.dilation };
}

static gboolean
has_channels (const ClttsTensor *tensor, guint channels)
{
  return !tensor || (guint) tensor->view.channels == channels;
}

static gboolean
check (const Call *call)
{
  const ClttsConv *conv = call->conv;
  const ClttsConvOptions *with = call->with;
  const ClttsPlanParams *params = cltts_plan_params (call->plan);

  cltts_plan_expect (
      call->plan, has_channels (call->x, conv->inputs), "as many channels as a convolution takes");
  cltts_plan_expect (call->plan, (guint) conv->args.left <= halo (conv),
      "no more padding than a convolution reaches");
  cltts_plan_expect (call->plan,
      has_channels (with->norm, 2 * conv->inputs) &&
          (!with->input_snake || with->input_snake->size == 4 * sizeof (gfloat) * conv->inputs),
      "a norm and a snake as wide as a convolution's input");
  cltts_plan_expect (call->plan,
      !with->with_moments || conv->kind == CLTTS_CONV_PLAIN || conv->kind == CLTTS_CONV_STRIDED,
      "a plain convolution to gather moments");
  cltts_plan_expect (call->plan,
      !with->into ||
          (params->slots == 0 &&
              (guint) with->into->view.fixed >= params->frames * call->x->view.rate),
      "room for a whole sequence");
  return cltts_plan_expect (call->plan,
      has_channels (with->residual, conv->outputs) && has_channels (with->addend, conv->outputs) &&
          has_channels (with->into, conv->outputs) &&
          has_channels (with->row_bias, cltts_conv_count_columns (conv)),
      "operands as wide as a convolution's result");
}

/* In a stream the result lags, since a position needs its right context and its residuals. */
static ClttsTensor *
new_result (const Call *call)
{
  const ClttsConvOptions *with = call->with;
  ClttsView axis = call->x->view;
  ClttsTensor *y;

  cltts_plan_lengthen (call->plan, &axis, call->extra_positions);
  if (with->into) {
    y = cltts_plan_alias (call->plan, with->into);
    y->view.rate = axis.rate;
    y->view.fixed = axis.fixed;
    return y;
  }
  if (cltts_plan_streams (call->plan) && axis.rate > 0)
    axis.lag += (gint) halo (call->conv) - call->args.left;
  if (with->residual)
    axis.lag = MAX (axis.lag, with->residual->view.lag);
  if (with->addend)
    axis.lag = MAX (axis.lag, with->addend->view.lag);
  return cltts_plan_temporary (call->plan, &axis, call->conv->outputs);
}

/* Finishes a transposed convolution: reshapes each position of the result into `stride` narrower
 * ones, and drops the first `cut`. In a stream, that makes the result lag by `cut` more. */
static ClttsTensor *
spread (const Call *call)
{
  ClttsTensor *fine = cltts_plan_alias (call->plan, call->y);
  gint stride = (gint) call->conv->stride, cut = (gint) call->conv->cut;

  fine->view.channels /= stride;
  fine->view.stride /= stride;
  fine->view.rate *= stride;
  fine->view.fixed = call->x->view.fixed * stride;
  if (!cltts_plan_streams (call->plan)) {
    fine->view.offset += cut * fine->view.stride;
    return fine;
  }
  fine->view.lag = fine->view.lag * stride + cut;
  fine->view.lead = cut;
  call->y->view.tail = CLTTS_DIV_UP (cut, stride);
  return fine;
}

/* Prepares a strided convolution: reshapes every `stride` positions of the input into one. An
 * incomplete last group is padded and read, but gives no output position. */
static void
group_positions (Call *call)
{
  guint stride = call->conv->stride,
        left_over = (call->x->view.fixed + call->x->view.tail) % stride;

  if (left_over > 0) {
    call->x = cltts_pad (call->plan, call->x, 0, stride - left_over);
    call->extra_positions = -1;
  }
  call->x = cltts_plan_reshape (call->plan, call->x, call->x->view.channels * stride);
}

ClttsTensor *
cltts_conv (ClttsPlan *plan, ClttsTensor *x, const ClttsConv *conv, const ClttsConvOptions *options)
{
  static const ClttsConvOptions none;
  Call call = { .plan = plan, .conv = conv, .with = options ? options : &none, .x = x };

  if (!cltts_plan_expect (plan, conv != NULL, "a convolution's weights") || !conv)
    return x;
  if (conv->kind == CLTTS_CONV_STRIDED)
    group_positions (&call);
  if (conv->kind == CLTTS_CONV_TRANSPOSED && !cltts_plan_streams (plan))
    call.extra_positions = (gint) CLTTS_DIV_UP (conv->cut, conv->stride);
  if (!check (&call))
    return x;

  call.args = conv->args;
  call.args.slope = call.with->rectify ? call.with->slope : 1;
  call.args.scale = call.with->scale != 0 ? call.with->scale : 1;
  call.args.has_snake = call.with->input_snake != NULL;
  if (conv->kind == CLTTS_CONV_DEPTHWISE_TRANSPOSED)
    return launch_depthwise_transposed (&call);

  call.y = new_result (&call);
  if (call.extra_positions == 0 || cltts_plan_streams (plan))
    cltts_plan_reads (plan, call.y, call.x, call.args.left);
  cltts_plan_reads (plan, call.y, call.with->residual, 0);
  cltts_plan_reads (plan, call.y, call.with->addend, 0);
  offer_to_clblast (&call);

  if (conv->kind == CLTTS_CONV_DEPTHWISE)
    launch_depthwise (&call);
  else if (conv->kind == CLTTS_CONV_WAVEFORM)
    launch_waveform (&call);
  else if (conv->dot == CLTTS_DOT_NONE && cltts_plan_device (plan)->kernels == CLTTS_KERNELS_GPU)
    launch_gpu (&call);
  else
    launch_cpu (&call);
  if (call.with->snake && conv->kind != CLTTS_CONV_DEPTHWISE)
    return cltts_snake (plan, call.y, call.with->snake);
  return conv->kind == CLTTS_CONV_TRANSPOSED ? spread (&call) : call.y;
}
