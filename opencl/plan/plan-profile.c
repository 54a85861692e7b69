/* The per-launch profile that CLTTS_PROFILE switches on, and the times of trials. */
#include <glib/gstdio.h>

#include "opencl/device/tuning.h"
#include "opencl/plan/plan-private.h"

/* Returns: 0 if the driver does not know it */
static cl_ulong
read_time (cl_event event, cl_profiling_info which)
{
  cl_ulong time = 0;

  (void) clGetEventProfilingInfo (event, which, sizeof (time), &time, NULL);
  return time;
}

/* Uses the device's event times. Waiting for each launch instead would take longer than a GPU's
 * kernels do, and would let the system move all of a CPU driver's threads to one core. */
void
cltts_plan_collect_times (ClttsPlan *self)
{
  for (guint i = 0; i < self->commands->len; i++) {
    ClttsCommand *command = &g_array_index (self->commands, ClttsCommand, i);
    cl_ulong start, end;

    if (!command->first_event)
      continue;
    start = read_time (command->first_event, CL_PROFILING_COMMAND_START);
    end = read_time (
        command->last_event ? command->last_event : command->first_event, CL_PROFILING_COMMAND_END);
    command->nanoseconds += start > 0 && end > start ? end - start : 0;
    g_clear_pointer (&command->first_event, clReleaseEvent);
    g_clear_pointer (&command->last_event, clReleaseEvent);
  }
}

static void
write_profile (ClttsPlan *self)
{
  FILE *file =
      self->profile_path && self->commands->len > 0 ? g_fopen (self->profile_path, "a") : NULL;
  guint64 total = 0;

  if (!file)
    return;
  for (guint i = 0; i < self->commands->len; i++)
    total += g_array_index (self->commands, ClttsCommand, i).nanoseconds;

  (void) fprintf (file,
      "plan of %u launches, %u rows, %u frames: %.1f ms\n%5s %-20s %8s %8s %10s %6s %8s\n",
      self->commands->len, self->params.rows, self->params.frames, (gdouble) total / 1e6, "",
      "kernel", "inputs", "outputs", "ms", "%", "GFLOP/s");
  for (guint i = 0; total > 0 && i < self->commands->len; i++) {
    const ClttsCommand *command = &g_array_index (self->commands, ClttsCommand, i);
    const ClttsArg *args = command->launch.args;
    const ClttsTensor *y = args[0].data,
                      *x = args[1].kind == CLTTS_ARG_TENSOR && args[1].data ? args[1].data : y;
    gdouble elapsed = (gdouble) MAX (command->nanoseconds, 1);

    if (command->positions == 0)
      continue;
    (void) fprintf (file, "%5u %-20s %8d %8d %10.3f %6.2f %8.1f\n", i, command->launch.kernel,
        x->view.channels, y->view.channels, elapsed / 1e6, 100 * elapsed / (gdouble) total,
        command->launch.flops * (gdouble) command->positions / elapsed);
  }
  (void) fclose (file);
}

void
cltts_plan_report_times (ClttsPlan *self)
{
  for (guint i = 0; self->is_timed && i < self->commands->len; i++) {
    const ClttsCommand *command = &g_array_index (self->commands, ClttsCommand, i);

    if (command->launch.shape)
      cltts_tuning_report (self->weights->device->tuning, command->launch.shape,
          command->nanoseconds, command->positions);
  }
  write_profile (self);
}
