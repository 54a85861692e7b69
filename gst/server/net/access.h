/* Who may call the server: the API key, the names of the host, and the pages of other sites. */
#pragma once

#include "gst/server/net/http-request.h"

/* @given: (nullable): the key, alone or after "Bearer " */
gboolean cltts_access_check_key (const ClttsServer *server, const gchar *given, GError **error);
/* Returns: (transfer none) (nullable): the key in the headers of @request */
const gchar *cltts_access_find_key (const ClttsHttpRequest *request);

/* Sets the headers that let a page of an allowed origin read the reply, or pass its preflight.
 * Returns: whether @request is from such a page */
gboolean cltts_access_share (const ClttsHttpRequest *request);
/* Refuses a Host header that the server does not know as its own name, unless there is an API key.
 *
 * This stops DNS rebinding: a page of evil.example points that name at the server's address, and
 * the browser then lets the page call the server as if both were one site. */
gboolean cltts_access_check_host (const ClttsHttpRequest *request, GError **error);
/* Refuses a page of another site, unless --allow-origin names that site. Call this for requests
 * that start work, since any page that the user visits could otherwise keep the server busy. */
gboolean cltts_access_check_site (const ClttsHttpRequest *request, GError **error);
