/* Street addresses, the states of the US, postal codes and the points of the compass. */
#include <string.h>

#include "src/text/english/english-private.h"

#define SHORT_STREETS "Ave|Av|Blvd|Rd|Ln|Ct|Pl|Sq|Ter|Cir|Cres|Hwy|Fwy|Expy|Pkwy"
#define STREETS \
  "(?i:" SHORT_STREETS \
  "|St|Dr|Street|Avenue|Boulevard|Road|Lane|Court|Place|Square|Terrace|Circle|" \
  "Crescent|Highway|Freeway|Expressway|Parkway|Drive|(?-i)Way)\\b"
/* From the space after a house's number to the end of its street. */
#define REST_OF_STREET "(?: (?:\\p{Lu}[\\pL']*\\.?|[0-9]+(?:st|nd|rd|th))){1,4} " STREETS
#define ZIP "[0-9]{5}(?:-[0-9]{4})?" END
#define POINT "(?:[NS]?[NS][EW]|E[NS]E|W[NS]W|[NSEW])"
#define BEARINGS \
  "(?i)\\b(?:winds?|gusts?|gusting|blow\\w*|breeze|swell|heading|headed|bearing|direction|facing|" \
  "faces|moving|head|course|compass|azimuth)\\b"

static const ClttsPair streets[] = { { "ave", "Avenue" }, { "av", "Avenue" },
  { "blvd", "Boulevard" }, { "rd", "Road" }, { "ln", "Lane" }, { "ct", "Court" }, { "pl", "Place" },
  { "sq", "Square" }, { "ter", "Terrace" }, { "cir", "Circle" }, { "cres", "Crescent" },
  { "hwy", "Highway" }, { "fwy", "Freeway" }, { "expy", "Expressway" }, { "pkwy", "Parkway" },
  { "st", "Street" }, { "dr", "Drive" }, { NULL } };

static const ClttsPair states[] = { { "AL", "Alabama" }, { "AK", "Alaska" }, { "AZ", "Arizona" },
  { "AR", "Arkansas" }, { "CA", "California" }, { "CO", "Colorado" }, { "CT", "Connecticut" },
  { "DE", "Delaware" }, { "DC", "D C" }, { "FL", "Florida" }, { "GA", "Georgia" },
  { "HI", "Hawaii" }, { "ID", "Idaho" }, { "IL", "Illinois" }, { "IN", "Indiana" },
  { "IA", "Iowa" }, { "KS", "Kansas" }, { "KY", "Kentucky" }, { "LA", "Louisiana" },
  { "ME", "Maine" }, { "MD", "Maryland" }, { "MA", "Massachusetts" }, { "MI", "Michigan" },
  { "MN", "Minnesota" }, { "MS", "Mississippi" }, { "MO", "Missouri" }, { "MT", "Montana" },
  { "NE", "Nebraska" }, { "NV", "Nevada" }, { "NH", "New Hampshire" }, { "NJ", "New Jersey" },
  { "NM", "New Mexico" }, { "NY", "New York" }, { "NC", "North Carolina" },
  { "ND", "North Dakota" }, { "OH", "Ohio" }, { "OK", "Oklahoma" }, { "OR", "Oregon" },
  { "PA", "Pennsylvania" }, { "PR", "Puerto Rico" }, { "RI", "Rhode Island" },
  { "SC", "South Carolina" }, { "SD", "South Dakota" }, { "TN", "Tennessee" }, { "TX", "Texas" },
  { "UT", "Utah" }, { "VT", "Vermont" }, { "VA", "Virginia" }, { "WA", "Washington" },
  { "WV", "West Virginia" }, { "WI", "Wisconsin" }, { "WY", "Wyoming" }, { NULL } };

/* As newspapers and old books write them, each with a full stop. */
static const ClttsPair short_states[] = { { "Ala", "Alabama" }, { "Ariz", "Arizona" },
  { "Ark", "Arkansas" }, { "Calif", "California" }, { "Colo", "Colorado" },
  { "Conn", "Connecticut" }, { "Del", "Delaware" }, { "Fla", "Florida" }, { "Ga", "Georgia" },
  { "Ill", "Illinois" }, { "Ind", "Indiana" }, { "Kan", "Kansas" }, { "Ky", "Kentucky" },
  { "La", "Louisiana" }, { "Md", "Maryland" }, { "Mass", "Massachusetts" }, { "Mich", "Michigan" },
  { "Minn", "Minnesota" }, { "Mo", "Missouri" }, { "Mont", "Montana" }, { "Neb", "Nebraska" },
  { "Nev", "Nevada" }, { "Okla", "Oklahoma" }, { "Ore", "Oregon" }, { "Penn", "Pennsylvania" },
  { "Tenn", "Tennessee" }, { "Va", "Virginia" }, { "Vt", "Vermont" }, { "Wash", "Washington" },
  { "Wis", "Wisconsin" }, { "Wyo", "Wyoming" }, { NULL } };

/* After a name and a comma, these are as often a word, a degree or another place. */
static const gchar unclear_states[] =
    " AR CO CT DE HI ID IN LA MA MD ME MS OH OK OR PA PR SD VA WA ";

static gboolean
say_point (const ClttsMatch *match, GString *out)
{
  static const ClttsPair names[] = { { "N", "north" }, { "E", "east" }, { "S", "south" },
    { "W", "west" }, { NULL } };
  const gchar *letters = match->group[1];

  for (guint i = 0; letters[i]; i++) {
    g_string_append (out, i == 1 && letters[2] ? "-" : "");
    g_string_append (out, cltts_look_up (names, (gchar[]){ letters[i], 0 }));
  }
  cltts_say_final_stop (out, match);
  return TRUE;
}

static gboolean
say_point_if_bearing (const ClttsMatch *match, GString *out)
{
  gboolean is_letter = !match->group[1][1];

  if (cltts_match_follows (match, "[0-9] ?(?:km|mi|miles|kilomet\\pL+) ") ||
      (!is_letter && cltts_match_follows (match, "\\b(?:from|to|towards?) the ") &&
          cltts_match_precedes (match, PHRASE_END)) ||
      cltts_is_listed (match->group[1], " NNE NNW SSW WSW WNW "))
    return say_point (match, out);
  /* After a number, "W" is watts. */
  if (!cltts_english_mentions (match, BEARINGS) ||
      (is_letter && cltts_match_follows (match, "[0-9] ")))
    return FALSE;
  return !(is_letter && cltts_match_precedes (match, "\\.? \\p{Lu}\\p{Ll}")) &&
      say_point (match, out);
}

static gboolean
say_house_number (const ClttsMatch *match, GString *out)
{
  if (strlen (match->group[1]) > 4)
    cltts_say_digits (out, match->group[1]);
  else
    cltts_say_in_pairs (out, cltts_english_group_value (match, 1));
  cltts_say_letters (out, match->group[2]);
  return TRUE;
}

static gboolean
say_street (const ClttsMatch *match, GString *out)
{
  g_autofree gchar *key = g_ascii_strdown (match->group[1], -1);

  cltts_say (out, cltts_look_up (streets, key));
  cltts_say_final_stop (out, match);
  return TRUE;
}

static gboolean
say_title_or_street (const ClttsMatch *match, GString *out)
{
  gboolean is_dr = *match->start == 'D';
  gboolean is_numbered =
      cltts_match_follows (match, "[0-9](?:st|nd|rd|th) |[0-9]\\pL?(?: \\p{Lu}\\pL+){1,3} ");
  gboolean precedes_name =
      cltts_match_precedes (match, " ?(?!(?:Apt|Suite|Ste|Unit)\\b)\\p{Lu}(?![EW]\\b)");

  if ((precedes_name && !is_numbered) || (is_dr && !cltts_match_follows (match, STREET_NAME))) {
    cltts_say (out, is_dr ? "Doctor" : "Saint");
    cltts_say_final_stop (out, match);
    return TRUE;
  }
  return say_street (match, out);
}

static gboolean
say_state (const ClttsMatch *match, GString *out)
{
  const gchar *state = cltts_look_up (states, match->group[0]);
  gboolean follows_town = cltts_match_follows (match, "\\p{Lu}\\p{Ll}+, ");
  gboolean is_unclear = cltts_is_listed (match->group[0], unclear_states);

  if (!state)
    return FALSE;
  cltts_say (out, state);
  if (cltts_match_precedes (match, ",? " ZIP))
    return follows_town || !is_unclear || cltts_english_mentions (match, " " STREETS);
  return follows_town && cltts_match_precedes (match, PHRASE_END) &&
      (!is_unclear ||
          cltts_match_follows (
              match, " " STREETS ", [\\pL ]+, |\\b(?:in|from|near) (?:\\p{Lu}\\pL+ ?)+, "));
}

static gboolean
say_short_state (const ClttsMatch *match, GString *out)
{
  const gchar *state = cltts_look_up (short_states, match->group[1]);

  if (!state)
    return FALSE;
  cltts_say (out, state);
  cltts_say_final_stop (out, match);
  return TRUE;
}

static gboolean
say_zip (const ClttsMatch *match, GString *out)
{
  g_autofree gchar *before = g_strndup (match->text, match->start - match->text);
  g_autofree gchar *place = cltts_regex_replace (",? $", before, "");

  cltts_say_digits (out, match->group[0]);
  if (g_str_has_suffix (place, "D.C."))
    return TRUE;
  for (const ClttsPair *state = states; state->key; state++) {
    if (g_str_has_suffix (place, state->value))
      return !cltts_match_precedes (match, COUNTED);
  }
  return FALSE;
}

static const ClttsRule rules[] = {
  { "\\b(?|(Dr|St)\\b(?!')\\.?|(DR|ST)\\.(?=.)|(?<![0-9] )(st)\\.?(?= \\p{Lu}))", NULL,
      say_title_or_street },
  { "[0-9]\\pL? \\K([NS][EW]?|[EW])\\.?(?=" REST_OF_STREET ")", NULL, say_point },
  /* Without a house's number, or without a word for the street, a preposition has to tell the point
   * from an initial. */
  { "(?:^|\\b(?i:on|onto|to|at|of|and|along|down|up|off|via|take|toward|towards|past|cross) )\\K"
    "([NS][EW]?|[EW])\\.?(?=" REST_OF_STREET "| Broadway)",
      NULL, say_point },
  { "(?:^|\\b(?i:at|to|is) )(?!(?:19|20)[0-9]{2} [NSEW]\\.)[0-9]{2,5} \\K([NSE]|W(?=\\.| "
    "Broadway))\\.?"
    "(?= (?!" STREETS ")\\p{Lu}\\p{Ll})",
      NULL, say_point },
  { "\\b[Nn]o\\.(?= [0-9]+[A-Z]?" REST_OF_STREET ")", "number" },
  { START "(?<![\\p{Sc}:/-])([1-9][0-9]{0,4})([A-Z]?)(?=(?: "
          "(?:north|south)?(?:east|west)?)?" REST_OF_STREET "| (?:north|south|east|west) \\p{Lu})",
      NULL, say_house_number },
  { "(?:\\b\\p{Lu}[\\pL']*|[0-9](?:st|nd|rd|th)) \\K(" SHORT_STREETS
    "|hwy|ave|blvd|rd)\\b(?! Maria)\\.?",
      NULL, say_street },
  { "[0-9](?:st|nd|rd|th) \\K(st)\\b\\.?", NULL, say_street },
  { " " STREETS ",? \\K([NS][EW])\\b", NULL, say_point },
  { "(?:\\S " STREETS "|\\b(?:I|US|SR|Route|Highway|Hwy|Interstate)[- ][0-9]{1,3}) \\K([NSEW])"
    "(?=" PHRASE_END "| towards?\\b| until\\b)",
      NULL, say_point },
  { "\\bApt\\b(?= #?[0-9])", "Apartment" },
  { "\\bSte\\b(?= #?[0-9])", "Suite" },
  { "(?<= )[A-Z]{2}\\b", NULL, say_state },
  { " \\p{Lu}\\p{Ll}+, \\K(\\p{Lu}\\p{Ll}{1,4})\\.", NULL, say_short_state },
  { "(?<= )" ZIP, NULL, say_zip },
  /* The postal codes of Britain and of Canada. */
  { START "(?:[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z]{2}|[A-Z][0-9][A-Z] [0-9][A-Z][0-9])" END
          "(?<![KMGT]B|[AP]M)",
      NULL, cltts_english_read_code },
  { "(?:[0-9]°|[0-9]['\"′″]) ?\\K([NSEW])\\b(?!\\.\\pL)", NULL, say_point },
  { "(?<![\\pL\\pN.'/&°-])(" POINT ")(?![\\pL\\pN'/&]|-\\p{Ll}|\\.\\pL)", NULL,
      say_point_if_bearing },
  { NULL },
};

ClttsRules cltts_english_places = { .rules = rules, .makes_words = TRUE };
