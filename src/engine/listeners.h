/* Who listens to each device, who may join them, and whose work has to stand back for them. All the
 * batches of a device count together, since they take turns on it.
 *
 * A *listener* is a stream that someone plays live, for the length of one turn. The listener is a
 * *newcomer* until its first audio, and is *sounding* after that. All other streams are *offline*.
 * A device's *load* is the sum of its listeners' costs (speed.h). Its *slack* is how long it could
 * do other work before a sounding listener would have to run dry.
 *
 * Work is *deferred* while the slack is too small for it. Deferred work still runs if the device
 * has nothing else to do, so no rule here can leave the device idle.
 *
 * Only batch.c calls these functions, with cltts_schedule_lock held. */
#pragma once

#include "src/engine/schedule-private.h"

/* Whether one more listener at @speed would leave all the others their audio in time. The first
 * listener of a device is always taken.
 * @heeds_slack: FALSE to go only by the load, which changes more slowly */
gboolean cltts_listeners_have_room (
    const ClttsSpeed *speed, gdouble max_load, gboolean heeds_slack, gint64 now);
gdouble cltts_listeners_get_load (const ClttsSpeed *speed, gint64 now);

/* Makes @stream a listener, whether there is room or not. Without room, its work is deferred. */
void cltts_listeners_add (ClttsStream *stream, ClttsSpeed *speed, gint64 now);
/* Drops all references to a @speed that is about to be freed. */
void cltts_listeners_forget (const ClttsSpeed *speed);

/* Sets is_deferred in each listener of the device of @speed.
 * @offline_is_owed: the batch's offline streams have had less than their least share
 * Returns: whether the work of those offline streams is deferred */
gboolean cltts_listeners_defer (const ClttsSpeed *speed, gboolean offline_is_owed, gint64 now);
