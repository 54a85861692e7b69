/* From any name that `cltts voices` lists to a model and one of its voices. */
#pragma once

#include <glib.h>

typedef struct {
  gchar *model; /* NULL for the model that was given */
  gchar *voice; /* NULL for the model's default */
  /* If nothing has that name, it is taken for a voice of the given model, whose error is the best
   * that there is. These sentences are then to be added to that. Else it is NULL. */
  gchar *advice;
} ClttsNamedVoice;

/* @model: where to look first. @name: a voice, a model, or model#voice */
void cltts_named_voice_find (ClttsNamedVoice *self, const gchar *model, const gchar *name);
void cltts_named_voice_clear (ClttsNamedVoice *self);

/* Returns: (transfer full): as cltts_suggest() does, among the installed and the known models */
gchar *cltts_suggest_model (const gchar *typed);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsNamedVoice, cltts_named_voice_clear)
