/* Keeps a live element's output in step with the pipeline's clock. With a latency of 200 ms, the
 * buffer with the timestamp 1.00 s is played at 1.20 s, and is due to be pushed at 1.17 s, which
 * leaves a fixed margin. Times are running times. All calls are thread-safe. */
#pragma once

#include <gst/gst.h>

/* The length of a live buffer. A sink holds two, which an interruption cannot take back. */
#define GST_CLTTS_LIVE_BLOCK (10 * GST_MSECOND)

typedef struct _GstClttsPacer GstClttsPacer;

/* @element: (transfer none): outlives the pacer */
GstClttsPacer *gst_cltts_pacer_new (GstElement *element);
void gst_cltts_pacer_free (GstClttsPacer *self);
/* Call when the element starts. */
void gst_cltts_pacer_reset (GstClttsPacer *self);

/* Asks upstream whether it is live, and adds @own to its latency if so.
 * Returns: the minimum latency at our output */
GstClockTime gst_cltts_pacer_update (GstClttsPacer *self, GstPad *sinkpad, GstClockTime own);
/* Call once downstream has queried the latency, since a mixer then drops buffers that come later.
 */
void gst_cltts_pacer_heed_deadline (GstClttsPacer *self);
/* The pipeline's latency, from a LATENCY event. */
void gst_cltts_pacer_set_sink_latency (GstClttsPacer *self, GstClockTime latency);
void gst_cltts_pacer_set_playing (GstClttsPacer *self, gboolean playing);
void gst_cltts_pacer_set_flushing (GstClttsPacer *self, gboolean flushing);

gboolean gst_cltts_pacer_is_live (GstClttsPacer *self);

/* Both waits return FALSE when the element is flushing. */
gboolean gst_cltts_pacer_wait_for_playing (GstClttsPacer *self);
/* Waits until the buffer that starts at @time is due. */
gboolean gst_cltts_pacer_wait (GstClttsPacer *self, GstClockTime time);

/* Call right before pushing the buffer with the timestamp @time. Checks whether the thread was held
 * up so long that a mixer may drop the buffer.
 * Returns: the timestamp up to which silence should be pushed in place of speech, or 0 */
GstClockTime gst_cltts_pacer_begin_push (GstClttsPacer *self, GstClockTime time);
/* Call right after each push. */
void gst_cltts_pacer_end_push (GstClttsPacer *self);

/* Returns: the time at which the element was added to a running pipeline, or else 0 */
GstClockTime gst_cltts_pacer_get_start (GstClttsPacer *self);
/* Returns: the earliest timestamp that a buffer can have and still be heard */
GstClockTime gst_cltts_pacer_get_missed (GstClttsPacer *self);
/* Returns: the running time, or GST_CLOCK_TIME_NONE unless the element is playing to a clock */
GstClockTime gst_cltts_pacer_get_time (GstClttsPacer *self);
