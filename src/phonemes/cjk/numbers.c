#include "src/phonemes/cjk/numbers.h"

#define DECIMAL "[0-9]++(?:\\.[0-9]++)?"
#define NOT_IN_NUMBER "(?<![0-9.])"

static const ClttsCjkNumbers *
get_language (const ClttsMatch *match)
{
  return match->context;
}

gboolean
cltts_cjk_say_digits (const ClttsMatch *match, GString *out)
{
  for (const gchar *p = match->start; p < match->end; p++) {
    if (g_ascii_isdigit (*p))
      g_string_append (out, get_language (match)->digits[*p - '0']);
    else
      g_string_append (out, *p == '.' ? get_language (match)->point : " ");
  }
  return TRUE;
}

/* The groups are the hour, and the minutes and seconds unless they are 0. */
static gboolean
say_time (const ClttsMatch *match, GString *out)
{
  g_string_printf (out, "%s%s", match->group[1], get_language (match)->hour);
  if (*match->group[2])
    g_string_append_printf (out, "%s分", match->group[2]);
  if (*match->group[3])
    g_string_append_printf (out, "%s秒", match->group[3]);
  return TRUE;
}

static gboolean
say_range (const ClttsMatch *match, GString *out)
{
  g_string_append (out, get_language (match)->range);
  return TRUE;
}

static gboolean
say_minus (const ClttsMatch *match, GString *out)
{
  g_string_append (out, get_language (match)->minus);
  return TRUE;
}

static gboolean
say_fraction (const ClttsMatch *match, GString *out)
{
  g_string_printf (out, "%s%s%s", match->group[2], get_language (match)->parts_of, match->group[1]);
  return TRUE;
}

/* The groups are a unit, and an amount if the unit is written before that, as in "$5". */
static gboolean
say_unit (const ClttsMatch *match, GString *out)
{
  const gchar *name = cltts_look_up (get_language (match)->units, match->group[1]);

  g_string_printf (out, "%s%s", match->group[2], name ? name : "");
  return name != NULL;
}

static gboolean
say_sign (const ClttsMatch *match, GString *out)
{
  const gchar *name = cltts_look_up (get_language (match)->signs, match->group[0]);

  g_string_append (out, name ? name : "");
  return name != NULL;
}

static const ClttsRule first_rules[] = {
  { "[０-９Ａ-Ｚａ-ｚ％＋＝＆＄￥℃℉①-⑳㌀-㏿]|[ｦ-ﾟ]+|(?<=[0-9０-９])[．：／－](?=[0-9０-９])", NULL,
      cltts_write_plainly },
  { "(?<=[0-9]),(?=[0-9]{3}(?![0-9]))|(?<=[0-9]) (?=[\\p{Han}\\p{Hiragana}\\p{Katakana}])", "" },
  { NOT_IN_NUMBER "([12][0-9]{3})([-/.])0?(1[0-2]|[1-9])\\2(?:0?([1-3]?[0-9]))(?![0-9])",
      "\\1年\\3月\\4日" },
  { "(?<=[年月])0(?=[1-9][月日号])", "" },
  { "(?<=:[0-9]{2}) ?[-–~～〜] ?(?=[0-9]{1,2}:)", NULL, say_range },
  { NOT_IN_NUMBER "0?(2[0-4]|1?[0-9]):(?:00|0?([1-5]?[0-9]))(?<=[0-9]{2})"
                  "(?::(?:00|0?([1-5]?[0-9])))?(?![0-9])",
      NULL, say_time },
  /* Telephone numbers, postal codes, and other runs that nobody reads as one number. */
  { NOT_IN_NUMBER
      "(?:[0-9]{2,4}(?:-[0-9]{2,4}){2,}|0[0-9]+(?:-[0-9]+)*|[0-9]{3}-[0-9]{4}(?![年\\pN])|"
      "1[3-9][0-9]{9}(?<!000)|[0-9]{14,})(?![0-9])",
      NULL, cltts_cjk_say_digits },
  { "(?<=[0-9%年月日時点]) ?[-–~～〜] ?(?=[0-9])", NULL, say_range },
  { "(?<![0-9A-Za-z])[-−](?=[0-9])", NULL, say_minus },
  { NOT_IN_NUMBER "(?<!/)([0-9]{1,3})/([0-9]{1,3})(?![0-9/])", NULL, say_fraction },
  { "(?:US)?(\\p{Sc}) ?(" DECIMAL "[千万萬亿億兆]*)", NULL, say_unit },
  { "(?<=[0-9万萬亿億]) ?(°[CF]?|[%\\p{Sc}]|[A-Za-z]++(?:/[hs]|[2²])?)(?![A-Za-z0-9])", NULL,
      say_unit },
  { "[+=×÷&@]", NULL, say_sign },
  { NULL },
};

static const ClttsRule decimal_rules[] = {
  { "(?<=[0-9])\\.[0-9]+", NULL, cltts_cjk_say_digits },
  { NULL },
};

ClttsText *
cltts_cjk_spell_out (const ClttsText *sentence, const ClttsCjkNumbers *language)
{
  static ClttsRules first = { .rules = first_rules };
  static ClttsRules decimals = { .rules = decimal_rules };
  ClttsText *text = cltts_text_new ();

  for (guint i = 0; i < sentence->length; i++)
    cltts_text_append (text, sentence->chars[i].c, i);
  cltts_rewrite (text, &first, language);
  cltts_rewrite (text, language->rules, language);
  cltts_rewrite (text, &decimals, language);
  return text;
}
