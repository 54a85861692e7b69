/* A port that accepts clients. GSocketService is not used, since it spins when the process is out
 * of file descriptors. */
#pragma once

#include "gst/server/net/client.h"

typedef struct _ClttsListener ClttsListener;

/* @client: (transfer full) */
typedef void (*ClttsAcceptFunc) (ClttsClient *client);

/* @func is called from the default main context. */
ClttsListener *cltts_listener_new (
    ClttsServer *server, GSocketAddress *address, ClttsAcceptFunc func, GError **error);
void cltts_listener_free (ClttsListener *self);

/* Returns: (transfer full) */
GSocketAddress *cltts_listener_get_address (const ClttsListener *self);
