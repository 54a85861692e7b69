/* Continuous batching: a queue of requests, a table with a fixed number of slots, and the rules
 * that admit requests to slots and choose the rows of each step.
 *
 * A *step* is one run of the model, and a *row* is a request that takes part in the step. A
 * *listener* is whoever plays a stream's audio. A request's *deadline* is when that listener would
 * run out of audio.
 *
 * The batch knows nothing of devices or models. Any thread may ask for room, submit, close and
 * fail. The other calls are for the batch's owner, the one thread that runs its steps. */
#pragma once

#include "src/engine/request.h"

typedef struct _ClttsBatch ClttsBatch;

#define CLTTS_BATCH_IDLE G_MAXINT64

/* Called when an idle batch may have work. It must not call any function of the batch. Batches with
 * the same @user_data share a device. */
typedef void (*ClttsBatchWakeFunc) (gpointer user_data);

ClttsBatch *cltts_batch_new (guint width, ClttsBatchWakeFunc wake, gpointer user_data);
/* Fails the requests that the batch still holds. */
void cltts_batch_free (ClttsBatch *self);

/* Changes the number of slots, and the wake function's @user_data. No slot may be in use. */
void cltts_batch_reconfigure (ClttsBatch *self, guint width, gpointer user_data);

typedef enum {
  CLTTS_ROOM_BY_LOAD,  /* the load allows another listener, at once or shortly */
  CLTTS_ROOM_NOW,      /* and that listener could start now */
  CLTTS_ROOM_FALLBACK, /* the same, but the listener may fill the device beyond CLTTS_FULL_LOAD */
} ClttsRoom;

/* Whether the device could take one more listener of this batch. See listeners.h. */
gboolean cltts_batch_has_room (ClttsBatch *self, ClttsRoom room, gint64 now);
/* Makes @stream a listener ahead of its first request, so that its room is taken from now on. */
void cltts_batch_add_listener (ClttsBatch *self, ClttsStream *stream, gint64 now);
/* Returns: the share of the device's time that the listeners of all its batches need */
gdouble cltts_batch_get_load (ClttsBatch *self, gint64 now);

/* Never blocks. A closed or failed batch fails the request. */
void cltts_batch_submit (ClttsBatch *self, ClttsRequest *request, gint64 now);
/* Refuses new requests, and still serves those that it holds. */
void cltts_batch_close (ClttsBatch *self);
/* Fails all present and future requests. The owner must then vacate their slots. */
void cltts_batch_fail (ClttsBatch *self, const GError *error);

/* Returns: when the batch next needs the device, or CLTTS_BATCH_IDLE. The time is somewhat before
 * the earliest deadline, but never before the end of the batch's last step. Batches that are all
 * late therefore take turns, and the one that is furthest behind does not starve the others. A
 * batch whose work is all deferred comes after every other. */
gint64 cltts_batch_due (ClttsBatch *self, gint64 now);

/* Puts a waiting request, new or preempted, in the lowest free slot. Work that is not deferred goes
 * first, then the highest priority, and then the earliest deadline.
 * @spent: the time that admissions have taken since the last step; past a limit, none is admitted
 * Returns: (transfer none) (nullable): valid until @slot is vacated */
ClttsRequest *cltts_batch_admit (ClttsBatch *self, gint64 now, GTimeSpan spent, guint *slot);
/* Chooses the rows of the next step, the most urgent first.
 * @spent: the time that admissions have taken, which is subtracted from the step's time budget
 * @slots: (out): has room for the batch's width. Returns: the number of rows */
guint cltts_batch_choose (ClttsBatch *self, gint64 now, GTimeSpan spent, guint *slots);

typedef struct {
  guint n_rows;
  gint64 start, end;
  GTimeSpan admission; /* the time that the admissions before the step took */
  GTimeSpan audio;     /* the audio computed, summed over the rows */
} ClttsStepReport;

/* Declares that a step costs about the same for any number of rows. */
void cltts_batch_set_fixed_cost (ClttsBatch *self);
/* Reports the device's @time that the row in @slot has just taken, before its audio is delivered.
 */
void cltts_batch_charge (ClttsBatch *self, guint slot, GTimeSpan time, gint64 now);
/* Reports a finished step, from which the batch predicts the cost of the next. */
void cltts_batch_report (ClttsBatch *self, const ClttsStepReport *step);

/* If all slots are in use and a listener is waiting, finds a row that is deferred, or far enough
 * ahead of its own listener, to give up its slot. */
gboolean cltts_batch_find_preemptable (ClttsBatch *self, gint64 now, guint *slot);
/* Frees @slot and queues its request again. The owner must save the slot's state meanwhile. */
void cltts_batch_preempt (ClttsBatch *self, guint slot);

/* Finds a slot whose request was cancelled or has failed, and which must be vacated. */
gboolean cltts_batch_find_dead (ClttsBatch *self, guint *slot);
/* Ends the request in @slot, with @error (nullable), and frees the slot. */
void cltts_batch_vacate (ClttsBatch *self, guint slot, const GError *error, gint64 now);

/* The oldest background job: device work with no audio, such as encoding a clip. Such a job needs
 * no slot, so it is served while the table is full.
 * Returns: (transfer none) (nullable): valid until the job is ended, or until the next peek */
ClttsRequest *cltts_batch_peek_background_job (ClttsBatch *self);
void cltts_batch_end_background_job (ClttsBatch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsBatch, cltts_batch_free)
