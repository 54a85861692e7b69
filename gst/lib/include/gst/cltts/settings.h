#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * GstClttsSettings:
 *
 * Says who speaks, and how. A session, a job and a model hold are each made from settings, and
 * copy what they need, so the same settings may be changed and used again.
 *
 * The properties are those of the `cltts` element, such as `model`, `voice-id`, `speed` and
 * `lexicon`. Only one default differs: `loudness` is -18 LUFS, so that all voices are equally loud.
 *
 * Call gst_init() before you make any. Settings are for one thread at a time.
 */
#define GST_TYPE_CLTTS_SETTINGS (gst_cltts_settings_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsSettings, gst_cltts_settings, GST, CLTTS_SETTINGS, GObject)

/**
 * gst_cltts_settings_new:
 *
 * Returns: (transfer full): settings with the default voice
 */
GstClttsSettings *gst_cltts_settings_new (void);

/**
 * gst_cltts_settings_copy:
 * @self: the settings
 *
 * Returns: (transfer full): settings that can be changed without changing @self
 */
GstClttsSettings *gst_cltts_settings_copy (GstClttsSettings *self);

/**
 * gst_cltts_settings_parse:
 * @self: the settings
 * @name: a property, such as "speed"
 * @value: its value as a user types it, such as "1.2"
 * @error: gets %GST_CLTTS_ERROR_INVALID_VALUE, with the values that would do
 *
 * Sets a property from text. Unlike g_object_set(), this call reports a wrong name or value.
 *
 * Returns: whether the property was set
 */
gboolean gst_cltts_settings_parse (
    GstClttsSettings *self, const gchar *name, const gchar *value, GError **error);

G_END_DECLS
