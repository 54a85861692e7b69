/* What streams, requests and batches know of each other. */
#pragma once

#include "opencl/util.h"
#include "src/engine/batch.h"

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
  CLTTS_REQUEST_SEATED,
  CLTTS_REQUEST_DONE,
} ClttsRequestState;

struct _ClttsRequest {
  ClttsRequestParams params;
  ClttsRequestState state;
  ClttsBatch *batch; /* while it is queued or seated there */
  GTimeSpan room;    /* its capped length, and its real one once that is known */
  GTimeSpan made;
  GQueue outbox;
  GError *error;
  gboolean served;
  GCond changed;
};

/* All of these need the lock. */
void cltts_request_enter (ClttsRequest *self, ClttsBatch *batch, gint64 now);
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

void cltts_batch_wake (ClttsBatch *self);
