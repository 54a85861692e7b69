/* Why a request was not served, and what its client may learn of that. */
#pragma once

#include <libsoup/soup.h>

#include "opencl/base/error.h"

/* The domain of errors that are written for clients. The code is an HTTP status, whatever the
 * protocol. An error of any other domain is the server's own fault, and only the log has its text,
 * which may name the server's files. */
#define CLTTS_SERVE_ERROR (cltts_serve_error_quark ())

#define CLTTS_STATUS_BUSY 429
/* nginx's status for a client that left. */
#define CLTTS_STATUS_GONE 499

/* Sets @error (nullable), unless it is set already.
 * @member: (nullable): a static string. It names the part of the request that is at fault: a member
 * of its JSON, a property of the element such as "voice-id", or "text".
 * Returns: FALSE */
#define cltts_refuse_member(error, status, member, ...) \
  cltts_error_set (error, CLTTS_HERE, CLTTS_SERVE_ERROR, status, member, __VA_ARGS__)
#define cltts_refuse(error, status, ...) cltts_refuse_member (error, status, NULL, __VA_ARGS__)
/* The same, with the status 400. */
#define cltts_refuse_value(error, ...) \
  cltts_refuse_member (error, SOUP_STATUS_BAD_REQUEST, __VA_ARGS__)

/* Sets @error from the library's @cause: to a refusal if the request is at fault, and otherwise to
 * a copy of @cause. Returns: FALSE */
gboolean cltts_refuse_for_cause (GError **error, const GError *cause);

guint cltts_get_status (const GError *error);
/* Returns: (nullable) */
const gchar *cltts_get_member_at_fault (const GError *error);
/* Returns: (transfer none): the only text of @error that a client may get */
const gchar *cltts_get_public_message (const GError *error);
