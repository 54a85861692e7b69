/* The catalogue: a set of models and their voices, to be found by name or by language. The element,
 * the command, the server and the desktop module all choose voices here, and so agree.
 *
 * A name means the first of these that exists:
 *
 *   af_heart, heart, af_bella+af_sky, 3    a voice of the preferred model, as its family names them
 *   kokoro#af_heart                        a model, and one of its voices
 *   kokoro, en_GB-cori-high                a model, with its default voice
 *   af_heart                               a voice of any other model
 *
 * A catalogue is for one thread at a time. */
#pragma once

#include "src/voices/store.h"

typedef struct {
  gchar *name;   /* as users are told it; never a path */
  gchar *source; /* for the "model" property: a name or a path */
  /*< private >*/
  ClttsModel *description; /* read at its first use; NULL until then, or if the model is damaged */
  gchar *identity;         /* of the files that the description was read from */
} ClttsCatalogueModel;

typedef struct {
  GPtrArray *models; /* ClttsCatalogueModel; the first is the default */
  /*< private >*/
  gboolean is_closed;
} ClttsCatalogue;

/* A voice as lists show it. Its strings are valid until its model is refreshed or freed. */
typedef struct {
  ClttsCatalogueModel *model;
  const gchar *id; /* for "voice-id"; NULL for the model's default voice */
  gchar *name;     /* "kokoro#af_heart", or "kokoro" for the default voice */
  GStrv languages; /* the languages that the voice can really read, such as "pt-BR"; may be empty */
  gchar gender;    /* 'f', 'm', or 0 if it is not known */
} ClttsCatalogueVoice;

/* What a name stands for. */
typedef struct {
  gchar *model; /* for the "model" property */
  gchar *voice; /* for "voice-id"; NULL for the model's default voice */
  /* NULL if the name was found. Otherwise, sentences to append to an error, such as " Did you mean
   * af_heart?", or "". */
  gchar *advice;
} ClttsNamedVoice;

/* All installed models: the default model first, and then the families that answer soonest. A name
 * may also be a path, so this catalogue is not for the names that strangers give. */
ClttsCatalogue *cltts_catalogue_new_installed (void);
/* An empty catalogue that is *closed*: it has only the models that are added to it, and takes no
 * name for a path. */
ClttsCatalogue *cltts_catalogue_new_closed (void);
void cltts_catalogue_free (ClttsCatalogue *self);

/* Fails if @source, a name or a path, is no model that can be read, or if its name is taken. */
gboolean cltts_catalogue_add (ClttsCatalogue *self, const gchar *source, GError **error);
/* Returns: (transfer none) (nullable) */
ClttsCatalogueModel *cltts_catalogue_find_model (const ClttsCatalogue *self, const gchar *name);

/* Returns: (transfer none) (nullable): valid until the model is refreshed */
const ClttsModel *cltts_catalogue_model_describe (ClttsCatalogueModel *self, GError **error);
/* Reads the description again if the model's files have changed. A model that is gone or damaged
 * keeps its old description. Returns: whether the description was replaced */
gboolean cltts_catalogue_model_refresh (ClttsCatalogueModel *self, GError **error);

/* Resolves @name by the grammar above. A name that is not found is left as a voice of @preferred,
 * since it may be a file, and since that model's own error about it is the most exact.
 * @self: (nullable): NULL for all installed models, which are then listed only if that is needed
 * @preferred: the source of the model to look in first. @found: (out)
 * Returns: whether the name was found */
gboolean cltts_catalogue_resolve (
    ClttsCatalogue *self, const gchar *preferred, const gchar *name, ClttsNamedVoice *found);
void cltts_named_voice_clear (ClttsNamedVoice *self);
/* Appends @advice (nullable) to the message of @error, if that error blames the voice. */
void cltts_named_voice_advise (const gchar *advice, GError **error);

/* Lists each model's default voice, and then its named voices.
 * @language: (nullable): lists only the voices that read it, with those of the nearest region first
 * Returns: (transfer full) (element-type ClttsCatalogueVoice) */
GPtrArray *cltts_catalogue_list_voices (ClttsCatalogue *self, const gchar *language);

/* A blend reads the languages of its first voice. A numbered speaker or a voice's file is taken to
 * read those of the model's default voice. @voice: (nullable): NULL for that default voice
 * Returns: (transfer full): as ClttsCatalogueVoice.languages */
GStrv cltts_catalogue_model_list_languages (ClttsCatalogueModel *self, const gchar *voice);
GStrv cltts_named_voice_list_languages (const ClttsNamedVoice *self);

/* Sets an error that no installed voice reads @language, and which model to download for it.
 * Returns: FALSE */
gboolean cltts_catalogue_refuse_language (const gchar *language, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsCatalogue, cltts_catalogue_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsNamedVoice, cltts_named_voice_clear)
