/* Finishing a plan: history for the tensors that need it, then the arena. */
#include "opencl/error.h"
#include "opencl/plan-private.h"

/* In floats: a whole number of cache lines and of the widest vectors. */
#define ALIGNMENT 32

static gboolean
uses (const ClttsCommand *command, const ClttsTensor *tensor)
{
  for (const ClttsArg *arg = command->launch.args; arg->kind; arg++) {
    if (arg->kind == CLTTS_ARG_TENSOR && arg->data == tensor)
      return TRUE;
  }
  return FALSE;
}

/* The ring is overwritten in place, so the save follows the last reader. */
static void
add_carry (ClttsPlan *self, ClttsTensor *tensor)
{
  guint place = self->commands->len;
  ClttsCommand *commands;
  ClttsCommand carry;

  while (place > 0 && !uses (&g_array_index (self->commands, ClttsCommand, place - 1), tensor))
    place--;
  cltts_plan_add_launch (self,
      &(ClttsLaunch){ .kernel = "carry",
          .max_positions = tensor->view.depth,
          .args = { CLTTS_TENSOR (tensor) } });

  commands = &g_array_index (self->commands, ClttsCommand, 0);
  carry = commands[self->commands->len - 1];
  memmove (
      commands + place + 1, commands + place, (self->commands->len - 1 - place) * sizeof (carry));
  commands[place] = carry;
}

/* Returns: the floats of history in one slot */
static guint64
place_history (ClttsPlan *self)
{
  guint64 size = 0;

  for (guint i = 0; i < self->tensors->len; i++) {
    ClttsTensor *tensor = self->tensors->pdata[i];

    if (tensor->view.depth > 0) {
      tensor->view.ring_offset = size;
      size += CLTTS_ROUND_UP ((guint64) tensor->view.depth * tensor->view.channels, ALIGNMENT);
      add_carry (self, tensor);
    }
  }
  for (guint i = 0; i < self->tensors->len; i++)
    ((ClttsTensor *) self->tensors->pdata[i])->view.ring_stride = size;
  return size;
}

static void
find_lifetimes (ClttsPlan *self)
{
  for (gint i = 0; i < (gint) self->commands->len; i++) {
    const ClttsTensor *window =
        g_array_index (self->commands, ClttsCommand, i).launch.products.window;

    if (window)
      window->storage->last_use = i;
    for (const ClttsArg *arg = g_array_index (self->commands, ClttsCommand, i).launch.args;
         arg->kind; arg++) {
      const ClttsTensor *tensor = arg->data;

      if (arg->kind == CLTTS_ARG_TENSOR && tensor) {
        tensor->storage->first_use = MIN (tensor->storage->first_use, i);
        tensor->storage->last_use = MAX (tensor->storage->last_use, i);
      }
    }
  }
}

static gint
larger_first (gconstpointer one, gconstpointer other)
{
  const ClttsStorage *a = *(ClttsStorage *const *) one, *b = *(ClttsStorage *const *) other;

  return (a->size < b->size) - (a->size > b->size);
}

static gint
lower_first (gconstpointer one, gconstpointer other)
{
  const ClttsStorage *a = one, *b = other;

  return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Gives each temporary the lowest offset that is free for all of its life.
 * Returns: the arena's size in floats */
static guint64
place_temporaries (ClttsPlan *self)
{
  g_autoptr (GSList) placed = NULL;
  guint64 size = ALIGNMENT;

  g_ptr_array_sort (self->storages, larger_first);
  for (guint i = 0; i < self->storages->len; i++) {
    ClttsStorage *storage = self->storages->pdata[i];

    if (storage->buffer)
      continue;
    for (GSList *link = placed; link; link = link->next) {
      const ClttsStorage *other = link->data;

      if (other->last_use < storage->first_use || other->first_use > storage->last_use)
        continue;
      if (storage->offset + storage->size <= other->offset)
        break;
      storage->offset =
          MAX (storage->offset, CLTTS_ROUND_UP (other->offset + other->size, ALIGNMENT));
    }
    placed = g_slist_insert_sorted (placed, storage, lower_first);
    size = MAX (size, storage->offset + storage->size);
  }
  return size;
}

static gboolean
add_host_copies (GPtrArray *tensors, GError **error)
{
  for (guint i = 0; i < tensors->len; i++) {
    ClttsStorage *storage = ((ClttsTensor *) tensors->pdata[i])->storage;

    if (!storage->host)
      storage->host = g_try_new0 (gfloat, storage->size);
    if (!storage->host)
      return cltts_cl_check (CL_OUT_OF_HOST_MEMORY, "hold a step's input and output", error);
  }
  return TRUE;
}

static gboolean
add_history (ClttsPlan *self, guint64 size, GError **error)
{
  ClttsBuffer **home = self->params.shared_history ? self->params.shared_history : &self->history;

  if (size > 0 && !*home)
    *home = cltts_buffer_new (cltts_plan_device (self), size, error);
  self->history = *home;
  if (self->history && self->history->size != size) {
    g_set_error (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_INVALID,
        "Two plans with one history record different convolutions.");
    return FALSE;
  }
  return size == 0 || self->history;
}

gboolean
cltts_plan_finish (ClttsPlan *self, GError **error)
{
  if (self->error) {
    g_propagate_error (error, g_error_copy (self->error));
    return FALSE;
  }
  if (!add_history (self, place_history (self) * self->params.slots * sizeof (gfloat), error))
    return FALSE;

  find_lifetimes (self);
  self->arena_size = place_temporaries (self) * sizeof (gfloat);
  self->host_rows = g_new (ClttsRow, self->params.rows);
  self->rows =
      cltts_buffer_new (cltts_plan_device (self), self->params.rows * sizeof (ClttsRow), error);
  return self->rows && add_host_copies (self->inputs, error) &&
      add_host_copies (self->outputs, error);
}
