/* Where text may be cut. Its white space must be single spaces already. */
#pragma once

#include "src/text/text.h"

/* Whether a sentence ends with @text, given that the next visible character
 * is @next, and that there is white space before that if @spaced. */
gboolean cltts_breaks_ends_sentence (const ClttsText *text, gboolean spaced, gunichar next);

/* The index at which to cut a text that is too long: after a clause if there
 * is one, else between words, as close before @limit as can be. It is at
 * least 1, so @text needs two characters. */
guint cltts_breaks_find_cut (const ClttsText *text, guint limit);

/* Quotation marks and brackets, which may stand between a mark and a space. */
gboolean cltts_breaks_is_enclosing (gunichar c);
