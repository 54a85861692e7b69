#include "gst/lib/jobs/pace.h"

#include "gst/lib/elements/common/gstclttsmodels.h"
#include "gst/lib/settings-private.h"

/* The file has a key for each combination of settings, and its value is work over speech. */
#define GROUP "cltts-pace 1"
#define SHORTEST_SPEECH (10 * GST_SECOND)

static gchar *
find_file (void)
{
  return g_build_filename (g_get_user_cache_dir (), "cltts", "pace.ini", NULL);
}

/* A model's path may hold any character, and a key may not. Returns: (transfer full) */
static gchar *
make_key (GstClttsSettings *settings)
{
  const GstClttsConfig *config = gst_cltts_settings_get_config (settings);
  g_auto (ClttsNamedVoice) voice = { 0 };
  g_autofree gchar *name = NULL;

  gst_cltts_config_find_voice (config, &voice, NULL);
  name = g_strdup_printf ("%s\n%s\n%d", cltts_setting_or (voice.model, ""),
      cltts_setting_or (config->device, ""), config->weights);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);
}

void
cltts_pace_remember (GstClttsSettings *settings, GstClockTime speech, GstClockTime work)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree gchar *path = find_file ();
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *key = NULL;

  if (speech < SHORTEST_SPEECH)
    return;
  key = make_key (settings);
  g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL);
  g_key_file_set_double (file, GROUP, key, (gdouble) work / (gdouble) speech);
  if (g_mkdir_with_parents (folder, 0700) == 0)
    g_key_file_save_to_file (file, path, NULL);
}

GstClockTime
cltts_pace_predict (GstClttsSettings *settings, GstClockTime speech)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree gchar *path = find_file ();
  g_autofree gchar *key = make_key (settings);
  gdouble work;

  g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL);
  work = g_key_file_get_double (file, GROUP, key, NULL) * (gdouble) speech;
  return work > 0 && work < (gdouble) G_MAXINT64 ? (GstClockTime) work : GST_CLOCK_TIME_NONE;
}
