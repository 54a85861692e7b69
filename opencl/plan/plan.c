/* Records a plan: its tensors and its launches. */
#include "opencl/base/macros.h"
#include "opencl/base/memory.h"
#include "opencl/device/error.h"
#include "opencl/device/tuning.h"
#include "opencl/plan/plan-private.h"

/* A light op's work-group on a GPU. On a CPU an item is a vector already. */
#define GPU_GROUP 64
#define GPU_ACROSS 16

static void
storage_free (gpointer data)
{
  g_autofree ClttsStorage *storage = data;

  cltts_pages_free (storage->host, storage->size * sizeof (gfloat));
}

static void
command_clear (gpointer data)
{
  ClttsCommand *command = data;

  g_clear_pointer (&command->kernel, clReleaseKernel);
  for (guint i = 0; i < CLTTS_MAX_ARGS; i++) {
    if (command->launch.args[i].kind == CLTTS_ARG_VALUE)
      g_free ((gpointer) command->launch.args[i].data);
  }
}

ClttsPlan *
cltts_plan_new (ClttsWeights *weights, const ClttsPlanParams *params)
{
  ClttsPlan *self = g_new0 (ClttsPlan, 1);

  self->weights = weights;
  self->params = *params;
  self->profile_path = g_strdup (g_getenv ("CLTTS_PROFILE"));
  self->is_timed = self->profile_path || cltts_tuning_is_on_trial (weights->device->tuning);
  self->storages = g_ptr_array_new_with_free_func (storage_free);
  self->tensors = g_ptr_array_new_with_free_func (g_free);
  self->inputs = g_ptr_array_new ();
  self->outputs = g_ptr_array_new ();
  self->commands = cltts_owning_array_new (sizeof (ClttsCommand), command_clear);
  return self;
}

void
cltts_plan_free (ClttsPlan *self)
{
  cltts_plan_report_times (self);
  g_free (self->profile_path);
  g_array_unref (self->commands);
  g_ptr_array_unref (self->inputs);
  g_ptr_array_unref (self->outputs);
  g_ptr_array_unref (self->tensors);
  g_ptr_array_unref (self->storages);
  g_clear_pointer (&self->rows, cltts_buffer_free);
  g_clear_pointer (&self->tallies, cltts_buffer_free);
  g_free (self->zero_tallies);
  g_clear_pointer (&self->history, cltts_buffer_free);
  g_free (self->host_rows);
  g_clear_error (&self->error);
  g_free (self);
}

ClttsDevice *
cltts_plan_device (ClttsPlan *self)
{
  return self->weights->device;
}

guint
cltts_plan_get_group_limit (ClttsPlan *self, const gchar *kernel)
{
  return cltts_weights_get_group_limit (self->weights, kernel);
}

guint
cltts_plan_get_team (ClttsPlan *self, const gchar *kernel)
{
  if (cltts_plan_device (self)->kernels == CLTTS_KERNELS_CPU)
    return 1;
  return MIN (GPU_GROUP, cltts_plan_get_group_limit (self, kernel));
}

guint
cltts_plan_light_tile (ClttsPlan *self)
{
  return cltts_plan_device (self)->kernels == CLTTS_KERNELS_CPU ? 4 : 1;
}

const ClttsPlanParams *
cltts_plan_params (ClttsPlan *self)
{
  return &self->params;
}

gboolean
cltts_plan_streams (const ClttsPlan *self)
{
  return self->params.slots > 0;
}

ClttsBuffer *
cltts_plan_get_history (ClttsPlan *self)
{
  return self->history;
}

gboolean
cltts_plan_expect (ClttsPlan *self, gboolean condition, const gchar *what)
{
  if (!condition && !self->error)
    cltts_cl_fail (&self->error, CLTTS_CL_ERROR_INVALID,
        "The model's shapes do not agree: expected %s.", what);
  return self->error == NULL;
}

gboolean
cltts_plan_expect_whole (ClttsPlan *self)
{
  return cltts_plan_expect (self, self->params.slots == 0, "whole sequences for this op");
}

ClttsTensor *
cltts_plan_alias (ClttsPlan *self, const ClttsTensor *tensor)
{
  ClttsTensor *alias = g_memdup2 (tensor, sizeof (*tensor));

  alias->view.depth = 0;
  alias->moments = NULL;
  g_ptr_array_add (self->tensors, alias);
  return alias;
}

static ClttsTensor *
add_tensor (ClttsPlan *self, ClttsView view, ClttsBuffer *buffer, guint64 size)
{
  ClttsStorage *storage = cltts_new (
      ClttsStorage, .buffer = buffer, .size = size, .first_use = G_MAXINT, .last_use = -1);

  g_ptr_array_add (self->storages, storage);
  view.stride = view.channels;
  return cltts_plan_alias (self, &(ClttsTensor){ .view = view, .storage = storage });
}

ClttsTensor *
cltts_plan_temporary (ClttsPlan *self, const ClttsView *like, guint channels)
{
  guint64 row = ((guint64) self->params.frames * like->rate + like->fixed) * channels;
  ClttsView view = { .row_stride = row,
    .channels = (gint) channels,
    .rate = like->rate,
    .lag = like->lag,
    .tail = like->tail,
    .fixed = like->fixed };

  cltts_plan_expect (self, row > 0 && row <= G_MAXINT32, "a tensor of 1 to 2^31 values a row");
  return add_tensor (self, view, NULL, row * self->params.rows);
}

void
cltts_plan_add_moments (ClttsPlan *self, ClttsTensor *x, guint span)
{
  guint64 positions = (guint64) self->params.frames * x->view.rate + x->view.fixed;
  const ClttsView spans = { .fixed = (gint) CLTTS_DIV_UP (positions, span) };

  cltts_plan_expect_whole (self);
  x->moments = cltts_plan_temporary (self, &spans, 2 * x->view.channels);
  x->moments_span = (gint) span;
}

void
cltts_plan_lengthen (ClttsPlan *self, ClttsView *axis, gint positions)
{
  if (self->params.slots > 0)
    axis->tail += positions;
  else
    axis->fixed += positions;
}

static ClttsTensor *
add_input (ClttsPlan *self, const ClttsView *axis, guint channels)
{
  ClttsTensor *tensor = cltts_plan_temporary (self, axis, channels);

  tensor->storage->first_use = -1;
  g_ptr_array_add (self->inputs, tensor);
  return tensor;
}

ClttsTensor *
cltts_plan_input (ClttsPlan *self, guint channels, guint fixed)
{
  return add_input (self, &(ClttsView){ .rate = !fixed, .fixed = (gint) fixed }, channels);
}

ClttsTensor *
cltts_plan_input_at_rate (ClttsPlan *self, guint channels, guint rate, guint extra)
{
  ClttsView axis = { .rate = (gint) rate };

  cltts_plan_lengthen (self, &axis, (gint) extra);
  return add_input (self, &axis, channels);
}

void
cltts_plan_output (ClttsPlan *self, ClttsTensor *tensor)
{
  cltts_plan_expect (self,
      !tensor->storage->buffer && !tensor->view.lead &&
          tensor->view.stride == tensor->view.channels,
      "a whole temporary as an output");
  tensor->storage->last_use = G_MAXINT;
  g_ptr_array_add (self->outputs, tensor);
}

ClttsTensor *
cltts_plan_constant (ClttsPlan *self, ClttsBuffer *buffer, guint positions, guint channels)
{
  cltts_plan_expect (self,
      buffer && (guint64) positions * channels * sizeof (gfloat) <= buffer->size,
      "a buffer that holds its tensor");
  return add_tensor (
      self, (ClttsView){ .channels = (gint) channels, .fixed = (gint) positions }, buffer, 0);
}

ClttsTensor *
cltts_plan_per_slot (ClttsPlan *self, ClttsBuffer *buffer, guint positions, guint channels)
{
  ClttsTensor *tensor = cltts_plan_constant (self, buffer, positions, channels);

  tensor->view.by_slot = TRUE;
  tensor->view.row_stride = positions * channels;
  return tensor;
}

ClttsTensor *
cltts_plan_slice (ClttsPlan *self, ClttsTensor *tensor, guint first, guint channels)
{
  ClttsTensor *slice;

  if (!tensor)
    return NULL;
  cltts_plan_expect (
      self, first + channels <= (guint) tensor->view.channels, "a slice within its tensor");
  slice = cltts_plan_alias (self, tensor);
  slice->view.offset += first;
  slice->view.channels = (gint) channels;
  return slice;
}

ClttsTensor *
cltts_plan_span (ClttsPlan *self, ClttsTensor *tensor, guint first, guint positions)
{
  ClttsTensor *span = cltts_plan_alias (self, tensor);

  cltts_plan_expect (
      self, first + positions <= (guint) tensor->view.fixed, "a span within its tensor");
  span->view.offset += first * span->view.stride;
  span->view.fixed = (gint) positions;
  return span;
}

ClttsTensor *
cltts_plan_reshape (ClttsPlan *self, ClttsTensor *tensor, guint channels)
{
  ClttsTensor *reshaped = cltts_plan_alias (self, tensor);
  ClttsView *view = &reshaped->view;
  gint values = view->rate * view->channels;

  cltts_plan_expect (self,
      view->stride == view->channels && view->lag == 0 && values > 0 && values % channels == 0 &&
          (view->fixed + view->tail) * view->channels % channels == 0,
      "whole positions in a frame");
  view->rate = values / (gint) channels;
  view->fixed = view->fixed * view->channels / (gint) channels;
  view->tail = view->tail * view->channels / (gint) channels;
  view->stride = view->channels = (gint) channels;
  return reshaped;
}

ClttsTensor *
cltts_plan_retime (ClttsPlan *self, ClttsTensor *tensor)
{
  ClttsTensor *retimed = cltts_plan_alias (self, tensor);
  ClttsView *view = &retimed->view;
  gint frames = (gint) self->params.frames;

  cltts_plan_expect (self, view->lag == 0 && view->rate * frames + view->fixed == frames,
      "a position for each frame");
  view->rate = !view->rate;
  view->fixed = view->rate ? 0 : frames;
  return retimed;
}

void
cltts_plan_reads (ClttsPlan *self, const ClttsTensor *y, ClttsTensor *x, guint back)
{
  if (!x)
    return;
  cltts_plan_expect (self,
      x->view.rate == y->view.rate && x->view.fixed == y->view.fixed && x->view.lag <= y->view.lag,
      "operands on one time axis");
  if (self->params.slots > 0 && x->view.rate > 0)
    x->view.depth = MAX (x->view.depth, y->view.lag - x->view.lag + (gint) back);
}

void
cltts_plan_add_launch (ClttsPlan *self, const ClttsLaunch *launch)
{
  ClttsDevice *device = cltts_plan_device (self);
  ClttsCommand command = { .launch = *launch };
  ClttsLaunch *own = &command.launch;
  g_autofree gchar *defines = NULL;

  if (self->error)
    return;

  if (!own->group[0] && device->kernels == CLTTS_KERNELS_GPU) {
    guint items = cltts_plan_get_team (self, own->kernel);

    own->group[0] = own->across ? MIN (GPU_ACROSS, items) : 1;
    own->group[1] = items / own->group[0];
    own->lanes = MAX (own->lanes, CLTTS_DIV_UP (own->across, device->vector_width));
  }
  if (own->shares) {
    own->lanes = device->info.compute_units;
    if (!self->zero_tallies)
      self->zero_tallies = g_new0 (ClttsTally, own->lanes);
  }
  own->group[0] = MAX (own->group[0], 1);
  own->group[1] = MAX (own->group[1], 1);
  own->lanes = CLTTS_ROUND_UP (MAX (own->lanes, 1), own->group[0]);
  own->tile = MAX (own->tile, 1);
  own->defines = NULL;
  for (guint i = 0; i < CLTTS_MAX_ARGS; i++) {
    if (own->args[i].kind == CLTTS_ARG_VALUE)
      own->args[i].data = g_memdup2 (own->args[i].data, own->args[i].size);
    if (own->args[i].kind == CLTTS_ARG_BUFFER && own->args[i].data && !own->weight_bytes)
      own->weight_bytes = ((const ClttsBuffer *) own->args[i].data)->size;
  }

  defines = g_strdup_printf ("-DACROSS=%u -DGROUP=%u %s", own->group[0], own->group[1],
      launch->defines ? launch->defines : "");
  command.program = cltts_programs_get (device->programs, launch->kernel, defines);
  g_array_append_val (self->commands, command);
}
