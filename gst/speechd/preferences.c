#include "gst/speechd/preferences.h"

#include "gst/lib/settings-private.h"
#include "src/voices/preferences.h"

static gboolean
assign (const gchar *assignment, gpointer settings, GError **error)
{
  return gst_cltts_settings_parse_all (settings, (gchar *[]){ (gchar *) assignment, NULL }, error);
}

gboolean
cltts_preferences_load (ClttsPreferences *self, const gchar *path, GError **error)
{
  g_autoptr (GStrvBuilder) voices = g_strv_builder_new (), shared = g_strv_builder_new ();
  g_autoptr (GstClttsSettings) settings = gst_cltts_settings_new ();
  g_autofree gchar *shared_path = cltts_preferences_get_path ();
  g_auto (GStrv) shared_voices = NULL;

  gst_cltts_settings_parse (settings, "low-latency", "on", NULL);
  if (!cltts_preferences_read (shared_path, shared, assign, settings, error) ||
      (path && !cltts_preferences_read (path, voices, assign, settings, error)))
    return FALSE;
  shared_voices = g_strv_builder_end (shared);
  g_strv_builder_addv (voices, (const gchar **) shared_voices);
  g_strfreev (self->voices);
  self->voices = g_strv_builder_end (voices);
  g_set_object (&self->settings, settings);
  return TRUE;
}
