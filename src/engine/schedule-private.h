/* The internals of streams and requests, which batches read and change. */
#pragma once

#include "opencl/base/macros.h"
#include "src/engine/request.h"
#include "src/engine/speed.h"

/* Guards every field of all streams, requests and batches. A stream may span batches and devices,
 * and the lock is only held briefly, so there is one for the whole process. */
extern GMutex cltts_schedule_lock;

#define CLTTS_SCHEDULE_LOCKED CLTTS_LOCKED (&cltts_schedule_lock)

typedef enum {
  CLTTS_PLAYBACK_AS_REQUESTED, /* each request tells whether it is played live */
  CLTTS_PLAYBACK_LIVE,
  CLTTS_PLAYBACK_OFFLINE,
} ClttsPlayback;

struct _ClttsStream {
  GQueue requests; /* in the order of the text; not owned */
  gint64 dry_at;   /* when a listener would run out of audio */
  gboolean heard;  /* audio has come since the stream was last idle; look-ahead needs that */
  ClttsPlayback playback;
  gint64 busy_since; /* when it last got a request while it had no unfinished one */
  gint priority;     /* of its last request */
  gdouble stretch;   /* likewise */

  /* See listeners.h. */
  ClttsSpeed *speed;   /* of the batch that speaks for it; NULL unless it is a listener */
  gint64 since;        /* when it began to sound, or before that, when it came */
  gint64 active_at;    /* when it last got a request or audio */
  gboolean is_surplus; /* it and the listeners before it are more than the device can carry */
  gboolean is_deferred;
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
  GTimeSpan made, pause;
  ClttsSpeed *speed; /* of its batch; valid until the request is done */
  GTimeSpan lead_in; /* the device's time that it has taken before its first audio */
  GQueue outbox;
  GError *error;
  gboolean served;
  GCond changed;
};

/* The functions below need cltts_schedule_lock. */
/* Returns: (nullable): the link of the first request that is still being made. @self: (nullable) */
GList *cltts_stream_find_head (const ClttsStream *self);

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
