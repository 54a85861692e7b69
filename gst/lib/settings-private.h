/* What the library and the front ends need of GstClttsSettings, beyond its public calls. */
#pragma once

#include <gst/cltts/cltts.h>

#include "gst/lib/elements/common/gstclttsconfig.h"

/* Returns: (transfer none): valid until a property is set */
GstClttsConfig *gst_cltts_settings_get_config (GstClttsSettings *self);

/* Parses each "property=value" of @assignments (nullable). */
gboolean gst_cltts_settings_parse_all (GstClttsSettings *self, GStrv assignments, GError **error);

/* Returns: (nullable): NULL unless the user has named an encoding, which then overrides what a page
 * declares */
const gchar *gst_cltts_settings_get_encoding (GstClttsSettings *self);

/* Adds @speaker, with its @voice, to "speaker-map". */
void gst_cltts_settings_map_speaker (
    GstClttsSettings *self, const gchar *speaker, const gchar *voice);
/* Whether the user has chosen a model, a voice or a clip to clone, even if that is the default. */
gboolean gst_cltts_settings_names_voice (GstClttsSettings *self);
/* Chooses a voice for a text in @language, as far as the user has left the choice open: any
 * installed voice, those of cltts.conf first, if the user has named no model, else a voice of that
 * model if it has one. Fails, with the model to download, if the choice is open and no installed
 * voice reads @language.
 */
gboolean gst_cltts_settings_choose_voice_for (
    GstClttsSettings *self, const gchar *language, GError **error);

/* The files that speaking may read: those of each model and voice, the clip and the lexicon. Fails
 * if a model is missing. Returns: (transfer full) (nullable) (element-type filename): some may not
 * exist */
GPtrArray *gst_cltts_settings_list_files (GstClttsSettings *self, GError **error);
