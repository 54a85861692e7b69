#include "src/phonemes/stress-marks.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/text/core/language-code.h"
#include "src/text/core/text.h"

#define ACCENT "\u0301"
#define STRESS "ˈ"
#define VOWEL_LETTERS "аеёиоуыэюяіїє"
#define VOWEL_SOUNDS "aeiouyɐɑɔəɛɨɪɵʊʌ"

gchar *
cltts_stress_marks_remove (const gchar *text)
{
  return strstr (text, ACCENT) ? cltts_regex_replace ("(?<=\\p{Cyrillic})" ACCENT, text, "")
                               : g_strdup (text);
}

/* An unstressed vowel is said weakly, so a vowel that gains the stress gets its letter's sound. */
static gunichar
strengthen (gunichar sound, gunichar letter, gboolean is_bulgarian)
{
  if (cltts_char_in (letter, "о"))
    return 'o';
  if (cltts_char_in (letter, "ая"))
    return g_utf8_get_char (is_bulgarian ? "a" : "ɑ");
  if (cltts_char_in (letter, "еєэ") && !cltts_char_in (sound, "ɛ"))
    return sound == 'y' ? g_utf8_get_char ("ɛ") : 'e';
  return cltts_char_in (sound, "ɪ") ? 'i' : sound;
}

/* The reverse, for the vowel that loses the stress. */
static gunichar
weaken (gunichar sound, const gchar *voice)
{
  if (cltts_char_in (sound, "ɑ"))
    return 'a';
  if (sound == 'o' && !cltts_language_code_is_same (voice, "bg"))
    return g_utf8_get_char ("ʌ");
  return sound == 'e' && cltts_language_code_is_same (voice, "ru") ? 'i' : sound;
}

gchar *
cltts_stress_marks_apply (const gchar *word, const gchar *ipa, const gchar *voice)
{
  gboolean is_bulgarian = cltts_language_code_is_same (voice, "bg"), was_stressed = FALSE;
  const gchar *accent = strstr (word, ACCENT);
  g_autoptr (GString) out = g_string_new (NULL);
  gunichar letter = 0;
  gint vowels = 0; /* up to the marked one, which is then counted down to */

  for (const gchar *p = word; accent && p < accent; p = g_utf8_next_char (p)) {
    letter = g_unichar_tolower (g_utf8_get_char (p));
    vowels += cltts_char_in (letter, is_bulgarian ? VOWEL_LETTERS "ъ" : VOWEL_LETTERS);
  }
  if (!cltts_char_in (letter, VOWEL_LETTERS "ъ"))
    return NULL;
  for (const gchar *p = ipa; *p; p = g_utf8_next_char (p)) {
    gunichar sound = g_utf8_get_char (p);

    if (cltts_char_in (sound, STRESS)) {
      was_stressed = TRUE;
      continue;
    }
    if (cltts_char_in (sound, VOWEL_SOUNDS)) {
      if (--vowels == 0) {
        g_string_append (out, STRESS);
        sound = was_stressed ? sound : strengthen (sound, letter, is_bulgarian);
      } else if (was_stressed) {
        sound = weaken (sound, voice);
      }
      was_stressed = FALSE;
    }
    g_string_append_unichar (out, sound);
  }
  return vowels <= 0 ? g_string_free (g_steal_pointer (&out), FALSE) : NULL;
}
