/* When and where a synthesis starts.
 *
 * Each one waits for its model, and is subject to --max-requests. One that may be played live also
 * waits until a device can keep up with it, which the engine decides (src/engine/listeners.h).
 * After --max-wait it gets the fallback voice, or is refused. */
#pragma once

#include "gst/server/core/synthesis.h"

/* Whether the text of @synthesis is streamed, all of it so far is spoken, and more may come. */
gboolean cltts_admission_is_idle (const ClttsSynthesis *synthesis);
/* Whether the server has fewer than --max-requests under way. */
gboolean cltts_admission_has_place (const ClttsServer *server);
/* Refuses a new request that is over a limit.
 * @is_streamed: its text comes in pieces, over @protocol */
gboolean cltts_admission_check_limits (
    const ClttsServer *server, gboolean is_streamed, ClttsProtocol protocol, GError **error);
/* Starts each synthesis that has been waiting and now may start. @data: a ClttsServer */
void cltts_admission_start_waiting (gpointer data);

/* Whether the load of some device allows another listener, of the default or the fallback voice. */
gboolean cltts_admission_has_room (ClttsServer *server);
/* Returns: the share of a device's time that its listeners need. @index: of `cltts devices` */
gdouble cltts_admission_get_load (const ClttsServer *server, guint index);
