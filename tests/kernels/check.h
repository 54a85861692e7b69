/* What the checks of the ops share. */
#pragma once

#include "tests/kernels/rig.h"

typedef struct {
  const gchar *name;
  ClttsKernels kernels;
  /* These are 0 for the device's own. */
  guint vector_width;
  guint64 local_memory;
  gsize max_group_size;
  guint compute_units;
  gboolean tensor_cores;
  ClttsDevice *device;
} Variant;

#define N_VARIANTS 5
extern Variant variants[N_VARIANTS];

/* @data: a Variant. Returns: (transfer none) */
ClttsDevice *open_variant (gconstpointer data);

/* Both are (transfer full). */
void assert_within (
    ClttsMatrix *actual, ClttsMatrix *expected, gdouble tolerance, const gchar *label);
void assert_close (ClttsMatrix *actual, ClttsMatrix *expected, const gchar *label);

ClttsArray as_array (const ClttsMatrix *m, guint size0, guint size1, guint size2);

/* The first @rows of @x, normed, times @weight in bfloat16. */
ClttsMatrix *multiply_rows (
    ClttsDevice *device, const ClttsMatrix *x, const ClttsMatrix *weight, guint rows);
void test_linear (gconstpointer variant);
void test_attention (gconstpointer variant);

void test_instance_norm (gconstpointer variant);
void test_centred_resampling (gconstpointer variant);
void test_lstm (gconstpointer variant);
void test_longest_sentence (gconstpointer variant);
void test_encoder_ops (gconstpointer variant);
void test_harmonic_source (gconstpointer variant);
void test_stft (gconstpointer variant);

void test_integer_conv (gconstpointer variant);
void test_integer_linear (gconstpointer variant);
void test_integer_tiles (gconstpointer variant);
