#include "opencl/plan/weights.h"

#include "opencl/base/macros.h"
#include "opencl/device/error.h"

typedef struct {
  ClttsBuffer *buffer;
  gfloat *values;
} Upload;

ClttsWeights *
cltts_weights_new (ClttsDevice *device, GCancellable *cancellable)
{
  ClttsWeights *self = g_new0 (ClttsWeights, 1);

  self->device = cltts_device_ref (device);
  self->feed = cltts_feed_new (device, cancellable);
  self->buffers = g_ptr_array_new_with_free_func ((GDestroyNotify) cltts_buffer_free);
  self->blocks = g_ptr_array_new_with_free_func (g_free);
  self->programs = g_hash_table_new (NULL, NULL);
  self->group_limits = g_hash_table_new (g_str_hash, g_str_equal);
  g_set_object (&self->cancellable, cancellable);
  return self;
}

ClttsWeights *
cltts_weights_new_beside (const ClttsWeights *other)
{
  ClttsWeights *self = cltts_weights_new (other->device, other->cancellable);

  g_hash_table_unref (self->group_limits);
  self->group_limits = g_hash_table_ref (other->group_limits);
  return self;
}

void
cltts_weights_free (ClttsWeights *self)
{
  cltts_feed_drain (self->feed, NULL);
  g_ptr_array_unref (self->buffers);
  g_ptr_array_unref (self->blocks);
  g_hash_table_unref (self->programs);
  g_hash_table_unref (self->group_limits);
  g_clear_object (&self->cancellable);
  cltts_feed_free (self->feed);
  cltts_device_unref (self->device);
  g_free (self);
}

guint
cltts_weights_get_group_limit (const ClttsWeights *self, const gchar *kernel)
{
  guint learned = GPOINTER_TO_UINT (g_hash_table_lookup (self->group_limits, kernel));

  return learned ? learned : self->device->info.max_group_size;
}

void
cltts_weights_lower_group_limit (ClttsWeights *self, const gchar *kernel, guint limit)
{
  limit = MIN (limit, cltts_weights_get_group_limit (self, kernel));
  g_hash_table_insert (self->group_limits, (gpointer) kernel, GUINT_TO_POINTER (limit));
}

void
cltts_weights_report (ClttsWeights *self, ClttsPhase phase, gdouble fraction)
{
  if (self->progress)
    self->progress ((phase + fraction) / 2, self->user_data);
}

gpointer
cltts_weights_alloc (ClttsWeights *self, gsize size)
{
  gpointer block = g_malloc0 (size);

  g_ptr_array_add (self->blocks, block);
  return block;
}

gfloat *
cltts_weights_stage (ClttsWeights *self, gsize count)
{
  gfloat *values;

  if (cltts_feed_failed (self->feed))
    return NULL;
  values = g_try_new0 (gfloat, count);
  if (!values) {
    CLTTS_FEED_FAIL (self->feed, CLTTS_CL_ERROR, CLTTS_CL_ERROR_MEMORY,
        "The host has no room for a tensor of %" G_GSIZE_FORMAT
        " values. Free some memory, or use a smaller model.",
        count);
  }
  return values;
}

static ClttsBuffer *
add_buffer (ClttsWeights *self, guint64 count)
{
  GError *error = NULL;
  ClttsBuffer *buffer;

  if (cltts_feed_failed (self->feed))
    return NULL;
  buffer = cltts_buffer_new (self->device, count * sizeof (gfloat), &error);
  if (buffer)
    g_ptr_array_add (self->buffers, buffer);
  else
    cltts_feed_fail (self->feed, error);
  return buffer;
}

static gboolean
upload_run (gpointer data, GError **error)
{
  Upload *upload = data;

  return cltts_buffer_write (upload->buffer, 0, upload->values, upload->buffer->size, error);
}

static void
upload_free (gpointer data)
{
  g_autofree Upload *upload = data;

  g_free (upload->values);
}

ClttsBuffer *
cltts_weights_upload (ClttsWeights *self, gfloat *values, gsize count)
{
  ClttsBuffer *buffer = add_buffer (self, count);

  if (buffer)
    cltts_feed_push (self->feed, upload_run, cltts_new (Upload, .buffer = buffer, .values = values),
        upload_free);
  else
    g_free (values);
  return buffer;
}

ClttsBuffer *
cltts_weights_upload_array (ClttsWeights *self, ClttsArray array, gfloat scale)
{
  gfloat *values = cltts_weights_stage (self, cltts_array_count (&array));

  if (!values)
    return NULL;
  cltts_array_copy (&array, scale, values);
  return cltts_weights_upload (self, values, cltts_array_count (&array));
}

ClttsBuffer *
cltts_weights_upload_pair (ClttsWeights *self, ClttsArray first, ClttsArray second)
{
  gsize count = cltts_array_count (&first) + cltts_array_count (&second);
  gfloat *values = cltts_weights_stage (self, count);

  if (!values)
    return NULL;
  cltts_array_copy (&first, 1, values);
  cltts_array_copy (&second, 1, values + cltts_array_count (&first));
  return cltts_weights_upload (self, values, count);
}

ClttsArray
cltts_weights_keep_on_host (ClttsWeights *self, ClttsArray array)
{
  gssize item = array.type == CLTTS_F32 ? 4 : 2, row = item * array.size[1];
  guint8 *copy =
      (guint8 *) cltts_weights_stage (self, (gsize) row * array.size[0] / sizeof (gfloat) + 1);

  if (!copy)
    return (ClttsArray){ 0 };
  g_ptr_array_add (self->blocks, copy);
  for (gssize i = 0; i < array.size[0]; i++) {
    gssize run = array.stride[1] == item ? row : item;

    for (gssize j = 0; j < row; j += run)
      memcpy (
          copy + i * row + j, array.data + i * array.stride[0] + j / item * array.stride[1], run);
  }
  return (ClttsArray){ .data = copy,
    .size = { array.size[0], array.size[1], 1 },
    .stride = { row, item },
    .type = array.type };
}

ClttsBuffer *
cltts_weights_reserve (ClttsWeights *self, guint64 count)
{
  ClttsBuffer *buffer = add_buffer (self, count);

  if (buffer)
    cltts_feed_push (self->feed, (ClttsFeedFunc) cltts_buffer_touch, buffer, NULL);
  return buffer;
}
