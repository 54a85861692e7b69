/* Owns all of a model's device memory, and uploads to it through a feed.
 *
 * The feed keeps the first error, so loading code needs no error checks: after an error, the
 * functions here and the ops' constructors return NULL, and cltts_feed_drain() reports it. Only for
 * the loading thread. */
#pragma once

#include "opencl/device/buffer.h"
#include "opencl/device/devices.h"
#include "opencl/device/feed.h"
#include "opencl/plan/array.h"

typedef enum {
  CLTTS_PHASE_WEIGHTS,
  CLTTS_PHASE_PROGRAMS,
} ClttsPhase;

typedef struct {
  ClttsDevice *device;
  ClttsFeed *feed;
  guint dot; /* how ops may multiply integers; CLTTS_DOT_NONE until cltts_dot_allow() */
  /* Optional. @fraction reaches 0.5 when the weights are packed, and 1 when the programs are
   * built. */
  void (*progress) (gdouble fraction, gpointer user_data);
  gpointer user_data;
  /* The programs of the plans that were warmed, as a set of ClttsProgram. */
  GHashTable *programs;
  /*< private >*/
  GCancellable *cancellable; /* nullable */
  /* Maps a kernel's name to its work-group limit, where the driver has refused a larger group. The
   * group size decides how sums are split, so each model learns the limits for itself: its samples
   * must not depend on which models were loaded before it. */
  GHashTable *group_limits;
  GPtrArray *buffers;
  GPtrArray *blocks;
} ClttsWeights;

/* @cancellable: (nullable) */
ClttsWeights *cltts_weights_new (ClttsDevice *device, GCancellable *cancellable);
/* Returns: new, empty weights that share the device, cancellable and work-group limits of @other */
ClttsWeights *cltts_weights_new_beside (const ClttsWeights *other);
void cltts_weights_free (ClttsWeights *self);

/* The most items that a work-group of @kernel may have, as far as is known. */
guint cltts_weights_get_group_limit (const ClttsWeights *self, const gchar *kernel);
/* @kernel: a static string */
void cltts_weights_lower_group_limit (ClttsWeights *self, const gchar *kernel, guint limit);

void cltts_weights_report (ClttsWeights *self, ClttsPhase phase, gdouble fraction);

/* Returns: (transfer none): zeroed host memory that lives as long as @self */
gpointer cltts_weights_alloc (ClttsWeights *self, gsize size);

/* Returns: (transfer full) (nullable): @count zeroed floats in host memory, to pack weights into */
gfloat *cltts_weights_stage (ClttsWeights *self, gsize count);
/* @values: (transfer full): from cltts_weights_stage()
 * Returns: (transfer none) (nullable) */
ClttsBuffer *cltts_weights_upload (ClttsWeights *self, gfloat *values, gsize count);
/* Uploads @array, times @scale, in row-major order. */
ClttsBuffer *cltts_weights_upload_array (ClttsWeights *self, ClttsArray array, gfloat scale);
/* Uploads two arrays, one after the other. */
ClttsBuffer *cltts_weights_upload_pair (ClttsWeights *self, ClttsArray first, ClttsArray second);

/* Returns: a copy of the matrix @array in host memory, in its own type */
ClttsArray cltts_weights_keep_on_host (ClttsWeights *self, ClttsArray array);

/* Allocates @count uninitialised floats for state, such as a KV cache. See cltts_buffer_touch(). */
ClttsBuffer *cltts_weights_reserve (ClttsWeights *self, guint64 count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsWeights, cltts_weights_free)
