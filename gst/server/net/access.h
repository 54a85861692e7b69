/* Who may call the server: the API key, and the pages of which sites. */
#pragma once

#include "gst/server/net/http-request.h"

/* @given: (nullable): the key, alone or after "Bearer " */
gboolean cltts_access_check_key (const ClttsServer *server, const gchar *given, GError **error);
/* Returns: (transfer none) (nullable): the key in the headers of @request */
const gchar *cltts_access_find_key (const ClttsHttpRequest *request);

/* Sets the headers that let a page of an allowed origin read the reply, or ask if it may call.
 * Returns: whether @request is from such a page */
gboolean cltts_access_share (const ClttsHttpRequest *request);
/* For a request that starts work. Any page that the user visits could otherwise keep a server on
 * loopback busy. */
gboolean cltts_access_check_site (
    const ClttsHttpRequest *request, gboolean is_socket, GError **error);
