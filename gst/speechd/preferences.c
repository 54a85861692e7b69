#include "gst/speechd/preferences.h"

#include "gst/lib/settings-private.h"
#include "src/error.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static gboolean
read_line (const gchar *line, GStrvBuilder *voices, GstClttsSettings *settings, GError **error)
{
  g_auto (GStrv) words = NULL;
  gint count = 0;

  if (*line == '\0' || *line == '#')
    return TRUE;
  g_shell_parse_argv (line, &count, &words, NULL);
  if (count == 2 && g_ascii_strcasecmp (words[0], "Voice") == 0) {
    g_strv_builder_add (voices, words[1]);
    return TRUE;
  }
  if (count == 2 && g_ascii_strcasecmp (words[0], "Set") == 0)
    return gst_cltts_settings_parse_all (settings, words + 1, error);
  return cltts_fail (
      error, CLTTS_ERROR_SETTINGS, "Write either Voice \"NAME\" or Set \"PROPERTY=VALUE\".");
}

gboolean
cltts_preferences_load (ClttsPreferences *self, const gchar *path, GError **error)
{
  g_autoptr (GStrvBuilder) voices = g_strv_builder_new ();
  g_autoptr (GstClttsSettings) settings = gst_cltts_settings_new ();
  g_autofree gchar *text = NULL;
  g_auto (GStrv) lines = NULL;

  gst_cltts_settings_parse (settings, "low-latency", "on", NULL);
  if (!path || !g_file_test (path, G_FILE_TEST_EXISTS))
    text = g_strdup ("");
  else if (!g_file_get_contents (path, &text, NULL, error))
    return FALSE;
  lines = g_strsplit (
      g_str_has_prefix (text, BYTE_ORDER_MARK) ? g_utf8_next_char (text) : text, "\n", -1);
  for (guint i = 0; lines[i]; i++) {
    if (!read_line (g_strstrip (lines[i]), voices, settings, error)) {
      g_prefix_error (error, "%s, line %u: ", path, i + 1);
      return FALSE;
    }
  }
  g_strfreev (self->voices);
  self->voices = g_strv_builder_end (voices);
  g_set_object (&self->settings, settings);
  return TRUE;
}
