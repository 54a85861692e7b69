/* Checks the tensors that a checkpoint's reader has found, and makes views of them. */
#include "src/formats/checkpoint-private.h"

/* Tensors may share their data, but a small file must not stand for a huge model. */
#define MAX_SHARING 4

gboolean
cltts_stored_tensor_set_type (
    ClttsStoredTensor *self, const gchar *const names[], const gchar *name)
{
  for (self->type = CLTTS_F32; self->type <= CLTTS_F16; self->type++) {
    if (g_str_equal (name, names[self->type]))
      return TRUE;
  }
  return FALSE;
}

gboolean
cltts_checkpoint_add (ClttsCheckpoint *self, const gchar *name, const ClttsStoredTensor *tensor)
{
  guint64 item = tensor->type == CLTTS_F32 ? 4 : 2, available = tensor->bytes / item,
          last = tensor->offset, count = 1;
  ClttsArray array = { .size = { 1, 1, 1 }, .type = tensor->type };
  guint first = 0;

  while (tensor->rank - first > CLTTS_ARRAY_AXES && tensor->shape[first] == 1)
    first++;
  for (guint i = first; i < tensor->rank; i++) {
    guint64 reach;

    /* Skip an empty tensor, or one with too many axes: no model uses either. */
    if (tensor->shape[i] == 0 || tensor->rank - first > CLTTS_ARRAY_AXES)
      return TRUE;
    if (tensor->shape[i] > G_MAXINT32 || !g_uint64_checked_mul (&count, count, tensor->shape[i]) ||
        !g_uint64_checked_mul (&reach, tensor->shape[i] - 1, tensor->strides[i]) ||
        !g_uint64_checked_add (&last, last, reach))
      return FALSE;
    array.size[i - first] = tensor->shape[i];
    array.stride[i - first] = reach > 0 ? (gssize) (tensor->strides[i] * item) : 0;
  }
  if (last >= available || count > available)
    return FALSE;
  self->claimed += count * item;
  if (self->claimed / MAX_SHARING > self->file->size)
    return FALSE;

  array.data = tensor->data + tensor->offset * item;
  g_hash_table_insert (self->arrays, g_strdup (name), g_memdup2 (&array, sizeof (array)));
  return TRUE;
}
