#include "src/text/reading/lexicon.h"

#include <glib/gstdio.h>
#include <string.h>

#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/formats/file.h"

#define HEADER "# cltts-lexicon "
#define VERSION 1
#define MAX_FILE_BYTES (32 << 20)
#define MAX_KEY 100
#define MAX_VALUE 400

struct _ClttsLexicon {
  GHashTable *exact; /* each entry's key to its value */
  /* A key in one case to the key as it is written. Keys in capitals are left out: "US" is not "us".
   */
  GHashTable *folded;
  guint longest;

  /* These are under the lock. */
  gchar *identity; /* of its file */
  guint n_users;
};

/* It is held during a load, so that streams that start together parse a file only once. */
static GMutex lock;
static GSList *shared; /* under the lock */

/* Returns: (transfer full): @utf8 as a sentence would have it */
static gchar *
make_key (const gchar *utf8)
{
  g_autofree gchar *composed = g_utf8_normalize (utf8, -1, G_NORMALIZE_NFC);
  GString *key = g_string_new (NULL);

  for (const gchar *p = composed; *p; p = g_utf8_next_char (p)) {
    gunichar c = g_utf8_get_char (p);

    if (!g_unichar_isspace (c))
      g_string_append_unichar (key, cltts_char_in (c, "‘’") ? '\'' : c);
    else if (key->len > 0 && key->str[key->len - 1] != ' ')
      g_string_append_c (key, ' ');
  }
  return g_strchomp (g_string_free (key, FALSE));
}

static gboolean
add_entry (ClttsLexicon *self, gchar *line)
{
  gchar *separator =
      strchr (line, '\t') && !strchr (line, '=') ? strchr (line, '\t') : strchr (line + 1, '=');
  g_autofree gchar *key = NULL;
  g_autofree gchar *value = NULL;
  g_autofree gchar *upper = NULL;

  if (!separator)
    return FALSE;
  *separator = 0;
  key = make_key (line);
  value = make_key (separator + 1);
  upper = g_utf8_strup (key, -1);
  if (!*key || !*value || g_utf8_strlen (key, -1) > MAX_KEY ||
      g_utf8_strlen (value, -1) > MAX_VALUE)
    return FALSE;

  self->longest = MAX (self->longest, g_utf8_strlen (key, -1));
  if (!g_str_equal (key, upper))
    g_hash_table_insert (self->folded, g_utf8_casefold (key, -1), g_strdup (key));
  g_hash_table_insert (self->exact, g_steal_pointer (&key), g_steal_pointer (&value));
  return TRUE;
}

static gboolean
parse (ClttsLexicon *self, gchar *text, const gchar *path, GError **error)
{
  for (guint number = 1; *text; number++) {
    gchar *line = text, *end = text + strcspn (text, "\r\n");

    text = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;
    g_strstrip (line);
    if (g_str_has_prefix (line, HEADER) &&
        g_ascii_strtoull (line + strlen (HEADER), NULL, 10) > VERSION)
      return cltts_fail (error, CLTTS_ERROR_FORMAT,
          "The lexicon %s is for a newer gst-cltts. Upgrade to use it.", path);
    if (*line && *line != '#' && !add_entry (self, line))
      return cltts_fail (error, CLTTS_ERROR_FORMAT,
          "Line %u of the lexicon %s is no entry. Write \"word = spelling\" or \"word = /IPA/\", "
          "with up to %d characters on the left and %d on the right.",
          number, path, MAX_KEY, MAX_VALUE);
  }
  return TRUE;
}

static void
lexicon_free (ClttsLexicon *self)
{
  g_hash_table_unref (self->exact);
  g_hash_table_unref (self->folded);
  g_free (self->identity);
  g_free (self);
}

static ClttsLexicon *
load (const gchar *path, GError **error)
{
  ClttsLexicon *self = g_new0 (ClttsLexicon, 1);
  g_autofree gchar *text = NULL;
  GStatBuf info = { 0 };
  gsize size = 0;

  self->exact = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->folded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  if (g_stat (path, &info) == 0 && info.st_size > MAX_FILE_BYTES)
    cltts_fail (error, CLTTS_ERROR_FORMAT, "The lexicon %s is over %d MB. Keep fewer entries.",
        path, MAX_FILE_BYTES >> 20);
  else if (!S_ISREG (info.st_mode) || !g_file_get_contents (path, &text, &size, NULL))
    cltts_fail_setting (error, CLTTS_ERROR_NOT_FOUND, "lexicon",
        "The lexicon %s is missing or cannot be read. Check its path.", path);
  else if (!g_utf8_validate_len (text, size, NULL))
    cltts_fail (error, CLTTS_ERROR_FORMAT, "The lexicon %s is not UTF-8. Save it as that.", path);
  else if (parse (self, text + (g_str_has_prefix (text, "\uFEFF") ? 3 : 0), path, error))
    return self;
  lexicon_free (self);
  return NULL;
}

ClttsLexicon *
cltts_lexicon_acquire (const gchar *path, GError **error)
{
  CLTTS_LOCKED (&lock);
  g_autofree gchar *identity = cltts_file_identify (path);
  ClttsLexicon *self;

  for (GSList *link = shared; link; link = link->next) {
    self = link->data;
    if (g_str_equal (self->identity, identity)) {
      self->n_users++;
      return self;
    }
  }
  self = load (path, error);
  if (!self)
    return NULL;
  CLTTS_INFO (ENGINE, "parsed the lexicon %s", path);
  self->identity = g_steal_pointer (&identity);
  self->n_users = 1;
  shared = g_slist_prepend (shared, self);
  return self;
}

void
cltts_lexicon_release (ClttsLexicon *self)
{
  CLTTS_LOCKED (&lock);

  if (--self->n_users > 0)
    return;
  shared = g_slist_remove (shared, self);
  lexicon_free (self);
}

static gboolean
is_inside_word (const ClttsText *text, gint64 gap)
{
  gunichar before = cltts_text_at (text, gap - 1), after = cltts_text_at (text, gap);

  return g_unichar_ismark (after) ||
      ((g_unichar_isalnum (before) || g_unichar_ismark (before)) && g_unichar_isalnum (after) &&
          !cltts_char_is_ideograph (before) && !cltts_char_is_ideograph (after));
}

/* Returns: (nullable): the key of the longest entry at @start, which reaches to @end */
static const gchar *
find_entry (const ClttsLexicon *self, const ClttsText *text, guint start, guint *end)
{
  if (is_inside_word (text, start) || cltts_text_at (text, start) == ' ')
    return NULL;
  for (*end = MIN (start + self->longest, text->length); *end > start; (*end)--) {
    g_autofree gchar *written = NULL;
    g_autofree gchar *key = NULL;
    g_autofree gchar *folded = NULL;
    gpointer found;

    if (is_inside_word (text, *end) || cltts_text_at (text, *end - 1) == ' ')
      continue;
    written = cltts_text_range_to_utf8 (text, start, *end);
    key = make_key (written);
    folded = g_utf8_casefold (key, -1);
    if (g_hash_table_lookup_extended (self->exact, key, &found, NULL) ||
        g_hash_table_lookup_extended (self->folded, folded, NULL, &found))
      return found;
  }
  return NULL;
}

void
cltts_lexicon_apply (const ClttsLexicon *self, ClttsText *sentence, GArray *pronunciations)
{
  g_autoptr (ClttsText) out = cltts_text_new ();

  for (guint start = 0, end; start < sentence->length; start = end) {
    guint64 offset = sentence->chars[start].offset;
    const gchar *key =
        cltts_notes_find (pronunciations, offset) ? NULL : find_entry (self, sentence, start, &end);
    const gchar *value = key ? g_hash_table_lookup (self->exact, key) : NULL;

    if (!value) {
      end = start + 1;
      cltts_text_append_range (out, sentence, start, end);
    } else if (*value == '/' && strlen (value) > 2 && g_str_has_suffix (value, "/")) {
      g_autofree gchar *ipa = g_strndup (value + 1, strlen (value) - 2);

      cltts_notes_add (pronunciations,
          &(ClttsNote){
              .start = offset, .end = sentence->chars[end - 1].offset + 1, .value = ipa });
      cltts_text_append_range (out, sentence, start, end);
    } else {
      cltts_text_append_instead (out, value, offset, sentence->chars[end - 1].offset);
    }
  }
  cltts_text_swap (sentence, out);
}

GPtrArray *
cltts_lexicon_list_unused (const ClttsLexicon *self, const gchar *utf8)
{
  g_autoptr (GHashTable) used = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree gchar *plain = make_key (utf8);
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (plain);
  GPtrArray *unused = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer key;

  for (guint start = 0, end; start < text->length; start++) {
    key = (gpointer) find_entry (self, text, start, &end);
    if (key)
      g_hash_table_add (used, key);
  }
  g_hash_table_iter_init (&iter, self->exact);
  while (g_hash_table_iter_next (&iter, &key, NULL)) {
    if (!g_hash_table_contains (used, key))
      g_ptr_array_add (unused, key);
  }
  g_ptr_array_sort (unused, cltts_compare_strings);
  return unused;
}
