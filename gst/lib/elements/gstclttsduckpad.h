/* A sink pad of clttsduck. The pad converts its buffers to doubles at the output's rate, and lines
 * them up by their running times. A position counts frames at that rate from running time 0. Call
 * these functions only on the aggregator's thread. */
#pragma once

#include <gst/audio/audio.h>
#include <gst/base/gstaggregator.h>

#define GST_TYPE_CLTTS_DUCK_PAD (gst_cltts_duck_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsDuckPad, gst_cltts_duck_pad, GST, CLTTS_DUCK_PAD, GstAggregatorPad)

/* Makes the pad play late audio late, in place of dropping it. The next silence is cut short. */
void gst_cltts_duck_pad_keep_late_audio (GstClttsDuckPad *self);
gboolean gst_cltts_duck_pad_set_caps (GstClttsDuckPad *self, GstCaps *caps);
/* Returns: (transfer none) (nullable): the format of the pad's buffers */
const GstAudioInfo *gst_cltts_duck_pad_get_info (GstClttsDuckPad *self);
/* Forgets the format and all audio. */
void gst_cltts_duck_pad_reset (GstClttsDuckPad *self);

typedef enum {
  GST_CLTTS_FILL_DONE,    /* the pad has all the frames that were asked for */
  GST_CLTTS_FILL_WAITING, /* the pad needs another buffer */
  GST_CLTTS_FILL_FAILED,  /* the audio cannot be converted */
} GstClttsFill;

/* Takes buffers until the pad has the frames from @start, which is the output's position, up to
 * @end.
 * @info: the format to convert to, with doubles. It stays the same until a reset.
 * @speed: the rate of the output's segment. At 2, a second of running time has twice the frames,
 * and a voice that was made for the normal rate is stretched to twice its length. */
GstClttsFill gst_cltts_duck_pad_fill (
    GstClttsDuckPad *self, const GstAudioInfo *info, gdouble speed, gint64 start, gint64 end);
/* Returns: the position after the last frame once EOS is reached, else G_MAXINT64 */
gint64 gst_cltts_duck_pad_get_end (GstClttsDuckPad *self);
/* Copies @count frames from the @start of the last fill on. Missing frames are silent. */
void gst_cltts_duck_pad_peek (GstClttsDuckPad *self, gdouble *frames, gsize count);
