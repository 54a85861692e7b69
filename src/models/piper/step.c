/* Piper on the device. Admission runs the text plan, which fixes the sentence's length. Each step
 * then makes one chunk of its audio, and before that a longer chunk of features if those have run
 * out. */
#include <math.h>

#include "opencl/base/macros.h"
#include "src/engine/chunks.h"
#include "src/engine/durations.h"
#include "src/error.h"
#include "src/models/piper/piper-private.h"
#include "src/phonemes/phones.h"

/* A chunk of audio is 0.4 s of a medium voice, and less of a costlier one. */
#define AUDIO_FRAMES 36
#define AUDIO_FLOPS 16e9
#define AUDIO_GRANULE 6
/* A short first chunk, for early audio that still outlasts the next step. */
#define FIRST_FRAMES 12
/* The frames in a chunk of features: enough for the rest of a typical sentence. */
#define FEATURE_FRAMES 384
#define MAX_ROWS 64
/* A CPU takes as many rows in a run as make its launches long enough to repay waking the cores.
 * More would mostly cost memory. */
#define FLOPS_A_CORE 4.5e9

/* The sizes of a plan's ClttsShape. */
enum { KIND, ROWS, FRAMES, SLOTS };

static void (*const recorders[]) (ClttsPlan *, const ClttsPiperNetwork *) = {
  [CLTTS_PIPER_PLAN_TEXT] = cltts_piper_record_text,
  [CLTTS_PIPER_PLAN_FEATURES] = cltts_piper_record_features,
  [CLTTS_PIPER_PLAN_AUDIO] = cltts_piper_record_audio,
};

typedef struct {
  guint n_frames;
  guint starts[CLTTS_PIPER_MAX_IDS + 1]; /* the first frame of each id, and then n_frames */
  guint16 ids[];                         /* the index of each frame's id */
} Alignment;

/* The state of a sequence. */
typedef struct {
  Alignment *alignment;
  ClttsChunkJob *feature_job, *audio_job;
  GByteArray *features; /* the features that the vocoder has not used yet */
  guint frames_used;    /* by the vocoder */
} State;

static gboolean
read_network (ClttsPiper *self, ClttsWeights *weights, GError **error)
{
  const ClttsPiperConfig *config = self->config;

  self->network = cltts_piper_network_load (self->path, weights, error);
  if (!self->network)
    return FALSE;
  if (config->highest_id >= self->network->encoder.n_symbols)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The file %s uses phoneme id %u, but %s has only %u. Use the two files of one voice.",
        config->path, config->highest_id, self->path, self->network->encoder.n_symbols);
  if (config->n_speakers != self->network->n_speakers)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The file %s lists %u speakers, but %s has %u. Use the two files of one voice.",
        config->path, config->n_speakers, self->path, self->network->n_speakers);
  return TRUE;
}

static gpointer
build_plan (const ClttsShape *shape, gpointer user_data, GError **error)
{
  ClttsPiper *self = user_data;
  g_autoptr (ClttsPlan) plan = cltts_plan_new (self->weights,
      &(ClttsPlanParams){ .rows = shape->sizes[ROWS],
          .frames = shape->sizes[FRAMES],
          .slots = shape->sizes[SLOTS] });

  recorders[shape->sizes[KIND]](plan, self->network);
  if (cltts_plan_finish (plan, error))
    return g_steal_pointer (&plan);
  g_prefix_error (error, "%s: ", self->path);
  return NULL;
}

/* The cache has room for all the plans, so this cannot fail after the load. */
static ClttsPlan *
get_plan (ClttsPiper *self, guint kind, GError **error)
{
  guint frames = kind == CLTTS_PIPER_PLAN_AUDIO ? self->audio_frames : FEATURE_FRAMES;
  ClttsShape shape = { .sizes = { kind, self->rows, frames, self->slots } };

  if (kind == CLTTS_PIPER_PLAN_TEXT)
    shape = (ClttsShape){ .sizes = { kind, 1, CLTTS_PIPER_MAX_IDS } };
  return cltts_shape_cache_get (self->plans, &shape, build_plan, self, error);
}

gboolean
cltts_piper_load (ClttsModel *model, ClttsWeights *weights, guint slots, GError **error)
{
  ClttsPiper *self = (ClttsPiper *) model;
  const ClttsDeviceInfo *device = &weights->device->info;
  ClttsPlan *plans[CLTTS_PIPER_N_PLANS];

  self->weights = weights;
  if (!read_network (self, weights, error))
    return FALSE;
  cltts_piper_network_reserve_slots (self->network, weights, slots);
  if (!cltts_feed_drain (weights->feed, error))
    return FALSE;
  cltts_weights_report (weights, CLTTS_PHASE_WEIGHTS, 1);

  self->slots = slots;
  self->audio_frames =
      cltts_chunk_size (AUDIO_FRAMES, self->network->frame_cost, AUDIO_FLOPS, AUDIO_GRANULE);
  self->rows = MIN (slots, MAX_ROWS);
  if (device->is_cpu)
    self->rows = cltts_chunk_size (self->rows, self->network->frame_cost * self->audio_frames,
        FLOPS_A_CORE * device->compute_units, 1);
  for (guint i = 0; i < CLTTS_PIPER_N_PLANS; i++) {
    plans[i] = get_plan (self, i, error);
    if (!plans[i])
      return FALSE;
  }
  return cltts_plan_warm (plans, CLTTS_PIPER_N_PLANS, error);
}

static ClttsRow
make_row (const ClttsSequence *sequence, ClttsRange range, guint length)
{
  const ClttsPiperInput *input = (const ClttsPiperInput *) sequence->input;

  return (ClttsRow){
    .slot = (gint) sequence->slot,
    .start = (gint) range.start,
    .end = (gint) range.end,
    .length = (gint) length,
    .key = { input->key[0], input->key[1] },
    .value = { [CLTTS_PIPER_NOISE] = input->noise_scale,
        [CLTTS_PIPER_DURATION_NOISE] = input->duration_noise_scale },
  };
}

static Alignment *
align (const ClttsPiper *self, ClttsPiperInput *input, const gfloat *z, GError **error)
{
  const ClttsPiperDurations *w = &self->network->durations;
  guint64 max_frames = input->parent.max_samples / self->network->hop;
  gfloat predicted[CLTTS_PIPER_MAX_IDS];
  const ClttsDurations durations = {
    .durations = predicted, .count = input->ids->len, .round = ceilf
  };
  Alignment *alignment = NULL;
  gdouble total;
  gfloat factor;

  for (guint i = 0; i < input->ids->len; i++)
    predicted[i] = expf ((z[i] - w->shift) * w->scale) * (gfloat) self->config->length_scale;
  factor = cltts_durations_find_factor (&durations, input->speed);
  total = cltts_durations_sum (&durations, factor);
  if (total >= 1 && total <= (gdouble) max_frames)
    alignment = g_try_malloc0 (sizeof (Alignment) + (gsize) total * sizeof (guint16));
  if (!alignment) {
    cltts_fail_setting (error, CLTTS_ERROR_BAD_OUTPUT, "temperature",
        "The voice gave the text %g frames, and the limit is %" G_GUINT64_FORMAT
        ". Lower the temperature; if it happens again, %s is damaged.",
        total, max_frames, self->path);
    return NULL;
  }

  input->parent.speed = cltts_durations_sum (&durations, 1) / total;
  for (guint i = 0; i < input->ids->len; i++) {
    for (guint j = 0; j < (guint) ceilf (predicted[i] * factor); j++)
      alignment->ids[alignment->n_frames++] = i;
    alignment->starts[i + 1] = alignment->n_frames;
  }
  return alignment;
}

/* Converts the ranges of the words and the phones from indices of phoneme ids to samples. */
static void
time_input (ClttsModelInput *input, const Alignment *alignment, guint64 hop)
{
  for (guint i = 0; input->words && i < input->words->len; i++) {
    ClttsSpan *word = &g_array_index (input->words, ClttsSpan, i);

    word->from = alignment->starts[word->from] * hop;
    word->to = alignment->starts[word->to] * hop;
  }
  for (guint i = 0; input->phones && i < input->phones->len; i++) {
    ClttsPhone *phone = &g_array_index (input->phones, ClttsPhone, i);

    phone->from = alignment->starts[phone->from] * hop;
    phone->to = alignment->starts[phone->to] * hop;
  }
}

/* Returns: the frames by which a plan's output lags, and which its job must run past the end */
static guint
get_delay (ClttsPiper *self, guint plan)
{
  const ClttsView *output = cltts_plan_output_view (get_plan (self, plan, NULL), 0);

  return CLTTS_DIV_UP (output->lag, output->rate);
}

/* @alignment: (transfer full) */
static void
start_sequence (ClttsPiper *self, ClttsSequence *sequence, Alignment *alignment)
{
  guint feature_delay = get_delay (self, CLTTS_PIPER_PLAN_FEATURES);
  guint audio_delay = get_delay (self, CLTTS_PIPER_PLAN_AUDIO), first = audio_delay + FIRST_FRAMES;
  State *state = sequence->state = g_new0 (State, 1);

  state->alignment = alignment;
  state->features = g_byte_array_new ();
  state->feature_job = cltts_chunk_job_new_sized (alignment->n_frames + feature_delay,
      feature_delay + first, FEATURE_FRAMES, NULL, NULL, &sequence->error);
  if (state->feature_job)
    state->audio_job = cltts_chunk_job_new_sized (
        alignment->n_frames + audio_delay, first, self->audio_frames, NULL, NULL, &sequence->error);
  sequence->input->n_samples = (guint64) alignment->n_frames * self->network->hop;
  time_input (sequence->input, alignment, self->network->hop);
}

gboolean
cltts_piper_admit (ClttsModel *model, ClttsSequence *sequence, GError **error)
{
  ClttsPiper *self = (ClttsPiper *) model;
  ClttsPiperInput *input = (ClttsPiperInput *) sequence->input;
  guint n_ids = input->ids->len;
  ClttsRow row = make_row (sequence, (ClttsRange){ .start = 0, .end = n_ids }, n_ids);
  ClttsPlan *plan = get_plan (self, CLTTS_PIPER_PLAN_TEXT, NULL);
  Alignment *alignment;

  for (guint i = 0; i < n_ids; i++)
    cltts_plan_input_data (plan, 0, 0)[i] = (gfloat) g_array_index (input->ids, guint, i);
  if (self->network->speakers)
    *cltts_plan_input_data (plan, 1, 0) = (gfloat) input->speaker_id;
  if (!cltts_plan_run (plan, &row, 1, error))
    return FALSE;

  alignment = align (self, input, cltts_plan_output_data (plan, 0, 0), &sequence->error);
  if (alignment)
    start_sequence (self, sequence, alignment);
  return TRUE;
}

static guint
get_frame_size (const ClttsPiper *self)
{
  return self->network->vocoder.width * sizeof (gfloat);
}

/* The frames of features that the next chunk of audio takes. */
static guint
count_needed (const State *state)
{
  return MIN (cltts_chunk_job_next_size (state->audio_job),
      state->alignment->n_frames - state->frames_used);
}

static gboolean
make_features (ClttsPiper *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  ClttsPlan *plan = get_plan (self, CLTTS_PIPER_PLAN_FEATURES, NULL);
  ClttsRow rows[MAX_ROWS] = { 0 };

  for (guint i = 0; i < n_sequences; i++) {
    const State *state = sequences[i]->state;
    gfloat *ids = cltts_plan_input_data (plan, 0, i);
    ClttsRange range;

    if (!cltts_chunk_job_submit (state->feature_job, &range, error))
      return FALSE;
    for (guint frame = range.start; frame < MIN (range.end, state->alignment->n_frames); frame++)
      ids[frame - range.start] = state->alignment->ids[frame];
    rows[i] = make_row (sequences[i], range, state->alignment->n_frames);
  }
  if (!cltts_plan_run (plan, rows, n_sequences, error))
    return FALSE;

  for (guint i = 0; i < n_sequences; i++) {
    const State *state = sequences[i]->state;

    g_byte_array_append (state->features, (const guint8 *) cltts_plan_output_data (plan, 0, i),
        cltts_view_count (cltts_plan_output_view (plan, 0), &rows[i]) * get_frame_size (self));
    cltts_chunk_job_complete (state->feature_job);
  }
  return TRUE;
}

static gboolean
supply_features (ClttsPiper *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  ClttsSequence *lacking[MAX_ROWS];

  for (;;) {
    guint n_lacking = 0;

    for (guint i = 0; i < n_sequences; i++) {
      const State *state = sequences[i]->state;

      if (state->features->len < count_needed (state) * get_frame_size (self))
        lacking[n_lacking++] = sequences[i];
    }
    if (n_lacking == 0)
      return TRUE;
    if (!make_features (self, lacking, n_lacking, error))
      return FALSE;
  }
}

static gboolean
make_audio (ClttsPiper *self, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  ClttsPlan *plan = get_plan (self, CLTTS_PIPER_PLAN_AUDIO, NULL);
  ClttsRow rows[MAX_ROWS] = { 0 };

  for (guint i = 0; i < n_sequences; i++) {
    State *state = sequences[i]->state;
    guint n_frames = count_needed (state), size = n_frames * get_frame_size (self);
    ClttsRange range;

    if (!cltts_chunk_job_submit (state->audio_job, &range, error))
      return FALSE;
    memcpy (cltts_plan_input_data (plan, 0, i), state->features->data, size);
    g_byte_array_remove_range (state->features, 0, size);
    state->frames_used += n_frames;
    rows[i] = make_row (sequences[i], range, state->alignment->n_frames);
  }
  if (!cltts_plan_run (plan, rows, n_sequences, error))
    return FALSE;

  for (guint i = 0; i < n_sequences; i++) {
    gsize n_samples = cltts_view_count (cltts_plan_output_view (plan, 0), &rows[i]);

    if (cltts_sequence_check_samples (sequences[i], cltts_fold_read (plan, 1, i).non_finite))
      sequences[i]->audio =
          g_bytes_new (cltts_plan_output_data (plan, 0, i), n_samples * sizeof (gfloat));
    sequences[i]->finished = cltts_chunk_job_complete (((State *) sequences[i]->state)->audio_job);
  }
  return TRUE;
}

gboolean
cltts_piper_step (ClttsModel *model, ClttsSequence **sequences, guint n_sequences, GError **error)
{
  ClttsPiper *self = (ClttsPiper *) model;

  for (guint first = 0; first < n_sequences; first += self->rows) {
    guint count = MIN (self->rows, n_sequences - first);

    if (!supply_features (self, sequences + first, count, error) ||
        !make_audio (self, sequences + first, count, error))
      return FALSE;
  }
  return TRUE;
}

void
cltts_piper_release (ClttsModel *model, ClttsSequence *sequence)
{
  g_autofree State *state = g_steal_pointer (&sequence->state);

  if (!state)
    return;
  g_clear_pointer (&state->feature_job, cltts_chunk_job_free);
  g_clear_pointer (&state->audio_job, cltts_chunk_job_free);
  g_byte_array_unref (state->features);
  g_free (state->alignment);
}

static void
add_slot_memory (GArray *memory, ClttsBuffer *buffer, gsize size)
{
  g_array_append_vals (memory, &(ClttsSlotMemory){ .buffer = buffer, .size = size }, 1);
}

void
cltts_piper_list_slot_memory (ClttsModel *model, const ClttsSequence *sequence, GArray *memory)
{
  ClttsPiper *self = (ClttsPiper *) model;
  const ClttsPiperNetwork *network = self->network;
  guint n_ids = ((const ClttsPiperInput *) sequence->input)->ids->len;

  add_slot_memory (memory, network->slot_moments, sizeof (gfloat) * n_ids * 2 * network->latent);
  if (network->slot_biases)
    add_slot_memory (memory, network->slot_biases, network->slot_biases->size / self->slots);
  for (guint i = 0; i < CLTTS_PIPER_N_PLANS; i++) {
    ClttsBuffer *history = cltts_plan_get_history (get_plan (self, i, NULL));

    if (history)
      add_slot_memory (memory, history, history->size / self->slots);
  }
}
