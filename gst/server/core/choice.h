/* From the names in a request to a model, a voice and a language. The grammar of names is the
 * catalogue's. This file adds the server's default voice, its aliases, and OpenAI's names. */
#pragma once

#include "gst/server/core/models.h"

typedef struct {
  ClttsCatalogueModel *model;
  gchar *voice;    /* nullable: for "voice-id" */
  gchar *language; /* nullable: for "language-code" */
  /* What the request has named. The rest may still change for a language. */
  gboolean names_model, names_voice;
} ClttsChoice;

/* An empty name means the default, and so do OpenAI's names, such as "tts-1" and "alloy".
 * @self: cleared. @voice: a voice, a model, model#voice, or an alias */
gboolean cltts_choice_init (ClttsChoice *self, const ClttsModels *models, const gchar *model,
    const gchar *voice, GError **error);
void cltts_choice_copy (ClttsChoice *self, const ClttsChoice *source);
void cltts_choice_clear (ClttsChoice *self);

/* Adapts the choice to a text in @language. As far as the request has left that open, the choice
 * moves to the voice of the nearest region: "kokoro" and "es" give ef_dora. A voice of another
 * language that stays chosen gets @language as its "language-code".
 * Returns: whether the chosen voice is one of that language */
gboolean cltts_choice_follow_language (
    ClttsChoice *self, const ClttsModels *models, const gchar *language);

/* Returns: (transfer none): valid until the models are refreshed */
#define cltts_choice_describe(self) cltts_catalogue_model_describe ((self)->model, NULL)
/* Returns: (transfer full): the languages that the chosen voice reads; may be empty */
#define cltts_choice_list_languages(self) \
  cltts_catalogue_model_list_languages ((self)->model, (self)->voice)
/* Whether @other reads a language that @self was chosen for. */
gboolean cltts_choice_shares_language (const ClttsChoice *self, const ClttsChoice *other);

/* Returns: (transfer full): the chosen voice as "speaker-map" takes it, which may hold a path */
gchar *cltts_choice_to_string (const ClttsChoice *self);

/* The names that a client's text may give as a voice: the aliases, and the models and their voices.
 * Returns: (transfer full): from each name to its cltts_choice_to_string()  */
GHashTable *cltts_choices_map (const ClttsModels *models, const ClttsChoice *usual);
/* Lists the voices as cltts_catalogue_list_voices() does, but the default model's own entry has the
 * languages of the server's default voice. */
GPtrArray *cltts_choices_list (const ClttsModels *models);
/* Finds the voice @name of the command's @option. @self: cleared */
gboolean cltts_choice_init_for_option (ClttsChoice *self, const ClttsModels *models,
    const gchar *option, const gchar *name, GError **error);
/* @alias: NAME=VOICE, as the user gave it */
gboolean cltts_choices_add_alias (ClttsModels *models, const gchar *alias, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsChoice, cltts_choice_clear)
