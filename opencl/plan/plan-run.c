/* Binding and running a finished plan. */
#include "opencl/base/counters.h"
#include "opencl/device/blast.h"
#include "opencl/device/error.h"
#include "opencl/device/exit-guard.h"
#include "opencl/device/scratch.h"
#include "opencl/plan/plan-private.h"

/* A submission while it is being enqueued. */
typedef struct {
  const ClttsSubmission *work;
  cl_int status; /* the first failure sticks */
  gint64 launches, flops, integer_flops, bytes;
} Run;

static void
set_arg (Run *run, cl_kernel kernel, cl_uint *index, gsize size, gconstpointer value)
{
  if (run->status == CL_SUCCESS)
    run->status = clSetKernelArg (kernel, (*index)++, size, value);
}

static void
set_tensor (Run *run, cl_kernel kernel, cl_uint *index, const ClttsTensor *tensor)
{
  const ClttsBuffer *buffer = run->work->arena;
  ClttsView view = { 0 };

  if (tensor) {
    view = tensor->view;
    view.offset += tensor->storage->offset;
    if (tensor->storage->buffer)
      buffer = tensor->storage->buffer;
  }
  set_arg (run, kernel, index, sizeof (cl_mem), &buffer->mem);
  set_arg (run, kernel, index, sizeof (view), &view);
}

static gboolean
bind (Run *run, ClttsCommand *command, GError **error)
{
  ClttsPlan *plan = run->work->plan;
  cl_uint index = 0;

  if (command->bound_arena == run->work->arena->serial)
    return TRUE;
  if (!command->kernel)
    command->kernel = cltts_program_new_kernel (command->program, error);
  if (!command->kernel)
    return FALSE;

  set_arg (run, command->kernel, &index, sizeof (cl_mem), &plan->rows->mem);
  set_arg (run, command->kernel, &index, sizeof (cl_mem),
      plan->history ? &plan->history->mem : &run->work->arena->mem);
  for (const ClttsArg *arg = command->launch.args; arg->kind; arg++) {
    if (arg->kind == CLTTS_ARG_TENSOR)
      set_tensor (run, command->kernel, &index, arg->data);
    else if (arg->kind == CLTTS_ARG_BUFFER)
      set_arg (run, command->kernel, &index, sizeof (cl_mem),
          &(arg->data ? (const ClttsBuffer *) arg->data : run->work->arena)->mem);
    else if (arg->kind == CLTTS_ARG_TALLIES)
      set_arg (run, command->kernel, &index, sizeof (cl_mem), &plan->tallies->mem);
    else
      set_arg (run, command->kernel, &index, arg->size, arg->data);
  }
  command->bound_arena = run->status == CL_SUCCESS ? run->work->arena->serial : 0;
  return cltts_device_check (
      cltts_plan_device (plan), run->status, "set a kernel's arguments", error);
}

static gsize
most_positions (const ClttsRow *rows, guint n_rows, const ClttsTensor *tensor)
{
  gsize most = 0;

  for (guint i = 0; i < n_rows; i++)
    most = MAX (most, cltts_view_count (&tensor->view, &rows[i]));
  return most;
}

static gboolean
is_timed (const Run *run)
{
  return run->work->plan->is_timed && !run->work->is_warm_up;
}

static void
mark_time (Run *run, cl_event *event)
{
  if (is_timed (run) && run->status == CL_SUCCESS)
    run->status =
        clEnqueueMarkerWithWaitList (cltts_plan_device (run->work->plan)->queue, 0, NULL, event);
}

static gboolean
enqueue_products (
    const Run *run, const ClttsProducts *products, const ClttsTensor *y, gsize positions)
{
  const ClttsStorage *result = y->storage;
  gsize inputs = products->window->view.channels, outputs = y->view.channels;
  gboolean ok = run->work->n_rows == 1 && !run->work->is_warm_up;

  for (gsize tap = 0; ok && tap < products->taps; tap++) {
    ok = cltts_blast_multiply (cltts_plan_device (run->work->plan), positions, outputs, inputs,
        (ClttsMatrixRef){ .buffer = run->work->arena,
            .offset = products->window->storage->offset + tap * products->dilation * inputs },
        (ClttsMatrixRef){ .buffer = products->weights, .offset = tap * inputs * outputs },
        (ClttsMatrixRef){ .buffer = run->work->arena, .offset = result->offset });
  }
  return ok;
}

/* Enqueues the work-groups of axis 1 one after another. */
static void
enqueue_in_sequence (Run *run, ClttsCommand *command, gsize first, const gsize *global)
{
  const gsize local[3] = { command->launch.group[0], 1, 1 }, one[3] = { global[0], 1, global[2] };

  mark_time (run, &command->first_event);
  for (gsize tile = first; tile < first + global[1] && run->status == CL_SUCCESS; tile++)
    run->status = clEnqueueNDRangeKernel (cltts_plan_device (run->work->plan)->queue,
        command->kernel, 3, tile ? (gsize[]){ 0, tile, 0 } : NULL, one, local, 0, NULL, NULL);
  mark_time (run, &command->last_event);
}

static void
enqueue (Run *run, ClttsCommand *command)
{
  const ClttsSubmission *work = run->work;
  const ClttsLaunch *launch = &command->launch;
  gsize positions =
      work->is_warm_up ? 1 : most_positions (work->rows, work->n_rows, launch->args[0].data);
  gsize local[3] = { launch->group[0], launch->group[1], 1 };
  gsize global[3] = { launch->lanes, 1, 1 };
  gsize offset[3] = { 0 };

  if (run->status != CL_SUCCESS)
    return;
  if (launch->products.window) {
    mark_time (run, &command->first_event);
    if (enqueue_products (run, &launch->products, launch->args[0].data, positions)) {
      mark_time (run, &command->last_event);
      return;
    }
    g_clear_pointer (&command->first_event, clReleaseEvent);
  }

  if (!launch->shares) {
    gsize parts = MAX (work->parts, 1);
    gsize groups =
        CLTTS_DIV_UP (positions * (launch->flat ? work->n_rows : 1), launch->tile * local[1]);

    offset[1] = groups * work->part / parts * local[1];
    global[1] = groups * (work->part + 1) / parts * local[1] - offset[1];
    global[2] = launch->flat ? 1 : work->n_rows;
  }
  if (launch->is_sequential && global[1] > 1)
    enqueue_in_sequence (run, command, offset[1], global);
  else if (global[1] > 0)
    run->status = clEnqueueNDRangeKernel (cltts_plan_device (work->plan)->queue, command->kernel, 3,
        offset[1] ? offset : NULL, global, local, 0, NULL,
        is_timed (run) ? &command->first_event : NULL);
}

guint64
cltts_command_count_positions (const ClttsCommand *command, const ClttsRow *rows, guint n_rows)
{
  const ClttsLaunch *launch = &command->launch;
  const ClttsTensor *result = launch->args[0].data;
  guint64 positions = 0;

  for (guint i = 0; i < n_rows; i++)
    positions += cltts_view_count (&result->view, &rows[i]);
  /* A flat launch covers the rows with no frames too. */
  if (launch->flat)
    positions = most_positions (rows, n_rows, result) * n_rows;
  if (positions < launch->only.least || (launch->only.most && positions > launch->only.most))
    return 0;
  return positions;
}

static void
enqueue_and_count (Run *run, ClttsCommand *command)
{
  guint64 positions = cltts_command_count_positions (command, run->work->rows, run->work->n_rows);

  if (positions > 0 || run->work->is_warm_up)
    enqueue (run, command);
  if (positions == 0 || run->work->part > 0)
    return;
  command->positions += positions;
  run->launches++;
  run->flops += (gint64) (command->launch.flops * (gdouble) positions);
  if (command->launch.has_integers)
    run->integer_flops += (gint64) (command->launch.flops * (gdouble) positions);
  run->bytes += (gint64) command->launch.weight_bytes;
}

/* Copies the part of each tensor that the run holds, in one call a tensor. */
static void
transfer (Run *run, const GPtrArray *tensors, gboolean to_device)
{
  cl_command_queue queue = cltts_plan_device (run->work->plan)->queue;

  for (guint i = 0; i < tensors->len && run->status == CL_SUCCESS; i++) {
    const ClttsTensor *tensor = tensors->pdata[i];
    gsize used = most_positions (run->work->rows, run->work->n_rows, tensor) * tensor->view.stride;
    gsize size =
        ((gsize) (run->work->n_rows - 1) * tensor->view.row_stride + used) * sizeof (gfloat);
    gsize offset = tensor->storage->offset * sizeof (gfloat);

    if (used > 0 && to_device)
      run->status = clEnqueueWriteBuffer (queue, run->work->arena->mem, CL_FALSE, offset, size,
          tensor->storage->host, 0, NULL, NULL);
    else if (used > 0)
      run->status = clEnqueueReadBuffer (queue, run->work->arena->mem, CL_FALSE, offset, size,
          tensor->storage->host, 0, NULL, NULL);
  }
}

static void
write_rows (Run *run)
{
  const ClttsSubmission *work = run->work;
  ClttsPlan *plan = work->plan;
  cl_command_queue queue = cltts_plan_device (plan)->queue;

  for (guint i = 0; i < work->n_rows; i++) {
    plan->host_rows[i] = work->rows[i];
    plan->host_rows[i].batch = work->is_warm_up ? 0 : (gint) work->n_rows;
    plan->host_rows[i].part = (gint) work->part;
    plan->host_rows[i].parts = (gint) MAX (work->parts, 1);
  }
  if (run->status == CL_SUCCESS)
    run->status = clEnqueueWriteBuffer (queue, plan->rows->mem, CL_FALSE, 0,
        work->n_rows * sizeof (ClttsRow), plan->host_rows, 0, NULL, NULL);
  /* Each launch leaves the tallies at zero, unless it fails. */
  if (plan->tallies && run->status == CL_SUCCESS)
    run->status = clEnqueueWriteBuffer (queue, plan->tallies->mem, CL_FALSE, 0, plan->tallies->size,
        plan->zero_tallies, 0, NULL, NULL);
}

static gboolean
submit (Run *run, GError **error)
{
  const ClttsSubmission *work = run->work;
  ClttsPlan *plan = work->plan;
  ClttsDevice *device = cltts_plan_device (plan);
  cl_int finished;

  for (guint i = work->first; i < work->end; i++) {
    if (!bind (run, &g_array_index (plan->commands, ClttsCommand, i), error))
      return FALSE;
  }
  run->status = is_timed (run) ? cltts_device_record_times (device) : CL_SUCCESS;
  write_rows (run);
  if (work->writes_inputs)
    transfer (run, plan->inputs, TRUE);
  for (guint i = work->first; i < work->end; i++)
    enqueue_and_count (run, &g_array_index (plan->commands, ClttsCommand, i));
  if (work->reads_outputs)
    transfer (run, plan->outputs, FALSE);
  cltts_counter_add (CLTTS_COUNT_LAUNCHES, run->launches);
  cltts_counter_add (CLTTS_COUNT_FLOPS, run->flops);
  cltts_counter_add (CLTTS_COUNT_INTEGER_FLOPS, run->integer_flops);
  cltts_counter_add (CLTTS_COUNT_WEIGHT_BYTES, run->bytes);

  /* Also after a failure: the queue may still refer to the host's memory. */
  finished = cltts_device_finish (device);
  if (is_timed (run))
    cltts_plan_collect_times (plan);
  if (run->status == CL_SUCCESS)
    run->status = finished;
  if (work->is_warm_up)
    run->status = cltts_cl_status_of_allocation (run->status);
  return cltts_device_check (device, run->status, "run a step", error);
}

gboolean
cltts_plan_submit (const ClttsSubmission *submission, GError **error)
{
  gboolean ok;

  if (!cltts_exit_guard_enter (error))
    return FALSE;
  ok = submit (&(Run){ .work = submission }, error);
  cltts_exit_guard_leave ();
  return ok;
}

gboolean
cltts_plan_submit_borrowing (const ClttsSubmission *submission, GError **error)
{
  ClttsScratch *scratch = cltts_plan_device (submission->plan)->scratch;
  ClttsSubmission work = *submission;
  gboolean ok;

  if (!cltts_exit_guard_enter (error))
    return FALSE;
  work.arena = cltts_scratch_borrow (scratch, work.plan->arena_size, error);
  ok = work.arena && submit (&(Run){ .work = &work }, error);
  if (ok)
    cltts_scratch_give_back (scratch, work.arena);
  else if (work.arena)
    cltts_scratch_drop (work.arena);
  cltts_exit_guard_leave ();
  return ok;
}

static gboolean
row_fits (const ClttsPlanParams *params, const ClttsRow *row)
{
  if (row->slot < 0 || row->start < 0 || row->end < row->start ||
      (guint) (row->end - row->start) > params->frames)
    return FALSE;
  return params->slots > 0 ? (guint) row->slot < params->slots : row->start == 0;
}

gboolean
cltts_plan_check_rows (const ClttsPlan *self, const ClttsRow *rows, guint n_rows, GError **error)
{
  gboolean fits = n_rows > 0 && n_rows <= self->params.rows;

  for (guint i = 0; fits && i < n_rows; i++)
    fits = row_fits (&self->params, &rows[i]);
  if (!fits)
    cltts_cl_fail (error, CLTTS_CL_ERROR_INVALID,
        "A step exceeds its plan of %u rows of %u frames.", self->params.rows, self->params.frames);
  return fits;
}

gboolean
cltts_plan_run (ClttsPlan *self, const ClttsRow *rows, guint n_rows, GError **error)
{
  const ClttsSubmission all = {
    .plan = self,
    .rows = rows,
    .n_rows = n_rows,
    .end = self->commands->len,
    .writes_inputs = TRUE,
    .reads_outputs = TRUE,
  };

  return cltts_plan_check_rows (self, rows, n_rows, error) &&
      cltts_plan_submit_borrowing (&all, error);
}

static gfloat *
host_row (const ClttsTensor *tensor, guint row)
{
  return tensor->storage->host + (gsize) row * tensor->view.row_stride;
}

gfloat *
cltts_plan_input_data (ClttsPlan *self, guint index, guint row)
{
  return host_row (self->inputs->pdata[index], row);
}

const gfloat *
cltts_plan_output_data (ClttsPlan *self, guint index, guint row)
{
  return host_row (self->outputs->pdata[index], row);
}

const ClttsView *
cltts_plan_input_view (ClttsPlan *self, guint index)
{
  return &((ClttsTensor *) self->inputs->pdata[index])->view;
}

const ClttsView *
cltts_plan_output_view (ClttsPlan *self, guint index)
{
  return &((ClttsTensor *) self->outputs->pdata[index])->view;
}
