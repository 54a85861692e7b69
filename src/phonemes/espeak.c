#include "src/phonemes/espeak.h"

#include "src/error.h"
#include "src/text/core/language-code.h"

gchar *
cltts_espeak_name_voice (const gchar *language)
{
  gchar *name = g_strdelimit (g_ascii_strdown (language, -1), "_", '-');

  /* espeak-ng knows Mandarin only as "cmn", and takes any other region for a dialect's name. */
  if (cltts_language_code_is_same (name, "zh") && !g_str_has_prefix (name, "cmn") &&
      !strstr (name, "yue")) {
    g_free (name);
    return g_strdup ("cmn");
  }
  return name;
}

#ifdef CLTTS_HAVE_ESPEAK

#include <espeak-ng/espeak_ng.h>
#include <locale.h>
#include <string.h>

#include "src/formats/file.h"
#include "src/phonemes/imports.h"
#include "src/text/sentences/breaks.h"

#define MARKS ".?!,:;…—–،؛؟۔"
/* Starts a command inside a text. The splitter lets none through from a user. */
#define COMMAND "\001"
/* espeak-ng takes this plus an ASCII character for that character without its usual effect. */
#define QUOTED_ASCII 0xE000

static GMutex lock;
static gchar *current_voice; /* under lock, like the library */

/* espeak-ng parses its files and its text with isspace(), sscanf() and the like, so it would give
 * other phonemes in, say, a Turkish or a Latin-1 locale. While a thread holds the lock, that thread
 * alone has the locale that the library expects.
 * Returns: the thread's own locale, for leave_library() */
static locale_t
enter_library (void)
{
  static locale_t neutral;

  g_mutex_lock (&lock);
  if (!neutral)
    neutral = newlocale (LC_CTYPE_MASK, "C.UTF-8", NULL);
  if (!neutral)
    neutral = newlocale (LC_CTYPE_MASK, "C", NULL);
  return uselocale (neutral);
}

static void
leave_library (const locale_t *own)
{
  uselocale (*own);
  g_mutex_unlock (&lock);
}

/* Lets the rest of the scope call espeak-ng. */
#define IN_LIBRARY \
  G_GNUC_UNUSED __attribute__ ((cleanup (leave_library))) locale_t own = enter_library ()

static const gchar *
pretend_to_set_locale (gint category, const gchar *name)
{
  return name;
}

static gboolean
initialize (GError **error)
{
  static gboolean initialized;

  if (!initialized) {
    /* The library starts by calling setlocale(), which would change the whole process under the
     * feet of the application's threads. To set the locale back afterwards would be too late. */
    const gchar *in_library = espeak_Info (NULL);
    gpointer original = cltts_import_replace (in_library, "setlocale", pretend_to_set_locale);
    espeak_ng_ERROR_CONTEXT context = NULL;

    /* Not espeak_Initialize(), which may exit, and opens the sound server. */
    espeak_ng_InitializePath (NULL);
    initialized = espeak_ng_Initialize (&context) == ENS_OK;
    espeak_ng_ClearErrorContext (&context);
    if (original)
      cltts_import_replace (in_library, "setlocale", original);
  }
  if (initialized)
    return TRUE;
  return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
      "espeak-ng cannot find its data. Install it (Debian: apt install espeak-ng-data), or set "
      "ESPEAK_DATA_PATH.");
}

/* Before version 1.52, "cmn" turns characters into pinyin and then reads that as English. */
static const gchar *
avoid_broken_voice (const gchar *voice)
{
  if (g_str_equal (voice, "cmn") && strverscmp (espeak_Info (NULL), "1.52") < 0)
    return "cmn-latn-pinyin";
  return voice;
}

static gboolean
select_voice (const gchar *wanted, GError **error)
{
  const gchar *voice = avoid_broken_voice (wanted);
  espeak_VOICE by_language = { .languages = voice };
  /* The library would open a path, and overflows on a long name. */
  gboolean plausible = *voice && strlen (voice) < 32 && !strchr (voice, '.') && *voice != '/';

  if (g_strcmp0 (voice, current_voice) == 0)
    return TRUE;
  g_clear_pointer (&current_voice, g_free);
  if (!plausible ||
      (espeak_ng_SetVoiceByName (voice) != ENS_OK &&
          espeak_ng_SetVoiceByProperties (&by_language) != ENS_OK))
    return cltts_fail_setting (error, CLTTS_ERROR_SETTINGS, "language-code",
        "espeak-ng has no voice \"%s\". `espeak-ng --voices` lists those of this version; name one "
        "of them.",
        voice);
  current_voice = g_strdup (voice);
  return TRUE;
}

/* The library does not tell which mark ended a clause, so we look back from
 * where it stopped. In a run of marks the first counts. */
static gunichar
find_mark (const gchar *text, const gchar *end)
{
  const gchar *mark = NULL;

  while ((end = g_utf8_find_prev_char (text, end))) {
    gunichar c = g_utf8_get_char (end);

    if (cltts_char_in (c, MARKS))
      mark = end;
    else if (mark || !(c == ' ' || cltts_breaks_is_enclosing (c)))
      break;
  }
  return !mark || g_str_has_prefix (mark, "...") ? 0 : g_utf8_get_char (mark);
}

static void
append_mark (GString *phonemes, gunichar mark, gboolean last)
{
  static const gchar *const alike[][2] = { { "—–؛", ";" }, { "،", "," }, { "؟", "?" },
    { "۔", "." } };

  for (guint i = 0; i < G_N_ELEMENTS (alike); i++) {
    if (cltts_char_in (mark, alike[i][0]))
      mark = g_utf8_get_char (alike[i][1]);
  }

  if (cltts_char_in (mark, ",:;"))
    g_string_append_printf (phonemes, "%c ", (gchar) mark);
  else if (cltts_char_in (mark, "?!") || (mark == '.' && last))
    g_string_append_c (phonemes, (gchar) mark);
  /* Inside our sentence, a full stop was an abbreviation's, and needs no pause. */
  if (cltts_char_in (mark, ".?!") && !last)
    g_string_append_c (phonemes, ' ');
}

/* Drops the flags, such as "(en)", around words of another language. */
static void
append_clause (GString *phonemes, const gchar *clause)
{
  for (; clause && *clause; clause++) {
    if (*clause == '(' && strchr (clause, ')'))
      clause = strchr (clause, ')');
    else
      g_string_append_c (phonemes, *clause);
  }
}

static const gchar *
next_clause (const gchar **position, gchar tie)
{
  gint mode = espeakPHONEMES_IPA | (tie ? espeakPHONEMES_TIE | tie << 8 : 0);

  return espeak_TextToPhonemes ((const void **) position, espeakCHARS_UTF8, mode);
}

gboolean
cltts_espeak_check_voice (const gchar *voice, GError **error)
{
  IN_LIBRARY;

  return initialize (error) && select_voice (voice, error);
}

gchar *
cltts_espeak_dup_identity (void)
{
  IN_LIBRARY;
  g_autofree gchar *table = NULL;
  g_autofree gchar *identity = NULL;
  const gchar *version, *data;

  if (!initialize (NULL))
    return g_strdup ("");
  version = espeak_Info (&data);
  table = g_build_filename (data, "phontab", NULL);
  identity = cltts_file_identify (table);
  return g_strjoin (" ", version, identity, NULL);
}

gchar *
cltts_espeak_phonemize (const gchar *voice, const gchar *text, gchar tie, GError **error)
{
  IN_LIBRARY;
  g_autoptr (GString) plain = g_string_new (text);
  const gchar *position = "";
  GString *phonemes;

  if (!initialize (error) || !select_voice (voice, error))
    return NULL;

  /* It would take what stands in double brackets for phonemes. */
  while (g_string_replace (plain, "[[", "[ [", 0) > 0)
    continue;
  text = plain->str;

  /* The library keeps a character of look-ahead, even from another text. */
  next_clause (&position, tie);

  phonemes = g_string_new (NULL);
  for (position = text; position;) {
    gsize before = phonemes->len;
    const gchar *end;

    append_clause (phonemes, next_clause (&position, tie));
    end = position ? g_utf8_find_prev_char (text, position) : text + strlen (text);
    if (phonemes->len > before && end)
      append_mark (phonemes, find_mark (text, end),
          !position || (!*position && !g_unichar_isalnum (g_utf8_get_char (end))));
  }
  return g_string_free (phonemes, FALSE);
}

/* Returns: (transfer full) */
static gchar *
read_clauses (const gchar *text)
{
  GString *phonemes = g_string_new (NULL);
  const gchar *position = "";

  next_clause (&position, 0);
  for (position = text; position;)
    append_clause (phonemes, next_clause (&position, 0));
  return g_strstrip (g_string_free (phonemes, FALSE));
}

gchar *
cltts_espeak_name_character (const gchar *voice, gunichar c)
{
  IN_LIBRARY;
  g_autoptr (GString) character = g_string_new (NULL);
  g_autofree gchar *command = NULL;
  g_autofree gchar *name = NULL;

  if (!initialize (NULL) || !select_voice (voice, NULL))
    return NULL;
  g_string_append_unichar (character, c < 0x80 ? QUOTED_ASCII + c : c);
  name = c < 0x80 ? g_strdup ("") : read_clauses (character->str);
  if (*name)
    return g_steal_pointer (&name);

  /* "18Y" spells characters, and "B1" reads punctuation out. Both last until they are undone. */
  command = g_strconcat (c < 0x80 ? COMMAND "18Y " : COMMAND "B1 ", character->str, NULL);
  g_free (name);
  name = read_clauses (command);
  g_free (read_clauses (COMMAND "B0 " COMMAND "0Y a"));
  return *name ? g_steal_pointer (&name) : NULL;
}

#else

gchar *
cltts_espeak_dup_identity (void)
{
  return g_strdup ("");
}

gchar *
cltts_espeak_name_character (const gchar *voice, gunichar c)
{
  return NULL;
}

gboolean
cltts_espeak_check_voice (const gchar *voice, GError **error)
{
  return cltts_fail (error, CLTTS_ERROR_SETTINGS,
      "This voice needs espeak-ng, and gst-cltts was built without it. Install libespeak-ng, and "
      "build with -Despeak=enabled.");
}

gchar *
cltts_espeak_phonemize (const gchar *voice, const gchar *text, gchar tie, GError **error)
{
  cltts_espeak_check_voice (voice, error);
  return NULL;
}

#endif
