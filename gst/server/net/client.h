/* One connection, whatever its protocol: how long its client may keep the server waiting, how much
 * memory the client's input may take, and how the connection is closed. */
#pragma once

#include "gst/server/core/server.h"

typedef struct {
  ClttsServer *server;
  GSocket *socket;
  gboolean
      is_busy; /* a request is under way: a drain waits for the client, and no limit drops it */
  gsize held_bytes; /* read-only: the client's input that the server has not dealt with yet */

  /*< private >*/
  guint timer;
  gint64 plays_until; /* the monotonic time at which the client will have played all its audio */
  gboolean is_hung_up;
} ClttsClient;

/* Returns: (transfer full) (nullable): NULL if the server has too many busy clients */
ClttsClient *cltts_client_new (ClttsServer *server, GSocket *socket);
/* Ends the server's side of the connection, and frees @self once the client has ended its side. The
 * wait is needed since closing a socket with unread input resets the connection, which can destroy
 * the reply that is on its way. */
void cltts_client_close (ClttsClient *self);
/* Breaks the connection off. The protocol's code learns of that from its next read or write, and
 * then calls cltts_client_close(). */
void cltts_client_hang_up (ClttsClient *self);
/* Hangs up on the oldest client that is not busy. Returns: FALSE if all clients are busy */
gboolean cltts_clients_drop_idle (ClttsServer *server);

/* Says whether the server is waiting for the client to send or to read. A client that is awaited
 * for the server's timeout is hung up on. */
void cltts_client_set_awaited (ClttsClient *self, gboolean is_awaited);
/* Puts the timeout off by the @duration of audio that was sent, since a client may read no faster
 * than it plays. */
void cltts_client_add_playing_time (ClttsClient *self, GTimeSpan duration);
/* Sets held_bytes. If all clients together then hold too much, the client that holds most is hung
 * up on. */
void cltts_client_set_held (ClttsClient *self, gsize bytes);
