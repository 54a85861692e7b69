/* Where Kokoro is published, and what it looks like on a disk. */
#include "src/models/distribution.h"
#include "src/formats/file.h"
#include "src/models/kokoro/kokoro-private.h"

#define GRAPH_FOLDER "onnx"
#define GRAPH "model.onnx"

/* This revision of the dictionaries is the one in misaki 0.9.4, with which Kokoro was released. */
#define DICTIONARY_REPOSITORY "datasets/hexgrad/misaki"
#define DICTIONARY_REVISION "b65a6b4398e053983b9c360f0682b720e362859d"

#define VOICES \
  "af_alloy af_aoede af_bella af_heart af_jessica af_kore af_nicole af_nova af_river af_sarah " \
  "af_sky am_adam am_echo am_eric am_fenrir am_liam am_michael am_onyx am_puck am_santa " \
  "bf_alice bf_emma bf_isabella bf_lily bm_daniel bm_fable bm_george bm_lewis " \
  "ef_dora em_alex em_santa ff_siwis hf_alpha hf_beta hm_omega hm_psi if_sara im_nicola " \
  "jf_alpha jf_gongitsune jf_nezumi jf_tebukuro jm_kumo pf_dora pm_alex pm_santa " \
  "zf_xiaobei zf_xiaoni zf_xiaoxiao zf_xiaoyi zm_yunjian zm_yunxi zm_yunxia zm_yunyang"

static const ClttsKnownModel known_models[] = {
  {
      .name = "kokoro",
      .repository = "onnx-community/Kokoro-82M-v1.0-ONNX",
      .origin = "hexgrad/Kokoro-82M",
      .languages = "en-US en-GB es fr-FR hi it pt-BR",
      .summary =
          "natural voices in English, Spanish, French, Hindi, Italian, Japanese, Mandarin and "
          "Portuguese, 366 MB",
  },
  { 0 },
};

static gboolean
has_file (const gchar *folder, const gchar *name)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

void
cltts_kokoro_locate (const gchar *path, gchar **folder, gchar **graph_path)
{
  g_autofree gchar *whole = g_canonicalize_filename (path, NULL);
  g_autofree gchar *parent = g_path_get_dirname (whole);

  if (g_file_test (path, G_FILE_TEST_IS_DIR)) {
    *folder = g_strdup (whole);
    *graph_path = cltts_file_choose (whole, GRAPH_FOLDER G_DIR_SEPARATOR_S GRAPH, GRAPH);
    return;
  }
  *folder = g_str_has_suffix (parent, G_DIR_SEPARATOR_S GRAPH_FOLDER) ? g_path_get_dirname (parent)
                                                                      : g_strdup (parent);
  *graph_path = g_steal_pointer (&whole);
}

/* A folder whose graph is missing is still ours, so that the error names the right file. */
static gboolean
is_kokoro_folder (const gchar *folder)
{
  return (has_file (folder, "tokenizer.json") &&
             (has_file (folder, GRAPH_FOLDER) || has_file (folder, GRAPH) ||
                 has_file (folder, "voices"))) ||
      has_file (folder, GRAPH_FOLDER G_DIR_SEPARATOR_S GRAPH) ||
      has_file (folder, "kokoro-v1_0.pth");
}

static ClttsProbe
probe (const gchar *path)
{
  g_autofree gchar *name = g_path_get_basename (path);
  g_autofree gchar *folder = NULL;
  g_autofree gchar *graph_path = NULL;

  if (g_file_test (path, G_FILE_TEST_IS_DIR)) {
    /* Another family's model may keep an export or voices beside its own weights. */
    if (has_file (path, "audiovae.pth") || has_file (path, "audiovae.safetensors"))
      return CLTTS_PROBE_NO;
    return is_kokoro_folder (path) ? CLTTS_PROBE_CERTAIN : CLTTS_PROBE_NO;
  }
  if (!g_str_has_suffix (path, ".onnx"))
    return CLTTS_PROBE_NO;
  cltts_kokoro_locate (path, &folder, &graph_path);
  return is_kokoro_folder (folder) || g_str_has_prefix (name, "kokoro") ? CLTTS_PROBE_LIKELY
                                                                        : CLTTS_PROBE_NO;
}

static gboolean
check_graph (const gchar *path, GError **error)
{
  ClttsKokoroSizes sizes;

  return cltts_kokoro_read_sizes (path, &sizes, error);
}

static void
list_published_files (GArray *files)
{
  static const ClttsPublishedFile model[] = {
    { .path = GRAPH_FOLDER "/" GRAPH, .check = check_graph },
    { .path = "tokenizer.json", .check = cltts_published_check_json },
    /* We do not read it, but the model's other runtimes do. */
    { .path = "config.json", .check = cltts_published_check_json, .is_optional = TRUE },
  };
  ClttsPublishedFile voice = {
    .is_optional = TRUE,
    .loss = "Those voices cannot be used, and Kokoro needs at least one to speak.",
  };
  ClttsPublishedFile dictionary = {
    .repository = DICTIONARY_REPOSITORY,
    .revision = DICTIONARY_REVISION,
    .check = cltts_published_check_json,
    .is_optional = TRUE,
    .loss = "English is then pronounced by espeak-ng alone, with a slight accent.",
  };
  g_auto (GStrv) names = g_strsplit (VOICES, " ", -1);

  g_array_append_vals (files, model, G_N_ELEMENTS (model));
  for (guint i = 0; names[i]; i++) {
    g_autofree gchar *path = g_strdup_printf ("voices/%s.bin", names[i]);

    voice.path = g_intern_string (path);
    g_array_append_val (files, voice);
  }
  for (guint i = 0; cltts_kokoro_dictionary_files[i]; i++) {
    dictionary.path = cltts_kokoro_dictionary_files[i];
    g_array_append_val (files, dictionary);
  }
}

const ClttsDistribution cltts_kokoro_distribution = {
  .author = "hexgrad",
  .url = "https://huggingface.co/hexgrad/Kokoro-82M",
  .path_description = "a Kokoro folder",
  .probe = probe,
  .known_models = known_models,
  .list_published_files = list_published_files,
};
