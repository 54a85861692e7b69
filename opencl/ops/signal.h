/* The signal processing in an iSTFTNet vocoder. These ops need a whole sequence at once. */
#pragma once

#include "opencl/plan/plan.h"

typedef struct _ClttsHarmonicSource ClttsHarmonicSource;

typedef struct {
  ClttsArray mix; /* a weight for each harmonic */
  gfloat bias;
  guint sample_rate;
  guint samples; /* the audio samples for each pitch value */
  gfloat amplitude;
  gfloat least_pitch; /* in Hz; at or below this pitch, a frame is unvoiced and has only noise */
  /* The deviation of each harmonic's noise. */
  gfloat voiced_noise, unvoiced_noise;
} ClttsHarmonicSourceSpec;

const ClttsHarmonicSource *cltts_harmonic_source_new (
    ClttsWeights *weights, const ClttsHarmonicSourceSpec *spec);
/* tanh (bias + the sum over h of mix[h] (amplitude sin (2 pi phase of h pitch) + noise)).
 * A sum of normal values is normal, so the noise is drawn once for all harmonics. It is scaled
 * by the row's value[@setting].
 * @pitch: one channel, in Hz */
ClttsTensor *cltts_harmonic_source (
    ClttsPlan *plan, ClttsTensor *pitch, const ClttsHarmonicSource *source, guint setting);

typedef struct _ClttsStft ClttsStft;

/* Centred frames of an even @size, under a periodic Hann window. They must overlap. */
const ClttsStft *cltts_stft_new (ClttsWeights *weights, guint size, guint hop);
/* Returns: a frame for each hop and one more, with its magnitudes and then its angles */
ClttsTensor *cltts_stft (ClttsPlan *plan, ClttsTensor *samples, const ClttsStft *stft);
/* @frames: for each bin its log magnitude, and then for each the value whose sine is its angle */
ClttsTensor *cltts_inverse_stft (ClttsPlan *plan, ClttsTensor *frames, const ClttsStft *stft);
