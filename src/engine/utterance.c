#include "src/engine/utterance.h"

#include <math.h>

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
  ClttsUtterance *self = g_new0 (ClttsUtterance, 1);

  self->engine = cltts_engine_ref (params->engine);
  self->text = text;
  self->request = cltts_request_new (&(ClttsRequestParams){
      .stream = params->stream,
      .priority = params->settings->priority,
      .max_duration = (GTimeSpan) (input->max_samples * G_TIME_SPAN_SECOND / model->sample_rate),
      .payload = input,
      .free_payload = (GDestroyNotify) input->free,
  });
  self->sample_rate = model->sample_rate;
  self->speed = params->settings->speed;
  return self;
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
  input = model->family->prepare (
      model, spoken, params->pronunciations, params->settings, params->voice, &problem);
  if (g_error_matches (problem, CLTTS_ERROR, CLTTS_ERROR_TOO_LONG) && sentence->length > 1)
    return make_shorter (params, sentence, error);
  if (problem) {
    g_propagate_error (error, g_steal_pointer (&problem));
    return FALSE;
  }
  if (!input)
    return TRUE;

  utterance = utterance_new (params, g_steal_pointer (&spoken), input);
  if (params->voice->follow)
    params->voice->follow (params->voice, utterance->request, utterance->text);
  return params->func (utterance, params->user_data);
}

void
cltts_utterance_free (ClttsUtterance *self)
{
  cltts_request_free (self->request);
  g_clear_pointer (&self->engine, cltts_engine_release);
  cltts_text_free (self->text);
  g_free (self);
}

void
cltts_utterance_submit (ClttsUtterance *self)
{
  cltts_engine_submit (self->engine, self->request);
}

gboolean
cltts_utterance_is_ready (ClttsUtterance *self, GTimeSpan ahead)
{
  return cltts_request_is_ready (
      self->request, (GTimeSpan) (self->n_read * G_TIME_SPAN_SECOND / self->sample_rate) + ahead);
}

GBytes *
cltts_utterance_read (ClttsUtterance *self, GError **error)
{
  GBytes *audio = cltts_request_read (self->request, error);

  if (audio)
    self->n_read += g_bytes_get_size (audio) / sizeof (gfloat);
  return audio;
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
