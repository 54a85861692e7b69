/* What a server's protocols share: its limits, its voices and its clients. All
 * of the server runs on the default main context. */
#pragma once

#include "gst/tools/serve/catalog.h"
#include "gst/tools/serve/error.h"
#include "gst/tools/serve/metrics.h"

/* Of an HTTP body, or a Wyoming event. */
#define CLTTS_MAX_REQUEST_BYTES ((gsize) 1 << 20)

typedef struct {
  gchar *api_key; /* nullable */
  GStrv settings; /* nullable: "property=value" for each pipeline */
  gint max_text;  /* characters */
  gint max_requests;
  gint timeout; /* the seconds that a client may keep us waiting */
  ClttsCatalog *catalog;
  guint n_kept; /* the first so many of its models stay loaded */
  ClttsMetrics metrics;
  GQueue clients;
  guint n_pipelines; /* with those that are being stopped */
  gboolean is_draining;
} ClttsServer;

typedef struct {
  ClttsServer *server;
  GSocketConnection *connection;
  gboolean is_busy; /* a drain waits for it */
  /*< private >*/
  guint timer;
} ClttsClient;

/* Returns: (transfer full) (nullable): NULL if there are too many */
ClttsClient *cltts_client_new (ClttsServer *server, GSocketConnection *connection);
void cltts_client_free (ClttsClient *self);

GSocket *cltts_client_get_socket (const ClttsClient *self);
/* Whether it is the client's turn to send or to read. If that lasts for the
 * server's timeout, it is hung up on. */
void cltts_client_set_awaited (ClttsClient *self, gboolean is_awaited);
/* Its reads and writes then fail, which is how its protocol learns of it. */
void cltts_client_hang_up (ClttsClient *self);
