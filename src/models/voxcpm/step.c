/* A step: a chunk of prefill for rows that need it, then a patch for the rest.
 *
 * A patch has three stages: the LMs advance, the solver turns noise into the patch, and the
 * decoder makes its samples. A step gives the solver no more evaluations than its least
 * demanding row needs. A row that asks for more goes on in the next step, so its neighbours
 * do not wait for it. */
#include "opencl/ops/fold.h"
#include "src/error.h"
#include "src/models/voxcpm/voxcpm-private.h"

/* The stop head is ignored before this many patches. */
#define MIN_PATCHES 4

/* A sequence's state. */
typedef struct {
  ClttsChunkJob *prefill; /* NULL once it is done */
  guint take;
  guint frame; /* of the decoder; 0 before a take has begun */
  guint length;
  GByteArray *patches;
  GByteArray *held; /* samples held back while the take may still be discarded */

  /* The patch under way. */
  gboolean is_solving;
  guint evaluations_left;
  gboolean wants_to_stop;
  gfloat *hidden, *residual, *x;
} Row;

static const ClttsVoxInput *
input_of (const ClttsSequence *sequence)
{
  return (const ClttsVoxInput *) sequence->input;
}

gboolean
cltts_vox_admit (ClttsModel *model, ClttsSequence *sequence, GError **error)
{
  ClttsVox *self = (ClttsVox *) model;
  Row *row = sequence->state = g_new0 (Row, 1);

  row->hidden = g_new (gfloat, self->config.base.width);
  row->residual = g_new (gfloat, self->config.base.width);
  row->x = g_malloc (cltts_vox_patch_size (self));
  row->patches = g_byte_array_new ();
  row->held = g_byte_array_new ();
  row->prefill = cltts_vox_prefill_start (self, sequence, error);
  return row->prefill != NULL;
}

void
cltts_vox_release (ClttsModel *model, ClttsSequence *sequence)
{
  g_autofree Row *row = g_steal_pointer (&sequence->state);

  g_clear_pointer (&row->prefill, cltts_chunk_job_free);
  g_byte_array_unref (row->patches);
  g_byte_array_unref (row->held);
  g_free (row->hidden);
  g_free (row->residual);
  g_free (row->x);
}

void
cltts_vox_list_slot_memory (ClttsModel *model, const ClttsSequence *sequence, GArray *memory)
{
  const ClttsVox *self = (ClttsVox *) model;
  const ClttsVoxConfig *config = &self->config;
  gsize positions = input_of (sequence)->prefix->len + ((const Row *) sequence->state)->length;
  ClttsSlotMemory part = { .size = sizeof (gfloat) * positions * cltts_vox_cache_width (config) };

  for (guint i = 0; i < config->base.layers + config->residual.layers; i++) {
    part.buffer = cltts_vox_get_cache (self, i);
    g_array_append_val (memory, part);
  }
  part.buffer = self->decoder_history;
  part.size = part.buffer->size / self->slots;
  g_array_append_val (memory, part);
}

/* The frames of the row's next patch. The decoder never sees an end. */
static ClttsRow
next_frames (const ClttsVox *self, const ClttsSequence *sequence)
{
  guint frame = ((const Row *) sequence->state)->frame;

  return (ClttsRow){
    .slot = (gint) sequence->slot,
    .start = (gint) frame,
    .end = (gint) (frame + self->config.patch),
    .length = (gint) (frame + self->config.patch),
  };
}

/* As in VoxCPM's own code, the decoder first decodes a prompt's last few patches, for context. */
static gboolean
prime_decoder (ClttsVox *self, const ClttsSequence *sequence, GError **error)
{
  GBytes *prompt = input_of (sequence)->prompt;
  gsize size = cltts_vox_patch_size (self), end = prompt ? g_bytes_get_size (prompt) : 0;

  for (gsize offset = end - MIN (end, (self->config.v2 ? 3 : 2) * size); offset < end;
       offset += size) {
    ClttsPlan *plan = cltts_vox_get_plan (self, CLTTS_VOX_PLAN_DECODE);
    ClttsRow frames = next_frames (self, sequence);

    memcpy (cltts_plan_input_data (plan, 0, 0),
        (const guint8 *) g_bytes_get_data (prompt, NULL) + offset, size);
    if (!cltts_plan_run (plan, &frames, 1, error))
      return FALSE;
    ((Row *) sequence->state)->frame += self->config.patch;
  }
  return TRUE;
}

/* Writes the latest patch to @to. Returns: FALSE, with zeros, if the latest position is a token */
static gboolean
write_latest_patch (const ClttsVox *self, const ClttsSequence *sequence, gfloat *to)
{
  const GArray *prefix = input_of (sequence)->prefix;
  const Row *row = sequence->state;
  gsize size = cltts_vox_patch_size (self);
  gconstpointer latest = g_array_index (prefix, ClttsVoxPosition, prefix->len - 1).patch;

  if (row->length > 0)
    latest = row->patches->data + row->patches->len - size;
  if (latest)
    memcpy (to, latest, size);
  else
    memset (to, 0, size);
  return latest != NULL;
}

/* Begins a patch for each of @sequences. */
static gboolean
advance_lms (ClttsVox *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  ClttsPlan *plan = cltts_vox_get_plan (self, CLTTS_VOX_PLAN_ADVANCE);
  ClttsRow *rows = g_newa (ClttsRow, n_sequences);
  gsize state_size = sizeof (gfloat) * self->config.base.width;

  for (guint i = 0; i < n_sequences; i++) {
    const ClttsVoxInput *input = input_of (sequences[i]);
    const Row *row = sequences[i]->state;

    if (row->frame == 0 && !prime_decoder (self, sequences[i], error))
      return FALSE;
    rows[i] = next_frames (self, sequences[i]);
    rows[i].position = (gint) (input->prefix->len - 1 + row->length);
    memcpy (rows[i].key, input->keys[row->take], sizeof (rows[i].key));
    rows[i].value[CLTTS_VOX_TEMPERATURE] = input->temperature;
    rows[i].value[CLTTS_VOX_IS_PATCH] =
        write_latest_patch (self, sequences[i], cltts_plan_input_data (plan, 0, i)) ? 1 : 0;
  }
  if (!cltts_plan_run (plan, rows, n_sequences, error))
    return FALSE;

  for (guint i = 0; i < n_sequences; i++) {
    const gfloat *stop = cltts_plan_output_data (plan, CLTTS_VOX_OUT_STOP, i);
    Row *row = sequences[i]->state;

    memcpy (row->hidden, cltts_plan_output_data (plan, CLTTS_VOX_OUT_HIDDEN, i), state_size);
    memcpy (row->residual, cltts_plan_output_data (plan, CLTTS_VOX_OUT_RESIDUAL, i), state_size);
    memcpy (
        row->x, cltts_plan_output_data (plan, CLTTS_VOX_OUT_NOISE, i), cltts_vox_patch_size (self));
    row->wants_to_stop = stop[1] > stop[0];
    row->evaluations_left = cltts_vox_count_evaluations (input_of (sequences[i])->steps);
    row->is_solving = TRUE;
  }
  return TRUE;
}

static gboolean
write_solver_inputs (ClttsVox *self, ClttsPlan *plan, guint index, const ClttsSequence *sequence,
    guint evaluations, GError **error)
{
  const ClttsVoxSchedule *schedule =
      cltts_vox_get_schedule (self, input_of (sequence)->steps, error);
  const Row *row = sequence->state;
  gsize state_size = sizeof (gfloat) * self->config.base.width, width = self->config.dit.width;
  guint first;

  if (!schedule)
    return FALSE;
  first = schedule->evaluations - row->evaluations_left;
  memcpy (cltts_plan_input_data (plan, CLTTS_VOX_IN_HIDDEN, index), row->hidden, state_size);
  memcpy (cltts_plan_input_data (plan, CLTTS_VOX_IN_RESIDUAL, index), row->residual, state_size);
  write_latest_patch (self, sequence, cltts_plan_input_data (plan, CLTTS_VOX_IN_PREVIOUS, index));
  memcpy (cltts_plan_input_data (plan, CLTTS_VOX_IN_X, index), row->x, cltts_vox_patch_size (self));
  memcpy (cltts_plan_input_data (plan, CLTTS_VOX_IN_TIMES, index), schedule->times + first * width,
      sizeof (gfloat) * evaluations * width);
  memcpy (cltts_plan_input_data (plan, CLTTS_VOX_IN_INTERVALS, index), schedule->intervals + first,
      sizeof (gfloat) * evaluations);
  return TRUE;
}

/* @evaluations: 1 or the usual number, of which each of @sequences has at least as many left */
static gboolean
evaluate (
    ClttsVox *self, ClttsSequence **sequences, guint n_sequences, guint evaluations, GError **error)
{
  ClttsRow *rows = g_newa (ClttsRow, n_sequences);
  gboolean is_guided = FALSE;
  ClttsVoxPlanKind kind;
  ClttsPlan *plan;

  for (guint i = 0; i < n_sequences; i++)
    is_guided |= input_of (sequences[i])->guidance != 1;
  if (evaluations == 1)
    kind = is_guided ? CLTTS_VOX_PLAN_SOLVE_ONE : CLTTS_VOX_PLAN_SOLVE_ONE_UNGUIDED;
  else
    kind = is_guided ? CLTTS_VOX_PLAN_SOLVE_USUAL : CLTTS_VOX_PLAN_SOLVE_USUAL_UNGUIDED;
  plan = cltts_vox_get_plan (self, kind);

  for (guint i = 0; i < n_sequences; i++) {
    if (!write_solver_inputs (self, plan, i, sequences[i], evaluations, error))
      return FALSE;
    rows[i] = (ClttsRow){ .end = 1, .length = 1 };
    rows[i].value[CLTTS_VOX_GUIDANCE] = input_of (sequences[i])->guidance;
  }
  if (!cltts_plan_run (plan, rows, n_sequences, error))
    return FALSE;
  for (guint i = 0; i < n_sequences; i++) {
    Row *row = sequences[i]->state;

    memcpy (row->x, cltts_plan_output_data (plan, 0, i), cltts_vox_patch_size (self));
    row->evaluations_left -= evaluations;
  }
  return TRUE;
}

static gboolean
is_between_patches (const Row *row)
{
  return !row->is_solving;
}

static gboolean
needs_evaluation (const Row *row)
{
  return row->evaluations_left > 0;
}

static gboolean
is_solved (const Row *row)
{
  return row->evaluations_left == 0;
}

/* Copies those of @sequences whose row passes @test to @kept. Returns: their number */
static guint
filter (ClttsSequence **sequences, guint n_sequences, gboolean (*test) (const Row *),
    ClttsSequence **kept)
{
  guint n_kept = 0;

  for (guint i = 0; i < n_sequences; i++) {
    if (test (sequences[i]->state))
      kept[n_kept++] = sequences[i];
  }
  return n_kept;
}

static gboolean
solve (ClttsVox *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  guint usual = cltts_vox_count_evaluations (CLTTS_VOX_USUAL_STEPS), allowed = usual;
  ClttsSequence **unsolved = g_newa (ClttsSequence *, MAX (n_sequences, 1));

  for (guint i = 0; i < n_sequences; i++)
    allowed = CLAMP (cltts_vox_count_evaluations (input_of (sequences[i])->steps), 1, allowed);
  while (allowed > 0) {
    guint n_unsolved = filter (sequences, n_sequences, needs_evaluation, unsolved), count = allowed;

    for (guint i = 0; i < n_unsolved; i++)
      count = MIN (count, ((Row *) unsolved[i]->state)->evaluations_left);
    count = count == usual ? usual : 1;
    if (n_unsolved > 0 && !evaluate (self, unsolved, n_unsolved, count, error))
      return FALSE;
    allowed -= count;
  }
  return TRUE;
}

/* Starts another take. The prefix's KV caches stay valid, since only the noise changes. */
static void
retake (Row *row)
{
  row->take++;
  row->frame = row->length = 0;
  g_byte_array_set_size (row->patches, 0);
  g_byte_array_set_size (row->held, 0);
}

static void
read_row (const ClttsVox *self, ClttsPlan *plan, guint index, ClttsSequence *sequence)
{
  const ClttsVoxInput *input = input_of (sequence);
  gsize n_samples = (gsize) self->config.patch * self->config.decoder.hop;
  Row *row = sequence->state;
  gboolean may_retake = row->take + 1 < input->max_takes;

  g_byte_array_append (row->patches, (const guint8 *) row->x, cltts_vox_patch_size (self));
  g_byte_array_append (row->held,
      (const guint8 *) cltts_plan_output_data (plan, CLTTS_VOX_OUT_SAMPLES, index),
      sizeof (gfloat) * n_samples);
  row->length++;
  row->frame += self->config.patch;
  row->is_solving = FALSE;
  sequence->input->takes = row->take + 1;
  if (!cltts_sequence_check_samples (
          sequence, cltts_fold_read (plan, CLTTS_VOX_OUT_FOLD, index).non_finite))
    return;
  if (may_retake && row->length >= input->bad_length) {
    retake (row);
    return;
  }

  sequence->finished = row->length >= MIN_PATCHES && row->wants_to_stop;
  if (sequence->finished)
    sequence->input->latents = g_bytes_new (row->patches->data, row->patches->len);
  else if (row->length == input->max_length)
    cltts_fail_setting (&sequence->error, CLTTS_ERROR_RUNAWAY, "max-takes",
        "The model did not stop, and was cut off after %u patches. Allow more takes, or try "
        "another seed.",
        row->length);
  if (sequence->finished || !may_retake) {
    sequence->audio = g_bytes_new (row->held->data, row->held->len);
    g_byte_array_set_size (row->held, 0);
  }
}

static gboolean
decode (ClttsVox *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  ClttsPlan *plan = cltts_vox_get_plan (self, CLTTS_VOX_PLAN_DECODE);
  ClttsRow *rows = g_newa (ClttsRow, n_sequences);

  for (guint i = 0; i < n_sequences; i++) {
    memcpy (cltts_plan_input_data (plan, 0, i), ((Row *) sequences[i]->state)->x,
        cltts_vox_patch_size (self));
    rows[i] = next_frames (self, sequences[i]);
  }
  if (!cltts_plan_run (plan, rows, n_sequences, error))
    return FALSE;
  for (guint i = 0; i < n_sequences; i++)
    read_row (self, plan, i, sequences[i]);
  return TRUE;
}

static gboolean
run_rows (ClttsVox *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  ClttsSequence **some = g_newa (ClttsSequence *, MAX (n_sequences, 1));
  guint count = filter (sequences, n_sequences, is_between_patches, some);

  if (count > 0 && !advance_lms (self, some, count, error))
    return FALSE;
  if (!solve (self, sequences, n_sequences, error))
    return FALSE;
  count = filter (sequences, n_sequences, is_solved, some);
  return count == 0 || decode (self, some, count, error);
}

gboolean
cltts_vox_step (ClttsModel *model, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  ClttsVox *self = (ClttsVox *) model;
  ClttsChunkJob ***jobs = g_newa (ClttsChunkJob **, n_sequences);
  ClttsSequence **ready = g_newa (ClttsSequence *, n_sequences);
  guint n_jobs = 0, n_ready = 0;
  gboolean ok;

  for (guint i = 0; i < n_sequences; i++) {
    if (((Row *) sequences[i]->state)->prefill)
      jobs[n_jobs++] = &((Row *) sequences[i]->state)->prefill;
  }
  ok = cltts_vox_prefill_advance (self, jobs, n_jobs, n_sequences, error);

  for (guint i = 0; i < n_sequences; i++) {
    if (!((Row *) sequences[i]->state)->prefill)
      ready[n_ready++] = sequences[i];
  }
  for (guint first = 0; ok && first < n_ready; first += self->step_rows)
    ok = run_rows (self, ready + first, MIN (self->step_rows, n_ready - first), error);
  return ok;
}
