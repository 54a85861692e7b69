#include "src/text/reading/scripts.h"

#include <unicode/uscript.h>

#include "src/text/core/language-code.h"
#include "src/text/core/notes.h"
#include "src/text/core/rewrite.h"

#define MAX_SCRIPTS 8
/* Fully marked Arabic has a mark on four letters of five. */
#define LETTERS_PER_VOWEL_MARK 4
#define MIN_ARABIC_LETTERS 3

/* The scripts that espeak-ng reads, where they are not the ones that ICU gives for the language. */
static const ClttsPair readable_scripts[] = {
  { "ja", " Hira Kana " }, /* It has no readings for kanji. */
  { "zh", " Hani " },
  { "yue", " Hani " },
  { "hak", " Hani " },
  { "ko", " Hang " },
  { "uz", " Cyrl " },
  { "bs", " Cyrl " },
  { "grc", " Grek " },
  { NULL },
};

static gboolean
is_written_in (const gchar *language, UScriptCode script)
{
  const gchar *listed = cltts_look_up (readable_scripts, language);
  UErrorCode status = U_ZERO_ERROR;
  UScriptCode scripts[MAX_SCRIPTS];
  g_autofree gchar *locale = NULL;
  gint32 count;

  if (listed)
    return cltts_is_listed (uscript_getShortName (script), listed);
  /* With the separator, ICU cannot take the code for the name of a script. */
  locale = g_strconcat (language, "_", NULL);
  count = uscript_getCode (locale, scripts, MAX_SCRIPTS, &status);
  for (gint32 i = 0; U_SUCCESS (status) && i < count; i++) {
    if (scripts[i] == script)
      return TRUE;
  }
  return FALSE;
}

static UScriptCode
get_script (gunichar c)
{
  UErrorCode status = U_ZERO_ERROR;

  return g_unichar_isalpha (c) ? uscript_getScript ((UChar32) c, &status) : USCRIPT_COMMON;
}

ClttsForeignLetters
cltts_scripts_find_foreign (const ClttsText *text, const GArray *pronunciations,
    const gchar *language, gboolean lacks_latin, gboolean reads_kanji)
{
  const ClttsLanguageBase base = cltts_language_code_get_base (language);
  UScriptCode known = USCRIPT_COMMON;
  ClttsForeignLetters found = { 0 };
  gboolean can_read_some = FALSE;

  if (!*base.name || g_str_equal (base.name, "und"))
    return found;
  for (guint i = 0; i < text->length; i++) {
    UScriptCode script = get_script (text->chars[i].c);
    /* A Greek letter alone is a symbol, and is rightly read by its name. */
    gboolean is_symbol = script == USCRIPT_GREEK &&
        get_script (cltts_text_at (text, (gint64) i - 1)) != USCRIPT_GREEK &&
        get_script (cltts_text_at (text, i + 1)) != USCRIPT_GREEK;

    if (script <= USCRIPT_INHERITED)
      continue;
    if (script == known || is_symbol || (reads_kanji && script == USCRIPT_HAN) ||
        cltts_notes_find (pronunciations, text->chars[i].offset)) {
      can_read_some = TRUE;
    } else if (script == USCRIPT_LATIN ? !lacks_latin : is_written_in (base.name, script)) {
      can_read_some = TRUE;
      known = script;
    } else {
      if (!found.script) {
        found.start = i;
        found.script = cltts_char_is_ideograph (text->chars[i].c) ? "Chinese or Japanese"
                                                                  : uscript_getName (script);
      }
      found.end = i + 1;
    }
  }
  found.is_all = found.script && !can_read_some;
  return found;
}

gboolean
cltts_scripts_lacks_vowel_marks (const ClttsText *text)
{
  guint letters = 0, marks = 0;

  for (guint i = 0; i < text->length; i++) {
    letters += get_script (text->chars[i].c) == USCRIPT_ARABIC;
    marks += g_unichar_ismark (text->chars[i].c);
  }
  return letters >= MIN_ARABIC_LETTERS && marks * LETTERS_PER_VOWEL_MARK < letters;
}
