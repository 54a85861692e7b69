/* Takes the HTML out of plain text, as language models and web pages leave it there: tags,
 * entities, and blocks of thoughts. Only the names of HTML's own tags count, so that "a <b" and
 * <name> stay. It takes one character at a time. */
#pragma once

#include "src/text/core/text.h"

typedef struct {
  void (*text) (gpointer user_data, ClttsChar c);
  /* A tag such as <p> or <br> has ended a sentence. */
  void (*end_block) (gpointer user_data);
  /* @what was never closed, and is read as text. */
  void (*malformed) (gpointer user_data, const gchar *what, guint64 offset);
} ClttsHtmlHandler;

typedef struct _ClttsHtmlFilter ClttsHtmlFilter;

ClttsHtmlFilter *cltts_html_filter_new (const ClttsHtmlHandler *handler, gpointer user_data);
void cltts_html_filter_free (ClttsHtmlFilter *self);

void cltts_html_filter_push (ClttsHtmlFilter *self, ClttsChar c);
/* Hands over what may yet have become a tag. An open block stays hidden, unless @for_good. */
void cltts_html_filter_drain (ClttsHtmlFilter *self, gboolean for_good);
