/* What a batch has measured of its model's speed on its device.
 *
 * A *cost* is the share of the device's time that speech takes when it is made as fast as it is
 * played: 0.125 for a model that is eight times as fast as real time. The *lead-in* is the work on
 * a request before its first audio, which for Kokoro is a third of all its work.
 *
 * The caller holds cltts_schedule_lock. */
#pragma once

#include <glib.h>

typedef struct {
  gconstpointer device;    /* the same for all batches that take turns on one device */
  gboolean has_fixed_cost; /* a step costs about the same for any number of rows */
  gdouble forced_cost;     /* negative, unless a test has set CLTTS_COST */
  GTimeSpan last_step;     /* how long the last step held the device */

  /*< private >*/
  gboolean is_known, has_kept_up;
  /* Decaying sums over recent steps, and over recent requests of listeners. */
  gdouble busy, audio, steps, rows;
  gdouble lead_in, lengths, n_requests;
} ClttsSpeed;

void cltts_speed_init (ClttsSpeed *self, gconstpointer device);

/* @busy: the device's time, with that of the admissions before the step. @audio: of all rows */
void cltts_speed_add_step (ClttsSpeed *self, GTimeSpan busy, GTimeSpan audio, guint n_rows);
/* Counts a listener's request with the maximum duration @length, and the @pause before it. */
void cltts_speed_add_request (ClttsSpeed *self, GTimeSpan length, GTimeSpan pause);
void cltts_speed_add_lead_in (ClttsSpeed *self, GTimeSpan busy);

/* Whether enough was measured. Until then, the cost is 0. */
gboolean cltts_speed_is_known (const ClttsSpeed *self);
/* Returns: the cost of one listener. It is 0 for a model with a fixed cost that cannot keep up with
 * even one: such a model serves nobody sooner by making others wait. */
gdouble cltts_speed_get_cost (const ClttsSpeed *self);
/* Whether a listener who has the device alone would still run dry. */
gboolean cltts_speed_is_too_slow (const ClttsSpeed *self);
/* @length: a request's maximum duration, or 0 for a request of the usual length */
GTimeSpan cltts_speed_predict_lead_in (const ClttsSpeed *self, GTimeSpan length);
