#include "gst/speechd/preferences.h"

#include "gst/command/elements.h"
#include "src/error.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static gboolean
read_line (const gchar *line, GStrvBuilder *voices, GStrvBuilder *settings, GError **error)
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
  if (count == 2 && g_ascii_strcasecmp (words[0], "Set") == 0 && strchr (words[1], '=')) {
    g_autoptr (GstElement) trial = gst_object_ref_sink (cltts_elements_new_speaker ());

    g_strv_builder_add (settings, words[1]);
    return cltts_elements_set_all (trial, words + 1, error);
  }
  return cltts_fail (
      error, CLTTS_ERROR_SETTINGS, "Write either Voice \"NAME\" or Set \"PROPERTY=VALUE\".");
}

gboolean
cltts_preferences_load (ClttsPreferences *self, const gchar *path, GError **error)
{
  g_autoptr (GStrvBuilder) voices = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) settings = g_strv_builder_new ();
  g_autofree gchar *text = NULL;
  g_auto (GStrv) lines = NULL;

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
  cltts_preferences_clear (self);
  self->voices = g_strv_builder_end (voices);
  self->settings = g_strv_builder_end (settings);
  return TRUE;
}

void
cltts_preferences_clear (ClttsPreferences *self)
{
  g_clear_pointer (&self->voices, g_strfreev);
  g_clear_pointer (&self->settings, g_strfreev);
}
