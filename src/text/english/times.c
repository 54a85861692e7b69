/* Times of day, their zones, and durations. */
#include <string.h>

#include "src/text/english/english-private.h"

#define SIXTY "([0-5][0-9])"
#define HALF " ?([ap](?:m|\\. ?m\\b\\.?))(?![\\pL\\pN])"
#define OFFSET "([-+−])([01]?[0-9])(?::?" SIXTY ")?(?![0-9])"
#define TIME_UNIT "(?:y|yrs?|mo|w|wks?|d|h|hrs?|mins?|ms|m|secs?|s)(?!\\pL)"
#define BEFORE_DURATION \
  "(?i)\\b(?:took|takes?|lasted|lasts|ran|in|after|time of|days?,|" \
  "(?:timer|duration|elapsed|remaining|left|uptime|runtime|length|record)(?: time)?(?: is| was| " \
  "of| has| for|:)?) "
#define BEFORE_TIME_OF_DAY "(?i)\\b(?:at|since|until|till|from|by|before|time is|it is|it's) "
#define PASSING_TIME \
  "(?i)\\b(?:hours?|minutes?|seconds|left|remaining|meeting|call|episode|video|song|nap|cycle|" \
  "commute|session|workout)\\b|[0-9] ?h\\b"
#define AFTER_DURATION " (?:left|remaining|elapsed|long|ago|to go|timer|on the (?:clock|timer))\\b"

typedef struct {
  const gchar *symbols; /* with a space around each */
  const gchar *name;
} TimeUnit;

/* From the longest to the shortest. After years, an "m" is months. */
static const TimeUnit time_units[] = { { " y yr yrs ", "year" }, { " mo ", "month" },
  { " w wk wks ", "week" }, { " d ", "day" }, { " h hr hrs ", "hour" },
  { " m min mins ", "minute" }, { " s sec secs ", "second" }, { " ms ", "millisecond" } };

static void
say_amount (GString *out, const gchar *number, const gchar *unit)
{
  while (number[0] == '0' && g_ascii_isdigit (number[1]))
    number++;
  cltts_say_number (out, number);
  cltts_say (out, unit);
  g_string_append (out, g_str_equal (number, "1") ? "" : "s");
}

/* Reads "1h 20m". Returns: FALSE unless each unit of @written is shorter than the one before */
static gboolean
say_amounts (GString *out, const gchar *written)
{
  g_auto (GStrv) parts = g_regex_split (cltts_regex ("([0-9.]+) ?(\\pL+)"), written, 0);
  guint unit = 0;

  for (gchar **part = parts; part[0] && part[1]; part += 3, unit++) {
    gboolean is_month = g_str_equal (part[2], "m") && unit == 1;

    while (unit < G_N_ELEMENTS (time_units) && !is_month &&
        !cltts_is_listed (part[2], time_units[unit].symbols))
      unit++;
    if (unit == G_N_ELEMENTS (time_units))
      return FALSE;
    say_amount (out, part[1], time_units[unit].name);
  }
  return TRUE;
}

static gboolean
say_duration (const ClttsMatch *match, GString *out)
{
  /* As in "the 100m 10s record". */
  return !cltts_regex_matches ("^[0-9]{3,} ?m\\b", match->group[0]) &&
      say_amounts (out, match->group[0]);
}

/* The groups are the days and the time of ISO 8601's "P1DT2H". */
static gboolean
say_iso_duration (const ClttsMatch *match, GString *out)
{
  g_autofree gchar *joined = g_strconcat (match->group[1], match->group[2], NULL);
  g_autofree gchar *amounts = g_ascii_strdown (joined, -1);

  return say_amounts (out, amounts);
}

/* An "m" is minutes, meters or millions. Where nothing tells which, it stays a letter. */
static gboolean
say_lone_m (const ClttsMatch *match, GString *out)
{
  if (cltts_match_precedes (match, " " MULTITUDES) ||
      cltts_english_mentions (match,
          "(?i)\\b(?:turn (?:left|right)|away|deep|tall|wide|high|distance|depth|height|"
          "altitude|swim|swam|walk\\w*|ahead|radius|range)\\b"))
    return FALSE;
  if (cltts_match_precedes (
          match, " (?:ago|left|remaining|later|late|early|timer|delay|break)\\b") ||
      cltts_match_follows (match,
          "(?i)(?:[0-9] ?h,|\\b(?:hours?,?(?: and)?|took|takes|wait|lasted|lasts|"
          "(?:cook|bake|boil|simmer|rest|sle(?:ep|pt)|paus|charg)\\w* for|"
          "(?:finish\\w*|start\\w*|end\\w*|done|ready|complete\\w*|arriv\\w+|expir\\w+|back) in|"
          "(?:open|closed|on|off|idle|offline|online|running|unlocked|wait\\w*|snooze\\w*) for)) |"
          "\\b(?:timer?|ETA|\\w+time|duration|elapsed|timeout|delay\\w*|remind\\w*|alarm)\\b"
          "[^0-9]{0,20}")) {
    say_amount (out, match->group[1], "minute");
    return TRUE;
  }
  cltts_say_number (out, match->group[1]);
  cltts_say (out, "M");
  return !strchr (match->group[0], ' ') && cltts_english_group_value (match, 1) < 100 &&
      (cltts_match_follows (match, "(?i)\\b(?:in|for|after|every|last|past|next) ") ||
          cltts_english_mentions (match, PASSING_TIME));
}

static void
say_minutes (GString *out, guint minute)
{
  cltts_say (out, minute < 10 ? "oh" : "");
  cltts_say_cardinal (out, minute);
}

/* The groups are the hour, the minute, the second, and "am" or "pm". */
static gboolean
say_time (const ClttsMatch *match, GString *out)
{
  guint hour = cltts_english_group_value (match, 1), minute = cltts_english_group_value (match, 2);
  guint second = cltts_english_group_value (match, 3);
  const gchar *half = match->group[4];

  if (hour > 24 && *half)
    return FALSE;
  if (hour == 0 && minute == 0 && !*half)
    cltts_say (out, "midnight");
  else
    cltts_say_cardinal (out, hour == 0 && *half ? 12 : hour);
  if (minute > 0)
    say_minutes (out, minute);
  else if (hour > 0 && !*half && !cltts_match_precedes (match, "(?i) (?:o'clock|noon|midnight)"))
    cltts_say (out, hour <= 12 ? "o'clock" : "hundred");
  if (second > 0) {
    cltts_say (out, "and");
    cltts_say_count (out, second, "second", "seconds");
  }
  cltts_say_letters (out, half);
  cltts_say_final_stop (out, match);
  return TRUE;
}

static gboolean
is_timer (const ClttsMatch *match)
{
  return cltts_match_follows (match,
      "(?i)\\b(?:timer|countdown|stopwatch) (?:is at|shows|reads|says|(?:is )?set (?:for|to)) ");
}

static gboolean
is_duration (const ClttsMatch *match)
{
  return cltts_match_follows (match, BEFORE_DURATION) ||
      cltts_match_precedes (match, AFTER_DURATION) || is_timer (match);
}

/* The groups are the hours, the minutes, and the seconds with any fraction. */
static gboolean
say_clock_duration (const ClttsMatch *match, GString *out)
{
  static const gchar *const units[] = { "hour", "minute", "second" };
  guint hours = cltts_english_group_value (match, 1);
  gboolean is_time_of_day =
      (cltts_match_follows (match, BEFORE_TIME_OF_DAY) && !is_timer (match)) ||
      cltts_match_precedes (match, "(?i)" HALF "|(?-i) ?\\p{Lu}{1,3}[TC]\\b");

  if (hours <= 24 &&
      (is_time_of_day ||
          (hours > 0 && !is_duration (match) &&
              !cltts_match_follows (match, "\\b(?:on|off|open|running|up) for "))))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (units); i++) {
    if (g_ascii_strtod (match->group[i + 1], NULL) > 0 || (i == 2 && out->len == 0))
      say_amount (out, match->group[i + 1], units[i]);
  }
  return TRUE;
}

/* Two numbers that are no time of day, such as a race's. The third group is a fraction. */
static gboolean
say_lap_time (const ClttsMatch *match, GString *out)
{
  guint first = cltts_english_group_value (match, 1), second = cltts_english_group_value (match, 2);

  if (!*match->group[3] && first <= 24 && !is_duration (match))
    return FALSE;
  if (second == 0 && !*match->group[3]) {
    say_amount (out, match->group[1], "minute");
    /* "After 10:00" is a time of day, and "50:00" may be anything. */
    return !cltts_match_follows (match, "(?i)\\b(?:in|after|for|left) ") && is_duration (match);
  }
  cltts_say_cardinal (out, first);
  say_minutes (out, second);
  cltts_say_number (out, match->group[3]);
  return TRUE;
}

/* The groups are those of OFFSET. */
static gboolean
say_offset (const ClttsMatch *match, GString *out)
{
  guint hours = cltts_english_group_value (match, 2),
        minutes = cltts_english_group_value (match, 3);

  g_string_append (out, cltts_match_follows (match, "UTC|GMT") ? " " : " UTC");
  if (hours == 0 && minutes == 0)
    return TRUE;
  cltts_say (out, *match->group[1] == '+' ? "plus" : "minus");
  cltts_say_cardinal (out, hours);
  if (minutes > 0)
    say_minutes (out, minutes);
  return TRUE;
}

/* These take the timestamps of machines apart, for the rules of dates and times to read. */
static const ClttsRule timestamp_rules[] = {
  { "\\b([12][0-9]{3})([01][0-9])([0-3][0-9])T([0-2][0-9])" SIXTY SIXTY "(Z?)\\b",
      "\\1-\\2-\\3T\\4:\\5:\\6\\7" },
  /* Nobody listens for the fraction of a second. */
  { "[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}\\K[.,][0-9]+", "" },
  /* Without a "T" or seconds before it, "-12:00" is the end of a range. */
  { "(?:(?<=[0-9]T)[0-9]{2}:[0-9]{2}(?::[0-9]{2})?|:[0-9]{2}:[0-9]{2}|:[0-9]{2}(?=\\+[0-9]{2}:)|"
    "UTC|GMT)\\K(?: (?=[-+][0-9]{4})|(?<=[CT]) )?" OFFSET "(?!:)",
      NULL, say_offset },
  { "[0-9]:[0-9]{2}\\K ?Z\\b", " UTC" },
  { "[0-9]{4}-[0-9]{2}-[0-9]{2}\\K[T ](?=[0-9]{2}:[0-9]{2})", " at " },
  { "\\bP([0-9]+D)?T((?=[0-9])(?:[0-9]+H)?(?:[0-9]+M)?(?:[0-9]+(?:\\.[0-9]+)?S)?)\\b", NULL,
      say_iso_duration },
  { NULL },
};

static const ClttsRule rules[] = {
  { START "0([1-9])00(?= (?:hours|hrs)\\b)", "zero \\1 hundred" },
  { START "[0-9]{1,2}h[0-5][0-9]" END "(?! ?min)", "\\0m" },
  { START "(?<!\\p{Sc})(?:[0-9]+(?:\\.[0-9]+)? ?" TIME_UNIT
          " ?)+[0-9]+(?:\\.[0-9]+)? ?" TIME_UNIT END,
      NULL, say_duration },
  { START "(?<!\\p{Sc})([0-9]{1,3}) ?m(?![\\pL\\pN/^'-])", NULL, say_lone_m },

  { "(?i)(?:[0-9]:[0-9]{2}|[0-9] ?[ap]\\.?m\\.?|noon)\\K ?[-–] ?(?=[0-9]|noon|midnight)", " to " },
  { "(?i)(?<=[0-9]) ?[-–] ?(?=[0-9]{1,2}(?::[0-9]{2})?" HALF ")", " to " },
  { "(?i)[0-9] ?[ap]\\.m\\K\\.(?=[ecmp]\\.?[sd]\\.?t\\b)", " " },
  { "(?i)(?:[0-9] ?[ap]\\.?m\\.?|:[0-9]{2}) \\K(?:[ecmp][sd]t|gmt|utc|cet|bst)\\b", NULL,
      cltts_english_read_letters },
  { START "(?<!:)([0-9]{1,3}):" SIXTY ":([0-5][0-9](?:\\.[0-9]+)?)(?![0-9]|:[0-9])", NULL,
      say_clock_duration },
  { "(?i)" START "(?<!\\p{Sc})([0-9]{1,2})(?:[:.]" SIXTY ")?(?::" SIXTY ")?" HALF, NULL, say_time },
  { START "(?<![0-9]:)([0-9]{1,3}):" SIXTY "(\\.[0-9]+)?(?![0-9]|:[0-9])", NULL, say_lap_time },
  { START "([01]?[0-9]|2[0-4]):" SIXTY "(?::" SIXTY "(?:\\.[0-9]+)?)?(?![0-9])", NULL, say_time },
  { "(?<=[0-9]):(?=[0-9]+[-–][0-9])", ", " },
  { "(?<=[0-9]):(?=[0-9])", " to " },
  { NULL },
};

ClttsRules cltts_english_timestamps = {
  .rules = timestamp_rules, .makes_words = TRUE, .needs = "[0-9]"
};
ClttsRules cltts_english_times = { .rules = rules, .makes_words = TRUE, .needs = "[0-9]" };
