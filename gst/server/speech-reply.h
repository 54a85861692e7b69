/* The reply to an HTTP request for speech. The status waits for the first audio, so that most
 * faults still get one. After that, a piece is pulled when the last is written. */
#pragma once

#include "gst/server/job.h"
#include "gst/server/net/http-request.h"

typedef struct {
  ClttsJob *job;
  const ClttsAudioFormat *format;
  GBytes *audio; /* empty at the end */
  gboolean is_first;
} ClttsPiece;

/* How a route wraps its audio. */
typedef struct {
  const gchar *media_type;
  void (*append) (GString *body, const ClttsPiece *piece);
  /* For a failure after the first piece. Without it, the reply is cut short. */
  void (*append_error) (GString *body, const gchar *json);
} ClttsFraming;

/* Speaks @text. The callback of @params is its own. @framing: (nullable): NULL for bare audio */
void cltts_speech_reply_start (ClttsHttpRequest *request, const gchar *text,
    const ClttsJobParams *params, const ClttsFraming *framing);
/* For a request that is found wrong before that. */
void cltts_speech_reply_refuse (const ClttsHttpRequest *request, const GError *error);
