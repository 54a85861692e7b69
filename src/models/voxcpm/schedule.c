/* The solver's times. They depend on the number of steps alone, so their
 * embeddings are computed once. */
#include <math.h>

#include "src/models/voxcpm/voxcpm-private.h"

#define MAX_SCHEDULES 16

/* Returns: the time of @step, from 1 down to 0, with shorter steps at the start (sway sampling) */
static gdouble
time_at (guint step, guint steps)
{
  gdouble u = 1 - (gdouble) step / steps;

  return 2 * u + cos (G_PI_2 * u) - 1;
}

static void
write_sinusoid (gfloat *out, guint width, gdouble time)
{
  guint half = width / 2;

  for (guint j = 0; j < half; j++) {
    gdouble angle = 1000 * time * pow (10000, -(gdouble) j / (half - 1));

    out[j] = (gfloat) sin (angle);
    out[half + j] = (gfloat) cos (angle);
  }
}

static ClttsVoxSchedule *
compute (ClttsVox *self, guint steps, GError **error)
{
  ClttsPlan *plan = cltts_vox_get_plan (self, CLTTS_VOX_PLAN_TIME);
  gsize count = cltts_vox_count_evaluations (steps), width = self->config.dit.width;
  g_autofree ClttsVoxSchedule *schedule =
      g_malloc (sizeof (ClttsVoxSchedule) + sizeof (gfloat) * count * (width + 1));
  ClttsRow rows[CLTTS_VOX_TIME_ROWS];

  schedule->evaluations = count;
  schedule->intervals = schedule->times + count * width;
  for (gsize first = 0; first < count; first += CLTTS_VOX_TIME_ROWS) {
    guint n_rows = MIN (CLTTS_VOX_TIME_ROWS, count - first);

    for (guint i = 0, step = steps - count + first; i < n_rows; i++, step++) {
      rows[i] = (ClttsRow){ .end = 1, .length = 1 };
      write_sinusoid (cltts_plan_input_data (plan, 0, i), width, time_at (step, steps));
      write_sinusoid (cltts_plan_input_data (plan, 1, i), width, 0);
      schedule->intervals[first + i] = (gfloat) (time_at (step, steps) - time_at (step + 1, steps));
    }
    if (!cltts_plan_run (plan, rows, n_rows, error))
      return NULL;
    memcpy (schedule->times + first * width, cltts_plan_output_data (plan, 0, 0),
        sizeof (gfloat) * n_rows * width);
  }
  return g_steal_pointer (&schedule);
}

const ClttsVoxSchedule *
cltts_vox_get_schedule (ClttsVox *self, guint steps, GError **error)
{
  ClttsVoxSchedule *schedule = g_hash_table_lookup (self->schedules, GUINT_TO_POINTER (steps));

  if (schedule)
    return schedule;
  schedule = compute (self, steps, error);
  if (g_hash_table_size (self->schedules) == MAX_SCHEDULES)
    g_hash_table_remove_all (self->schedules);
  if (schedule)
    g_hash_table_insert (self->schedules, GUINT_TO_POINTER (steps), schedule);
  return schedule;
}
