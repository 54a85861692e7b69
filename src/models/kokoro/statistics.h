/* Predicts what the generator's instance norms would measure, so that the generator can stream.
 *
 * Each norm needs the mean and the variance of each channel of its input over the whole sentence.
 * They are predicted in two parts, which serve every voice and blend without any calibration:
 *
 *   mean              = baseline (style) + offset + components (projection (features))
 *   log of deviation  =                    offset + components (projection (features))
 *
 * The baseline is calculated from the weights. A norm's result has the mean beta and the deviation
 * gamma, so the mean of the snake after it, and of the convolution after that, follow if the values
 * are taken to be normally distributed. That explains most of the difference between voices.
 *
 * The rest is a linear regression of low rank on a few features of the sentence. Its table belongs
 * to one set of weights, and tests/fixtures/fit_kokoro_statistics.py makes it. The library has the
 * table for the published weights. A model without a table does not stream. */
#pragma once

#include "src/models/kokoro/generation.h"

/* The name of a table in a model's folder, which is used in the place of the library's. */
#define CLTTS_KOKORO_STATISTICS_FILE "statistics.bin"

typedef struct _ClttsKokoroStatistics ClttsKokoroStatistics;

/* Finds the table for @network, whose files are in @folder. A table in the folder that is damaged,
 * or was made for other weights, is an error.
 * @statistics: (out) (transfer full) (nullable): NULL if there is no table for these weights */
gboolean cltts_kokoro_statistics_open (const gchar *folder, const ClttsKokoroNetwork *network,
    ClttsKokoroStatistics **statistics, GError **error);
void cltts_kokoro_statistics_free (ClttsKokoroStatistics *self);

/* Replaces the gammas and betas in the norms of @sentence by predicted scales and shifts.
 * @features: from cltts_kokoro_find_features()
 * Returns: FALSE, with no change, if the sentence is very short, or if its features are far from
 * those that the table was fitted on, as with a voice that is no blend of the published ones */
gboolean cltts_kokoro_statistics_predict (
    const ClttsKokoroStatistics *self, const GArray *features, ClttsKokoroDecoded *sentence);

/* Describes a sentence by the mean of each channel that the generator reads, the share of its time
 * in each band of pitch, and its style.
 * Returns: (transfer full) (element-type gfloat) */
GArray *cltts_kokoro_find_features (const ClttsKokoroNetwork *network,
    const ClttsKokoroDecoded *sentence, const gfloat *pitch, const gfloat *sound_style);
/* @affines: gamma and beta for all the norms
 * Returns: (transfer full): a vector for all the norms, with the baseline of each mean, and zero
 * for each logarithm of a deviation */
gfloat *cltts_kokoro_find_baseline (const ClttsKokoroGenerator *generator, const gfloat *affines);
