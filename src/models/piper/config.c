#include "src/models/piper/config.h"

#include "src/error.h"
#include "src/formats/file.h"
#include "src/text/core/language-code.h"

/* Indices travel to the device as floats. */
#define MAX_INDEX (1 << 24)
#define NAMES_SHOWN 8
#define MAX_SPEAKERS 65536
#define MAX_IDS_OF_A_PHONEME 16
#define MAX_CLUSTERS 1024

static gboolean
refuse (const ClttsPiperConfig *self, const gchar *member, GError **error)
{
  return cltts_fail (error, CLTTS_ERROR_FORMAT,
      "The file %s has no valid \"%s\", so it is not a Piper voice's "
      "configuration. " CLTTS_FETCH_AGAIN,
      self->path, member);
}

static gboolean
read_number (const ClttsPiperConfig *self, const gchar *member, gdouble fallback, gdouble lowest,
    gdouble highest, gfloat *value, GError **error)
{
  JsonNode *node = cltts_json_find (self->root, member);
  gdouble number = node ? cltts_json_number (node, -1) : fallback;

  if (!(number >= lowest && number <= highest))
    return refuse (self, member, error);
  *value = (gfloat) number;
  return TRUE;
}

static gboolean
read_numbers (ClttsPiperConfig *self, GError **error)
{
  gfloat rate = 0, speakers = 0;
  gboolean ok = read_number (self, "audio.sample_rate", -1, 1000, 384000, &rate, error) &&
      read_number (self, "num_speakers", 1, 0, MAX_SPEAKERS, &speakers, error) &&
      read_number (self, "inference.noise_scale", 0.667, 0, 100, &self->noise_scale, error) &&
      read_number (self, "inference.length_scale", 1, 0.01, 16, &self->length_scale, error) &&
      read_number (self, "inference.noise_w", 0.8, 0, 100, &self->duration_noise_scale, error);

  self->sample_rate = (guint) rate;
  self->n_speakers = MAX ((guint) speakers, 1);
  return ok;
}

static gboolean
read_phoneme_type (ClttsPiperConfig *self, GError **error)
{
  const gchar *type = cltts_json_string (cltts_json_member (self->root, "phoneme_type"), "espeak");

  /* Some published files hold the name of the trainer's enumerator. */
  if (g_str_equal (type, "espeak") || g_str_equal (type, "PhonemeType.ESPEAK")) {
    self->espeak_voice = cltts_json_string (cltts_json_find (self->root, "espeak.voice"), NULL);
    return self->espeak_voice || refuse (self, "espeak.voice", error);
  }
  if (g_str_equal (type, "text") || g_str_equal (type, "PhonemeType.TEXT"))
    return TRUE;
  return cltts_fail (error, CLTTS_ERROR_FORMAT,
      "The file %s asks for \"%s\" phonemes, and only \"espeak\" and \"text\" are supported. "
      "Choose another voice.",
      self->path, type);
}

static gboolean
read_ids (ClttsPiperConfig *self, GError **error)
{
  JsonNode *map = cltts_json_member (self->root, "phoneme_id_map"), *ids;
  JsonObjectIter iter;

  if (!cltts_json_iterate (map, &iter) || !cltts_json_length (cltts_json_member (map, "^")) ||
      !cltts_json_length (cltts_json_member (map, "$")) ||
      !cltts_json_length (cltts_json_member (map, "_")))
    return refuse (self, "phoneme_id_map", error);

  while (json_object_iter_next (&iter, NULL, &ids)) {
    for (guint i = 0; i < MAX (cltts_json_length (ids), 1); i++) {
      gint64 id = cltts_json_int (cltts_json_element (ids, i), -1);

      if (id < 0 || id > MAX_INDEX || i == MAX_IDS_OF_A_PHONEME)
        return refuse (self, "phoneme_id_map", error);
      self->highest_id = MAX (self->highest_id, id);
    }
  }
  return TRUE;
}

static gboolean
read_clusters (ClttsPiperConfig *self, GError **error)
{
  JsonNode *clusters = cltts_json_member (self->root, "vowel_clusters");

  for (guint i = 0; i < cltts_json_length (clusters); i++) {
    JsonNode *vowels = cltts_json_element (clusters, i);
    GString *cluster = g_string_new (NULL);

    for (guint j = 0; j < cltts_json_length (vowels); j++)
      g_string_append (cluster, cltts_json_string (cltts_json_element (vowels, j), ""));
    g_ptr_array_add (self->clusters, g_string_free (cluster, FALSE));
  }
  return self->clusters->len <= MAX_CLUSTERS || refuse (self, "vowel_clusters", error);
}

static void
read_speakers (ClttsPiperConfig *self)
{
  JsonObjectIter iter;
  gboolean named = cltts_json_iterate (cltts_json_member (self->root, "speaker_id_map"), &iter);
  const gchar *name;
  JsonNode *id;

  self->speakers = g_new0 (gchar *, self->n_speakers + 1);
  while (named && json_object_iter_next (&iter, &name, &id)) {
    guint64 number = cltts_json_int (id, -1);

    if (number < self->n_speakers && !self->speakers[number])
      self->speakers[number] = g_strdup (name);
  }
  for (guint i = 0; i < self->n_speakers; i++) {
    if (!self->speakers[i])
      self->speakers[i] = g_strdup_printf ("%u", i);
  }
}

/* language.code includes the region, but if espeak-ng's voice is of another language, that wins. */
static void
read_language (ClttsPiperConfig *self)
{
  const gchar *code = cltts_json_string (cltts_json_find (self->root, "language.code"), "und");
  const gchar *voice = self->espeak_voice;

  self->language = voice && !cltts_language_code_is_same (code, voice) ? voice : code;
}

ClttsPiperConfig *
cltts_piper_config_load (const gchar *path, GError **error)
{
  g_autoptr (ClttsPiperConfig) self = g_new0 (ClttsPiperConfig, 1);

  self->path = g_strdup (path);
  self->clusters = g_ptr_array_new_with_free_func (g_free);
  if (!g_file_test (path, G_FILE_TEST_EXISTS)) {
    cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "The voice's configuration %s is missing. Put the .onnx.json that was published with the "
        "voice beside its .onnx, or use `cltts pull`.",
        path);
    return NULL;
  }
  self->root = cltts_json_load (path, error);
  if (!self->root || !read_numbers (self, error) || !read_phoneme_type (self, error) ||
      !read_ids (self, error) || !read_clusters (self, error))
    return NULL;
  read_language (self);
  if (self->n_speakers > 1)
    read_speakers (self);
  return g_steal_pointer (&self);
}

void
cltts_piper_config_free (ClttsPiperConfig *self)
{
  g_clear_pointer (&self->root, json_node_unref);
  g_ptr_array_unref (self->clusters);
  g_strfreev (self->speakers);
  g_free (self->path);
  g_free (self);
}

gboolean
cltts_piper_config_has_phoneme (const ClttsPiperConfig *self, const gchar *phoneme)
{
  return cltts_json_member (cltts_json_member (self->root, "phoneme_id_map"), phoneme) != NULL;
}

gboolean
cltts_piper_config_append_ids (const ClttsPiperConfig *self, const gchar *phoneme, GArray *ids)
{
  JsonNode *own = cltts_json_member (cltts_json_member (self->root, "phoneme_id_map"), phoneme);

  for (guint i = 0; i < cltts_json_length (own); i++) {
    guint id = cltts_json_int (cltts_json_element (own, i), 0);

    g_array_append_val (ids, id);
  }
  return own != NULL;
}

static gboolean
refuse_speaker (const ClttsPiperConfig *self, const gchar *voice, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  if (self->n_speakers == 1)
    return cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "voice-id",
        "There is no speaker \"%s\": %s describes a single one. Leave the voice out, or choose "
        "another model.",
        voice, self->path);
  for (guint i = 0; i < MIN (self->n_speakers, NAMES_SHOWN); i++)
    g_string_append_printf (names, "%s%s", i ? ", " : ", or to a name such as ", self->speakers[i]);
  return cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "voice-id",
      "There is no speaker \"%s\" in %s. Give a number from 0 to %u%s.", voice, self->path,
      self->n_speakers - 1, names->str);
}

gboolean
cltts_piper_config_find_speaker (
    const ClttsPiperConfig *self, const gchar *voice, guint *speaker, GError **error)
{
  gint64 number;

  if (!voice || !*voice) {
    voice = "default_speaker_id";
    number = cltts_json_int (cltts_json_member (self->root, voice), 0);
  } else {
    /* Names come first: many voices name their speakers by numbers. */
    number = cltts_json_int (
        cltts_json_member (cltts_json_member (self->root, "speaker_id_map"), voice), -1);
    if (number < 0 && !g_ascii_string_to_signed (voice, 10, 0, MAX_INDEX, &number, NULL))
      number = -1;
  }
  if (number < 0 || number >= self->n_speakers)
    return refuse_speaker (self, voice, error);
  *speaker = number;
  return TRUE;
}
