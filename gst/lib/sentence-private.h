/* Makes typed sentences of the element's messages. */
#pragma once

#include <gst/cltts/cltts.h>

/* @started: a "cltts-started" message
 * @finished: (nullable): the "cltts-utterance" message that follows it
 * @end: GST_CLOCK_TIME_NONE for a sentence that is still being spoken. If a sentence was cut short,
 * the words after @end are left out. Returns: (transfer full) */
GstClttsSentence *gst_cltts_sentence_new (
    const GstStructure *started, const GstStructure *finished, GstClockTime end);
