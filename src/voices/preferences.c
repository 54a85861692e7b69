#include "src/voices/preferences.h"

#include "src/error.h"
#include "src/text/core/language-code.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

gchar *
cltts_preferences_get_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "cltts", "cltts.conf", NULL);
}

static gboolean
read_line (const gchar *line, GStrvBuilder *voices, ClttsAssignFunc assign, gpointer user_data,
    GError **error)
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
    return !assign || assign (words[1], user_data, error);
  return cltts_fail (
      error, CLTTS_ERROR_SETTINGS, "Write either Voice \"NAME\" or Set \"PROPERTY=VALUE\".");
}

gboolean
cltts_preferences_read (const gchar *path, GStrvBuilder *voices, ClttsAssignFunc assign,
    gpointer user_data, GError **error)
{
  g_autofree gchar *text = NULL;
  g_auto (GStrv) lines = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;
  if (!g_file_get_contents (path, &text, NULL, error))
    return FALSE;
  lines = g_strsplit (
      g_str_has_prefix (text, BYTE_ORDER_MARK) ? g_utf8_next_char (text) : text, "\n", -1);
  for (guint i = 0; lines[i]; i++) {
    if (!read_line (g_strstrip (lines[i]), voices, assign, user_data, error)) {
      g_prefix_error (error, "%s, line %u: ", path, i + 1);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
reads (const ClttsNamedVoice *voice, const gchar *language)
{
  g_auto (GStrv) languages = cltts_named_voice_list_languages (voice);

  return cltts_language_code_find (language, languages) >= 0;
}

static gboolean
find_installed (const gchar *name, ClttsNamedVoice *found)
{
  const ClttsModelFamily *family;
  g_autofree gchar *path = cltts_catalogue_resolve (NULL, CLTTS_DEFAULT_MODEL, name, found)
      ? cltts_store_resolve (found->model, &family, NULL)
      : NULL;

  return path != NULL;
}

gboolean
cltts_preferences_find_voice (const gchar *language, ClttsNamedVoice *found, GError **error)
{
  g_autofree gchar *path = cltts_preferences_get_path ();
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) names = NULL;
  gboolean has_any = FALSE;

  *found = (ClttsNamedVoice){ 0 };
  if (!cltts_preferences_read (path, builder, NULL, NULL, error))
    return FALSE;
  names = g_strv_builder_end (builder);
  for (GStrv name = names; *name; name++) {
    /* The desktop lists a voice of several languages once for each, as in openbmb/VoxCPM2@fr. */
    gchar *at = strrchr (*name, '@');
    const gchar *only = at ? cltts_language_code_intern (at + 1) : NULL;

    if (only)
      *at = '\0';
    if (find_installed (*name, found)) {
      has_any = TRUE;
      if (!language ||
          (only ? cltts_language_code_is_same (only, language) : reads (found, language)))
        return TRUE;
    }
    cltts_named_voice_clear (found);
  }
  return has_any || !*names ||
      cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
          "%s names the voice \"%s\", which is not installed. Download it with `cltts pull`, or "
          "name one that `cltts voices` lists.",
          path, *names);
}
