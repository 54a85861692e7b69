/* Writes captions of the text as it was written, from a session's sentences. */
#pragma once

#include <gst/cltts/cltts.h>

#include "gst/lib/jobs/outputs.h"

typedef struct _ClttsCaptions ClttsCaptions;

/* Adds each of @paths (nullable) to @outputs, as SRT, WebVTT or JSON by its extension.
 * @stamps_words: whether WebVTT gives each word's time, as JSON always does
 * @cancellable: (nullable): ends a wait for a pipe's reader; must outlive the result */
ClttsCaptions *cltts_captions_open (const gchar *const *paths, gboolean stamps_words,
    ClttsOutputs *outputs, GCancellable *cancellable, GError **error);
void cltts_captions_free (ClttsCaptions *self);

/* @spoken: a sentence that has ended. @speaker: (nullable): interned; NULL for the narrator */
void cltts_captions_add (ClttsCaptions *self, const GstClttsSentence *spoken, const gchar *speaker);
/* Writes the ends of the files, and reports the first failure of any write. */
gboolean cltts_captions_finish (ClttsCaptions *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsCaptions, cltts_captions_free)
