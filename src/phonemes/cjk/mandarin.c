/* The reader of Mandarin: its numbers, the characters whose reading no dictionary entry settles,
 * and the changes of tone between neighbours. */
#include "src/phonemes/cjk/mandarin-dictionary.h"
#include "src/phonemes/cjk/numbers.h"
#include "src/phonemes/cjk/reader.h"
#include "src/text/reading/spellout.h"

#define DIGITS "〇零一二三四五六七八九"
#define PRONOUNS "我你您他她它咱们"
/* Before these, 2 is an amount, and so 两 and not 二. */
#define MEASURES \
  "[个個位名只隻条條张張本件次天岁歲点點种種台辆輛家座块塊元周倍杯份场場项項双雙部支所间間颗顆首" \
  "篇人米克吨噸秒度千万萬亿億]|" \
  "年(?![级級])|小[时時]|分[钟鐘]|公[里斤]|美元"

static gboolean
say_number (const ClttsMatch *match, GString *out)
{
  gboolean is_rank = cltts_match_follows (match, "第");

  cltts_spellout_say (out, "zh", "cardinal", g_ascii_strtod (match->group[0], NULL));
  if (!is_rank &&
      (g_str_equal (out->str, "二")
              ? cltts_match_precedes (match, "(?!点[" DIGITS "](?![0-9]))(?:" MEASURES ")")
              : g_str_has_prefix (out->str, "二千") || g_str_has_prefix (out->str, "二万") ||
                  g_str_has_prefix (out->str, "二亿")))
    g_string_overwrite (out, 0, "两");
  return TRUE;
}

static const ClttsRule rules[] = {
  { "(?<![0-9.])((?:[0-9.]+到)?[0-9.]+)%", "百分之\\1" },
  { "负(?=[0-9.]+摄氏度)", "零下" },
  /* Years are said digit by digit, unless they are a length of time. */
  { "(?<![0-9.])(?!(?:[3-9]0|[1-9][1-9])00年(?!代))[12][0-9]{3}(?=年|[到至][0-9]{4}年)", NULL,
      cltts_cjk_say_digits },
  { "(?<=[0-9]点)(?=[1-9]分)[1-9]", "零\\0" },
  { NULL },
};

static const ClttsPair units[] = { { "¥", "元" }, { "$", "美元" }, { "€", "欧元" }, { "£", "英镑" },
  { "°C", "摄氏度" }, { "°F", "华氏度" }, { "°", "度" }, { "km", "公里" }, { "m", "米" },
  { "cm", "厘米" }, { "mm", "毫米" }, { "m2", "平方米" }, { "m²", "平方米" }, { "km2", "平方公里" },
  { "km²", "平方公里" }, { "km/h", "公里每小时" }, { "m/s", "米每秒" }, { "kg", "公斤" },
  { "g", "克" }, { "mg", "毫克" }, { "t", "吨" }, { "L", "升" }, { "ml", "毫升" }, { "mL", "毫升" },
  { "W", "瓦" }, { "kW", "千瓦" }, { "kWh", "千瓦时" }, { "V", "伏" }, { "Hz", "赫兹" },
  { "hPa", "百帕" }, { NULL } };

static const ClttsPair signs[] = { { "+", "加" }, { "=", "等于" }, { "×", "乘" }, { "÷", "除以" },
  { "&", "和" }, { "@", "艾特" }, { NULL } };

static const ClttsCjkNumbers numbers = {
  .digits = { "零", "一", "二", "三", "四", "五", "六", "七", "八", "九" },
  .point = "点",
  .minus = "负",
  .range = "到",
  .hour = "点",
  .parts_of = "分之",
  .units = units,
  .signs = signs,
  .rules = &(ClttsRules){ .rules = rules },
};

/* How a character is read when it is a word by itself. The first row that fits decides. */
static const struct {
  gunichar c;
  const gchar *pinyin;
  const gchar *before, *after; /* the characters of which one must stand there; NULL for any */
} lone_readings[] = {
  { U'得', "dei3", PRONOUNS "就还也都总可" },
  { U'得', "de2", NULL, "了到" },
  { U'得', "de5" },
  { U'地', "di4", "的在之此该本两各等块片" },
  { U'地', "de5" },
  { U'长', "zhang3", NULL, "得大了出着满成高" },
  { U'长', "chang2" },
  { U'为', "wei4", NULL, PRONOUNS "此人大了" },
  { U'还', "huan2", NULL, "给钱书款清债" },
  { U'只', "zhi1", DIGITS "两十百千几这那每" },
  { U'行', "hang2", DIGITS "两十百几这那每" },
  { U'种', "zhong4", NULL, "了树花菜地田下" },
  { U'教', "jiao1", NULL, PRONOUNS "书过" },
  { U'干', "gan4", NULL, "什吗嘛了得活" },
  { U'重', "zhong4" },
};

static void
choose_lone_readings (ClttsHanzi *hanzi)
{
  for (guint i = 0; hanzi[i].c; i++) {
    gboolean is_alone = hanzi[i].starts_word && hanzi[i + 1].starts_word && !hanzi[i].is_settled;

    /* A doubled adjective and 地 make an adverb, as in 慢慢地. */
    if (hanzi[i].c == U'地' && i >= 2 && hanzi[i - 1].c == hanzi[i - 2].c)
      hanzi[i].syllable = cltts_syllable_parse ("de5");
    for (guint row = 0; is_alone && row < G_N_ELEMENTS (lone_readings); row++) {
      const gchar *before = lone_readings[row].before, *after = lone_readings[row].after;

      if (hanzi[i].c == lone_readings[row].c &&
          (!before || (i > 0 && cltts_char_in (hanzi[i - 1].c, before))) &&
          (!after || cltts_char_in (hanzi[i + 1].c, after))) {
        hanzi[i].syllable = cltts_syllable_parse (lone_readings[row].pinyin);
        break;
      }
    }
  }
}

/* 一 keeps its own tone as a digit, in a rank or a date, and at the end of a word. */
static gboolean
is_plain_one (const ClttsHanzi *hanzi, guint i)
{
  return (i > 0 && cltts_char_in (hanzi[i - 1].c, DIGITS "十第初点")) ||
      cltts_char_in (hanzi[i + 1].c, DIGITS "月日号") ||
      (!hanzi[i].starts_word && hanzi[i + 1].starts_word);
}

/* 不 and 一 rise before a falling tone, and 一 falls before any other. Of two third tones in a
 * word, the first rises. Between words that depends on the phrasing, which is left to the model. */
static void
change_tones (ClttsHanzi *hanzi)
{
  for (guint i = 0; hanzi[i].c && hanzi[i + 1].c; i++) {
    guint *tone = &hanzi[i].syllable.tone, next = hanzi[i + 1].syllable.tone;
    gboolean next_falls = next == 4 || hanzi[i + 1].c == U'个';

    if (hanzi[i].c == U'一' && *tone == 1 && !is_plain_one (hanzi, i))
      *tone = next_falls ? 2 : 4;
    else if ((hanzi[i].c == U'不' && *tone == 4 && next_falls) ||
        (*tone == 3 && next == 3 && !hanzi[i + 1].starts_word))
      *tone = 2;
  }
}

/* Reads the Chinese characters [@start, @end) of @text. */
static gboolean
read_run (GArray *words, const ClttsText *text, guint start, guint end, GError **error)
{
  g_autofree gchar *utf8 = cltts_text_range_to_utf8 (text, start, end);
  g_autofree ClttsHanzi *hanzi = cltts_mandarin_dictionary_look_up (utf8, error);

  if (!hanzi)
    return FALSE;
  choose_lone_readings (hanzi);
  change_tones (hanzi);
  for (guint i = 0; hanzi[i].c; i++) {
    g_autoptr (GString) ipa = g_string_new (NULL);

    cltts_syllable_append_ipa (hanzi[i].syllable, ipa);
    cltts_read_words_add (words, text, start + i, start + i + 1, ipa->str, !hanzi[i].starts_word);
  }
  return TRUE;
}

static GArray *
read_sentence (const ClttsText *sentence, GError **error)
{
  static const ClttsRule whole_numbers[] = { { "[0-9]+", NULL, say_number }, { NULL } };
  static ClttsRules last_rules = { .rules = whole_numbers };
  g_autoptr (ClttsText) text = cltts_cjk_spell_out (sentence, &numbers);
  g_autoptr (GArray) words = cltts_read_words_new ();

  cltts_rewrite (text, &last_rules, NULL);
  for (guint start = 0, end; start < text->length; start = end + 1) {
    for (end = start; g_unichar_get_script (cltts_text_at (text, end)) == G_UNICODE_SCRIPT_HAN;)
      end++;
    if (end > start && !read_run (words, text, start, end, error))
      return NULL;
  }
  return g_steal_pointer (&words);
}

const ClttsCjkReader cltts_mandarin_reader = { cltts_mandarin_dictionary_find, read_sentence };
