/* A user's pronunciations. Each line of the file has a word or phrase, then "=" or a tab, and then
 * either a respelling or IPA between slashes. */
#pragma once

#include "src/text/core/notes.h"
#include "src/text/core/text.h"

typedef struct _ClttsLexicon ClttsLexicon;

/* Loads the file. The process shares one copy of it while it is unchanged. Thread-safe. */
ClttsLexicon *cltts_lexicon_acquire (const gchar *path, GError **error);
void cltts_lexicon_release (ClttsLexicon *self);

/* Applies the respellings to @sentence, and adds the IPA entries to @pronunciations. Text that
 * already has a pronunciation is left alone. */
void cltts_lexicon_apply (const ClttsLexicon *self, ClttsText *sentence, GArray *pronunciations);

/* @utf8: a whole text
 * Returns: (transfer container) (element-type utf8): the entries that match nowhere in it, sorted
 */
GPtrArray *cltts_lexicon_list_unused (const ClttsLexicon *self, const gchar *utf8);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsLexicon, cltts_lexicon_release)
