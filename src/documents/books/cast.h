/* Finds who speaks each part of a book, and sets the speaker of its passages. Passages are split
 * where the speaker changes. No byte of the text moves, and headings stay with the narrator. */
#pragma once

#include "src/documents/books/book.h"

/* The speaker of all quoted speech. */
#define CLTTS_DIALOGUE_SPEAKER "dialogue"

/* Reads @book as a script: a label such as "ANN:" names the speaker up to the next label or
 * heading. The labels are overwritten with spaces.
 * @names: speakers whose labels count even when not in capitals
 * @speakers: (element-type utf8): gets each new speaker's name, interned */
void cltts_book_cast_script (ClttsBook *book, const gchar *const *names, GPtrArray *speakers);

/* Gives CLTTS_DIALOGUE_SPEAKER the narrator's text that is quoted or follows a dialogue dash.
 * Returns: whether there is any */
gboolean cltts_book_cast_dialogue (ClttsBook *book);
