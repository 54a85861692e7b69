/* Word timings: which samples each word of the input is heard in. */
#pragma once

#include "src/text/core/text.h"

/* The characters [start, end) of a spoken text, and the samples [from, to) that they sound in. */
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

/* Finds the words of @text, without the punctuation around them. Their samples are not set.
 * Returns: (transfer full) (element-type ClttsSpan) */
GArray *cltts_spans_find (const ClttsText *text);
/* Estimates timings for a model that predicts no durations, by dividing @n_samples among the words
 * by their lengths. If @n_samples is 0, it assumes a typical pace at @rate samples a second. */
GArray *cltts_spans_estimate (const ClttsText *text, guint64 n_samples, gdouble rate);

/* Returns: (transfer full): the part of @written that @spoken was made from, with the punctuation
 * around it */
ClttsText *cltts_words_find_written (const ClttsText *written, const ClttsText *spoken);

/* Maps the @spans of @spoken back to words of @written, by their offsets, and appends those.
 * @words: (element-type ClttsWord): owns their strings */
void cltts_words_append (
    GArray *words, const ClttsText *written, const ClttsText *spoken, const GArray *spans);
