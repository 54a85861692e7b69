/* Announces the Wyoming port as _wyoming._tcp, by which Home Assistant discovers the server. The
 * Avahi daemon does the announcing, and is reached over the system's D-Bus. Without that daemon
 * nothing happens, and the announcement is made whenever the daemon starts. */
#pragma once

#include <gio/gio.h>

/* @address: where Wyoming listens. The announcement ends with the process.
 * Returns: the id for g_bus_unwatch_name() */
guint cltts_zeroconf_announce (GInetSocketAddress *address);
