/* Llama-style byte-pair encoding from a tokenizer.json. As VoxCPM needs, Chinese words are split
 * into single characters. A loaded tokenizer never changes.
 *
 * No special tokens are added, and a text that spells one, such as "<s>", is plain text. */
#pragma once

#include <glib.h>

typedef struct _ClttsTokenizer ClttsTokenizer;

/* Every id must be below @n_ids. */
ClttsTokenizer *cltts_tokenizer_load (const gchar *path, guint n_ids, GError **error);
void cltts_tokenizer_free (ClttsTokenizer *self);

/* Returns: (transfer full) (element-type guint) */
GArray *cltts_tokenizer_encode (const ClttsTokenizer *self, const gchar *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsTokenizer, cltts_tokenizer_free)
