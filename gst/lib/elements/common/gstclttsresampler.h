/* Resamples one utterance or one reference clip. */
#pragma once

#include <glib.h>

typedef struct _GstClttsResampler GstClttsResampler;

GstClttsResampler *gst_cltts_resampler_new (guint from, guint to);
void gst_cltts_resampler_free (GstClttsResampler *self);

/* Replaces @samples (mono floats) by the output that is ready. All calls together give the input's
 * duration, to the nearest sample. @is_last: also flush the delayed samples */
void gst_cltts_resampler_process (GstClttsResampler *self, GArray *samples, gboolean is_last);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsResampler, gst_cltts_resampler_free)
