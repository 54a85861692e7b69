/* What no language reads aloud: Markdown inside a line, emoji, ligatures. */
#pragma once

#include "src/text/text.h"

void cltts_tidy (ClttsText *sentence);
/* Mends the spaces and commas that rewriting leaves behind. */
void cltts_tidy_spaces (ClttsText *sentence);
