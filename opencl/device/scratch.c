#include "opencl/device/scratch.h"

#include "opencl/base/counters.h"
#include "opencl/base/macros.h"

struct _ClttsScratch {
  ClttsDevice *device;
  GMutex lock;        /* guards all below */
  GPtrArray *idle;    /* ClttsBuffer, smallest first */
  GHashTable *limits; /* each holder's limit, as a guint64 */
  guint64 limit;
  guint64 idle_bytes;
};

void
cltts_scratch_drop (ClttsBuffer *buffer)
{
  cltts_counter_add (CLTTS_COUNT_SCRATCH_BYTES, -(gint64) buffer->size);
  cltts_buffer_free (buffer);
}

static ClttsBuffer *
take_idle (ClttsScratch *self, guint index)
{
  ClttsBuffer *buffer = g_ptr_array_steal_index (self->idle, index);

  self->idle_bytes -= buffer->size;
  return buffer;
}

/* The index of the first idle buffer that holds @size, or the count. */
static guint
first_fit (ClttsScratch *self, guint64 size)
{
  guint i = 0;

  while (i < self->idle->len && ((ClttsBuffer *) self->idle->pdata[i])->size < size)
    i++;
  return i;
}

static void
trim (ClttsScratch *self, guint64 limit)
{
  while (self->idle_bytes > limit)
    cltts_scratch_drop (take_idle (self, self->idle->len - 1));
}

static void
update_limit (ClttsScratch *self)
{
  GHashTableIter iter;
  gpointer wanted;

  self->limit = g_hash_table_size (self->limits) > 0 ? 0 : CLTTS_SCRATCH_AUTOMATIC;
  g_hash_table_iter_init (&iter, self->limits);
  while (g_hash_table_iter_next (&iter, NULL, &wanted))
    self->limit = MAX (self->limit, *(guint64 *) wanted);
  trim (self, self->limit);
}

ClttsScratch *
cltts_scratch_new (ClttsDevice *device)
{
  ClttsScratch *self = g_new0 (ClttsScratch, 1);

  self->device = device;
  self->idle = g_ptr_array_new ();
  self->limits = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->limit = CLTTS_SCRATCH_AUTOMATIC;
  g_mutex_init (&self->lock);
  return self;
}

void
cltts_scratch_free (ClttsScratch *self)
{
  trim (self, 0);
  g_ptr_array_unref (self->idle);
  g_hash_table_unref (self->limits);
  g_mutex_clear (&self->lock);
  g_free (self);
}

ClttsBuffer *
cltts_scratch_borrow (ClttsScratch *self, guint64 size, GError **error)
{
  ClttsBuffer *buffer = NULL;
  guint fit;

  g_mutex_lock (&self->lock);
  fit = first_fit (self, size);
  if (fit < self->idle->len)
    buffer = take_idle (self, fit);
  else if (fit > 0)
    cltts_scratch_drop (take_idle (self, fit - 1));
  g_mutex_unlock (&self->lock);

  if (buffer)
    return buffer;
  buffer = cltts_buffer_new (self->device, size, error);
  if (buffer)
    cltts_counter_add (CLTTS_COUNT_SCRATCH_BYTES, (gint64) size);
  return buffer;
}

void
cltts_scratch_give_back (ClttsScratch *self, ClttsBuffer *buffer)
{
  CLTTS_LOCKED (&self->lock);

  self->idle_bytes += buffer->size;
  g_ptr_array_insert (self->idle, (gint) first_fit (self, buffer->size), buffer);
  trim (self, self->limit);
}

void
cltts_scratch_set_limit (ClttsScratch *self, gconstpointer holder, guint64 limit)
{
  CLTTS_LOCKED (&self->lock);

  g_hash_table_insert (self->limits, (gpointer) holder, g_memdup2 (&limit, sizeof (limit)));
  update_limit (self);
}

void
cltts_scratch_unset_limit (ClttsScratch *self, gconstpointer holder)
{
  CLTTS_LOCKED (&self->lock);

  g_hash_table_remove (self->limits, holder);
  update_limit (self);
  trim (self, 0);
}

void
cltts_scratch_clear (ClttsScratch *self)
{
  CLTTS_LOCKED (&self->lock);

  trim (self, 0);
}
