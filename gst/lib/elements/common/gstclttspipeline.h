/* What an element needs to know of the pipeline and the program that it runs in. */
#pragma once

#include <gst/gst.h>

/* Returns: (transfer full): the outermost bin around @element, or else @element */
GstObject *gst_cltts_dup_pipeline (GstElement *element);

/* Whether what @srcpad pushes reaches an encoder or a muxer, also through tees and bins. */
gboolean gst_cltts_pad_feeds_encoder (GstPad *srcpad);
gboolean gst_cltts_pad_feeds_wavenc (GstPad *srcpad);
/* In 1.22, playbin3 has an identity element that refuses all instant rate changes. This lets those
 * through to @srcpad, if that element is linked by now. */
void gst_cltts_pad_admit_rate_changes (GstPad *srcpad);

/* Before 1.28, gst-launch-1.0 never quits after an error that comes before its main loop runs.
 * Returns: how long after its start a streaming thread should keep an error back; mostly 0 */
GTimeSpan gst_cltts_get_launch_grace (void);
