#include "gst/speechd/message.h"

#include <unicode/uchar.h>

#include "opencl/base/regex.h"
#include "src/text/core/language-code.h"
#include "src/text/core/rewrite.h"
#include "src/text/markup/markup.h"

#define TAG "<[^<>]*+>"
#define MAX_UNICODE_NAME 128

/* The symbol dictionaries have no word for this. Other languages get the tone. */
static const ClttsPair capital_words[] = { { "ca", "majúscula" }, { "cs", "velké" },
  { "da", "stort" }, { "de", "groß" }, { "el", "κεφαλαίο" }, { "en", "capital" },
  { "es", "mayúscula" }, { "fi", "iso" }, { "fr", "majuscule" }, { "hu", "nagy" },
  { "it", "maiuscola" }, { "nl", "hoofdletter" }, { "no", "stor" }, { "pl", "wielkie" },
  { "pt", "maiúscula" }, { "ro", "majusculă" }, { "ru", "заглавная" }, { "sk", "veľké" },
  { "sv", "stort" }, { "tr", "büyük" }, { "uk", "велика" }, { NULL, NULL } };

/* Keys whose names in the protocol stand for a character, or are not what people call them. */
static const ClttsPair key_names[] = { { "space", " " }, { "underscore", "_" },
  { "double-quote", "\"" }, { "prior", "page up" }, { "next", "page down" },
  { "print", "print screen" }, { "window", "windows" }, { NULL, NULL } };

/* The dictionaries' English is spelled to suit other synthesizers, and calls "_" a line. */
static const ClttsPair respellings[] = { { "graav", "grave accent" }, { "tilda", "tilde" },
  { "line", "underscore" }, { "semi", "semicolon" }, { NULL, NULL } };

static void
append_text (GString *ssml, const gchar *text)
{
  g_autofree gchar *escaped = g_markup_escape_text (text, -1);

  g_string_append (ssml, escaped);
}

static void
append_symbol (GString *ssml, const ClttsSymbol *symbol)
{
  const gchar *respelled = cltts_look_up (respellings, symbol->name);

  append_text (ssml, respelled ? respelled : symbol->name);
}

static void
tell_of_capital (GString *ssml, const ClttsMessageStyle *style)
{
  const ClttsLanguageBase base = cltts_language_code_get_base (style->language);
  const gchar *word = cltts_look_up (capital_words, base.name);

  if (style->capitals == CLTTS_CAPITALS_SPELL && word)
    g_string_append_printf (ssml, " %s ", word);
  else if (style->capitals != CLTTS_CAPITALS_NONE)
    g_string_append (ssml, "<mark name=\"" CLTTS_CAPITAL_MARK "\"/>");
}

static void
append_unicode_name (GString *ssml, gunichar c)
{
  gchar name[MAX_UNICODE_NAME];
  UErrorCode status = U_ZERO_ERROR;
  gint length = u_charName ((UChar32) c, U_EXTENDED_CHAR_NAME, name, sizeof name, &status);
  g_autofree gchar *small = U_SUCCESS (status) ? g_ascii_strdown (name, length) : NULL;

  if (small)
    g_string_append (ssml, g_strdelimit (small, "<>", ' '));
}

/* @character: one, with any accents on it */
static void
name_character (GString *ssml, const gchar *character, const ClttsMessageStyle *style)
{
  const ClttsSymbol *symbol = g_hash_table_lookup (style->symbols, character);
  gunichar c = g_utf8_get_char (character);

  if (g_unichar_isupper (c))
    tell_of_capital (ssml, style);
  if (symbol) {
    append_symbol (ssml, symbol);
  } else if (g_unichar_isalnum (c)) {
    /* A capital is read as a letter where the small one would be a word, as "a" is. */
    g_string_append_unichar (ssml, g_unichar_toupper (c));
    append_text (ssml, g_utf8_next_char (character));
  } else {
    append_unicode_name (ssml, c);
  }
}

static gboolean
is_one_character (const gchar *text)
{
  return cltts_regex_matches ("^\\X\\z", text);
}

static void
name_key (GString *ssml, const gchar *key, const ClttsMessageStyle *style)
{
  gboolean is_on_keypad = g_str_has_prefix (key, "kp-") && key[strlen ("kp-")];
  const gchar *rest = is_on_keypad ? key + strlen ("kp-") : key;
  const gchar *usual = cltts_look_up (key_names, rest);
  g_autofree gchar *name = g_strdup (usual ? usual : rest);

  if (is_on_keypad)
    g_string_append (ssml, "keypad ");
  if (is_one_character (name))
    name_character (ssml, name, style);
  else if (cltts_regex_matches ("^[fF]\\d++$", name))
    g_string_append_printf (ssml, "F %s", name + 1);
  else
    append_text (ssml, g_strdelimit (name, "-", ' '));
}

static void
name_keys (GString *ssml, const gchar *keys, const ClttsMessageStyle *style)
{
  /* An underscore joins two keys. At the end, it is a key itself. */
  g_auto (GStrv) names = g_regex_split (cltts_regex ("(?<=.)_(?=.)"), keys, 0);

  for (guint i = 0; names[i]; i++) {
    if (i > 0)
      g_string_append_c (ssml, ' ');
    name_key (ssml, names[i], style);
  }
}

/* Where the rewriting of a text stands. */
typedef struct {
  const ClttsMessageStyle *style;
  gunichar previous;
} Walk;

/* A stop that ends a sentence or stands in a number has its own entry in the dictionaries.
 * @after: the SSML that follows. Returns: (transfer none) (nullable) */
static const ClttsSymbol *
find_in_context (const Walk *walk, const gchar *character, const gchar *after)
{
  static const gchar *const endings[] = { " sentence ending", " phrase ending" };
  GHashTable *symbols = walk->style->symbols;
  gboolean is_at_end = !*after || *after == '<' || g_ascii_isspace (*after);

  if (strchr (".,", *character) && g_unichar_isdigit (walk->previous) && g_ascii_isdigit (*after))
    return NULL;
  for (guint i = 0; is_at_end && i < G_N_ELEMENTS (endings); i++) {
    g_autofree gchar *use = g_strconcat (character, endings[i], NULL);

    if (g_hash_table_contains (symbols, use))
      return g_hash_table_lookup (symbols, use);
  }
  return g_hash_table_lookup (symbols, character);
}

static void
rewrite_character (GString *ssml, const Walk *walk, const gchar *character, const gchar *after)
{
  const ClttsMessageStyle *style = walk->style;
  gunichar c = g_utf8_get_char (character);
  const ClttsSymbol *symbol = style->punctuation == CLTTS_PUNCTUATION_NONE || g_unichar_isspace (c)
      ? NULL
      : find_in_context (walk, character, after);

  if (style->spells) {
    name_character (ssml, character, style);
    g_string_append (ssml, ", ");
  } else if (symbol && symbol->level <= style->punctuation) {
    g_string_append_c (ssml, ' ');
    append_symbol (ssml, symbol);
    /* These stay, since they shape the sentence. */
    if (strchr (".,;:!?", *character) && !g_ascii_isalnum (*after))
      g_string_append (ssml, character);
    g_string_append_c (ssml, ' ');
  } else {
    if (g_unichar_isupper (c) && !g_unichar_isupper (walk->previous))
      tell_of_capital (ssml, style);
    append_text (ssml, character);
  }
}

static gboolean
rewrite_piece (const GMatchInfo *info, GString *ssml, gpointer data)
{
  g_autofree gchar *piece = g_match_info_fetch (info, 0);
  g_autofree gchar *character = NULL;
  Walk *walk = data;
  gint end;

  if (piece[0] == '<' && g_str_has_suffix (piece, ">")) {
    g_string_append (ssml, piece);
    return FALSE;
  }
  character = cltts_markup_unescape_utf8 (piece);
  g_match_info_fetch_pos (info, 0, NULL, &end);
  if (is_one_character (character))
    rewrite_character (ssml, walk, character, g_match_info_get_string (info) + end);
  else
    g_string_append (ssml, piece);
  walk->previous = g_utf8_get_char (character);
  return FALSE;
}

gchar *
cltts_message_to_ssml (ClttsMessageKind kind, const gchar *text, const ClttsMessageStyle *style)
{
  gboolean is_plain = !style->spells && style->punctuation == CLTTS_PUNCTUATION_NONE &&
      style->capitals == CLTTS_CAPITALS_NONE;
  GString *ssml;

  if (kind == CLTTS_MESSAGE_TEXT && is_plain)
    return g_strdup (text);
  if (kind == CLTTS_MESSAGE_TEXT)
    return g_regex_replace_eval (cltts_regex (TAG "|&#?\\w++;|\\X"), text, -1, 0, 0, rewrite_piece,
        &(Walk){ .style = style }, NULL);

  ssml = g_string_new (NULL);
  name_keys (ssml, text, style);
  /* Without a stop, a voice breaks off as if more were to come. */
  return g_string_free (g_string_append_c (ssml, '.'), FALSE);
}

gchar *
cltts_message_mend_resumed (const gchar *text, const gchar *paused)
{
  g_auto (GStrv) first = cltts_regex_fetch ("^(?:" TAG "|&#?\\w++;|\\W)*+(\\w++)", paused);
  /* The tag's brackets may have been dropped, or named. */
  g_auto (GStrv) tag = cltts_regex_fetch ("^<speak>[^<]{0,40}?\\bspeak\\b", text);
  const gchar *start = first && tag ? strstr (text + strlen (tag[0]), first[1]) : NULL;

  return start ? g_strconcat ("<speak>", start, NULL) : NULL;
}
