/* Kokoro behind the engine's hooks: opening, sizing and loading. */
#include "opencl/device/free-memory.h"
#include "src/error.h"
#include "src/formats/file.h"
#include "src/formats/json.h"
#include "src/models/kokoro/kokoro-private.h"

/* A slot holds nothing on the device, so these only bound the look-ahead. */
#define CPU_SLOTS 16
#define GPU_SLOTS 64
#define CPU_TEXT_ROWS 4
#define GPU_TEXT_ROWS 16
/* On a GPU, sentences are batched up to this many frames for each GB of its memory. A frame of
 * the published model takes 0.3 MB of the arena. */
#define GPU_FRAMES_PER_GB 256
#define GPU_AUDIO_ROWS 16

#define TOKENIZER "tokenizer.json"

static GStrv
list_files (const ClttsModelSpec *spec)
{
  g_autofree gchar *folder = NULL;
  g_autofree gchar *graph_path = NULL;
  GPtrArray *files = g_ptr_array_new ();

  cltts_kokoro_locate (spec->path, &folder, &graph_path);
  g_ptr_array_add (files, g_steal_pointer (&graph_path));
  g_ptr_array_add (files, g_build_filename (folder, TOKENIZER, NULL));
  for (guint i = 0; cltts_kokoro_dictionary_files[i]; i++)
    g_ptr_array_add (files, g_build_filename (folder, cltts_kokoro_dictionary_files[i], NULL));
  /* Folders that share the other files by links may still have voices of their own. */
  g_ptr_array_add (files, g_strconcat (folder, G_DIR_SEPARATOR_S, NULL));
  g_ptr_array_add (files, NULL);
  return (GStrv) g_ptr_array_free (files, FALSE);
}

static void
unload (ClttsModel *model)
{
  ClttsKokoro *self = (ClttsKokoro *) model;

  g_clear_pointer (&self->text_plan.plan, cltts_plan_free);
  for (guint i = 0; i < CLTTS_KOKORO_AUDIO_PLANS; i++)
    g_clear_pointer (&self->audio_plans[i].plan, cltts_plan_free);
  self->network = NULL;
}

static void
free_model (ClttsModel *model)
{
  g_autofree ClttsKokoro *self = (ClttsKokoro *) model;

  unload (model);
  cltts_kokoro_dictionaries_free (self->dictionaries);
  g_hash_table_unref (self->kept_voices);
  g_hash_table_unref (self->ids);
  g_free (self->graph_path);
  g_free (self->folder);
}

static gboolean
read_symbols (ClttsKokoro *self, GError **error)
{
  g_autofree gchar *path = g_build_filename (self->folder, TOKENIZER, NULL);
  g_autoptr (JsonNode) root = cltts_json_load (path, error);
  JsonObjectIter iter;
  const gchar *symbol;
  JsonNode *node;

  if (!root)
    return FALSE;
  if (!cltts_json_iterate (cltts_json_find (root, "model.vocab"), &iter))
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The file %s has no \"model.vocab\", so it is not Kokoro's. " CLTTS_FETCH_AGAIN, path);
  while (json_object_iter_next (&iter, &symbol, &node)) {
    gint64 id = cltts_json_int (node, -1);

    if (id < 0 || id >= self->sizes.n_symbols)
      return cltts_fail (error, CLTTS_ERROR_FORMAT,
          "The file %s gives \"%s\" an id that is not among the %u of %s. Use the files of one "
          "model.",
          path, symbol, self->sizes.n_symbols, self->graph_path);
    if (g_utf8_strlen (symbol, -1) == 1)
      g_hash_table_insert (
          self->ids, GUINT_TO_POINTER (g_utf8_get_char (symbol)), GUINT_TO_POINTER (id + 1));
  }
  if (g_hash_table_size (self->ids) > 0)
    return TRUE;
  return cltts_fail (
      error, CLTTS_ERROR_FORMAT, "The file %s has no symbols. " CLTTS_FETCH_AGAIN, path);
}

static ClttsModel *
open_model (const ClttsModelSpec *spec, GError **error)
{
  ClttsKokoro *self = g_new0 (ClttsKokoro, 1);
  g_autofree gchar *languages = NULL;

  self->parent = (ClttsModel){
    .family = &cltts_kokoro_family,
    .capabilities = CLTTS_MODEL_SPEAKS_WHOLE | CLTTS_MODEL_LANGUAGE_LETTERS,
    .sample_rate = CLTTS_KOKORO_SAMPLE_RATE,
    /* Stretching is better than the model's own speed. Faster, that swallows sounds: at 2, Whisper
     * misses 70% of the words, against 8%. Slower, it misses the length by up to 12%. */
    .min_speed = 1,
    .max_speed = 1,
    .alphabet = CLTTS_KOKORO_ALPHABET,
  };
  cltts_kokoro_locate (spec->path, &self->folder, &self->graph_path);
  self->ids = g_hash_table_new (NULL, NULL);
  self->dictionaries = cltts_kokoro_dictionaries_new (self->folder);
  self->kept_voices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  if (!cltts_kokoro_read_sizes (self->graph_path, &self->sizes, error) ||
      !read_symbols (self, error)) {
    free_model (&self->parent);
    return NULL;
  }
  languages = cltts_kokoro_list_languages (self);
  self->parent.languages = g_intern_string (languages);
  return &self->parent;
}

static guint
choose_slots (ClttsModel *model, const ClttsDeviceInfo *device)
{
  return device->is_cpu ? CPU_SLOTS : GPU_SLOTS;
}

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
record_audio (ClttsPlan *plan, const ClttsKokoroNetwork *network)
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
  ClttsTensor *samples = cltts_kokoro_generate (plan, generator, decoded,
      cltts_stft (plan, source, generator->stft),
      &(ClttsKokoroNorms){ .affines = cltts_conv (plan, sound_style, generator->affines, NULL) });

  cltts_plan_output (plan, samples);
  cltts_plan_output (plan, cltts_fold_record (plan, samples));
}

static gboolean
build_plan (ClttsKokoro *self, ClttsWeights *weights, ClttsKokoroPlan *built,
    void (*record) (ClttsPlan *plan, const ClttsKokoroNetwork *network), GError **error)
{
  built->params.is_sliced = TRUE;
  built->plan = cltts_plan_new (weights, &built->params);
  record (built->plan, self->network);
  if (cltts_plan_finish (built->plan, error))
    return TRUE;
  g_prefix_error (error, "%s: ", self->graph_path);
  return FALSE;
}

/* One sentence keeps all of a CPU's cores busy, and a second would only delay it. */
static guint
choose_audio_rows (const ClttsDeviceInfo *device, guint64 free_memory, guint frames)
{
  guint64 budget = MIN (free_memory, 4 * device->max_buffer) * GPU_FRAMES_PER_GB >> 30;

  return device->is_cpu ? 1 : CLAMP (budget / frames, 1, GPU_AUDIO_ROWS);
}

static gboolean
load (ClttsModel *model, ClttsWeights *weights, guint slots, GError **error)
{
  ClttsKokoro *self = (ClttsKokoro *) model;
  const ClttsDeviceInfo *device = &weights->device->info;
  guint64 free_memory = cltts_device_query_free_memory (weights->device);
  ClttsPlan *plans[CLTTS_KOKORO_AUDIO_PLANS + 1];

  self->network = cltts_kokoro_network_load (self->graph_path, &self->sizes, weights, error);
  if (!self->network)
    return FALSE;

  self->text_plan.params.rows = MIN (slots, device->is_cpu ? CPU_TEXT_ROWS : GPU_TEXT_ROWS);
  self->text_plan.params.frames = self->sizes.max_ids;
  if (!build_plan (self, weights, &self->text_plan, record_text, error))
    return FALSE;
  plans[0] = self->text_plan.plan;

  for (guint i = 0; i < CLTTS_KOKORO_AUDIO_PLANS; i++) {
    ClttsKokoroPlan *audio = &self->audio_plans[i];

    audio->params.frames = CLTTS_KOKORO_MAX_FRAMES >> (CLTTS_KOKORO_AUDIO_PLANS - 1 - i);
    audio->params.rows = MIN (slots, choose_audio_rows (device, free_memory, audio->params.frames));
    if (!build_plan (self, weights, audio, record_audio, error))
      return FALSE;
    plans[1 + i] = audio->plan;
  }
  return cltts_plan_warm (plans, G_N_ELEMENTS (plans), error);
}

const ClttsModelFamily cltts_kokoro_family = {
  .name = "Kokoro",
  .distribution = &cltts_kokoro_distribution,
  .open = open_model,
  .list_files = list_files,
  .free = free_model,
  .choose_slots = choose_slots,
  .list_voices = cltts_kokoro_list_voices,
  .find_voice = cltts_kokoro_find_voice,
  .open_voice = cltts_kokoro_open_voice,
  .prepare = cltts_kokoro_prepare,
  .load = load,
  .unload = unload,
  .admit = cltts_kokoro_admit,
  .step = cltts_kokoro_step,
  .release = cltts_kokoro_release,
};
