/* Rewrites text by regular expressions, and keeps its offsets. What replaces a
 * match stands for it: it starts at the offset of the match's first character,
 * and ends at that of its last. */
#pragma once

#include "src/text/text.h"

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
  const gchar *replacement; /* literal; NULL to call @func */
  ClttsRewriteFunc func;
} ClttsRule;

typedef struct {
  const ClttsRule *rules; /* applied in turn; the last has no pattern */
  gboolean makes_words;   /* keep a replacement apart from letters and digits beside it */
  /*< private >*/
  GRegex **compiled;
} ClttsRules;

/* Rewrites @text in place. It is thread-safe, and @rules must be static. */
void cltts_rewrite (ClttsText *text, ClttsRules *rules, gconstpointer context);

/* Whether the text before the match ends with @pattern, or that after it starts so. */
gboolean cltts_match_follows (const ClttsMatch *self, const gchar *pattern);
gboolean cltts_match_precedes (const ClttsMatch *self, const gchar *pattern);
