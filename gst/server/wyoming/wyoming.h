/* The Wyoming side of a server, for Home Assistant. */
#pragma once

#include "gst/server/net/client.h"

/* @client: (transfer full) */
void cltts_wyoming_accept (ClttsClient *client);
