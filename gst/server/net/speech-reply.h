/* The reply to an HTTP request for speech. The status waits for the first audio, so that most
 * faults still get a status of their own. After that, each piece of audio is pulled once the piece
 * before it is written. */
#pragma once

#include "gst/server/core/synthesis.h"
#include "gst/server/net/http-request.h"

/* How a route wraps its audio in JSON. Each piece of audio gets an object on a line of its own, and
 * a whole file gets one object. */
typedef struct {
  const gchar *audio_member; /* holds the audio, in Base64; NULL for a dry run */
  /* Gives the object's other members, of which there is at least one. @is_last: the audio has ended
   * Returns: (transfer full) */
  JsonNode *(*describe) (
      ClttsSynthesis *synthesis, const ClttsAudioFormat *format, gboolean is_last);
  /* The objects are server-sent events, and the last event has no audio. */
  gboolean has_events;
} ClttsFraming;

/* Gives a synthesis its whole text. cltts_synthesis_push() is such a function. */
typedef gboolean (*ClttsPushFunc) (ClttsSynthesis *synthesis, gconstpointer text, GError **error);

/* Replies to @request with the speech of what @push makes of @text.
 * @params: its record and its callback are ignored. @framing: (nullable): NULL for bare audio */
void cltts_speech_reply_start (ClttsHttpRequest *request, ClttsPushFunc push, gconstpointer text,
    const ClttsChoice *choice, const ClttsSynthesisParams *params, const ClttsFraming *framing);
