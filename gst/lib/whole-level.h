/* Puts a short file at its target loudness exactly.
 *
 * The element gives each voice one gain, which is right on average: "Level 11!" may still be 5 LU
 * too loud. Where nobody hears the audio until all is made, its start can be held back. If the
 * speech ends within that time, the whole is measured and corrected before the encoder gets any.
 * Longer speech passes unchanged, since its average is the voice's. */
#pragma once

#include <gst/cltts/cltts.h>

/* Returns: the LUFS that @settings ask for, with their volume; 0 if they ask for no loudness */
gdouble cltts_whole_level_get_target (GstClttsSettings *settings);
/* Call this before @session starts. @downstream: the element that @session was made with */
void cltts_whole_level_attach (
    GstClttsSession *session, GstClttsSettings *settings, GstElement *downstream);
