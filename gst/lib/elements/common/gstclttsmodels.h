/* From the properties to a model on a device. The element and a GstClttsModelHold both go this way,
 * and so arrive at the same engine. */
#pragma once

#include "gst/lib/elements/common/gstclttsconfig.h"
#include "src/engine/engine.h"
#include "src/voices/catalogue.h"

/* Finds the model and the voice that "model" and "voice-id" name together, or the user's default
 * voice if neither is set. A voice that is not found is no error yet, since it may be a file;
 * @found then has advice.
 * @found: (out): to be cleared, also after an error */
gboolean gst_cltts_config_find_voice (
    const GstClttsConfig *config, ClttsNamedVoice *found, GError **error);

/* Finds or starts the engine of @model, without waiting for its load.
 * @element: (nullable): its context may name the device and a group of engines
 * @lora: (nullable). @is_dry: the engine gets no device
 * Returns: (transfer full) (nullable) */
ClttsEngine *gst_cltts_config_acquire_engine (const GstClttsConfig *config, GstElement *element,
    const gchar *model, const gchar *lora, gboolean is_dry, GError **error);
