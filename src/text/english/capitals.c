/* Words in capitals: "FBI" is spelled, "NASA" and "STOP" are words. There is no
 * dictionary, so two lists and the shapes of English syllables decide. */
#include <string.h>

#include "src/text/english/english-private.h"

#define ONSET \
  "(?:[b-df-hj-np-tv-z]|[bcfgps]l|[bcdfgptw]r|[cgprstw]h|s[ckmnpqtw]|s[cpt]r|spl|[pstc]hr|sch|" \
  "sph|[dt]w|[gk]n|ps)?"
#define CODA \
  "(?:[lr]?[b-df-hj-np-tv-z]|([bdfglmnprstz])\\1|[nt]?ch|[clnr]k|[dflmnprw]?th|r?sh|gh?[tn]?|" \
  "hn|m[bnp]t?|n[cdgt]|ngth|[cfpsx]t|s[ckmp]|ph|[rw][ln]d?|rst|bt|thm)?s?"
#define PRONOUNCEABLE "^" ONSET "[aeiouy](?:.*[aeiouy])?" CODA "$"

/* They could be read as words. */
static const gchar initialisms[] = " aedt aest ai aka api asap atm cest ceo cia cio coo diy eta eu "
                                   "faa faq gui ieee ioc ios ip irs mit ok ui un "
                                   "uae ucla ufo uk usa usaf usda utc uv vip wto ";

/* Among small letters these are initials, and in a shout words. */
static const gchar ambiguous[] = " us it who am pm ad id la ";

static const gchar short_words[] =
    " act add age ago ah aid aim air all an and any are arm art as ask at ate bad bag bar be bed "
    "bet big bit box boy bus but buy by bye can car cat cry cup cut dad day did die do dog dry due "
    "eat egg end eye fan far fat few fit fix fly for fun gas get gif go god got gun guy ha had has "
    "hat he her hey hi him his hit hot how ice if ill in is its job joy key kid law lay led leg "
    "let lie log lot low mad man map may me men met mix mom mum my new no nor not now of off oh "
    "oil old on one or our out ow own pan pay pin put ram ran raw red rom run sad sat saw say sea "
    "see set she sim sin sir sit six sky so son sun tax tea ten the tip to too top try two up use "
    "van war was way we wet why win won wow yay yes yet you zip ";

static gboolean
is_word (const ClttsMatch *match, const gchar *word)
{
  gboolean shouted = ((const ClttsEnglish *) match->context)->shouted;

  if (cltts_match_precedes (match, "&\\p{Lu}\\b"))
    return FALSE;
  if (!g_str_is_ascii (word) || cltts_is_listed (word, short_words) ||
      cltts_match_precedes (match, "'(?:t|d|re|ve|ll)\\b"))
    return TRUE;
  if (cltts_is_listed (word, initialisms))
    return FALSE;
  if (cltts_is_listed (word, ambiguous))
    return !g_str_equal (word, "pm") && !cltts_match_follows (match, "\\b(?:THE|[Tt]he) ") &&
        (shouted || cltts_match_follows (match, "\\b(?:\\p{Lu}{2,}|I) ") ||
            cltts_match_precedes (match, " \\p{Lu}{2,}\\b"));
  return strlen (word) > 5 && strpbrk (word, "aeiouy")
      ? TRUE
      : (shouted || strlen (word) > 3) && cltts_regex_matches (PRONOUNCEABLE, word);
}

static gboolean
say_capitals (const ClttsMatch *match, GString *out)
{
  g_autofree gchar *word = cltts_utf8_to_lower (match->group[1]);

  if (!is_word (match, word)) {
    cltts_say_letters (out, word);
    g_string_append (out, *match->group[2] ? "'s" : "");
    return TRUE;
  }
  g_string_printf (out, "%s%s", word, match->group[2]);
  if (cltts_match_follows (match, "^[\"'(]*"))
    out->str[0] = g_ascii_toupper (out->str[0]);
  return TRUE;
}

static gboolean
lower (const ClttsMatch *match, GString *out)
{
  g_string_ascii_down (g_string_append (out, match->group[0]));
  return TRUE;
}

static const ClttsRule rules[] = {
  { "(?<=[\\p{Lu}']\\p{Lu} )A(?= \\p{Lu}{2})", "a" },
  { "(?<=\\pL)'(?:S|T|M|D|RE|VE|LL)\\b", NULL, lower },

  { "(?<!\\pL)(\\p{Lu}{2,})(s?)(?!\\pL)", NULL, say_capitals },
  { NULL },
};

ClttsRules cltts_english_capitals = { .rules = rules, .needs = "[\\p{Lu}']\\p{Lu}" };
