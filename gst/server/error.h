/* Why a request was not served. */
#pragma once

#include <libsoup/soup.h>

/* The code is an HTTP status, whatever the protocol. */
#define CLTTS_SERVE_ERROR (g_quark_from_static_string ("cltts-serve-error"))
#define CLTTS_STATUS_BUSY 429
/* nginx's status for a client that left. */
#define CLTTS_STATUS_GONE 499

/* Returns: FALSE */
#define cltts_refuse(error, status, ...) \
  (g_set_error (error, CLTTS_SERVE_ERROR, status, __VA_ARGS__), FALSE)

static inline guint
cltts_get_status (const GError *error)
{
  return error->domain == CLTTS_SERVE_ERROR ? error->code : SOUP_STATUS_INTERNAL_SERVER_ERROR;
}
