/* A sentence takes two runs: the text plan finds its durations, and an audio plan makes all of
 * its samples. Either may take seconds, so a step is one slice of one run.
 *
 * A step serves the most urgent row. Sharing the device among all would only make each of them
 * late, since none has audio before its end. The rows that wait for the same plan join that
 * row's run, as far as the plan has room. */
#include <math.h>

#include "opencl/device/error.h"
#include "src/error.h"
#include "src/models/kokoro/kokoro-private.h"

/* How long another engine's stream may have to wait for a step of ours. */
#define SLICE (40 * G_TIME_SPAN_MILLISECOND)
/* Each run that is under way holds an arena. With this many, a more urgent row waits. */
#define MAX_RUNS 3
/* +12 dB. Real voices stay below 1, and a style that is no voice gives peaks above 50. */
#define MAX_PEAK 4

typedef struct _Run Run;

/* A sequence's state. Between its runs, all of it is on the host. */
typedef struct {
  ClttsSequence *sequence;
  const ClttsKokoroPlan *plan; /* that it needs next; NULL once it has its outcome */
  Run *run;                    /* nullable */

  /* From the text plan, for each id. */
  gfloat *prosody, *text;
  guint *starts; /* its first frame, and last the number of frames */

  /* The outcome, until a step that has this row hands it over. */
  GBytes *audio;
  GError *error;
} Row;

struct _Run {
  const ClttsKokoroPlan *plan;
  ClttsSlicedRun *slices;
  GPtrArray *rows; /* Row, or NULL for one that was released */
};

static ClttsKokoroInput *
input_of (const Row *row)
{
  return (ClttsKokoroInput *) row->sequence->input;
}

static guint
count_frames (const Row *row)
{
  return row->starts[input_of (row)->ids->len];
}

gboolean
cltts_kokoro_admit (ClttsModel *model, ClttsSequence *sequence, GError **error)
{
  Row *row = sequence->state = g_new0 (Row, 1);

  row->sequence = sequence;
  row->plan = &((ClttsKokoro *) model)->text_plan;
  return TRUE;
}

static void
end_run (ClttsKokoro *self, Run *run)
{
  for (guint i = 0; i < run->rows->len; i++) {
    if (run->rows->pdata[i])
      ((Row *) run->rows->pdata[i])->run = NULL;
  }
  g_queue_remove (&self->runs, run);
  g_clear_pointer (&run->slices, cltts_sliced_run_free);
  g_ptr_array_unref (run->rows);
  g_free (run);
}

static void
leave_run (ClttsKokoro *self, Row *row)
{
  Run *run = g_steal_pointer (&row->run);
  gboolean is_wanted = FALSE;

  for (guint i = 0; i < run->rows->len; i++) {
    if (run->rows->pdata[i] == row)
      run->rows->pdata[i] = NULL;
    is_wanted |= run->rows->pdata[i] != NULL;
  }
  if (!is_wanted)
    end_run (self, run);
}

void
cltts_kokoro_release (ClttsModel *model, ClttsSequence *sequence)
{
  g_autofree Row *row = g_steal_pointer (&sequence->state);

  if (row->run)
    leave_run ((ClttsKokoro *) model, row);
  g_free (row->prosody);
  g_free (row->text);
  g_free (row->starts);
  g_clear_pointer (&row->audio, g_bytes_unref);
  g_clear_error (&row->error);
}

/* Returns: its frames */
static guint
write_text_inputs (const ClttsKokoro *self, ClttsPlan *plan, guint index, const Row *row)
{
  const ClttsKokoroInput *input = input_of (row);
  guint style_width = self->sizes.style_width;

  for (guint i = 0; i < input->ids->len; i++) {
    cltts_plan_input_data (plan, CLTTS_KOKORO_IN_IDS, index)[i] =
        (gfloat) g_array_index (input->ids, guint, i);
    cltts_plan_input_data (plan, CLTTS_KOKORO_IN_POSITIONS, index)[i] = (gfloat) i;
  }
  memcpy (cltts_plan_input_data (plan, CLTTS_KOKORO_IN_PROSODY_STYLE, index),
      input->styles + style_width, sizeof (gfloat) * style_width);
  return input->ids->len;
}

/* Copies each id's @features to each of its frames. */
static void
repeat (const Row *row, const gfloat *features, gsize width, gfloat *to)
{
  for (guint i = 0; i < input_of (row)->ids->len; i++) {
    for (guint frame = row->starts[i]; frame < row->starts[i + 1]; frame++)
      memcpy (to + frame * width, features + i * width, sizeof (gfloat) * width);
  }
}

/* Returns: its frames */
static guint
write_audio_inputs (const ClttsKokoro *self, ClttsPlan *plan, guint index, const Row *row)
{
  repeat (row, row->prosody, self->network->prosody_width,
      cltts_plan_input_data (plan, CLTTS_KOKORO_IN_PROSODY, index));
  repeat (row, row->text, self->network->text_width,
      cltts_plan_input_data (plan, CLTTS_KOKORO_IN_TEXT, index));
  memcpy (cltts_plan_input_data (plan, CLTTS_KOKORO_IN_STYLES, index), input_of (row)->styles,
      2 * sizeof (gfloat) * self->sizes.style_width);
  return count_frames (row);
}

/* Starts a run for the first of @sequences, and for those of the others that can join it. */
static Run *
start_run (ClttsKokoro *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  const ClttsKokoroPlan *plan = ((Row *) sequences[0]->state)->plan;
  ClttsRow *rows = g_newa (ClttsRow, plan->params.rows);
  Run *run = g_new0 (Run, 1);

  run->plan = plan;
  run->rows = g_ptr_array_new ();
  g_queue_push_tail (&self->runs, run);
  for (guint i = 0; i < n_sequences && run->rows->len < plan->params.rows; i++) {
    Row *row = sequences[i]->state;
    const ClttsKokoroInput *input = input_of (row);
    guint index = run->rows->len, frames;

    if (row->run || row->plan != plan)
      continue;
    frames = plan == &self->text_plan ? write_text_inputs (self, plan->plan, index, row)
                                      : write_audio_inputs (self, plan->plan, index, row);
    rows[index] = (ClttsRow){
      .end = (gint) frames,
      .length = (gint) frames,
      .key = { input->key[0], input->key[1] },
      .value[CLTTS_KOKORO_NOISE] = input->temperature,
    };
    row->run = run;
    g_ptr_array_add (run->rows, row);
  }

  run->slices = cltts_sliced_run_new (plan->plan, rows, run->rows->len, error);
  if (run->slices)
    return run;
  end_run (self, run);
  return NULL;
}

/* Returns: the frames of a symbol with these @logits, or too many if they are not numbers */
static guint
read_duration (const gfloat *logits, guint n_logits)
{
  gfloat frames = 0;

  for (guint i = 0; i < n_logits; i++)
    frames += 1 / (1 + expf (-logits[i]));
  frames = rintf (frames);
  return frames <= CLTTS_KOKORO_MAX_FRAMES ? MAX ((guint) frames, 1) : CLTTS_KOKORO_MAX_FRAMES + 1;
}

static void
read_text_outputs (ClttsKokoro *self, ClttsPlan *plan, guint index, Row *row)
{
  const ClttsKokoroNetwork *network = self->network;
  const ClttsKokoroInput *input = input_of (row);
  const gfloat *logits = cltts_plan_output_data (plan, CLTTS_KOKORO_OUT_LOGITS, index);
  gsize n_ids = input->ids->len, n_logits = network->durations.n_logits;

  row->prosody = g_memdup2 (cltts_plan_output_data (plan, CLTTS_KOKORO_OUT_PROSODY, index),
      sizeof (gfloat) * n_ids * network->prosody_width);
  row->text = g_memdup2 (cltts_plan_output_data (plan, CLTTS_KOKORO_OUT_TEXT, index),
      sizeof (gfloat) * n_ids * network->text_width);
  row->starts = g_new0 (guint, n_ids + 1);
  for (guint i = 0; i < n_ids; i++)
    row->starts[i + 1] = row->starts[i] + read_duration (logits + i * n_logits, n_logits);

  row->plan = NULL;
  for (guint i = 0; i < CLTTS_KOKORO_AUDIO_PLANS && !row->plan; i++) {
    if (count_frames (row) <= self->audio_plans[i].params.frames)
      row->plan = &self->audio_plans[i];
  }
  if (!row->plan)
    cltts_fail (&row->error, CLTTS_ERROR_BAD_OUTPUT,
        "The voice %s would take over %u s for it. Give it in shorter parts; "
        "if it happens again, the voice or %s is damaged.",
        input->voice_name, CLTTS_KOKORO_MAX_FRAMES * network->hop / CLTTS_KOKORO_SAMPLE_RATE,
        self->graph_path);
}

static void
read_audio_outputs (ClttsKokoro *self, ClttsPlan *plan, guint index, Row *row)
{
  ClttsFoldStats stats = cltts_fold_read (plan, CLTTS_KOKORO_OUT_FOLD, index);

  row->plan = NULL;
  if (stats.non_finite > 0 || MAX (stats.max, -stats.min) > MAX_PEAK)
    cltts_fail_setting (&row->error, CLTTS_ERROR_BAD_OUTPUT, "voice-id",
        "The voice %s made noise far past full scale, which was left out. Choose another voice; if "
        "that does it too, %s is damaged.",
        input_of (row)->voice_name, self->graph_path);
  else
    row->audio = cltts_kokoro_trim (input_of (row),
        cltts_plan_output_data (plan, CLTTS_KOKORO_OUT_SAMPLES, index), row->starts,
        self->network->hop);
}

/* Runs a slice, and after the last gives each row its results.
 * @samples: (out): of audio that this much work stands for */
static gboolean
advance_run (ClttsKokoro *self, Run *run, guint64 *samples, GError **error)
{
  gboolean is_text = run->plan == &self->text_plan;
  gdouble before = cltts_sliced_run_get_progress (run->slices), after;

  if (!cltts_sliced_run_advance (run->slices, SLICE, error))
    return FALSE;
  after = cltts_sliced_run_get_progress (run->slices);

  for (guint i = 0; i < run->rows->len; i++) {
    Row *row = run->rows->pdata[i];

    if (row && !is_text)
      *samples += (guint64) ((after - before) * count_frames (row) * self->network->hop);
    if (row && after == 1)
      (is_text ? read_text_outputs : read_audio_outputs) (self, run->plan->plan, i, row);
  }
  if (after == 1)
    end_run (self, run);
  return TRUE;
}

/* Does one slice of work for the first of @sequences, or for the rows that it has to wait for. */
static gboolean
serve_first (ClttsKokoro *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  g_autoptr (GError) problem = NULL;
  Row *first = sequences[0]->state;
  Run *run = first->run;

  if (!run && self->runs.length < MAX_RUNS)
    run = start_run (self, sequences, n_sequences, &problem);
  if (problem && !g_error_matches (problem, CLTTS_CL_ERROR, CLTTS_CL_ERROR_MEMORY)) {
    g_propagate_error (error, g_steal_pointer (&problem));
    return FALSE;
  }
  /* The end of another run frees its arena. With no other, this sentence alone is too large. */
  if (!run)
    run = g_queue_peek_tail (&self->runs);
  if (!run) {
    first->plan = NULL;
    cltts_fail (&first->error, CLTTS_ERROR_UTTERANCE, "%s", problem ? problem->message : "");
    return TRUE;
  }

  for (guint i = 0; i < n_sequences; i++)
    sequences[i]->was_skipped = i > 0 && ((Row *) sequences[i]->state)->run != run;
  return advance_run (self, run, &sequences[0]->samples_worked, error);
}

gboolean
cltts_kokoro_step (ClttsModel *model, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  if (((Row *) sequences[0]->state)->plan &&
      !serve_first ((ClttsKokoro *) model, sequences, n_sequences, error))
    return FALSE;

  for (guint i = 0; i < n_sequences; i++) {
    Row *row = sequences[i]->state;

    sequences[i]->finished = row->plan == NULL;
    sequences[i]->audio = g_steal_pointer (&row->audio);
    sequences[i]->error = g_steal_pointer (&row->error);
  }
  return TRUE;
}
