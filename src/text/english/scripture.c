/* References to scripture: "1 Cor. 13:4" is "first Corinthians thirteen, four". */
#include "src/text/english/english-private.h"

#define NUMBERED_BOOKS \
  "Samuel|Kings|Chronicles|Maccabees|Corinthians|Thessalonians|Timothy|Peter|John"
#define BOOKS \
  NUMBERED_BOOKS \
  "|Genesis|Exodus|Leviticus|Numbers|Deuteronomy|Joshua|Judges|Ruth|Ezra|Nehemiah|Esther|Job|" \
  "Psalms?|Proverbs|Ecclesiastes|Song of (?:Songs|Solomon)|Isaiah|Jeremiah|Lamentations|Ezekiel|" \
  "Daniel|Hosea|Joel|Amos|Obadiah|Jonah|Micah|Nahum|Habakkuk|Zephaniah|Haggai|Zechariah|Malachi|" \
  "Matthew|Mark|Luke|Acts|Romans|Galatians|Ephesians|Philippians|Colossians|Titus|Philemon|" \
  "Hebrews|James|Jude|Revelation|Qur'?an|Surah?"
/* A chapter and a verse, and not a time of day such as "9:30 am" or "10:05". */
#define VERSE "[1-9][0-9]*+(?!(?i) ?[ap]\\.?m\\b)"

static const ClttsPair short_books[] = { { "Gen", "Genesis" }, { "Ex", "Exodus" },
  { "Exod", "Exodus" }, { "Lev", "Leviticus" }, { "Num", "Numbers" }, { "Deut", "Deuteronomy" },
  { "Josh", "Joshua" }, { "Judg", "Judges" }, { "Sam", "Samuel" }, { "Kgs", "Kings" },
  { "Chr", "Chronicles" }, { "Chron", "Chronicles" }, { "Neh", "Nehemiah" }, { "Esth", "Esther" },
  { "Ps", "Psalm" }, { "Psa", "Psalm" }, { "Prov", "Proverbs" }, { "Eccl", "Ecclesiastes" },
  { "Eccles", "Ecclesiastes" }, { "Isa", "Isaiah" }, { "Jer", "Jeremiah" },
  { "Lam", "Lamentations" }, { "Ezek", "Ezekiel" }, { "Dan", "Daniel" }, { "Hos", "Hosea" },
  { "Mic", "Micah" }, { "Hab", "Habakkuk" }, { "Zeph", "Zephaniah" }, { "Hag", "Haggai" },
  { "Zech", "Zechariah" }, { "Mal", "Malachi" }, { "Macc", "Maccabees" }, { "Matt", "Matthew" },
  { "Mt", "Matthew" }, { "Mk", "Mark" }, { "Lk", "Luke" }, { "Jn", "John" }, { "Rom", "Romans" },
  { "Cor", "Corinthians" }, { "Gal", "Galatians" }, { "Eph", "Ephesians" },
  { "Phil", "Philippians" }, { "Col", "Colossians" }, { "Thess", "Thessalonians" },
  { "Tim", "Timothy" }, { "Tit", "Titus" }, { "Heb", "Hebrews" }, { "Jas", "James" },
  { "Pet", "Peter" }, { "Rev", "Revelation" }, { NULL } };

static gboolean
say_book (const ClttsMatch *match, GString *out)
{
  const gchar *book = cltts_look_up (short_books, match->group[1]);

  g_string_append (out, book ? book : "");
  /* "Meet Dan 10:30" is no reference. */
  return book &&
      (match->end[-1] == '.' ||
          !cltts_is_listed (match->group[1], " Dan Josh Matt Phil Sam Tim ") ||
          cltts_match_follows (match, "(?:^|\\b(?:[123]|[Ss]ee|[Rr]ead|in|cf\\.) |[(;] ?)"));
}

static gboolean
say_number_of_book (const ClttsMatch *match, GString *out)
{
  cltts_say_ordinal (out,
      *match->start == 'I' ? cltts_roman_value (match->group[0])
                           : cltts_english_group_value (match, 0));
  return TRUE;
}

static const ClttsRule rules[] = {
  { "(?<!\\pL)(\\p{Lu}\\p{Ll}{1,5})\\.?(?= [0-9]{1,3}:" VERSE ")", NULL, say_book },
  { START "[123] \\K(Sam|Kgs|Chron|Macc|Cor|Thess|Tim|Pet)\\.(?= [0-9])", NULL, say_book },
  { START "(?:[123]|I{1,3})(?= (?:(?:" NUMBERED_BOOKS ") [0-9]|Corinthians|Thessalonians))", NULL,
      say_number_of_book },
  { "\\b(?:" BOOKS ") [0-9]{1,3}\\K:(?=" VERSE ")", ", " },
  /* A further chapter of the same book, as in "John 3:16; 4:24". */
  { "\\b(?:" BOOKS ") [0-9]{1,3}, [-–0-9, ]+(?:;| and) [0-9]{1,3}\\K:(?=" VERSE ")", ", " },
  { "\\bvv\\.(?= ?[0-9])", "verses" },
  { NULL },
};

ClttsRules cltts_english_scripture = {
  .rules = rules, .makes_words = TRUE, .needs = "[0-9]:[0-9]|[123I] \\p{Lu}|vv\\."
};
