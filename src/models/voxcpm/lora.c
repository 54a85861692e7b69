#include "src/models/voxcpm/lora.h"

#include "opencl/ops/merge.h"
#include "src/error.h"
#include "src/formats/reader.h"

struct _ClttsVoxLora {
  JsonNode *root;
  JsonNode *config;
  ClttsCheckpoint *checkpoint;
  guint rank;
  gfloat scale;
  gboolean used;
};

GStrv
cltts_vox_lora_list_files (const gchar *folder)
{
  GStrv files = g_new0 (gchar *, 3);

  files[0] = g_build_filename (folder, "lora_config.json", NULL);
  files[1] = cltts_file_choose (folder, "lora_weights.safetensors", "lora_weights.ckpt");
  return files;
}

ClttsVoxLora *
cltts_vox_lora_open (const gchar *folder, GError **error)
{
  g_autoptr (ClttsVoxLora) self = g_new0 (ClttsVoxLora, 1);
  g_auto (GStrv) files = cltts_vox_lora_list_files (folder);
  gint64 rank;

  /* Only this file gives alpha, and VoxCPM's own tools disagree on its default. */
  if (!g_file_test (files[0], G_FILE_TEST_EXISTS)) {
    cltts_fail_setting (error, CLTTS_ERROR_NOT_FOUND, "lora",
        "The file %s is missing. Give a folder as VoxCPM's training saves it.", files[0]);
    return NULL;
  }
  self->root = cltts_json_load (files[0], error);
  self->config = cltts_json_member (self->root, "lora_config");
  rank = cltts_json_int (cltts_json_member (self->config, "r"), 8);
  if (!self->config || rank < 1 || rank > G_MAXINT) {
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The file %s has no valid \"lora_config\". Use the one that was saved with the weights.",
        files[0]);
    return NULL;
  }
  self->rank = rank;
  self->scale =
      (gfloat) (cltts_json_number (cltts_json_member (self->config, "alpha"), 16) / (gdouble) rank);
  self->checkpoint = cltts_checkpoint_open (files[1], error);
  return self->checkpoint ? g_steal_pointer (&self) : NULL;
}

void
cltts_vox_lora_free (ClttsVoxLora *self)
{
  g_clear_pointer (&self->checkpoint, cltts_checkpoint_free);
  g_clear_pointer (&self->root, json_node_unref);
  g_free (self);
}

static gboolean
is_listed (const ClttsVoxLora *self, const gchar *enable, const gchar *list, const gchar *name,
    gboolean by_default)
{
  JsonNode *targets = cltts_json_member (self->config, list);
  gboolean listed = !targets && by_default;

  for (guint i = 0; i < cltts_json_length (targets); i++)
    listed |= g_str_equal (cltts_json_string (cltts_json_element (targets, i), ""), name);
  return listed && cltts_json_boolean (cltts_json_member (self->config, enable), FALSE);
}

static gboolean
is_target (const ClttsVoxLora *self, const gchar *module)
{
  const gchar *dot = strrchr (module, '.');
  gboolean attention = strstr (module, ".self_attn.") != NULL;

  if (!dot)
    return is_listed (
        self, "enable_proj", "target_proj_modules", module, !g_str_has_prefix (module, "stop_"));
  if (g_str_has_prefix (module, "feat_decoder."))
    return is_listed (self, "enable_dit", "target_modules_dit", dot + 1, attention);
  return strstr (module, "_lm.") &&
      is_listed (self, "enable_lm", "target_modules_lm", dot + 1, attention);
}

gfloat *
cltts_vox_lora_merge (
    ClttsVoxLora *self, ClttsWeights *weights, const gchar *module, ClttsArray base)
{
  g_auto (ClttsReader) reader = cltts_reader_for_checkpoint (weights, self->checkpoint);
  ClttsArray down, up;

  if (!is_target (self, module) ||
      (!cltts_reader_has (&reader, module, "lora_A") &&
          !cltts_reader_has (&reader, module, "lora_B")))
    return NULL;
  self->used = TRUE;
  down = cltts_reader_get (&reader, module, "lora_A", self->rank, base.size[1], 1);
  up = cltts_reader_get (&reader, module, "lora_B", base.size[0], self->rank, 1);
  return cltts_merge_low_rank (weights, base, up, down, self->scale);
}

gboolean
cltts_vox_lora_check_used (const ClttsVoxLora *self, GError **error)
{
  if (!cltts_file_check (self->checkpoint->file, error))
    return FALSE;
  if (self->used)
    return TRUE;
  return cltts_fail_setting (error, CLTTS_ERROR_FORMAT, "lora",
      "The file %s changes nothing in this model. Give a LoRA that was trained for it.",
      self->checkpoint->file->path);
}
