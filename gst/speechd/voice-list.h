/* Presents the catalogue's voices as speech-dispatcher wants them: each entry has one language, and
 * a name without spaces. */
#pragma once

#include "src/voices/catalogue.h"

typedef struct {
  /* "kokoro#af_heart"; a voice of several languages has "@fr" or the like after that. */
  const gchar *name; /* interned */
  const ClttsCatalogueVoice *voice;
  const gchar *language;
} ClttsDesktopVoice;

typedef struct {
  GPtrArray *entries; /* ClttsDesktopVoice: the preferred voices, then the catalogue's order */
  /*< private >*/
  guint n_preferred;
  ClttsCatalogue *catalogue;
  GPtrArray *voices; /* ClttsCatalogueVoice */
} ClttsVoiceList;

/* @preferred: names of voices. Those that are not installed are ignored. */
ClttsVoiceList *cltts_voice_list_new (GStrv preferred);
void cltts_voice_list_free (ClttsVoiceList *self);

/* Whether @self speaks @language. If @language names a region, the region must match too. */
gboolean cltts_desktop_voice_speaks (const ClttsDesktopVoice *self, const gchar *language);

/* @name: an entry's name in any case, or any name that the catalogue has for the entry's voice
 * Returns: (transfer none) (nullable) */
const ClttsDesktopVoice *cltts_voice_list_find (const ClttsVoiceList *self, const gchar *name);
/* @type: (nullable): one of the dispatcher's voice types, such as "female2"
 * Returns: (transfer none) (nullable): the best entry for @language, or NULL if none speaks it */
const ClttsDesktopVoice *cltts_voice_list_choose (
    const ClttsVoiceList *self, const gchar *language, const gchar *type);
