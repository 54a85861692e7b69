/* Loads Kokoro's weights onto a device, and records the plans that step.c runs. */
#include "opencl/device/free-memory.h"
#include "src/models/kokoro/kokoro-private.h"

#define CPU_TEXT_ROWS 4
#define GPU_TEXT_ROWS 16
/* On a GPU, sentences are batched up to this many frames for each GB of its memory. A frame of
 * the published model takes 0.3 MB of the arena. */
#define GPU_FRAMES_PER_GB 256
#define GPU_AUDIO_ROWS 16

typedef void (*RecordFunc) (ClttsPlan *plan, const ClttsKokoroNetwork *network);

typedef struct {
  ClttsKokoro *model;
  ClttsWeights *weights;
  guint slots;
  guint64 free_memory;
  GPtrArray *plans; /* ClttsPlan: all that were built so far; borrowed */
} Builder;

static void
record_text (ClttsPlan *plan, const ClttsKokoroNetwork *network)
{
  ClttsTensor *ids = cltts_plan_input (plan, 1, 0);
  ClttsTensor *positions = cltts_plan_input (plan, 1, 0);
  ClttsTensor *style = cltts_plan_input (plan, network->sizes.style_width, 1);
  ClttsKokoroFeatures features = cltts_kokoro_encode (plan, network, ids, positions, style);

  cltts_plan_output (plan, features.prosody);
  cltts_plan_output (plan, features.text);
  cltts_plan_output (plan, cltts_kokoro_predict_durations (plan, network, features.prosody, style));
}

static void
record_decoder (ClttsPlan *plan, const ClttsKokoroNetwork *network)
{
  const ClttsKokoroGenerator *generator = &network->generator;
  guint style_width = network->sizes.style_width;
  ClttsTensor *prosody = cltts_plan_input (plan, network->prosody_width, 0);
  ClttsTensor *text = cltts_plan_input (plan, network->text_width, 0);
  ClttsTensor *styles = cltts_plan_input (plan, 2 * style_width, 1);
  ClttsTensor *sound_style = cltts_plan_slice (plan, styles, 0, style_width);
  ClttsKokoroContours contours = cltts_kokoro_predict_contours (
      plan, network, prosody, cltts_plan_slice (plan, styles, style_width, style_width));
  ClttsTensor *decoded = cltts_kokoro_decode (plan, network, text, contours, sound_style);
  ClttsTensor *source =
      cltts_harmonic_source (plan, contours.pitch, generator->source, CLTTS_KOKORO_NOISE);

  cltts_plan_output (plan, decoded);
  cltts_plan_output (plan, cltts_stft (plan, source, generator->stft));
  cltts_plan_output (plan, cltts_conv (plan, sound_style, generator->affines, NULL));
  cltts_plan_output (plan, contours.pitch);
  cltts_plan_output (plan, contours.energy);
}

static gboolean
build (Builder *builder, ClttsKokoroPlan *built, ClttsPlanParams params, RecordFunc record,
    GError **error)
{
  built->params = params;
  built->plan = cltts_plan_new (builder->weights, &params);
  g_ptr_array_add (builder->plans, built->plan);
  record (built->plan, builder->model->network);
  if (cltts_plan_finish (built->plan, error))
    return TRUE;
  g_prefix_error (error, "%s: ", builder->model->graph_path);
  return FALSE;
}

/* One sentence keeps all of a CPU's cores busy, and a second would only delay it. */
static guint
choose_audio_rows (const Builder *builder, guint frames)
{
  const ClttsDeviceInfo *device = &builder->weights->device->info;
  guint64 budget = MIN (builder->free_memory, 4 * device->max_buffer) * GPU_FRAMES_PER_GB >> 30;

  return device->is_cpu ? 1 : CLAMP (budget / frames, 1, MIN (builder->slots, GPU_AUDIO_ROWS));
}

static gboolean
build_all (Builder *builder, GError **error)
{
  ClttsKokoro *self = builder->model;
  gboolean is_cpu = builder->weights->device->info.is_cpu;
  const ClttsPlanParams text = { .frames = self->sizes.max_ids,
    .rows = MIN (builder->slots, is_cpu ? CPU_TEXT_ROWS : GPU_TEXT_ROWS),
    .is_sliced = TRUE };
  const ClttsPlanParams chunk = { .frames = CLTTS_KOKORO_CHUNK_FRAMES,
    .rows = choose_audio_rows (builder, CLTTS_KOKORO_CHUNK_FRAMES),
    .slots = builder->slots };

  if (!build (builder, &self->text_plan, text, record_text, error))
    return FALSE;
  for (guint i = 0; i < CLTTS_KOKORO_PLAN_SIZES; i++) {
    guint frames = CLTTS_KOKORO_MAX_FRAMES >> (CLTTS_KOKORO_PLAN_SIZES - 1 - i);
    const ClttsPlanParams whole = {
      .frames = frames, .rows = choose_audio_rows (builder, frames), .is_sliced = TRUE
    };

    if (!build (builder, &self->decoder_plans[i], whole, record_decoder, error) ||
        !build (builder, &self->generator_plans[i], whole, cltts_kokoro_record_generator, error))
      return FALSE;
  }
  return !self->statistics ||
      build (builder, &self->chunk_plan, chunk, cltts_kokoro_record_generator, error);
}

gboolean
cltts_kokoro_load (ClttsModel *model, ClttsWeights *weights, guint slots, GError **error)
{
  ClttsKokoro *self = (ClttsKokoro *) model;
  g_autoptr (GPtrArray) plans = g_ptr_array_new ();
  Builder builder = { .model = self,
    .weights = weights,
    .slots = slots,
    .free_memory = cltts_device_query_free_memory (weights->device),
    .plans = plans };

  self->network = cltts_kokoro_network_load (self->graph_path, &self->sizes, weights, error);
  return self->network &&
      cltts_kokoro_statistics_open (self->folder, self->network, &self->statistics, error) &&
      build_all (&builder, error) &&
      cltts_plan_warm ((ClttsPlan **) plans->pdata, plans->len, error);
}

void
cltts_kokoro_unload (ClttsModel *model)
{
  ClttsKokoro *self = (ClttsKokoro *) model;

  g_clear_pointer (&self->text_plan.plan, cltts_plan_free);
  for (guint i = 0; i < CLTTS_KOKORO_PLAN_SIZES; i++) {
    g_clear_pointer (&self->decoder_plans[i].plan, cltts_plan_free);
    g_clear_pointer (&self->generator_plans[i].plan, cltts_plan_free);
  }
  g_clear_pointer (&self->chunk_plan.plan, cltts_plan_free);
  g_clear_pointer (&self->statistics, cltts_kokoro_statistics_free);
  self->network = NULL;
}
