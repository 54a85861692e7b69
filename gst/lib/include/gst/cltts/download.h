#pragma once

#include <gst/cltts/job.h>

G_BEGIN_DECLS

/**
 * GstClttsDownloadJob:
 *
 * Downloads a model from the Hugging Face hub into the user's store, as `cltts pull` does. Each
 * file is checked against its digest, files that are whole already are not fetched again, and the
 * model appears only once it is whole. The job heeds `HF_ENDPOINT`, `HF_TOKEN` and the proxy
 * variables.
 *
 * Call gst_init() first.
 */
#define GST_TYPE_CLTTS_DOWNLOAD_JOB (gst_cltts_download_job_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClttsDownloadJob, gst_cltts_download_job, GST, CLTTS_DOWNLOAD_JOB, GstClttsJob)

/**
 * gst_cltts_download_job_new:
 * @name: (nullable): a name from gst_cltts_list_downloads(), a voice such as "af_heart" for the
 * model that has it, or a repository such as "openbmb/VoxCPM2"; %NULL for the default voice
 * @builds_kernels: whether to load the model once afterwards, so that its first sentence is prompt
 *
 * Returns: (transfer full): a job to run
 */
GstClttsDownloadJob *gst_cltts_download_job_new (const gchar *name, gboolean builds_kernels);

/**
 * gst_cltts_download_job_get_model:
 * @self: a job
 *
 * Returns: (nullable): the name of the model, for the setting `model`; %NULL until it is installed
 */
const gchar *gst_cltts_download_job_get_model (GstClttsDownloadJob *self);

G_END_DECLS
