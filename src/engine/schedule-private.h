/* The internals of streams and requests, which batches read and change. */
#pragma once

#include "opencl/base/macros.h"
#include "src/engine/request.h"

/* Guards every field of all streams, requests and batches. A stream may span batches and devices,
 * and the lock is only held briefly, so there is one for the whole process. */
extern GMutex cltts_schedule_lock;

#define CLTTS_SCHEDULE_LOCKED CLTTS_LOCKED (&cltts_schedule_lock)

struct _ClttsStream {
  GQueue requests; /* in the order of the text; not owned */
  gint64 dry_at;   /* when a listener would run out of audio */
  gboolean heard;  /* audio has come since the stream was last idle; look-ahead needs that */
};

typedef enum {
  CLTTS_REQUEST_NEW,
  CLTTS_REQUEST_QUEUED,
  CLTTS_REQUEST_ADMITTED,
  CLTTS_REQUEST_DONE,
} ClttsRequestState;

/* Tells the owner of a batch that it may have work. */
typedef struct {
  void (*wake) (gpointer user_data);
  gpointer user_data;
} ClttsWaker;

struct _ClttsRequest {
  ClttsRequestParams params;
  ClttsRequestState state;
  const ClttsWaker *waker; /* of its batch, while it is queued or admitted there */
  GTimeSpan room;          /* its maximum duration, and its real duration once that is known */
  GTimeSpan made;
  GQueue outbox;
  GError *error;
  gboolean served;
  GCond changed;
};

/* The functions below need cltts_schedule_lock. */
void cltts_request_enter (ClttsRequest *self, const ClttsWaker *waker, gint64 now);
/* Ends a request that is not done yet. @error: (nullable) */
void cltts_request_end (ClttsRequest *self, const GError *error, gint64 now);
/* Drops the reference that cltts_request_enter() took for the batch. */
void cltts_request_leave (ClttsRequest *self);

/* Whether this is look-ahead: an earlier request of the same stream is still unfinished. */
gboolean cltts_request_is_ahead (const ClttsRequest *self);
/* Whether all earlier requests of the stream were admitted, and this one fits CLTTS_STREAM_ROOM. */
gboolean cltts_request_has_room (const ClttsRequest *self);
/* Returns: when a listener would need the request's next sample */
gint64 cltts_request_deadline (const ClttsRequest *self, gint64 now);
