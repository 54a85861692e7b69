/* The HTTP side of a server: its routes, and what a request must be to reach one. A connection
 * carries one request. */
#pragma once

#include "gst/server/net/client.h"

/* Returns: (transfer full) */
SoupServer *cltts_http_new (void);
/* @client: (transfer full). @http: the SoupServer */
void cltts_http_accept (ClttsClient *client, gpointer http);
