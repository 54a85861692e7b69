/* A request is an utterance as a batch schedules it, with a queue for the audio that is made. A
 * stream is one element's requests, in the order in which they will be heard.
 *
 * Nothing here knows of devices or models. Times are microseconds, and `now` is on the monotonic
 * clock. All calls are thread-safe. */
#pragma once

#include <gio/gio.h>

/* A request is not admitted if its stream's requests could then hold more audio than this, unless
 * the request is the oldest that the stream still has. That bounds the memory behind a slow reader.
 */
#define CLTTS_STREAM_ROOM (240 * G_TIME_SPAN_SECOND)

/* The share of a device's time that its listeners may need. The rest builds up their reserves. */
#define CLTTS_FULL_LOAD 0.9

typedef struct _ClttsStream ClttsStream;
typedef struct _ClttsRequest ClttsRequest;

ClttsStream *cltts_stream_new (void);
ClttsStream *cltts_stream_ref (ClttsStream *self);
void cltts_stream_unref (ClttsStream *self);
/* Cancels all of the stream's requests. The stream forgets how far ahead of its listener it was, so
 * its next request is urgent. */
void cltts_stream_cancel (ClttsStream *self);
/* Says that nobody plays the stream live from now on, whatever its requests say. */
void cltts_stream_set_offline (ClttsStream *self);
/* Returns: when the stream last got a request while it had no unfinished one */
gint64 cltts_stream_get_busy_since (ClttsStream *self);

typedef struct {
  ClttsStream *stream; /* NULL for a background job, which takes no slot */
  gint priority;
  GTimeSpan max_duration;
  gpointer payload; /* (transfer full): the model's input, or the background job */
  GDestroyNotify free_payload;
  gboolean is_live; /* someone plays the audio as it is made */
  gdouble stretch;  /* how much faster the audio is played than the model speaks it; 0 is 1 */
} ClttsRequestParams;

/* The request takes its place in the stream when it is submitted to a batch. */
ClttsRequest *cltts_request_new (const ClttsRequestParams *params);
/* Sets the silence that is played before a new request's audio, and that lasts a listener too. */
void cltts_request_set_pause (ClttsRequest *self, GTimeSpan pause);
/* Ends a new request with audio that was made earlier, in place of submitting the request.
 * @audio: (element-type GBytes): the pieces */
void cltts_request_fulfil (ClttsRequest *self, const GPtrArray *audio);
/* Cancels the request unless it is done. Its audio no longer counts against CLTTS_STREAM_ROOM. */
void cltts_request_free (ClttsRequest *self);
/* A plain reference, for code that only wants the outcome. Dropping it cancels nothing. */
ClttsRequest *cltts_request_ref (ClttsRequest *self);
void cltts_request_unref (ClttsRequest *self);
/* Waits until the request has ended.
 * Returns: whether all of its audio was made, even if the request was cancelled afterwards */
gboolean cltts_request_wait (ClttsRequest *self, GCancellable *cancellable, GError **error);
gpointer cltts_request_get_payload (ClttsRequest *self);

/* Waits for the next piece of audio.
 * Returns: (transfer full) (nullable): NULL at the end, with @error set if
 * the request failed, to G_IO_ERROR_CANCELLED if it was cancelled */
GBytes *cltts_request_read (ClttsRequest *self, GError **error);

gboolean cltts_request_has_ended (ClttsRequest *self);
/* Whether the request has ended, or has unread audio and has made @duration of audio in all. */
gboolean cltts_request_is_ready (ClttsRequest *self, GTimeSpan duration);

/* The last two calls are for the device's worker, on a request that it has admitted. */

/* Replaces the request's estimated length by the real length, once the model knows that. */
void cltts_request_set_duration (ClttsRequest *self, GTimeSpan duration);
/* Never blocks. @audio: (transfer full) */
void cltts_request_deliver (ClttsRequest *self, GBytes *audio, GTimeSpan duration, gint64 now);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsStream, cltts_stream_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsRequest, cltts_request_free)
