/* The rules for where a sentence ends, and for where a long sentence is best cut. The white space
 * of each text must already be collapsed to single spaces. */
#pragma once

#include "src/text/sentences/stops.h"

/* Matches a footnote's number in plain digits, as in "done.(1)". Without brackets, the number must
 * end the sentence and follow a word that is too long for an abbreviation. */
#define CLTTS_PLAIN_NOTE \
  "[a-z]{2}[.,;!?][\"”]?\\K(?:\\{[0-9]{1,3}\\}|\\([0-9]{1,2}\\))(?= |$)|" \
  "(?<![\\pL.])(?!chap|para|vols|figs)[a-z]{4,}\\.[\"”]?\\K[0-9]{1,2}$"

/* In these functions, @language is nullable, and @spaced says that white space follows @text. */

/* Whether a sentence ends at the end of @text, given the @sequel that follows. */
ClttsVerdict cltts_breaks_judge (
    const gchar *language, const ClttsText *text, gboolean spaced, const ClttsSequel *sequel);
/* The same, supposing that a space and a capitalised name follow. */
gboolean cltts_breaks_ends_sentence (const gchar *language, const ClttsText *text);

/* Whether a sentence, or a clause, ends at the end of @text no matter what follows. */
gboolean cltts_breaks_surely_ends_sentence (
    const gchar *language, const ClttsText *text, gboolean spaced);
gboolean cltts_breaks_surely_ends_clause (const ClttsText *text, gboolean spaced);
/* Whether @text has no punctuation at its end, not even a comma. */
gboolean cltts_breaks_ends_bare (const ClttsText *text);
/* Appends a full stop, unless @text ends with ".", "!", "?" or the like. A final comma is replaced.
 */
void cltts_breaks_add_stop (ClttsText *text);

/* Returns: the index at which to cut a text that is too long: after a clause if possible, else
 * between words, and as close before @limit as possible. The index is at least 1, so @text must
 * have two characters. */
guint cltts_breaks_find_cut (const ClttsText *text, guint limit);

/* Finds a short first piece of @text, which can be heard sooner than the whole.
 * Returns: the index after the first clause, or between words if that clause has over @limit
 * characters; or 0 if @text needs no cut */
guint cltts_breaks_find_opening (const ClttsText *text, guint limit);

/* Whether @c is a quotation mark or a bracket, which may stand between a full stop and the space.
 */
gboolean cltts_breaks_is_enclosing (gunichar c);
gboolean cltts_breaks_is_line_end (gunichar c);
