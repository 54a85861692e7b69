/* Where Piper's voices are published, and what they look like on a disk. */
#include "src/models/distribution.h"
#include "src/error.h"
#include "src/models/piper/config.h"
#include "src/models/piper/piper.h"
#include "src/phonemes/espeak.h"

#define REPOSITORY "rhasspy/piper-voices"

static ClttsProbe
probe (const gchar *path)
{
  g_autofree gchar *config = g_strconcat (path, ".json", NULL);

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return CLTTS_PROBE_NO;
  if (g_file_test (config, G_FILE_TEST_EXISTS) || g_str_has_suffix (path, ".onnx.json"))
    return CLTTS_PROBE_CERTAIN;
  return CLTTS_PROBE_POSSIBLE;
}

/* en_US-amy-low lies in en/en_US/amy/low. */
static gchar *
locate (const gchar *name)
{
  g_auto (GStrv) parts = g_strsplit (name, "-", -1);
  g_autofree gchar *language = g_strndup (name, strcspn (name, "_-"));

  if (g_strv_length (parts) != 3)
    return NULL;
  return g_build_filename (language, parts[0], parts[1], parts[2], NULL);
}

/* The index does not tell a voice's kind of phonemes, but its configuration does. */
static gboolean
check_support (const gchar *path, GError **error)
{
  g_autoptr (ClttsPiperConfig) config = cltts_piper_config_load (path, error);

  if (!config)
    return FALSE;
  if (!config->espeak_voice || cltts_espeak_check_voice (config->espeak_voice, NULL))
    return TRUE;
  /* Every espeak-ng has English. Its own advice on another voice is for one that is installed. */
  return cltts_espeak_check_voice ("en", error) &&
      cltts_fail (error, CLTTS_ERROR_SETTINGS,
          "It needs espeak-ng's voice \"%s\", which this version lacks. Install a newer "
          "espeak-ng, or choose another voice.",
          config->espeak_voice);
}

/* It adds none unless the index gives the size and the digest of each.
 * Returns: their size in all */
static guint64
read_files (JsonNode *voice, GArray *files)
{
  JsonObjectIter iter;
  guint64 bytes = 0;
  const gchar *path;
  JsonNode *entry;

  if (!cltts_json_iterate (cltts_json_member (voice, "files"), &iter))
    return 0;
  while (json_object_iter_next (&iter, &path, &entry)) {
    g_autofree gchar *name = g_path_get_basename (path);
    ClttsPublishedFile file = {
      .path = g_intern_string (path),
      .local_path = g_intern_string (name),
      .size = MAX (cltts_json_int (cltts_json_member (entry, "size_bytes"), 0), 0),
      .digest_type = G_CHECKSUM_MD5,
      .digest = g_intern_string (cltts_json_string (cltts_json_member (entry, "md5_digest"), NULL)),
      .check_support = g_str_has_suffix (path, ".onnx.json") ? check_support : NULL,
      .is_optional = !strstr (path, ".onnx"),
    };

    if (file.size == 0 || !file.digest) {
      g_array_set_size (files, 0);
      return 0;
    }
    g_array_insert_val (files, file.check_support ? 0 : files->len, file);
    bytes += file.size;
  }
  return bytes;
}

static ClttsPublication *
read_voice (const gchar *name, JsonNode *voice)
{
  ClttsPublication *publication = cltts_publication_new (name, REPOSITORY);
  JsonNode *aliases = cltts_json_member (voice, "aliases");
  gint64 n_speakers = cltts_json_int (cltts_json_member (voice, "num_speakers"), 1);
  g_autofree gchar *language = g_strndup (name, strcspn (name, "-"));
  g_autofree gchar *size = g_format_size (read_files (voice, publication->files));
  g_autoptr (GString) summary =
      g_string_new (cltts_json_string (cltts_json_find (voice, "language.name_english"), "Piper"));

  g_string_append_printf (summary, ", %s", size);
  if (n_speakers > 1)
    g_string_append_printf (summary, ", %" G_GINT64_FORMAT " speakers", n_speakers);
  publication->languages = g_intern_string (g_strdelimit (language, "_", '-'));
  publication->summary = g_intern_string (summary->str);
  for (guint i = 0; i < cltts_json_length (aliases); i++) {
    const gchar *alias = cltts_json_string (cltts_json_element (aliases, i), "");

    g_ptr_array_add (publication->aliases, (gpointer) g_intern_string (alias));
  }
  return publication;
}

static void
read_index (JsonNode *index, GPtrArray *publications)
{
  g_autoptr (GList) names = json_object_get_members (json_node_get_object (index));

  names = g_list_sort (names, (GCompareFunc) g_strcmp0);
  for (GList *link = names; link; link = link->next) {
    const gchar *name = link->data;

    /* The name becomes that of a folder in the store. */
    if (*name != '.' && !strchr (name, '/'))
      g_ptr_array_add (publications, read_voice (name, cltts_json_member (index, name)));
  }
}

static const ClttsCollection collection = {
  .repository = REPOSITORY,
  .index_path = "voices.json",
  .suffix = ".onnx",
  .name_pattern = "^[a-z]{2,3}_[A-Z]{2}-.+-[a-z_]+$",
  .recommended =
      "en_US-ljspeech-medium en_GB-cori-high ar_JO-kareem-medium ca_ES-upc_ona-medium "
      "cs_CZ-jirka-medium cy_GB-gwryw_gogleddol-medium da_DK-talesyntese-medium "
      "de_DE-thorsten-medium el_GR-rapunzelina-low es_ES-davefx-medium es_MX-claude-high "
      "fa_IR-amir-medium fi_FI-harri-medium fr_FR-siwis-medium hu_HU-anna-medium "
      "is_IS-salka-medium it_IT-paola-medium ka_GE-natia-medium kk_KZ-issai-high "
      "lv_LV-aivars-medium ne_NP-google-medium nl_NL-mls-medium no_NO-talesyntese-medium "
      "pl_PL-gosia-medium pt_BR-faber-medium ro_RO-mihai-medium ru_RU-irina-medium "
      "sk_SK-lili-medium sl_SI-artur-medium sv_SE-nst-medium sw_CD-lanfrica-medium "
      "tr_TR-dfki-medium uk_UA-ukrainian_tts-medium vi_VN-vais1000-medium zh_CN-huayan-medium",
  .locate = locate,
  .read_index = read_index,
};

const ClttsDistribution cltts_piper_distribution = {
  .author = "Rhasspy",
  .url = "https://huggingface.co/" REPOSITORY,
  .path_description = "a Piper .onnx file",
  .probe = probe,
  .collection = &collection,
};
