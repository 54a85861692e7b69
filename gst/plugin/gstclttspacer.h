/* The clock of an element behind a live source: when audio is due, and when it
 * is too late. Times are running times. All calls are thread-safe. */
#pragma once

#include <gst/gst.h>

typedef struct _GstClttsPacer GstClttsPacer;

/* @element: (transfer none): outlives the pacer */
GstClttsPacer *gst_cltts_pacer_new (GstElement *element);
void gst_cltts_pacer_free (GstClttsPacer *self);

/* Asks upstream whether it is live, and adds @own to its latency if so.
 * Returns: the minimum latency at our output */
GstClockTime gst_cltts_pacer_update (GstClttsPacer *self, GstPad *sinkpad, GstClockTime own);
/* The pipeline's, from a LATENCY event. */
void gst_cltts_pacer_set_sink_latency (GstClttsPacer *self, GstClockTime latency);
void gst_cltts_pacer_set_playing (GstClttsPacer *self, gboolean playing);
void gst_cltts_pacer_set_flushing (GstClttsPacer *self, gboolean flushing);

gboolean gst_cltts_pacer_is_live (GstClttsPacer *self);

/* These return FALSE when flushing. */
gboolean gst_cltts_pacer_wait_for_playing (GstClttsPacer *self);
/* Waits until the audio before @time is due. @overslept: by how much it woke late */
gboolean gst_cltts_pacer_wait (GstClttsPacer *self, GstClockTime time, GstClockTime *overslept);

/* The time before which audio would now come too late to be heard.
 * @is_strict: (out) (optional): whether anything downstream heeds the clock */
GstClockTime gst_cltts_pacer_get_missed (GstClttsPacer *self, gboolean *is_strict);
