/* Kokoro behind the engine's hooks: finds a model's files, and opens it without its weights. */
#include "src/error.h"
#include "src/formats/file.h"
#include "src/formats/json.h"
#include "src/models/kokoro/kokoro-private.h"

/* A slot holds the history of a sentence that streams, which is about 1 MB. */
#define CPU_SLOTS 16
#define GPU_SLOTS 64

#define TOKENIZER "tokenizer.json"

static GStrv
list_files (const ClttsModelSpec *spec)
{
  g_autofree gchar *folder = NULL;
  g_autofree gchar *graph_path = NULL;
  GPtrArray *files = g_ptr_array_new ();

  cltts_kokoro_locate (spec->path, &folder, &graph_path);
  g_ptr_array_add (files, g_steal_pointer (&graph_path));
  g_ptr_array_add (files, g_build_filename (folder, TOKENIZER, NULL));
  g_ptr_array_add (files, g_build_filename (folder, CLTTS_KOKORO_STATISTICS_FILE, NULL));
  for (guint i = 0; cltts_kokoro_dictionary_files[i]; i++)
    g_ptr_array_add (files, g_build_filename (folder, cltts_kokoro_dictionary_files[i], NULL));
  /* Folders that share the other files by links may still have voices of their own. */
  g_ptr_array_add (files, g_strconcat (folder, G_DIR_SEPARATOR_S, NULL));
  g_ptr_array_add (files, NULL);
  return (GStrv) g_ptr_array_free (files, FALSE);
}

static void
free_model (ClttsModel *model)
{
  g_autofree ClttsKokoro *self = (ClttsKokoro *) model;

  cltts_kokoro_unload (model);
  cltts_kokoro_dictionaries_free (self->dictionaries);
  g_hash_table_unref (self->kept_voices);
  g_hash_table_unref (self->ids);
  g_free (self->graph_path);
  g_free (self->folder);
}

static gboolean
read_symbols (ClttsKokoro *self, GError **error)
{
  g_autofree gchar *path = g_build_filename (self->folder, TOKENIZER, NULL);
  g_autoptr (JsonNode) root = cltts_json_load (path, error);
  JsonObjectIter iter;
  const gchar *symbol;
  JsonNode *node;

  if (!root)
    return FALSE;
  if (!cltts_json_iterate (cltts_json_find (root, "model.vocab"), &iter))
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The file %s has no \"model.vocab\", so it is not Kokoro's. " CLTTS_FETCH_AGAIN, path);
  while (json_object_iter_next (&iter, &symbol, &node)) {
    gint64 id = cltts_json_int (node, -1);

    if (id < 0 || id >= self->sizes.n_symbols)
      return cltts_fail (error, CLTTS_ERROR_FORMAT,
          "The file %s gives \"%s\" an id that is not among the %u of %s. Use the files of one "
          "model.",
          path, symbol, self->sizes.n_symbols, self->graph_path);
    if (g_utf8_strlen (symbol, -1) == 1)
      g_hash_table_insert (
          self->ids, GUINT_TO_POINTER (g_utf8_get_char (symbol)), GUINT_TO_POINTER (id + 1));
  }
  if (g_hash_table_size (self->ids) > 0)
    return TRUE;
  return cltts_fail (
      error, CLTTS_ERROR_FORMAT, "The file %s has no symbols. " CLTTS_FETCH_AGAIN, path);
}

static ClttsModel *
open_model (const ClttsModelSpec *spec, GError **error)
{
  ClttsKokoro *self = g_new0 (ClttsKokoro, 1);
  g_autofree gchar *languages = NULL;

  self->parent = (ClttsModel){
    .family = &cltts_kokoro_family,
    .capabilities = CLTTS_MODEL_SPEAKS_WHOLE | CLTTS_MODEL_LANGUAGE_LETTERS,
    .sample_rate = CLTTS_KOKORO_SAMPLE_RATE,
    /* The time stretcher does better than the model's own speed setting. At a speed of 2 the model
     * swallows sounds, and Whisper misses 70% of the words, against 8% after stretching. At low
     * speeds the model misses the wanted length by up to 12%. */
    .min_speed = 1,
    .max_speed = 1,
    .alphabet = CLTTS_KOKORO_ALPHABET,
  };
  cltts_kokoro_locate (spec->path, &self->folder, &self->graph_path);
  self->ids = g_hash_table_new (NULL, NULL);
  self->dictionaries = cltts_kokoro_dictionaries_new (self->folder);
  self->kept_voices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  if (!cltts_kokoro_read_sizes (self->graph_path, &self->sizes, error) ||
      !read_symbols (self, error)) {
    free_model (&self->parent);
    return NULL;
  }
  languages = cltts_kokoro_list_languages (self);
  self->parent.languages = g_intern_string (languages);
  return &self->parent;
}

static guint
choose_slots (ClttsModel *model, const ClttsDeviceInfo *device)
{
  return device->is_cpu ? CPU_SLOTS : GPU_SLOTS;
}

const ClttsModelFamily cltts_kokoro_family = {
  .name = "Kokoro",
  .distribution = &cltts_kokoro_distribution,
  .open = open_model,
  .list_files = list_files,
  .free = free_model,
  .choose_slots = choose_slots,
  .list_voices = cltts_kokoro_list_voices,
  .find_voice = cltts_kokoro_find_voice,
  .open_voice = cltts_kokoro_open_voice,
  .prepare = cltts_kokoro_prepare,
  .load = cltts_kokoro_load,
  .unload = cltts_kokoro_unload,
  .admit = cltts_kokoro_admit,
  .step = cltts_kokoro_step,
  .release = cltts_kokoro_release,
  .list_slot_memory = cltts_kokoro_list_slot_memory,
};
