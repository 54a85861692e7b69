/* When each word of the input is heard. */
#pragma once

#include "src/text/core/text.h"

/* Characters of a spoken text, and their samples. */
typedef struct {
  guint start, end;
  guint64 from, to;
} ClttsSpan;

/* A word as it was written: "$5", not "five" and "dollars". */
typedef struct {
  gchar *text;
  guint64 offset, end_offset; /* in characters of the input */
  guint64 from, to;
} ClttsWord;

/* The words of @text without the marks around them, as yet with no samples.
 * Returns: (transfer full) (element-type ClttsSpan) */
GArray *cltts_spans_find (const ClttsText *text);
/* For models with no durations: shares @n_samples out by the words' lengths. If
 * that is 0, it assumes a usual pace at @rate samples a second. */
GArray *cltts_spans_estimate (const ClttsText *text, guint64 n_samples, gdouble rate);

/* Returns: (transfer full): what @spoken stands for in @written, with the marks around it */
ClttsText *cltts_words_find_written (const ClttsText *written, const ClttsText *spoken);

/* Returns: (transfer full) (element-type ClttsWord) */
GArray *cltts_words_new (void);
/* Appends the words of @written that the @spans of @spoken stand for. */
void cltts_words_append (
    GArray *words, const ClttsText *written, const ClttsText *spoken, const GArray *spans);
