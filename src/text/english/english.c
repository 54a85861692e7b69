/* The order of the rules, those for punctuation and symbols, and SSML's say-as. */
#include <string.h>
#include <unicode/uchar.h>

#include "src/text/english/english-private.h"
#include "src/text/reading/tidy.h"

#define CLOSERS "[\"')\\]]*"

static const ClttsRule punctuation_rules[] = {
  { "[‘’ʼ‚]", "'" },
  { "[“”„«»]", "\"" },
  { "[‐‑]", "-" },
  { "(?<![^ (])(?<![0-9] )–(?=[0-9])", "−" },
  { "^[\"'(]*\\K(?:…|\\. ?\\. ?\\.|[—–] ?|-+ )", "" },
  { " ?(?:…|\\. ?\\. ?\\.+)(?=[!?,])", "" },
  { " ?(?:…\\.?|\\. ?\\. ?\\.+|—|--+)(?=" CLOSERS "$)", "." },
  { " ?(?:…|\\. ?\\. ?\\.+|[—―]|--+)(?=" CLOSERS " )", "," },
  { " ?(?:…|\\. ?\\. ?\\.+|[—―]|--++(?!>))", ", " },
  { NULL },
};

/* A Greek letter alone is a symbol, and the last word of its name in Unicode is what is said. */
static gboolean
say_greek_letter (const ClttsMatch *match, GString *out)
{
  UErrorCode status = U_ZERO_ERROR;
  gchar name[64] = "";

  u_charName ((UChar32) g_utf8_get_char (match->start), U_UNICODE_CHAR_NAME, name,
      sizeof (name) - 1, &status);
  if (!strchr (name, ' '))
    return FALSE;
  g_string_ascii_down (g_string_append (out, strrchr (name, ' ') + 1));
  g_string_replace (out, "lamda", "lambda", 1);
  return TRUE;
}

static const ClttsRule symbol_rules[] = {
  { " [-–] ", ", " },
  { "(?<=\\pL)–(?=\\pL)", "-" },
  { "&&?", "and" },
  { "\\+/-|±", "plus or minus" },
  { "\\+\\+", "plus plus" },
  { "\\+", "plus" },
  { "−", "minus" },
  { "(?<=\\b[A-G])#", "sharp" },
  { "#(?=\\pL)", "hashtag" },
  { "@", "at" },
  { "%", "percent" },
  { "‰", "per mille" },
  { "°", "degrees" },
  { "×", "times" },
  { "÷", "divided by" },
  { "∕", "over" },
  { "√", "the square root of" },
  { "∛", "the cube root of" },
  { "∑(?= from)", "the sum" },
  { "∫(?= from)", "the integral" },
  { "∑", "the sum of" },
  { "∫", "the integral of" },
  { "∈", "in" },
  { "∞", "infinity" },
  { "≈|~(?= ?\\pL)", "about" },
  { "≠|!==?", "is not" },
  { "≤|<=", "at most" },
  { "≥|>=", "at least" },
  { "⇒", "implies" },
  { "→|--?>|=>", "to" },
  { "(?<!=)={1,3}(?!=)", "equals" },
  { "(?<= )<(?= )", "less than" },
  { "(?<= )>(?= )", "greater than" },
  { "§§", "sections" },
  { "§", "section" },
  { "¶", "paragraph" },
  { "©", "copyright" },
  { "(?<!\\p{Greek})[Α-Ωα-ω](?!\\p{Greek})", NULL, say_greek_letter },
  { "(?<=\\pL)/(?=\\pL)", " " },
  /* Some of these are commands to a model, and none has a reading. */
  { "[®™]", "" },
  { "[][<>{}|\\\\^~_#=\\x{2190}-\\x{21FF}]+", " " },
  { NULL },
};

static void
normalize (const ClttsLanguage *self, ClttsText *sentence, const gchar *code)
{
  static ClttsRules punctuation = { .rules = punctuation_rules };
  static ClttsRules symbols = {
    .rules = symbol_rules, .makes_words = TRUE, .needs = "[^A-Za-z ,.'\"?!]"
  };
  /* What has the more telling shape comes first, so that no looser pattern takes a part of it. */
  static ClttsRules *const before_abbreviations[] = { &punctuation, &cltts_english_addresses,
    &cltts_english_words, &cltts_english_scripture, &cltts_english_places,
    &cltts_english_timestamps, &cltts_english_codes, &cltts_english_dates, &cltts_english_times,
    &cltts_english_operators, &cltts_english_money, &cltts_english_units, &cltts_english_powers };
  static ClttsRules *const after_abbreviations[] = { &cltts_english_numerals,
    &cltts_english_initials, &cltts_english_numbers, &cltts_english_capitals, &symbols };
  g_autofree gchar *utf8 = cltts_text_to_utf8 (sentence);
  const ClttsEnglish context = {
    .character_names = self->character_names,
    .day_first = cltts_regex_matches ("(?i)^en[-_](?!us|ph|ca)", code),
    .shouted = cltts_regex_matches ("^(?!.*\\p{Ll}{2}).*\\p{Lu}\\P{L}+\\p{Lu}", utf8),
  };

  for (guint i = 0; i < G_N_ELEMENTS (before_abbreviations); i++)
    cltts_rewrite (sentence, before_abbreviations[i], &context);
  cltts_abbreviations_expand (self->abbreviations, sentence);
  for (guint i = 0; i < G_N_ELEMENTS (after_abbreviations); i++)
    cltts_rewrite (sentence, after_abbreviations[i], &context);
  cltts_tidy_spaces (sentence);
}

static gboolean
say_as (const ClttsLanguage *self, GString *out, const ClttsSayAs *request, const gchar *code)
{
  const gchar *content = request->content;
  gboolean is_integer = cltts_regex_matches ("^" INTEGER "$", content);
  ClttsDate date;

  if (is_integer && cltts_say_as_is_ordinal (request))
    cltts_say_ordinal (out, cltts_english_value (content));
  else if (is_integer && cltts_say_as_is_cardinal (request))
    cltts_say_cardinal (out, cltts_english_value (content));
  else if (g_str_equal (request->kind, "telephone") && !cltts_regex_matches ("\\pL", content))
    cltts_say_digits (g_string_append (out, *content == '+' ? "plus" : ""), content);
  else if (g_str_equal (request->kind, "fraction") &&
      cltts_regex_matches ("^[0-9]+/[0-9]+$", content))
    cltts_say_fraction (
        out, cltts_english_value (content), cltts_english_value (strchr (content, '/') + 1));
  else if (!cltts_say_as_get_date (request, &date))
    return FALSE;
  else if (date.month == 0)
    cltts_say_year (out, date.year);
  else
    cltts_say_date (out, date.year, date.month, date.day);
  return TRUE;
}

static const ClttsPair character_names[] = { { ".", "dot" }, { ",", "comma" }, { ";", "semicolon" },
  { ":", "colon" }, { "!", "exclamation mark" }, { "?", "question mark" }, { "-", "dash" },
  { "_", "underscore" }, { "'", "apostrophe" }, { "\"", "quote" }, { "(", "left parenthesis" },
  { ")", "right parenthesis" }, { "[", "left bracket" }, { "]", "right bracket" },
  { "{", "left brace" }, { "}", "right brace" }, { "/", "slash" }, { "\\", "backslash" },
  { "@", "at" }, { "#", "hash" }, { "$", "dollar" }, { "%", "percent" }, { "&", "and" },
  { "*", "star" }, { "+", "plus" }, { "=", "equals" }, { "<", "less than" },
  { ">", "greater than" }, { "|", "bar" }, { "~", "tilde" }, { "^", "caret" }, { "`", "backtick" },
  { "€", "euro" }, { "£", "pound" }, { "§", "section" }, { "…", "ellipsis" }, { "–", "en dash" },
  { "—", "em dash" }, { "“", "left quote" }, { "”", "right quote" }, { "‘", "left single quote" },
  { "’", "apostrophe" }, { "•", "bullet" }, { " ", "space" }, { NULL } };

const ClttsLanguage cltts_english = {
  .code = "en",
  .common_words =
      " of to a in is he was for on are as i be at have or had by but we can do if will up out so "
      "her has my get did just here also more most come once again still cost page call off set "
      "time new one two all last want week been does gave such need number not ago some any his "
      "light told went made use me after ",
  .own_words =
      " the and with you your this that these those there their they them it its she him our "
      "would could should were being doesn didn isn wasn aren couldn wouldn what when where "
      "which who why how from about before between during through until without within into onto "
      "upon because although while than then only very much many each every other another both "
      "yes please thanks thank hello said says asked make makes take takes took going came know "
      "knew think needs used uses found called known died became began turned started finished "
      "changed opened closed locked unlocked detected updated received added retrieved published "
      "released remaining running waiting charging scheduled today tomorrow yesterday tonight "
      "morning evening night weeks month months year years hours seconds days now next monday "
      "tuesday wednesday thursday friday saturday sunday january february march june july "
      "october first third twice already always never away left right costs worth paid chapter "
      "people children window kitchen bedroom lights weather humidity degrees outside inside "
      "answer something nothing everything anything pressure energy rain sunset sunrise battery "
      "flight phone enter ",
  .compounds = cltts_english_compounds,
  .stop_rules = cltts_english_stop_rules,
  .abbreviations = cltts_english_abbreviations,
  .openers =
      " A An The He She It We They You I This That These Those There Here Then But And Or So Yet "
      "In On At If As For From To With By My Our Your His Her Its Their What When Where Which Who "
      "Why How Now Next After Before Also However Please Let Do Does Did Is Are Was Were Can "
      "Could Would Should Some Many Most All Each Every Nobody Everyone No Not Yes Today Later ",
  .normalize = normalize,
  .say_as = say_as,
  .character_names = character_names,
};
