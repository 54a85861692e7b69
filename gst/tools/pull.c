/* `cltts pull`: a model is gathered in a hidden folder, and renamed when whole. */
#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "gst/tools/commands.h"
#include "gst/tools/hub.h"
#include "src/error.h"
#include "src/formats/checkpoint.h"
#include "src/models/store.h"

#define SUGGESTIONS 8

typedef struct {
  ClttsHub *hub;
  const gchar *repository;
  const gchar *name; /* of its folder in the store */
  GArray *files;     /* ClttsHubFile */
} Pull;

static gboolean
fail_with_errno (const gchar *action, const gchar *path, GError **error)
{
  gint code = errno;

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
      "Could not %s %s: %s. Set CLTTS_MODELS to a folder that you can write.", action, path,
      g_strerror (code));
  return FALSE;
}

static gchar *
local_path (const gchar *folder, const ClttsHubFile *file)
{
  g_autofree gchar *name = g_path_get_basename (file->path);

  return g_build_filename (folder, name, NULL);
}

static gboolean
is_whole (const Pull *pull, const gchar *folder)
{
  for (guint i = 0; i < pull->files->len; i++) {
    const ClttsHubFile *file = &g_array_index (pull->files, ClttsHubFile, i);
    g_autofree gchar *path = local_path (folder, file);

    if (!file->optional && !cltts_hub_verify (file, path))
      return FALSE;
  }
  return TRUE;
}

/* Mends a folder that is there already file by file, so that whatever else the
 * user keeps in it stays. */
static gboolean
publish (const gchar *staging, const gchar *folder, GError **error)
{
  g_autoptr (GDir) dir = NULL;
  g_autofree gchar *owner = g_path_get_dirname (folder);
  const gchar *name;

  g_mkdir_with_parents (owner, 0777);
  if (g_rename (staging, folder) == 0)
    return TRUE;
  dir = g_dir_open (staging, 0, error);
  while (dir && (name = g_dir_read_name (dir))) {
    g_autofree gchar *from = g_build_filename (staging, name, NULL);
    g_autofree gchar *to = g_build_filename (folder, name, NULL);

    if (g_rename (from, to) != 0)
      return fail_with_errno ("write", to, error);
  }
  g_rmdir (staging);
  return dir != NULL;
}

/* For a mirror that gives no checksums. A login page has a size too. */
static gboolean
check_readable (const gchar *path, GError **error)
{
  gboolean is_json = g_str_has_suffix (path, ".json");
  g_autoptr (JsonNode) json = is_json ? cltts_json_load (path, error) : NULL;
  g_autoptr (ClttsCheckpoint) checkpoint = is_json ? NULL : cltts_checkpoint_open (path, error);

  if (!json && !checkpoint)
    g_unlink (path);
  return json || checkpoint;
}

static gboolean
fetch (const Pull *pull, const gchar *staging, const gchar *folder, GError **error)
{
  if (is_whole (pull, folder))
    return TRUE;
  if (g_mkdir_with_parents (staging, 0777) != 0)
    return fail_with_errno ("create", staging, error);

  for (guint i = 0; i < pull->files->len; i++) {
    const ClttsHubFile *file = &g_array_index (pull->files, ClttsHubFile, i);
    g_autofree gchar *path = local_path (staging, file);

    if (!cltts_hub_download (pull->hub, pull->repository, file, path, error) ||
        (!file->digest && !check_readable (path, error)))
      return FALSE;
  }
  return cltts_store_write_manifest (staging, pull->repository, error) &&
      publish (staging, folder, error);
}

static gboolean
install (const Pull *pull, GError **error)
{
  g_autofree gchar *store = cltts_store_get_folder ();
  g_autofree gchar *folder = g_build_filename (store, pull->name, NULL);
  g_autofree gchar *partial = g_build_filename (store, ".partial", NULL);
  g_autofree gchar *staging = g_build_filename (partial, pull->name, NULL);
  gint lock =
      g_mkdir_with_parents (partial, 0777) == 0 ? g_open (partial, O_RDONLY | O_CLOEXEC, 0) : -1;
  gboolean ok;

  if (lock < 0)
    return fail_with_errno ("create", partial, error);
  if (flock (lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    g_printerr ("Waiting for another pull to finish\n");
    flock (lock, LOCK_EX);
  }
  ok = fetch (pull, staging, folder, error);
  g_close (lock, NULL);

  if (ok)
    g_print ("%s is installed in %s\n", pull->name, folder);
  return ok;
}

static gboolean
is_called (const gchar *key, JsonNode *voice, const gchar *name)
{
  JsonNode *aliases = cltts_json_member (voice, "aliases");

  for (guint i = 0; i < cltts_json_length (aliases); i++) {
    if (g_str_equal (cltts_json_string (cltts_json_element (aliases, i), ""), name))
      return TRUE;
  }
  return g_ascii_strcasecmp (key, name) == 0;
}

/* Returns: (transfer none): the voice's key in @index */
static const gchar *
find_voice (JsonNode *index, const gchar *name, GError **error)
{
  g_autoptr (GString) similar = g_string_new (NULL);
  g_autofree gchar *start = g_strndup (name, strcspn (name, "-"));
  guint n_similar = 0;
  JsonObjectIter iter;
  const gchar *key;
  JsonNode *voice;

  cltts_json_iterate (index, &iter);
  while (json_object_iter_next (&iter, &key, &voice)) {
    /* A key becomes a folder's name. */
    if (is_called (key, voice, name) && *key != '.' && !strchr (key, '/'))
      return key;
    if (*start && strstr (key, start) && n_similar++ < SUGGESTIONS)
      g_string_append_printf (similar, "%s%s", similar->len ? ", " : " Similar names: ", key);
  }
  cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "There is no voice \"%s\". `cltts voices` lists them.%s", name, similar->str);
  return NULL;
}

static gboolean
list_voice_files (JsonNode *voice, GArray *files, GError **error)
{
  JsonObjectIter iter;
  gboolean has_files = cltts_json_iterate (cltts_json_member (voice, "files"), &iter);
  const gchar *path;
  JsonNode *entry;

  while (has_files && json_object_iter_next (&iter, &path, &entry)) {
    gint64 size = cltts_json_int (cltts_json_member (entry, "size_bytes"), 0);
    ClttsHubFile file = { path, size, G_CHECKSUM_MD5,
      cltts_json_string (cltts_json_member (entry, "md5_digest"), NULL), !strstr (path, ".onnx") };

    has_files = size > 0 && file.digest;
    g_array_append_val (files, file);
  }
  return (has_files && files->len > 0) ||
      cltts_fail (error, CLTTS_ERROR_FORMAT,
          "The index of voices gives no sizes and checksums for this one. Check HF_ENDPOINT.");
}

static gboolean
pull_voice (ClttsHub *hub, const gchar *name, GError **error)
{
  g_autoptr (JsonNode) index = cltts_hub_read_voices (hub, error);
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (ClttsHubFile));
  const gchar *key = index ? find_voice (index, name, error) : NULL;

  return key && list_voice_files (cltts_json_member (index, key), files, error) &&
      install (&(Pull){ hub, CLTTS_PIPER_REPOSITORY, key, files }, error);
}

/* Of each row, the first file that the repository has. */
static const gchar *const voxcpm_files[][2] = {
  { "config.json" },
  { "tokenizer.json" },
  { "model.safetensors", "pytorch_model.bin" },
  { "audiovae.safetensors", "audiovae.pth" },
  /* Not needed here, but by the model's own runtime. */
  { "tokenizer_config.json" },
  { "special_tokens_map.json" },
};
#define VOXCPM_REQUIRED 4

static gboolean
pull_repository (ClttsHub *hub, const gchar *repository, GError **error)
{
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (ClttsHubFile));
  g_autoptr (GStringChunk) strings = g_string_chunk_new (256);

  for (guint i = 0; i < G_N_ELEMENTS (voxcpm_files); i++) {
    ClttsHubFile file = { voxcpm_files[i][0] };
    g_autoptr (GError) problem = NULL;

    cltts_hub_describe (hub, repository, &file, strings, &problem);
    if (g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) && voxcpm_files[i][1]) {
      g_clear_error (&problem);
      file.path = voxcpm_files[i][1];
      cltts_hub_describe (hub, repository, &file, strings, &problem);
    }
    if (!problem) {
      g_array_append_val (files, file);
    } else if (i < VOXCPM_REQUIRED) {
      g_propagate_error (error, g_steal_pointer (&problem));
      return FALSE;
    }
  }
  return install (&(Pull){ hub, repository, repository, files }, error);
}

gboolean
cltts_command_pull (GStrv *argv, GError **error)
{
  g_autoptr (ClttsHub) hub = NULL;

  if (!cltts_command_parse (argv, "[NAME...]", G_MAXUINT,
          "Downloads models by name: Piper voices, such as en_GB-cori-high, and "
          "openbmb/VoxCPM-0.5B,\n"
          "openbmb/VoxCPM1.5 or openbmb/VoxCPM2. With no name, " CLTTS_DEFAULT_MODEL ".\n"
          "They go to $CLTTS_MODELS, else to $XDG_DATA_HOME/cltts/models. HF_ENDPOINT names a "
          "mirror.\n\n"
          "  cltts pull en_GB-cori-high VoxCPM2",
          NULL, error))
    return FALSE;

  hub = cltts_hub_new ();
  if (!(*argv)[1])
    return pull_voice (hub, CLTTS_DEFAULT_MODEL, error);
  for (gchar **name = *argv + 1; *name; name++) {
    const gchar *full = cltts_store_expand_name (*name);

    if (!(cltts_store_is_repository (full) ? pull_repository : pull_voice) (hub, full, error))
      return FALSE;
  }
  return TRUE;
}
