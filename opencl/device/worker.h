/* The one thread that drives a device's queue.
 *
 * It alternates between tasks that other threads hand it and the work of its
 * clients, and sleeps while there is neither. All calls are thread-safe. */
#pragma once

#include <glib.h>

typedef struct _ClttsWorker ClttsWorker;

#define CLTTS_WORKER_IDLE G_MAXINT64

/* Both hooks run on the worker, with no lock held. */
typedef struct {
  /* When the client next wants to run, or CLTTS_WORKER_IDLE. The
   * earliest goes first. After IDLE, call cltts_worker_wake() for new work. */
  gint64 (*get_due) (gpointer data);
  /* Does a bounded piece of work, since nothing else runs on the device meanwhile. */
  void (*run) (gpointer data);
  gpointer data;
} ClttsWorkerClient;

ClttsWorker *cltts_worker_new (GError **error);
/* Runs the tasks that are left, then joins the thread. */
void cltts_worker_free (ClttsWorker *self);

void cltts_worker_post (ClttsWorker *self, GFunc task, gpointer data, gpointer user_data);
/* Posts the task only if nothing would run before it, but for tasks with the same @user_data.
 * Returns: whether it did */
gboolean cltts_worker_post_if_idle (
    ClttsWorker *self, GFunc task, gpointer data, gpointer user_data);
/* Posts the task and waits for it. Not for use on the worker itself. */
void cltts_worker_call (ClttsWorker *self, GFunc task, gpointer data, gpointer user_data);
void cltts_worker_wake (ClttsWorker *self);

/* @client: (transfer none): must stay valid until it is removed */
void cltts_worker_add_client (ClttsWorker *self, const ClttsWorkerClient *client);
/* Waits until @client is idle. Not for use on the worker itself. */
void cltts_worker_remove_client (ClttsWorker *self, const ClttsWorkerClient *client);
