/* A user's pronunciations. Each line of the file gives a word or phrase, "=" or
 * a tab, and another spelling or IPA between slashes. */
#pragma once

#include "src/text/core/notes.h"
#include "src/text/core/text.h"

typedef struct _ClttsLexicon ClttsLexicon;

ClttsLexicon *cltts_lexicon_load (const gchar *path, GError **error);
void cltts_lexicon_free (ClttsLexicon *self);

/* The same, for one that the whole process shares while its file is unchanged. Thread-safe. */
ClttsLexicon *cltts_lexicon_acquire (const gchar *path, GError **error);
void cltts_lexicon_release (ClttsLexicon *self);

/* Respells @sentence, and adds the IPA for it to @pronunciations. What those
 * cover already is left alone. */
void cltts_lexicon_apply (const ClttsLexicon *self, ClttsText *sentence, GArray *pronunciations);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsLexicon, cltts_lexicon_free)
