/* Cleans up what no language reads aloud: inline Markdown, emoji, ligatures and footnote marks. */
#pragma once

#include "src/text/core/text.h"

/* If the sentence @is_literal, what looks like a Markdown link or a <br> is text, and stays. */
void cltts_tidy (ClttsText *sentence, gboolean is_literal);
/* Removes only the Markdown, for text that will be displayed. */
void cltts_tidy_markup (ClttsText *sentence);
/* Mends the spaces and commas that rewriting leaves behind. */
void cltts_tidy_spaces (ClttsText *sentence);
