#include "src/text/reading/tidy.h"

#include <string.h>
#include <unicode/uchar.h>

#include "src/text/core/rewrite.h"
#include "src/text/reading/formulas.h"
#include "src/text/sentences/breaks.h"

/* Pictographs and their flags, dingbats, stars, music notes, bullets, box drawing. */
#define PICTURE \
  "[\\x{1F000}-\\x{1FAFF}\\x{2300}-\\x{23FF}\\x{2500}-\\x{27BF}\\x{2B00}-\\x{2BFF}" \
  "\\x{1D100}-\\x{1D1FF}•‣⁃\\x{FFFC}\\x{FFFD}]"
/* Selectors, keycaps and tags. A joiner elsewhere is part of a word. */
#define MODIFIER "[\\x{FE0E}\\x{FE0F}\\x{20E3}\\x{E0020}-\\x{E007F}]"

/* The last word of a small capital's name in Unicode is its letter. */
static gboolean
write_plain_letter (const ClttsMatch *match, GString *out)
{
  UErrorCode status = U_ZERO_ERROR;
  gchar name[64] = "";

  u_charName ((UChar32) g_utf8_get_char (match->start), U_UNICODE_CHAR_NAME, name,
      sizeof (name) - 1, &status);
  g_string_append_c (out, *name ? g_ascii_tolower (name[strlen (name) - 1]) : ' ');
  return U_SUCCESS (status);
}

/* "<3" is a heart, unless something is said to be less than three. */
static gboolean
drop_heart (const ClttsMatch *match, GString *out)
{
  if (cltts_match_follows (match, "\\b(?:I|[Ww]e) ") && cltts_match_precedes (match, " \\pL")) {
    g_string_append (out, "love");
    return TRUE;
  }
  return cltts_match_precedes (match, "[.!?,]*(?:$| \\p{Lu}(?:\\p{Ll}| )| [<:;])") &&
      !cltts_match_follows (match,
          "(?i)(?:[0-9=]|(?<![\\pL'’])\\pL|\\b(?:is|are|was|were|be|of|if|when|at|to|or|and|ph|"
          "aged?|score|value|count|size|length|level|grade|index)):? ?");
}

static gboolean
drop_citation (const ClttsMatch *match, GString *out)
{
  /* Here the brackets hold what the sentence is about. */
  return !cltts_match_follows (match,
      "(?i)\\b(?:is|are|of|in|see|and|or|to|than|list|array|arr|range|interval|vector|returns?|"
      "gives?|get|press|option|argv|args) ?");
}

static const ClttsRule symbol_rules[] = {
  { "[\\x{FB00}-\\x{FB06}\\x{1D400}-\\x{1D7FF}０-９Ａ-Ｚａ-ｚⒶ-ⓩ]", NULL, cltts_write_plainly },
  { "[ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ]", NULL,
      write_plain_letter },
  { "</?3+(?: ?</?3+)*(?![\\pL\\pN]|[.,][0-9])", NULL, drop_heart },
  /* Faces, sideways and upright. */
  { "(?:(?:^| "
    ")(?:>?[:;=]['’]?-?(?:[)(]+|[DPpOo/\\\\|*])|[xX]D+|\\^[_.-]*\\^|-_+-|[oOT]_+[oOT]|>[_.]<|"
    "¯\\\\?_?\\(ツ\\)_?/¯)|(?<=[\\pL.!?])[:;]-?\\)+)(?=[.!?,]*(?: |$))",
      "" },
  { "(?:" PICTURE "(?:" MODIFIER "|\\x{200D})*)+", " " },
  { MODIFIER "|[\\x{200E}\\x{200F}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]", "" },
  /* A star between numbers or single letters multiplies, and two raise to a power. */
  { "(?:[0-9)]|(?<![\\pL*])\\pL)\\K(?:\\*| \\* )(?=[0-9(]|-[0-9]|\\pL(?![\\pL*]))", " × " },
  { "(?<=\\pL) \\* (?=[\\pL\\pN])", " × " },
  { "(?<![\\pL\\pN*])(?:[0-9]+|\\pL)\\K(?:\\*\\*| \\*\\* )(?=[0-9]+(?![0-9*]))", "^" },
  { NULL },
};

#define RAISED "[" CLTTS_RAISED_DIGITS "]"

/* The marks of citations and footnotes. */
static const ClttsRule note_rules[] = {
  { " ?\\[\\[?\\^?[0-9]{1,3}\\]?\\]\\([^() ]*\\)", NULL, drop_citation },
  { "\\^(?=\\[[0-9]+\\])|(?<=\\pL{3})\\^[0-9]{1,3}\\^", "" },
  { CLTTS_PLAIN_NOTE, "" },
  /* These are no citations: "a[1]", "[1, 2, 3] is sorted", and "the range [0, 1]". */
  { "(?:^|(?<=[\\pL]{2}|[ .,;:!?\"'”’)%0-9]))(?<![=:] )(?: ?"
    "\\[[1-9][0-9]{0,2}\\](?:[,–-](?= ?\\[))?)+(?!\\()",
      NULL, drop_citation },
  { "(?<![=:])(?<![=:] ) ?\\[[1-9][0-9]{0,2}(?:(?:, ?|[-–])[0-9]{1,3})+\\](?= ?(?:[.,;]|$))", NULL,
      drop_citation },
  { "(?i) ?\\[(?:citation needed|edit|(?:note|source|ref|cite|web|doc):? ?[0-9][0-9, ]*)\\](?!\\()",
      "" },
  { "(?<=[.,;:!?])\\[[a-z*]\\]| ?【[0-9][^【】]{0,60}】", "" },
  /* After a number, a letter or a unit, a raised number is a power. */
  { "(?:[.,;:!?\"'”’»]|\\pL{4}|\\b(?:1[0-9]|20)[0-9]{2})\\K" RAISED "+(?:[,˒]" RAISED "+)*", "" },
  { "\\pL{2}\\K(?![²³])" RAISED "+|^" RAISED "+|[†‡]", "" },
  { NULL },
};

static const ClttsRule markup_rules[] = {
  /* A link's text may end in another sentence than it began in. */
  { "!?\\[(?=[^][]*\\]\\()", "" },
  { "\\]\\((?:[^() ]|\\([^() ]*\\))*(?: \"[^\"]*\")?\\)", "" },
  { "\\[\\^\\w+\\]:?", "" },
  { "(?i)<br ?/?>", " " },
  { "\\\\(?=[][*_`#|~>.!()-])", "" },
  { NULL },
};

/* Signs that are not pronounced, whether or not they were meant as markup. */
static const ClttsRule emphasis_rules[] = {
  { "`+|~~", "" },
  /* A star between numbers multiplies, and an underscore inside a word joins. */
  { "(?<![0-9])(?<![0-9] )\\*+|\\*++(?! ?[0-9])|\\*{2,}", "" },
  { "(?<![\\pL\\pN_])_+|(?<!_)_++(?![\\pL\\pN])", "" },
  { NULL },
};

static ClttsRules emphasis = { .rules = emphasis_rules };

static const ClttsRule space_rules[] = {
  { "(?<= ) +|^[ ,]+| +$", "" },
  { " (?=[,.](?: |$))", "" },
  { "(?<=[,;:!?]),+|,(?=[.!?;:](?: |$))", "" },
  { NULL },
};

void
cltts_tidy_spaces (ClttsText *sentence)
{
  static ClttsRules rules = { .rules = space_rules };

  cltts_rewrite (sentence, &rules, NULL);
}

void
cltts_tidy_markup (ClttsText *sentence)
{
  static const ClttsRule gaps[] = { { "(?<= ) +|^[ ,]+| +$", "" }, { NULL } };
  static ClttsRules markup = { .rules = markup_rules }, spaces = { .rules = gaps };

  cltts_rewrite (sentence, &markup, NULL);
  cltts_rewrite (sentence, &emphasis, NULL);
  cltts_rewrite (sentence, &spaces, NULL);
}

void
cltts_tidy (ClttsText *sentence, gboolean is_literal)
{
  static ClttsRules symbols = { .rules = symbol_rules };
  static ClttsRules notes = { .rules = note_rules,
    .needs = "[[{^【†‡]|[.,;!?][\"”]?\\(?[0-9]|" RAISED };

  cltts_formulas_convert (sentence);
  cltts_rewrite (sentence, &symbols, NULL);
  cltts_rewrite (sentence, &notes, NULL);
  if (is_literal)
    cltts_rewrite (sentence, &emphasis, NULL);
  else
    cltts_tidy_markup (sentence);
  cltts_tidy_spaces (sentence);
}
