/* Removes the HTML that language models and scrapers leave in streamed text: tags, comments, and
 * hidden blocks, which are scripts, styles and a model's <think>. Only the names of HTML's own
 * elements count as tags, so "a <b" and "<name>" stay text. It takes one character at a time. */
#pragma once

#include "src/text/core/text.h"

typedef struct {
  void (*text) (gpointer user_data, ClttsChar c);
  /* A tag such as <p> or <br> has ended the sentence. */
  void (*end_block) (gpointer user_data);
  /* @what starts at @offset and was never closed. Its content follows as text. */
  void (*malformed) (gpointer user_data, const gchar *what, guint64 offset);
} ClttsHtmlHandler;

typedef struct _ClttsHtmlFilter ClttsHtmlFilter;

/* @handler must outlive the result. */
ClttsHtmlFilter *cltts_html_filter_new (const ClttsHtmlHandler *handler, gpointer user_data);
void cltts_html_filter_free (ClttsHtmlFilter *self);

void cltts_html_filter_push (ClttsHtmlFilter *self, ClttsChar c);
/* Whether a comment or a hidden block is open. */
gboolean cltts_html_filter_is_hiding (const ClttsHtmlFilter *self);
/* Passes on, as text, what might still have become a tag. A comment or a hidden block stays open,
 * since a client may flush in the middle of a model's reasoning. */
void cltts_html_filter_release (ClttsHtmlFilter *self);
/* Ends the text. A comment or a hidden block that is still open is passed on as text. */
void cltts_html_filter_finish (ClttsHtmlFilter *self);
