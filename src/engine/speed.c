#include "src/engine/speed.h"

#include <math.h>

/* The cost is an average over this much of the device's time: several of Kokoro's sentences, whose
 * stages differ in speed. */
#define WINDOW (4.0 * G_TIME_SPAN_SECOND)
/* A fixed cost is shared by more rows with each new listener, so it is an average over few steps.
 */
#define STEP_DECAY 0.9
#define REQUEST_DECAY 0.95
/* The speed is known after this much audio, or this much work. */
#define ENOUGH G_TIME_SPAN_SECOND
/* A longer step tells of a process that was stopped, and not of the model. */
#define MAX_STEP (2 * G_TIME_SPAN_SECOND)

void
cltts_speed_init (ClttsSpeed *self, gconstpointer device)
{
  const gchar *forced = g_getenv ("CLTTS_COST");

  *self =
      (ClttsSpeed){ .device = device, .forced_cost = forced ? g_ascii_strtod (forced, NULL) : -1 };
}

void
cltts_speed_add_step (ClttsSpeed *self, GTimeSpan busy, GTimeSpan audio, guint n_rows)
{
  gdouble decay;

  self->last_step = busy = MIN (busy, MAX_STEP);
  decay = self->has_fixed_cost && self->is_known ? STEP_DECAY : exp ((gdouble) -busy / WINDOW);
  self->busy = decay * self->busy + (gdouble) busy;
  self->audio = decay * self->audio + (gdouble) audio;
  self->steps = decay * self->steps + 1;
  self->rows = decay * self->rows + n_rows;
  self->is_known |= MAX (self->busy, self->audio) >= ENOUGH;
  self->has_kept_up |= self->is_known && self->busy * self->rows < self->audio * self->steps;
}

void
cltts_speed_add_request (ClttsSpeed *self, GTimeSpan length, GTimeSpan pause)
{
  /* An average over few steps would jump with each pause. */
  self->audio += self->has_fixed_cost ? 0 : (gdouble) pause;
  self->lead_in *= REQUEST_DECAY;
  self->lengths = REQUEST_DECAY * self->lengths + (gdouble) length;
  self->n_requests = REQUEST_DECAY * self->n_requests + 1;
}

void
cltts_speed_add_lead_in (ClttsSpeed *self, GTimeSpan busy)
{
  self->lead_in += (gdouble) MIN (busy, MAX_STEP);
}

gboolean
cltts_speed_is_known (const ClttsSpeed *self)
{
  return self->is_known || self->forced_cost >= 0;
}

gdouble
cltts_speed_get_cost (const ClttsSpeed *self)
{
  if (self->forced_cost >= 0)
    return self->forced_cost;
  if (!self->is_known || (self->has_fixed_cost && !self->has_kept_up))
    return 0;
  return self->busy / MAX (self->audio, 1);
}

gboolean
cltts_speed_is_too_slow (const ClttsSpeed *self)
{
  if (self->forced_cost < 0 && self->has_fixed_cost)
    return self->is_known && !self->has_kept_up;
  return cltts_speed_get_cost (self) >= 1;
}

GTimeSpan
cltts_speed_predict_lead_in (const ClttsSpeed *self, GTimeSpan length)
{
  if (self->lengths == 0)
    return 0;
  return (GTimeSpan) (length > 0 ? self->lead_in * (gdouble) length / self->lengths
                                 : self->lead_in / self->n_requests);
}
