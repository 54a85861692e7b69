/* Checks the tensors that a model's loader asks for. An error names the file and the tensor. It is
 * kept in the feed of the weights, which then skip all later uploads. */
#pragma once

#include "opencl/ops/conv.h"
#include "src/formats/file.h"

#define CLTTS_ANY 0

typedef struct {
  ClttsWeights *weights;
  const gchar *file;
  GStringChunk *names;
} ClttsReader;

#define CLTTS_READER_INIT(weights, file) \
  { \
    (weights), (file), g_string_chunk_new (4096) \
  }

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

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsReader, cltts_reader_clear)

/* Packs and uploads @spec, and then frees the memory of its weight if that belongs to @file.
 * Returns: (transfer none) (nullable) */
const ClttsConv *cltts_reader_make_conv (
    ClttsReader *self, ClttsFile *file, const ClttsConvSpec *spec);
/* Waits for the uploads. Fails if the load has had an error, or if @file has changed meanwhile. */
gboolean cltts_reader_finish (ClttsReader *self, const ClttsFile *file, GError **error);
