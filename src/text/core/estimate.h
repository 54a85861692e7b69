/* How long a text takes to say, judged from its characters alone. It is quick enough for a whole
 * book. `cltts check` and the timeline of a document in a player both use it. */
#pragma once

#include "src/text/core/text.h"

/* A voice of a middling pace is assumed. @sentence: as it is written, or normalised
 * @speed: 1 is the usual. @is_trimmed: the model leaves no silence at the sentence's ends */
GTimeSpan cltts_estimate_speech (const ClttsText *sentence, gdouble speed, gboolean is_trimmed);
