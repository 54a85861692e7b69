/* Puts a whole file at its target loudness.
 *
 * The element gives each voice one gain, which is right on average: "Level 11!" may still be 5 LU
 * too loud, and so may a long list of such prompts. Where nobody hears the audio until all is made,
 * it can be held back in sections of about two minutes. Each section is measured and corrected
 * before the encoder gets it. A section that is near the target passes unchanged. */
#pragma once

#include <gst/cltts/cltts.h>

/* Returns: the LUFS that @settings ask for, with their volume; 0 if they ask for no loudness */
gdouble cltts_whole_level_get_target (GstClttsSettings *settings);
/* Call this before @session starts. @downstream: the element that @session was made with */
void cltts_whole_level_attach (
    GstClttsSession *session, GstClttsSettings *settings, GstElement *downstream);
