/* Project Gutenberg puts a header before each book and a licence after it:
 *
 *   The Project Gutenberg eBook of ...                the header, up to its marker
 *   *** START OF THE PROJECT GUTENBERG EBOOK ... ***
 *   the book
 *   *** END OF THE PROJECT GUTENBERG EBOOK ... ***    the licence, from its marker
 *   ... to hear about new eBooks.
 *
 * A file may hold several books, and other text between them. */
#include <string.h>
#include <unicode/uloc.h>
#include <unicode/ustring.h>

#include "opencl/base/regex.h"
#include "src/documents/books/finish.h"
#include "src/text/core/language-code.h"

/* These patterns match bytes. Runs of white space are single spaces or line feeds in a draft. */
#define HEADER_START \
  "(?im)^(?:\\xEF\\xBB\\xBF)?(?:The )?Project Gutenberg(?:(?:'|’)s| E-?(?:Book|text))|" \
  "^This eBook is for the use|^Title ?:"
#define HEADER_END "(?im)^\\*{3} ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,500}+\\*{3}"
/* Older books have a line of words before the marker. */
#define LICENCE_START \
  "(?im)^(?:\\*{3} ?END OF (?:THE|THIS) PROJECT GUTENBERG|" \
  "End of (?:the |this )?Project Gutenberg(?:(?:'|’)s| E-?(?:Book|text)))"
#define LICENCE_END "(?i)newsletter\\sto\\shear\\sabout\\snew\\seBooks\\."
#define MAX_HEADER_BYTES 5000

/* Bytes of the draft's text. */
typedef struct {
  gsize start, end;
} Range;

/* Narrows @range to the first match of @pattern in it. Returns: FALSE if there is none */
static gboolean
find (const GString *text, const gchar *pattern, Range *range)
{
  g_autoptr (GMatchInfo) info = NULL;
  gint start, end;

  if (!g_regex_match_full (cltts_regex_for_bytes (pattern), text->str, (gssize) range->end,
          (gint) range->start, 0, &info, NULL))
    return FALSE;
  g_match_info_fetch_pos (info, 0, &start, &end);
  *range = (Range){ start, end };
  return TRUE;
}

/* @name: in English, such as "French". Returns: (nullable): its code, interned */
static const gchar *
find_language_named (const gchar *name)
{
  for (const gchar *const *code = uloc_getISOLanguages (); *code; code++) {
    UErrorCode status = U_ZERO_ERROR;
    UChar wide[64] = { 0 };
    gchar known[64] = "";

    uloc_getDisplayLanguage (*code, "en", wide, G_N_ELEMENTS (wide) - 1, &status);
    u_strToUTF8 (known, sizeof (known) - 1, NULL, wide, -1, &status);
    if (g_str_equal (known, name))
      return cltts_language_code_intern (*code);
  }
  return NULL;
}

static void
read_header (ClttsBook *book, Range range)
{
  g_autofree gchar *header = g_strndup (book->text->str + range.start, range.end - range.start);
  g_auto (GStrv) title =
      cltts_regex_fetch ("(?m)^Title ?: *+(.++(?:\\n(?![\\w ]++:|\\*).++)*+)", header);
  g_auto (GStrv) author = cltts_regex_fetch ("(?m)^Authors? ?: *+(.++)", header);
  g_auto (GStrv) language = cltts_regex_fetch ("(?m)^Language ?: *+(\\pL++)", header);

  /* The <title> of their HTML edition starts with their own name. */
  if (title && book->title && strstr (book->title, "Gutenberg"))
    g_clear_pointer (&book->title, g_free);
  cltts_draft_describe (&book->title, title ? title[1] : NULL);
  cltts_draft_describe (&book->author, author ? author[1] : NULL);
  if (language && !book->language)
    book->language = find_language_named (language[1]);
}

/* Returns: the first header from the byte @from on, or an empty range at the end of the text */
static Range
find_header (const GString *text, gsize from)
{
  Range marker = { from, text->len }, licence, first_line;

  if (!find (text, HEADER_END, &marker))
    return (Range){ text->len, text->len };
  first_line = (Range){ marker.start - MIN (marker.start - from, MAX_HEADER_BYTES), marker.start };
  /* After a short book, the search must not reach back into that book. */
  licence = first_line;
  if (find (text, LICENCE_START, &licence))
    first_line.start = licence.end;
  return (Range){ find (text, HEADER_START, &first_line) ? first_line.start : marker.start,
    marker.end };
}

static void
blank (GString *text, gsize start, gsize end)
{
  memset (text->str + start, ' ', end - start);
}

/* A licence whose last words are not found is taken to fill the rest of @range. */
static void
blank_licences (GString *text, Range range)
{
  for (Range first = range; find (text, LICENCE_START, &first); first = range) {
    Range last = { first.end, range.end };

    find (text, LICENCE_END, &last);
    blank (text, first.start, last.end);
    range.start = last.end;
  }
}

void
cltts_draft_blank_gutenberg (ClttsDraft *draft)
{
  GString *text = draft->book->text;
  g_autofree ClttsHeading *headings = NULL;
  gsize count;

  for (gsize from = 0; from < text->len;) {
    Range header = find_header (text, from);

    blank_licences (text, (Range){ from, header.start });
    if (from == 0)
      read_header (draft->book, header);
    blank (text, header.start, header.end);
    from = header.end;
  }

  headings = g_array_steal (draft->headings, &count);
  for (gsize i = 0; i < count; i++) {
    if (cltts_draft_has_words (draft, headings[i].start, headings[i].end))
      g_array_append_val (draft->headings, headings[i]);
    else
      g_free (headings[i].title);
  }
}
