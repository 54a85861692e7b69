/* Decides which sentence a step of the engine works on, and runs its plan; see sentence.h.
 *
 * A plan that takes a whole sentence may run for seconds, so it goes in slices, one in each step. A
 * chunk of a stream is short, and is one step.
 *
 * A step serves the most urgent sentence. Sharing the device among all would only make each of them
 * late. Other sentences that need the same plan join the run, as far as the plan has rows. */
#include "opencl/base/macros.h"
#include "opencl/device/error.h"
#include "src/error.h"
#include "src/models/kokoro/sentence.h"

/* How long a slice holds the device, and so how long another engine's stream may have to wait. */
#define SLICE (40 * G_TIME_SPAN_MILLISECOND)
/* Each sliced run that is under way holds an arena. With this many, a more urgent sentence waits.
 */
#define MAX_RUNS 3

typedef struct _Run Run;

/* The state of a ClttsSequence. */
typedef struct {
  ClttsKokoroSentence sentence;
  Run *run; /* nullable: the run that the sentence is a row of */
} State;

/* One run of a plan, for one or more sentences. */
struct _Run {
  ClttsSlicedRun *slices; /* NULL for a chunk, which runs as it is started */
  GPtrArray *rows;        /* the State of each row, or NULL if its sequence was released */
};

static State *
state_of (const ClttsSequence *sequence)
{
  return sequence->state;
}

gboolean
cltts_kokoro_admit (ClttsModel *model, ClttsSequence *sequence, GError **error)
{
  State *state = sequence->state = g_new0 (State, 1);

  state->sentence.model = (const ClttsKokoro *) model;
  state->sentence.input = (ClttsKokoroInput *) sequence->input;
  return TRUE;
}

static void
end_run (ClttsKokoro *self, Run *run)
{
  for (guint i = 0; i < run->rows->len; i++) {
    if (run->rows->pdata[i])
      ((State *) run->rows->pdata[i])->run = NULL;
  }
  g_queue_remove (&self->runs, run);
  g_clear_pointer (&run->slices, cltts_sliced_run_free);
  g_ptr_array_unref (run->rows);
  g_free (run);
}

static void
leave_run (ClttsKokoro *self, State *state)
{
  Run *run = g_steal_pointer (&state->run);
  gboolean is_wanted = FALSE;

  for (guint i = 0; i < run->rows->len; i++) {
    if (run->rows->pdata[i] == state)
      run->rows->pdata[i] = NULL;
    is_wanted |= run->rows->pdata[i] != NULL;
  }
  if (!is_wanted)
    end_run (self, run);
}

void
cltts_kokoro_release (ClttsModel *model, ClttsSequence *sequence)
{
  g_autofree State *state = g_steal_pointer (&sequence->state);

  if (state->run)
    leave_run ((ClttsKokoro *) model, state);
  cltts_kokoro_sentence_clear (&state->sentence);
}

void
cltts_kokoro_list_slot_memory (ClttsModel *model, const ClttsSequence *sequence, GArray *memory)
{
  const ClttsKokoroPlan *plan = &((ClttsKokoro *) model)->chunk_plan;
  ClttsBuffer *history;

  if (state_of (sequence)->sentence.stage != CLTTS_KOKORO_STAGE_CHUNKS)
    return;
  history = cltts_plan_get_history (plan->plan);
  g_array_append_vals (memory,
      &(ClttsSlotMemory){ .buffer = history, .size = history->size / plan->params.slots }, 1);
}

/* Starts a run for the first of @sequences, and for those of the others that can join it. */
static Run *
start_run (ClttsKokoro *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  const ClttsKokoroPlan *plan = cltts_kokoro_sentence_get_plan (&state_of (sequences[0])->sentence);
  ClttsRow *rows = g_newa (ClttsRow, plan->params.rows);
  Run *run = g_new0 (Run, 1);

  run->rows = g_ptr_array_new ();
  g_queue_push_tail (&self->runs, run);
  for (guint i = 0; i < n_sequences && run->rows->len < plan->params.rows; i++) {
    State *state = state_of (sequences[i]);
    guint index = run->rows->len;

    if (state->run || cltts_kokoro_sentence_get_plan (&state->sentence) != plan)
      continue;
    rows[index] = cltts_kokoro_sentence_write (&state->sentence, index);
    rows[index].slot = (gint) sequences[i]->slot;
    state->run = run;
    g_ptr_array_add (run->rows, state);
  }

  if (plan->params.is_sliced)
    run->slices = cltts_sliced_run_new (plan->plan, rows, run->rows->len, error);
  if (plan->params.is_sliced ? run->slices != NULL
                             : cltts_plan_run (plan->plan, rows, run->rows->len, error))
    return run;
  end_run (self, run);
  return NULL;
}

/* Runs a slice, and at the end of the run gives each row its results.
 * @samples: (inout): gains the samples of audio that this much work stands for */
static gboolean
advance_run (ClttsKokoro *self, Run *run, guint64 *samples, GError **error)
{
  gdouble before = 0, after = 1;

  if (run->slices) {
    before = cltts_sliced_run_get_progress (run->slices);
    if (!cltts_sliced_run_advance (run->slices, SLICE, error))
      return FALSE;
    after = cltts_sliced_run_get_progress (run->slices);
  }

  for (guint i = 0; i < run->rows->len; i++) {
    State *state = run->rows->pdata[i];

    if (state)
      *samples += (guint64) ((after - before) * cltts_kokoro_sentence_get_work (&state->sentence));
    if (state && after == 1)
      cltts_kokoro_sentence_read (&state->sentence, i);
  }
  if (after == 1)
    end_run (self, run);
  return TRUE;
}

/* Does one step of work for the first of @sequences, or for the run that it has to wait for. */
static gboolean
serve_first (ClttsKokoro *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  g_autoptr (GError) problem = NULL;
  ClttsKokoroSentence *first = &state_of (sequences[0])->sentence;
  Run *run = state_of (sequences[0])->run;

  if (!run && (self->runs.length < MAX_RUNS || first->stage == CLTTS_KOKORO_STAGE_CHUNKS))
    run = start_run (self, sequences, n_sequences, &problem);
  if (problem && !g_error_matches (problem, CLTTS_CL_ERROR, CLTTS_CL_ERROR_MEMORY))
    return cltts_fail_with (error, g_steal_pointer (&problem));
  /* The end of another run frees its arena. With no other, this sentence alone is too large. */
  if (!run)
    run = g_queue_peek_tail (&self->runs);
  if (!run) {
    first->stage = CLTTS_KOKORO_STAGE_DONE;
    cltts_fail (&first->error, CLTTS_ERROR_UTTERANCE, "%s", problem ? problem->message : "");
    return TRUE;
  }

  for (guint i = 0; i < n_sequences; i++)
    sequences[i]->was_skipped = i > 0 && state_of (sequences[i])->run != run;
  return advance_run (self, run, &sequences[0]->samples_worked, error);
}

gboolean
cltts_kokoro_step (ClttsModel *model, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  if (state_of (sequences[0])->sentence.stage != CLTTS_KOKORO_STAGE_DONE &&
      !serve_first ((ClttsKokoro *) model, sequences, n_sequences, error))
    return FALSE;

  for (guint i = 0; i < n_sequences; i++) {
    ClttsKokoroSentence *sentence = &state_of (sequences[i])->sentence;

    sequences[i]->finished = sentence->stage == CLTTS_KOKORO_STAGE_DONE;
    sequences[i]->audio = g_steal_pointer (&sentence->audio);
    sequences[i]->error = g_steal_pointer (&sentence->error);
  }
  return TRUE;
}
