/* English as people write it, to English as they would read it aloud. */
#pragma once

#include "src/text/reading/language.h"

extern const ClttsLanguage cltts_english;
