/* One message on its way to speech-dispatcher: a pipeline, and the events that come of it. Each
 * playback sends BEGIN and then one of END, STOP and PAUSE. For the main thread. */
#pragma once

#include <gst/gst.h>

typedef struct _ClttsPlayback ClttsPlayback;

/* @speaker: (transfer floating): a cltts element
 * @ssml: (nullable): with none, it sends nothing, and only keeps the speaker's model loaded */
ClttsPlayback *cltts_playback_new (GstElement *speaker, const gchar *ssml, GError **error);
/* It returns at once, and the pipeline stops on another thread. */
void cltts_playback_free (ClttsPlayback *self);

/* These two do nothing once it has ended. */
void cltts_playback_stop (ClttsPlayback *self);
/* Returns: whether it has paused in its first sentence, and so will resume from its start */
gboolean cltts_playback_pause (ClttsPlayback *self);
