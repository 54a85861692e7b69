#pragma once

#include <gio/gio.h>
#include <gst/cltts/settings.h>

G_BEGIN_DECLS

/**
 * GstClttsModelHold:
 *
 * Keeps a model and the lexicon loaded for as long as the hold lives, so that the next session or
 * element that uses the model answers at once. Without a hold, a model is unloaded `keep-alive`
 * seconds after its last use. A hold costs no CPU, and any thread may use it.
 */
#define GST_TYPE_CLTTS_MODEL_HOLD (gst_cltts_model_hold_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsModelHold, gst_cltts_model_hold, GST, CLTTS_MODEL_HOLD, GObject)

/**
 * gst_cltts_model_hold_new:
 * @settings: name the model or a voice of it, and the device
 * @error: the return location for an error, such as a model that is not installed
 *
 * Starts to load the model, without waiting.
 *
 * Returns: (transfer full) (nullable): a hold
 */
GstClttsModelHold *gst_cltts_model_hold_new (GstClttsSettings *settings, GError **error);

/**
 * gst_cltts_model_hold_wait:
 * @self: a hold
 * @cancellable: (nullable): ends the wait, and not the load
 * @error: the return location for an error, such as a damaged model or a wrong voice
 *
 * Waits until the model is loaded and the voice is ready to speak.
 *
 * Returns: whether the voice is ready
 */
gboolean gst_cltts_model_hold_wait (
    GstClttsModelHold *self, GCancellable *cancellable, GError **error);

G_END_DECLS
