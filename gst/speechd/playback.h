/* Speaks one message, and sends its audio and its events to speech-dispatcher. A playback sends
 * BEGIN, and later exactly one of END, STOP and PAUSE. For the main thread. */
#pragma once

#include <gst/cltts/cltts.h>

typedef struct _ClttsPlayback ClttsPlayback;

/* Starts to speak @ssml. The audio is sent from the default main context. */
ClttsPlayback *cltts_playback_new (GstClttsSettings *settings, const gchar *ssml, GError **error);
/* Returns at once; the speech is stopped on another thread. */
void cltts_playback_free (ClttsPlayback *self);

/* Sends STOP, unless the playback has already ended. */
void cltts_playback_stop (ClttsPlayback *self);
/* Sends PAUSE, unless the playback has already ended.
 * Returns: whether the pause came in the first sentence. The dispatcher will then resume the
 * message from its start. */
gboolean cltts_playback_pause (ClttsPlayback *self);
