/* Finds a VITS network's weights in its ONNX graph, and checks their shapes.
 *
 * Most keep their PyTorch names. Those that the exporter folded have numbers
 * for names, and are found by the graph's edges. */
#include <math.h>

#include "src/error.h"
#include "src/formats/reader.h"
#include "src/models/host-matrix.h"
#include "src/models/piper/network.h"

#define EPSILON 1e-5f
#define ANY CLTTS_ANY
/* Far above any voice, and low enough that no position overflows. */
#define MAX_REACH 1024
#define MAX_HOP 4096
#define GELU_FACTOR 0.5f
/* The most nodes between a GELU's factor and its result. */
#define GELU_DEPTH 4

typedef struct {
  ClttsReader *reader;
  const ClttsOnnx *onnx;
  ClttsWeights *weights;
  ClttsPiperNetwork *network;
} Reader;

#define name_of(r, ...) cltts_reader_name ((r)->reader, __VA_ARGS__)
#define require(r, ...) cltts_reader_require ((r)->reader, __VA_ARGS__)
#define check_shape(r, ...) cltts_reader_check ((r)->reader, __VA_ARGS__)
#define has(r, ...) cltts_reader_has ((r)->reader, __VA_ARGS__)
#define read_array(r, ...) cltts_reader_get ((r)->reader, __VA_ARGS__)
#define count(r, ...) cltts_reader_count ((r)->reader, __VA_ARGS__)
#define count_layers(r, prefix, suffix) count (r, prefix, 0, 1, suffix, CLTTS_PIPER_MAX_LAYERS)

/* Weight norm leaves the flow's weights nameless, beside their named biases.
 * Elsewhere a nameless weight is one that a simplifier has rescaled, and only read_after_gelu()
 * knows by how much. */
static const ClttsOnnxNode *
find_conv (Reader *r, const gchar *op, const gchar *prefix)
{
  const ClttsOnnxNode *node =
      cltts_onnx_find_consumer (r->onnx, op, 1, name_of (r, "%s.weight", prefix));

  if (!node && (g_str_has_prefix (prefix, "flow.") || strstr (prefix, ".convs_1x1.")))
    node = cltts_onnx_find_consumer (r->onnx, op, 2, name_of (r, "%s.bias", prefix));
  return node;
}

static ClttsConvSpec
find_spec (Reader *r, const gchar *prefix, ClttsConvKind kind, guint outputs, guint inputs)
{
  gboolean transposed = kind == CLTTS_CONV_TRANSPOSED;
  const ClttsOnnxNode *node = find_conv (r, transposed ? "ConvTranspose" : "Conv", prefix);
  const gchar *name = name_of (r, "%s.weight", prefix);
  ClttsConvSpec spec = { .kind = kind };
  guint64 taps, reach;

  if (!require (r, node != NULL, name, "is missing") || !node)
    return spec;
  spec.weight = check_shape (r, cltts_onnx_get_array (r->onnx, node->inputs[1]), name,
      transposed ? inputs : outputs, transposed ? outputs : inputs, ANY);
  if (*node->inputs[2])
    spec.bias = check_shape (r, cltts_onnx_get_array (r->onnx, node->inputs[2]),
        name_of (r, "%s.bias", prefix), spec.weight.size[transposed], 1, 1);

  taps = spec.weight.size[2];
  reach = (taps - 1) * MIN (node->dilation, MAX_REACH + 1);
  if (transposed) {
    require (r,
        node->stride > 0 && node->stride <= taps && taps <= MAX_REACH &&
            node->padding * 2 == taps - node->stride && node->padding < taps && reach == taps - 1,
        name, "does not upsample by a whole factor");
    spec.stride = node->stride;
    spec.padding = node->padding;
  } else {
    /* With no padding of its own, it follows a Pad node. */
    require (r,
        node->stride == 1 && node->dilation > 0 && reach <= MAX_REACH &&
            (node->padding == reach / 2 || node->padding == 0),
        name, "is not a centred convolution");
    spec.dilation = taps > 1 ? node->dilation : 1;
    spec.padding = reach / 2;
  }
  return spec;
}

/* @rate: how often it runs for each frame of audio, or 0 for the text's layers */
static const ClttsConv *
make_conv (Reader *r, ClttsConvSpec spec, guint rate)
{
  r->network->frame_cost += 2.0 * (gdouble) cltts_array_count (&spec.weight) * rate;
  /* The text's layers decide the durations, and those whose taps span a frame decide the pitch. An
   * error there shifts the phase of all that follows, and so grows by up to 45 dB. */
  spec.allows_integers = spec.weight.size[2] / MAX (spec.stride, 1) < rate;
  spec.fast = TRUE;
  return cltts_reader_make_conv (r->reader, &spec);
}

static const ClttsConv *
read_conv (
    Reader *r, const gchar *prefix, const gchar *suffix, guint outputs, guint inputs, guint rate)
{
  return make_conv (r,
      find_spec (r, name_of (r, "%s.%s", prefix, suffix), CLTTS_CONV_PLAIN, outputs, inputs), rate);
}

static const ClttsConv *
read_speaker_conv (Reader *r, const gchar *prefix, const gchar *suffix, guint outputs)
{
  return r->network->n_speakers > 1
      ? read_conv (r, prefix, suffix, outputs, r->network->speaker_width, 0)
      : NULL;
}

static const ClttsLayerNorm *
read_norm (Reader *r, const gchar *prefix, guint width)
{
  ClttsArray gamma = read_array (r, prefix, "gamma", width, 1, 1);

  return cltts_layer_norm_new (
      r->weights, gamma, read_array (r, prefix, "beta", width, 1, 1), EPSILON);
}

/* The table of the Gather that a graph input indexes. */
static ClttsArray
find_table (Reader *r, const gchar *input)
{
  const ClttsOnnxNode *gather = cltts_onnx_find_consumer (r->onnx, "Gather", 1, input);

  return gather ? cltts_onnx_get_array (r->onnx, gather->inputs[0]) : (ClttsArray){ 0 };
}

static void
read_speakers (Reader *r, ClttsPiperNetwork *network)
{
  ClttsArray table = find_table (r, "sid");

  network->n_speakers = 1;
  if (table.size[0] <= 1)
    return;
  network->n_speakers = table.size[0];
  network->speaker_width = table.size[1];
  network->speakers = cltts_weights_upload_array (
      r->weights, check_shape (r, table, "emb_g.weight", ANY, ANY, 1), 1);
}

static ClttsConvSpec
find_pointwise (Reader *r, const gchar *name, guint outputs, guint inputs)
{
  ClttsConvSpec spec = find_spec (r, name, CLTTS_CONV_PLAIN, outputs, inputs);

  require (r, spec.weight.size[2] == 1, name, "has more than one tap");
  return spec;
}

static const ClttsConv *
read_qkv (Reader *r, const gchar *attention, guint width)
{
  ClttsConvSpec parts[3];
  g_auto (ClttsHostMatrix) all = { 0 };

  for (guint i = 0; i < 3; i++)
    parts[i] = find_pointwise (r, name_of (r, "%s.conv_%c", attention, "qkv"[i]), width, width);
  all = cltts_host_matrix_join (r->reader, parts, 3);
  return make_conv (r, cltts_host_matrix_get_spec (&all), 0);
}

static void
read_encoder_layer (Reader *r, ClttsPiperEncoderLayer *layer, guint index, guint width)
{
  const gchar *attention = name_of (r, "enc_p.encoder.attn_layers.%u", index);
  const gchar *feed_forward = name_of (r, "enc_p.encoder.ffn_layers.%u", index);
  ClttsArray keys = read_array (r, attention, "emb_rel_k", 1, ANY, ANY);
  ClttsArray values = read_array (r, attention, "emb_rel_v", 1, keys.size[1], keys.size[2]);
  ClttsConvSpec expand =
      find_spec (r, name_of (r, "%s.conv_1", feed_forward), CLTTS_CONV_PLAIN, ANY, width);

  require (r, keys.size[1] % 2 == 1 && width % keys.size[2] == 0 && keys.size[2] <= MAX_REACH,
      attention, "has no whole heads around a centre");
  layer->attention = cltts_relative_attention_new (r->weights, keys, values);
  layer->qkv = read_qkv (r, attention, width);
  layer->out = read_conv (r, attention, "conv_o", width, width, 0);
  layer->attention_norm =
      read_norm (r, name_of (r, "enc_p.encoder.norm_layers_1.%u", index), width);
  layer->expand = make_conv (r, expand, 0);
  layer->contract = read_conv (r, feed_forward, "conv_2", width, expand.weight.size[0], 0);
  layer->feed_forward_norm =
      read_norm (r, name_of (r, "enc_p.encoder.norm_layers_2.%u", index), width);
}

static void
read_encoder (Reader *r, ClttsPiperEncoder *encoder)
{
  ClttsArray embedding =
      check_shape (r, find_table (r, "input"), "the phoneme embedding", ANY, ANY, 1);
  ClttsConvSpec moments = find_spec (r, "enc_p.proj", CLTTS_CONV_PLAIN, ANY, embedding.size[1]);

  encoder->n_symbols = embedding.size[0];
  encoder->width = embedding.size[1];
  encoder->embedding =
      cltts_weights_upload_array (r->weights, embedding, sqrtf ((gfloat) encoder->width));
  encoder->n_layers = count_layers (r, "enc_p.encoder.attn_layers", "emb_rel_k");
  for (guint i = 0; i < encoder->n_layers; i++)
    read_encoder_layer (r, &encoder->layers[i], i, encoder->width);

  require (r, moments.weight.size[0] % 4 == 0, "enc_p.proj.weight",
      "does not give two halves of means and scales");
  r->network->latent = moments.weight.size[0] / 2;
  encoder->moments = make_conv (r, moments, 0);
}

/* The product of the constants by which the graph multiplies on its way to @value. */
static gfloat
find_factor (Reader *r, const gchar *value, guint depth)
{
  const ClttsOnnxNode *node = cltts_onnx_find_producer (r->onnx, value);
  ClttsArray array = cltts_onnx_get_array (r->onnx, value);

  if (array.data)
    return cltts_array_count (&array) == 1 ? cltts_array_get (&array, 0, 0, 0) : 1;
  if (!node || depth == 0)
    return 1;
  if (g_str_equal (node->op, "Gelu"))
    return GELU_FACTOR;
  if (g_str_equal (node->op, "Cast"))
    return find_factor (r, node->inputs[0], depth - 1);
  if (!g_str_equal (node->op, "Mul"))
    return 1;
  return find_factor (r, node->inputs[0], depth - 1) * find_factor (r, node->inputs[1], depth - 1);
}

/* GELU is 0.5 x (1 + erf (x / sqrt 2)). onnxsim moves the 0.5 into the following weights, which
 * then lose their name. Our GELU includes the 0.5, so this undoes that scaling. */
static const ClttsConv *
read_after_gelu (Reader *r, const gchar *prefix, guint width)
{
  ClttsConvSpec spec = find_pointwise (r, prefix, width, width);
  const ClttsOnnxNode *node = find_conv (r, "Conv", prefix);
  g_auto (ClttsHostMatrix) restored = { 0 };

  if (!node || has (r, prefix, "weight"))
    return make_conv (r, spec, 0);
  restored = cltts_host_matrix_join (r->reader, &spec, 1);
  cltts_host_matrix_scale_weights (
      &restored, find_factor (r, node->inputs[0], GELU_DEPTH) / GELU_FACTOR);
  return make_conv (r, cltts_host_matrix_get_spec (&restored), 0);
}

static void
read_stack (Reader *r, ClttsPiperStack *stack, const gchar *prefix, guint inputs, guint width,
    guint outputs)
{
  const gchar *convs = name_of (r, "%s.convs", prefix);

  stack->pre = read_conv (r, prefix, "pre", width, inputs, 0);
  stack->proj = read_conv (r, prefix, "proj", outputs, width, 0);
  stack->n_layers = count_layers (r, name_of (r, "%s.convs_sep", convs), "weight");
  for (guint i = 0; i < stack->n_layers; i++) {
    stack->layers[i].depthwise = make_conv (r,
        find_spec (r, name_of (r, "%s.convs_sep.%u", convs, i), CLTTS_CONV_DEPTHWISE, width, 1), 0);
    stack->layers[i].depthwise_norm = read_norm (r, name_of (r, "%s.norms_1.%u", convs, i), width);
    stack->layers[i].pointwise =
        read_after_gelu (r, name_of (r, "%s.convs_1x1.%u", convs, i), width);
    stack->layers[i].pointwise_norm = read_norm (r, name_of (r, "%s.norms_2.%u", convs, i), width);
  }
}

/* Evaluates the first element of @value, e.g. exp (-logs), which exporters fold to varying
 * degrees. */
static gfloat
evaluate (Reader *r, const gchar *value, guint depth)
{
  ClttsArray array = cltts_onnx_get_array (r->onnx, value);
  const ClttsOnnxNode *node = depth > 0 ? cltts_onnx_find_producer (r->onnx, value) : NULL;

  if (array.data)
    return cltts_array_get (&array, 0, 0, 0);
  if (node && g_str_equal (node->op, "Exp"))
    return expf (evaluate (r, node->inputs[0], depth - 1));
  if (node && g_str_equal (node->op, "Cast"))
    return evaluate (r, node->inputs[0], depth - 1);
  if (node && g_str_equal (node->op, "Neg"))
    return -evaluate (r, node->inputs[0], depth - 1);
  require (r, FALSE, value, "is missing");
  return 0;
}

static void
read_durations (Reader *r, ClttsPiperDurations *durations)
{
  const ClttsOnnxNode *shifted = cltts_onnx_find_consumer (r->onnx, "Sub", 1, "dp.flows.0.m");
  const ClttsOnnxNode *scaled =
      shifted ? cltts_onnx_find_consumer (r->onnx, "Mul", 0, shifted->output) : NULL;
  guint width = read_array (r, "dp.pre", "weight", ANY, ANY, 1).size[0];

  durations->width = width;
  durations->speaker = read_speaker_conv (r, "dp", "cond", width);
  read_stack (r, &durations->text, "dp", r->network->encoder.width, width, width);

  /* Even flows are swaps, and flow 1 would only move the channel that is not used. */
  durations->n_splines = count (r, "dp.flows", 3, 2, "pre.weight", CLTTS_PIPER_MAX_LAYERS);
  for (guint i = 0; i < durations->n_splines; i++)
    read_stack (r, &durations->splines[i],
        name_of (r, "dp.flows.%u", 1 + 2 * (durations->n_splines - i)), 1, width, ANY);

  durations->shift = evaluate (r, "dp.flows.0.m", 0);
  durations->scale = evaluate (r, scaled ? scaled->inputs[1] : "dp.flows.0.logs", 4);
}

static ClttsConvSpec
slice_outputs (ClttsConvSpec spec, guint first, guint n)
{
  spec.weight = cltts_array_slice (spec.weight, 0, first, n);
  spec.bias = cltts_array_slice (spec.bias, 0, first, n);
  return spec;
}

/* @residual: the channels of the state that the layer @name changes */
static const ClttsConv *
read_update (Reader *r, const gchar *name, guint residual, const ClttsConvSpec *post)
{
  guint width = post->weight.size[1];
  ClttsConvSpec both = find_pointwise (r, name, residual + width, width);
  ClttsConvSpec state = slice_outputs (both, 0, residual),
                skip = slice_outputs (both, residual, width);
  g_auto (ClttsHostMatrix) inner = cltts_host_matrix_new (r->weights, width, width);
  g_auto (ClttsHostMatrix) update =
      cltts_host_matrix_new (r->weights, residual + post->weight.size[0], width);

  cltts_host_matrix_copy (&update, 0, &state);
  cltts_host_matrix_copy (&inner, 0, &skip);
  cltts_host_matrix_subtract_product (&update, residual, post, &inner);
  cltts_file_drop_array (r->reader->file, both.weight);
  return make_conv (r, cltts_host_matrix_get_spec (&update), 1);
}

static const ClttsConv *
make_coupling_input (Reader *r, const ClttsConvSpec *pre, const ClttsConvSpec *post)
{
  guint width = pre->weight.size[0], half = post->weight.size[0];
  g_auto (ClttsHostMatrix) start = cltts_host_matrix_new (r->weights, width + half, half);

  cltts_host_matrix_copy (&start, 0, pre);
  if (start.weights && post->bias.data)
    cltts_array_copy (&post->bias, -1, start.bias + width);
  return make_conv (r, cltts_host_matrix_get_spec (&start), 1);
}

static void
read_coupling (Reader *r, ClttsPiperCoupling *coupling, const gchar *prefix, gboolean reversed)
{
  guint half = r->network->latent / 2;
  ClttsConvSpec pre = find_pointwise (r, name_of (r, "%s.pre", prefix), ANY, half);
  guint width = pre.weight.size[0];
  ClttsConvSpec post = find_pointwise (r, name_of (r, "%s.post", prefix), half, width);

  if (reversed) {
    pre.weight = cltts_array_reverse (pre.weight, 1);
    post.weight = cltts_array_reverse (post.weight, 0);
    post.bias = cltts_array_reverse (post.bias, 0);
  }
  coupling->width = width;
  coupling->pre = make_coupling_input (r, &pre, &post);
  coupling->n_layers = count_layers (r, name_of (r, "%s.enc.in_layers", prefix), "bias");
  coupling->speaker =
      read_speaker_conv (r, prefix, "enc.cond_layer", 2 * width * coupling->n_layers);

  for (guint i = 0; i < coupling->n_layers; i++) {
    coupling->layers[i].gate = make_conv (r,
        find_spec (
            r, name_of (r, "%s.enc.in_layers.%u", prefix, i), CLTTS_CONV_GATED, 2 * width, width),
        1);
    coupling->layers[i].update =
        read_update (r, name_of (r, "%s.enc.res_skip_layers.%u", prefix, i),
            i + 1 < coupling->n_layers ? width : 0, &post);
  }
}

static void
read_resblock (Reader *r, ClttsPiperResblock *block, guint index, guint width, guint rate)
{
  const gchar *prefix = name_of (r, "dec.resblocks.%u", index);
  gboolean paired = has (r, prefix, "convs1.0.weight");
  const gchar *second = paired ? "convs2" : "convs";

  block->n_layers = count_layers (r, name_of (r, "%s.%s", prefix, second), "weight");
  for (guint i = 0; i < block->n_layers; i++) {
    block->layers[i].first =
        paired ? read_conv (r, prefix, name_of (r, "convs1.%u", i), width, width, rate) : NULL;
    block->layers[i].second =
        read_conv (r, prefix, name_of (r, "%s.%u", second, i), width, width, rate);
  }
}

static void
read_vocoder_input (Reader *r, ClttsPiperVocoder *vocoder, gboolean reversed)
{
  guint half = r->network->latent / 2;
  ClttsConvSpec whole = find_spec (r, "dec.conv_pre", CLTTS_CONV_PLAIN, ANY, 2 * half);

  vocoder->width = whole.weight.size[0];
  vocoder->speaker = read_speaker_conv (r, "dec", "cond", vocoder->width);
  for (guint i = 0; i < 2; i++) {
    ClttsConvSpec part = whole;

    part.weight = cltts_array_slice (part.weight, 1, i * half, half);
    if (reversed)
      part.weight = cltts_array_reverse (part.weight, 1);
    if (i > 0)
      part.bias.data = NULL;
    vocoder->pre[i] = make_conv (r, part, 1);
  }
}

static void
read_vocoder (Reader *r, ClttsPiperVocoder *vocoder)
{
  const gchar *marker =
      has (r, "dec.resblocks.0", "convs1.0.weight") ? "convs1.0.weight" : "convs.0.weight";
  guint n_resblocks =
      count (r, "dec.resblocks", 0, 1, marker, CLTTS_PIPER_MAX_LAYERS * CLTTS_PIPER_MAX_LAYERS);
  guint width = vocoder->width, rate = 1;

  vocoder->n_stages = count_layers (r, "dec.ups", "weight");
  vocoder->n_resblocks = n_resblocks / MAX (vocoder->n_stages, 1);
  if (!require (r,
          vocoder->n_resblocks * vocoder->n_stages == n_resblocks &&
              vocoder->n_resblocks <= CLTTS_PIPER_MAX_LAYERS,
          "dec.resblocks", "are not as many for each stage"))
    return;

  for (guint i = 0; i < vocoder->n_stages; i++) {
    ClttsConvSpec up =
        find_spec (r, name_of (r, "dec.ups.%u", i), CLTTS_CONV_TRANSPOSED, ANY, width);

    if (!require (r, (guint64) rate * up.stride <= MAX_HOP, "dec.ups",
            "make too many samples of a frame"))
      return;
    vocoder->stages[i].up = make_conv (r, up, rate);
    width = up.weight.size[1];
    rate *= up.stride;
    for (guint j = 0; j < vocoder->n_resblocks; j++)
      read_resblock (
          r, &vocoder->stages[i].resblocks[j], i * vocoder->n_resblocks + j, width, rate);
  }
  vocoder->post =
      make_conv (r, find_spec (r, "dec.conv_post", CLTTS_CONV_WAVEFORM, 1, width), rate);
  r->network->hop = rate;
}

ClttsPiperNetwork *
cltts_piper_network_load (const gchar *path, ClttsWeights *weights, GError **error)
{
  g_auto (ClttsReader) reader = { 0 };
  ClttsPiperNetwork *network = cltts_weights_alloc (weights, sizeof (ClttsPiperNetwork));
  Reader r = { .reader = &reader, .weights = weights, .network = network };

  if (!cltts_reader_open_onnx (&reader, path, weights, error))
    return NULL;
  r.onnx = reader.onnx;
  if (cltts_onnx_is_quantised (r.onnx)) {
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The file %s is a quantised voice, and only weights in 32-bit or 16-bit floats can be "
        "read. Use the file that it was made from.",
        path);
    return NULL;
  }

  read_speakers (&r, network);
  read_encoder (&r, &network->encoder);
  read_durations (&r, &network->durations);

  network->n_couplings = count (&r, "flow.flows", 0, 2, "pre.weight", CLTTS_PIPER_MAX_LAYERS);
  for (guint i = 0; i < network->n_couplings; i++)
    read_coupling (&r, &network->couplings[i],
        name_of (&r, "flow.flows.%u", 2 * (network->n_couplings - 1 - i)), i % 2 == 0);

  read_vocoder_input (&r, &network->vocoder, network->n_couplings % 2 == 1);
  read_vocoder (&r, &network->vocoder);
  return cltts_reader_finish (&reader, error) ? network : NULL;
}
