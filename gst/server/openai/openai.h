/* The routes of OpenAI's API, and those that Open WebUI and Kokoro-FastAPI add to it. */
#pragma once

#include "gst/server/net/http-request.h"

void cltts_openai_speak (ClttsHttpRequest *request);
void cltts_openai_phonemize (ClttsHttpRequest *request);
void cltts_openai_list_models (ClttsHttpRequest *request);
void cltts_openai_list_voices (ClttsHttpRequest *request);

/* Returns: (transfer full): the JSON of @error */
JsonNode *cltts_openai_describe_error (const GError *error);
