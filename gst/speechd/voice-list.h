/* The installed voices as speech-dispatcher knows them: each has one name and one language. */
#pragma once

#include <glib.h>

typedef struct {
  gchar *name; /* MODEL or MODEL#VOICE, and @LANGUAGE if it speaks several */
  gchar *model;
  gchar *voice; /* NULL for the model's default */
  gchar *language;
  gboolean is_multilingual;
  gchar gender; /* 'f', 'm', or 0 if it is not known */
  guint rank;   /* a lower one is chosen first */
} ClttsDesktopVoice;

/* @preferred: names that are to come first
 * Returns: (transfer full) (element-type ClttsDesktopVoice): in the order of choice */
GPtrArray *cltts_voice_list_new (GStrv preferred);

/* Whether @self speaks @language, in any region's way unless @language names one. */
gboolean cltts_desktop_voice_speaks (const ClttsDesktopVoice *self, const gchar *language);

/* @name: a listed one, or the VOICE in it. Returns: (transfer none) (nullable) */
const ClttsDesktopVoice *cltts_voice_list_find (const GPtrArray *self, const gchar *name);
/* @type: (nullable): such as "female2"
 * Returns: (transfer none) (nullable): the best voice for @language, if any speaks it */
const ClttsDesktopVoice *cltts_voice_list_choose (
    const GPtrArray *self, const gchar *language, const gchar *type);
