/* How a job emits its signals. Call these on the thread that runs the job. */
#pragma once

#include <gst/cltts/cltts.h>

void gst_cltts_job_report (GstClttsJob *self, gdouble fraction, const gchar *activity);
void gst_cltts_job_warn_error (GstClttsJob *self, const GError *warning);
void gst_cltts_job_warn (GstClttsJob *self, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
/* @sentences: (element-type utf8) */
void gst_cltts_job_warn_all (GstClttsJob *self, const GPtrArray *sentences);
/* @paths: (transfer full) */
void gst_cltts_job_set_written (GstClttsJob *self, GStrv paths);

/* Has the job fail with G_IO_ERROR_NO_SPACE, before it downloads anything, if the store would then
 * hold more than @bytes. Call this before the job runs. */
void gst_cltts_download_job_limit_store (GstClttsDownloadJob *self, guint64 bytes);
