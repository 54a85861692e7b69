/* Gathers characters into sentences.
 *
 * It takes one character at a time, so nothing depends on how the input was
 * cut into buffers. A sentence has single spaces and composed accents. One
 * line end is a space, or nothing after a hyphen, and a blank line ends a paragraph. A hyphen that
 * may only have been there for the line end becomes a soft one. */
#pragma once

#include "src/text/core/text.h"

/* A longer sentence is cut, at a clause or between words. */
#define CLTTS_MAX_SENTENCE 400

#define CLTTS_SOFT_HYPHEN 0xAD

/* What parts a sentence from the one before, weakest first. */
typedef enum {
  CLTTS_BREAK_NONE,
  CLTTS_BREAK_LINE, /* between lines of verse, where the sentence may go on */
  CLTTS_BREAK_SENTENCE,
  CLTTS_BREAK_PARAGRAPH,
  CLTTS_BREAK_SCENE,
  CLTTS_BREAK_CHAPTER,
} ClttsBreak;

typedef struct _ClttsSplitter ClttsSplitter;

ClttsSplitter *cltts_splitter_new (void);
void cltts_splitter_free (ClttsSplitter *self);

/* Whether to leave accents and invisible characters as they are written. */
void cltts_splitter_set_verbatim (ClttsSplitter *self, gboolean verbatim);

/* @language: (nullable): static or interned */
void cltts_splitter_set_language (ClttsSplitter *self, const gchar *language);

/* Whether to end a sentence without waiting for the next one to begin, and to
 * cut the first of a turn after its first clause. */
void cltts_splitter_set_eager (ClttsSplitter *self, gboolean eager);
void cltts_splitter_start_turn (ClttsSplitter *self);

/* Ends no sentence between the offsets @start and @end, which are still to come. */
void cltts_splitter_keep_together (ClttsSplitter *self, guint64 start, guint64 end);

/* Some stops are only known to end a sentence once the next word is whole, as in "plan B. It". Call
 * this before each push with its character, and before each finish with 0.
 * Returns: (transfer full) (nullable): such a sentence, with the break @before it */
ClttsText *cltts_splitter_settle (ClttsSplitter *self, gunichar next, ClttsBreak *before);
/* Returns: (transfer full) (nullable): the sentence that @c shows to be
 * whole, with the break @before it */
ClttsText *cltts_splitter_push (ClttsSplitter *self, ClttsChar c, ClttsBreak *before);
/* Ends the sentence under way, with at least the break @after it.
 * Returns: (transfer full) (nullable) */
ClttsText *cltts_splitter_finish (ClttsSplitter *self, ClttsBreak after, ClttsBreak *before);
/* The break after the last sentence that it gave. */
ClttsBreak cltts_splitter_get_break (const ClttsSplitter *self);
gboolean cltts_splitter_is_empty (const ClttsSplitter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsSplitter, cltts_splitter_free)
