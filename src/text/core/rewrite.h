/* Rewrites text by regular expressions, and keeps its offsets. What replaces a
 * match stands for it: it starts at the offset of the match's first character,
 * and ends at that of its last. */
#pragma once

#include "src/text/core/text.h"

#define CLTTS_MAX_GROUPS 10

typedef struct {
  const gchar *group[CLTTS_MAX_GROUPS]; /* "" where one took no part */
  const gchar *text;                    /* all of it */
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
  const ClttsRule *rules; /* applied in turn; the last has no pattern */
  gboolean makes_words;   /* keep a replacement apart from letters and digits beside it */
  const gchar *needs;     /* nullable; a pattern, without which in the text no rule can match */
  /*< private >*/
  GRegex **compiled;
} ClttsRules;

/* Rewrites @text in place. It is thread-safe, and @rules must be static. They are compiled when
 * the first text has what they need. */
void cltts_rewrite (ClttsText *text, ClttsRules *rules, gconstpointer context);

/* Whether the text before the match ends with @pattern, or that after it starts so.
 * @pattern must be static, since it is compiled once and then found by its address. */
gboolean cltts_match_follows (const ClttsMatch *self, const gchar *pattern);
gboolean cltts_match_precedes (const ClttsMatch *self, const gchar *pattern);

/* The rest is what the rules of all languages share. */

/* Not inside a word or a longer number. */
#define START "(?<![\\pL\\pN])(?<![0-9][.,])"
#define END "(?![\\pL\\pN]|[.,][0-9])"

/* A row of a table. The last one is empty. */
typedef struct {
  const gchar *key;
  const gchar *value;
} ClttsPair;

/* Returns: (nullable): the value of @key in @table */
const gchar *cltts_look_up (const ClttsPair *table, const gchar *key);
/* Whether @word is one of @list, which has a space before and after each. */
gboolean cltts_is_listed (const gchar *word, const gchar *list);
/* @numeral has only the letters of Roman numerals, in either case. */
guint cltts_roman_value (const gchar *numeral);

/* Appends @words to @out, after a space unless it is empty or has one. */
void cltts_say (GString *out, const gchar *words);
/* Keeps the full stop of an abbreviation that also ends its sentence. */
void cltts_say_final_stop (GString *out, const ClttsMatch *match);
