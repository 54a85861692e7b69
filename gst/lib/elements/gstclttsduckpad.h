/* An input of clttsduck. It converts its buffers to doubles at the output's rate, and lines them up
 * by their running times. Positions count frames at that rate from running time 0. All of it is for
 * the aggregator's thread. */
#pragma once

#include <gst/audio/audio.h>
#include <gst/base/gstaggregator.h>

#define GST_TYPE_CLTTS_DUCK_PAD (gst_cltts_duck_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsDuckPad, gst_cltts_duck_pad, GST, CLTTS_DUCK_PAD, GstAggregatorPad)

/* Audio of this pad that comes late is put off, and not dropped. Later silence makes up for that.
 */
void gst_cltts_duck_pad_keep_late_audio (GstClttsDuckPad *self);
gboolean gst_cltts_duck_pad_set_caps (GstClttsDuckPad *self, GstCaps *caps);
/* Returns: (transfer none) (nullable): the format of its buffers */
const GstAudioInfo *gst_cltts_duck_pad_get_info (GstClttsDuckPad *self);
/* Forgets its format and all that it holds. */
void gst_cltts_duck_pad_reset (GstClttsDuckPad *self);

typedef enum {
  GST_CLTTS_FILL_DONE,    /* it knows all up to the end that was asked for */
  GST_CLTTS_FILL_WAITING, /* for a buffer */
  GST_CLTTS_FILL_FAILED,  /* its audio cannot be converted */
} GstClttsFill;

/* Takes buffers until it has the frames from @start, which is the output's position, up to @end.
 * @info: the format to convert to, with doubles. It stays the same until a reset. */
GstClttsFill gst_cltts_duck_pad_fill (
    GstClttsDuckPad *self, const GstAudioInfo *info, gint64 start, gint64 end);
/* Returns: the position after its last frame if it has had EOS and holds all, else G_MAXINT64 */
gint64 gst_cltts_duck_pad_get_end (GstClttsDuckPad *self);
/* Copies @count frames from the start of the last fill on, with silence for those that it lacks. */
void gst_cltts_duck_pad_peek (GstClttsDuckPad *self, gdouble *frames, gsize count);
