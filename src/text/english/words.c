/* Words that are written as no dictionary has them: interjections, elisions and stutters. */
#include <string.h>

#include "src/text/english/english-private.h"

#define ALONE "(?<![\\pL\\pN'-])(?<![0-9] )"
#define WORD_END "(?![\\pL\\pN'])"

/* There is no dictionary, so the first or the last part of a word has to show it. */
const gchar cltts_english_compounds[] =
    "(?i)^(?:\\pL|self|half|well|ill|all|great|good|old|long|short|high|low|full|left|right|cross|"
    "non|quasi|vice|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|one|two|three|four|five|six)-"
    "(?!(?:ish|ness|ers?|est|ing|ly|less|teen|ty|ed|en)\\w{0,4}$)|"
    "-(?:known|based|free|like|looking|old|eyed|haired|hearted|minded|natured|handed|fashioned|"
    "made|class|term|time|up|off|bye|room|friendly|related|oriented|driven|sized|shaped|colou?red|"
    "called|husband|wife|president|west|east)$|^(?:re|pre|de)-e|^co-o|^(?:anti|semi)-i|"
    "^(?:meta|intra|ultra)-a";

/* These only look like a stutter. */
static const gchar repeating_words[] =
    " b-ball c-clamp c-class d-day e-edition f-factor g-gauge p-plate p-plates r-rated r-rating "
    "s-shape s-shaped s-series t-test t-tests t-top ";

/* A consonant alone would be read by its name, so it gets the vowel that it is stammered with. */
static gboolean
say_stutter (const ClttsMatch *match, GString *out)
{
  g_autofree gchar *start = g_ascii_strdown (match->group[1], -1);
  g_autofree gchar *word = g_ascii_strdown (match->group[2], -1);
  g_autofree gchar *whole = g_strconcat (start, "-", word, NULL);
  const gchar *sound = start;

  if (cltts_is_listed (whole, repeating_words))
    return FALSE;
  if (g_str_equal (start, "c"))
    sound = strchr ("eiy", word[1]) ? "s" : (word[1] == 'h' ? "ch" : "k");
  else if (cltts_is_listed (start, " w wh "))
    sound = g_str_has_prefix (word, "who") ? "h" : "w";
  else if (g_str_has_prefix (word, "kn"))
    sound = "n";
  else if (cltts_is_listed (start, " a e i o u "))
    sound = "";

  for (const gchar *p = strchr (match->group[0], '-'); p; p = strchr (p + 1, '-'))
    g_string_append_printf (out, "%suh, ", sound);
  if (g_ascii_isupper (*match->start))
    out->str[0] = g_ascii_toupper (out->str[0]);
  return TRUE;
}

/* The group is a word that has lost its end, as in "th' boat" and "t' go". */
static gboolean
say_elision (const ClttsMatch *match, GString *out)
{
  static const ClttsPair whole[] = { { "th", "the" }, { "t", "tuh" }, { "d", "duh" },
    { "y", "yuh" }, { "m", "muh" }, { "o", "of" }, { "i", "in" }, { "wi", "with" }, { "ol", "ole" },
    { NULL } };
  g_autofree gchar *start = g_ascii_strdown (match->group[1], -1);

  g_string_printf (out, "%s ", cltts_look_up (whole, start));
  if (g_ascii_isupper (*match->start))
    out->str[0] = g_ascii_toupper (out->str[0]);
  return TRUE;
}

/* espeak-ng spells a word that has no vowel, so each interjection and each elision gets a form that
 * it can say. */
static const ClttsRule rules[] = {
  { "&c\\b\\.?", "etc." },
  { ALONE "(?i:s+hh+|sss+h)" WORD_END "|" ALONE "[Ss]s?h(?=!)|" ALONE "(?:Ssh|[Ss]h)(?=,)",
      "shush" },
  { ALONE "(?i:m+-?hm+)" WORD_END, "uh-huh" },
  { ALONE "(?:[Hh]m+|HMM+|[Mm]mm+|Mm(?=[,.!?]))" WORD_END, "hmm" },
  { ALONE "(?i:hm+ph|hmf+)" WORD_END, "humph" },
  { ALONE "(?i:pss+t)" WORD_END, "psst" },
  { ALONE "(?i:pff+t?)" WORD_END, "pooh" },
  { ALONE "(?i:tsk-tsk)" WORD_END, "tisk, tisk" },
  { ALONE "(?i:tsk|tch)" WORD_END, "tisk" },
  { ALONE "(?i:pshaw)" WORD_END, "shaw" },
  { ALONE "[Aa]a{2,}h+" WORD_END, "ah" },
  { ALONE "(?i:brr+)" WORD_END, "burr" },
  { ALONE "(?i:grr+)" WORD_END, "gurr" },
  { ALONE "(?i:zzz+)" WORD_END, "zuzz" },
  { ALONE "(?i:a+ww+)" WORD_END, "awe" },
  { ALONE "(?i:e+ww+)" WORD_END, "ew" },
  { ALONE "(?i:u+hh+)" WORD_END, "uh" },
  { ALONE "([Dd])'(?=you\\b)", "\\1o " },
  { ALONE "(?|([Tt]h)' ?(?=\\pL)|([TtDdYymoi]|[WwOo][il](?<![Ww]l|[Oo]i))' (?=\\pL)|(O|I)' (?=th)|"
          "([Mm])'(?=l|dear|boy))",
      NULL, say_elision },
  { ALONE "([Tt](?='[aeiouw])|[Ss](?='[pt])|[BbPp](?='[lr])|[Ee](?='en\\b))'", "\\1" },
  { "(?<=\\pL)(?<!letter|\\bthe|\\ban|\\bor|\\band|[Pp]ress|[Tt]ype)(?:[ -]?'n'[ -]?| n' | 'n "
    ")(?!(?:is|to|for|or|and|key)\\b)(?=\\pL)",
      " and " },
  { "(?<=[Hh]eav|[Gg]iv|[Ss]ev|[Ff]all|[Ss]tol)'(?=n)", "e" },
  /* A letter that is drawn out, as in "sooo" and "yesss". */
  { "\\b(?:[NnSsGg]o|[Hh]ello|[Ww]ho)\\Koo+\\b", "" },
  { "(?<=\\pL)([eol])\\1{2,}", "\\1\\1" },
  { "(?<=\\pL)([ahmrsuwy])\\1{2,}", "\\1" },

  { ALONE "I-(?:I-)*(?=I\\b)", "I, " },
  { ALONE "(?i)([b-df-hj-np-tv-z]{1,3}|[aeiou])-(?:\\1-)*(?=((?=\\1\\pL)[a-z]+))", NULL,
      say_stutter },
  { NULL },
};

ClttsRules cltts_english_words = { .rules = rules };
