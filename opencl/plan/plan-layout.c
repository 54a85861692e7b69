/* Finishes a plan: places the ring buffers that keep history, then the temporaries in the arena. */
#include "opencl/base/memory.h"
#include "opencl/device/error.h"
#include "opencl/plan/plan-private.h"

/* In floats: a whole number of cache lines and of the widest vectors. */
#define ALIGNMENT 32

/* One launch of carry.cl copies the last positions of up to this many tensors to their rings. */
#define MAX_CARRIED 8
/* Batching those copies keeps the tensors alive longer, up to this many floats for each row. */
#define MAX_DELAYED (1 << 18)

typedef struct {
  ClttsTensor *tensors[MAX_CARRIED];
  guint count;
  guint64 delayed;
} Carry;

static gboolean
uses (const ClttsCommand *command, const ClttsTensor *tensor)
{
  for (const ClttsArg *arg = command->launch.args; arg->kind; arg++) {
    if (arg->kind == CLTTS_ARG_TENSOR && arg->data == tensor)
      return TRUE;
  }
  return FALSE;
}

static void
launch_carry (ClttsPlan *self, Carry *carry)
{
  ClttsLaunch launch = { .kernel = "carry" };
  ClttsTensor *rings;

  if (carry->count == 0)
    return;
  rings = cltts_plan_alias (self, carry->tensors[0]);
  rings->view = (ClttsView){ 0 };
  launch.args[0] = (ClttsArg) CLTTS_TENSOR (rings);
  for (guint i = 0; i < MAX_CARRIED; i++)
    launch.args[1 + i] = (ClttsArg) CLTTS_TENSOR (carry->tensors[i]);
  for (guint i = 0; i < carry->count; i++) {
    rings->view.fixed += carry->tensors[i]->view.depth;
    launch.across = MAX (launch.across, (guint) carry->tensors[i]->view.channels);
  }
  cltts_plan_add_launch (self, &launch);
  *carry = (Carry){ 0 };
}

/* Inserts the launches of carry.cl. A ring is overwritten in place, so each follows its last
 * reader. */
static void
add_carries (ClttsPlan *self)
{
  gsize n_commands, n_tensors = self->tensors->len;
  g_autofree ClttsCommand *commands = g_array_steal (self->commands, &n_commands);
  g_autofree gsize *last_readers = g_new0 (gsize, n_tensors);
  Carry carry = { 0 };

  for (gsize t = 0; t < n_tensors; t++) {
    const ClttsTensor *tensor = self->tensors->pdata[t];

    for (gsize i = 0; tensor->view.depth > 0 && i < n_commands; i++)
      last_readers[t] = uses (&commands[i], tensor) ? i + 1 : last_readers[t];
  }
  for (gsize i = 0; i < n_commands; i++) {
    g_array_append_val (self->commands, commands[i]);
    for (gsize t = 0; t < n_tensors; t++) {
      if (last_readers[t] != i + 1)
        continue;
      carry.tensors[carry.count++] = self->tensors->pdata[t];
      carry.delayed += ((ClttsTensor *) self->tensors->pdata[t])->view.row_stride;
      if (carry.count == MAX_CARRIED)
        launch_carry (self, &carry);
    }
    if (carry.delayed > MAX_DELAYED || i + 1 == n_commands)
      launch_carry (self, &carry);
  }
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
    }
  }
  add_carries (self);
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
      storage->host = cltts_pages_new (storage->size * sizeof (gfloat));
    if (!storage->host)
      return cltts_cl_check (CL_OUT_OF_HOST_MEMORY, "hold a step's input and output", error);
  }
  return TRUE;
}

static gboolean
add_history (ClttsPlan *self, guint64 size, GError **error)
{
  if (size == 0)
    return TRUE;
  self->history = cltts_buffer_new (cltts_plan_device (self), size, error);
  return self->history != NULL;
}

static gboolean
add_tallies (ClttsPlan *self, GError **error)
{
  ClttsDevice *device = cltts_plan_device (self);

  if (!self->zero_tallies)
    return TRUE;
  self->tallies =
      cltts_buffer_new (device, device->info.compute_units * sizeof (ClttsTally), error);
  return self->tallies != NULL;
}

gboolean
cltts_plan_finish (ClttsPlan *self, GError **error)
{
  if (self->error)
    return cltts_fail_with (error, g_error_copy (self->error));
  if (!add_history (self, place_history (self) * self->params.slots * sizeof (gfloat), error))
    return FALSE;

  find_lifetimes (self);
  self->arena_size = place_temporaries (self) * sizeof (gfloat);
  self->host_rows = g_new (ClttsRow, self->params.rows);
  self->rows =
      cltts_buffer_new (cltts_plan_device (self), self->params.rows * sizeof (ClttsRow), error);
  return self->rows && add_tallies (self, error) && add_host_copies (self->inputs, error) &&
      add_host_copies (self->outputs, error);
}
