/* Turns simple LaTeX into the signs that a formula is printed with, which each language then reads.
 */
#pragma once

#include "src/text/core/text.h"

void cltts_formulas_convert (ClttsText *sentence);
