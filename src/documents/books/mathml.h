/* Writes a MathML formula on one line, in the signs that each language's rules can read. */
#pragma once

#include "src/documents/books/xml.h"

/* Returns: (transfer full): "1⁄2" for a <mfrac> of 1 and 2, "x^2" for a <msup>, and so on */
gchar *cltts_mathml_to_text (const xmlNode *math);
/* The same for a formula in LaTeX, such as the alternative text of its picture. */
gchar *cltts_latex_to_text (const gchar *latex);
