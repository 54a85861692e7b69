/* The slot table, the queue and admission, with no device and no model. */
#include "src/engine/batch.h"

#include <gio/gio.h>

#include "src/error.h"

#define SECOND G_TIME_SPAN_SECOND
#define MILLISECOND G_TIME_SPAN_MILLISECOND

typedef struct {
  ClttsBatch *batch;
  GPtrArray *requests;
  ClttsStream *book;
  gint64 now;
  guint wakes;
} Fixture;

static void
count_wake (gpointer data)
{
  ((Fixture *) data)->wakes++;
}

static void
set_up (Fixture *f, gconstpointer width)
{
  f->batch = cltts_batch_new (GPOINTER_TO_UINT (width), count_wake, f);
  f->requests = g_ptr_array_new_with_free_func ((GDestroyNotify) cltts_request_free);
  f->book = cltts_stream_new ();
  f->now = g_get_monotonic_time ();
}

static void
tear_down (Fixture *f, gconstpointer width)
{
  cltts_batch_free (f->batch);
  g_ptr_array_unref (f->requests);
  cltts_stream_unref (f->book);
}

static ClttsRequest *
submit (Fixture *f, ClttsRequestParams params)
{
  ClttsRequest *request = cltts_request_new (&params);

  g_ptr_array_add (f->requests, request);
  cltts_batch_submit (f->batch, request, ++f->now);
  return request;
}

/* The one request of a new stream. */
static ClttsRequest *
call (Fixture *f, gint priority)
{
  g_autoptr (ClttsStream) stream = cltts_stream_new ();

  return submit (f, (ClttsRequestParams){ stream, priority, SECOND });
}

static ClttsRequest *
add_to_book (Fixture *f, GTimeSpan duration)
{
  return submit (f, (ClttsRequestParams){ f->book, 0, duration });
}

static void
assert_admits (Fixture *f, ClttsRequest *request, guint expected_slot)
{
  guint slot = G_MAXUINT;

  g_assert_true (cltts_batch_admit (f->batch, f->now, 0, &slot) == request);
  g_assert_cmpuint (slot, ==, expected_slot);
}

static guint
drain (Fixture *f)
{
  guint slot, count = 0;

  while (cltts_batch_admit (f->batch, f->now, 0, &slot))
    count++;
  return count;
}

static void
deliver (Fixture *f, ClttsRequest *request, GTimeSpan duration)
{
  cltts_request_deliver (request, g_bytes_new ("pcm", 3), duration, f->now);
}

/* One bit for each slot in the next step. */
static guint
choose (Fixture *f)
{
  guint slots[8], bits = 0;

  for (guint n = cltts_batch_choose (f->batch, f->now, 0, slots); n > 0; n--)
    bits |= 1U << slots[n - 1];
  return bits;
}

/* A step of one row that has just ended. */
static void
report (Fixture *f, GTimeSpan elapsed, GTimeSpan audio)
{
  cltts_batch_report (f->batch,
      &(ClttsStepReport){ .n_rows = 1, .start = f->now - elapsed, .end = f->now, .audio = audio });
}

static void
assert_ends (ClttsRequest *request, GQuark domain, gint code)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (cltts_request_read (request, &error));
  if (domain)
    g_assert_error (error, domain, code);
  else
    g_assert_no_error (error);
}

static void
test_lowest_slot (Fixture *f, gconstpointer width)
{
  for (guint slot = 0; slot < 4; slot++)
    assert_admits (f, call (f, 0), slot);
  cltts_batch_vacate (f->batch, 2, NULL, f->now);
  cltts_batch_vacate (f->batch, 0, NULL, f->now);
  assert_admits (f, call (f, 0), 0);
  assert_admits (f, call (f, 0), 2);
}

static void
test_rows_never_move (Fixture *f, gconstpointer width)
{
  ClttsRequest *table[8] = { NULL };

  for (guint round = 0; round < 500; round++) {
    guint slot = g_test_rand_int_range (0, 8), lowest = 0, occupied = 0;

    while (lowest < 8 && table[lowest])
      lowest++;
    if (table[slot]) {
      cltts_batch_vacate (f->batch, slot, NULL, f->now);
      assert_ends (g_steal_pointer (&table[slot]), 0, 0);
    } else {
      table[lowest] = call (f, 0);
      assert_admits (f, table[lowest], lowest);
    }
    for (guint i = 0; i < 8; i++)
      occupied |= table[i] ? 1U << i : 0;
    g_assert_cmphex (choose (f), ==, occupied);
  }
}

static void
test_drain_takes_what_fits (Fixture *f, gconstpointer width)
{
  g_assert_cmpint (cltts_batch_due (f->batch, f->now), ==, CLTTS_BATCH_IDLE);
  for (guint i = 0; i < 7; i++)
    call (f, 0);
  g_assert_cmpuint (f->wakes, >, 0);
  g_assert_cmpuint (drain (f), ==, 4);
  cltts_batch_vacate (f->batch, 1, NULL, f->now);
  g_assert_cmpuint (drain (f), ==, 1);
}

static void
test_closed_queue_serves (Fixture *f, gconstpointer width)
{
  ClttsRequest *held[] = { call (f, 0), call (f, 0) };

  cltts_batch_close (f->batch);
  assert_ends (call (f, 0), CLTTS_ERROR, CLTTS_ERROR_CLOSED);
  for (guint i = 0; i < 2; i++) {
    assert_admits (f, held[i], 0);
    deliver (f, held[i], SECOND);
    cltts_batch_vacate (f->batch, 0, NULL, f->now);
    g_bytes_unref (cltts_request_read (held[i], NULL));
    assert_ends (held[i], 0, 0);
  }
  g_assert_cmpint (cltts_batch_due (f->batch, f->now), ==, CLTTS_BATCH_IDLE);
}

static gpointer
wait_for_failure (gpointer request)
{
  assert_ends (request, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
  return NULL;
}

static void
test_failure_drains (Fixture *f, gconstpointer width)
{
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "lost");
  GThread *readers[6];
  guint slot, vacated = 0;

  for (guint i = 0; i < 6; i++)
    readers[i] = g_thread_new (
        "reader", wait_for_failure, i ? call (f, 0) : submit (f, (ClttsRequestParams){ 0 }));
  drain (f);
  cltts_batch_fail (f->batch, error);
  for (guint i = 0; i < 6; i++)
    g_thread_join (readers[i]);

  for (; cltts_batch_find_dead (f->batch, &slot); vacated++)
    cltts_batch_vacate (f->batch, slot, NULL, f->now);
  g_assert_cmpuint (vacated, ==, 4);
  wait_for_failure (call (f, 0));
  g_assert_cmpint (cltts_batch_due (f->batch, f->now), ==, CLTTS_BATCH_IDLE);
}

static void
test_cancel_frees_slot (Fixture *f, gconstpointer width)
{
  ClttsRequest *n_admitted = add_to_book (f, SECOND), *queued = add_to_book (f, SECOND),
               *other = call (f, 0);
  guint slot;

  assert_admits (f, n_admitted, 0);
  deliver (f, n_admitted, SECOND);
  cltts_stream_cancel (f->book);
  assert_ends (n_admitted, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_ends (queued, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  g_assert_cmphex (choose (f), ==, 0);
  g_assert_cmpint (cltts_batch_due (f->batch, f->now), <=, f->now);
  g_assert_true (cltts_batch_find_dead (f->batch, &slot));
  cltts_batch_vacate (f->batch, slot, NULL, f->now);
  assert_admits (f, other, 0);
}

static void
test_errand_needs_no_slot (Fixture *f, gconstpointer width)
{
  ClttsRequest *job;

  assert_admits (f, call (f, 0), 0);
  job = submit (f, (ClttsRequestParams){ 0 });
  g_assert_true (cltts_batch_peek_background_job (f->batch) == job);
  cltts_batch_end_background_job (f->batch);
  assert_ends (job, 0, 0);
  g_assert_null (cltts_batch_peek_background_job (f->batch));
  g_assert_cmphex (choose (f), ==, 1);
}

static void
test_priority_then_deadline (Fixture *f, gconstpointer width)
{
  ClttsRequest *first = add_to_book (f, SECOND), *later = add_to_book (f, SECOND), *caller, *urgent;

  assert_admits (f, first, 0);
  deliver (f, first, 5 * SECOND);
  caller = call (f, 0);
  urgent = call (f, 1);
  assert_admits (f, urgent, 1);
  assert_admits (f, caller, 2);
  assert_admits (f, later, 3);
}

/* Callers of a higher priority always wait. One of the two streams below them gets in every 2 s. */
static void
test_low_priority_does_not_starve (Fixture *f, gconstpointer width)
{
  ClttsRequest *low[] = { call (f, 0), call (f, 0) };
  guint slot = 0;

  for (guint second = 0; second < 6; second++, f->now += SECOND) {
    ClttsRequest *caller = call (f, 5);

    if (second == 2 || second == 4)
      assert_admits (f, low[second / 2 - 1], slot++);
    assert_admits (f, caller, slot++);
  }
}

static void
test_look_ahead (Fixture *f, gconstpointer width)
{
  for (guint i = 0; i < 12; i++)
    add_to_book (f, 2 * SECOND);
  g_assert_cmpuint (drain (f), ==, 1);

  deliver (f, f->requests->pdata[0], SECOND);
  for (guint slot = 1; slot < 6; slot++)
    assert_admits (f, f->requests->pdata[slot], slot);
  g_assert_cmpuint (drain (f), ==, 0);
  g_assert_cmphex (choose (f), ==, 0x3F);

  /* The last quarter is for callers, and the book waits while they would run dry. */
  assert_admits (f, call (f, 0), 6);
  g_assert_cmphex (choose (f), ==, 0x40);
  deliver (f, f->requests->pdata[12], SECOND);
  g_assert_cmphex (choose (f), ==, 0x7F);

  /* Nor does it starve itself. */
  f->now += 900 * MILLISECOND;
  g_assert_cmphex (choose (f), ==, 0x41);
}

static void
test_step_cost (Fixture *f, gconstpointer width)
{
  for (guint i = 0; i < 6; i++)
    add_to_book (f, 2 * SECOND);
  drain (f);
  deliver (f, f->requests->pdata[0], SECOND);
  drain (f);
  report (f, 100 * MILLISECOND, SECOND);
  g_assert_cmphex (choose (f), ==, 0x03);

  /* Slower than real time, only batching helps. */
  report (f, 9 * SECOND, SECOND);
  f->now += 9 * SECOND;
  g_assert_cmphex (choose (f), ==, 0x3F);
}

static void
test_back_pressure (Fixture *f, gconstpointer width)
{
  ClttsRequest *huge = add_to_book (f, 2 * CLTTS_STREAM_ROOM), *next = add_to_book (f, SECOND);

  /* Nobody reads the book. Its row still runs to the end, and then holds no slot. */
  assert_admits (f, huge, 0);
  deliver (f, huge, CLTTS_STREAM_ROOM);
  cltts_batch_vacate (f->batch, 0, NULL, f->now);
  g_assert_cmpint (cltts_batch_due (f->batch, f->now), ==, CLTTS_BATCH_IDLE);
  assert_admits (f, call (f, 0), 0);

  f->wakes = 0;
  g_ptr_array_remove (f->requests, huge);
  g_assert_cmpuint (f->wakes, >, 0);
  assert_admits (f, next, 1);
}

/* The batch makes twice real time, which is too little for four streams. */
static void
test_fixed_cost_keeps_steps_full (Fixture *f, gconstpointer width)
{
  for (guint slot = 0; slot < 4; slot++)
    assert_admits (f, call (f, 0), slot);
  report (f, 100 * G_TIME_SPAN_MILLISECOND, 200 * G_TIME_SPAN_MILLISECOND);
  g_assert_cmpuint (choose (f), ==, 0x3);
  cltts_batch_set_fixed_cost (f->batch);
  g_assert_cmpuint (choose (f), ==, 0xF);
}

static void
test_admission_takes_budget (Fixture *f, gconstpointer width)
{
  guint slots[8], slot;

  for (guint i = 0; i < 8; i++)
    call (f, 0);
  g_assert_null (cltts_batch_admit (f->batch, f->now, 200 * MILLISECOND, &slot));
  g_assert_cmpuint (drain (f), ==, 8);

  /* Of 250 ms, rows of 50 ms get what is left, also when all are urgent. */
  report (f, 50 * MILLISECOND, SECOND);
  g_assert_cmpuint (cltts_batch_choose (f->batch, f->now, 0, slots), ==, 5);
  g_assert_cmpuint (cltts_batch_choose (f->batch, f->now, 100 * MILLISECOND, slots), ==, 3);
}

static void
test_row_far_ahead_gives_way (Fixture *f, gconstpointer width)
{
  ClttsRequest *near = call (f, 0), *far = call (f, 0), *waiting;
  guint slot;

  drain (f);
  deliver (f, near, 700 * MILLISECOND);
  deliver (f, far, 900 * MILLISECOND);
  call (f, -1);
  deliver (f, far, 2 * SECOND);
  g_assert_false (cltts_batch_find_preemptable (f->batch, f->now, &slot));

  waiting = call (f, 0);
  g_assert_cmpint (cltts_batch_due (f->batch, f->now), <, f->now);
  g_assert_true (cltts_batch_find_preemptable (f->batch, f->now, &slot));
  g_assert_cmpuint (slot, ==, 1);
  cltts_batch_preempt (f->batch, slot);
  assert_admits (f, waiting, 1);

  /* The other row is not far enough ahead to be worth moving. */
  waiting = call (f, 0);
  g_assert_false (cltts_batch_find_preemptable (f->batch, f->now, &slot));
  cltts_batch_vacate (f->batch, 0, NULL, f->now);
  cltts_batch_vacate (f->batch, 1, NULL, f->now);
  assert_admits (f, waiting, 0);
  assert_admits (f, far, 1);
}

/* A sentence that has been under way for seconds must not keep the device from a stream of
 * another model that is about to run dry. */
static void
test_late_batches_alternate (Fixture *f, gconstpointer width)
{
  g_autoptr (ClttsBatch) other = cltts_batch_new (1, count_wake, f);
  g_autoptr (ClttsStream) stream = cltts_stream_new ();
  g_autoptr (ClttsRequest) live =
      cltts_request_new (&(ClttsRequestParams){ .stream = stream, .max_duration = SECOND });
  guint slot;

  assert_admits (f, call (f, 0), 0);
  f->now += 5 * SECOND;
  cltts_batch_submit (other, live, f->now);
  cltts_batch_admit (other, f->now, 0, &slot);
  deliver (f, live, 300 * MILLISECOND);
  report (f, 50 * MILLISECOND, 200 * MILLISECOND);
  g_assert_cmpint (cltts_batch_due (other, f->now), <, cltts_batch_due (f->batch, f->now));

  deliver (f, live, SECOND);
  g_assert_cmpint (cltts_batch_due (other, f->now), >, cltts_batch_due (f->batch, f->now));
}

#define ADD(name, width) \
  g_test_add ("/batch/" #name, Fixture, GUINT_TO_POINTER (width), set_up, test_##name, tear_down)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD (lowest_slot, 4);
  ADD (rows_never_move, 8);
  ADD (drain_takes_what_fits, 4);
  ADD (closed_queue_serves, 1);
  ADD (failure_drains, 4);
  ADD (cancel_frees_slot, 1);
  ADD (errand_needs_no_slot, 1);
  ADD (priority_then_deadline, 8);
  ADD (low_priority_does_not_starve, 8);
  ADD (look_ahead, 8);
  ADD (step_cost, 8);
  ADD (back_pressure, 4);
  ADD (fixed_cost_keeps_steps_full, 8);
  ADD (admission_takes_budget, 8);
  ADD (row_far_ahead_gives_way, 2);
  ADD (late_batches_alternate, 1);
  return g_test_run ();
}
