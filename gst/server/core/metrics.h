/* What a server counts, for Prometheus. No label comes from a request. */
#pragma once

#include <glib.h>

#define CLTTS_LATENCY_BUCKETS 10

typedef enum { CLTTS_HTTP, CLTTS_WYOMING, CLTTS_WEBSOCKET, CLTTS_N_PROTOCOLS } ClttsProtocol;

typedef struct {
  guint64 requests[CLTTS_N_PROTOCOLS][600]; /* for speech, by status */
  guint active;
  guint64 characters;
  guint64 underruns, waits, refusals, fallbacks;
  gdouble audio_seconds;
  guint64 first_audio[CLTTS_LATENCY_BUCKETS];
  gdouble first_audio_seconds;
} ClttsMetrics;

void cltts_metrics_add_first_audio (ClttsMetrics *self, GTimeSpan wait);
/* Returns: (transfer full): these metrics and the engines' counters, in Prometheus' text format
 * @devices: (element-type guint): the indexes of the server's devices. @loads: one for each */
gchar *cltts_metrics_describe (
    const ClttsMetrics *self, const GArray *devices, const gdouble *loads);
