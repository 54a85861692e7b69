#include "opencl/ops/fold.h"

#include <math.h>

#include "opencl/device/error.h"
#include "opencl/plan/launch.h"

/* Short enough that a part's float sums keep their precision. */
#define PART_BYTES 1024
#define DEFAULT_BYTES ((gsize) 1 << 20)
#define PARTS_IN_A_PLAN 64
#define PART_FLOATS (sizeof (ClttsFoldPart) / sizeof (gfloat))

struct _ClttsFold {
  ClttsFoldParams params;
  ClttsWeights *weights;
  ClttsPlan *plan;
  ClttsFoldStats *on_device; /* only the worker may touch it until the feed is drained */
  ClttsFoldResult result;    /* gathers the host's part */
  gboolean finished;
};

typedef struct {
  ClttsFold *fold;
  GBytes *bytes;
} Chunk;

const gchar *
cltts_route_name (ClttsRoute route)
{
  return (const gchar *[]){ "none", "device", "host", "both" }[route];
}

/* Chan, Golub and LeVeque's update, which subtracts no large sums. */
static void
merge (ClttsFoldStats *a, const ClttsFoldStats *b)
{
  gdouble share = b->count ? (gdouble) b->count / (gdouble) (a->count + b->count) : 0,
          step = b->mean - a->mean;

  a->non_finite += b->non_finite;
  if (b->count == 0)
    return;
  a->min = a->count ? MIN (a->min, b->min) : b->min;
  a->max = a->count ? MAX (a->max, b->max) : b->max;
  a->variance = (1 - share) * (a->variance + share * step * step) + share * b->variance;
  a->mean += share * step;
  a->sum += b->sum;
  a->count += b->count;
}

static void
merge_parts (ClttsFoldStats *stats, ClttsPlan *plan, guint output, guint row)
{
  const ClttsView *view = cltts_plan_output_view (plan, output);
  const ClttsFoldPart *part = (const ClttsFoldPart *) cltts_plan_output_data (plan, output, row);
  gsize channels = view->channels / PART_FLOATS;

  for (gsize i = 0; i < view->fixed * channels; i++, part++) {
    gdouble count = MAX (part->count, 1), shift = part->sum / count, mean = part->centre + shift;

    merge (&stats[i % channels],
        &(ClttsFoldStats){ .count = (guint64) part->count,
            .non_finite = (guint64) part->non_finite,
            .sum = mean * count,
            .min = part->min,
            .max = part->max,
            .mean = mean,
            .variance = MAX (part->squares / count - shift * shift, 0) });
  }
}

static ClttsTensor *
record (ClttsPlan *plan, ClttsTensor *x, gint format, guint channels, gint packed, gint parts)
{
  ClttsTensor *y =
      cltts_plan_temporary (plan, &(ClttsView){ .fixed = parts }, channels * PART_FLOATS);

  cltts_plan_expect (plan, x->view.stride == 1, "samples side by side");
  cltts_plan_add_launch (plan,
      &(ClttsLaunch){ .kernel = "fold",
          .lanes = channels,
          .args = {
              CLTTS_TENSOR (y), CLTTS_TENSOR (x), CLTTS_VALUE (format), CLTTS_VALUE (packed) } });
  return y;
}

ClttsTensor *
cltts_fold_record (ClttsPlan *plan, ClttsTensor *samples)
{
  return record (plan, samples, CLTTS_FOLD_F32, 1, FALSE, PARTS_IN_A_PLAN);
}

ClttsFoldStats
cltts_fold_read (ClttsPlan *plan, guint output, guint row)
{
  ClttsFoldStats stats = { 0 };

  merge_parts (&stats, plan, output, row);
  return stats;
}

static gboolean
make_plan (ClttsFold *self, GError **error)
{
  const ClttsFoldParams *p = &self->params;
  gint parts = (gint) CLTTS_DIV_UP (p->max_device_bytes, (gsize) PART_BYTES * p->channels);

  /* Whatever their format, the samples travel as a tensor of 32-bit words. */
  self->plan = cltts_plan_new (self->weights,
      &(ClttsPlanParams){
          .rows = 1, .frames = CLTTS_DIV_UP (p->max_device_bytes, sizeof (gfloat)) });
  cltts_plan_output (self->plan,
      record (
          self->plan, cltts_plan_input (self->plan, 1, 0), p->format, p->channels, TRUE, parts));
  return cltts_plan_finish (self->plan, error) && cltts_plan_warm (&self->plan, 1, error);
}

/* If the driver refuses the kernel's work-group size, a second attempt uses the learnt limit. */
static gboolean
make_plan_that_fits (ClttsFold *self, GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (make_plan (self, &problem))
    return TRUE;
  if (!g_error_matches (problem, CLTTS_CL_ERROR, CLTTS_CL_ERROR_GROUP_SIZE))
    return cltts_fail_with (error, g_steal_pointer (&problem));
  g_clear_pointer (&self->plan, cltts_plan_free);
  return make_plan (self, error);
}

ClttsFold *
cltts_fold_new (ClttsDevice *device, const ClttsFoldParams *params, GError **error)
{
  g_autoptr (ClttsFold) self = g_new0 (ClttsFold, 1);

  self->params = (ClttsFoldParams){
    .format = params->format,
    .channels = MAX (params->channels, 1),
    .route = params->route ? params->route : CLTTS_ROUTE_DEVICE,
    .max_device_bytes = params->max_device_bytes ? params->max_device_bytes : DEFAULT_BYTES,
    .never_waits = params->never_waits,
  };
  self->weights = cltts_weights_new (device, NULL);
  self->on_device =
      cltts_weights_alloc (self->weights, sizeof (ClttsFoldStats) * self->params.channels);
  self->result.channels =
      cltts_weights_alloc (self->weights, sizeof (ClttsFoldStats) * self->params.channels);
  self->finished = TRUE;
  if (self->params.route != CLTTS_ROUTE_HOST && !make_plan_that_fits (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
cltts_fold_free (ClttsFold *self)
{
  cltts_feed_drain (self->weights->feed, NULL);
  g_clear_pointer (&self->plan, cltts_plan_free);
  cltts_weights_free (self->weights);
  g_free (self);
}

static gsize
count_samples (const ClttsFold *self, GBytes *bytes)
{
  return g_bytes_get_size (bytes) / (self->params.format == CLTTS_FOLD_F32 ? 4 : 2);
}

static gfloat
read_sample (const ClttsFold *self, const guint8 *data, gsize index)
{
  gfloat wide;
  gint16 narrow;

  if (self->params.format == CLTTS_FOLD_F32) {
    memcpy (&wide, data + index * sizeof (wide), sizeof (wide));
    return wide;
  }
  memcpy (&narrow, data + index * sizeof (narrow), sizeof (narrow));
  return self->params.format == CLTTS_FOLD_F16 ? cltts_half_to_float ((guint16) narrow)
                                               : (gfloat) narrow;
}

static void
fold_on_host (ClttsFold *self, GBytes *bytes)
{
  const guint8 *data = g_bytes_get_data (bytes, NULL);
  gsize count = count_samples (self, bytes);

  for (gsize i = 0; i < count; i++) {
    gdouble x = read_sample (self, data, i);

    merge (&self->result.channels[i % self->params.channels],
        isfinite (x) ? &(ClttsFoldStats){ .count = 1,
                           .non_finite = 0,
                           .sum = x,
                           .min = x,
                           .max = x,
                           .mean = x,
                           .variance = 0 }
                     : &(ClttsFoldStats){ .non_finite = 1 });
  }
}

static gboolean
fold_on_device (gpointer data, GError **error)
{
  const Chunk *chunk = data;
  ClttsFold *self = chunk->fold;
  gsize size = g_bytes_get_size (chunk->bytes);
  gint words = (gint) CLTTS_DIV_UP (size, sizeof (gfloat));
  ClttsRow row = { .end = words,
    .length = words,
    .position = (gint) (count_samples (self, chunk->bytes) / self->params.channels) };

  memcpy (cltts_plan_input_data (self->plan, 0, 0), g_bytes_get_data (chunk->bytes, NULL), size);
  if (!cltts_plan_run (self->plan, &row, 1, error))
    return FALSE;
  merge_parts (self->on_device, self->plan, 0, 0);
  return TRUE;
}

static void
chunk_free (gpointer data)
{
  g_autofree Chunk *chunk = data;

  g_bytes_unref (chunk->bytes);
}

/* Returns: FALSE if the device is busy and the fold has never_waits set */
static gboolean
push_to_device (ClttsFold *self, GBytes *bytes)
{
  Chunk *chunk = cltts_new (Chunk, .fold = self, .bytes = g_bytes_ref (bytes));

  if (!self->params.never_waits) {
    cltts_feed_push (self->weights->feed, fold_on_device, chunk, chunk_free);
    return TRUE;
  }
  if (cltts_feed_push_if_idle (self->weights->feed, fold_on_device, chunk, chunk_free))
    return TRUE;
  chunk_free (chunk);
  return FALSE;
}

static void
ensure_started (ClttsFold *self)
{
  if (!self->finished)
    return;
  self->finished = FALSE;
  self->result =
      (ClttsFoldResult){ .channels = self->result.channels, .asked = self->params.route };
  for (guint c = 0; c < self->params.channels; c++)
    self->result.channels[c] = self->on_device[c] = (ClttsFoldStats){ 0 };
}

void
cltts_fold_push (ClttsFold *self, GBytes *chunk)
{
  g_autoptr (GBytes) bytes = chunk;
  ClttsFoldResult *result = &self->result;
  gsize count = count_samples (self, bytes);

  ensure_started (self);
  for (gsize i = 0; i < count && result->n_preview < CLTTS_FOLD_PREVIEW; i++)
    result->preview[result->n_preview++] = read_sample (self, g_bytes_get_data (bytes, NULL), i);
  if (count == 0)
    return;

  if (self->plan && g_bytes_get_size (bytes) > self->params.max_device_bytes) {
    result->reason = "a chunk was larger than the device's buffer";
  } else if (self->plan && !push_to_device (self, bytes)) {
    result->reason = "the device was busy";
  } else if (self->plan) {
    result->used |= CLTTS_ROUTE_DEVICE;
    return;
  }
  result->used |= CLTTS_ROUTE_HOST;
  fold_on_host (self, bytes);
}

const ClttsFoldResult *
cltts_fold_finish (ClttsFold *self, GError **error)
{
  ensure_started (self);
  self->finished = TRUE;
  if (!cltts_feed_drain (self->weights->feed, error))
    return NULL;
  for (guint c = 0; c < self->params.channels; c++)
    merge (&self->result.channels[c], &self->on_device[c]);
  if (!self->result.used)
    self->result.used = self->result.asked;
  return &self->result;
}
