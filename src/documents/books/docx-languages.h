/* Decides which of a DOCX paragraph's proofing languages to believe.
 *
 * Word takes a run's language from the keyboard's layout, or from the document that the run was
 * pasted from. So it may change for half a name, and English is often tagged as something else. */
#pragma once

#include "src/documents/books/draft.h"

typedef struct {
  gsize start;           /* in bytes of the text; the first run also has what comes before it */
  const gchar *language; /* nullable; interned */
} ClttsDocxRun;

/* Appends a paragraph's @text to @draft, in the language that most of it has. Only a phrase of
 * several whole words keeps another language. @runs: (element-type ClttsDocxRun) */
void cltts_docx_append_runs (ClttsDraft *draft, const gchar *text, const GArray *runs);
