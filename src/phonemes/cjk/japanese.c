/* The reader of Japanese. MeCab splits a sentence into morphemes, and its IPA dictionary has their
 * pronunciations in katakana. Numbers are read here, since the dictionary has no sound changes. */
#include "src/error.h"
#include "src/phonemes/cjk/reader.h"

#ifdef CLTTS_HAVE_MECAB

#include <mecab.h>

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/phonemes/cjk/counters.h"
#include "src/phonemes/cjk/kana.h"
#include "src/phonemes/cjk/numbers.h"
#include "src/text/reading/spellout.h"

#define VARIABLE "CLTTS_JAPANESE_DICTIONARY"
#define REMEDY \
  "Install it (Debian: apt install mecab-ipadic-utf8), or set " VARIABLE " to its folder."

/* The index of that field in an entry of the IPA dictionary. An unknown word lacks it. */
#define PRONUNCIATION 8

typedef struct {
  guint start, end; /* indices into the text */
  gchar *written;
  gchar *classes; /* its part of speech, such as "名詞,接尾,助数詞" */
  gchar *reading; /* in katakana; empty if the dictionary lacks the word */
} Morpheme;

static GMutex lock;
static mecab_t *tagger; /* under lock, also while it is used */

static const gchar *
find_dictionary (GError **error)
{
  static const gchar *const folders[] = { "/var/lib/mecab/dic/ipadic-utf8",
    "/var/lib/mecab/dic/naist-jdic", "/usr/lib64/mecab/dic/ipadic", "/usr/lib/mecab/dic/ipadic",
    NULL };
  const gchar *folder = cltts_cjk_find_dictionary (VARIABLE, folders);

  if (!folder)
    cltts_fail (error, CLTTS_ERROR_NOT_FOUND, "Japanese needs MeCab's IPA dictionary. " REMEDY);
  return folder;
}

/* The caller holds the lock. */
static gboolean
load (GError **error)
{
  const gchar *folder = find_dictionary (error);
  /* The user's mecabrc may name another dictionary, with other fields. */
  const gchar *arguments[] = { "mecab", "--rcfile", "/dev/null", "--dicdir", folder };

  if (!folder)
    return FALSE;
  tagger = mecab_new (G_N_ELEMENTS (arguments), (gchar **) arguments);
  if (tagger && cltts_regex_matches ("(?i)^utf-?8$", mecab_dictionary_info (tagger)->charset))
    return TRUE;
  g_clear_pointer (&tagger, mecab_destroy);
  return cltts_fail (error, CLTTS_ERROR_FORMAT,
      "Japanese needs MeCab's IPA dictionary in UTF-8, and %s is not that. " REMEDY, folder);
}

static void
morpheme_clear (gpointer data)
{
  Morpheme *self = data;

  g_free (self->written);
  g_free (self->classes);
  g_free (self->reading);
}

/* Returns: (transfer full) (element-type Morpheme) */
static GArray *
split (const gchar *utf8, GError **error)
{
  CLTTS_LOCKED (&lock);
  GArray *morphemes;

  if (!tagger && !load (error))
    return NULL;
  morphemes = g_array_new (TRUE, TRUE, sizeof (Morpheme));
  g_array_set_clear_func (morphemes, morpheme_clear);
  for (const mecab_node_t *node = mecab_sparse_tonode (tagger, utf8); node; node = node->next) {
    g_auto (GStrv) fields = g_strsplit (node->feature, ",", -1);
    Morpheme morpheme;

    if (node->length == 0)
      continue;
    morpheme.written = g_strndup (node->surface, node->length);
    morpheme.start = g_utf8_pointer_to_offset (utf8, node->surface);
    morpheme.end = morpheme.start + g_utf8_strlen (morpheme.written, -1);
    morpheme.classes = g_strdup (node->feature);
    morpheme.reading =
        g_strdup (g_strv_length (fields) > PRONUNCIATION ? fields[PRONUNCIATION] : "");
    g_array_append_val (morphemes, morpheme);
  }
  return morphemes;
}

/* @self: may be the empty one that ends an array */
static gboolean
is_a (const Morpheme *self, const gchar *classes)
{
  return self->classes && cltts_regex_matches_start (classes, self->classes);
}

/* Kana are read as they are written, and each kanji as it would be alone.
 * Returns: (transfer full) */
static gchar *
guess_reading (const gchar *written)
{
  g_autoptr (GString) reading = g_string_new (NULL);

  for (const gchar *p = written; *p; p = g_utf8_next_char (p)) {
    g_autofree gchar *character = g_utf8_substring (p, 0, 1);
    gboolean is_kanji = g_unichar_get_script (g_utf8_get_char (p)) == G_UNICODE_SCRIPT_HAN;
    g_autoptr (GArray) alone = is_kanji ? split (character, NULL) : NULL;

    g_string_append (
        reading, alone && alone->len ? g_array_index (alone, Morpheme, 0).reading : character);
  }
  return cltts_kana_to_katakana (reading->str);
}

/* The dictionary spells some long vowels as they are written: センセイ for センセー. In a verb or a
 * loanword, the two vowels stay apart. */
static void
lengthen_vowels (GString *reading, const Morpheme *morpheme)
{
  gunichar before = 0;

  if (is_a (morpheme, "動詞|形容詞") || cltts_regex_matches ("^[ァ-ー]+$", morpheme->written))
    return;
  for (gchar *p = reading->str; *p; p = g_utf8_next_char (p)) {
    gunichar kana = g_utf8_get_char (p);
    gchar vowel = cltts_kana_get_vowel (before);

    if ((kana == U'イ' && vowel == 'e') || (kana == U'ウ' && (vowel == 'o' || vowel == 'u')))
      g_unichar_to_utf8 (U'ー', p);
    before = g_utf8_get_char (p);
  }
}

/* Returns: (transfer full) */
static gchar *
read_morpheme (const Morpheme *self)
{
  /* The dictionary prefers a formal or a rare reading of these. */
  static const ClttsPair usual[] = { { "日本", "ニホン" }, { "日本人", "ニホンジン" },
    { "言う", "ユー" }, { "いう", "ユー" }, { NULL } };
  const gchar *own = cltts_look_up (usual, self->written);
  GString *reading;

  if (own)
    return g_strdup (own);
  if (g_str_equal (self->written, "う") && is_a (self, "助動詞"))
    return g_strdup ("ー");
  if (g_str_equal (self->written, "何") && self[1].written &&
      cltts_regex_matches_start ("[だでとのな]", self[1].written))
    return g_strdup ("ナン");
  if (!cltts_regex_matches ("^[ァ-ー]+$", self->reading))
    return guess_reading (self->written);
  reading = g_string_new (self->reading);
  lengthen_vowels (reading, self);
  return g_string_free (reading, FALSE);
}

static gboolean
is_numeral (const Morpheme *self)
{
  return self->written &&
      (g_ascii_isdigit (*self->written) ||
          (is_a (self, "名詞,数") &&
              cltts_regex_matches (
                  "^[〇零一二三四五六七八九十百千万億兆何数幾]+$", self->written)));
}

/* Reads the number that starts at @first, with its counter if it has one.
 * @reading: (out) (transfer full). Returns: the last morpheme that was read */
static const Morpheme *
read_count (const Morpheme *first, gboolean follows_month, gchar **reading)
{
  g_autoptr (GString) number = g_string_new (NULL);
  g_autofree gchar *counter_reading = NULL;
  const Morpheme *next = first;
  gboolean has_counter;

  for (; next == first || (is_numeral (next) && next->start == next[-1].end); next++) {
    if (g_ascii_isdigit (*next->written))
      cltts_spellout_say (number, "ja", "numbering", g_ascii_strtod (next->written, NULL));
    else
      g_string_append (number, next->written);
  }
  g_string_replace (number, " ", "", 0);
  has_counter =
      next->written && (is_a (next, "名詞,接尾,助数詞") || cltts_is_counter (next->written));
  /* The 分 of a fraction is no minute. */
  if (has_counter && g_str_equal (next->written, "分の"))
    has_counter = FALSE;
  counter_reading = has_counter ? read_morpheme (next) : g_strdup ("");
  *reading = cltts_count_read (&(ClttsCount){ .number = number->str,
      .counter = has_counter ? next->written : "",
      .reading = counter_reading,
      .follows_month = follows_month });
  return has_counter ? next : next - 1;
}

/* Kokoro's training text has a verb and its endings as one word. */
static gboolean
is_ending (const Morpheme *self, const Morpheme *before)
{
  if (self->start != before->end)
    return FALSE;
  if (cltts_regex_matches_start ("[ーっッ]", self->written) ||
      g_str_has_suffix (before->written, "っ"))
    return TRUE;
  if (is_a (before, "動詞|形容詞|助動詞") && !g_str_equal (self->written, "です"))
    return is_a (self, "助動詞|動詞,接尾|助詞,接続助詞,[*,]+[てでば],");
  return is_a (self, "名詞,接尾,(?!人名)") && is_a (before, "名詞");
}

/* In Japanese, initials are spelled with Japanese sounds. */
static gboolean
say_letters (const ClttsMatch *match, GString *out)
{
  static const gchar *const names[] = { "エー", "ビー", "シー", "ディー", "イー", "エフ", "ジー",
    "エイチ", "アイ", "ジェー", "ケー", "エル", "エム", "エヌ", "オー", "ピー", "キュー", "アール",
    "エス", "ティー", "ユー", "ブイ", "ダブリュー", "エックス", "ワイ", "ゼット" };

  for (const gchar *p = match->start; p < match->end; p++)
    g_string_append (out, names[*p - 'A']);
  return TRUE;
}

static const ClttsRule rules[] = {
  { "(?<![A-Za-z'])(?<![a-z] )(?:[A-Z]{1,3}|[B-DF-HJ-NP-TV-Z]{4,})(?![A-Za-z']| [a-z])", NULL,
      say_letters },
  { "(?<=[0-9一二三四五六七八九十百千])分の(?=[0-9一二三四五六七八九十])", "ブンの" },
  { NULL },
};

static const ClttsPair units[] = { { "%", "パーセント" }, { "¥", "円" }, { "$", "ドル" },
  { "€", "ユーロ" }, { "£", "ポンド" }, { "°C", "度" }, { "°", "度" }, { "km", "キロメートル" },
  { "m", "メートル" }, { "cm", "センチメートル" }, { "mm", "ミリメートル" },
  { "m2", "平方メートル" }, { "m²", "平方メートル" }, { "km2", "平方キロメートル" },
  { "km²", "平方キロメートル" }, { "km/h", "キロメートル毎時" }, { "m/s", "メートル毎秒" },
  { "kg", "キログラム" }, { "g", "グラム" }, { "mg", "ミリグラム" }, { "t", "トン" },
  { "L", "リットル" }, { "ml", "ミリリットル" }, { "mL", "ミリリットル" }, { "W", "ワット" },
  { "kW", "キロワット" }, { "kWh", "キロワット時" }, { "V", "ボルト" }, { "Hz", "ヘルツ" },
  { "hPa", "ヘクトパスカル" }, { "MB", "メガバイト" }, { "GB", "ギガバイト" }, { NULL } };

static const ClttsPair signs[] = { { "+", "プラス" }, { "=", "イコール" }, { "×", "かける" },
  { "÷", "わる" }, { "&", "アンド" }, { "@", "アット" }, { NULL } };

static const ClttsCjkNumbers numbers = {
  .digits = { "ゼロ", "イチ", "ニー", "サン", "ヨン", "ゴー", "ロク", "ナナ", "ハチ", "キュー" },
  .point = "点",
  .minus = "マイナス",
  .range = "から",
  .hour = "時",
  .parts_of = "分の",
  .units = units,
  .signs = signs,
  .rules = &(ClttsRules){ .rules = rules },
};

static GArray *
read_sentence (const ClttsText *sentence, GError **error)
{
  g_autoptr (ClttsText) text = cltts_cjk_spell_out (sentence, &numbers);
  g_autofree gchar *utf8 = cltts_text_to_utf8 (text);
  g_autoptr (GArray) morphemes = split (utf8, error);
  const Morpheme *before = NULL;
  GArray *words;

  if (!morphemes)
    return NULL;
  words = cltts_read_words_new ();
  for (guint i = 0; i < morphemes->len; i++) {
    const Morpheme *first = &g_array_index (morphemes, Morpheme, i), *last = first;
    g_autofree gchar *reading = NULL;
    g_autofree gchar *ipa = NULL;

    if (is_numeral (first) &&
        (is_numeral (first + 1) || !g_str_equal (first->written, "何") ||
            is_a (first + 1, "名詞,接尾,助数詞") ||
            (first[1].written && cltts_is_counter (first[1].written))))
      last = read_count (first, before && g_str_has_suffix (before->written, "月"), &reading);
    else if (cltts_regex_matches (
                 "[\\p{Han}ぁ-ゖァ-ヺー](?<![、。・「」『』《》【】〜])", first->written))
      reading = read_morpheme (first);
    else
      continue;
    ipa = cltts_kana_to_ipa (reading);
    cltts_read_words_add (
        words, text, first->start, last->end, ipa, before && is_ending (first, before));
    before = last;
    i += last - first;
  }
  return words;
}

#else

static const gchar *
find_dictionary (GError **error)
{
  cltts_fail (error, CLTTS_ERROR_SETTINGS,
      "Japanese needs MeCab, and gst-cltts was built without it. Install libmecab-dev and "
      "mecab-ipadic-utf8, and build with -Djapanese=enabled.");
  return NULL;
}

static GArray *
read_sentence (const ClttsText *sentence, GError **error)
{
  find_dictionary (error);
  return NULL;
}

#endif

const ClttsCjkReader cltts_japanese_reader = { find_dictionary, read_sentence };
