/* Where text may be cut. Its white space must be single spaces already. */
#pragma once

#include "src/text/sentences/stops.h"

/* A pattern for a footnote's number in text that has no raised digits. Without brackets, it has to
 * end the sentence and follow a word that is too long for an abbreviation. */
#define CLTTS_PLAIN_NOTE \
  "[a-z]{2}[.,;!?][\"”]?\\K(?:\\{[0-9]{1,3}\\}|\\([0-9]{1,2}\\))(?= |$)|" \
  "(?<![\\pL.])(?!chap|para|vols|figs)[a-z]{4,}\\.[\"”]?\\K[0-9]{1,2}$"

/* In all of these, @language is nullable. */

/* Whether a sentence ends with @text, given its @sequel, and that there is white space before that
 * if @spaced. */
ClttsVerdict cltts_breaks_judge (
    const gchar *language, const ClttsText *text, gboolean spaced, const ClttsSequel *sequel);
/* The same, if a name were to follow. */
gboolean cltts_breaks_ends_sentence (const gchar *language, const ClttsText *text);

/* Whether a sentence ends with @text whatever follows it, and the same for a
 * clause. @spaced: white space does */
gboolean cltts_breaks_surely_ends_sentence (
    const gchar *language, const ClttsText *text, gboolean spaced);
gboolean cltts_breaks_surely_ends_clause (const ClttsText *text, gboolean spaced);
/* Whether @text has no mark at its end, not even a comma. */
gboolean cltts_breaks_ends_bare (const ClttsText *text);
/* Appends a full stop, unless @text ends with a mark of that kind. It takes the
 * place of a comma. */
void cltts_breaks_add_stop (ClttsText *text);

/* The index at which to cut a text that is too long: after a clause if there
 * is one, else between words, as close before @limit as can be. It is at
 * least 1, so @text needs two characters. */
guint cltts_breaks_find_cut (const ClttsText *text, guint limit);

/* The index at which a short first piece of @text ends: after its first clause, or between words
 * if that has over @limit characters. It is 0 if @text is short enough as it is. */
guint cltts_breaks_find_opening (const ClttsText *text, guint limit);

/* Quotation marks and brackets, which may stand between a mark and a space. */
gboolean cltts_breaks_is_enclosing (gunichar c);
gboolean cltts_breaks_is_line_end (gunichar c);
