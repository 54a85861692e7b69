/* The state that all of a server's protocols share. The whole server runs on the default main
 * context, so none of this state needs a lock.
 *
 * Includes point down this list:
 *
 *   serve.c, routes.c                  the command, and the table of HTTP routes
 *   openai/, elevenlabs/, wyoming/     one protocol each
 *   net/                               connections, HTTP requests and replies, access
 *   core/                              models, voices and syntheses; knows no protocol's messages
 */
#pragma once

#include "gst/server/core/choice.h"
#include "gst/server/core/downloads.h"
#include "gst/server/core/error.h"
#include "gst/server/core/metrics.h"
#include "gst/server/core/models.h"
#include "gst/server/core/record.h"

/* The limit for an HTTP body, a WebSocket's message and a Wyoming event. */
#define CLTTS_MAX_REQUEST_BYTES ((gsize) 1 << 20)

typedef struct {
  /* Who may call. See net/access.h. */
  gchar *api_key;          /* nullable */
  GStrv origins;           /* nullable: the other sites whose pages may call the server */
  GStrv hosts;             /* nullable: further names that clients may call the server by */
  gboolean is_on_loopback; /* the HTTP port cannot be reached from other machines */

  /* Limits */
  gint max_text; /* in characters */
  gint max_requests;
  guint max_clients;
  gint timeout;     /* the seconds that a client may keep the server waiting */
  gdouble max_wait; /* the seconds that a listener may wait for room on a device */

  /* The settings that a synthesis starts from: the usual ones, and those with low latency. */
  GstClttsSettings *settings, *stream_settings;
  SoupServer *http; /* has the routes, and listens on no port itself */
  ClttsModels *models;
  ClttsChoice fallback;      /* for a listener who has found no room; it may have no model */
  ClttsDownloads *downloads; /* nullable */
  ClttsMetrics metrics;
  gboolean is_draining; /* a signal has come, and the last requests are finishing */

  GQueue clients;    /* ClttsClient, the oldest first */
  gsize held_bytes;  /* the unfinished input of all clients */
  GQueue syntheses;  /* ClttsSynthesis, the oldest first, including those that are being stopped */
  guint retry_timer; /* runs while a synthesis waits for room */
} ClttsServer;
