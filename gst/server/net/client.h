/* One connection, whatever its protocol: how long it may keep us waiting, how much memory it may
 * hold, and how it is closed. */
#pragma once

#include "gst/server/server.h"

typedef struct {
  ClttsServer *server;
  GSocket *socket;
  gboolean is_busy; /* a drain waits for it, and it is not dropped to make room */
  gsize held_bytes; /* read-only: of its input that is not yet dealt with */

  /*< private >*/
  guint timer;
  gint64 plays_until; /* the monotonic time at which it will have played what it was sent */
  gboolean is_hung_up;
} ClttsClient;

/* Returns: (transfer full) (nullable): NULL if there are too many */
ClttsClient *cltts_client_new (ClttsServer *server, GSocket *socket);
/* Ends our side, and frees @self once the client has ended its own. To close a socket that has
 * unread input would reset it, and destroy the reply that is on its way. */
void cltts_client_close (ClttsClient *self);
/* Its reads and writes then fail, which is how its protocol learns of it. */
void cltts_client_hang_up (ClttsClient *self);
/* Hangs up on the oldest client that has no request under way. Returns: FALSE if there is none */
gboolean cltts_clients_drop_idle (ClttsServer *server);

/* Whether it is the client's turn to send or to read. If that lasts for the
 * server's timeout, it is hung up on. */
void cltts_client_set_awaited (ClttsClient *self, gboolean is_awaited);
/* A client may read no faster than it plays, so the timeout starts only after that. */
void cltts_client_add_playing_time (ClttsClient *self, GTimeSpan duration);
/* If all clients together then hold too much, the one that holds most is hung up on. */
void cltts_client_set_held (ClttsClient *self, gsize bytes);
