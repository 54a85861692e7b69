/* Named tensors in a safetensors file or a torch ZIP file, as views into the
 * file. Nothing in a file is ever run. */
#pragma once

#include "src/formats/file.h"
#include "src/formats/json.h"

typedef struct {
  ClttsFile *file;
  /*< private >*/
  GHashTable *arrays; /* name to ClttsArray */
  guint64 claimed;    /* the bytes of all arrays together */
  JsonNode *header;   /* of a safetensors file */
} ClttsCheckpoint;

ClttsCheckpoint *cltts_checkpoint_open (const gchar *path, GError **error);
ClttsCheckpoint *cltts_checkpoint_new (ClttsFile *file, GError **error);
void cltts_checkpoint_free (ClttsCheckpoint *self);

/* Reads a tensor from the file. Its data is NULL if there is no f32, bf16 or f16 tensor @name. A
 * tensor of more than three axes loses its leading axes of size 1. In a torch file that holds one
 * bare tensor, the name is "". */
ClttsArray cltts_checkpoint_get (const ClttsCheckpoint *self, const gchar *name);
/* A string of a safetensors file's metadata. Returns: (nullable) */
const gchar *cltts_checkpoint_get_metadata (const ClttsCheckpoint *self, const gchar *key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsCheckpoint, cltts_checkpoint_free)
