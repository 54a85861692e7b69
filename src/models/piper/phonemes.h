/* From a sentence to the phoneme ids that a voice takes. */
#pragma once

#include "src/models/piper/config.h"
#include "src/text/text.h"

/* Returns: (transfer full) (element-type guint): empty if nothing is to be said */
GArray *cltts_piper_text_to_ids (
    const ClttsPiperConfig *config, const ClttsText *text, GError **error);
