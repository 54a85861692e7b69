#include "src/documents/books/draft.h"

#include <string.h>

#include "opencl/base/regex.h"

#define GUTENBERG_START \
  "(?im)^[ \\t]*+\\*{3} ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,500}+\\*{3}"
/* Older books have a line of words before the stars. */
#define GUTENBERG_END \
  "(?im)^[ \\t]*+(?:\\*{3} ?END OF (?:THE|THIS) PROJECT GUTENBERG|" \
  "End of (?:the |this )?Project Gutenberg(?:['’]s| E-?(?:Book|text)))"

static void
heading_clear (gpointer data)
{
  g_free (((ClttsHeading *) data)->title);
}

static GArray *
new_headings (void)
{
  GArray *headings = g_array_new (FALSE, FALSE, sizeof (ClttsHeading));

  g_array_set_clear_func (headings, heading_clear);
  return headings;
}

void
cltts_draft_init (ClttsDraft *self)
{
  *self = (ClttsDraft){
    .book = cltts_book_new (), .headings = new_headings (), .contents = new_headings ()
  };
}

void
cltts_draft_clear (ClttsDraft *self)
{
  g_clear_pointer (&self->book, cltts_book_free);
  g_clear_pointer (&self->headings, g_array_unref);
  g_clear_pointer (&self->contents, g_array_unref);
}

/* Returns: (transfer full) (nullable): @text (nullable) on one line, unless it is blank */
static gchar *
make_title (const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text ? text : "", -1);
  g_autofree gchar *title = g_strstrip (cltts_regex_replace ("[\\s\\p{Cc}]++", valid, " "));

  return *title ? g_steal_pointer (&title) : NULL;
}

void
cltts_draft_describe (gchar **field, const gchar *value)
{
  if (!*field)
    *field = make_title (value);
}

void
cltts_draft_add_heading (ClttsDraft *self, gsize start, guint level, const gchar *title)
{
  const GString *text = self->book->text;
  const ClttsHeading heading = { .title = make_title (title ? title : text->str + start),
    .start = start,
    .end = text->len,
    .level = level };

  if (heading.title)
    g_array_append_val (self->headings, heading);
}

void
cltts_draft_add_to_contents (ClttsDraft *self, gsize start, const gchar *title)
{
  g_array_append_vals (
      self->contents, &(ClttsHeading){ .title = make_title (title), .start = start }, 1);
}

/* Project Gutenberg */

/* Returns: whether @pattern is in @text, and if so sets the two */
static gboolean
find (const gchar *pattern, const gchar *text, gint *start, gint *end)
{
  g_autoptr (GMatchInfo) info = NULL;

  return g_regex_match (cltts_regex (pattern), text, 0, &info) &&
      g_match_info_fetch_pos (info, 0, start, end);
}

static void
read_gutenberg_header (ClttsBook *book, gsize size)
{
  g_autofree gchar *header = g_strndup (book->text->str, size);
  g_auto (GStrv) title = cltts_regex_fetch ("(?m)^Title ?: *+(.++(?:\\n {2,}\\S.*+)*+)", header);
  g_auto (GStrv) author = cltts_regex_fetch ("(?m)^Authors? ?: *+(.++)", header);

  /* The title of a page of theirs starts with their own name. */
  if (title && book->title && strstr (book->title, "Gutenberg"))
    g_clear_pointer (&book->title, g_free);
  cltts_draft_describe (&book->title, title ? title[1] : NULL);
  cltts_draft_describe (&book->author, author ? author[1] : NULL);
}

/* Leaves those of @headings that are in the text from @start to @end, and counts from @start. */
static void
keep_between (GArray *headings, gsize start, gsize end)
{
  for (guint i = headings->len; i-- > 0;) {
    ClttsHeading *heading = &g_array_index (headings, ClttsHeading, i);

    if (heading->start < start || heading->start >= end) {
      g_array_remove_index (headings, i);
      continue;
    }
    heading->start -= start;
    heading->end = CLAMP (heading->end, start, end) - start;
  }
}

static void
remove_gutenberg (ClttsDraft *self)
{
  GString *text = self->book->text;
  gint start = 0, end;

  if (find (GUTENBERG_START, text->str, NULL, &start))
    read_gutenberg_header (self->book, start);
  if (find (GUTENBERG_END, text->str + start, &end, NULL))
    g_string_truncate (text, (gsize) start + end);
  keep_between (self->headings, start, text->len);
  keep_between (self->contents, start, text->len);
  g_string_erase (text, 0, start);
}

/* Chapters */

static gboolean
has_words (const GString *text, gsize start, gsize end)
{
  for (const gchar *p = text->str + start; p < text->str + end; p = g_utf8_next_char (p)) {
    if (g_unichar_isalnum (g_utf8_get_char (p)))
      return TRUE;
  }
  return FALSE;
}

/* Starts a chapter at @start. If the chapter before has no words from @body on, it is only a
 * lead-in, such as a cover or the title of a part, and this one takes its place. */
static void
start_chapter (ClttsBook *book, gsize start, gsize body, const gchar *title)
{
  ClttsChapter *last = &g_array_index (book->chapters, ClttsChapter, book->chapters->len - 1);

  if (has_words (book->text, body, start)) {
    g_array_append_vals (
        book->chapters, &(ClttsChapter){ .title = g_strdup (title), .start = start }, 1);
  } else {
    g_free (last->title);
    last->title = g_strdup (title);
  }
}

static gsize
get_last_start (const ClttsBook *book)
{
  return g_array_index (book->chapters, ClttsChapter, book->chapters->len - 1).start;
}

/* A link may lead to the middle of a heading, or to the very end of the paragraph before it. */
static gsize
find_paragraph (const GString *text, gsize place)
{
  place += strspn (text->str + place, " \n");
  while (place > 0 && !(place >= 2 && strncmp (text->str + place - 2, "\n\n", 2) == 0))
    place--;
  return place;
}

static gint
compare_starts (gconstpointer one, gconstpointer other)
{
  const ClttsHeading *a = one, *b = other;

  return (a->start > b->start) - (a->start < b->start);
}

static void
divide_by_contents (ClttsDraft *self)
{
  g_array_sort (self->contents, compare_starts);
  for (guint i = 0; i < self->contents->len; i++) {
    const ClttsHeading *entry = &g_array_index (self->contents, ClttsHeading, i);

    if (has_words (self->book->text, entry->start, self->book->text->len))
      start_chapter (self->book, find_paragraph (self->book->text, entry->start),
          get_last_start (self->book), entry->title);
  }
}

/* Returns: the level of the largest headings of which there are several */
static guint
choose_level (const GArray *headings)
{
  guint chosen = G_MAXUINT, seen = 0;

  for (guint i = 0; i < headings->len; i++) {
    guint level = g_array_index (headings, ClttsHeading, i).level;

    if (seen & 1U << level)
      chosen = MIN (chosen, level);
    seen |= 1U << level;
  }
  return chosen;
}

/* Whether the heading @index is only named in a list of the chapters, and stands again later. */
static gboolean
is_listed (const ClttsDraft *self, guint index)
{
  const ClttsHeading *all = (const ClttsHeading *) self->headings->data;
  gboolean is_bare = index + 1 < self->headings->len &&
      !has_words (self->book->text, all[index].end, all[index + 1].start);

  for (guint i = index + 1; is_bare && i < self->headings->len; i++) {
    if (g_ascii_strcasecmp (all[i].title, all[index].title) == 0)
      return TRUE;
  }
  return FALSE;
}

static void
divide_by_headings (ClttsDraft *self)
{
  guint level = choose_level (self->headings);
  gsize body = 0;

  for (guint i = 0; i < self->headings->len; i++) {
    const ClttsHeading *heading = &g_array_index (self->headings, ClttsHeading, i);

    if (i == 0 && heading->level < level && !has_words (self->book->text, 0, heading->start))
      cltts_draft_describe (&self->book->title, heading->title);
    if (heading->level > level || is_listed (self, i))
      continue;
    start_chapter (self->book, heading->start, body, heading->title);
    body = heading->end;
  }
}

ClttsBook *
cltts_draft_finish (ClttsDraft *self)
{
  remove_gutenberg (self);
  if (self->book->text->len == 0)
    return g_steal_pointer (&self->book);

  g_array_set_size (self->book->chapters, 1);
  g_array_append_vals (self->book->passages, &(ClttsPassage){ .kind = CLTTS_PASSAGE_UNPARSED }, 1);
  /* Some tables of contents have a single entry, "Start". */
  if (self->contents->len > 1 || (self->contents->len == 1 && self->headings->len < 2))
    divide_by_contents (self);
  else
    divide_by_headings (self);
  return g_steal_pointer (&self->book);
}
