/* A book while a reader builds it.
 *
 * A reader appends the document's text in order, asks for breaks, and reports headings. The draft
 * collapses white space and makes the passages, which are runs of text in one style. finish.h then
 * does what is the same for every format. */
#pragma once

#include "src/documents/books/book.h"

/* A place where a chapter could start: a heading, or an entry of a table of contents. */
typedef struct {
  gsize start,
      end;      /* in bytes of the text; an entry has no end. The start is the key to sort by. */
  gchar *title; /* nullable for an entry */
  guint level;  /* 1 for the largest headings */
} ClttsHeading;

/* Where some bytes of the draft's text stand in the finished book, which has its notes moved. */
typedef struct {
  gsize from, to, size;
} ClttsMove;

typedef struct {
  GArray *moves;    /* nullable, and borrowed: gets a ClttsMove for each passage that is kept */
  ClttsBook *book;  /* has no chapters yet */
  GArray *headings; /* ClttsHeading, in order */
  GArray *contents; /* ClttsHeading, in any order */
  gboolean guesses_levels; /* the headings' levels only tell the sizes of their fonts */

  /* Readers may set these three, which apply to the text that is appended next. */
  ClttsPassage style; /* its start and its break are not used */
  ClttsBreak pending_break;
  gchar pending_space;      /* ' ', '\n' where a line of plain text was wrapped, or 0 for none */
  gboolean keeps_line_ends; /* a line feed in the text counts as such a wrap */
} ClttsDraft;

ClttsDraft cltts_draft_start (void);
void cltts_draft_clear (ClttsDraft *self);

/* @text: bytes that are not UTF-8 are replaced */
void cltts_draft_append (ClttsDraft *self, const gchar *text);
/* Puts a break of at least @strength before the text that is appended next. */
void cltts_draft_break (ClttsDraft *self, ClttsBreak strength);

/* A table's row is one sentence, with a comma between its cells. Call this before a cell. */
void cltts_draft_separate_cell (ClttsDraft *self);
/* Returns: the last character of the text, or 0 if that is empty */
gunichar cltts_draft_get_last_char (const ClttsDraft *self);

/* Sets @field, the book's title or author, unless it is already set or @value is NULL or blank. */
void cltts_draft_describe (gchar **field, const gchar *value);
/* Records that the text from the byte @start to the present end is a heading. */
void cltts_draft_add_heading (ClttsDraft *self, gsize start, guint level);
/* @start: the length that the text had when the reader came to the anchor that the entry links to
 */
void cltts_draft_add_to_contents (ClttsDraft *self, gsize start, const gchar *title);

/* Whether a letter or a digit stands between the bytes @start and @end of the text. */
gboolean cltts_draft_has_words (const ClttsDraft *self, gsize start, gsize end);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsDraft, cltts_draft_clear)
