#include "src/phonemes/cjk/counters.h"

#include <string.h>

#include "src/text/core/rewrite.h"

#define KANA_SIZE (sizeof ("ア") - 1)

static const ClttsPair numerals[] = { { "〇", "ゼロ" }, { "零", "レー" }, { "一", "イチ" },
  { "二", "ニ" }, { "三", "サン" }, { "四", "ヨン" }, { "五", "ゴ" }, { "六", "ロク" },
  { "七", "ナナ" }, { "八", "ハチ" }, { "九", "キュー" }, { "十", "ジュー" }, { "百", "ヒャク" },
  { "千", "セン" }, { "万", "マン" }, { "億", "オク" }, { "兆", "チョー" }, { "何", "ナン" },
  { "数", "スー" }, { "幾", "イク" }, { NULL } };

/* Counters that MeCab often reads as another word, such as 月 as the moon. */
static const ClttsPair counters[] = { { "月", "ガツ" }, { "日", "ニチ" }, { "日間", "ニチカン" },
  { "人", "ニン" }, { "分", "フン" }, { "分間", "フンカン" }, { "時", "ジ" }, { "年", "ネン" },
  { "本", "ホン" }, { "杯", "ハイ" }, { "点", "テン" }, { "話", "ワ" }, { "頭", "トー" },
  { "羽", "ワ" }, { "足", "ソク" }, { "通", "ツー" }, { "名", "メー" }, { "歩", "ホ" },
  { "軒", "ケン" }, { "巻", "カン" }, { "位", "イ" }, { "階", "カイ" }, { "世", "セー" },
  { "品", "ヒン" }, { "色", "ショク" }, { "つ", "ツ" }, { NULL } };

/* These are said with the native numerals. */
static const ClttsPair native_counts[] = { { "一人", "ヒトリ" }, { "二人", "フタリ" },
  { "二日", "フツカ" }, { "三日", "ミッカ" }, { "四日", "ヨッカ" }, { "五日", "イツカ" },
  { "六日", "ムイカ" }, { "七日", "ナノカ" }, { "八日", "ヨーカ" }, { "九日", "ココノカ" },
  { "十日", "トーカ" }, { "十四日", "ジューヨッカ" }, { "二十日", "ハツカ" },
  { "二十四日", "ニジューヨッカ" }, { "一つ", "ヒトツ" }, { "二つ", "フタツ" },
  { "三つ", "ミッツ" }, { "四つ", "ヨッツ" }, { "五つ", "イツツ" }, { "六つ", "ムッツ" },
  { "七つ", "ナナツ" }, { "八つ", "ヤッツ" }, { "九つ", "ココノツ" }, { "二十歳", "ハタチ" },
  { NULL } };

/* A numeral's other reading, and the counters before which it has that reading. */
static const struct {
  gunichar numeral;
  const gchar *reading, *counters;
} other_readings[] = {
  { U'四', "ヨ", "年時円人" },
  { U'四', "シ", "月" },
  { U'七', "シチ", "月時日" },
  { U'九', "ク", "月時日" },
  { U'〇', "レー", "時点" },
};

gboolean
cltts_is_counter (const gchar *written)
{
  return cltts_look_up (counters, written) != NULL;
}

/* Whether @numeral loses its last sound, and doubles the first sound of the word after it. */
static gboolean
doubles (gunichar numeral, gunichar word, gunichar sound)
{
  gboolean is_loanword = g_unichar_get_script (word) == G_UNICODE_SCRIPT_KATAKANA &&
      word != U'ヶ' && word != U'カ' && word != U'ヵ';

  if (cltts_char_in (sound, "ハヒフヘホ"))
    return !is_loanword && cltts_char_in (numeral, word == U'百' ? "六八" : "一六八十百");
  if (cltts_char_in (sound, "カキクケコパピプペポ"))
    return cltts_char_in (numeral, is_loanword ? "六十百" : "一六八十百");
  return cltts_char_in (sound, "サシスセソタチツテト") && cltts_char_in (numeral, "一八十");
}

/* Appends the @reading of @word to that of @numeral, with which @out ends. */
static void
join (GString *out, gunichar numeral, gunichar word, const gchar *reading)
{
  gunichar sound = g_utf8_get_char (reading);
  gboolean is_h = cltts_char_in (sound, "ハヒフヘホ");

  /* In Unicode, ハ is followed by バ and パ, and カ by ガ. */
  if (doubles (numeral, word, sound)) {
    g_string_append (g_string_truncate (out, out->len - KANA_SIZE), "ッ");
    sound += is_h ? 2 : 0;
  } else if (cltts_char_in (numeral, "三千万何") && cltts_char_in (word, "百千本杯匹階軒足遍")) {
    sound +=
        numeral == U'万' && cltts_char_in (word, "百千") ? 0 : word != U'百' || numeral != U'千';
  } else if (is_h && cltts_char_in (numeral, word == U'分' ? "三四千万何" : "三千万何") &&
      cltts_char_in (word, "分泊発歩品敗編")) {
    sound += 2;
  }
  g_string_append_unichar (out, sound);
  g_string_append (out, g_utf8_next_char (reading));
}

/* Returns: (transfer full) (nullable) */
static gchar *
read_native (const ClttsCount *count)
{
  g_autofree gchar *first = g_utf8_substring (count->counter, 0, *count->counter ? 1 : 0);
  g_autofree gchar *key = g_strconcat (count->number, first, NULL);
  const gchar *rest = count->counter + strlen (first);
  const gchar *native = cltts_look_up (native_counts, key);

  if (count->follows_month && g_str_equal (key, "一日") && !*rest)
    return g_strdup ("ツイタチ");
  if (!native || (*rest && !g_str_equal (rest, "間")))
    return NULL;
  return g_strconcat (native, *rest ? "カン" : "", NULL);
}

gchar *
cltts_count_read (const ClttsCount *count)
{
  const gchar *own_reading = cltts_look_up (counters, count->counter);
  gunichar counter = g_utf8_get_char (count->counter), last = 0;
  gchar *native = read_native (count);
  GString *out;

  if (native)
    return native;
  out = g_string_new (NULL);
  for (const gchar *p = count->number; *p; p = g_utf8_next_char (p)) {
    g_autofree gchar *written = g_utf8_substring (p, 0, 1);
    const gchar *reading = cltts_look_up (numerals, written);
    gunichar numeral = g_utf8_get_char (p);

    for (guint i = 0; !*g_utf8_next_char (p) && i < G_N_ELEMENTS (other_readings); i++) {
      if (numeral == other_readings[i].numeral &&
          cltts_char_in (counter, other_readings[i].counters))
        reading = other_readings[i].reading;
    }
    if (reading)
      join (out, cltts_char_in (numeral, "百千兆") ? last : 0, numeral, reading);
    last = reading ? numeral : 0;
  }
  if (own_reading || *count->reading)
    join (out, last, counter, own_reading ? own_reading : count->reading);
  return g_string_free (out, FALSE);
}
