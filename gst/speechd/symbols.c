#include "gst/speechd/symbols.h"

ClttsPunctuation
cltts_punctuation_parse (const gchar *word, ClttsPunctuation fallback)
{
  static const gchar *const words[] = { "none", "some", "most", "all", "char" };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++) {
    if (g_strcmp0 (word, words[i]) == 0)
      return i;
  }
  return fallback;
}

/* A line has a symbol, its name and perhaps its level, with tabs between. A translation leaves out
 * the level where that is the same as in English. */
static void
add_line (GHashTable *symbols, const gchar *line, gboolean has_levels)
{
  g_auto (GStrv) fields = g_strsplit (line, "\t", 4);
  const ClttsSymbol *known;
  ClttsSymbol symbol;
  gchar *written;

  if (*line == '#' || g_strv_length (fields) < 2 || !*fields[1] || g_str_equal (fields[1], "-"))
    return;
  written = fields[0][0] == '\\' && fields[0][1] ? g_strcompress (fields[0]) : g_strdup (fields[0]);
  known = g_hash_table_lookup (symbols, written);
  symbol.name = g_intern_string (fields[1]);
  symbol.level = known ? known->level : CLTTS_PUNCTUATION_SOME;
  if (has_levels)
    symbol.level = cltts_punctuation_parse (fields[2], symbol.level);
  g_hash_table_insert (symbols, written, g_memdup2 (&symbol, sizeof symbol));
}

static void
add_file (GHashTable *symbols, const gchar *locale, const gchar *name, gboolean has_levels)
{
  g_autofree gchar *text = NULL;
  g_auto (GStrv) lines = NULL;
  gboolean is_in_symbols = FALSE;

  for (const gchar *const *folder = g_get_system_data_dirs (); *folder && !text; folder++) {
    g_autofree gchar *path =
        g_build_filename (*folder, "speech-dispatcher", "locale", locale, name, NULL);

    g_file_get_contents (path, &text, NULL, NULL);
  }
  if (!text || !g_utf8_validate (text, -1, NULL))
    return;
  lines = g_strsplit_set (text, "\r\n", -1);
  for (guint i = 0; lines[i]; i++) {
    if (g_str_equal (lines[i], "symbols:") || g_str_equal (lines[i], "complexSymbols:"))
      is_in_symbols = g_str_equal (lines[i], "symbols:");
    else if (is_in_symbols)
      add_line (symbols, lines[i], has_levels);
  }
}

GHashTable *
cltts_symbols_load (const gchar *language)
{
  GHashTable *symbols = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree gchar *primary = g_ascii_strdown (language, (gssize) strcspn (language, "-"));
  g_autofree gchar *region = g_ascii_strup (language + strlen (primary), -1);
  g_autofree gchar *whole = g_strconcat (primary, g_strdelimit (region, "-", '_'), NULL);
  /* A later one overrides an earlier one. */
  const gchar *const locales[] = { "en", primary, whole };

  for (guint i = 0; i < G_N_ELEMENTS (locales); i++) {
    if (i > 0 && g_str_equal (locales[i], locales[i - 1]))
      continue;
    /* The emoji's file has some punctuation too, all at the lowest level. */
    add_file (symbols, locales[i], "emojis.dic", FALSE);
    add_file (symbols, locales[i], "symbols.dic", TRUE);
  }
  return symbols;
}
