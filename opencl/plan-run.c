/* Binding, warming up and running a finished plan. */
#include "opencl/blast.h"
#include "opencl/counters.h"
#include "opencl/error.h"
#include "opencl/exit-guard.h"
#include "opencl/plan-private.h"
#include "opencl/scratch.h"

/* One use of the arena: some of a plan's commands over some rows. */
typedef struct {
  ClttsPlan *plan;
  const ClttsRow *rows;
  guint n_rows;
  ClttsCommand *only; /* to warm up, or NULL for all */
  ClttsBuffer *arena;
  cl_int status; /* the first failure sticks */
  gint64 launches, flops, bytes;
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
  const ClttsBuffer *buffer = run->arena;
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
  ClttsPlan *plan = run->plan;
  cl_uint index = 0;

  if (!command->kernel)
    command->kernel = cltts_program_new_kernel (command->program, error);
  if (!command->kernel)
    return FALSE;

  set_arg (run, command->kernel, &index, sizeof (cl_mem), &plan->rows->mem);
  set_arg (run, command->kernel, &index, sizeof (cl_mem),
      plan->history ? &plan->history->mem : &run->arena->mem);
  for (const ClttsArg *arg = command->launch.args; arg->kind; arg++) {
    if (arg->kind == CLTTS_ARG_TENSOR)
      set_tensor (run, command->kernel, &index, arg->data);
    else if (arg->kind == CLTTS_ARG_BUFFER)
      set_arg (
          run, command->kernel, &index, sizeof (cl_mem), &((const ClttsBuffer *) arg->data)->mem);
    else if (arg->kind == CLTTS_ARG_TALLIES)
      set_arg (run, command->kernel, &index, sizeof (cl_mem), &plan->tallies->mem);
    else
      set_arg (run, command->kernel, &index, arg->size, arg->data);
  }
  return cltts_device_check (
      cltts_plan_device (plan), run->status, "set a kernel's arguments", error);
}

static gboolean
bind_all (Run *run, GError **error)
{
  ClttsPlan *plan = run->plan;

  if (plan->bound_arena == run->arena->serial)
    return TRUE;
  plan->bound_arena = 0;
  if (run->only)
    return bind (run, run->only, error);

  for (guint i = 0; i < plan->commands->len; i++) {
    if (!bind (run, &g_array_index (plan->commands, ClttsCommand, i), error))
      return FALSE;
  }
  plan->bound_arena = run->arena->serial;
  return TRUE;
}

static gsize
most_positions (const Run *run, const ClttsTensor *tensor)
{
  gsize most = 0;

  for (guint i = 0; i < run->n_rows; i++)
    most = MAX (most, cltts_view_count (&tensor->view, &run->rows[i]));
  return most;
}

static gboolean
is_timed (const Run *run)
{
  return run->plan->is_timed && !run->only;
}

static void
mark_time (Run *run, cl_event *event)
{
  if (is_timed (run) && run->status == CL_SUCCESS)
    run->status =
        clEnqueueMarkerWithWaitList (cltts_plan_device (run->plan)->queue, 0, NULL, event);
}

static gboolean
enqueue_products (
    const Run *run, const ClttsProducts *products, const ClttsTensor *y, gsize positions)
{
  const ClttsStorage *result = y->storage;
  gsize inputs = products->window->view.channels, outputs = y->view.channels;
  gboolean ok = run->n_rows == 1 && !run->only;

  for (gsize tap = 0; ok && tap < products->taps; tap++) {
    ok = cltts_blast_multiply (cltts_plan_device (run->plan), positions, outputs, inputs,
        (ClttsMatrixRef){
            run->arena, products->window->storage->offset + tap * products->dilation * inputs },
        (ClttsMatrixRef){ products->weights, tap * inputs * outputs },
        (ClttsMatrixRef){ run->arena, result->offset });
  }
  return ok;
}

static void
enqueue (Run *run, ClttsCommand *command)
{
  const ClttsLaunch *launch = &command->launch;
  gsize positions = run->only ? 1 : most_positions (run, launch->args[0].data);
  gsize local[3] = { launch->group[0], launch->group[1], 1 };
  gsize global[3] = { launch->lanes, 0, launch->flat ? 1 : run->n_rows };

  if (positions == 0 || run->status != CL_SUCCESS)
    return;
  if (launch->products.window) {
    mark_time (run, &command->first_event);
    if (enqueue_products (run, &launch->products, launch->args[0].data, positions)) {
      mark_time (run, &command->last_event);
      return;
    }
    g_clear_pointer (&command->first_event, clReleaseEvent);
  }

  if (launch->flat)
    positions *= run->n_rows;

  global[1] = CLTTS_ROUND_UP (CLTTS_DIV_UP (positions, launch->tile), local[1]);
  if (launch->shares)
    global[1] = global[2] = 1;
  run->status = clEnqueueNDRangeKernel (cltts_plan_device (run->plan)->queue, command->kernel, 3,
      NULL, global, local, 0, NULL, is_timed (run) ? &command->first_event : NULL);
}

static void
enqueue_if_due (Run *run, ClttsCommand *command)
{
  const ClttsLaunch *launch = &command->launch;
  guint64 positions = 0;

  for (guint i = 0; i < run->n_rows; i++)
    positions +=
        cltts_view_count (&((const ClttsTensor *) launch->args[0].data)->view, &run->rows[i]);
  /* A flat launch covers the rows with no frames too. */
  if (launch->flat && positions > 0)
    positions = most_positions (run, launch->args[0].data) * run->n_rows;
  if (positions < MAX (launch->only.least, 1) ||
      (launch->only.most && positions > launch->only.most))
    return;

  enqueue (run, command);
  command->positions += positions;
  run->launches++;
  run->flops += (gint64) (launch->flops * (gdouble) positions);
  run->bytes += (gint64) launch->weight_bytes;
}

/* Copies the part of each tensor that the run holds, in one call a tensor. */
static void
transfer (Run *run, const GPtrArray *tensors, gboolean to_device)
{
  cl_command_queue queue = cltts_plan_device (run->plan)->queue;

  for (guint i = 0; i < tensors->len && run->status == CL_SUCCESS; i++) {
    const ClttsTensor *tensor = tensors->pdata[i];
    gsize used = most_positions (run, tensor) * tensor->view.stride;
    gsize size = ((gsize) (run->n_rows - 1) * tensor->view.row_stride + used) * sizeof (gfloat);
    gsize offset = tensor->storage->offset * sizeof (gfloat);

    if (used > 0 && to_device)
      run->status = clEnqueueWriteBuffer (
          queue, run->arena->mem, CL_FALSE, offset, size, tensor->storage->host, 0, NULL, NULL);
    else if (used > 0)
      run->status = clEnqueueReadBuffer (
          queue, run->arena->mem, CL_FALSE, offset, size, tensor->storage->host, 0, NULL, NULL);
  }
}

static gboolean
submit (Run *run, GError **error)
{
  ClttsPlan *plan = run->plan;
  ClttsDevice *device = cltts_plan_device (plan);
  cl_int finished;

  for (guint i = 0; i < run->n_rows; i++) {
    plan->host_rows[i] = run->rows[i];
    plan->host_rows[i].batch = run->only ? 0 : (gint) run->n_rows;
  }
  run->status = is_timed (run) ? cltts_device_record_times (device) : CL_SUCCESS;
  if (run->status == CL_SUCCESS)
    run->status = clEnqueueWriteBuffer (device->queue, plan->rows->mem, CL_FALSE, 0,
        run->n_rows * sizeof (ClttsRow), plan->host_rows, 0, NULL, NULL);
  /* Each launch leaves them zero, unless it fails. */
  if (plan->tallies && run->status == CL_SUCCESS)
    run->status = clEnqueueWriteBuffer (device->queue, plan->tallies->mem, CL_FALSE, 0,
        plan->tallies->size, plan->zero_tallies, 0, NULL, NULL);
  transfer (run, plan->inputs, TRUE);
  if (run->only)
    enqueue (run, run->only);
  for (guint i = 0; !run->only && i < plan->commands->len; i++)
    enqueue_if_due (run, &g_array_index (plan->commands, ClttsCommand, i));
  transfer (run, plan->outputs, FALSE);
  cltts_counter_add (CLTTS_COUNT_LAUNCHES, run->launches);
  cltts_counter_add (CLTTS_COUNT_FLOPS, run->flops);
  cltts_counter_add (CLTTS_COUNT_WEIGHT_BYTES, run->bytes);

  /* Also after a failure: the queue may still refer to the host's memory. */
  finished = clFinish (device->queue);
  if (is_timed (run))
    cltts_plan_collect_times (plan);
  return cltts_device_check (
      device, run->status != CL_SUCCESS ? run->status : finished, "run a step", error);
}

static gboolean
execute (gpointer data, GError **error)
{
  Run *run = data;
  ClttsScratch *scratch = cltts_plan_device (run->plan)->scratch;
  gboolean ok;

  if (!cltts_exit_guard_enter (error))
    return FALSE;
  run->arena = cltts_scratch_borrow (scratch, run->plan->arena_size, error);
  ok = run->arena && bind_all (run, error) && submit (run, error);
  if (ok)
    cltts_scratch_give_back (scratch, run->arena);
  else if (run->arena)
    cltts_scratch_drop (scratch, run->arena);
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
cltts_plan_run (ClttsPlan *self, const ClttsRow *rows, guint n_rows, GError **error)
{
  gboolean fits = n_rows > 0 && n_rows <= self->params.rows;

  for (guint i = 0; fits && i < n_rows; i++)
    fits = row_fits (&self->params, &rows[i]);
  if (!fits) {
    g_set_error (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_INVALID,
        "A step exceeds its plan of %u rows of %u frames.", self->params.rows, self->params.frames);
    return FALSE;
  }
  return execute (&(Run){ .plan = self, .rows = rows, .n_rows = n_rows }, error);
}

static gboolean
touch_history (gpointer history, GError **error)
{
  return cltts_buffer_touch (history, error);
}

/* Has the worker run @only, or everything, over a row with no frames. */
static gboolean
run_idle (ClttsPlan *self, ClttsCommand *only, GError **error)
{
  Run run = { .plan = self, .rows = &(ClttsRow){ 0 }, .n_rows = 1, .only = only };

  cltts_feed_push (self->weights->feed, execute, &run, NULL);
  return cltts_feed_drain (self->weights->feed, error);
}

gboolean
cltts_plan_run_once (ClttsPlan *self, GError **error)
{
  Run run = { .plan = self, .rows = &(ClttsRow){ .end = 1, .length = 1 }, .n_rows = 1 };

  cltts_feed_push (self->weights->feed, execute, &run, NULL);
  return cltts_feed_drain (self->weights->feed, error);
}

/* The first command of each program that was never launched. */
typedef struct {
  ClttsPlan *plan;
  ClttsCommand *command;
} Cold;

static void
find_cold (ClttsPlan *plan, GHashTable *seen, GArray *cold)
{
  for (guint i = 0; i < plan->commands->len; i++) {
    Cold entry = { plan, &g_array_index (plan->commands, ClttsCommand, i) };

    if (g_hash_table_add (seen, entry.command->program) &&
        !cltts_program_was_launched (entry.command->program))
      g_array_append_val (cold, entry);
  }
}

gboolean
cltts_plan_warm (ClttsPlan **plans, guint n_plans, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) cold = g_array_new (FALSE, FALSE, sizeof (Cold));
  ClttsWeights *weights = plans[0]->weights;

  for (guint i = 0; i < n_plans; i++)
    find_cold (plans[i], seen, cold);

  for (guint i = 0; i < cold->len; i++) {
    Cold entry = g_array_index (cold, Cold, i);

    if (!cltts_feed_drain (weights->feed, error) ||
        !cltts_program_build (entry.command->program, error) ||
        !run_idle (entry.plan, entry.command, error))
      return FALSE;
    cltts_program_set_launched (entry.command->program);
    cltts_weights_report (weights, CLTTS_PHASE_PROGRAMS, (i + 1.0) / cold->len);
  }

  for (guint i = 0; i < n_plans; i++) {
    if (plans[i]->history)
      cltts_feed_push (weights->feed, touch_history, plans[i]->history, NULL);
    if (!run_idle (plans[i], NULL, error))
      return FALSE;
  }
  return TRUE;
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
cltts_plan_output_view (ClttsPlan *self, guint index)
{
  return &((ClttsTensor *) self->outputs->pdata[index])->view;
}
