/* Converts simple LaTeX to ordinary mathematical signs, which each language's rules then read. */
#pragma once

#include "src/text/core/text.h"

void cltts_formulas_convert (ClttsText *sentence);
