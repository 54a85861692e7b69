/* Changes the tempo of a stream of speech and keeps its pitch, by waveform-similarity overlap-add
 * (Verhelst and Roelands, 1993). The result does not depend on how the input is cut. */
#pragma once

#include <glib.h>

typedef struct _GstClttsStretcher GstClttsStretcher;

/* @tempo: above 1 is faster */
GstClttsStretcher *gst_cltts_stretcher_new (guint rate, gdouble tempo);
void gst_cltts_stretcher_free (GstClttsStretcher *self);
/* Sets the tempo from the input's sample @from on. Call it in order, before any processing. */
void gst_cltts_stretcher_change_tempo (GstClttsStretcher *self, guint64 from, gdouble tempo);

/* Replaces @samples (mono floats) by the output that is ready. All calls together give the input's
 * length divided by the tempo, to the nearest sample. @is_last: also flush the delayed samples */
void gst_cltts_stretcher_process (GstClttsStretcher *self, GArray *samples, gboolean is_last);
