/* The insides of streams and requests, which their batches read and change. */
#pragma once

#include "opencl/base/macros.h"
#include "src/engine/request.h"

/* Guards every field of all three. A stream may span batches and devices, and
 * the lock is never held over real work, so there is one for the process. */
extern GMutex cltts_schedule_lock;

#define CLTTS_SCHEDULE_LOCKED CLTTS_LOCKED (&cltts_schedule_lock)

struct _ClttsStream {
  GQueue requests; /* in the order of the text; not owned */
  gint64 dry_at;   /* when a listener would run out of audio */
  gboolean heard;  /* it has had audio since it last lacked text */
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
  GTimeSpan room;          /* its capped length, and its real one once that is known */
  GTimeSpan made;
  GQueue outbox;
  GError *error;
  gboolean served;
  GCond changed;
};

/* All of these need the lock. */
void cltts_request_enter (ClttsRequest *self, const ClttsWaker *waker, gint64 now);
/* Ends a request that is not done yet. @error: (nullable) */
void cltts_request_end (ClttsRequest *self, const GError *error, gint64 now);
/* Drops the reference that cltts_request_enter() took for the batch. */
void cltts_request_leave (ClttsRequest *self);

/* Whether an earlier request of its stream is still being made. */
gboolean cltts_request_is_ahead (const ClttsRequest *self);
/* Whether the requests before it were admitted, and leave it room. */
gboolean cltts_request_has_room (const ClttsRequest *self);
/* When a listener would need its next sample. */
gint64 cltts_request_deadline (const ClttsRequest *self, gint64 now);
