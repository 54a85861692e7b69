/* Rewrites text with regular expressions, and keeps its offsets. A replacement inherits the offsets
 * of its match: if "$5" at offsets 7 and 8 becomes "five dollars", its first character has the
 * offset 7 and its last has 8. */
#pragma once

#include "src/text/core/text.h"

#define CLTTS_MAX_GROUPS 10

typedef struct {
  const gchar *group[CLTTS_MAX_GROUPS]; /* "" for a group that did not match */
  const gchar *text;                    /* the whole text that is being rewritten */
  const gchar *start, *end;             /* of the match, in @text */
  gconstpointer context;
} ClttsMatch;

/* Appends the replacement to @out. FALSE leaves the match as it is. */
typedef gboolean (*ClttsRewriteFunc) (const ClttsMatch *match, GString *out);

typedef struct {
  const gchar *pattern;
  const gchar *replacement; /* \1 stands for a group; NULL to call @func */
  ClttsRewriteFunc func;
} ClttsRule;

typedef struct {
  const ClttsRule *rules; /* applied in order; an empty rule ends the list */
  gboolean makes_words;   /* put spaces between a replacement and adjacent letters or digits */
  const gchar *needs;     /* nullable: the rules are skipped unless this pattern is in the text */
  /*< private >*/
  GRegex **compiled;
} ClttsRules;

/* Rewrites @text in place. Thread-safe. @rules must be static; they are compiled at first need. */
void cltts_rewrite (ClttsText *text, ClttsRules *rules, gconstpointer context);

/* follows(): whether the text before the match ends with @pattern. precedes(): whether the text
 * after it starts with @pattern. @pattern must be static, because its address is a cache's key. */
gboolean cltts_match_follows (const ClttsMatch *self, const gchar *pattern);
gboolean cltts_match_precedes (const ClttsMatch *self, const gchar *pattern);

/* The helpers below are shared by the rules of all languages. */

/* Boundaries for patterns, which do not match inside a word or a longer number. */
#define START "(?<![\\pL\\pN])(?<![0-9][.,])"
#define END "(?![\\pL\\pN]|[.,][0-9])"

/* A row of a lookup table, which ends with an empty row. */
typedef struct {
  const gchar *key;
  const gchar *value;
} ClttsPair;

/* Returns: (nullable): the value of @key in @table */
const gchar *cltts_look_up (const ClttsPair *table, const gchar *key);
/* Whether @word is in @list, which has spaces around each word, as in " a an the ". */
gboolean cltts_is_listed (const gchar *word, const gchar *list);
/* Returns: the value of @numeral, which has only Roman numerals' letters, in either case */
guint cltts_roman_value (const gchar *numeral);

/* A ClttsRewriteFunc that gives the plain form of the match, NFKC: "fi" for "ﬁ", "2" for "²". */
gboolean cltts_write_plainly (const ClttsMatch *match, GString *out);

/* Appends @words to @out, with a space first unless @out is empty or ends with one. */
void cltts_say (GString *out, const gchar *words);
/* Keeps the full stop of an abbreviation that also ends its sentence. */
void cltts_say_final_stop (GString *out, const ClttsMatch *match);
