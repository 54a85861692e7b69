#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/jobs/job-private.h"
#include "src/error.h"

enum { PROGRESS, WARNING, N_SIGNALS };

static guint signals[N_SIGNALS];

typedef struct {
  gboolean has_run;
  const gchar *setting_at_fault; /* static; nullable */
} GstClttsJobPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstClttsJob, gst_cltts_job, G_TYPE_OBJECT)

static void
gst_cltts_job_class_init (GstClttsJobClass *klass)
{
  signals[PROGRESS] = g_signal_new ("progress", GST_TYPE_CLTTS_JOB, G_SIGNAL_RUN_LAST, 0, NULL,
      NULL, NULL, G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_STRING);
  signals[WARNING] = g_signal_new ("warning", GST_TYPE_CLTTS_JOB, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
      NULL, G_TYPE_NONE, 1, G_TYPE_ERROR);
}

static void
gst_cltts_job_init (GstClttsJob *self)
{
}

gboolean
gst_cltts_job_run (GstClttsJob *self, GCancellable *cancellable, GError **error)
{
  GstClttsJobPrivate *priv = gst_cltts_job_get_instance_private (self);
  g_autoptr (GError) problem = NULL;

  g_return_val_if_fail (GST_IS_CLTTS_JOB (self) && !priv->has_run, FALSE);
  priv->has_run = TRUE;
  if (!g_cancellable_set_error_if_cancelled (cancellable, &problem) &&
      GST_CLTTS_JOB_GET_CLASS (self)->work (self, cancellable, &problem))
    return TRUE;
  priv->setting_at_fault = cltts_error_get_setting (problem);
  g_propagate_error (error, gst_cltts_error_to_public (problem));
  return FALSE;
}

const gchar *
gst_cltts_job_get_setting_at_fault (GstClttsJob *self)
{
  GstClttsJobPrivate *priv = gst_cltts_job_get_instance_private (self);

  g_return_val_if_fail (GST_IS_CLTTS_JOB (self), NULL);
  return priv->setting_at_fault;
}

void
gst_cltts_job_report (GstClttsJob *self, gdouble fraction, const gchar *activity)
{
  g_autofree gchar *valid = g_utf8_make_valid (activity, -1);

  g_signal_emit (self, signals[PROGRESS], 0, MIN (fraction, 1), valid);
}

void
gst_cltts_job_warn_error (GstClttsJob *self, const GError *warning)
{
  GstClttsJobPrivate *priv = gst_cltts_job_get_instance_private (self);
  g_autoptr (GError) public = gst_cltts_error_to_public (warning);

  priv->setting_at_fault = cltts_error_get_setting (public);
  g_signal_emit (self, signals[WARNING], 0, public);
  priv->setting_at_fault = NULL;
}

void
gst_cltts_job_warn (GstClttsJob *self, const gchar *format, ...)
{
  g_autoptr (GError) warning = NULL;
  va_list args;

  va_start (args, format);
  warning = g_error_new_valist (G_IO_ERROR, G_IO_ERROR_FAILED, format, args);
  va_end (args);
  gst_cltts_job_warn_error (self, warning);
}

void
gst_cltts_job_warn_all (GstClttsJob *self, const GPtrArray *sentences)
{
  for (guint i = 0; i < sentences->len; i++)
    gst_cltts_job_warn (self, "%s", (const gchar *) sentences->pdata[i]);
}

void
gst_cltts_job_set_written (GstClttsJob *self, GStrv paths)
{
  g_object_set_data_full (G_OBJECT (self), "cltts-written", paths, (GDestroyNotify) g_strfreev);
}

const gchar *const *
gst_cltts_job_get_written (GstClttsJob *self)
{
  g_return_val_if_fail (GST_IS_CLTTS_JOB (self), NULL);
  return g_object_get_data (G_OBJECT (self), "cltts-written");
}
