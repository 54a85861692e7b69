/* The models and voices that a server offers. A request's names are only
 * compared with these, so none reaches the file system. */
#pragma once

#include "src/engine/model.h"

typedef struct {
  gchar *name;
  gchar *source;     /* for the "model" property */
  ClttsModel *model; /* a description, which a refresh may replace */
  gchar *identity;   /* of its files */
  gboolean stays_loaded;
} ClttsOffer;

typedef struct {
  GPtrArray *offers;   /* ClttsOffer; the first is the default */
  gchar *voice;        /* nullable: the default's "voice-id" */
  GHashTable *aliases; /* the voices that some names stand for */
} ClttsCatalog;

/* @models: (nullable): names or paths; else all that are installed */
ClttsCatalog *cltts_catalog_new (GStrv models, const gchar *voice, GError **error);
void cltts_catalog_free (ClttsCatalog *self);

/* @alias: NAME=VOICE, as the user gave it */
gboolean cltts_catalog_add_alias (ClttsCatalog *self, const gchar *alias, GError **error);
/* Describes each model whose files have changed anew. One that is gone or damaged stays as it was.
 */
void cltts_catalog_refresh (ClttsCatalog *self);

/* Returns: (nullable) */
const ClttsOffer *cltts_catalog_find (const ClttsCatalog *self, const gchar *name);
/* Finds the first model that speaks @language.
 * @voice: (out) (transfer none): the voice that it needs for that, or "" for its default
 * Returns: (nullable) */
const ClttsOffer *cltts_catalog_find_language (
    const ClttsCatalog *self, const gchar *language, const gchar **voice);

/* Whether @languages, which are codes with spaces between, have @language in any region. */
gboolean cltts_languages_contain (const gchar *languages, const gchar *language);

/* A name that a request can give as its voice. */
typedef struct {
  const ClttsOffer *offer;
  const gchar *voice; /* NULL for the model's default */
  const gchar *languages;
} ClttsOfferedVoice;

/* Returns: (transfer full) (element-type ClttsOfferedVoice): valid until the next refresh */
GArray *cltts_catalog_list_voices (const ClttsCatalog *self);

typedef struct {
  const ClttsOffer *offer;
  gchar *voice; /* nullable */
} ClttsChoice;

/* Empty names mean the defaults, and so do OpenAI's.
 * @voice: a voice, a model, or model#voice */
gboolean cltts_catalog_choose (const ClttsCatalog *self, const gchar *model, const gchar *voice,
    ClttsChoice *choice, GError **error);
void cltts_choice_clear (ClttsChoice *self);
/* Returns: (transfer full): the codes of what the chosen voice speaks, with spaces between */
gchar *cltts_choice_dup_languages (const ClttsChoice *self);
/* Returns: (transfer none): the model's voice for @language, or "" for its default */
const gchar *cltts_offer_find_language (const ClttsOffer *self, const gchar *language);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsChoice, cltts_choice_clear)
