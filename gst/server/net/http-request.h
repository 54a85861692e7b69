/* An HTTP request as a route gets it, and the short replies. */
#pragma once

#include "gst/server/net/client.h"
#include "src/formats/json-writer.h"

#define CLTTS_JSON "application/json"

/* Each API has a shape of its own for errors. Returns: (transfer full) */
typedef JsonNode *(*ClttsDescribeError) (const GError *error);

/* What tells apart the routes that share a handler. */
typedef enum {
  CLTTS_ROUTE_WHOLE = 1 << 0,    /* the reply is a whole file */
  CLTTS_ROUTE_TIMED = 1 << 1,    /* the reply has the times of words or characters */
  CLTTS_ROUTE_CONTEXTS = 1 << 2, /* the WebSocket carries several texts */
  CLTTS_ROUTE_ROUTINE = 1 << 3,  /* monitors call the route all the time */
  CLTTS_ROUTE_DIALOGUE = 1 << 4, /* each line of the text names its own voice */
} ClttsRouteFlags;

/* The SoupServerMessage owns this structure. */
typedef struct {
  SoupServerMessage *message;
  ClttsClient *client; /* NULL once a WebSocket has taken it over */
  GIOStream *stream;   /* the client's */
  ClttsRecord record;
  ClttsDescribeError describe_error;
  ClttsRouteFlags flags;
  gchar *name;       /* the voice in the path, if the route has one; else the path */
  GHashTable *query; /* nullable */
  gboolean has_key;  /* the key is right or not needed; only a WebSocket's route may see FALSE */
} ClttsHttpRequest;

/* Returns: (transfer none) */
const gchar *cltts_http_request_get_parameter (
    const ClttsHttpRequest *self, const gchar *name, const gchar *fallback);
/* Returns: (transfer none) (nullable) */
const gchar *cltts_http_request_get_header (const ClttsHttpRequest *self, const gchar *name);
void cltts_http_request_set_header (
    const ClttsHttpRequest *self, const gchar *name, const gchar *value);

/* Each reply also ends the request's record. @body: (transfer full) */
void cltts_http_request_reply (
    ClttsHttpRequest *self, guint status, const gchar *type, gchar *body);
/* Replies with the status 200. @json: (transfer full) */
void cltts_http_request_reply_json (ClttsHttpRequest *self, JsonNode *json);
void cltts_http_request_reply_error (ClttsHttpRequest *self, const GError *error);
/* Replies before the body has arrived. libsoup would wait for the whole body, which may never end,
 * so this call writes to the socket itself, and leaves libsoup to drop whatever still comes. */
void cltts_http_request_refuse_at_once (ClttsHttpRequest *self, const GError *error);
