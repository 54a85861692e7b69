/* Captions of the text as it was written, from the messages of cltts. */
#pragma once

#include <gst/gst.h>

typedef struct _ClttsCaptions ClttsCaptions;

/* SRT or WebVTT, by the extension. It checks that @path can be written, and writes nothing yet. */
ClttsCaptions *cltts_captions_new (const gchar *path, GError **error);
void cltts_captions_free (ClttsCaptions *self);

/* Takes any element message. */
void cltts_captions_add (ClttsCaptions *self, const GstStructure *message);
/* Writes the file. A sentence that is under way is captioned up to @end. */
gboolean cltts_captions_save (ClttsCaptions *self, GstClockTime end, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsCaptions, cltts_captions_free)
