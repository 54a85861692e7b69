/* The byte-pair encoding of a tokenizer.json, in Llama's manner, with VoxCPM's
 * split of Chinese words. It does not change once read.
 *
 * It adds no special tokens, and their spellings in a text are plain text. */
#pragma once

#include <glib.h>

typedef struct _ClttsTokenizer ClttsTokenizer;

/* Every id must be below @n_ids. */
ClttsTokenizer *cltts_tokenizer_load (const gchar *path, guint n_ids, GError **error);
void cltts_tokenizer_free (ClttsTokenizer *self);

/* Returns: (transfer full) (element-type guint) */
GArray *cltts_tokenizer_encode (const ClttsTokenizer *self, const gchar *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsTokenizer, cltts_tokenizer_free)
