/* A bounded queue of tasks from one host thread to the device's worker.
 *
 * At most two tasks are in flight, so the host prepares the next piece of data while the device
 * takes the previous one, and the whole input is never in memory. The feed keeps the first error
 * and skips all later tasks. Only one thread may push to a feed. */
#pragma once

#include <gio/gio.h>

#include "opencl/device/device.h"

#define CLTTS_FEED_DEPTH 2

typedef struct _ClttsFeed ClttsFeed;

/* Runs on the worker. */
typedef gboolean (*ClttsFeedFunc) (gpointer data, GError **error);

/* @cancellable: (nullable): fails the feed when it is cancelled */
ClttsFeed *cltts_feed_new (ClttsDevice *device, GCancellable *cancellable);
/* Waits for the tasks in flight. */
void cltts_feed_free (ClttsFeed *self);

/* Blocks while the feed is full. @destroy (nullable) is called in any case. */
void cltts_feed_push (ClttsFeed *self, ClttsFeedFunc func, gpointer data, GDestroyNotify destroy);
/* @error: (transfer full) */
void cltts_feed_fail (ClttsFeed *self, GError *error);
gboolean cltts_feed_failed (ClttsFeed *self);
/* Waits for the tasks in flight, and reports the error if there is one. */
gboolean cltts_feed_drain (ClttsFeed *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsFeed, cltts_feed_free)

/* Calls cltts_feed_fail() with a new error, made of a domain, a code and a format. */
#define CLTTS_FEED_FAIL(feed, domain, code, ...) \
  G_STMT_START \
  { \
    GError *feed_error = NULL; \
    cltts_error_set (&feed_error, CLTTS_HERE, domain, code, NULL, __VA_ARGS__); \
    cltts_feed_fail (feed, feed_error); \
  } \
  G_STMT_END

/* Like cltts_feed_push(), which waits while the feed is full, but refuses the task if the worker
 * has other work to do first.
 * Returns: whether the task was pushed; if not, the caller still owns
 * @data */
gboolean cltts_feed_push_if_idle (
    ClttsFeed *self, ClttsFeedFunc func, gpointer data, GDestroyNotify destroy);
