#include "src/phonemes/cjk/pinyin.h"

#include <string.h>

#include "src/text/core/rewrite.h"

/* The pairs of letters come first. */
static const ClttsPair initials[] = { { "zh", "ꭧ" }, { "ch", "ꭧʰ" }, { "sh", "ʂ" },
  { "b", "p" }, { "p", "pʰ" }, { "m", "m" }, { "f", "f" }, { "d", "t" }, { "t", "tʰ" },
  { "n", "n" }, { "l", "l" }, { "g", "k" }, { "k", "kʰ" }, { "h", "x" }, { "j", "ʨ" },
  { "q", "ʨʰ" }, { "x", "ɕ" }, { "r", "ɻ" }, { "z", "ʦ" }, { "c", "ʦʰ" }, { "s", "s" },
  { "", "" } };

/* A star stands for the tone. The finals with y and w are whole syllables. */
static const ClttsPair finals[] = { { "a", "a*" }, { "ai", "ai*" }, { "an", "a*n" },
  { "ang", "a*ŋ" }, { "ao", "au*" }, { "e", "ɤ*" }, { "ei", "ei*" }, { "en", "ə*n" },
  { "eng", "ə*ŋ" }, { "o", "wo*" }, { "ong", "ʊ*ŋ" }, { "ou", "ou*" }, { "i", "i*" },
  { "ia", "ja*" }, { "ian", "jɛ*n" }, { "iang", "ja*ŋ" }, { "iao", "jau*" }, { "ie", "je*" },
  { "in", "i*n" }, { "ing", "i*ŋ" }, { "iong", "jʊ*ŋ" }, { "iu", "jou*" }, { "u", "u*" },
  { "ua", "wa*" }, { "uai", "wai*" }, { "uan", "wa*n" }, { "uang", "wa*ŋ" }, { "ui", "wei*" },
  { "un", "wə*n" }, { "uo", "wo*" }, { "v", "y*" }, { "van", "ɥɛ*n" }, { "ve", "ɥe*" },
  { "ue", "ɥe*" }, { "vn", "y*n" }, { "yi", "i*" }, { "yin", "i*n" }, { "ying", "i*ŋ" },
  { "you", "jou*" }, { "yo", "jɔ*" }, { "wu", "u*" }, { "wei", "wei*" }, { "wen", "wə*n" },
  { "weng", "wə*ŋ" }, { NULL } };

/* These do not follow from an initial and a final. */
static const ClttsPair syllables[] = { { "er", "ɚ*" }, { "r", "ɚ*" }, { "o", "ɔ*" }, { "eh", "ɛ*" },
  { "n", "ə*n" }, { "ng", "ə*ŋ" }, { "m", "m*" }, { NULL } };

ClttsSyllable
cltts_syllable_parse (const gchar *pinyin)
{
  ClttsSyllable syllable = { .tone = CLTTS_NEUTRAL_TONE };

  for (guint i = 0; i + 1 < sizeof (syllable.letters); i++) {
    gunichar c = g_utf8_get_char (pinyin);

    if (c != U'ü' && !(c >= 'a' && c <= 'z'))
      break;
    syllable.letters[i] = (gchar) (c == U'ü' ? 'v' : c);
    pinyin = g_utf8_next_char (pinyin);
  }
  if (*pinyin >= '1' && *pinyin <= '4')
    syllable.tone = *pinyin - '0';
  return syllable;
}

/* Undoes pinyin's spelling rules: ju is jü, ya is ia, and wa is ua. Returns: (nullable) */
static const gchar *
find_final (const gchar *initial, gchar *final)
{
  if (*initial && strchr ("zcsr", *initial) && g_str_equal (final, "i"))
    return "ɨ*";
  if (g_str_has_prefix (final, "yu"))
    *++final = 'v';
  else if (*initial && strchr ("jqx", *initial) && *final == 'u')
    *final = 'v';
  else if (*final && strchr ("yw", *final) && !cltts_look_up (finals, final))
    *final = *final == 'y' ? 'i' : 'u';
  return cltts_look_up (finals, final);
}

void
cltts_syllable_append_ipa (ClttsSyllable syllable, GString *out)
{
  static const gchar *const tones[] = { "", "→", "↗", "↓", "↘", "" };
  const gchar *sounds = cltts_look_up (syllables, syllable.letters);
  const ClttsPair *initial = initials;

  if (!sounds) {
    while (!g_str_has_prefix (syllable.letters, initial->key))
      initial++;
    sounds = find_final (initial->key, syllable.letters + strlen (initial->key));
    g_string_append (out, sounds ? initial->value : "");
  }
  g_string_append (out, sounds ? sounds : "");
  g_string_replace (out, "*", tones[syllable.tone], 1);
}
