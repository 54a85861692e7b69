/* Finds the direct speech in prose.
 *
 * A mark opens or closes a quotation by where it stands, so the language need not be known: a plain
 * text declares none, and German books use „…“ as often as »…«. */
#pragma once

#include <glib.h>

/* In bytes, with the marks and with any punctuation that clings to them. */
typedef struct {
  gsize start, end;
} ClttsQuotation;

/* @text: UTF-8, with an empty line between paragraphs
 * Returns: (transfer full) (element-type ClttsQuotation): the outermost quotations, in order */
GArray *cltts_quotations_find (const gchar *text);
