/* A client's socket as the stream that libsoup gets. It counts what libsoup reads as held by the
 * client, since libsoup itself has no limit on a message that comes in pieces. To close the stream
 * leaves the socket open. */
#pragma once

#include "gst/server/net/client.h"

/* Returns: (transfer full) */
GIOStream *cltts_client_stream_new (ClttsClient *client);
/* To be called before the client is closed. Reads then give the end of the stream. */
void cltts_client_stream_detach (GIOStream *stream);
