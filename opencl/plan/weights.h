/* Owns all that a model keeps on a device, and uploads it through a feed.
 *
 * Errors stick to the feed, so that loading code needs no error branches:
 * after one, the functions here and the ops' constructors return NULL, and
 * cltts_feed_drain() tells why. For the loading thread alone. */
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
  /* Optional. Each phase of a load is half of the @fraction. */
  void (*progress) (gdouble fraction, gpointer user_data);
  gpointer user_data;
  /* The programs of the plans that were warmed, as a set of ClttsProgram. */
  GHashTable *programs;
  /*< private >*/
  GCancellable *cancellable; /* nullable */
  /* A kernel's name to the most items in its work-groups, where the driver has refused more. The
   * sizes of work-groups decide how sums are split. So each model learns these for itself, and its
   * samples do not depend on which others were loaded before it. */
  GHashTable *group_limits;
  GPtrArray *buffers;
  GPtrArray *blocks;
} ClttsWeights;

/* @cancellable: (nullable) */
ClttsWeights *cltts_weights_new (ClttsDevice *device, GCancellable *cancellable);
/* Empty weights for more work of the same load: on the device of @other, with its cancellable, and
 * sharing what is known of the kernels' limits. */
ClttsWeights *cltts_weights_new_beside (const ClttsWeights *other);
void cltts_weights_free (ClttsWeights *self);

/* The most items that a work-group of @kernel may have, as far as is known. */
guint cltts_weights_get_group_limit (const ClttsWeights *self, const gchar *kernel);
/* @kernel: a static string */
void cltts_weights_lower_group_limit (ClttsWeights *self, const gchar *kernel, guint limit);

void cltts_weights_report (ClttsWeights *self, ClttsPhase phase, gdouble fraction);

/* Returns: (transfer none): zeroed host memory that lives as long as @self */
gpointer cltts_weights_alloc (ClttsWeights *self, gsize size);

/* Returns: (transfer full) (nullable): zeros to pack weights into */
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

/* Room for @count floats of state. See cltts_buffer_touch(). */
ClttsBuffer *cltts_weights_reserve (ClttsWeights *self, guint64 count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsWeights, cltts_weights_free)
