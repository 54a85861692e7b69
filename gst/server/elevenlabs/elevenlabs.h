/* The routes of ElevenLabs' API for speech. elevenlabs-socket.c has the two WebSockets. */
#pragma once

#include "gst/server/net/http-request.h"

/* In each of these routes, ClttsHttpRequest.name is the voice's id from the path. */
void cltts_elevenlabs_speak (ClttsHttpRequest *request);
void cltts_elevenlabs_open_socket (ClttsHttpRequest *request);
void cltts_elevenlabs_show_voice (ClttsHttpRequest *request);

void cltts_elevenlabs_list_voices (ClttsHttpRequest *request);
void cltts_elevenlabs_list_models (ClttsHttpRequest *request);

/* Whether @request comes from a client of this API. */
gboolean cltts_elevenlabs_is_caller (const ClttsHttpRequest *request);
/* Returns: (transfer full): the JSON of @error */
JsonNode *cltts_elevenlabs_describe_error (const GError *error);
