/* Turns one text into sentences. The text may be a file, a stream of tokens, a message or a cue.
 *
 * Its bytes pass a decoder, a dialect that understands its markup, and a composer. The result does
 * not depend on how the bytes are cut into pieces. A document is not thread-safe. */
#pragma once

#include "src/text/markup/inline-tags.h"
#include "src/text/markup/passage.h"

typedef enum { CLTTS_FORMAT_PLAIN, CLTTS_FORMAT_PANGO, CLTTS_FORMAT_SSML } ClttsFormat;

typedef struct {
  ClttsFormat format;
  const gchar *encoding;
  ClttsComposerParams composer;
  ClttsMalformedFunc on_malformed; /* nullable; gets the composer's user_data */
  ClttsInlineTags inline_tags;     /* count only in plain text that is no cue */
} ClttsDocumentParams;

typedef struct _ClttsDocument ClttsDocument;

ClttsDocument *cltts_document_new (const ClttsDocumentParams *params, GError **error);
void cltts_document_free (ClttsDocument *self);

/* Emits each sentence that @data completes. After an error, the rest of @data is not read. */
gboolean cltts_document_push (ClttsDocument *self, const guint8 *data, gsize size, GError **error);
/* The same for text that a document reader has parsed. The document's encoding must be UTF-8. */
gboolean cltts_document_push_parsed (
    ClttsDocument *self, const ClttsParsedText *parsed, GError **error);
/* Returns: how many characters have been pushed */
guint64 cltts_document_get_offset (const ClttsDocument *self);
gboolean cltts_document_is_between_sentences (const ClttsDocument *self);
/* Whether a comment or a <think> block is open, so that new text is held back unspoken. */
gboolean cltts_document_is_hiding (const ClttsDocument *self);
/* Whether more text could still change how the last word or number is read, as after "1,". */
gboolean cltts_document_may_end_inside_word (const ClttsDocument *self);

/* Each of these four emits the text that waits for the end of its sentence, and does more than the
 * function before it. Offsets go on counting after all of them. */

/* For a timeout: the sentence may still go on, and lists and tags stay open. */
void cltts_document_release (ClttsDocument *self);
/* For a flush: the sentence ends, and lists and tags are closed. Only a comment or a <think> block
 * in plain text stays open, and its content stays unspoken. */
void cltts_document_end_turn (ClttsDocument *self);
/* For the end of a chapter: an open comment or <think> block is spoken too, with a warning. */
void cltts_document_end_text (ClttsDocument *self);
/* Also fails if the bytes ended inside a character, which is dropped. */
gboolean cltts_document_finish (ClttsDocument *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsDocument, cltts_document_free)
