/* Where VoxCPM's models are published, and what they look like on a disk. */
#include "src/models/distribution.h"
#include "src/formats/checkpoint.h"
#include "src/models/voxcpm/voxcpm.h"

#define KNOWN(id, codes) \
  { \
    .name = (id), .repository = (id), .summary = "clones; needs a GPU for real time", \
    .languages = (codes) \
  }

static const ClttsKnownModel known_models[] = {
  KNOWN ("openbmb/VoxCPM-0.5B", CLTTS_VOXCPM_1_LANGUAGES),
  KNOWN ("openbmb/VoxCPM1.5", CLTTS_VOXCPM_1_LANGUAGES),
  KNOWN ("openbmb/VoxCPM2", CLTTS_VOXCPM_2_LANGUAGES),
  { 0 },
};

static ClttsProbe
probe (const gchar *path)
{
  g_autofree gchar *config = g_build_filename (path, "config.json", NULL);

  if (!g_file_test (path, G_FILE_TEST_IS_DIR))
    return CLTTS_PROBE_NO;
  return g_file_test (config, G_FILE_TEST_EXISTS) ? CLTTS_PROBE_LIKELY : CLTTS_PROBE_POSSIBLE;
}

static gboolean
check_checkpoint (const gchar *path, GError **error)
{
  g_autoptr (ClttsCheckpoint) checkpoint = cltts_checkpoint_open (path, error);

  return checkpoint != NULL;
}

static void
list_published_files (GArray *files)
{
  static const ClttsPublishedFile all[] = {
    { .path = "config.json", .check = cltts_published_check_json },
    { .path = "tokenizer.json", .check = cltts_published_check_json },
    { .path = "model.safetensors", .other_path = "pytorch_model.bin", .check = check_checkpoint },
    { .path = "audiovae.safetensors", .other_path = "audiovae.pth", .check = check_checkpoint },
    /* We do not read these two, but the model's own runtime does. */
    { .path = "tokenizer_config.json", .check = cltts_published_check_json, .is_optional = TRUE },
    { .path = "special_tokens_map.json", .check = cltts_published_check_json, .is_optional = TRUE },
  };

  g_array_append_vals (files, all, G_N_ELEMENTS (all));
}

const ClttsDistribution cltts_voxcpm_distribution = {
  .author = "OpenBMB",
  .url = "https://huggingface.co/openbmb",
  .path_description = "a VoxCPM folder",
  .probe = probe,
  .known_models = known_models,
  .list_published_files = list_published_files,
};
