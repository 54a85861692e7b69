#include "opencl/check/twins.h"

#include <math.h>

ClttsMatrix *
cltts_matrix_new (guint length, guint channels)
{
  ClttsMatrix *m = g_malloc0 (sizeof (ClttsMatrix) + sizeof (gfloat) * length * channels);

  m->length = length;
  m->channels = channels;
  return m;
}

gdouble
cltts_matrix_error (const ClttsMatrix *actual, const ClttsMatrix *expected)
{
  gdouble error = 0, norm = 1e-30;

  if (actual->length != expected->length || actual->channels != expected->channels)
    return INFINITY;
  for (gsize i = 0; i < (gsize) expected->length * expected->channels; i++) {
    error += pow ((gdouble) actual->values[i] - expected->values[i], 2);
    norm += pow (expected->values[i], 2);
  }
  return sqrt (error / norm);
}

static gdouble
input_at (const ClttsMatrix *x, gint64 position, guint channel, const ClttsTwinOptions *options)
{
  gdouble value = position >= 0 && position < x->length ? CLTTS_AT (x, position, channel) : 0;

  return value < 0 ? value * options->slope : value;
}

static gdouble
conv_sum (const ClttsMatrix *x, const ClttsConvSpec *spec, const ClttsTwinOptions *options,
    gint64 position, guint output)
{
  const ClttsArray *w = &spec->weight;
  gboolean is_depthwise_transposed = spec->kind == CLTTS_CONV_DEPTHWISE_TRANSPOSED;
  gboolean is_transposed = is_depthwise_transposed || spec->kind == CLTTS_CONV_TRANSPOSED;
  gboolean is_depthwise = is_depthwise_transposed || spec->kind == CLTTS_CONV_DEPTHWISE;
  gdouble sum = spec->bias.data ? cltts_array_get (&spec->bias, output, 0, 0) : 0;

  for (guint tap = 0; tap < w->size[2]; tap++) {
    gint64 source = position * (spec->kind == CLTTS_CONV_STRIDED ? spec->stride : 1) -
        spec->padding + (gint64) tap * MAX (spec->dilation, 1);
    gint64 spread = position + spec->padding - tap;

    if (is_transposed && spread % spec->stride != 0)
      continue;
    for (guint input = 0; input < x->channels; input++) {
      gdouble value = input_at (x, is_transposed ? spread / spec->stride : source, input, options);

      if (spec->kind == CLTTS_CONV_TRANSPOSED)
        sum += value * cltts_array_get (w, input, output, tap);
      else if (!is_depthwise || input == output)
        sum += value * cltts_array_get (w, output, is_depthwise ? 0 : input, tap);
    }
  }
  return sum + (options->row_bias ? CLTTS_AT (options->row_bias, 0, output) : 0);
}

ClttsMatrix *
cltts_twin_conv (const ClttsMatrix *x, const ClttsConvSpec *spec, const ClttsTwinOptions *options)
{
  guint outputs = spec->weight.size[spec->kind == CLTTS_CONV_TRANSPOSED] /
      (spec->kind == CLTTS_CONV_GATED ? 2 : 1);
  ClttsMatrix *y =
      cltts_matrix_new (spec->kind == CLTTS_CONV_STRIDED ? x->length / spec->stride
                                                         : x->length * MAX (spec->stride, 1),
          outputs);

  for (guint p = 0; p < y->length; p++) {
    for (guint c = 0; c < outputs; c++) {
      gdouble value = conv_sum (x, spec, options, p, c);

      if (spec->kind == CLTTS_CONV_GATED)
        value = tanh (value) / (1 + exp (-conv_sum (x, spec, options, p, outputs + c)));
      if (spec->kind == CLTTS_CONV_WAVEFORM)
        value = tanh (value);
      value += options->residual ? CLTTS_AT (options->residual, p, c) : 0;
      value += options->addend ? CLTTS_AT (options->addend, p, c) : 0;
      CLTTS_AT (y, p, c) = (gfloat) (value * options->scale);
    }
  }
  return y;
}

ClttsMatrix *
cltts_twin_layer_norm (const ClttsMatrix *x, const ClttsMatrix *gamma, const ClttsMatrix *beta,
    gdouble epsilon, gboolean gelu, const ClttsMatrix *residual)
{
  ClttsMatrix *y = cltts_matrix_new (x->length, x->channels);

  for (guint p = 0; p < x->length; p++) {
    gdouble mean = 0, variance = 0;

    for (guint c = 0; c < x->channels; c++)
      mean += (gdouble) CLTTS_AT (x, p, c) / x->channels;
    for (guint c = 0; c < x->channels; c++)
      variance += pow (CLTTS_AT (x, p, c) - mean, 2) / x->channels;
    for (guint c = 0; c < x->channels; c++) {
      gdouble value = (CLTTS_AT (x, p, c) - mean) / sqrt (variance + epsilon) * gamma->values[c] +
          beta->values[c];

      if (gelu)
        value *= (1 + erf (value / G_SQRT2)) / 2;
      CLTTS_AT (y, p, c) = (gfloat) (value + (residual ? CLTTS_AT (residual, p, c) : 0));
    }
  }
  return y;
}

/* Element @c of a key or value, with the offset for its distance from the query. */
static gdouble
with_offset (const ClttsMatrix *m, const ClttsMatrix *offsets, gint query, gint position, guint c)
{
  gint row = position - query + (gint) offsets->length / 2;

  return CLTTS_AT (m, position, c) +
      (row >= 0 && row < (gint) offsets->length ? CLTTS_AT (offsets, row, c % offsets->channels)
                                                : 0.0);
}

ClttsMatrix *
cltts_twin_relative_attention (const ClttsMatrix *q, const ClttsMatrix *k, const ClttsMatrix *v,
    const ClttsMatrix *keys, const ClttsMatrix *values)
{
  g_autofree gdouble *shares = g_new0 (gdouble, q->length);
  ClttsMatrix *y = cltts_matrix_new (q->length, q->channels);
  guint size = keys->channels;
  gint length = (gint) q->length;

  for (gint i = 0; i < length; i++) {
    for (guint head = 0; head < q->channels; head += size) {
      gdouble total = 0;

      for (gint j = 0; j < length; j++) {
        gdouble score = 0;

        for (guint c = head; c < head + size; c++)
          score += CLTTS_AT (q, i, c) * with_offset (k, keys, i, j, c);
        shares[j] = exp (score / sqrt (size));
        total += shares[j];
      }
      for (guint c = head; c < head + size; c++) {
        gdouble sum = 0;

        for (gint j = 0; j < length; j++)
          sum += shares[j] * with_offset (v, values, i, j, c);
        CLTTS_AT (y, i, c) = (gfloat) (sum / total);
      }
    }
  }
  return y;
}

ClttsMatrix *
cltts_twin_gather (const ClttsMatrix *table, const ClttsMatrix *index)
{
  ClttsMatrix *y = cltts_matrix_new (index->length, table->channels);

  for (guint p = 0; p < y->length; p++) {
    for (guint c = 0; c < y->channels; c++)
      CLTTS_AT (y, p, c) = CLTTS_AT (table, (guint) index->values[p], c);
  }
  return y;
}

void
cltts_twin_philox (guint32 counter[4], const guint32 key[2])
{
  for (guint32 round = 0; round < 10; round++) {
    guint64 a = 0xD2511F53ULL * counter[0], b = 0xCD9E8D57ULL * counter[2];

    counter[0] = (guint32) (b >> 32) ^ counter[1] ^ (key[0] + round * 0x9E3779B9U);
    counter[1] = (guint32) b;
    counter[2] = (guint32) (a >> 32) ^ counter[3] ^ (key[1] + round * 0xBB67AE85U);
    counter[3] = (guint32) a;
  }
}

ClttsMatrix *
cltts_twin_sample (const ClttsMatrix *moments, const ClttsRow *row, guint setting)
{
  ClttsMatrix *y = cltts_matrix_new (moments->length, moments->channels / 2);

  for (guint p = 0; p < y->length; p++) {
    for (guint c = 0; c < y->channels; c++) {
      guint32 bits[4] = { p, c / 4, setting, 0 };
      gdouble radius, angle;

      cltts_twin_philox (bits, row->key);
      radius = sqrt (-2 * log (((bits[c % 2] >> 9) + 0.5) / (1 << 23)));
      angle = 2 * G_PI * ((bits[2 + c % 2] >> 9) + 0.5) / (1 << 23);
      CLTTS_AT (y, p, c) = (gfloat) (CLTTS_AT (moments, p, c) +
          radius * (c % 4 < 2 ? cos (angle) : sin (angle)) *
              exp ((gdouble) CLTTS_AT (moments, p, y->channels + c)) * row->value[setting]);
    }
  }
  return y;
}

static gdouble
edge (const gfloat *logits, guint bins, guint index, gdouble scale, gdouble bound)
{
  gdouble before = 0, total = 0;

  for (guint i = 0; i < bins; i++) {
    total += exp (logits[i] * scale);
    before += i < index ? exp (logits[i] * scale) : 0;
  }
  return bound * (2 * (1e-3 * index + (1 - 1e-3 * bins) * before / total) - 1);
}

static gdouble
spline (gdouble x, const gfloat *knots, guint bins, gdouble scale, gdouble bound)
{
  gdouble xs[2], ys[2], slopes[2], t, s;
  guint bin = 0;

  while (bin + 1 < bins && x >= edge (knots, bins, bin + 1, scale, bound))
    bin++;
  for (guint i = 0; i < 2; i++) {
    xs[i] = edge (knots, bins, bin + i, scale, bound);
    ys[i] = edge (knots + bins, bins, bin + i, scale, bound);
    slopes[i] = bin + i == 0 || bin + i == bins
        ? 1
        : 1e-3 + log1p (exp ((gdouble) knots[2 * bins + bin + i - 1]));
  }
  t = (x - xs[0]) / (xs[1] - xs[0]);
  s = (ys[1] - ys[0]) / (xs[1] - xs[0]);
  return ys[0] +
      (ys[1] - ys[0]) * (s * t * t + slopes[0] * t * (1 - t)) /
      (s + (slopes[0] + slopes[1] - 2 * s) * t * (1 - t));
}

ClttsMatrix *
cltts_twin_spline (const ClttsMatrix *x, const ClttsMatrix *knots, gdouble scale, gdouble bound)
{
  ClttsMatrix *y = cltts_matrix_new (x->length, 1);

  for (guint p = 0; p < x->length; p++)
    y->values[p] = fabsf (x->values[p]) > bound
        ? x->values[p]
        : (gfloat) spline (
              x->values[p], &CLTTS_AT (knots, p, 0), (knots->channels + 1) / 3, scale, bound);
  return y;
}
