/* Reads a Kokoro network from its ONNX graph. Every size comes from the graph. */
#include "opencl/base/macros.h"
#include "opencl/ops/dot.h"
#include "src/error.h"
#include "src/models/host-matrix.h"
#include "src/models/kokoro/graph.h"
#include "src/models/kokoro/network.h"

#define ANY CLTTS_ANY
#define MAX_LAYERS CLTTS_KOKORO_MAX_LAYERS
/* Limits against damaged files. The published model has 12, 600, 20 and 512. */
#define MAX_ALBERT_LAYERS 64
#define MAX_HOP 4096
#define MAX_STFT_SIZE 256
#define MAX_IDS 4096

/* A layer with fewer weights saves too little memory to be worth widening them in each run. */
#define LEAST_SHORT_WEIGHTS 100000

#define ALBERT_EPSILON 1e-12f
#define LSTM_GATES 4

/* The harmonic source's constants, which the training code fixes. */
#define SOURCE_AMPLITUDE 0.1f
#define SOURCE_LEAST_PITCH 10
#define SOURCE_VOICED_NOISE 0.003f

#define EMBEDDINGS "encoder.bert.embeddings"
#define ALBERT_LAYER "encoder.bert.encoder.albert_layer_groups.0.albert_layers.0"
#define PREDICTOR "encoder.predictor"
#define DECODER "decoder.decoder"
#define GENERATOR DECODER ".generator"

/* What a part of the network can bear, since later layers amplify its rounding errors. */
typedef enum {
  FLOATS,        /* for all that decides the durations and the pitch */
  SHORT_WEIGHTS, /* weights in 16 bits, and products in floats */
  INTEGERS,      /* also integer products, in its heavy convolutions */
} Precision;

typedef struct {
  ClttsReader *graph;
  ClttsWeights *weights;
  ClttsKokoroNetwork *network;
  guint n_lstms;       /* read so far; they have no names, and are taken in the graph's order */
  Precision precision; /* of the convolutions that are read next */
  /* Of the generator's resblocks that were read so far. */
  GArray *norms;   /* ClttsKokoroNorm */
  GArray *affines; /* ClttsConvSpec: one for each norm */
  GChecksum *checksum;
} Loader;

/* The shape of the tensor that one layer passes to the next. */
typedef struct {
  guint channels;
  guint64 rate; /* its positions in a frame */
} Shape;

#define name_of(l, ...) cltts_reader_name ((l)->graph, __VA_ARGS__)
#define require(l, ...) cltts_reader_require ((l)->graph, __VA_ARGS__)
#define check_shape(l, ...) cltts_reader_check ((l)->graph, __VA_ARGS__)
#define get_array(l, ...) cltts_reader_get ((l)->graph, __VA_ARGS__)
#define count(l, ...) cltts_reader_count ((l)->graph, __VA_ARGS__, MAX_LAYERS)
#define find_linear(l, ...) cltts_kokoro_graph_find_linear ((l)->graph, __VA_ARGS__)
#define find_conv(l, ...) cltts_kokoro_graph_find_conv ((l)->graph, __VA_ARGS__)

static const ClttsConv *
make_conv (Loader *l, ClttsConvSpec spec)
{
  spec.fast = TRUE;
  spec.allows_short_weights =
      l->precision != FLOATS && cltts_array_count (&spec.weight) >= LEAST_SHORT_WEIGHTS;
  return cltts_reader_make_conv (l->graph, &spec);
}

/* @width: (inout): of the input, and then of the result */
static const ClttsConv *
read_linear (Loader *l, const gchar *prefix, guint outputs, guint *width)
{
  ClttsConvSpec spec = find_linear (l, prefix, outputs, *width);

  *width = spec.weight.size[0];
  return make_conv (l, spec);
}

static const ClttsConv *
read_conv (Loader *l, const gchar *prefix, guint outputs, guint inputs)
{
  return make_conv (l, find_conv (l, prefix, CLTTS_CONV_PLAIN, outputs, inputs));
}

static const ClttsLayerNorm *
read_layer_norm (Loader *l, const gchar *prefix, guint width)
{
  return cltts_layer_norm_new (l->weights, get_array (l, prefix, "weight", width, 1, 1),
      get_array (l, prefix, "bias", width, 1, 1), ALBERT_EPSILON);
}

/* The layer that makes one norm's gamma and beta from the style. */
static ClttsConvSpec
find_affine (Loader *l, const gchar *prefix, guint channels)
{
  guint style_width = l->network->sizes.style_width;

  return (ClttsConvSpec){
    .weight = get_array (l, prefix, "fc.weight", 2 * channels, style_width, 1),
    .bias = get_array (l, prefix, "fc.bias", 2 * channels, 1, 1),
  };
}

/* Makes one layer of several, and adds the 1 that the model adds to each gamma. */
static const ClttsConv *
join_affines (Loader *l, const ClttsConvSpec *affines, guint n_affines)
{
  g_auto (ClttsHostMatrix) all = cltts_host_matrix_join (l->graph, affines, n_affines);

  for (guint i = 0, first = 0; all.bias && i < n_affines; first += affines[i++].bias.size[0]) {
    for (guint c = 0; c < affines[i].bias.size[0] / 2; c++)
      all.bias[first + c] += 1;
  }
  return make_conv (l, cltts_host_matrix_get_spec (&all));
}

static const ClttsConv *
read_affine (Loader *l, const gchar *prefix, guint channels)
{
  ClttsConvSpec affine = find_affine (l, prefix, channels);

  return join_affines (l, &affine, 1);
}

/* @style_width: the channels of the style after those of the input, or 0
 * @width: (inout): of the input, and then of the result */
static ClttsKokoroLstm
read_lstm (Loader *l, guint style_width, guint *width)
{
  const ClttsOnnx *onnx = l->graph->onnx;
  const gchar *name = name_of (l, "LSTM %u", l->n_lstms);
  const ClttsOnnxNode *node = cltts_onnx_find_node (onnx, "LSTM", l->n_lstms++);
  ClttsArray recurrent = cltts_onnx_get_array (onnx, node ? node->inputs[2] : ""), input, biases;
  guint gates = LSTM_GATES * recurrent.size[2], inputs = *width;
  g_autofree gfloat *bias = NULL;
  ClttsKokoroLstm lstm = { 0 };

  recurrent = check_shape (l, recurrent, name, 2, gates, ANY);
  if (!node || !recurrent.data)
    return lstm;
  input = check_shape (
      l, cltts_onnx_get_array (onnx, node->inputs[1]), name, 2, gates, inputs + style_width);
  biases = check_shape (l, cltts_onnx_get_array (onnx, node->inputs[3]), name, 2, 2 * gates, 1);
  bias = cltts_weights_stage (l->weights, (gsize) 2 * gates);
  if (!bias)
    return lstm;

  /* Each direction has one bias for its input and one for its state. */
  for (guint i = 0; i < 2 * gates; i++)
    bias[i] = cltts_array_get (&biases, i / gates, i % gates, 0) +
        cltts_array_get (&biases, i / gates, gates + i % gates, 0);
  lstm.recurrence = cltts_lstm_new (l->weights, recurrent);
  cltts_file_drop_array (l->graph->file, recurrent);
  input = cltts_array (input.data, 2 * gates, inputs + style_width, 1);
  if (style_width > 0)
    lstm.style = make_conv (
        l, (ClttsConvSpec){ .weight = cltts_array_slice (input, 1, inputs, style_width) });
  lstm.input = make_conv (l,
      (ClttsConvSpec){ .weight = cltts_array_slice (input, 1, 0, inputs),
          .bias = cltts_array (bias, 2 * gates, 1, 1) });
  *width = 2 * recurrent.size[2];
  return lstm;
}

/* Every symbol has the token type 0, so its embedding is added to each position's here. */
static ClttsBuffer *
read_positions (Loader *l, guint width)
{
  guint max_ids = l->network->sizes.max_ids;
  ClttsArray positions = get_array (l, EMBEDDINGS, "position_embeddings.weight", max_ids, width, 1);
  ClttsArray types = get_array (l, EMBEDDINGS, "token_type_embeddings.weight", ANY, width, 1);
  gsize n_values = cltts_array_count (&positions);
  gfloat *table = cltts_weights_stage (l->weights, n_values);

  if (!table)
    return NULL;
  cltts_array_copy (&positions, 1, table);
  for (gsize i = 0; i < n_values; i++)
    table[i] += cltts_array_get (&types, 0, i % width, 0);
  return cltts_weights_upload (l->weights, table, n_values);
}

/* The queries are reshaped to [batch, positions, heads, head size], which a Concat spells out. */
static guint
read_head_size (Loader *l, guint width)
{
  const ClttsOnnx *onnx = l->graph->onnx;
  const ClttsOnnxNode *add =
      cltts_kokoro_graph_find_bias_node (l->graph, ALBERT_LAYER ".attention.query");
  const ClttsOnnxNode *reshape =
      cltts_onnx_find_consumer (onnx, "Reshape", 0, add ? add->output : "");
  const ClttsOnnxNode *shape = cltts_onnx_find_producer (onnx, reshape ? reshape->inputs[1] : "");
  gint64 size = cltts_onnx_get_integer (onnx, shape ? shape->inputs[3] : "", 0);

  return require (l, size > 0 && size <= 256 && width % size == 0, ALBERT_LAYER ".attention",
             "has no whole heads")
      ? size
      : 1;
}

/* Returns: the width of its result */
static guint
read_albert (Loader *l, ClttsKokoroAlbert *w)
{
  ClttsArray symbols =
      get_array (l, EMBEDDINGS, "word_embeddings.weight", l->network->sizes.n_symbols, ANY, 1);
  guint width = w->embedding_width = symbols.size[1], hidden;
  g_auto (ClttsHostMatrix) qkv = { 0 };

  w->symbols = cltts_weights_upload_array (l->weights, symbols, 1);
  w->positions = read_positions (l, width);
  w->embedding_norm = read_layer_norm (l, EMBEDDINGS ".LayerNorm", width);
  w->in = read_linear (l, "encoder.bert.encoder.embedding_hidden_mapping_in", ANY, &width);

  /* The graph repeats the layer, and each copy has one softmax. */
  while (w->n_layers <= MAX_ALBERT_LAYERS &&
      cltts_onnx_find_node (l->graph->onnx, "Softmax", w->n_layers))
    w->n_layers++;
  require (l, w->n_layers > 0 && w->n_layers <= MAX_ALBERT_LAYERS, ALBERT_LAYER,
      "runs too often, or never");
  w->head_size = read_head_size (l, width);
  w->width = width;
  qkv = cltts_host_matrix_join (l->graph,
      (ClttsConvSpec[]){ find_linear (l, ALBERT_LAYER ".attention.query", width, width),
          find_linear (l, ALBERT_LAYER ".attention.key", width, width),
          find_linear (l, ALBERT_LAYER ".attention.value", width, width) },
      3);
  w->qkv = make_conv (l, cltts_host_matrix_get_spec (&qkv));
  w->attention_out = read_linear (l, ALBERT_LAYER ".attention.dense", width, &width);
  w->attention_norm = read_layer_norm (l, ALBERT_LAYER ".attention.LayerNorm", width);
  hidden = width;
  w->expand = read_linear (l, ALBERT_LAYER ".ffn", ANY, &hidden);
  w->contract = read_linear (l, ALBERT_LAYER ".ffn_output", width, &hidden);
  w->feed_forward_norm = read_layer_norm (l, ALBERT_LAYER ".full_layer_layer_norm", width);
  w->out = read_linear (l, "encoder.bert_encoder", ANY, &width);
  return width;
}

static void
read_text_encoder (Loader *l, ClttsKokoroTextEncoder *w)
{
  ClttsArray symbols = get_array (
      l, "encoder.text_encoder", "embedding.weight", l->network->sizes.n_symbols, ANY, 1);
  guint width = w->width = symbols.size[1];

  w->symbols = cltts_weights_upload_array (l->weights, symbols, 1);
  w->n_layers = count (l, "encoder.text_encoder.cnn", 0, 1, "0.bias");
  for (guint i = 0; i < w->n_layers; i++) {
    const gchar *prefix = name_of (l, "encoder.text_encoder.cnn.%u", i);

    w->layers[i].conv = read_conv (l, name_of (l, "%s.0", prefix), width, width);
    w->layers[i].norm =
        cltts_layer_norm_new (l->weights, get_array (l, prefix, "1.gamma", width, 1, 1),
            get_array (l, prefix, "1.beta", width, 1, 1), CLTTS_KOKORO_EPSILON);
  }
  w->lstm = read_lstm (l, 0, &width);
  l->network->text_width = width;
}

static void
read_durations (Loader *l, ClttsKokoroDurations *w, guint width)
{
  guint style_width = l->network->sizes.style_width;

  /* LSTMs and norms alternate in one list. */
  w->n_layers = count (l, PREDICTOR ".text_encoder.lstms", 1, 2, "fc.bias");
  for (guint i = 0; i < w->n_layers; i++) {
    w->layers[i].lstm = read_lstm (l, style_width, &width);
    w->layers[i].affine =
        read_affine (l, name_of (l, PREDICTOR ".text_encoder.lstms.%u", 2 * i + 1), width);
  }
  l->network->prosody_width = width;
  w->lstm = read_lstm (l, style_width, &width);
  w->logits = read_linear (l, PREDICTOR ".duration_proj.linear_layer", ANY, &width);
  w->n_logits = width;
}

static void
multiply_rate (Loader *l, Shape *shape, guint factor)
{
  shape->rate *= factor;
  if (!require (l, shape->rate <= MAX_HOP, "a frame", "has too many samples"))
    shape->rate = 0;
}

/* Repeats each position @stride times, as a transposed convolution whose taps are all 1. */
static const ClttsConv *
make_repeater (Loader *l, guint channels, guint stride)
{
  static const gfloat one = 1;

  return make_conv (l,
      (ClttsConvSpec){ .kind = CLTTS_CONV_DEPTHWISE_TRANSPOSED,
          .weight = { .data = (const guint8 *) &one, .size = { channels, 1, stride } },
          .stride = stride });
}

/* Only the convolutions that do most of the work may use 16-bit integers. The light ones would gain
 * little time, and their input channels differ so much in size that they would lose 10 dB.
 * @is_compact: see ClttsConvSpec */
static const ClttsConv *
make_heavy_conv (Loader *l, ClttsConvSpec spec, gboolean is_compact)
{
  spec.allows_integers = l->precision == INTEGERS;
  spec.is_compact = is_compact;
  return make_conv (l, spec);
}

/* @shape: (inout): of the input, and then of the result */
static void
read_block (Loader *l, const gchar *prefix, ClttsKokoroBlock *w, Shape *shape)
{
  const gchar *second = name_of (l, "%s.conv2", prefix);
  guint inputs = shape->channels, stride = 1;
  guint outputs = get_array (l, second, "bias", ANY, 1, 1).size[0];

  w->affines[0] = read_affine (l, name_of (l, "%s.norm1", prefix), inputs);
  if (cltts_reader_has (l->graph, prefix, "pool.bias")) {
    ClttsConvSpec pool =
        find_conv (l, name_of (l, "%s.pool", prefix), CLTTS_CONV_DEPTHWISE_TRANSPOSED, inputs, 1);

    stride = pool.stride;
    w->pool = make_conv (l, pool);
    w->repeater = make_repeater (l, outputs, stride);
  }
  /* These have many weights and few positions, so Winograd's form is not worth its memory. */
  w->convs[0] = make_heavy_conv (
      l, find_conv (l, name_of (l, "%s.conv1", prefix), CLTTS_CONV_PLAIN, outputs, inputs), TRUE);
  w->affines[1] = read_affine (l, name_of (l, "%s.norm2", prefix), outputs);
  w->convs[1] =
      make_heavy_conv (l, find_conv (l, second, CLTTS_CONV_PLAIN, outputs, outputs), TRUE);
  if (inputs != outputs || stride > 1)
    w->shortcut =
        make_conv (l, cltts_kokoro_graph_find_shortcut (l->graph, second, outputs, inputs));
  shape->channels = outputs;
  multiply_rate (l, shape, stride);
}

/* @extra: the channels that join the input of each block */
static void
read_blocks (Loader *l, const gchar *prefix, ClttsKokoroBlocks *w, guint extra, Shape *shape)
{
  w->n_blocks = count (l, prefix, 0, 1, "conv1.bias");
  for (guint i = 0; i < w->n_blocks; i++) {
    shape->channels += extra;
    read_block (l, name_of (l, "%s.%u", prefix, i), &w->blocks[i], shape);
  }
}

/* Returns: the contour's values in a frame */
static guint
read_contour (Loader *l, const gchar *name, ClttsKokoroContour *w, guint width)
{
  Shape shape = { .channels = width, .rate = 1 };

  read_blocks (l, name_of (l, PREDICTOR ".%s", name), &w->blocks, 0, &shape);
  w->out = read_conv (l, name_of (l, PREDICTOR ".%s_proj", name), 1, shape.channels);
  w->downsample =
      make_conv (l, find_conv (l, name_of (l, DECODER ".%s_conv", name), CLTTS_CONV_STRIDED, 1, 1));
  return shape.rate;
}

/* Returns: the shape of its result */
static Shape
read_decoder (Loader *l, ClttsKokoroNetwork *w)
{
  /* The pitch and the energy join the input of every block. */
  const guint contours = 2;
  Shape shape = { .channels = w->text_width + contours, .rate = 1 };
  ClttsConvSpec text;

  read_block (l, DECODER ".encode", &w->decoder_in, &shape);
  /* The first block's products stay in floats, since all later blocks amplify its errors. */
  l->precision = INTEGERS;
  text = find_conv (l, DECODER ".asr_res.0", CLTTS_CONV_PLAIN, ANY, w->text_width);
  w->text_shortcut = make_conv (l, text);
  read_blocks (l, DECODER ".decode", &w->decoder, text.weight.size[0] + contours, &shape);
  return shape;
}

/* Lists the norm @prefix, which comes before a snake with @alpha and a convolution with @weight.
 * Returns: its index */
static guint
add_norm (Loader *l, const gchar *prefix, ClttsArray alpha, ClttsArray weight)
{
  ClttsKokoroGenerator *generator = &l->network->generator;
  gsize channels = weight.size[0];
  gsize count = CLTTS_ROUND_UP (channels * channels, CLTTS_DOT_BLOCK);
  ClttsConvSpec affine = find_affine (l, prefix, channels);
  g_autofree gfloat *sums = NULL;
  gfloat *alphas;
  gint16 *tap_sums;

  if (!alpha.data || !weight.data)
    return 0;
  alphas = cltts_weights_alloc (l->weights, sizeof (gfloat) * channels);
  tap_sums = cltts_weights_alloc (l->weights, sizeof (gint16) * count);
  sums = g_new0 (gfloat, count);
  cltts_array_copy (&alpha, 1, alphas);
  for (guint output = 0; output < channels; output++) {
    for (guint input = 0; input < channels; input++) {
      gfloat sum = 0;

      for (guint tap = 0; tap < weight.size[2]; tap++)
        sum += cltts_array_get (&weight, output, input, tap);
      sums[input * channels + output] = sum;
    }
  }
  g_checksum_update (l->checksum, (const guchar *) sums, (gssize) (sizeof (gfloat) * channels));

  g_array_append_val (l->affines, affine);
  g_array_append_vals (l->norms,
      &(ClttsKokoroNorm){ .offset = generator->norms_width,
          .channels = channels,
          .alphas = alphas,
          .tap_sums = tap_sums,
          .tap_step = cltts_dot_round_to_peak (sums, count, tap_sums) },
      1);
  generator->norms_width += 2 * channels;
  return l->norms->len - 1;
}

static void
read_resblock (Loader *l, const gchar *prefix, ClttsKokoroResblock *w, guint width)
{
  w->n_layers = count (l, name_of (l, "%s.convs1", prefix), 0, 1, "bias");
  for (guint i = 0; i < w->n_layers; i++) {
    for (guint half = 0; half < 2; half++) {
      ClttsArray alpha = get_array (l, prefix, name_of (l, "alpha%u.%u", half + 1, i), 1, width, 1);
      ClttsConvSpec conv = find_conv (
          l, name_of (l, "%s.convs%u.%u", prefix, half + 1, i), CLTTS_CONV_PLAIN, width, width);

      w->layers[i].norms[half] =
          add_norm (l, name_of (l, "%s.adain%u.%u", prefix, half + 1, i), alpha, conv.weight);
      w->layers[i].snakes[half] =
          cltts_snake_new (l->weights, alpha, (ClttsArray){ 0 }, (ClttsArray){ 0 }, 0);
      w->layers[i].convs[half] = make_heavy_conv (l, conv, FALSE);
    }
  }
}

static void
read_stage (
    Loader *l, ClttsKokoroGenerator *generator, guint index, guint spectrum_width, Shape *shape)
{
  ClttsKokoroStage *w = &generator->stages[index];
  ClttsConvSpec up = find_conv (
      l, name_of (l, GENERATOR ".ups.%u", index), CLTTS_CONV_TRANSPOSED, ANY, shape->channels);
  ClttsConvKind source_kind =
      index + 1 < generator->n_stages ? CLTTS_CONV_STRIDED : CLTTS_CONV_PLAIN;

  /* The first stage has many weights and few positions, as the decoder has. */
  w->up = make_heavy_conv (l, up, index == 0);
  shape->channels = up.weight.size[1];
  multiply_rate (l, shape, up.stride);
  w->source = make_conv (l,
      find_conv (l, name_of (l, GENERATOR ".noise_convs.%u", index), source_kind, shape->channels,
          spectrum_width));
  read_resblock (
      l, name_of (l, GENERATOR ".noise_res.%u", index), &w->source_resblock, shape->channels);
  w->resblocks = cltts_weights_alloc (l->weights, generator->n_resblocks * sizeof (*w->resblocks));
  for (guint i = 0; i < generator->n_resblocks; i++)
    read_resblock (l, name_of (l, GENERATOR ".resblocks.%u", index * generator->n_resblocks + i),
        &w->resblocks[i], shape->channels);
}

/* The export has the inverse STFT as a transposed convolution. Returns: its hop */
static guint
read_stft (Loader *l, ClttsKokoroGenerator *w, guint spectrum_width)
{
  const gchar *name = GENERATOR ".stft.istft.stft.inverse_basis";
  const ClttsOnnxNode *node = cltts_onnx_find_consumer (l->graph->onnx, "ConvTranspose", 1, name);
  guint size = spectrum_width - 2;

  if (!require (l,
          node && size % 2 == 0 && size <= MAX_STFT_SIZE && node->stride > 0 &&
              node->stride <= size / 2,
          name, "is no inverse STFT") ||
      !node)
    return 0;
  w->stft = cltts_stft_new (l->weights, size, node->stride);
  return node->stride;
}

static void
read_source (Loader *l, ClttsKokoroGenerator *w)
{
  ClttsConvSpec mix = find_linear (l, GENERATOR ".m_source.l_linear", 1, ANY);
  guint hop = l->network->hop, pitch_rate = l->network->contour_rate;

  if (!mix.bias.data ||
      !require (l, pitch_rate > 0 && hop % pitch_rate == 0, "the pitch", "does not divide a frame"))
    return;
  w->source = cltts_harmonic_source_new (l->weights,
      &(ClttsHarmonicSourceSpec){
          .mix = cltts_array_swap (mix.weight, 0, 1),
          .bias = cltts_array_get (&mix.bias, 0, 0, 0),
          .sample_rate = CLTTS_KOKORO_SAMPLE_RATE,
          .samples = hop / pitch_rate,
          .amplitude = SOURCE_AMPLITUDE,
          .least_pitch = SOURCE_LEAST_PITCH,
          .voiced_noise = SOURCE_VOICED_NOISE,
          .unvoiced_noise = SOURCE_AMPLITUDE / 3,
      });
}

/* Keeps what the resblocks have listed. */
static void
finish_norms (Loader *l, ClttsKokoroGenerator *w)
{
  w->n_norms = l->norms->len;
  w->norms = cltts_weights_alloc (l->weights, w->n_norms * sizeof (ClttsKokoroNorm));
  for (guint i = 0; i < w->n_norms; i++)
    w->norms[i] = g_array_index (l->norms, ClttsKokoroNorm, i);
  w->affines = join_affines (l, (const ClttsConvSpec *) l->affines->data, w->n_norms);
  g_strlcpy (l->network->fingerprint, g_checksum_get_string (l->checksum),
      sizeof (l->network->fingerprint));
}

static void
read_generator (Loader *l, ClttsKokoroGenerator *w, Shape shape)
{
  guint spectrum_width = get_array (l, GENERATOR ".conv_post", "bias", ANY, 1, 1).size[0];
  guint n_resblocks = count (l, GENERATOR ".resblocks", 0, 1, "convs1.0.bias");

  w->n_stages = count (l, GENERATOR ".ups", 0, 1, "bias");
  if (w->n_stages == 0 ||
      !require (l, n_resblocks % w->n_stages == 0, GENERATOR ".resblocks",
          "are not as many in each stage"))
    return;
  w->n_resblocks = n_resblocks / w->n_stages;
  w->input_width = shape.channels;
  w->input_rate = shape.rate;
  for (guint i = 0; i < w->n_stages; i++)
    read_stage (l, w, i, spectrum_width, &shape);
  finish_norms (l, w);
  w->spectrum_width = spectrum_width;
  w->spectrum_rate = shape.rate;
  w->out = read_conv (l, GENERATOR ".conv_post", spectrum_width, shape.channels);
  multiply_rate (l, &shape, read_stft (l, w, spectrum_width));
  l->network->hop = shape.rate;
  read_source (l, w);
}

gboolean
cltts_kokoro_read_sizes (const gchar *path, ClttsKokoroSizes *sizes, GError **error)
{
  g_auto (ClttsReader) graph = { 0 };

  if (!cltts_kokoro_graph_open (&graph, path, NULL, error))
    return FALSE;
  *sizes = (ClttsKokoroSizes){
    .n_symbols = cltts_onnx_get_array (graph.onnx, EMBEDDINGS ".word_embeddings.weight").size[0],
    .max_ids = cltts_onnx_get_array (graph.onnx, EMBEDDINGS ".position_embeddings.weight").size[0],
    .style_width = cltts_onnx_get_array (graph.onnx, DECODER ".encode.norm1.fc.weight").size[1],
  };
  if (sizes->n_symbols == 0 || sizes->max_ids < 3 || sizes->max_ids > MAX_IDS ||
      sizes->style_width == 0)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The file %s is not Kokoro in 32-bit floats as onnx-community publishes it. Download that "
        "with `cltts pull kokoro`.",
        path);
  return TRUE;
}

ClttsKokoroNetwork *
cltts_kokoro_network_load (
    const gchar *path, const ClttsKokoroSizes *sizes, ClttsWeights *weights, GError **error)
{
  g_auto (ClttsReader) graph = { 0 };
  ClttsKokoroNetwork *self = cltts_weights_alloc (weights, sizeof (ClttsKokoroNetwork));
  g_autoptr (GArray) affines = g_array_new (FALSE, FALSE, sizeof (ClttsConvSpec));
  g_autoptr (GArray) norms = g_array_new (FALSE, FALSE, sizeof (ClttsKokoroNorm));
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  Loader l = { .graph = &graph,
    .weights = weights,
    .network = self,
    .norms = norms,
    .affines = affines,
    .checksum = checksum };
  guint width;
  Shape decoded;

  if (!cltts_kokoro_graph_open (&graph, path, weights, error))
    return NULL;
  self->sizes = *sizes;
  l.precision = SHORT_WEIGHTS;
  read_text_encoder (&l, &self->text_encoder);
  l.precision = FLOATS;
  read_durations (&l, &self->durations, read_albert (&l, &self->albert));
  cltts_weights_report (weights, CLTTS_PHASE_WEIGHTS, 0.25);

  width = self->prosody_width;
  self->contour_lstm = read_lstm (&l, sizes->style_width, &width);
  self->contour_rate = read_contour (&l, "F0", &self->pitch, width);
  l.precision = SHORT_WEIGHTS;
  require (&l, read_contour (&l, "N", &self->energy, width) == self->contour_rate, "the energy",
      "has another rate than the pitch");
  decoded = read_decoder (&l, self);
  cltts_weights_report (weights, CLTTS_PHASE_WEIGHTS, 0.75);

  read_generator (&l, &self->generator, decoded);
  cltts_weights_report (weights, CLTTS_PHASE_WEIGHTS, 1);
  return cltts_reader_finish (&graph, error) ? self : NULL;
}
