#include "src/engine/utterance.h"

#include <sonic.h>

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

  if (!model->has_speed && settings->speed != 1)
    self->stretcher = sonicCreateStream ((gint) model->sample_rate, 1);
  if (self->stretcher)
    sonicSetSpeed (self->stretcher, (gfloat) settings->speed);
  return self;
}

void
cltts_utterance_free (ClttsUtterance *self)
{
  g_clear_pointer (&self->stretcher, sonicDestroyStream);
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

GBytes *
cltts_utterance_read (ClttsUtterance *self, GError **error)
{
  gfloat *samples;
  gint count;

  while (self->stretcher && !self->drained && sonicSamplesAvailable (self->stretcher) == 0) {
    g_autoptr (GBytes) audio = cltts_request_read (self->request, NULL);

    self->drained = audio == NULL;
    if (audio)
      sonicWriteFloatToStream (self->stretcher, (gfloat *) g_bytes_get_data (audio, NULL),
          (gint) (g_bytes_get_size (audio) / sizeof (gfloat)));
    else
      sonicFlushStream (self->stretcher);
  }

  /* A request that has ended tells its error again. */
  count = self->stretcher ? sonicSamplesAvailable (self->stretcher) : 0;
  if (count == 0)
    return cltts_request_read (self->request, error);
  samples = g_new (gfloat, count);
  sonicReadFloatFromStream (self->stretcher, samples, count);
  return g_bytes_new_take (samples, count * sizeof (gfloat));
}

guint
cltts_utterance_get_takes (ClttsUtterance *self)
{
  const ClttsScript *script = cltts_request_get_payload (self->request);

  return MAX (script->takes, 1);
}
