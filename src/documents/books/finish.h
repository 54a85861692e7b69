/* The steps that turn a draft into a book, whatever format it was read from. */
#pragma once

#include "src/documents/books/draft.h"

/* Runs the steps below in order. It then moves each chapter's footnotes to that chapter's end, and
 * turns ornaments such as "* * *" into scene breaks. Returns: (transfer full) */
ClttsBook *cltts_draft_finish (ClttsDraft *draft);

/* Overwrites each header and licence of Project Gutenberg with spaces, so that no offset changes,
 * and takes the title, author and language from the first header. */
void cltts_draft_blank_gutenberg (ClttsDraft *draft);
/* Decides the book's main language, and leaves a language only on the passages that differ. */
void cltts_draft_settle_languages (ClttsDraft *draft);
/* Fills the book's chapters from the table of contents, or else from the headings. */
void cltts_draft_find_chapters (ClttsDraft *draft);
