#include "src/engine/calibration.h"

#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "opencl/device/binary-cache.h"
#include "opencl/ops/fingerprint.h"
#include "src/engine/utterance.h"
#include "src/phonemes/espeak.h"

#define MAX_REMEMBERED 4096

static GMutex lock;
/* Under the lock: each key's ClttsLoudness. It serves where the disk cannot be written. */
static GHashTable *remembered;

static gchar *
make_key (
    ClttsEngine *engine, const ClttsDevice *device, const ClttsSettings *settings, gdouble target)
{
  const ClttsModel *model = cltts_engine_get_model (engine);
  g_autofree gchar *sentences = g_strjoinv (" ", (GStrv) model->calibration_sentences);
  g_autofree gchar *fingerprint = cltts_device_dup_fingerprint (device);
  g_autofree gchar *espeak = cltts_espeak_dup_identity ();
  gchar temperature[G_ASCII_DTOSTR_BUF_SIZE], lufs[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree gchar *voice =
      g_strjoin ("\n", "loudness", fingerprint, espeak, cltts_engine_get_identity (engine),
          cltts_setting_or (settings->voice, ""), cltts_setting_or (settings->language, ""),
          g_ascii_dtostr (temperature, sizeof (temperature), settings->temperature),
          g_ascii_dtostr (lufs, sizeof (lufs), target), NULL);

  return cltts_binary_cache_key (&device->info, sentences, voice);
}

static void
remember (const gchar *key, const ClttsLoudness *loudness)
{
  CLTTS_LOCKED (&lock);

  if (!remembered)
    remembered = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  if (g_hash_table_size (remembered) == MAX_REMEMBERED)
    g_hash_table_remove_all (remembered);
  g_hash_table_insert (remembered, g_strdup (key), g_memdup2 (loudness, sizeof (*loudness)));
}

static gboolean
recall (const gchar *key, ClttsLoudness *loudness)
{
  CLTTS_LOCKED (&lock);
  const ClttsLoudness *found = remembered ? g_hash_table_lookup (remembered, key) : NULL;

  if (found)
    *loudness = *found;
  return found != NULL;
}

static gboolean
load (const gchar *key, ClttsLoudness *loudness)
{
  g_autoptr (GBytes) bytes = cltts_binary_cache_load (key);

  if (!bytes || g_bytes_get_size (bytes) != sizeof (*loudness))
    return FALSE;
  memcpy (loudness, g_bytes_get_data (bytes, NULL), sizeof (*loudness));
  return TRUE;
}

static gboolean
submit (ClttsUtterance *utterance, gpointer utterances)
{
  cltts_utterance_submit (utterance);
  g_ptr_array_add (utterances, utterance);
  return TRUE;
}

static gboolean
collect (ClttsUtterance *utterance, GArray *samples, GCancellable *cancellable, GError **error)
{
  GBytes *audio;

  if (!cltts_request_wait (utterance->request, cancellable, error))
    return FALSE;
  while ((audio = cltts_utterance_read (utterance, NULL))) {
    g_array_append_vals (
        samples, g_bytes_get_data (audio, NULL), g_bytes_get_size (audio) / sizeof (gfloat));
    g_bytes_unref (audio);
  }
  return TRUE;
}

/* Each sentence is a stream of its own, so that none waits for another's audio to be read. */
static gboolean
speak (ClttsUtteranceParams params, GArray *samples, GCancellable *cancellable, GError **error)
{
  const ClttsModel *model = cltts_engine_get_model (params.engine);
  g_autoptr (GPtrArray) utterances =
      g_ptr_array_new_with_free_func ((GDestroyNotify) cltts_utterance_free);

  params.func = submit;
  params.user_data = utterances;
  for (const gchar *const *sentence = model->calibration_sentences; *sentence; sentence++) {
    g_autoptr (ClttsText) text = cltts_text_from_utf8 (*sentence);
    g_autoptr (ClttsStream) stream = cltts_stream_new ();

    params.stream = stream;
    if (!cltts_utterances_make (&params, text, error))
      return FALSE;
  }
  for (guint i = 0; i < utterances->len; i++) {
    if (!collect (utterances->pdata[i], samples, cancellable, error))
      return FALSE;
  }
  return TRUE;
}

ClttsLoudness
cltts_calibration_get (ClttsEngine *engine, ClttsVoice *voice, const ClttsSettings *settings,
    gdouble target, GCancellable *cancellable)
{
  const ClttsModel *model = cltts_engine_get_model (engine);
  ClttsSettings usual = *settings;
  ClttsLoudness loudness = { 0 };
  g_autoptr (GArray) samples = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree gchar *key = NULL;
  ClttsDevice *device;

  if (!model->calibration_sentences)
    return loudness;
  /* With the device "auto", the load may still move on to another device. */
  device = cltts_engine_wait_for_device (engine, cancellable, NULL);
  if (!device)
    return loudness;
  key = make_key (engine, device, settings, target);
  if (recall (key, &loudness))
    return loudness;

  if (!load (key, &loudness)) {
    samples = g_array_new (FALSE, FALSE, sizeof (gfloat));
    usual.normalize = TRUE;
    usual.speed = 1;
    usual.seed = 0;
    /* Whatever went wrong will do so again for the stream's own text, and be reported there. */
    if (!speak ((ClttsUtteranceParams){ .engine = engine, .settings = &usual, .voice = voice },
            samples, cancellable, &error)) {
      CLTTS_WARNING (ENGINE, "the voice was not calibrated: %s", error ? error->message : "");
      return loudness;
    }
    loudness = cltts_loudness_measure (samples, model->sample_rate, target);
    CLTTS_INFO (ENGINE, "the voice was calibrated at %.2f LUFS", loudness.lufs);
    cltts_binary_cache_store (key, (const guint8 *) &loudness, sizeof (loudness));
  }
  remember (key, &loudness);
  return loudness;
}
