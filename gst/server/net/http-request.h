/* An HTTP request as a route gets it, and the short replies. */
#pragma once

#include "gst/server/net/client.h"

#define CLTTS_JSON "application/json"

/* Each API has a shape of its own for errors. Returns: (transfer full): JSON */
typedef gchar *(*ClttsDescribeError) (const GError *error);

/* Its message owns it. */
typedef struct {
  SoupServerMessage *message;
  ClttsClient *client; /* NULL once a WebSocket has taken it over */
  GIOStream *stream;   /* the client's */
  ClttsDescribeError describe_error;
  gchar *name;       /* the part of the path that the route leaves open; nullable */
  GHashTable *query; /* nullable */
  gboolean has_key;  /* or needs none; only a WebSocket's route is called without */
} ClttsHttpRequest;

/* Returns: (transfer none) */
const gchar *cltts_http_request_get_parameter (
    const ClttsHttpRequest *self, const gchar *name, const gchar *fallback);
/* Returns: (transfer none) (nullable) */
const gchar *cltts_http_request_get_header (const ClttsHttpRequest *self, const gchar *name);
void cltts_http_request_set_header (
    const ClttsHttpRequest *self, const gchar *name, const gchar *value);

/* @body: (transfer full) */
void cltts_http_request_reply (
    const ClttsHttpRequest *self, guint status, const gchar *type, gchar *body);
void cltts_http_request_reply_error (const ClttsHttpRequest *self, const GError *error);
/* libsoup answers only after the whole body, which may never end. So this writes past it, and
 * leaves it to read and drop whatever still comes. */
void cltts_http_request_refuse_at_once (const ClttsHttpRequest *self, const GError *error);
