/* A kind of input: what its characters and tags mean to a composer. */
#pragma once

#include "src/text/markup/markup.h"
#include "src/text/sentences/composer.h"

/* Tells that the markup has @what, such as "an open comment", at the character @offset. */
typedef void (*ClttsMalformedFunc) (const gchar *what, guint64 offset, gpointer user_data);

typedef struct _ClttsDialect ClttsDialect;

/* Dialects extend it. Each function takes the dialect first. */
struct _ClttsDialect {
  ClttsMarkupHandler handler; /* without a function for tags, there are none */
  /* Hands over what it holds back. If @for_good, what comes next is a new text. */
  void (*drain) (gpointer self, gboolean for_good);
  GDestroyNotify free;
  /* Set by its user. */
  ClttsComposer *composer;
  const ClttsTextOptions *options;
  ClttsMalformedFunc on_malformed; /* nullable */
  gpointer user_data;
};

/* Tells the user of the dialect @data, if that listens. */
static inline void
cltts_dialect_report_malformed (gpointer data, const gchar *what, guint64 offset)
{
  const ClttsDialect *self = data;

  if (self->on_malformed)
    self->on_malformed (what, offset, self->user_data);
}

/* Plain text, in which lines may be Markdown's headings, lists, tables and code.
 * It loses its HTML. */
ClttsDialect *cltts_markdown_new (void);
/* A subtitle cue, with or without tags. If @is_cue is FALSE, the text is Pango markup that has no
 * times, and only its tags are removed. */
ClttsDialect *cltts_cue_dialect_new (gboolean is_cue, gboolean has_tags);
/* Removes SubStation Alpha's overrides, such as {\an8}, and its drawings. SRT has them too. */
void cltts_cue_remove_overrides (ClttsText *text);
ClttsDialect *cltts_ssml_new (void);
