#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/**
 * GstClttsJob:
 *
 * Long work that reports its progress and can be cancelled: a download, a book or a dub. Make a
 * job, connect to its signals, and run it. A program with a main loop runs the job on a thread of
 * its own, as with g_task_run_in_thread().
 */
#define GST_TYPE_CLTTS_JOB (gst_cltts_job_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstClttsJob, gst_cltts_job, GST, CLTTS_JOB, GObject)

/**
 * GstClttsJobClass:
 *
 * Only the library derives jobs.
 */
struct _GstClttsJobClass {
  /*< private >*/
  GObjectClass parent_class;
  gboolean (*work) (GstClttsJob *self, GCancellable *cancellable, GError **error);
  gpointer padding[8];
};

/**
 * GstClttsJob::progress:
 * @self: the job
 * @fraction: how much of the job is done, from 0 to 1; negative while that is not known
 * @activity: what the job is doing, for a person to read
 *
 * The job has come further. The signal is emitted on the thread that runs the job.
 */
/**
 * GstClttsJob::warning:
 * @self: the job
 * @warning: what the user should know
 *
 * Something is amiss, and the job goes on. The signal is emitted on the thread that runs the job.
 */

/**
 * gst_cltts_job_run:
 * @self: a job that has not run yet
 * @cancellable: (nullable): stops the job from any thread, which then fails with
 * %G_IO_ERROR_CANCELLED
 * @error: the return location for an error
 *
 * Does the job, and returns at its end. A job that fails or is cancelled never damages a file that
 * existed before, and the same job goes on later from the work that was done.
 *
 * Returns: whether all of the job was done
 */
gboolean gst_cltts_job_run (GstClttsJob *self, GCancellable *cancellable, GError **error);

/**
 * gst_cltts_job_get_setting_at_fault:
 * @self: a job
 *
 * Gives gst_cltts_error_get_setting() of the job's error, or during #GstClttsJob::warning, of that
 * warning. It is for bindings, whose exceptions lose that field.
 *
 * Returns: (nullable): the name of a property
 */
const gchar *gst_cltts_job_get_setting_at_fault (GstClttsJob *self);

/**
 * gst_cltts_job_get_written:
 * @self: a job that has run
 *
 * Lists the files that a book or a dub has written, the captions last. After a cancellation they
 * hold what was made so far, and have other names than were asked for, such as "book.partial.m4b".
 *
 * Returns: (transfer none) (nullable) (array zero-terminated=1) (element-type filename): the paths
 */
const gchar *const *gst_cltts_job_get_written (GstClttsJob *self);

G_END_DECLS
