#include "src/documents/books/front-matter.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/draft.h"
#include "src/text/core/language-code.h"

/* Each line is a key, or continues one. Prose between two rules of dashes is not front matter. */
#define BLOCK \
  "\\A--- *+\\n(?=[a-z][\\w-]*+:)(?:(?:[\\w-]++ ?:|[ \\t#]|- ).*+\\n|\\n)*+(?:---|\\.\\.\\.) " \
  "*+(?:\\n|\\z)"
#define FIELD(name) "(?m)^" name ": *+(?:\\n *+- *+)?([\"']?)(.*?)\\1 *+$"

const gchar *
cltts_front_matter_read (ClttsBook *book, const gchar *text)
{
  g_auto (GStrv) block = cltts_regex_fetch (BLOCK, text);
  g_auto (GStrv) title = block ? cltts_regex_fetch (FIELD ("title"), *block) : NULL;
  g_auto (GStrv) author = block ? cltts_regex_fetch (FIELD ("authors?"), *block) : NULL;
  g_auto (GStrv) language = block ? cltts_regex_fetch (FIELD ("lang(?:uage)?"), *block) : NULL;

  cltts_draft_describe (&book->title, title ? title[2] : NULL);
  cltts_draft_describe (&book->author, author ? author[2] : NULL);
  if (language)
    book->language = cltts_language_code_intern (language[2]);
  return block ? text + strlen (*block) : text;
}
