#include "src/engine/utterance.h"

#include <math.h>

#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "opencl/device/exit-guard.h"
#include "opencl/ops/fingerprint.h"
#include "src/error.h"
#include "src/text/core/notes.h"
#include "src/text/sentences/breaks.h"

/* The most characters in a first piece that a listener waits for: about 4 s of speech. */
#define AWAITED_LENGTH 60
/* A speed that is this close to the one asked for is not worth what stretching does to the sound.
 */
#define SPEED_TOLERANCE 0.01

/* @text, @input: (transfer full) */
static ClttsUtterance *
utterance_new (const ClttsUtteranceParams *params, ClttsText *text, ClttsModelInput *input)
{
  const ClttsModel *model = cltts_engine_get_model (params->engine);
  return cltts_new (ClttsUtterance, .engine = cltts_engine_ref (params->engine), .text = text,
      .request = cltts_request_new (&(ClttsRequestParams){
          .stream = params->stream,
          .priority = params->settings->priority,
          .max_duration =
              (GTimeSpan) (input->max_samples * G_TIME_SPAN_SECOND / model->sample_rate),
          .payload = input,
          .free_payload = (GDestroyNotify) input->free,
          .is_live = params->is_live,
          .stretch =
              params->settings->speed / cltts_model_clamp_speed (model, params->settings->speed),
      }),
      .sample_rate = model->sample_rate, .speed = params->settings->speed);
}

/* Hashes all that decides the samples. The text's reading, the lexicon, the phonemizer and the
 * voice's files count through the model's input. The pauses, the pitch, the loudness and stretching
 * come after the model, so they are no part of the key.
 * Returns: (transfer full) */
static gchar *
make_key (ClttsUtterance *self, const ClttsUtteranceParams *params, const ClttsDevice *device)
{
  const ClttsModelInput *input = cltts_utterance_get_input (self);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (GChecksum) so_far = NULL;
  g_autofree gchar *kernels = cltts_device_dup_fingerprint (device);
  /* Each file's identity starts with the number of its disk, which may change at a restart. */
  g_autofree gchar *files =
      cltts_regex_replace (" [0-9]++:", cltts_engine_get_identity (self->engine), " ");
  g_autofree gchar *text = cltts_text_to_utf8 (self->text);
  guint repeats = 0;

  cltts_checksum_add (checksum, kernels, strlen (kernels));
  cltts_checksum_add (checksum, files, strlen (files));
  input->hash (input, cltts_engine_get_model (self->engine), checksum);
  if (input->words)
    cltts_checksum_add (checksum, input->words->data, input->words->len * sizeof (ClttsSpan));
  /* The seed and the text stand for the noise. With a random seed any earlier take will do, but a
   * sentence that is repeated gets a take of its own each time. */
  cltts_checksum_add (checksum, text, strlen (text));
  CLTTS_CHECKSUM_FIELD (checksum, params->settings->seed);
  if (params->settings->seed < 0) {
    so_far = g_checksum_copy (checksum);
    repeats = cltts_work_folder_use (params->work, g_checksum_get_string (so_far));
  }
  CLTTS_CHECKSUM_FIELD (checksum, repeats);
  return g_strdup (g_checksum_get_string (checksum));
}

/* Gives the utterance its audio from the work folder, or else starts a recording for that folder.
 */
static gboolean
look_up (ClttsUtterance *self, const ClttsUtteranceParams *params, GError **error)
{
  ClttsDevice *device = cltts_engine_wait_for_device (self->engine, params->cancellable, error);
  g_autoptr (GBytes) entry = NULL;
  g_autoptr (GPtrArray) audio = NULL;

  if (!device)
    return FALSE;
  self->work = params->work;
  self->key = make_key (self, params, device);
  cltts_work_folder_use (self->work, self->key);
  entry = cltts_work_folder_load (self->work, self->key);
  audio = entry ? cltts_recording_replay (entry, cltts_request_get_payload (self->request)) : NULL;
  CLTTS_DEBUG (ENGINE, "the work folder %s the entry %s", audio ? "has" : "lacks", self->key);
  self->is_replayed = audio != NULL;
  if (audio)
    cltts_request_fulfil (self->request, audio);
  else
    self->recording = cltts_recording_new ();
  return TRUE;
}

static gboolean
splits_pronunciation (const ClttsUtteranceParams *params, const ClttsText *text, guint cut)
{
  const ClttsNote *note = cltts_notes_find (params->pronunciations, text->chars[cut].offset);

  return note && note == cltts_notes_find (params->pronunciations, text->chars[cut - 1].offset);
}

/* Both parts would get the whole of a pronunciation that is cut.
 * Returns: the nearest place to @cut that is outside of any, or 0 if there is none */
static guint
avoid_pronunciations (const ClttsUtteranceParams *params, const ClttsText *text, guint cut)
{
  for (guint distance = 0; distance < text->length; distance++) {
    if (distance < cut && !splits_pronunciation (params, text, cut - distance))
      return cut - distance;
    if (cut + distance < text->length && !splits_pronunciation (params, text, cut + distance))
      return cut + distance;
  }
  return 0;
}

static gboolean
make_two (const ClttsUtteranceParams *given, const ClttsText *text, guint cut, GError **error)
{
  g_autoptr (ClttsText) first = cltts_text_slice (text, 0, cut);
  g_autoptr (ClttsText) second = cltts_text_slice (text, cut, text->length);
  ClttsUtteranceParams params = *given;

  params.is_awaited = FALSE;
  return cltts_utterances_make (&params, first, error) &&
      cltts_utterances_make (&params, second, error);
}

static gboolean
make_shorter (const ClttsUtteranceParams *params, const ClttsText *text, GError **error)
{
  guint best = cltts_breaks_find_cut (text, text->length * 2 / 3);
  guint cut = avoid_pronunciations (params, text, best);

  return make_two (params, text, cut ? cut : best, error);
}

/* Returns: where the first piece of @text ends if it is to be a short one, or else 0 */
static guint
find_early_cut (const ClttsUtteranceParams *params, const ClttsText *text)
{
  const ClttsModel *model = cltts_engine_get_model (params->engine);
  guint cut;

  if (!params->is_awaited || !(model->capabilities & CLTTS_MODEL_SPEAKS_WHOLE))
    return 0;
  cut = cltts_breaks_find_opening (text, AWAITED_LENGTH);
  return cut && !splits_pronunciation (params, text, cut) ? cut : 0;
}

gboolean
cltts_utterances_make (
    const ClttsUtteranceParams *params, const ClttsText *sentence, GError **error)
{
  ClttsModel *model = cltts_engine_get_model (params->engine);
  g_autoptr (ClttsText) spoken = params->settings->normalize && model->family->adapt
      ? model->family->adapt (sentence)
      : cltts_text_slice (sentence, 0, sentence->length);
  g_autoptr (GError) problem = NULL;
  ClttsUtterance *utterance;
  guint early_cut = find_early_cut (params, sentence);
  ClttsModelInput *input;

  if (spoken->length == 0)
    return TRUE;
  if (early_cut)
    return make_two (params, sentence, early_cut, error);
  /* exit() destroys the globals of OpenCC and MeCab, which make phonemes. */
  if (!cltts_exit_guard_enter (error))
    return FALSE;
  input = model->family->prepare (
      model, spoken, params->pronunciations, params->settings, params->voice, &problem);
  cltts_exit_guard_leave ();
  if (g_error_matches (problem, CLTTS_ERROR, CLTTS_ERROR_TOO_LONG) && sentence->length > 1)
    return make_shorter (params, sentence, error);
  if (problem)
    return cltts_fail_with (error, g_steal_pointer (&problem));
  if (!input)
    return TRUE;

  utterance = utterance_new (params, g_steal_pointer (&spoken), input);
  if (params->work && !look_up (utterance, params, error)) {
    cltts_utterance_free (utterance);
    return FALSE;
  }
  if (params->voice->follow && !params->is_dry)
    params->voice->follow (params->voice, utterance->request, utterance->text);
  return params->func (utterance, params->user_data);
}

void
cltts_utterance_free (ClttsUtterance *self)
{
  cltts_request_free (self->request);
  g_clear_pointer (&self->engine, cltts_engine_release);
  cltts_text_free (self->text);
  g_clear_pointer (&self->recording, cltts_recording_free);
  g_free (self->key);
  g_free (self);
}

void
cltts_utterance_submit (ClttsUtterance *self)
{
  if (!self->is_replayed)
    cltts_engine_submit (self->engine, self->request);
}

gboolean
cltts_utterance_is_ready (ClttsUtterance *self, GTimeSpan ahead)
{
  return cltts_request_is_ready (
      self->request, (GTimeSpan) (self->n_read * G_TIME_SPAN_SECOND / self->sample_rate) + ahead);
}

static void
store (ClttsUtterance *self)
{
  g_autoptr (ClttsRecording) recording = g_steal_pointer (&self->recording);
  g_autoptr (GBytes) entry =
      cltts_recording_serialize (recording, cltts_utterance_get_input (self));

  if (entry)
    cltts_work_folder_store (self->work, self->key, entry);
}

GBytes *
cltts_utterance_read (ClttsUtterance *self, GError **error)
{
  GError *problem = NULL;
  g_autoptr (GBytes) audio = cltts_request_read (self->request, &problem);

  if (audio) {
    self->n_read += g_bytes_get_size (audio) / sizeof (gfloat);
    return self->recording ? cltts_recording_add (self->recording, audio) : g_bytes_ref (audio);
  }
  if (self->work)
    cltts_work_folder_make_room (self->work, 0);
  /* A cancel drops the unread audio, also of a request that the model has finished. */
  if (problem)
    g_propagate_error (error, problem);
  else if (self->recording)
    store (self);
  return NULL;
}

gdouble
cltts_utterance_get_stretch (ClttsUtterance *self)
{
  gdouble given = cltts_utterance_get_input (self)->speed;

  if (given == 0)
    return self->speed;
  return fabs (self->speed / given - 1) < SPEED_TOLERANCE ? 1 : self->speed / given;
}

const ClttsModelInput *
cltts_utterance_get_input (ClttsUtterance *self)
{
  return cltts_request_get_payload (self->request);
}
