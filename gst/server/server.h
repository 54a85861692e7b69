/* What a server's protocols share: its limits, its voices and its clients. All
 * of the server runs on the default main context. */
#pragma once

#include "gst/server/catalog.h"
#include "gst/server/error.h"
#include "gst/server/metrics.h"

/* Of an HTTP body, a WebSocket's message or a Wyoming event. */
#define CLTTS_MAX_REQUEST_BYTES ((gsize) 1 << 20)

typedef struct {
  gchar *api_key;          /* nullable */
  GStrv origins;           /* nullable: of other sites' pages that may call us */
  GStrv hosts;             /* nullable: further names that clients may call the server by */
  gboolean is_on_loopback; /* the HTTP port cannot be reached from other machines */
  GStrv settings;          /* nullable: "property=value" for each pipeline */
  gint max_text;           /* characters */
  gint max_requests;
  guint max_clients;
  gint timeout; /* the seconds that a client may keep us waiting */
  ClttsCatalog *catalog;
  ClttsMetrics metrics;
  gboolean is_draining;

  GPtrArray *keepers; /* see keepers.h */
  GQueue clients;     /* ClttsClient, the oldest first */
  gsize held_bytes;   /* of all clients' unfinished input */
  GQueue jobs;        /* ClttsJob, the oldest first, with those that are being stopped */
} ClttsServer;
