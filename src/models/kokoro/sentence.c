#include "src/models/kokoro/sentence.h"

#include <math.h>

#include "opencl/base/log.h"
#include "src/error.h"

/* The generator's share of the time that a sentence takes. */
#define GENERATOR_SHARE 0.75
/* The statistics are predicted as if the temperature were 1. Up to this one, that is good enough.
 */
#define MAX_STREAMED_TEMPERATURE 2

void
cltts_kokoro_sentence_clear (ClttsKokoroSentence *self)
{
  g_clear_pointer (&self->audio, g_bytes_unref);
  g_clear_error (&self->error);
  g_clear_pointer (&self->prosody, g_free);
  g_clear_pointer (&self->text, g_free);
  g_clear_pointer (&self->starts, g_free);
  g_clear_pointer (&self->chunks, cltts_kokoro_chunks_free);
  cltts_kokoro_decoded_clear (&self->decoded);
}

const ClttsKokoroPlan *
cltts_kokoro_sentence_get_plan (const ClttsKokoroSentence *self)
{
  const ClttsKokoroPlan *const plans[] = {
    [CLTTS_KOKORO_STAGE_TEXT] = &self->model->text_plan,
    [CLTTS_KOKORO_STAGE_DECODER] = &self->model->decoder_plans[self->plan_size],
    [CLTTS_KOKORO_STAGE_GENERATOR] = &self->model->generator_plans[self->plan_size],
    [CLTTS_KOKORO_STAGE_CHUNKS] = &self->model->chunk_plan,
    [CLTTS_KOKORO_STAGE_DONE] = NULL,
  };

  return plans[self->stage];
}

gdouble
cltts_kokoro_sentence_get_work (const ClttsKokoroSentence *self)
{
  guint frames =
      self->chunks ? cltts_kokoro_chunks_count_next (self->chunks) : self->decoded.n_frames;
  gdouble share = self->stage == CLTTS_KOKORO_STAGE_DECODER ? 1 - GENERATOR_SHARE : GENERATOR_SHARE;

  return share * frames * self->model->network->hop;
}

static void
write_text_inputs (const ClttsKokoroSentence *self, ClttsPlan *plan, guint index)
{
  const GArray *ids = self->input->ids;
  guint style_width = self->model->sizes.style_width;

  for (guint i = 0; i < ids->len; i++) {
    cltts_plan_input_data (plan, CLTTS_KOKORO_IN_IDS, index)[i] =
        (gfloat) g_array_index (ids, guint, i);
    cltts_plan_input_data (plan, CLTTS_KOKORO_IN_POSITIONS, index)[i] = (gfloat) i;
  }
  memcpy (cltts_plan_input_data (plan, CLTTS_KOKORO_IN_PROSODY_STYLE, index),
      self->input->styles + style_width, sizeof (gfloat) * style_width);
}

/* Copies each id's @features to each of its frames. */
static void
repeat (const ClttsKokoroSentence *self, const gfloat *features, gsize width, gfloat *to)
{
  for (guint i = 0; i < self->input->ids->len; i++) {
    for (guint frame = self->starts[i]; frame < self->starts[i + 1]; frame++)
      memcpy (to + frame * width, features + i * width, sizeof (gfloat) * width);
  }
}

static void
write_decoder_inputs (const ClttsKokoroSentence *self, ClttsPlan *plan, guint index)
{
  const ClttsKokoroNetwork *network = self->model->network;

  repeat (self, self->prosody, network->prosody_width,
      cltts_plan_input_data (plan, CLTTS_KOKORO_IN_PROSODY, index));
  repeat (self, self->text, network->text_width,
      cltts_plan_input_data (plan, CLTTS_KOKORO_IN_TEXT, index));
  memcpy (cltts_plan_input_data (plan, CLTTS_KOKORO_IN_STYLES, index), self->input->styles,
      2 * sizeof (gfloat) * network->sizes.style_width);
}

/* A run of the whole sentence. In the text plan, a frame is an id. */
static ClttsRow
make_whole_row (const ClttsKokoroSentence *self)
{
  const ClttsKokoroInput *input = self->input;
  guint frames = self->stage == CLTTS_KOKORO_STAGE_TEXT ? input->ids->len : self->decoded.n_frames;

  return (ClttsRow){
    .end = (gint) frames,
    .length = (gint) frames,
    .key = { input->key[0], input->key[1] },
    .value[CLTTS_KOKORO_NOISE] = input->temperature,
  };
}

ClttsRow
cltts_kokoro_sentence_write (ClttsKokoroSentence *self, guint index)
{
  ClttsPlan *plan = cltts_kokoro_sentence_get_plan (self)->plan;

  if (self->stage == CLTTS_KOKORO_STAGE_CHUNKS)
    return cltts_kokoro_chunks_write (self->chunks, index);
  if (self->stage == CLTTS_KOKORO_STAGE_TEXT)
    write_text_inputs (self, plan, index);
  else if (self->stage == CLTTS_KOKORO_STAGE_DECODER)
    write_decoder_inputs (self, plan, index);
  else
    cltts_kokoro_write_whole (&self->decoded, plan, index);
  return make_whole_row (self);
}

/* Returns: (transfer full): a copy of all that a whole run has put into output @output */
static gfloat *
copy_output (const ClttsKokoroSentence *self, ClttsPlan *plan, guint output, guint index)
{
  const ClttsView *view = cltts_plan_output_view (plan, output);
  ClttsRow row = make_whole_row (self);

  return g_memdup2 (cltts_plan_output_data (plan, output, index),
      sizeof (gfloat) * cltts_view_count (view, &row) * view->channels);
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

/* These functions return the next stage. */

static ClttsKokoroStageId
read_text_outputs (ClttsKokoroSentence *self, ClttsPlan *plan, guint index)
{
  const ClttsKokoro *model = self->model;
  const gfloat *logits = cltts_plan_output_data (plan, CLTTS_KOKORO_OUT_LOGITS, index);
  gsize n_ids = self->input->ids->len, n_logits = model->network->durations.n_logits;

  self->prosody = copy_output (self, plan, CLTTS_KOKORO_OUT_PROSODY, index);
  self->text = copy_output (self, plan, CLTTS_KOKORO_OUT_TEXT, index);
  self->starts = g_new0 (guint, n_ids + 1);
  for (guint i = 0; i < n_ids; i++)
    self->starts[i + 1] = self->starts[i] + read_duration (logits + i * n_logits, n_logits);
  self->decoded.n_frames = self->starts[n_ids];

  if (self->decoded.n_frames > CLTTS_KOKORO_MAX_FRAMES) {
    cltts_fail (&self->error, CLTTS_ERROR_BAD_OUTPUT,
        "The voice %s would take over %u s for it. Give it in shorter parts; "
        "if it happens again, the voice or %s is damaged.",
        self->input->voice_name,
        CLTTS_KOKORO_MAX_FRAMES * model->network->hop / CLTTS_KOKORO_SAMPLE_RATE,
        model->graph_path);
    return CLTTS_KOKORO_STAGE_DONE;
  }
  while (model->decoder_plans[self->plan_size].params.frames < self->decoded.n_frames)
    self->plan_size++;
  return CLTTS_KOKORO_STAGE_DECODER;
}

/* Returns: whether the norms were predicted, so that the sentence can stream */
static gboolean
predict_norms (ClttsKokoroSentence *self, const gfloat *pitch)
{
  const ClttsKokoro *model = self->model;
  g_autoptr (GArray) features = NULL;

  if (!self->input->low_latency || !model->statistics ||
      self->input->temperature > MAX_STREAMED_TEMPERATURE)
    return FALSE;
  features =
      cltts_kokoro_find_features (model->network, &self->decoded, pitch, self->input->styles);
  return cltts_kokoro_statistics_predict (model->statistics, features, &self->decoded);
}

static ClttsKokoroStageId
read_decoder_outputs (ClttsKokoroSentence *self, ClttsPlan *plan, guint index)
{
  gboolean streams;

  g_clear_pointer (&self->prosody, g_free);
  g_clear_pointer (&self->text, g_free);
  self->decoded.decoded = copy_output (self, plan, CLTTS_KOKORO_OUT_DECODED, index);
  self->decoded.spectrum = copy_output (self, plan, CLTTS_KOKORO_OUT_SPECTRUM, index);
  self->decoded.norms = copy_output (self, plan, CLTTS_KOKORO_OUT_AFFINES, index);
  self->kept = cltts_kokoro_trim (self->input, self->model->network,
      cltts_plan_output_data (plan, CLTTS_KOKORO_OUT_ENERGY, index), self->starts);

  streams = predict_norms (self, cltts_plan_output_data (plan, CLTTS_KOKORO_OUT_PITCH, index));
  CLTTS_DEBUG (ENGINE, "a sentence of %u frames is generated %s", self->decoded.n_frames,
      streams ? "in chunks" : "whole");
  if (!streams)
    return CLTTS_KOKORO_STAGE_GENERATOR;
  self->chunks = cltts_kokoro_chunks_new (
      self->model->chunk_plan.plan, &self->decoded, self->kept, &self->error);
  return self->chunks ? CLTTS_KOKORO_STAGE_CHUNKS : CLTTS_KOKORO_STAGE_DONE;
}

static ClttsKokoroStageId
read_samples (ClttsKokoroSentence *self, ClttsPlan *plan, guint index)
{
  if (!cltts_kokoro_is_sound (plan, index)) {
    cltts_fail_setting (&self->error, CLTTS_ERROR_BAD_OUTPUT, "voice-id",
        "The voice %s made noise far past full scale, which was left out. Choose another voice; if "
        "that does it too, %s is damaged.",
        self->input->voice_name, self->model->graph_path);
    return CLTTS_KOKORO_STAGE_DONE;
  }
  if (!self->chunks) {
    self->audio = cltts_kokoro_read_whole (plan, index, self->kept);
    return CLTTS_KOKORO_STAGE_DONE;
  }
  self->audio = cltts_kokoro_chunks_read (self->chunks, index);
  return cltts_kokoro_chunks_count_next (self->chunks) > 0 ? CLTTS_KOKORO_STAGE_CHUNKS
                                                           : CLTTS_KOKORO_STAGE_DONE;
}

void
cltts_kokoro_sentence_read (ClttsKokoroSentence *self, guint index)
{
  ClttsPlan *plan = cltts_kokoro_sentence_get_plan (self)->plan;

  if (self->stage == CLTTS_KOKORO_STAGE_TEXT)
    self->stage = read_text_outputs (self, plan, index);
  else if (self->stage == CLTTS_KOKORO_STAGE_DECODER)
    self->stage = read_decoder_outputs (self, plan, index);
  else
    self->stage = read_samples (self, plan, index);
}
