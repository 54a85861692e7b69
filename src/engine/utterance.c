#include "src/engine/utterance.h"

ClttsUtterance *
cltts_utterance_new (ClttsEngine *engine, ClttsStream *stream, ClttsText *text, ClttsScript *script,
    const ClttsSettings *settings)
{
  const ClttsModel *model = cltts_engine_get_model (engine);
  GTimeSpan cap = (GTimeSpan) (script->max_samples * G_TIME_SPAN_SECOND / model->sample_rate);
  ClttsUtterance *self = g_new0 (ClttsUtterance, 1);

  self->engine = cltts_engine_ref (engine);
  self->text = text;
  self->request = cltts_request_new (&(ClttsRequestParams){
      stream, settings->priority, cap, script, (GDestroyNotify) script->free });
  cltts_settings_copy (&self->settings, settings);

  self->stretcher =
      cltts_stretcher_new (model->sample_rate, model->has_speed ? 1 : settings->speed);
  return self;
}

void
cltts_utterance_free (ClttsUtterance *self)
{
  cltts_stretcher_free (self->stretcher);
  cltts_request_free (self->request);
  cltts_engine_release (self->engine);
  cltts_settings_clear (&self->settings);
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
  guint rate = cltts_engine_get_model (self->engine)->sample_rate;

  return cltts_request_is_ready (
      self->request, (GTimeSpan) (self->n_read * G_TIME_SPAN_SECOND / rate) + ahead);
}

GBytes *
cltts_utterance_read (ClttsUtterance *self, GError **error)
{
  g_autoptr (GBytes) audio = NULL;

  /* A request that has ended tells its error again. */
  if (self->drained)
    return cltts_request_read (self->request, error);
  audio = cltts_request_read (self->request, NULL);
  self->drained = audio == NULL;
  self->n_read += audio ? g_bytes_get_size (audio) / sizeof (gfloat) : 0;
  return cltts_stretcher_process (self->stretcher, audio, self->drained);
}

const ClttsScript *
cltts_utterance_get_script (ClttsUtterance *self)
{
  return cltts_request_get_payload (self->request);
}
