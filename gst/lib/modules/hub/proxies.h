/* The proxy variables of the environment. GIO ignores them under GNOME, in favour of the desktop's
 * own settings, but whoever sets one in a shell means it. */
#pragma once

#include <gio/gio.h>

/* Follows https_proxy, http_proxy, all_proxy and no_proxy, in either case.
 * Returns: (transfer full): the system's own resolver if they name no proxy */
GProxyResolver *cltts_proxies_new_resolver (void);
