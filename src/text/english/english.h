/* The English language module, which rewrites text as people would read it aloud. */
#pragma once

#include "src/text/reading/language.h"

extern const ClttsLanguage cltts_english;
