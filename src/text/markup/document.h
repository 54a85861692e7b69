/* One text, from bytes to sentences: a file, a stream of tokens, a message or a
 * cue. Nothing depends on how the bytes are cut. For one thread. */
#pragma once

#include "src/text/markup/dialect.h"
#include "src/text/markup/passage.h"

typedef enum { CLTTS_FORMAT_PLAIN, CLTTS_FORMAT_PANGO, CLTTS_FORMAT_SSML } ClttsFormat;

typedef struct {
  ClttsFormat format;
  const gchar *encoding;
  gboolean is_cue;
  const ClttsTextOptions *options; /* outlives the document */
  ClttsSentenceFunc func;
  ClttsMalformedFunc on_malformed; /* nullable */
  gpointer user_data;
  /* These two are nullable; see ClttsComposerParams. */
  ClttsLanguageFunc find_language;
  ClttsGuesser *guesser;
} ClttsDocumentParams;

typedef struct _ClttsDocument ClttsDocument;

ClttsDocument *cltts_document_new (const ClttsDocumentParams *params, GError **error);
void cltts_document_free (ClttsDocument *self);

/* Emits the sentences that @data completes, up to any error. */
gboolean cltts_document_push (ClttsDocument *self, const guint8 *data, gsize size, GError **error);
/* The same for text that a document reader has parsed. The document's encoding must be UTF-8. */
gboolean cltts_document_push_parsed (
    ClttsDocument *self, const ClttsParsedText *parsed, GError **error);
/* The characters so far. */
guint64 cltts_document_get_offset (const ClttsDocument *self);
gboolean cltts_document_is_between_sentences (const ClttsDocument *self);
/* Whether more text could still change how the last word or number is read. */
gboolean cltts_document_may_end_inside_word (const ClttsDocument *self);

/* Emits the text that waits for its sentence's end. Lists and tags stay open. */
void cltts_document_release (ClttsDocument *self);
/* The same, and what follows is a new text with the same offsets. */
void cltts_document_end_turn (ClttsDocument *self);
/* The same, and fails if the bytes ended inside a character, which is dropped. */
gboolean cltts_document_finish (ClttsDocument *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsDocument, cltts_document_free)
