/* The twins of the ops that need a whole sequence at once. */
#include <complex.h>
#include <math.h>

#include "opencl/check/twins.h"

ClttsMatrix *
cltts_twin_instance_norm (const ClttsMatrix *x, const ClttsMatrix *affine, gdouble epsilon)
{
  ClttsMatrix *y = cltts_matrix_new (x->length, x->channels);

  for (guint c = 0; c < x->channels; c++) {
    gdouble mean = 0, variance = 0;

    for (guint p = 0; p < x->length; p++)
      mean += (gdouble) CLTTS_AT (x, p, c) / x->length;
    for (guint p = 0; p < x->length; p++)
      variance += pow (CLTTS_AT (x, p, c) - mean, 2) / x->length;
    for (guint p = 0; p < x->length; p++)
      CLTTS_AT (y, p, c) =
          (gfloat) ((CLTTS_AT (x, p, c) - mean) / sqrt (variance + epsilon) * affine->values[c] +
              affine->values[x->channels + c]);
  }
  return y;
}

ClttsMatrix *
cltts_twin_gelu (const ClttsMatrix *x)
{
  ClttsMatrix *y = cltts_matrix_new (x->length, x->channels);

  for (gsize i = 0; i < (gsize) x->length * x->channels; i++) {
    gdouble value = x->values[i];

    y->values[i] =
        (gfloat) (value / 2 * (1 + tanh (sqrt (2 / G_PI) * (value + 0.044715 * pow (value, 3)))));
  }
  return y;
}

ClttsMatrix *
cltts_twin_pad (const ClttsMatrix *x, guint mirrored, guint zeros)
{
  ClttsMatrix *y = cltts_matrix_new (mirrored + x->length + zeros, x->channels);

  for (guint p = 0; p < mirrored + x->length; p++) {
    for (guint c = 0; c < y->channels; c++)
      CLTTS_AT (y, p, c) = CLTTS_AT (x, p < mirrored ? mirrored - p : p - mirrored, c);
  }
  return y;
}

static gdouble
logistic (gdouble x)
{
  return 1 / (1 + exp (-x));
}

static void
run_direction (
    ClttsMatrix *y, const ClttsMatrix *gates, const ClttsMatrix *recurrent, guint direction)
{
  enum { INPUT, OUTPUT, FORGET, CELL, GATES };
  guint hidden = recurrent->channels;
  g_autofree gdouble *cells = g_new0 (gdouble, hidden);

  for (guint step = 0; step < y->length; step++) {
    guint position = direction ? y->length - 1 - step : step;
    guint before = direction ? position + 1 : position - 1;

    for (guint unit = 0; unit < hidden; unit++) {
      gdouble sums[GATES];

      for (guint gate = 0; gate < GATES; gate++) {
        guint row = (direction * GATES + gate) * hidden + unit;

        sums[gate] = CLTTS_AT (gates, position, row);
        for (guint k = 0; step > 0 && k < hidden; k++)
          sums[gate] +=
              (gdouble) CLTTS_AT (recurrent, row, k) * CLTTS_AT (y, before, direction * hidden + k);
      }
      cells[unit] =
          logistic (sums[FORGET]) * cells[unit] + logistic (sums[INPUT]) * tanh (sums[CELL]);
      CLTTS_AT (y, position, direction * hidden + unit) =
          (gfloat) (logistic (sums[OUTPUT]) * tanh (cells[unit]));
    }
  }
}

ClttsMatrix *
cltts_twin_lstm (const ClttsMatrix *gates, const ClttsMatrix *recurrent)
{
  ClttsMatrix *y = cltts_matrix_new (gates->length, 2 * recurrent->channels);

  run_direction (y, gates, recurrent, 0);
  run_direction (y, gates, recurrent, 1);
  return y;
}

/* The cycles of @harmonic up to the middle of pitch value @index. */
static gdouble
count_cycles (
    const ClttsMatrix *pitch, const ClttsHarmonicSourceSpec *spec, guint harmonic, guint index)
{
  gdouble sum = 0;

  for (guint i = 0; i <= MIN (index, pitch->length - 1); i++) {
    gdouble cycles = (gdouble) harmonic * pitch->values[i] / spec->sample_rate;

    sum += spec->samples * (cycles - floor (cycles));
  }
  return sum;
}

ClttsMatrix *
cltts_twin_harmonic_source (const ClttsMatrix *pitch, const ClttsHarmonicSourceSpec *spec,
    const ClttsRow *row, guint setting)
{
  g_autoptr (ClttsMatrix) unit_moments = cltts_matrix_new (pitch->length, 2 * spec->samples);
  g_autoptr (ClttsMatrix) noise = cltts_twin_sample (unit_moments, row, setting);
  ClttsMatrix *y = cltts_matrix_new (pitch->length * spec->samples, 1);

  for (guint m = 0; m < y->length; m++) {
    gdouble place = MAX ((m + 0.5) / spec->samples - 0.5, 0), share = place - floor (place);
    gboolean is_voiced = pitch->values[m / spec->samples] > spec->least_pitch;
    gdouble sum = spec->bias, squares = 0;

    for (guint h = 1; h <= spec->mix.size[0]; h++) {
      gdouble weight = cltts_array_get (&spec->mix, h - 1, 0, 0);
      gdouble cycles = (1 - share) * count_cycles (pitch, spec, h, (guint) place) +
          share * count_cycles (pitch, spec, h, (guint) place + 1);

      sum += is_voiced ? weight * spec->amplitude * sin (2 * G_PI * cycles) : 0;
      squares += weight * weight;
    }
    sum +=
        noise->values[m] * sqrt (squares) * (is_voiced ? spec->voiced_noise : spec->unvoiced_noise);
    y->values[m] = (gfloat) tanh (sum);
  }
  return y;
}

static gdouble
hann (guint i, guint size)
{
  return pow (sin (G_PI * i / size), 2);
}

ClttsMatrix *
cltts_twin_stft (const ClttsMatrix *samples, guint size, guint hop)
{
  guint bins = size / 2 + 1;
  gint last = (gint) samples->length - 1;
  ClttsMatrix *y = cltts_matrix_new (samples->length / hop + 1, 2 * bins);

  for (guint frame = 0; frame < y->length; frame++) {
    for (guint bin = 0; bin < bins; bin++) {
      double complex sum = 0;

      for (guint i = 0; i < size; i++) {
        gint index = ABS ((gint) (frame * hop + i) - (gint) size / 2);

        sum += samples->values[MIN (index, 2 * last - index)] * hann (i, size) *
            cexp (-2 * G_PI * I * i * bin / size);
      }
      CLTTS_AT (y, frame, bin) = (gfloat) cabs (sum);
      CLTTS_AT (y, frame, bins + bin) =
          (gfloat) atan2 (bin > 0 && bin + 1 < bins ? cimag (sum) : 0, creal (sum));
    }
  }
  return y;
}

/* Sample @i of the inverse transform of a whole spectrum, whose upper half mirrors @frame. */
static gdouble
invert_frame (const ClttsMatrix *frames, guint frame, guint i)
{
  guint bins = frames->channels / 2, size = 2 * (bins - 1);
  double complex sum = 0;

  for (guint k = 0; k < size; k++) {
    guint bin = MIN (k, size - k);
    double complex value = cexp (
        CLTTS_AT (frames, frame, bin) + I * sin ((gdouble) CLTTS_AT (frames, frame, bins + bin)));

    sum += (k == bin ? value : conj (value)) * cexp (2 * G_PI * I * i * k / size);
  }
  return creal (sum) / size;
}

ClttsMatrix *
cltts_twin_inverse_stft (const ClttsMatrix *frames, guint hop)
{
  guint size = frames->channels - 2;
  ClttsMatrix *y = cltts_matrix_new ((frames->length - 1) * hop, 1);

  for (guint m = 0; m < y->length; m++) {
    gdouble sum = 0, weight = 0;

    for (guint frame = 0; frame < frames->length && frame * hop <= m + size / 2; frame++) {
      guint i = m + size / 2 - frame * hop;

      sum += i < size ? hann (i, size) * invert_frame (frames, frame, i) : 0;
      weight += i < size ? pow (hann (i, size), 2) : 0;
    }
    y->values[m] = (gfloat) (sum / weight);
  }
  return y;
}
