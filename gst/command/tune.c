/* `cltts tune`: speaks with each choice of tiles in turn, and keeps the fastest. */
#include "gst/command/commands.h"
#include "opencl/device/tuning.h"
#include "src/engine/utterance.h"
#include "src/error.h"
#include "src/voices/store.h"

#define TEXT "The quick brown fox jumps over the lazy dog, and then it rests."
/* The pieces of audio that are read from each stream. */
#define PIECES 6
#define MAX_STREAMS 32

typedef struct {
  ClttsEngineParams params;
  GPtrArray *utterances;
  GChecksum *sound;
} Trial;

static gboolean
submit (ClttsUtterance *utterance, gpointer user_data)
{
  g_ptr_array_add (((Trial *) user_data)->utterances, utterance);
  cltts_utterance_submit (utterance);
  return TRUE;
}

static gboolean
speak (Trial *trial, ClttsEngine *engine, guint n_streams, GError **error)
{
  const ClttsSettings settings = { .speed = 1, .temperature = 1, .steps = 10, .guidance = 2 };
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (TEXT);
  g_autoptr (GPtrArray) utterances = trial->utterances =
      g_ptr_array_new_with_free_func ((GDestroyNotify) cltts_utterance_free);

  for (guint i = 0; i < n_streams && !*error; i++) {
    g_autoptr (ClttsStream) stream = cltts_stream_new ();
    GData *memory = NULL;
    const ClttsVoiceQuery query = {
      .engine = engine, .settings = &settings, .speaker = "", .memory = &memory
    };
    g_autoptr (ClttsVoice) voice =
        cltts_model_open_voice (cltts_engine_get_model (engine), &query, error);
    const ClttsUtteranceParams params = {
      .engine = engine,
      .stream = stream,
      .settings = &settings,
      .voice = voice,
      .func = submit,
      .user_data = trial,
    };

    if (voice)
      cltts_utterances_make (&params, text, error);
    g_datalist_clear (&memory);
  }
  for (guint i = 0; i < utterances->len * PIECES && !*error; i++) {
    g_autoptr (GBytes) audio = cltts_utterance_read (utterances->pdata[i / PIECES], error);

    if (audio)
      g_checksum_update (
          trial->sound, g_bytes_get_data (audio, NULL), (gssize) g_bytes_get_size (audio));
  }
  return *error == NULL;
}

/* Plans are recorded at the load, and report their times when they go.
 * Returns: (transfer full): a digest of all that was heard */
static gchar *
run_trial (Trial *trial, GError **error)
{
  g_autoptr (ClttsEngine) engine = cltts_engine_acquire (&trial->params, error);
  g_autoptr (GChecksum) sound = trial->sound = g_checksum_new (G_CHECKSUM_SHA256);

  return engine && speak (trial, engine, 1, error) &&
          speak (trial, engine, MIN (cltts_engine_get_slots (engine), MAX_STREAMS), error)
      ? g_strdup (g_checksum_get_string (sound))
      : NULL;
}

static gboolean
tune (Trial *trial, ClttsDevice *device, GError **error)
{
  g_autofree gchar *first = NULL;
  ClttsTuningResult result;

  g_print ("Tuning on %s\n", device->info.name);
  for (guint i = 0, n_trials = 1; i < n_trials; i++) {
    g_autofree gchar *sound = NULL;

    cltts_tuning_begin_trial (device->tuning, i);
    sound = run_trial (trial, error);
    if (!sound)
      return FALSE;
    if (first && !g_str_equal (first, sound))
      return cltts_fail (error, CLTTS_ERROR_SETTINGS,
          "Two choices of tiles gave different samples, so none was kept. Update the driver.");
    first = first ? first : g_steal_pointer (&sound);
    n_trials = MAX (CLTTS_TUNING_ROUNDS * cltts_tuning_count_choices (device->tuning), 1);
    g_printerr ("Trial %u of %u is done\n", i + 1, n_trials);
  }
  if (!cltts_tuning_finish (device->tuning, &result))
    return cltts_fail (error, CLTTS_ERROR_SETTINGS,
        "The choices could not be saved. Set XDG_CACHE_HOME to a folder that you can write.");
  g_print ("%u of %u shapes have a faster tile than the usual one; together they take %.0f%% of "
           "the time.\n",
      result.changed, result.shapes, 100 / result.speedup);
  return TRUE;
}

gboolean
cltts_command_tune (GStrv *argv, GError **error)
{
  static const gchar *const precisions[] = { "auto", "f32", "q8", "bf16", NULL };
  g_autofree gchar *choice = NULL;
  g_autofree gchar *weights = NULL;
  g_autofree gchar *path = NULL;
  g_autofree gchar *index = NULL;
  g_autoptr (ClttsDevice) device = NULL;
  Trial trial = { .params = { .scratch_limit = -1 } };
  ClttsModelSpec *model = &trial.params.model;
  const GOptionEntry entries[] = {
    { "device", 'd', 0, G_OPTION_ARG_STRING, &choice, "As the property", "DEVICE" },
    { "weights", 'w', 0, G_OPTION_ARG_STRING, &weights, "auto, f32, q8 or bf16", "TYPE" },
    { NULL },
  };

  if (!cltts_command_parse (argv, "[MODEL]", 1,
          "Measures the kernels' tiles for a model on a device, and keeps the fastest in the\n"
          "kernel cache. The samples stay the same. Leave the machine idle meanwhile.\n\n"
          "  cltts tune VoxCPM2",
          entries, error))
    return FALSE;
  while (weights && precisions[model->precision] &&
      !g_str_equal (precisions[model->precision], weights))
    model->precision++;
  if (!precisions[model->precision])
    return cltts_command_misuse ("--weights is one of auto, f32, q8 and bf16", error);

  model->path = path = cltts_store_resolve ((*argv)[1], &model->family, error);
  device = path ? cltts_device_get (choice ? choice : "auto", error) : NULL;
  if (!device)
    return FALSE;
  /* By its index, since an engine that went on to another device would not be tuned. */
  trial.params.device = index = g_strdup_printf ("%u", device->info.index);
  return tune (&trial, device, error);
}
