#include "src/engine/utterance.h"

#include "src/error.h"
#include "src/text/breaks.h"

static gboolean
add_pieces (GPtrArray *pieces, ClttsEngine *engine, const ClttsText *text,
    const ClttsSettings *settings, GError **error)
{
  ClttsModel *model = cltts_engine_get_model (engine);
  g_autoptr (GError) problem = NULL;
  ClttsScript *script = model->family->prepare (model, text, settings, &problem);

  if (g_error_matches (problem, CLTTS_ERROR, CLTTS_ERROR_TOO_LONG) && text->length > 1) {
    guint cut = cltts_breaks_find_cut (text, text->length * 2 / 3);
    g_autoptr (ClttsText) first = cltts_text_slice (text, 0, cut);
    g_autoptr (ClttsText) second = cltts_text_slice (text, cut, text->length);

    return add_pieces (pieces, engine, first, settings, error) &&
        add_pieces (pieces, engine, second, settings, error);
  }
  if (problem) {
    g_propagate_error (error, g_steal_pointer (&problem));
    return FALSE;
  }

  if (script) {
    ClttsUtterance *self = g_new0 (ClttsUtterance, 1);

    self->engine = cltts_engine_ref (engine);
    self->text = cltts_text_slice (text, 0, text->length);
    self->script = script;
    cltts_settings_copy (&self->settings, settings);
    g_ptr_array_add (pieces, self);
  }
  return TRUE;
}

/* Marks alone, such as a row of stars, would be read out by name. */
static gboolean
has_words (const ClttsText *text)
{
  for (guint i = 0; i < text->length; i++) {
    if (g_unichar_isalnum (text->chars[i].c))
      return TRUE;
  }
  return FALSE;
}

GPtrArray *
cltts_utterance_prepare (
    ClttsEngine *engine, const ClttsText *text, const ClttsSettings *settings, GError **error)
{
  g_autoptr (GPtrArray) pieces =
      g_ptr_array_new_with_free_func ((GDestroyNotify) cltts_utterance_free);

  if (!add_pieces (pieces, engine, has_words (text) ? text : &(ClttsText){ 0 }, settings, error))
    return NULL;
  g_ptr_array_set_free_func (pieces, NULL);
  return g_steal_pointer (&pieces);
}

void
cltts_utterance_free (ClttsUtterance *self)
{
  if (self->script)
    self->script->free (self->script);
  g_clear_pointer (&self->request, cltts_request_free);
  cltts_engine_release (self->engine);
  cltts_settings_clear (&self->settings);
  cltts_text_free (self->text);
  g_free (self);
}

void
cltts_utterance_submit (ClttsUtterance *self, ClttsStream *stream)
{
  self->request = cltts_engine_submit (
      self->engine, stream, g_steal_pointer (&self->script), self->settings.priority);
}

GBytes *
cltts_utterance_read (ClttsUtterance *self, GError **error)
{
  return cltts_request_read (self->request, error);
}
