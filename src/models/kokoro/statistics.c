#include "src/models/kokoro/statistics.h"

#include <math.h>

#include "opencl/base/embedded.h"
#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/models/kokoro/kokoro-statistics.h"

/* A table is a serialised GVariant, little-endian. Its members are the version, the fingerprint of
 * the weights, and then those of ClttsKokoroStatistics. GVariant has no type for floats of 32 bits,
 * so they are kept as arrays of "u". */
#define TABLE_TYPE "(usdauauauauauauay)"
#define TABLE_VERSION 1
#define BUILT_IN_TABLE "/cltts/kokoro/" CLTTS_KOKORO_STATISTICS_FILE

/* A shorter sentence is mostly its silent ends, and is predicted less well: its level can be off by
 * over 1 dB. It is quick to generate whole. This is about a second of speech. */
#define LEAST_FRAMES 72

/* The bands of pitch are Gaussian, and start at 0 Hz, which is what unvoiced sounds have. */
#define PITCH_BANDS 11
#define PITCH_BAND_HZ 40

struct _ClttsKokoroStatistics {
  const ClttsKokoroGenerator *generator;
  GVariant *table; /* holds the arrays below */
  gsize n_features, style_width, rank;

  /* Each feature has its centre subtracted, and is then multiplied by its weight. The length of the
   * result is the sentence's distance, and beyond max_distance the regression is not to be trusted.
   * It also knows nothing of styles that are no blend of the fitted ones, so a matrix takes the
   * part of the style that lies outside of those, enlarged, and that counts towards the distance
   * too. */
  gdouble max_distance;
  const gfloat *centres, *weights;
  const gfloat *novelty;    /* [style][style] */
  const gfloat *projection; /* [rank][feature] */
  /* The rest are vectors for all the norms. A component's integers count steps. */
  const gfloat *offsets, *steps;
  const gint8 *components; /* [rank][value] */
};

static gsize
count_features (const ClttsKokoroNetwork *network)
{
  return network->generator.input_width + PITCH_BANDS + network->sizes.style_width;
}

/* Returns: (nullable): the array that is member @index of @table, if it has @count items */
static gconstpointer
get_array (GVariant *table, gsize index, gsize count, gsize item_size)
{
  g_autoptr (GVariant) member = g_variant_get_child_value (table, index);
  gsize found;
  gconstpointer items = g_variant_get_fixed_array (member, &found, item_size);

  return found == count ? items : NULL;
}

/* Returns: (transfer full) (nullable): NULL unless @bytes are a whole table for @network */
static ClttsKokoroStatistics *
read_table (GBytes *bytes, const ClttsKokoroNetwork *network)
{
  g_autoptr (GVariant) table =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (TABLE_TYPE), bytes, FALSE));
  g_autoptr (GVariant) projection = g_variant_get_child_value (table, 6);
  gsize n_features = count_features (network), width = network->generator.norms_width;
  gsize rank = g_variant_n_children (projection) / n_features,
        style_width = network->sizes.style_width;
  ClttsKokoroStatistics self = {
    .generator = &network->generator,
    .n_features = n_features,
    .style_width = style_width,
    .rank = rank,
    .centres = get_array (table, 3, n_features, sizeof (gfloat)),
    .weights = get_array (table, 4, n_features, sizeof (gfloat)),
    .novelty = get_array (table, 5, style_width * style_width, sizeof (gfloat)),
    .projection = get_array (table, 6, rank * n_features, sizeof (gfloat)),
    .offsets = get_array (table, 7, width, sizeof (gfloat)),
    .steps = get_array (table, 8, width, sizeof (gfloat)),
    .components = get_array (table, 9, rank * width, sizeof (gint8)),
  };
  const gchar *fingerprint;
  guint32 version;

  g_variant_get_child (table, 0, "u", &version);
  g_variant_get_child (table, 1, "&s", &fingerprint);
  g_variant_get_child (table, 2, "d", &self.max_distance);
  if (version != TABLE_VERSION || !g_str_equal (fingerprint, network->fingerprint) ||
      !self.centres || !self.weights || !self.novelty || !self.projection || !self.offsets ||
      !self.steps || !self.components)
    return NULL;
  self.table = g_steal_pointer (&table);
  return g_memdup2 (&self, sizeof (self));
}

gboolean
cltts_kokoro_statistics_open (const gchar *folder, const ClttsKokoroNetwork *network,
    ClttsKokoroStatistics **statistics, GError **error)
{
  g_autofree gchar *path = g_build_filename (folder, CLTTS_KOKORO_STATISTICS_FILE, NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) bytes = NULL;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    bytes = g_resource_lookup_data (CLTTS_EMBEDDED (cltts_kokoro), BUILT_IN_TABLE, 0, NULL);
    *statistics = read_table (bytes, network);
    if (!*statistics)
      CLTTS_INFO (
          ENGINE, "the weights in %s have no table of statistics, and cannot stream", folder);
    return TRUE;
  }
  bytes = g_file_load_bytes (file, NULL, NULL, NULL);
  *statistics = bytes ? read_table (bytes, network) : NULL;
  if (*statistics)
    return TRUE;
  return cltts_fail (error, CLTTS_ERROR_FORMAT,
      "The file %s cannot be read, is damaged, or was made for other weights. Make it again, or "
      "delete it.",
      path);
}

void
cltts_kokoro_statistics_free (ClttsKokoroStatistics *self)
{
  g_variant_unref (self->table);
  g_free (self);
}

GArray *
cltts_kokoro_find_features (const ClttsKokoroNetwork *network, const ClttsKokoroDecoded *sentence,
    const gfloat *pitch, const gfloat *sound_style)
{
  gsize width = network->generator.input_width;
  guint n_positions = sentence->n_frames * network->generator.input_rate;
  guint n_pitches = sentence->n_frames * network->contour_rate;
  GArray *features = g_array_new (FALSE, TRUE, sizeof (gfloat));
  gfloat *means = (gfloat *) g_array_set_size (features, width + PITCH_BANDS)->data;
  gfloat *shares = means + width;

  for (const gfloat *x = sentence->decoded; x < sentence->decoded + n_positions * width;
       x += width) {
    for (gsize c = 0; c < width; c++)
      means[c] += MAX (x[c], CLTTS_KOKORO_GENERATOR_SLOPE * x[c]);
  }
  for (gsize c = 0; c < width; c++)
    means[c] /= (gfloat) n_positions;

  for (guint i = 0; i < n_pitches; i++) {
    for (guint band = 0; band < PITCH_BANDS; band++) {
      gfloat distance = pitch[i] / PITCH_BAND_HZ - (gfloat) band;

      shares[band] += expf (-distance * distance / 2) / (gfloat) n_pitches;
    }
  }
  return g_array_append_vals (features, sound_style, network->sizes.style_width);
}

CLTTS_DEFINE_ADD_MULTIPLE (add_multiple, gint16)
CLTTS_DEFINE_ADD_MULTIPLE (add_component, gint8)

/* Adds the expected mean of Conv (Snake (Norm (x))) to @means, but for the convolution's bias.
 * For a normal z, the mean of sin² (alpha z) is (1 - cos (2 alpha beta) exp (-2 alpha² gamma²))
 * / 2.
 */
static void
add_conv_mean (const ClttsKokoroNorm *norm, const gfloat *affines, gfloat *means)
{
  gsize channels = norm->channels;

  for (gsize c = 0; c < channels; c++) {
    gdouble gamma = affines[norm->offset + c], beta = affines[norm->offset + channels + c];
    gdouble alpha = norm->alphas[c];
    gdouble cosine = cos (2 * alpha * beta) * exp (-2 * alpha * alpha * gamma * gamma);

    add_multiple (means, norm->tap_sums + c * channels,
        norm->tap_step * (gfloat) (beta + (1 - cosine) / (2 * alpha)), channels);
  }
}

/* Follows the means through a resblock, and notes them in @baseline at each of its norms.
 * @means: (inout): of the resblock's input, and then of its result */
static void
follow_resblock (const ClttsKokoroGenerator *generator, const ClttsKokoroResblock *resblock,
    const gfloat *affines, gfloat *means, gfloat *baseline)
{
  for (guint i = 0; i < resblock->n_layers; i++) {
    const ClttsKokoroNorm *first = &generator->norms[resblock->layers[i].norms[0]];
    const ClttsKokoroNorm *second = &generator->norms[resblock->layers[i].norms[1]];

    memcpy (baseline + first->offset, means, sizeof (gfloat) * first->channels);
    add_conv_mean (first, affines, baseline + second->offset);
    add_conv_mean (second, affines, means);
  }
}

gfloat *
cltts_kokoro_find_baseline (const ClttsKokoroGenerator *generator, const gfloat *affines)
{
  gfloat *baseline = g_new0 (gfloat, generator->norms_width);

  for (const ClttsKokoroStage *stage = generator->stages;
       stage < generator->stages + generator->n_stages; stage++) {
    guint channels = generator->norms[stage->source_resblock.layers[0].norms[0]].channels;
    g_autofree gfloat *mixed = g_new0 (gfloat, channels);

    /* What the upsampler and the spectrum add to the means is left to the regression. */
    follow_resblock (generator, &stage->source_resblock, affines, mixed, baseline);
    for (guint i = 0; i < generator->n_resblocks; i++) {
      g_autofree gfloat *means = g_memdup2 (mixed, sizeof (gfloat) * channels);

      follow_resblock (generator, &stage->resblocks[i], affines, means, baseline);
    }
  }
  return baseline;
}

static gfloat
dot (const gfloat *a, const gfloat *b, gsize count)
{
  gfloat sum = 0;

  for (gsize i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

/* @weighted: the features, of which the style comes last */
static gdouble
measure_distance (const ClttsKokoroStatistics *self, const gfloat *weighted)
{
  gsize width = self->style_width;
  const gfloat *style = weighted + self->generator->input_width + PITCH_BANDS;
  gdouble squares = dot (weighted, weighted, self->n_features);

  for (gsize i = 0; i < width; i++)
    squares += pow (dot (self->novelty + i * width, style, width), 2);
  return sqrt (squares);
}

/* Returns: (transfer full) (nullable): the sum of the components in steps, or NULL if the features
 * are too far away */
static gfloat *
regress (const ClttsKokoroStatistics *self, const gfloat *features)
{
  g_autofree gfloat *weighted = g_new0 (gfloat, self->n_features);
  gsize width = self->generator->norms_width;
  gdouble distance;
  gfloat *sums;

  for (gsize i = 0; i < self->n_features; i++)
    weighted[i] = (features[i] - self->centres[i]) * self->weights[i];
  distance = measure_distance (self, weighted);
  CLTTS_LOG (ENGINE, "the sentence's features are at a distance of %.2f, of at most %.2f", distance,
      self->max_distance);
  if (!(distance <= self->max_distance))
    return NULL;

  sums = g_new0 (gfloat, width);
  for (gsize k = 0; k < self->rank; k++)
    add_component (sums, self->components + k * width,
        dot (self->projection + k * self->n_features, weighted, self->n_features), width);
  return sums;
}

gboolean
cltts_kokoro_statistics_predict (
    const ClttsKokoroStatistics *self, const GArray *features, ClttsKokoroDecoded *sentence)
{
  const ClttsKokoroGenerator *generator = self->generator;
  g_autofree gfloat *sums =
      sentence->n_frames >= LEAST_FRAMES ? regress (self, (const gfloat *) features->data) : NULL;
  g_autofree gfloat *predicted = NULL;

  if (!sums)
    return FALSE;
  predicted = cltts_kokoro_find_baseline (generator, sentence->norms);
  for (gsize i = 0; i < generator->norms_width; i++)
    predicted[i] += self->offsets[i] + sums[i] * self->steps[i];

  for (guint i = 0; i < generator->n_norms; i++) {
    const ClttsKokoroNorm *norm = &generator->norms[i];
    const gfloat *means = predicted + norm->offset, *log_deviations = means + norm->channels;
    gfloat *scales = sentence->norms + norm->offset, *shifts = scales + norm->channels;

    for (guint c = 0; c < norm->channels; c++) {
      scales[c] *= expf (-log_deviations[c]);
      shifts[c] -= means[c] * scales[c];
    }
  }
  return TRUE;
}
