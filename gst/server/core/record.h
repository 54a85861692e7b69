/* What the log and the metrics say about one request. Each request gets one line:
 *
 *   id=7f3a9c01d2e4b658 route=/v1/audio/speech status=200 voice=kokoro#af_heart device=0
 *   characters=52 wait_ms=0 first_audio_ms=143 audio_ms=3475
 *
 * A record never holds a request's text or key. */
#pragma once

#include "gst/server/core/metrics.h"

#define CLTTS_MAX_REQUEST_ID 128

typedef struct {
  gchar id[CLTTS_MAX_REQUEST_ID + sizeof (".4294967295")];
  const gchar *route; /* static; NULL before the request's start and after its end */
  ClttsMetrics *metrics;
  ClttsProtocol protocol;
  gboolean asks_for_speech; /* only such requests are counted; TRUE at the start */
  gboolean is_routine;      /* a monitor's request, which is logged only if it is refused */

  /* A synthesis sets these. The times are monotonic, and 0 for what has not happened. */
  gchar *voice; /* nullable */
  gint device;  /* an index of `cltts devices`, or -1 */
  guint64 characters, unspoken_characters;
  gint64 first_text, speech_start, first_audio;
  GTimeSpan audio;
  guint underruns;
  gboolean is_fallback; /* the voice is the server's fallback, in the place of the one asked for */
} ClttsRecord;

/* @id: (nullable): the client's own id. One that is missing, too long or not plain is replaced by a
 * random id. */
void cltts_record_begin (ClttsRecord *self, ClttsMetrics *metrics, ClttsProtocol protocol,
    const gchar *route, const gchar *id);
/* @voice: (nullable) */
void cltts_record_set_voice (ClttsRecord *self, const gchar *model, const gchar *voice);
/* Logs and counts the request, unless it has ended already. Free its synthesis first.
 * @error: (nullable): is logged too if it is the server's own fault */
void cltts_record_end (ClttsRecord *self, guint status, const GError *error);
