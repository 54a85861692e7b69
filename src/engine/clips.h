/* An engine's cache of encoded clips. All calls are thread-safe. */
#pragma once

#include "src/engine/engine.h"

/* Returns: (transfer full): mono floats at @rate */
typedef GBytes *(*ClttsClipReadFunc) (
    const gchar *path, guint rate, GCancellable *cancellable, GError **error);

ClttsClips *cltts_clips_new (void);
void cltts_clips_free (ClttsClips *self);

/* Reads, checks and encodes the clip, unless that was done or is under way,
 * and waits for it. Returns: (transfer full): its latents */
GBytes *cltts_clips_get (ClttsEngine *engine, const gchar *path, gboolean is_prompt,
    ClttsClipReadFunc read, GCancellable *cancellable, GError **error);

/* Refuses a clip that is empty, silent or not all numbers, by the device's fold. */
gboolean cltts_clip_check (ClttsDevice *device, GBytes *samples, const gchar *path, GError **error);
