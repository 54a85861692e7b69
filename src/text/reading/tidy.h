/* What no language reads aloud: Markdown inside a line, emoji, ligatures, the marks of footnotes.
 */
#pragma once

#include "src/text/core/text.h"

/* If the sentence @is_literal, what looks like a Markdown link or a <br> is text, and stays. */
void cltts_tidy (ClttsText *sentence, gboolean is_literal);
/* Takes out only the Markdown, for a text that is to be shown. */
void cltts_tidy_markup (ClttsText *sentence);
/* Mends the spaces and commas that rewriting leaves behind. */
void cltts_tidy_spaces (ClttsText *sentence);
