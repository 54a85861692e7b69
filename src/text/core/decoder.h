/* An incremental decoder from bytes to characters with their offsets. The input may be split
 * anywhere, even inside a character. */
#pragma once

#include "src/text/core/text.h"

typedef struct _ClttsDecoder ClttsDecoder;

/* @encoding: any name that GLib's converter knows */
ClttsDecoder *cltts_decoder_new (const gchar *encoding, GError **error);
void cltts_decoder_free (ClttsDecoder *self);

/* Appends to @text the characters that @data completes, up to any error. */
gboolean cltts_decoder_push (
    ClttsDecoder *self, const guint8 *data, gsize size, ClttsText *text, GError **error);
/* Returns: the offset that the next character will get */
guint64 cltts_decoder_get_offset (const ClttsDecoder *self);
/* Fails if the input ended inside a character, and drops the incomplete bytes. */
gboolean cltts_decoder_finish (ClttsDecoder *self, GError **error);

/* Decodes a whole text, and converts all line ends to line feeds.
 * Returns: (transfer full): UTF-8 */
gchar *cltts_decode_text (GBytes *bytes, const gchar *encoding, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsDecoder, cltts_decoder_free)
