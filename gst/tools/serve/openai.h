/* The routes of OpenAI's API, and the two that Open WebUI adds. */
#pragma once

#include "gst/tools/serve/server.h"

void cltts_openai_speak (ClttsClient *client, SoupServerMessage *message);
void cltts_openai_list_models (ClttsClient *client, SoupServerMessage *message);
void cltts_openai_list_voices (ClttsClient *client, SoupServerMessage *message);

/* Returns: (transfer full): the JSON of @error */
gchar *cltts_openai_describe_error (const GError *error);
void cltts_openai_reply_error (SoupServerMessage *message, const GError *error);
/* @body: (transfer full) */
void cltts_openai_reply (SoupServerMessage *message, guint status, const gchar *type, gchar *body);
