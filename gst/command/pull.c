/* `cltts pull` */
#include <gst/cltts/cltts.h>
#include <unistd.h>

#include "gst/command/commands.h"
#include "src/voices/store.h"

/* What standard error shows. */
typedef struct {
  gchar *activity;
  guint percent;
} Shown;

static void
on_progress (GstClttsJob *job, gdouble fraction, const gchar *activity, Shown *shown)
{
  guint percent = (guint) (100 * MAX (fraction, 0));

  if (g_strcmp0 (activity, shown->activity) != 0)
    g_printerr ("%s\n", activity);
  else if (percent != shown->percent && isatty (STDERR_FILENO))
    g_printerr ("%3u%%\r", percent);
  g_free (shown->activity);
  *shown = (Shown){ .activity = g_strdup (activity), .percent = percent };
}

static void
on_warning (GstClttsJob *job, const GError *warning)
{
  cltts_command_log ("%s", warning->message);
}

static gboolean
pull (const gchar *name, gboolean builds_kernels, GError **error)
{
  g_autoptr (GstClttsDownloadJob) job = gst_cltts_download_job_new (name, builds_kernels);
  g_autofree gchar *store = cltts_store_get_folder ();
  const gchar *model;
  Shown shown = { 0 };

  g_signal_connect (job, "progress", G_CALLBACK (on_progress), &shown);
  g_signal_connect (job, "warning", G_CALLBACK (on_warning), NULL);
  gst_cltts_job_run (GST_CLTTS_JOB (job), NULL, error);
  g_free (shown.activity);
  model = gst_cltts_download_job_get_model (job);
  if (model)
    g_print ("%s is installed in %s" G_DIR_SEPARATOR_S "%s\n", model, store, model);
  return model != NULL;
}

gboolean
cltts_command_pull (GStrv *argv, GError **error)
{
  gboolean is_download_only = FALSE;
  const GOptionEntry entries[] = {
    { "download-only", 0, 0, G_OPTION_ARG_NONE, &is_download_only,
        "Do not build the model's kernels", NULL },
    { NULL },
  };

  if (!cltts_command_parse (argv, "[NAME...]", G_MAXUINT,
          "Downloads models by name: kokoro, Piper voices such as en_GB-cori-high,\n"
          "openbmb/VoxCPM-0.5B, openbmb/VoxCPM1.5 or openbmb/VoxCPM2.\n"
          "With no name, " CLTTS_DEFAULT_MODEL ".\n"
          "They go to $CLTTS_MODELS, else to $XDG_DATA_HOME/cltts/models. HF_ENDPOINT names a "
          "mirror,\nand HF_TOKEN gives access to private and gated models.\n\n"
          "  cltts pull kokoro en_GB-cori-high",
          entries, error) ||
      !gst_init_check (NULL, NULL, error))
    return FALSE;

  if (!(*argv)[1])
    return pull (NULL, !is_download_only, error);
  for (gchar **name = *argv + 1; *name; name++) {
    if (!pull (*name, !is_download_only, error))
      return FALSE;
  }
  return TRUE;
}
