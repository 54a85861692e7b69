/* The fold against sums in doubles. */
#include "opencl/ops/fold.h"

#include <math.h>

#define CHANNELS 3
#define CAP 6000

typedef struct {
  ClttsFoldFormat format;
  ClttsRoute asked;
  guint largest; /* frames in a chunk */
  ClttsRoute used;
} Case;

static gint alive; /* atomic: chunks that were made and not yet freed */

static void
count_free (gpointer data)
{
  g_atomic_int_add (&alive, -1);
  g_free (data);
}

/* Writes a sample far from zero, where a sum of squares would lose the variance. */
static gdouble
make_sample (ClttsFoldFormat format, guint8 *data, gsize index)
{
  gint fraction = g_test_rand_int_range (0, 1024);
  gboolean broken = format != CLTTS_FOLD_S16 && fraction < 8;

  if (format == CLTTS_FOLD_F32)
    return ((gfloat *) data)[index] =
               broken ? (fraction % 2 ? NAN : -INFINITY) : 5000 + (gfloat) fraction / 1024;
  if (format == CLTTS_FOLD_S16)
    return ((gint16 *) data)[index] = (gint16) (fraction - 32768);
  ((guint16 *) data)[index] = (broken ? 0x7C00 : 0xD400) | fraction;
  return broken ? NAN : -64 * (1 + fraction / 1024.0);
}

static void
assert_stats (const ClttsFoldStats *actual, const GArray *values, guint channel)
{
  ClttsFoldStats s = { .min = INFINITY, .max = -INFINITY };

  for (guint pass = 0; pass < 2; pass++) {
    for (guint i = channel; i < values->len; i += CHANNELS) {
      gdouble x = g_array_index (values, gdouble, i);

      if (pass == 1)
        s.variance += isfinite (x) ? pow (x - s.sum / (gdouble) s.count, 2) / (gdouble) s.count : 0;
      else if (isfinite (x))
        s = (ClttsFoldStats){ s.count + 1, s.non_finite, s.sum + x, MIN (s.min, x),
          MAX (s.max, x) };
      else
        s.non_finite++;
    }
  }
  g_assert_cmpuint (actual->count, ==, s.count);
  g_assert_cmpuint (actual->non_finite, ==, s.non_finite);
  g_assert_cmpfloat (actual->min, ==, s.min);
  g_assert_cmpfloat (actual->max, ==, s.max);
  g_assert_cmpfloat_with_epsilon (actual->sum / s.sum, 1, 1e-8);
  g_assert_cmpfloat_with_epsilon (actual->mean * (gdouble) s.count / s.sum, 1, 1e-8);
  g_assert_cmpfloat_with_epsilon (actual->variance / s.variance, 1, 1e-6);
}

static void
check_stream (ClttsFold *fold, const Case *c)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (gdouble));
  const ClttsFoldResult *result;

  for (guint chunk = 0; chunk < 40; chunk++) {
    gsize count = (gsize) CHANNELS * (chunk % 2 ? c->largest : chunk + 1),
          size = count * (c->format == CLTTS_FOLD_F32 ? 4 : 2);
    guint8 *data = g_malloc (size);

    for (gsize i = 0; i < count; i++)
      g_array_append_vals (values, &(gdouble){ make_sample (c->format, data, i) }, 1);
    g_atomic_int_inc (&alive);
    cltts_fold_push (fold, g_bytes_new_with_free_func (data, size, count_free, data));
    g_assert_cmpint (g_atomic_int_get (&alive), <=, 2);
  }

  result = cltts_fold_finish (fold, NULL);
  for (guint channel = 0; channel < CHANNELS; channel++)
    assert_stats (&result->channels[channel], values, channel);
  g_assert_cmpint (result->asked, ==, c->asked);
  g_assert_cmpint (result->used, ==, c->used);
  g_assert_cmpint (result->reason != NULL, ==, c->asked != c->used);
  g_assert_cmpuint (result->n_preview, ==, CLTTS_FOLD_PREVIEW);
  for (guint i = 0; i < CLTTS_FOLD_PREVIEW; i++)
    g_assert_true (
        result->preview[i] == g_array_index (values, gdouble, i) || !isfinite (result->preview[i]));
}

static void
test_fold (gconstpointer data)
{
  const Case *c = data;
  g_autoptr (ClttsDevice) device = cltts_device_get ("auto", NULL);
  g_autoptr (ClttsFold) fold =
      cltts_fold_new (device, &(ClttsFoldParams){ c->format, CHANNELS, c->asked, CAP }, NULL);

  check_stream (fold, c);
  g_assert_cmpuint (cltts_fold_finish (fold, NULL)->channels[0].count, ==, 0);
  check_stream (fold, c);
}

typedef struct {
  GAsyncQueue *started, *may_end;
  gint is_due; /* atomic */
} Step;

static gint64
get_step_due (gpointer data)
{
  return g_atomic_int_get (&((Step *) data)->is_due) ? 0 : CLTTS_WORKER_IDLE;
}

static void
run_endless_step (gpointer data)
{
  Step *step = data;

  g_async_queue_push (step->started, step);
  g_async_queue_pop (step->may_end);
  g_atomic_int_set (&step->is_due, FALSE);
}

/* If it waited for the step, the test would never end. */
static void
test_never_waits (void)
{
  static const gfloat samples[] = { 1, 2, 6 };
  g_autoptr (ClttsDevice) device = cltts_device_get ("auto", NULL);
  g_autoptr (ClttsFold) fold =
      cltts_fold_new (device, &(ClttsFoldParams){ .never_waits = TRUE }, NULL);
  g_autoptr (GAsyncQueue) started = g_async_queue_new ();
  g_autoptr (GAsyncQueue) may_end = g_async_queue_new ();
  Step step = { .started = started, .may_end = may_end, .is_due = TRUE };
  const ClttsWorkerClient client = {
    .get_due = get_step_due, .run = run_endless_step, .data = &step
  };

  cltts_worker_add_client (device->worker, &client);
  g_async_queue_pop (started);
  for (guint is_idle = FALSE; is_idle <= TRUE; is_idle++) {
    const ClttsFoldResult *result;

    cltts_fold_push (fold, g_bytes_new_static (samples, sizeof (samples)));
    result = cltts_fold_finish (fold, NULL);
    g_assert_cmpfloat_with_epsilon (result->channels[0].mean, 3, 1e-6);
    g_assert_cmpint (result->used, ==, is_idle ? CLTTS_ROUTE_DEVICE : CLTTS_ROUTE_HOST);
    g_assert_cmpstr (result->reason, ==, is_idle ? NULL : "the device was busy");
    if (!is_idle) {
      g_async_queue_push (may_end, &step);
      cltts_worker_remove_client (device->worker, &client);
    }
  }
}

int
main (int argc, char **argv)
{
  static const gchar *const formats[] = { "f32", "f16", "s16" };

  g_test_init (&argc, &argv, NULL);
  for (ClttsFoldFormat format = 0; format < G_N_ELEMENTS (formats); format++) {
    for (ClttsRoute used = CLTTS_ROUTE_DEVICE; used <= CLTTS_ROUTE_BOTH; used++) {
      Case c = { format, used == CLTTS_ROUTE_HOST ? used : CLTTS_ROUTE_DEVICE,
        used == CLTTS_ROUTE_BOTH ? 1001 : 499, used };
      g_autofree gchar *path =
          g_strdup_printf ("/fold/%s/%s", formats[format], cltts_route_name (used));

      g_test_add_data_func_full (path, g_memdup2 (&c, sizeof (c)), test_fold, g_free);
    }
  }
  g_test_add_func ("/fold/never-waits", test_never_waits);
  return g_test_run ();
}
