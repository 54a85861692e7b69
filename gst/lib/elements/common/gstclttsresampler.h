/* Resamples one utterance or one reference clip. */
#pragma once

#include <glib.h>

typedef struct _GstClttsResampler GstClttsResampler;

GstClttsResampler *gst_cltts_resampler_new (guint from, guint to);
void gst_cltts_resampler_free (GstClttsResampler *self);

/* @samples: (nullable): mono floats, or NULL at the end to get the delayed samples
 * Returns: (transfer full): mono floats. All calls together give the input's duration, to the
 * nearest sample. */
GBytes *gst_cltts_resampler_process (GstClttsResampler *self, GBytes *samples);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsResampler, gst_cltts_resampler_free)
