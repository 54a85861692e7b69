/* A dialect is a kind of input, such as SSML. It tells a composer what the characters and tags of
 * that input mean. Only a ClttsDocument makes and calls dialects. */
#pragma once

#include "src/text/markup/markup.h"
#include "src/text/sentences/composer.h"

/* Reports that the markup has @what, such as "an open comment", at the character @offset. */
typedef void (*ClttsMalformedFunc) (const gchar *what, guint64 offset, gpointer user_data);

typedef struct _ClttsDialect ClttsDialect;

/* The first member of each dialect's own struct. Every function takes the dialect first. */
struct _ClttsDialect {
  ClttsMarkupHandler handler; /* if its "tag" is NULL, the document does not look for tags */
  /* Passes the text that the dialect holds back to the composer. @for_good: the turn has ended */
  void (*drain) (gpointer self, gboolean for_good);
  /* Optional, for a dialect with hidden blocks, which outlast a turn. The first tells whether one
   * is open, and the second gives up on it at the end of the text. */
  gboolean (*is_hiding) (gconstpointer self);
  void (*finish) (gpointer self);
  GDestroyNotify free;

  /* The document sets these. */
  ClttsComposer *composer;
  const ClttsTextOptions *options;
  ClttsMalformedFunc on_malformed; /* nullable */
  gpointer user_data;
};

/* Calls "on_malformed" of the dialect @data, if that is set. */
static inline void
cltts_dialect_report_malformed (gpointer data, const gchar *what, guint64 offset)
{
  const ClttsDialect *self = data;

  if (self->on_malformed)
    self->on_malformed (what, offset, self->user_data);
}

/* Plain text, whose lines may be Markdown's headings, lists, tables and code. HTML is removed. */
ClttsDialect *cltts_markdown_new (void);
/* Has a dialect from cltts_markdown_new() pass on all that it holds back, since a word comes next
 * that reaches the composer by another way. */
void cltts_markdown_pass_held (ClttsDialect *dialect);
/* A subtitle cue, with or without tags. If @is_cue is FALSE, the text is Pango markup that has no
 * times, and only its tags are removed. */
ClttsDialect *cltts_cue_dialect_new (gboolean is_cue, gboolean has_tags);
/* Removes SubStation Alpha's overrides, such as {\an8}, and its drawings. SRT has them too. */
void cltts_cue_remove_overrides (ClttsText *text);
/* Removes sound cues and music notes, and turns dialogue dashes into a control character. */
void cltts_cue_remove_conventions (ClttsText *text);
ClttsDialect *cltts_ssml_new (void);
