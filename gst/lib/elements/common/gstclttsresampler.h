/* Takes one utterance from its model's rate to the negotiated one. */
#pragma once

#include <glib.h>

typedef struct _GstClttsResampler GstClttsResampler;

GstClttsResampler *gst_cltts_resampler_new (guint from, guint to);
void gst_cltts_resampler_free (GstClttsResampler *self);

/* @samples: (nullable): mono floats, or NULL at the end, for the rest
 * Returns: (transfer full): in all, the input's duration to the nearest sample */
GBytes *gst_cltts_resampler_process (GstClttsResampler *self, GBytes *samples);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsResampler, gst_cltts_resampler_free)
