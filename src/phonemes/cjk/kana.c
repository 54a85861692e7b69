#include "src/phonemes/cjk/kana.h"

#include <string.h>

#include "src/text/core/text.h"

#define VOWELS "aiueo"
#define HIRAGANA_TO_KATAKANA 0x60

/* The rows of the kana table, in the order of VOWELS. A dot marks a gap. */
static const struct {
  const gchar *kana;
  const gchar *sounds[5];
} rows[] = {
  { "アイウエオ", { "a", "i", "ɯ", "e", "o" } },
  { "ァィゥェォ", { "a", "i", "ɯ", "e", "o" } },
  { "カキクケコ", { "ka", "kʲi", "kɯ", "ke", "ko" } },
  { "ガギグゲゴ", { "ɡa", "ɡʲi", "ɡɯ", "ɡe", "ɡo" } },
  { "サシスセソ", { "sa", "ɕi", "sɨ", "se", "so" } },
  { "ザジズゼゾ", { "ʣa", "ʥi", "zɨ", "ʣe", "ʣo" } },
  { "タチツテト", { "ta", "ʨi", "ʦɨ", "te", "to" } },
  { "ダヂヅデド", { "da", "ʥi", "zɨ", "de", "do" } },
  { "ナニヌネノ", { "na", "ɲi", "nɯ", "ne", "no" } },
  { "ハヒフヘホ", { "ha", "çi", "ɸɯ", "he", "ho" } },
  { "バビブベボ", { "ba", "bʲi", "bɯ", "be", "bo" } },
  { "パピプペポ", { "pa", "pʲi", "pɯ", "pe", "po" } },
  { "マミムメモ", { "ma", "mʲi", "mɯ", "me", "mo" } },
  { "ヤ.ユ.ヨ", { "ja", NULL, "jɯ", NULL, "jo" } },
  { "ャ.ュ.ョ", { "ja", NULL, "jɯ", NULL, "jo" } },
  { "ラリルレロ", { "ɾa", "ɾʲi", "ɾɯ", "ɾe", "ɾo" } },
  { "ワヰヴヱヲ", { "βa", "i", "vɯ", "e", "o" } },
  { "ヮ..ヶ.", { "βa", NULL, NULL, "ke" } },
};

gchar *
cltts_kana_to_katakana (const gchar *text)
{
  GString *out = g_string_new (NULL);

  for (const gchar *p = text; *p; p = g_utf8_next_char (p)) {
    gunichar c = g_utf8_get_char (p);

    g_string_append_unichar (out, c >= U'ぁ' && c <= U'ゖ' ? c + HIRAGANA_TO_KATAKANA : c);
  }
  return g_string_free (out, FALSE);
}

/* @vowel: (out) (optional). Returns: the sounds of @kana, or "" if it is not in the table */
static const gchar *
find_sounds (gunichar kana, gchar *vowel)
{
  for (guint i = 0; kana > '.' && i < G_N_ELEMENTS (rows); i++) {
    const gchar *found = g_utf8_strchr (rows[i].kana, -1, kana);
    glong column = found ? g_utf8_pointer_to_offset (rows[i].kana, found) : 0;

    if (found && vowel)
      *vowel = VOWELS[column];
    if (found)
      return rows[i].sounds[column];
  }
  return "";
}

gchar
cltts_kana_get_vowel (gunichar kana)
{
  gchar vowel = 0;

  find_sounds (kana, &vowel);
  return vowel;
}

/* A small kana gives its vowel to the kana before it, as in キャ and ファ. */
static void
append_pair (GString *out, gunichar kana, gunichar small)
{
  const gchar *sounds = find_sounds (kana, NULL);
  gssize consonant = g_utf8_prev_char (sounds + strlen (sounds)) - sounds;
  gchar vowel = cltts_kana_get_vowel (small);
  gboolean has_glide = cltts_char_in (small, "ャュョ");

  if (!has_glide && vowel == cltts_kana_get_vowel (kana)) {
    g_string_append_printf (out, "%sː", sounds);
    return;
  }
  g_string_append_len (out, sounds, consonant);
  if (cltts_char_in (kana, "イウクグ"))
    g_string_append (out, kana == U'イ' ? "j" : (kana == U'ウ' ? "β" : "ᵝ"));
  else if ((has_glide || vowel == 'i') && cltts_kana_get_vowel (kana) != 'i')
    g_string_append (out, "ʲ");
  if (vowel == 'u')
    g_string_append (out, has_glide ? "ɨ" : "ɯ");
  else
    g_string_append_c (out, vowel);
}

/* ン is made at the same place in the mouth as the sound after it. */
static const gchar *
choose_nasal (gunichar next)
{
  gunichar sound = g_utf8_get_char (find_sounds (next, NULL));

  if (cltts_char_in (sound, "mpb"))
    return "m";
  if (cltts_char_in (sound, "kɡ"))
    return "ŋ";
  if (cltts_char_in (sound, "ɲʨʥ"))
    return "ɲ";
  return cltts_char_in (sound, "ntdɾz") ? "n" : "ɴ";
}

gchar *
cltts_kana_to_ipa (const gchar *katakana)
{
  g_autofree gunichar *kana = g_utf8_to_ucs4_fast (katakana, -1, NULL);
  GString *out = g_string_new (NULL);

  for (guint i = 0; kana[i]; i++) {
    if (cltts_kana_get_vowel (kana[i]) && cltts_char_in (kana[i + 1], "ァィゥェォャュョ")) {
      append_pair (out, kana[i], kana[i + 1]);
      i++;
    } else if (kana[i] == U'ン') {
      g_string_append (out, choose_nasal (kana[i + 1]));
    } else if (cltts_char_in (kana[i], "ーッ")) {
      g_string_append (out, kana[i] == U'ー' ? "ː" : "ʔ");
    } else {
      g_string_append (out, find_sounds (kana[i], NULL));
    }
  }
  return g_string_free (out, FALSE);
}
