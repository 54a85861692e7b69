/* Digits that name something and count nothing: telephone numbers, codes and versions. */
#include <string.h>

#include "src/text/english/english-private.h"

/* An amount has a currency's sign before it. */
#define NO_PRICE START "(?<!\\p{Sc})"
#define CALLING \
  "(?i)\\b(?:call|dial|ring|phone|telephone|tel|mobile|cell|fax|number|text|reach|contact)\\b" \
  "[^0-9]{0,16}"
/* Any number after one of these is a code. */
#define CODE_NAMES \
  "(?:(?:pass|post|zip ?)?code|pin|otp|password|zip|id|cvv|is[bs]n|ssn|ext\\.?|extension)"
/* After one of these it is a code if it is long, or is called a number. */
#define NUMBERED_THINGS \
  "(?:order|account|acct\\.?|card|tracking|confirmation|reference|ref\\.?|serial|ticket|invoice|" \
  "booking|reservation|policy|case|member|customer|routing|passport|license|patent|parcel|" \
  "package|model|part)"
#define IS "(?: is| was|:| is:)? (?:number )?"

/* A verb after a code looks like the plural of a noun. */
static gboolean
counts_something (const ClttsMatch *match)
{
  return cltts_match_precedes (match, COUNTED) &&
      !cltts_match_precedes (
          match, " (?:expires|works|opens|ships|arrives|leaves|departs|lands|needs)\\b");
}

static gboolean
say_telephone (const ClttsMatch *match, GString *out)
{
  /* As in 500-1000. */
  if (cltts_regex_matches ("^[0-9]{3}-[0-9]{4}$", match->group[0]) &&
      !cltts_match_follows (match, CALLING) &&
      (cltts_regex_matches ("[05]-.*0$", match->group[0]) ||
          cltts_match_precedes (match, COUNTED "| ?(?:AD|BC|CE|k?[gmW]|Hz)\\b")))
    return FALSE;
  cltts_say (out, *match->group[0] == '+' ? "plus" : "");
  cltts_say_digits (out, match->group[0]);
  return TRUE;
}

/* The rest of such a number is a word, as in "1-800-FLOWERS". */
static gboolean
say_toll_free (const ClttsMatch *match, GString *out)
{
  cltts_say_digits (out, match->group[0]);
  g_string_append (out, ", ");
  return TRUE;
}

/* The groups are those of a North American number that is written without gaps. */
static gboolean
say_plain_telephone (const ClttsMatch *match, GString *out)
{
  g_autofree gchar *grouped =
      g_strjoin (" ", match->group[1], match->group[2], match->group[3], match->group[4], NULL);
  gboolean looks_like_amount = !*match->group[2] || g_str_has_suffix (match->group[0], "000");

  if (cltts_match_precedes (match, COUNTED) ||
      (looks_like_amount && !cltts_match_follows (match, CALLING)))
    return FALSE;
  cltts_say (out, *match->group[0] == '+' ? "plus" : "");
  cltts_say_digits (out, grouped);
  return TRUE;
}

static gboolean
is_named_code (const ClttsMatch *match)
{
  gboolean is_year = cltts_regex_matches ("^(?:19|20)[0-9]{2}$", match->group[0]);

  if (cltts_match_follows (match,
          "(?i)\\b(?:" CODE_NAMES "(?: number| no\\.)?|" NUMBERED_THINGS " (?:number|no\\.))(?:" IS
          ")?"))
    return TRUE;
  if (cltts_match_follows (match, "(?i)\\b(?:ending|ends) (?:in|with) "))
    return !is_year || cltts_english_mentions (match, "(?i)\\b(?:card|account|number)\\b");
  if (strlen (match->group[0]) < 4 || is_year)
    return FALSE;
  if (cltts_match_follows (match, "(?i)\\b" CODE_NAMES "\\b[^0-9,]{0,32}(?: is|:) ") ||
      cltts_match_precedes (
          match, "(?i) (?:is|as) (?:your|the) (?:[\\w-]+ ){0,3}" CODE_NAMES "\\b"))
    return TRUE;
  return strlen (match->group[0]) > 4 && !g_str_has_suffix (match->group[0], "000") &&
      cltts_match_follows (match,
          "(?i)\\b(?:" NUMBERED_THINGS "|number|enter|type|dial|text \\w+ to|"
          "(?:weather|forecast) (?:for|in)) ");
}

static gboolean
say_named_code (const ClttsMatch *match, GString *out)
{
  if (!cltts_regex_matches ("[0-9].*[0-9].*[0-9]", match->group[0]) || counts_something (match) ||
      !is_named_code (match))
    return FALSE;
  cltts_say_code (out, match->group[0]);
  return TRUE;
}

static void
say_parts (GString *out, const gchar *dotted, const gchar *separator)
{
  g_auto (GStrv) parts = g_strsplit (dotted, ".", -1);

  for (guint i = 0; parts[i]; i++) {
    cltts_say (out, i > 0 ? separator : "");
    cltts_say_number (out, parts[i]);
  }
}

static gboolean
say_version (const ClttsMatch *match, GString *out)
{
  if (*match->group[1] && !cltts_match_follows (match, "(?i)version "))
    cltts_say (out, "version");
  say_parts (out, match->group[2], "point");
  return TRUE;
}

static gboolean
say_ip_address (const ClttsMatch *match, GString *out)
{
  say_parts (out, match->group[1], "dot");
  if (*match->group[2]) {
    cltts_say (out, "port");
    cltts_say_digits (out, match->group[2]);
  }
  if (*match->group[3]) {
    cltts_say (out, "slash");
    cltts_say_number (out, match->group[3]);
  }
  return TRUE;
}

/* The groups are a number and a letter, which may be missing. */
static gboolean
say_label (const ClttsMatch *match, GString *out)
{
  cltts_say_in_pairs (out, cltts_english_group_value (match, 1));
  cltts_say_letters (out, match->group[2]);
  return *match->group[2] || !counts_something (match);
}

static const ClttsRule rules[] = {
  { "(?:[#№]|\\bN[Oo]\\.(?! [0-9]+:[0-9])|(?<=\\pL )N[Oo](?= [0-9]++(?! ?[%\\p{Lu}]))) ?(?=[0-9])",
      "number " },
  { "[0-9]{3}[ .-][0-9]{4}\\K,? ?(?:x|ext\\.? ?)(?=[0-9]{1,5}" END ")", ", extension " },
  { NO_PRICE "(?:\\+?(1))?([2-9][0-9]{2})?([1-9][0-9]{2})([0-9]{4})" END, NULL,
      say_plain_telephone },
  { START "\\+[0-9]{1,3}(?:[ .-]?\\(?[0-9]{1,4}\\)?){1,2}(?:[ .-]?[0-9]{2,4}){2,4}" END
          "(?<=[0-9 ().-]{8})",
      NULL, say_telephone },
  { NO_PRICE
      "(?:1[ .-])?(?:\\([0-9]{3}\\)[ -]?|[0-9]{3}[ .-])[0-9]{3}[ .-][0-9]{4}(?:-[0-9]+)*" END,
      NULL, say_telephone },
  { NO_PRICE "\\(?0[0-9]{2,4}\\)?[ -][0-9]{3,4}[ -]?[0-9]{3,4}" END, NULL, say_telephone },
  { NO_PRICE "(?<!-)[0-9]{3}-(?:[0-9]{2}-)?[0-9]{4}" END "(?!-[0-9])", NULL, say_telephone },
  { NO_PRICE "[0-9]{4}(?:[ -][0-9]{4}){3}" END, NULL, say_telephone },
  { NO_PRICE "1-8[0-8]{2}-(?=\\p{Lu})", NULL, say_toll_free },
  { "(?i)\\b(?:call(?:ed|ing|s)?|dial(?:l?ed|l?ing)?|text) \\K(?:[2-9]11|999|112|111|988)" END,
      NULL, say_telephone },

  { NO_PRICE "(?=[\\pL-]*[0-9])(?:[A-Za-z0-9]++(?:-[A-Z0-9]++| [0-9]{3,4}\\b)*+)" END, NULL,
      say_named_code },
  { NO_PRICE "(401|403|457)(?|([kKb])\\b| ?\\(([kb])\\))", NULL, say_label },
  { NO_PRICE "(480|720|1080|1440|2160)([pi])\\b", NULL, say_label },
  { "(?i)\\b(?:room|rm\\.|suite|ste\\.?|apt\\.?|apartment|flight(?: (?-i)[A-Z]{2})?|route|"
    "highway|error|HTTP) (?:number )?\\K([1-9][0-9]{2,3})((?-i)[A-Z]?)" END,
      NULL, say_label },

  { START "(?<!(?i)version )([0-9]{1,3}(?:\\.[0-9]{1,3}){3})(?::([0-9]{2,5})|/([0-9]{1,2}))?" END,
      NULL, say_ip_address },
  { "(?i)" START "(v)([0-9]+(?:\\.[0-9]+)+)", NULL, say_version },
  { START "(v)([0-9]+)" END, NULL, say_version },
  { "(?i)\\b(?:version|python|ios|macos|android|ubuntu) \\K()([0-9]+(?:\\.[0-9]+)+)", NULL,
      say_version },
  /* 04.03.2027 is a date. */
  { START "(?![0-9]{1,2}\\.[0-9]{1,2}\\.[12][0-9]{3}" END ")()([0-9]+(?:\\.[0-9]+){2,})", NULL,
      say_version },
  { NULL },
};

ClttsRules cltts_english_codes = { .rules = rules, .makes_words = TRUE, .needs = "[0-9]" };
