/* More callers than a device can carry. Real batches schedule made-up models on a simulated clock,
 * and each caller has a player of its own that notices a hole. */
#include "src/engine/batch.h"

#define SECOND G_TIME_SPAN_SECOND
#define MILLISECOND G_TIME_SPAN_MILLISECOND
#define MAX_SLOTS 64
#define MAX_WAIT (5 * SECOND)
#define PAUSE (200 * MILLISECOND)
#define FIRST_CHUNK (100 * MILLISECOND)
#define LONGEST_CHUNK (400 * MILLISECOND)
#define SLICE (40 * MILLISECOND)
/* The sentences that an element submits ahead of its reader. */
#define WINDOW 12

typedef struct {
  gdouble cost;    /* of one row */
  gdouble lead_in; /* the part of that cost before a sentence's first audio */
  gboolean leads_in_at_admission, serves_one_row, has_fixed_cost;
  guint slots;
} Model;

static const Model kokoro = { .cost = 0.13, .lead_in = 0.3, .serves_one_row = TRUE, .slots = 16 };
static const Model piper = {
  .cost = 0.03, .lead_in = 0.1, .leads_in_at_admission = TRUE, .slots = 16
};

typedef struct {
  Model model;
  ClttsBatch *batch;
  ClttsRequest *table[MAX_SLOTS];
} Engine;

typedef enum {
  CLIENT,  /* of a server, which refuses it after MAX_WAIT */
  ELEMENT, /* a live pipeline, which nobody can refuse */
  BOOK,    /* is not played live, and gets each sentence whole */
} Kind;

typedef struct {
  Engine *engine;
  Kind kind;
  gint64 arrives_at;
  guint n_sentences; /* that are still to be submitted */
  gboolean reads_at_playing_speed;

  ClttsStream *stream; /* NULL until it is admitted */
  GQueue requests;
  gboolean is_refused, has_left;
  gint64 admitted_at, first_audio_at, last_audio_at, plays_until;
  GTimeSpan heard;
  guint holes;
} Caller;

typedef struct {
  GTimeSpan length, made, chunk;
  GTimeSpan lead_in; /* the work that is left of it */
  gboolean is_whole;
} Sentence;

typedef struct {
  GPtrArray *engines, *callers;
  gint64 now;
  GTimeSpan busy;
  gdouble slowdown; /* of the whole machine */
} Device;

static void
ignore_wake (gpointer unused)
{
}

static void
engine_free (gpointer data)
{
  cltts_batch_free (((Engine *) data)->batch);
  g_free (data);
}

static void
leave (Caller *caller)
{
  caller->has_left = TRUE;
  g_queue_clear_full (&caller->requests, (GDestroyNotify) cltts_request_free);
  if (caller->stream && caller->kind == CLIENT)
    cltts_stream_set_offline (caller->stream);
  g_clear_pointer (&caller->stream, cltts_stream_unref);
}

static void
caller_free (gpointer data)
{
  leave (data);
  g_free (data);
}

static void
set_up (Device *d, gconstpointer unused)
{
  *d = (Device){ .engines = g_ptr_array_new_with_free_func (engine_free),
    .callers = g_ptr_array_new_with_free_func (caller_free),
    .now = 100 * SECOND,
    .slowdown = 1 };
}

static void
tear_down (Device *d, gconstpointer unused)
{
  g_ptr_array_unref (d->callers);
  g_ptr_array_unref (d->engines);
}

static Engine *
add_engine (Device *d, Model model)
{
  Engine *engine = g_new0 (Engine, 1);

  engine->model = model;
  engine->batch = cltts_batch_new (model.slots, ignore_wake, d);
  if (model.has_fixed_cost)
    cltts_batch_set_fixed_cost (engine->batch);
  g_ptr_array_add (d->engines, engine);
  return engine;
}

static Caller *
add_caller (Device *d, Engine *engine, Kind kind, GTimeSpan delay, guint n_sentences)
{
  Caller *caller = g_new (Caller, 1);

  *caller = (Caller){
    .engine = engine, .kind = kind, .arrives_at = d->now + delay, .n_sentences = n_sentences
  };
  g_ptr_array_add (d->callers, caller);
  return caller;
}

static GTimeSpan
scale (GTimeSpan time, gdouble factor)
{
  return (GTimeSpan) ((gdouble) time * factor);
}

/* A sentence lasts 2 to 9 s. */
static void
submit_sentence (Device *d, Caller *caller)
{
  const Model *model = &caller->engine->model;
  Sentence *sentence = g_new0 (Sentence, 1);
  ClttsRequest *request;

  sentence->length = g_test_rand_int_range (2000, 9000) * MILLISECOND;
  sentence->chunk = FIRST_CHUNK;
  sentence->is_whole = caller->kind == BOOK;
  sentence->lead_in = scale (sentence->length, model->cost * model->lead_in);
  request = cltts_request_new (&(ClttsRequestParams){ .stream = caller->stream,
      .max_duration = 3 * sentence->length,
      .payload = sentence,
      .free_payload = g_free,
      .is_live = caller->kind != BOOK });
  cltts_request_set_pause (request, PAUSE);
  g_queue_push_tail (&caller->requests, request);
  caller->n_sentences--;
  cltts_batch_submit (caller->engine->batch, request, d->now);
}

/* Each piece of audio holds its duration, and whether it starts its sentence. */
typedef struct {
  GTimeSpan duration;
  gboolean is_first;
} Piece;

static void
play (Device *d, Caller *caller, const Piece *piece)
{
  GTimeSpan pause = piece->is_first && caller->heard > 0 ? PAUSE : 0;

  caller->holes += caller->heard > 0 && d->now > caller->plays_until;
  caller->plays_until = MAX (caller->plays_until, d->now) + pause + piece->duration;
  caller->first_audio_at = caller->heard > 0 ? caller->first_audio_at : d->now;
  caller->last_audio_at = d->now;
  caller->heard += piece->duration;
}

static void
read_audio (Device *d, Caller *caller)
{
  ClttsRequest *request;

  while ((request = g_queue_peek_head (&caller->requests)) && cltts_request_is_ready (request, 0) &&
      !(caller->reads_at_playing_speed && caller->plays_until > d->now + SECOND)) {
    g_autoptr (GBytes) audio = cltts_request_read (request, NULL);

    if (audio)
      play (d, caller, g_bytes_get_data (audio, NULL));
    else
      cltts_request_free (g_queue_pop_head (&caller->requests));
  }
}

static void
advance_caller (Device *d, Caller *caller)
{
  ClttsBatch *batch = caller->engine->batch;

  if (caller->has_left || d->now < caller->arrives_at)
    return;
  if (!caller->stream) {
    if (caller->kind == CLIENT && !cltts_batch_has_room (batch, CLTTS_ROOM_NOW, d->now)) {
      caller->has_left = caller->is_refused = d->now > caller->arrives_at + MAX_WAIT;
      return;
    }
    caller->stream = cltts_stream_new ();
    caller->admitted_at = d->now;
    if (caller->kind == CLIENT)
      cltts_batch_add_listener (batch, caller->stream, d->now);
  }
  read_audio (d, caller);
  while (caller->n_sentences > 0 && caller->requests.length < WINDOW)
    submit_sentence (d, caller);
  if (caller->requests.length == 0)
    leave (caller);
}

/* Does one step's work on a sentence. Returns: the time that this takes
 * @audio: (out): what was made. @worth: (inout): gains the audio that the work stands for */
static GTimeSpan
work (const Model *model, Sentence *sentence, GTimeSpan *audio, GTimeSpan *worth)
{
  GTimeSpan slice = MIN (sentence->lead_in, SLICE);

  *audio = slice > 0 ? 0 : MIN (sentence->chunk, sentence->length - sentence->made);
  sentence->lead_in -= slice;
  /* A model with a fixed cost makes patches of one length, as VoxCPM does. */
  if (slice == 0 && !model->has_fixed_cost)
    sentence->chunk = MIN (2 * sentence->chunk, LONGEST_CHUNK);
  slice += scale (*audio, model->cost * (1 - model->lead_in));
  *worth += scale (slice, 1 / model->cost);
  return slice;
}

static void
deliver (Device *d, Engine *engine, guint slot, GTimeSpan audio)
{
  ClttsRequest *request = engine->table[slot];
  Sentence *sentence = cltts_request_get_payload (request);
  Piece piece = { audio, sentence->made == 0 };

  sentence->made += audio;
  if (sentence->is_whole)
    piece = (Piece){ sentence->made == sentence->length ? sentence->length : 0, TRUE };
  if (piece.duration > 0) {
    cltts_request_set_duration (request, sentence->length);
    cltts_request_deliver (request, g_bytes_new (&piece, sizeof (piece)), piece.duration, d->now);
  }
  if (sentence->made == sentence->length)
    cltts_batch_vacate (engine->batch, slot, NULL, d->now);
}

/* Returns: how long the device takes, for work that takes @time on average */
static GTimeSpan
spend (Device *d, GTimeSpan time)
{
  time = scale (time, d->slowdown * g_test_rand_double_range (0.8, 1.2)) + 1;
  d->busy += time;
  d->now += time;
  return time;
}

static void
admit (Device *d, Engine *engine, ClttsStepReport *report)
{
  for (;;) {
    ClttsRequest *request;
    Sentence *sentence;
    guint slot;

    if (cltts_batch_find_preemptable (engine->batch, d->now, &slot))
      cltts_batch_preempt (engine->batch, slot);
    request = cltts_batch_admit (engine->batch, d->now, report->admission, &slot);
    if (!request)
      return;
    engine->table[slot] = request;
    sentence = cltts_request_get_payload (request);
    if (engine->model.leads_in_at_admission && sentence->lead_in > 0) {
      GTimeSpan time = spend (d, sentence->lead_in);

      report->admission += time;
      report->audio += scale (sentence->lead_in, 1 / engine->model.cost);
      sentence->lead_in = 0;
      cltts_batch_charge (engine->batch, slot, time, d->now);
    }
  }
}

/* Does what the stepper does. */
static void
step (Device *d, Engine *engine)
{
  ClttsStepReport report = { 0 };
  GTimeSpan audio[MAX_SLOTS], time = 0;
  guint slots[MAX_SLOTS];

  admit (d, engine, &report);
  report.start = d->now;
  report.n_rows = cltts_batch_choose (engine->batch, d->now, report.admission, slots);
  /* A batch that was due must have work, or the worker would spin. */
  g_assert_cmpuint (report.n_rows, >, 0);
  if (engine->model.serves_one_row)
    report.n_rows = 1;
  for (guint i = 0; i < report.n_rows; i++) {
    GTimeSpan own = work (&engine->model, cltts_request_get_payload (engine->table[slots[i]]),
        &audio[i], &report.audio);

    time = engine->model.has_fixed_cost ? MAX (time, own) + own / 20 : time + own;
  }
  time = spend (d, time);
  report.end = d->now;
  for (guint i = 0; i < report.n_rows; i++) {
    cltts_batch_charge (engine->batch, slots[i], time / report.n_rows, d->now);
    deliver (d, engine, slots[i], audio[i]);
  }
  cltts_batch_report (engine->batch, &report);
}

/* Does what the worker does. */
static void
run (Device *d, GTimeSpan duration)
{
  for (gint64 end = d->now + duration; d->now < end;) {
    gint64 earliest = CLTTS_BATCH_IDLE;
    Engine *first = NULL;

    for (guint i = 0; i < d->callers->len; i++)
      advance_caller (d, d->callers->pdata[i]);
    for (guint i = 0; i < d->engines->len; i++) {
      gint64 due = cltts_batch_due (((Engine *) d->engines->pdata[i])->batch, d->now);

      first = due < earliest ? d->engines->pdata[i] : first;
      earliest = MIN (earliest, due);
    }
    if (first)
      step (d, first);
    else
      d->now += 20 * MILLISECOND;
  }
}

/* Random arrivals for @duration, which ask for @load times what the device can make. */
static void
add_crowd (Device *d, Engine *engine, Kind kind, gdouble load, GTimeSpan duration)
{
  const GTimeSpan mean_turn = 3 * (5500 * MILLISECOND);
  GTimeSpan mean_gap = scale (mean_turn, engine->model.cost / load);

  for (GTimeSpan at = 0; at < duration; at += scale (mean_gap, g_test_rand_double_range (0, 2)))
    add_caller (d, engine, kind, at, g_test_rand_int_range (1, 6));
}

typedef struct {
  guint served, refused, holes;
  GTimeSpan longest_start; /* from an admission to the first audio */
} Tally;

static Tally
count (const Device *d, Kind kind)
{
  Tally tally = { 0 };

  for (guint i = 0; i < d->callers->len; i++) {
    const Caller *caller = d->callers->pdata[i];

    if (caller->kind != kind)
      continue;
    tally.served += caller->heard > 0;
    tally.refused += caller->is_refused;
    tally.holes += caller->holes;
    if (caller->heard > 0)
      tally.longest_start = MAX (tally.longest_start, caller->first_audio_at - caller->admitted_at);
  }
  g_test_message ("%u served, %u refused, %u holes, the longest start took %.1f s, busy for %.0f s",
      tally.served, tally.refused, tally.holes, (gdouble) tally.longest_start / SECOND,
      (gdouble) d->busy / SECOND);
  return tally;
}

static void
assert_protects (Device *d, GTimeSpan duration)
{
  Tally tally;

  run (d, duration);
  tally = count (d, CLIENT);
  g_assert_cmpuint (tally.holes, ==, 0);
  g_assert_cmpuint (tally.refused, >, 0);
  g_assert_cmpint (tally.longest_start, <, 2 * MAX_WAIT);
  g_assert_cmpint (d->busy, >, scale (duration, 0.8));
}

static void
test_threefold_load (Device *d, gconstpointer unused)
{
  for (guint round = 0; round < 8; round++) {
    Model model = round % 2 ? kokoro : piper;

    model.cost = g_test_rand_double_range (0.03, 0.2);
    model.slots = round < 4 ? 16 : 4;
    tear_down (d, NULL);
    set_up (d, NULL);
    add_crowd (d, add_engine (d, model), CLIENT, 3, 100 * SECOND);
    assert_protects (d, 100 * SECOND);
  }
}

static void
test_models_share_the_device (Device *d, gconstpointer unused)
{
  add_crowd (d, add_engine (d, kokoro), CLIENT, 2, 200 * SECOND);
  add_crowd (d, add_engine (d, piper), CLIENT, 1, 200 * SECOND);
  assert_protects (d, 200 * SECOND);
}

/* Such a caller has no request under way for most of the time, and still needs its share. */
static void
test_endless_turns (Device *d, gconstpointer unused)
{
  Engine *engine = add_engine (d, kokoro);

  for (guint i = 0; i < 100; i++)
    add_caller (d, engine, CLIENT, 3 * SECOND * i, 1000)->reads_at_playing_speed = TRUE;
  assert_protects (d, 600 * SECOND);
}

static void
test_light_load_is_not_refused (Device *d, gconstpointer unused)
{
  Tally tally;

  add_crowd (d, add_engine (d, kokoro), CLIENT, 0.4, 300 * SECOND);
  run (d, 300 * SECOND);
  tally = count (d, CLIENT);
  g_assert_cmpuint (tally.refused + tally.holes, ==, 0);
}

static void
test_elements_wait_for_their_turn (Device *d, gconstpointer unused)
{
  Tally tally;

  add_crowd (d, add_engine (d, kokoro), ELEMENT, 3, 40 * SECOND);
  run (d, 200 * SECOND);
  tally = count (d, ELEMENT);
  g_assert_cmpuint (tally.served, ==, d->callers->len);
  g_assert_cmpuint (tally.holes, ==, 0);
}

static void
test_books_take_what_is_left (Device *d, gconstpointer unused)
{
  Engine *engine = add_engine (d, kokoro), *other = add_engine (d, kokoro);
  Tally tally;

  /* There are more books than slots. */
  for (guint i = 0; i < 20; i++)
    add_caller (d, i ? engine : other, BOOK, 0, 1000);
  add_crowd (d, engine, CLIENT, 0.3, 200 * SECOND);
  run (d, 200 * SECOND);
  tally = count (d, CLIENT);
  g_assert_cmpuint (tally.refused + tally.holes, ==, 0);
  g_assert_cmpuint (count (d, BOOK).served, ==, 20);
  g_assert_cmpint (d->busy, >=, 200 * SECOND);
}

static void
test_book_outlasts_overload (Device *d, gconstpointer unused)
{
  Engine *engine = add_engine (d, kokoro);
  Caller *book = add_caller (d, engine, BOOK, 10 * SECOND, 1000);

  add_crowd (d, engine, CLIENT, 3, 200 * SECOND);
  assert_protects (d, 200 * SECOND);
  /* It has had at least a twentieth of the device. */
  g_assert_cmpint (scale (book->heard, kokoro.cost), >, 10 * SECOND);
}

static void
test_newest_suffers_a_slowdown (Device *d, gconstpointer unused)
{
  Engine *engine = add_engine (d, kokoro);
  Caller *callers[6];

  for (guint i = 0; i < 6; i++) {
    callers[i] = add_caller (d, engine, CLIENT, 20 * SECOND * i, 1000);
    callers[i]->reads_at_playing_speed = TRUE;
  }
  run (d, 120 * SECOND);
  d->slowdown = 2;
  run (d, 600 * SECOND);
  g_assert_cmpuint (callers[0]->holes + callers[1]->holes + callers[2]->holes, ==, 0);
  g_assert_cmpuint (callers[5]->holes, >, 0);
  g_assert_cmpfloat (cltts_batch_get_load (engine->batch, d->now), >, 1);
}

static void
test_slow_model_serves_one (Device *d, gconstpointer unused)
{
  Engine *engine = add_engine (d, kokoro), *fallback = add_engine (d, piper);
  Caller *first = add_caller (d, engine, CLIENT, 0, 4);
  Caller *second = add_caller (d, engine, CLIENT, SECOND, 1);
  Caller *later = add_caller (d, engine, CLIENT, 100 * SECOND, 1);

  engine->model.cost = 2;
  run (d, 10 * SECOND);
  g_assert_true (cltts_batch_has_room (fallback->batch, CLTTS_ROOM_FALLBACK, d->now));
  run (d, 140 * SECOND);
  g_assert_true (second->is_refused);
  g_assert_true (first->has_left && first->heard > 0 && later->has_left && later->heard > 0);
  g_assert_cmpint (later->admitted_at - later->arrives_at, <, 100 * MILLISECOND);
}

/* Eight rows cost such a model little more than one, whether it keeps up with them or not. */
static void
test_fixed_cost_takes_company (Device *d, gconstpointer unused)
{
  for (guint is_slow = 0; is_slow < 2; is_slow++) {
    Engine *engine;
    Tally tally;

    tear_down (d, NULL);
    set_up (d, NULL);
    engine =
        add_engine (d, (Model){ .cost = is_slow ? 1.5 : 0.3, .has_fixed_cost = TRUE, .slots = 32 });
    for (guint i = 0; i < 8; i++)
      add_caller (d, engine, CLIENT, 0, 5);
    run (d, 200 * SECOND);
    tally = count (d, CLIENT);
    g_assert_cmpuint (tally.served, ==, 8);
    g_assert_true (is_slow || tally.holes == 0);
  }
}

#define ADD(name) g_test_add ("/overload/" #name, Device, NULL, set_up, test_##name, tear_down)

int
main (int argc, char **argv)
{
  g_unsetenv ("CLTTS_COST");
  g_test_init (&argc, &argv, NULL);
  ADD (threefold_load);
  ADD (models_share_the_device);
  ADD (endless_turns);
  ADD (light_load_is_not_refused);
  ADD (elements_wait_for_their_turn);
  ADD (books_take_what_is_left);
  ADD (book_outlasts_overload);
  ADD (newest_suffers_a_slowdown);
  ADD (slow_model_serves_one);
  ADD (fixed_cost_takes_company);
  return g_test_run ();
}
