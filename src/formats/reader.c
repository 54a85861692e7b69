#include "src/formats/reader.h"

#include "src/error.h"

ClttsReader
cltts_reader_for_checkpoint (ClttsWeights *weights, const ClttsCheckpoint *checkpoint)
{
  return (ClttsReader){ .weights = weights,
    .file = cltts_file_ref (checkpoint->file),
    .checkpoint = checkpoint,
    .names = g_string_chunk_new (4096) };
}

gboolean
cltts_reader_open_onnx (ClttsReader *self, const gchar *path, ClttsWeights *weights, GError **error)
{
  self->weights = weights;
  self->names = g_string_chunk_new (4096);
  self->file = cltts_file_open (path, error);
  self->onnx = self->file ? cltts_onnx_new (self->file, error) : NULL;
  return self->onnx != NULL;
}

void
cltts_reader_clear (ClttsReader *self)
{
  g_clear_pointer (&self->names, g_string_chunk_free);
  g_clear_pointer (&self->onnx, cltts_onnx_free);
  g_clear_pointer (&self->file, cltts_file_unref);
}

const gchar *
cltts_reader_name (ClttsReader *self, const gchar *format, ...)
{
  g_autofree gchar *name = NULL;
  va_list args;

  va_start (args, format);
  name = g_strdup_vprintf (format, args);
  va_end (args);
  return g_string_chunk_insert (self->names, name);
}

gboolean
cltts_reader_require (
    ClttsReader *self, gboolean condition, const gchar *tensor, const gchar *problem)
{
  if (!condition) {
    CLTTS_FEED_FAIL (self->weights->feed, CLTTS_ERROR, CLTTS_ERROR_FORMAT,
        "The file %s does not hold the model that it should: %s %s. " CLTTS_FETCH_AGAIN,
        self->file->path, tensor, problem);
  }
  return condition;
}

ClttsArray
cltts_reader_check (
    ClttsReader *self, ClttsArray array, const gchar *name, guint size0, guint size1, guint size2)
{
  guint wanted[] = { size0, size1, size2 };
  gboolean ok = cltts_reader_require (
      self, array.data != NULL, name, "is missing, or holds no floating-point numbers");

  for (guint i = 0; ok && i < CLTTS_ARRAY_AXES; i++) {
    if (wanted[i] != CLTTS_ANY && wanted[i] != array.size[i])
      ok = cltts_reader_require (self, FALSE, name,
          cltts_reader_name (self, "has %u on axis %u, not %u", array.size[i], i, wanted[i]));
  }
  return ok ? array : (ClttsArray){ 0 };
}

static ClttsArray
find (const ClttsReader *self, const gchar *name)
{
  return self->onnx ? cltts_onnx_get_array (self->onnx, name)
                    : cltts_checkpoint_get (self->checkpoint, name);
}

gboolean
cltts_reader_has (ClttsReader *self, const gchar *prefix, const gchar *suffix)
{
  return find (self, cltts_reader_name (self, "%s.%s", prefix, suffix)).data != NULL;
}

ClttsArray
cltts_reader_get (ClttsReader *self, const gchar *prefix, const gchar *suffix, guint size0,
    guint size1, guint size2)
{
  const gchar *name = cltts_reader_name (self, "%s.%s", prefix, suffix);

  return cltts_reader_check (self, find (self, name), name, size0, size1, size2);
}

guint
cltts_reader_count (ClttsReader *self, const gchar *prefix, guint first, guint step,
    const gchar *suffix, guint limit)
{
  guint n = 0;

  while (n <= limit &&
      cltts_reader_has (self, cltts_reader_name (self, "%s.%u", prefix, first + n * step), suffix))
    n++;
  cltts_reader_require (
      self, n > 0, cltts_reader_name (self, "%s.%u.%s", prefix, first, suffix), "is missing");
  return cltts_reader_require (self, n <= limit, prefix, "has too many layers") ? n : 0;
}

const ClttsConv *
cltts_reader_make_conv (ClttsReader *self, const ClttsConvSpec *spec)
{
  const ClttsConv *conv;

  /* A graph's layers may share a tensor, so a small crafted file could fill the memory. */
  self->n_weights += cltts_array_count (&spec->weight);
  cltts_reader_require (self, !self->onnx || self->n_weights <= self->file->size, "its layers",
      "repeat too many weights");
  /* Another part of the same tensor may have been packed and dropped already. */
  cltts_file_fetch_array (self->file, spec->weight);
  conv = cltts_conv_new (self->weights, spec);
  cltts_file_drop_array (self->file, spec->weight);
  return conv;
}

gboolean
cltts_reader_finish (ClttsReader *self, GError **error)
{
  gboolean is_uploaded = cltts_feed_drain (self->weights->feed, error);

  return cltts_file_check (self->file, error) && is_uploaded;
}
