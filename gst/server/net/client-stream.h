/* Wraps a client's socket in the GIOStream that libsoup reads, to add the limits that libsoup
 * lacks: on a message that comes in many pieces, on reads in a row, and on made-up HTTP methods.
 * Closing the stream leaves the socket open. */
#pragma once

#include "gst/server/net/client.h"

/* Returns: (transfer full) */
GIOStream *cltts_client_stream_new (ClttsClient *client);
/* Call this before the client is closed. Reads then give the end of the stream. */
void cltts_client_stream_detach (GIOStream *stream);
