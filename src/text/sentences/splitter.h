/* Splits a stream of characters into sentences.
 *
 * The splitter takes one character at a time, so the result does not depend on how the input was
 * cut into buffers. In a sentence, white space is collapsed and accents are composed. One line end
 * is a space, and a blank line ends a paragraph. A word that is hyphenated across a line end is
 * joined with a soft hyphen, and cltts_reading_init() later decides whether the word keeps that
 * hyphen. */
#pragma once

#include "src/text/core/text.h"

/* A longer sentence is cut, at a clause or between words. */
#define CLTTS_MAX_SENTENCE 400

#define CLTTS_SOFT_HYPHEN 0xAD

/* What separates a sentence from the sentence before it, weakest first. It decides the pause. */
typedef enum {
  CLTTS_BREAK_NONE, /* the two are pieces of one sentence */
  CLTTS_BREAK_LINE, /* between lines of verse, where the sentence may go on */
  CLTTS_BREAK_SENTENCE,
  CLTTS_BREAK_PARAGRAPH,
  CLTTS_BREAK_SCENE,
  CLTTS_BREAK_CHAPTER,
} ClttsBreak;

typedef struct {
  /* The owner may set these four between any two characters. */
  gboolean verbatim;     /* accents and invisible characters stay as they are written */
  const gchar *language; /* nullable; static or interned */
  /* For low latency. An eager splitter ends a sentence without waiting for the next to begin, and
   * cuts the first sentence of each turn after its first clause. */
  gboolean eager;
  gboolean in_turn; /* the turn's first clause is out; FALSE starts a turn */

  /* The owner may read these. */
  ClttsText *pending;       /* the sentence under way */
  ClttsBreak before, after; /* around the sentence that was returned last */

  /*< private >*/
  guint doubt; /* the length of the pending text up to a stop that is in doubt, or 0 */
  gunichar previous;
  enum { CLTTS_COLOUR_OUTSIDE, CLTTS_COLOUR_ESCAPED, CLTTS_COLOUR_INSIDE } colour_code;
  gboolean soft_hyphen; /* since the last visible character */
  /* The white space since the last visible character. */
  gboolean spaced;
  guint64 space_offset;
  guint line_ends;
  /* The offsets of the latest stretch that must not be cut. */
  guint64 kept_start, kept_end;
} ClttsSplitter;

ClttsSplitter *cltts_splitter_new (void);
void cltts_splitter_free (ClttsSplitter *self);

/* Forbids a cut between the input offsets @start and @end. Call it before pushing that range. */
void cltts_splitter_keep_together (ClttsSplitter *self, guint64 start, guint64 end);

/* The next four return a sentence that has just ended. Returns: (transfer full) (nullable) */

/* Some full stops are only known to end a sentence once the next word is whole, as in "plan B. It".
 * Call this before each push, with the character to be pushed, and before each finish, with 0. */
ClttsText *cltts_splitter_settle (ClttsSplitter *self, gunichar next);
ClttsText *cltts_splitter_push (ClttsSplitter *self, ClttsChar c);
/* Ends the sentence under way, with at least the break @after it. */
ClttsText *cltts_splitter_finish (ClttsSplitter *self, ClttsBreak after);
/* Cuts the sentence under way where the text goes on with @next, a visible character. The break is
 * the one that the uncut text has there: none in "Where?" she asked. */
ClttsText *cltts_splitter_cut (ClttsSplitter *self, gunichar next);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsSplitter, cltts_splitter_free)
