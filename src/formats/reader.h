/* Finds and checks the tensors that a model's loader asks for. An error names the file and the
 * tensor. It is kept in the feed of the weights, which then skip all later uploads. */
#pragma once

#include "opencl/ops/conv.h"
#include "src/formats/checkpoint.h"
#include "src/formats/onnx.h"

#define CLTTS_ANY 0

typedef struct {
  ClttsWeights *weights;
  ClttsFile *file;
  /* The tensors are in one of these two. */
  const ClttsCheckpoint *checkpoint;
  ClttsOnnx *onnx;
  /*< private >*/
  GStringChunk *names;
  gsize n_weights; /* of the convolutions so far */
} ClttsReader;

/* @checkpoint must outlive the reader. */
ClttsReader cltts_reader_for_checkpoint (ClttsWeights *weights, const ClttsCheckpoint *checkpoint);
/* Opens an ONNX file. @self starts as zeros. @weights: (nullable) if nothing is to be checked */
gboolean cltts_reader_open_onnx (
    ClttsReader *self, const gchar *path, ClttsWeights *weights, GError **error);
void cltts_reader_clear (ClttsReader *self);

/* Formats a tensor's name. Returns: (transfer none): valid as long as the reader */
const gchar *cltts_reader_name (ClttsReader *self, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

/* Fails the load unless @condition holds. @problem follows the name @tensor in the message, as in
 * "is missing". Returns: @condition */
gboolean cltts_reader_require (
    ClttsReader *self, gboolean condition, const gchar *tensor, const gchar *problem);
/* Checks the shape of @array. A size may be CLTTS_ANY. Returns: @array, or one with NULL data */
ClttsArray cltts_reader_check (
    ClttsReader *self, ClttsArray array, const gchar *name, guint size0, guint size1, guint size2);

/* In these three, a tensor is called @prefix.@suffix. */
gboolean cltts_reader_has (ClttsReader *self, const gchar *prefix, const gchar *suffix);
/* Reads a tensor, and checks it as cltts_reader_check() does. */
ClttsArray cltts_reader_get (ClttsReader *self, const gchar *prefix, const gchar *suffix,
    guint size0, guint size1, guint size2);
/* Counts the layers @prefix.N, for N = @first, @first + @step, and so on. Fails the load if there
 * are none, or more than @limit. */
guint cltts_reader_count (ClttsReader *self, const gchar *prefix, guint first, guint step,
    const gchar *suffix, guint limit);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsReader, cltts_reader_clear)

/* Packs and uploads @spec, and then frees the memory of its weight if that belongs to the file.
 * Returns: (transfer none) (nullable) */
const ClttsConv *cltts_reader_make_conv (ClttsReader *self, const ClttsConvSpec *spec);
/* Waits for the uploads. Fails if the load has had an error, or the file has changed meanwhile. */
gboolean cltts_reader_finish (ClttsReader *self, GError **error);
