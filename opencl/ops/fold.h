/* A "fold" computes the statistics of a stream of samples, chunk by chunk, on the device. */
#pragma once

#include "opencl/plan/plan.h"

#define CLTTS_FOLD_PREVIEW 16

/* Every field but non_finite covers only the finite values. All are zero for an empty stream. */
typedef struct {
  guint64 count;
  guint64 non_finite;
  gdouble sum;
  gdouble min;
  gdouble max;
  gdouble mean;
  gdouble variance;
} ClttsFoldStats;

typedef enum {
  CLTTS_ROUTE_DEVICE = 1,
  CLTTS_ROUTE_HOST = 2,
  CLTTS_ROUTE_BOTH = CLTTS_ROUTE_DEVICE | CLTTS_ROUTE_HOST,
} ClttsRoute;

const gchar *cltts_route_name (ClttsRoute route);

typedef struct {
  ClttsFoldStats *channels;
  ClttsRoute asked;
  ClttsRoute used;
  const gchar *reason; /* why `used` differs from `asked`, or NULL */
  gfloat preview[CLTTS_FOLD_PREVIEW];
  guint n_preview;
} ClttsFoldResult;

/* Zero means the default: f32, mono, on the device, in chunks of up to 1 MiB. */
typedef struct {
  ClttsFoldFormat format;
  guint channels;
  ClttsRoute route;
  gsize max_device_bytes; /* a larger chunk is folded on the host */
  gboolean never_waits;   /* fold a chunk on the host if the device is busy */
} ClttsFoldParams;

/* For one thread at a time, and not the worker. */
typedef struct _ClttsFold ClttsFold;

ClttsFold *cltts_fold_new (ClttsDevice *device, const ClttsFoldParams *params, GError **error);
void cltts_fold_free (ClttsFold *self);

/* Blocks while two chunks are in flight. @chunk: (transfer full): whole frames */
void cltts_fold_push (ClttsFold *self, GBytes *chunk);
/* Ends the stream. Returns: (transfer none): valid until the next call */
const ClttsFoldResult *cltts_fold_finish (ClttsFold *self, GError **error);

/* The same reduction inside another plan, for a tensor of one channel.
 * Returns: the partial results, for cltts_fold_read() once they are an output */
ClttsTensor *cltts_fold_record (ClttsPlan *plan, ClttsTensor *samples);
ClttsFoldStats cltts_fold_read (ClttsPlan *plan, guint output, guint row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsFold, cltts_fold_free)
