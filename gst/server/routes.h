/* The HTTP side of the server: the table of routes, and the checks that a request must pass to
 * reach a route. A connection carries one request. */
#pragma once

#include "gst/server/net/client.h"

/* Returns: (transfer full): for ClttsServer.http */
SoupServer *cltts_routes_new (void);
/* Serves one connection. @client: (transfer full) */
void cltts_routes_accept (ClttsClient *client);
