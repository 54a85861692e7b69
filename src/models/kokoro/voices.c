/* Kokoro's voices: tables of styles in the model's folder or in a file, and blends of them. */
#include <math.h>

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/error.h"
#include "src/formats/checkpoint.h"
#include "src/formats/file.h"
#include "src/models/kokoro/kokoro-private.h"
#include "src/phonemes/espeak.h"

#define DEFAULT_VOICE "af_heart"
#define MAX_TERMS 64
#define NAMES_SHOWN 6
/* The published tables have this many rows, or up to two more. */
#define PUBLISHED_ROWS 510

static const gchar *const suffixes[] = { ".bin", ".pt" };

/* Guards the kept_voices of every model. */
G_LOCK_DEFINE_STATIC (kept_voices);

/* One voice of a blend. */
typedef struct {
  gchar *name;
  gdouble weight;
} Term;

/* Returns: (transfer full): the names of the model's own voices, sorted */
static GPtrArray *
list_names (const ClttsKokoro *self)
{
  g_autofree gchar *folder = g_build_filename (self->folder, "voices", NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);
  GHashTableIter iter;
  gpointer kept_name;
  const gchar *file;

  G_LOCK (kept_voices);
  g_hash_table_iter_init (&iter, self->kept_voices);
  while (g_hash_table_iter_next (&iter, &kept_name, NULL))
    g_ptr_array_add (names, g_strdup (kept_name));
  G_UNLOCK (kept_voices);

  while (dir && (file = g_dir_read_name (dir))) {
    for (guint i = 0; i < G_N_ELEMENTS (suffixes); i++) {
      g_autofree gchar *name = NULL;

      if (*file == '.' || !g_str_has_suffix (file, suffixes[i]) ||
          !g_utf8_validate (file, -1, NULL))
        continue;
      name = g_strndup (file, strlen (file) - strlen (suffixes[i]));
      if (!g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
        g_ptr_array_add (names, g_steal_pointer (&name));
    }
  }
  g_ptr_array_sort (names, cltts_compare_strings);
  return names;
}

static gboolean
contains (GPtrArray *names, const gchar *name)
{
  return g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL);
}

static const gchar *
choose_default (GPtrArray *names)
{
  return names->len == 0 || contains (names, DEFAULT_VOICE) ? DEFAULT_VOICE : names->pdata[0];
}

void
cltts_kokoro_list_voices (const ClttsModel *model, GArray *voices)
{
  g_autoptr (GPtrArray) names = list_names ((const ClttsKokoro *) model);

  for (guint i = 0; i < names->len; i++) {
    ClttsVoiceInfo voice = {
      .name = g_intern_string (names->pdata[i]),
      .languages = cltts_kokoro_language_of_voice (names->pdata[i])->code,
    };

    /* The published voices are named as af_heart is: a language, and then a gender. */
    if (cltts_regex_matches ("^[a-z][fm]_", voice.name))
      voice.gender = voice.name[1];
    g_array_append_val (voices, voice);
  }
}

static gboolean
can_be_read (const ClttsKokoroLanguage *language)
{
  return !language->reader || language->reader->find_dictionary (NULL);
}

gchar *
cltts_kokoro_list_languages (const ClttsKokoro *self)
{
  g_autoptr (GPtrArray) names = list_names (self);
  const ClttsKokoroLanguage *usual = cltts_kokoro_language_of_voice (choose_default (names));
  GString *codes = g_string_new (can_be_read (usual) ? usual->code : "");

  for (guint i = 0; i < names->len; i++) {
    const ClttsKokoroLanguage *language = cltts_kokoro_language_of_voice (names->pdata[i]);

    if (can_be_read (language) && !strstr (codes->str, language->code))
      g_string_append_printf (codes, "%s%s", codes->len ? " " : "", language->code);
  }
  return g_string_free (codes, FALSE);
}

/* @text: "name" or "name(weight)" */
static void
add_term (GArray *terms, const gchar *text, gdouble sign)
{
  g_autofree gchar *name = g_strstrip (g_strdup (text));
  gchar *bracket = strrchr (name, '('), *end = NULL;
  gdouble weight = bracket ? g_ascii_strtod (bracket + 1, &end) : 1;

  if (bracket && end > bracket + 1 && g_str_equal (end, ")"))
    *bracket = '\0';
  else
    weight = 1;
  g_array_append_vals (
      terms, &(Term){ .name = g_strdup (g_strchomp (name)), .weight = sign * weight }, 1);
}

static gboolean
names_file (const gchar *name)
{
  return strchr (name, G_DIR_SEPARATOR) || strstr (name, suffixes[0]) || strstr (name, suffixes[1]);
}

/* Reads a blend as Kokoro-FastAPI writes it: "a(2)+b-c(0.5)". A minus sign in a file's name, or in
 * one of @names, is a part of that name.
 * Returns: (transfer full) (element-type Term) */
static GArray *
parse_blend (const gchar *blend, GPtrArray *names)
{
  g_auto (GStrv) added = g_strsplit (blend, "+", MAX_TERMS);
  GArray *terms = cltts_string_owning_array_new (Term, name);

  for (guint i = 0; added[i]; i++) {
    g_auto (GStrv) parts = NULL;

    add_term (terms, added[i], 1);
    if (names_file (added[i]) || !strchr (g_array_index (terms, Term, terms->len - 1).name, '-') ||
        contains (names, g_array_index (terms, Term, terms->len - 1).name))
      continue;
    g_array_remove_index (terms, terms->len - 1);
    parts = g_strsplit (added[i], "-", MAX_TERMS);
    for (guint j = 0; parts[j]; j++)
      add_term (terms, parts[j], j == 0 ? 1 : -1);
  }
  return terms;
}

/* Returns: the sum of the weights' sizes, or 0 if they make no blend */
static gdouble
sum_weights (const GArray *terms)
{
  gdouble sum = 0;

  for (guint i = 0; i < terms->len; i++)
    sum += fabs (g_array_index (terms, Term, i).weight);
  return isfinite (sum) && terms->len <= MAX_TERMS ? sum : 0;
}

gchar *
cltts_kokoro_find_voice (const ClttsModel *model, const gchar *name)
{
  g_autoptr (GPtrArray) names = list_names ((const ClttsKokoro *) model);
  g_autoptr (GArray) terms = parse_blend (name, names);
  gboolean is_known = sum_weights (terms) > 0;

  for (guint i = 0; i < terms->len; i++)
    is_known &= contains (names, g_array_index (terms, Term, i).name);
  if (is_known)
    return g_strdup (name);

  /* Some voices are named after OpenAI's, as af_alloy is. */
  for (guint i = 0; i < names->len; i++) {
    const gchar *underscore = strchr (names->pdata[i], '_');

    if (underscore && g_ascii_strcasecmp (underscore + 1, name) == 0)
      return g_strdup (names->pdata[i]);
  }
  return NULL;
}

static gboolean
refuse_name (const ClttsKokoro *self, GPtrArray *names, const gchar *name, GError **error)
{
  g_autoptr (GString) shown = g_string_new (NULL);

  if (names->len == 0)
    return cltts_fail_setting (error, CLTTS_ERROR_NOT_FOUND, "voice-id",
        "The voice %s/voices/%s.bin is missing, and so are all others. Download them with `cltts "
        "pull kokoro`, or give a voice's file.",
        self->folder, name);
  for (guint i = 0; i < MIN (names->len, NAMES_SHOWN); i++)
    g_string_append_printf (shown, "%s%s", i ? ", " : "", (const gchar *) names->pdata[i]);
  return cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "voice-id",
      "There is no voice %s/voices/%s.bin. Choose one that `cltts voices` lists, such as %s, or "
      "download it with `cltts pull kokoro`.",
      self->folder, name, shown->str);
}

/* Returns: (transfer full) (nullable) */
static gchar *
find_file (const ClttsKokoro *self, GPtrArray *names, const gchar *name, GError **error)
{
  if (contains (names, name)) {
    g_autofree gchar *folder = g_build_filename (self->folder, "voices", NULL);
    g_autofree gchar *raw = g_strconcat (name, suffixes[0], NULL);
    g_autofree gchar *torch = g_strconcat (name, suffixes[1], NULL);

    return cltts_file_choose (folder, raw, torch);
  }
  if (!names_file (name))
    refuse_name (self, names, name, error);
  else if (g_file_test (name, G_FILE_TEST_IS_REGULAR))
    return g_strdup (name);
  else
    cltts_fail_setting (error, CLTTS_ERROR_NOT_FOUND, "voice-id",
        "The voice's file %s is missing. Give a .bin or .pt file, or a name that `cltts voices` "
        "lists.",
        name);
  return NULL;
}

static gsize
count_values (const ClttsKokoro *self)
{
  return (gsize) cltts_kokoro_get_max_symbols (self) * 2 * self->sizes.style_width;
}

/* Fills @table from the file at @path. */
static gboolean
read_table (const ClttsKokoro *self, const gchar *path, gfloat *table, GError **error)
{
  guint width = 2 * self->sizes.style_width, n_rows = cltts_kokoro_get_max_symbols (self);
  g_autoptr (ClttsFile) file = cltts_file_open (path, error);
  g_autoptr (ClttsCheckpoint) checkpoint = NULL;
  ClttsArray rows = { 0 };
  gboolean is_finite = TRUE;

  if (!file)
    return FALSE;
  if (g_str_has_suffix (path, ".pt")) {
    checkpoint = cltts_checkpoint_new (file, error);
    if (!checkpoint)
      return FALSE;
    rows = cltts_checkpoint_get (checkpoint, "");
    rows = rows.size[1] == 1 ? cltts_array_swap (rows, 1, 2) : rows;
  } else if (file->size % (sizeof (gfloat) * width) == 0) {
    rows = cltts_array (file->data, file->size / (sizeof (gfloat) * width), width, 1);
  }
  if (rows.size[0] < n_rows || rows.size[0] > MAX (n_rows, PUBLISHED_ROWS) + 2 ||
      rows.size[1] != width || rows.size[2] != 1)
    return cltts_fail_setting (error, CLTTS_ERROR_FORMAT, "voice-id",
        "The file %s is not one Kokoro voice, which has %u rows of %u floats. Download it again "
        "with `cltts pull kokoro`, or choose another voice.",
        path, n_rows, width);

  cltts_file_fetch_array (file, rows);
  if (!cltts_file_check (file, error))
    return FALSE;
  for (guint i = 0; i < n_rows; i++) {
    for (guint j = 0; j < width; j++, table++) {
      *table = cltts_array_get (&rows, i, j, 0);
      is_finite &= isfinite (*table) != 0;
    }
  }
  if (is_finite)
    return TRUE;
  return cltts_fail_setting (error, CLTTS_ERROR_FORMAT, "voice-id",
      "The voice %s has values that are not numbers. Download it again with `cltts pull kokoro`, "
      "or choose another voice.",
      path);
}

/* Fills @table with the voice @name. The model keeps those of its own voices that it has read, so
 * that a server goes on speaking with them when their files are gone or half written. */
static gboolean
read_voice (
    const ClttsKokoro *self, GPtrArray *names, const gchar *name, gfloat *table, GError **error)
{
  g_autofree gchar *path = find_file (self, names, name, error);
  gsize size = count_values (self) * sizeof (gfloat);
  g_autoptr (GError) problem = NULL;
  const gfloat *kept;

  if (!path)
    return FALSE;
  if (!read_table (self, path, table, &problem)) {
    G_LOCK (kept_voices);
    kept = g_hash_table_lookup (self->kept_voices, name);
    if (kept)
      memcpy (table, kept, size);
    G_UNLOCK (kept_voices);
    if (!kept)
      g_propagate_error (error, g_steal_pointer (&problem));
    return kept != NULL;
  }
  if (contains (names, name)) {
    G_LOCK (kept_voices);
    g_hash_table_replace (self->kept_voices, g_strdup (name), g_memdup2 (table, size));
    G_UNLOCK (kept_voices);
  }
  return TRUE;
}

static gboolean
read_blend (const ClttsKokoro *self, GPtrArray *names, ClttsKokoroVoice *voice, GError **error)
{
  g_autoptr (GArray) terms = NULL;
  g_autofree gfloat *table = NULL;
  gdouble total;

  /* A file's name may have a plus sign or brackets in it. */
  if (names_file (voice->name) && g_file_test (voice->name, G_FILE_TEST_IS_REGULAR)) {
    voice->language = cltts_kokoro_language_of_voice (voice->name);
    return read_table (self, voice->name, voice->table, error);
  }
  terms = parse_blend (voice->name, names);
  total = sum_weights (terms);
  if (total == 0)
    return cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "voice-id",
        "\"%s\" is no blend of voices. Write one such as af_bella(2)+af_sky(1), with up to %d "
        "voices and weights above 0.",
        voice->name, MAX_TERMS);

  voice->language = cltts_kokoro_language_of_voice (g_array_index (terms, Term, 0).name);
  table = g_new0 (gfloat, count_values (self));
  for (guint i = 0; i < terms->len; i++) {
    const Term *term = &g_array_index (terms, Term, i);
    gfloat weight = (gfloat) (term->weight / total);

    if (!read_voice (self, names, term->name, table, error))
      return FALSE;
    for (gsize j = 0; j < count_values (self); j++)
      voice->table[j] += weight * table[j];
  }
  return TRUE;
}

static void
voice_free (ClttsVoice *voice)
{
  g_autofree ClttsKokoroVoice *self = (ClttsKokoroVoice *) voice;

  g_free (self->table);
  g_free (self->name);
}

ClttsVoice *
cltts_kokoro_open_voice (ClttsModel *model, const ClttsVoiceQuery *query, GError **error)
{
  ClttsKokoro *self = (ClttsKokoro *) model;
  const gchar *code = cltts_setting_or (query->settings->language, NULL);
  g_autoptr (GPtrArray) names = list_names (self);
  ClttsKokoroVoice *voice = g_new0 (ClttsKokoroVoice, 1);
  g_autoptr (ClttsVoice) owned = &voice->parent;

  voice->parent.free = voice_free;
  voice->name = g_strdup (cltts_setting_or (query->settings->voice, choose_default (names)));
  voice->table = g_new0 (gfloat, count_values (self));
  if (!read_blend (self, names, voice, error))
    return NULL;

  if (code)
    voice->language = cltts_kokoro_language_find (code, error);
  if (!voice->language)
    return NULL;
  voice->parent.language = g_intern_static_string (voice->language->code);
  voice->parent.reads_kanji = voice->language->reader != NULL;
  if (!voice->language->reader && !cltts_espeak_check_voice (voice->language->espeak_voice, error))
    return NULL;
  if (!cltts_kokoro_dictionaries_get (
          self->dictionaries, voice->language->accent, &voice->dictionary, error))
    return NULL;
  voice->parent.has_dictionary = voice->dictionary || voice->language->reader;
  return g_steal_pointer (&owned);
}
