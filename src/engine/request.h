/* One utterance's way through a batch, and the stream that orders such requests.
 *
 * Nothing here knows of devices or models. Times are microseconds, and `now`
 * is on the monotonic clock. All calls are thread-safe. */
#pragma once

#include <gio/gio.h>

/* The audio that a stream may hold or have promised, past its first request. */
#define CLTTS_STREAM_ROOM (240 * G_TIME_SPAN_SECOND)

typedef struct _ClttsStream ClttsStream;
typedef struct _ClttsRequest ClttsRequest;

ClttsStream *cltts_stream_new (void);
void cltts_stream_unref (ClttsStream *self);
/* Cancels all of its requests. The next one waits for first audio again. */
void cltts_stream_cancel (ClttsStream *self);

typedef struct {
  ClttsStream *stream; /* NULL for a background job, which takes no slot */
  gint priority;
  GTimeSpan max_duration;
  gpointer payload; /* (transfer full): what the batch's owner needs to serve it */
  GDestroyNotify free_payload;
} ClttsRequestParams;

/* The request takes its place in the stream when it is submitted to a batch. */
ClttsRequest *cltts_request_new (const ClttsRequestParams *params);
/* Ends a new request with audio that was made earlier, in place of submitting the request.
 * @audio: (element-type GBytes): the pieces */
void cltts_request_fulfil (ClttsRequest *self, const GPtrArray *audio);
/* Cancels the request unless it is done, and gives its room back to the stream. */
void cltts_request_free (ClttsRequest *self);
/* For others who want its outcome. These neither cancel it nor hold its room. */
ClttsRequest *cltts_request_ref (ClttsRequest *self);
void cltts_request_unref (ClttsRequest *self);
/* Waits for its end. Returns: whether it was served whole, even if cancelled since */
gboolean cltts_request_wait (ClttsRequest *self, GCancellable *cancellable, GError **error);
gpointer cltts_request_get_payload (ClttsRequest *self);

/* Waits for the next piece of audio.
 * Returns: (transfer full) (nullable): NULL at the end, with @error set if
 * the request failed, to G_IO_ERROR_CANCELLED if it was cancelled */
GBytes *cltts_request_read (ClttsRequest *self, GError **error);

gboolean cltts_request_has_ended (ClttsRequest *self);
/* Whether it has ended, or holds unread audio and has made @duration in all. */
gboolean cltts_request_is_ready (ClttsRequest *self, GTimeSpan duration);

/* For the batch's owner, on a request that it was given. */
void cltts_request_set_duration (ClttsRequest *self, GTimeSpan duration);
/* Never blocks. @audio: (transfer full) */
void cltts_request_deliver (ClttsRequest *self, GBytes *audio, GTimeSpan duration, gint64 now);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsStream, cltts_stream_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsRequest, cltts_request_free)
