/* Captions of the text as it was written, from the messages of cltts. */
#pragma once

#include <gst/gst.h>

#include "gst/lib/jobs/outputs.h"

typedef struct _ClttsCaptions ClttsCaptions;

/* Each of @paths (nullable) is SRT, WebVTT or JSON by its extension, and is added to
 * @outputs. @stamps_words: whether WebVTT gives each word's time, as JSON always does */
ClttsCaptions *cltts_captions_open (GStrv paths, gboolean stamps_words, ClttsOutputs *outputs,
    GCancellable *cancellable, GError **error);
void cltts_captions_free (ClttsCaptions *self);

/* Takes any element message. */
void cltts_captions_add (ClttsCaptions *self, const GstStructure *message);
/* A sentence that is under way is captioned up to @end. */
gboolean cltts_captions_finish (ClttsCaptions *self, GstClockTime end, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsCaptions, cltts_captions_free)
