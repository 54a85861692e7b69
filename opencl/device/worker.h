/* The worker: the only thread that uses a device's command queue.
 *
 * It alternates between one-off tasks that other threads post, such as uploads, and the steps of
 * its clients, which are the engines. It sleeps while there is no work. All calls are
 * thread-safe. */
#pragma once

#include <glib.h>

typedef struct _ClttsWorker ClttsWorker;

#define CLTTS_WORKER_IDLE G_MAXINT64

/* Both hooks run on the worker, with no lock held. */
typedef struct {
  /* Returns: when the client next wants to run, or CLTTS_WORKER_IDLE. The earliest client runs
   * first. An idle client must call cltts_worker_wake() when it gets work. */
  gint64 (*get_due) (gpointer data);
  /* Does a bounded piece of work, since nothing else runs on the device meanwhile. */
  void (*run) (gpointer data);
  gpointer data;
} ClttsWorkerClient;

ClttsWorker *cltts_worker_new (GError **error);
/* Runs the tasks that are left, then joins the thread. */
void cltts_worker_free (ClttsWorker *self);

void cltts_worker_post (ClttsWorker *self, GFunc task, gpointer data, gpointer user_data);
/* Posts the task only if no other work, except tasks with the same @user_data, would run first.
 * Returns: whether the task was posted */
gboolean cltts_worker_post_if_idle (
    ClttsWorker *self, GFunc task, gpointer data, gpointer user_data);
/* Posts the task and waits for it. Not for use on the worker itself. */
void cltts_worker_call (ClttsWorker *self, GFunc task, gpointer data, gpointer user_data);
void cltts_worker_wake (ClttsWorker *self);

/* @client: (transfer none): must stay valid until it is removed */
void cltts_worker_add_client (ClttsWorker *self, const ClttsWorkerClient *client);
/* Waits until @client is idle. Not for use on the worker itself. */
void cltts_worker_remove_client (ClttsWorker *self, const ClttsWorkerClient *client);
