/* The interface between a checkpoint and the readers of its two formats. */
#pragma once

#include "src/formats/checkpoint.h"

#define CLTTS_MAX_RANK 8

/* A tensor as its file describes it. The offset and the strides count elements, not bytes. */
typedef struct {
  const guint8 *data;
  guint64 bytes;
  ClttsNumberType type;
  guint64 offset;
  guint rank;
  guint64 shape[CLTTS_MAX_RANK];
  guint64 strides[CLTTS_MAX_RANK];
} ClttsStoredTensor;

/* @names: the format's name for each ClttsNumberType. Returns: FALSE if @name is none of them */
gboolean cltts_stored_tensor_set_type (
    ClttsStoredTensor *self, const gchar *const names[], const gchar *name);
/* Returns: FALSE if @tensor reaches outside its data, or the tensors far exceed the file's size */
gboolean cltts_checkpoint_add (
    ClttsCheckpoint *self, const gchar *name, const ClttsStoredTensor *tensor);

/* These readers may fail without setting @error, which means that the file is damaged. */
gboolean cltts_safetensors_read (ClttsCheckpoint *self, GError **error);
gboolean cltts_torch_read (ClttsCheckpoint *self, GError **error);
