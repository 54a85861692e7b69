/* The HTTP side of a server. A connection carries one request. */
#pragma once

#include "gst/tools/serve/server.h"

/* @client: (transfer full) */
void cltts_http_accept (SoupServer *http, ClttsClient *client);
/* Returns: (transfer full) */
SoupServer *cltts_http_new (void);
