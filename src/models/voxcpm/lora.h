/* A LoRA folder, to be folded into the weights as they load. */
#pragma once

#include "opencl/plan/weights.h"

typedef struct _ClttsVoxLora ClttsVoxLora;

/* Returns: (transfer full): the configuration's path, the weights', and NULL */
GStrv cltts_vox_lora_list_files (const gchar *folder);

ClttsVoxLora *cltts_vox_lora_open (const gchar *folder, GError **error);
void cltts_vox_lora_free (ClttsVoxLora *self);

/* Returns: (transfer full) (nullable): @base + (alpha / r) B A in row-major floats, or NULL if the
 * LoRA does not change @module. An error is kept in the feed of @weights. */
gfloat *cltts_vox_lora_merge (
    ClttsVoxLora *self, ClttsWeights *weights, const gchar *module, ClttsArray base);
/* Fails if nothing was merged. */
gboolean cltts_vox_lora_check_used (const ClttsVoxLora *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsVoxLora, cltts_vox_lora_free)
