/* Divides a draft into chapters. */
#include "opencl/base/macros.h"
#include "src/documents/books/finish.h"
#include "src/documents/books/plain.h"

/* Starts a chapter at @start. If the chapter before has no words from @body on, it is only a
 * lead-in, such as a cover or the title of a part, and it becomes the start of the new chapter. */
static void
start_chapter (ClttsDraft *draft, gsize start, gsize body, const gchar *title)
{
  GArray *chapters = draft->book->chapters;
  ClttsChapter *last = &g_array_index (chapters, ClttsChapter, chapters->len - 1);

  if (cltts_draft_has_words (draft, body, start)) {
    g_array_append_vals (chapters, &(ClttsChapter){ .title = g_strdup (title), .start = start }, 1);
  } else {
    g_free (last->title);
    last->title = g_strdup (title);
  }
}

/* A link may lead into a heading or a paragraph, whose start is then the chapter's start. That
 * start must lie after @previous, the target of the entry before; otherwise @target is used. */
static gsize
find_line_start (const ClttsBook *book, gsize target, gssize previous)
{
  for (guint i = cltts_book_find_passage (book, target);; i--) {
    const ClttsPassage *passage = &g_array_index (book->passages, ClttsPassage, i);

    if ((gssize) passage->start <= previous)
      return target;
    if (i == 0 || passage->before > CLTTS_BREAK_NONE)
      return passage->start;
  }
}

static void
divide_by_contents (ClttsDraft *draft)
{
  const GString *text = draft->book->text;
  gsize end = text->len, body = 0;
  gssize previous = -1;

  while (end > 0 && g_ascii_isspace (text->str[end - 1]))
    end--;
  g_array_sort (draft->contents, cltts_compare_sizes);
  for (guint i = 0; i < draft->contents->len; i++) {
    const ClttsHeading *entry = &g_array_index (draft->contents, ClttsHeading, i);
    gsize start;

    if (entry->start >= end)
      break;
    start = (gssize) entry->start == previous
        ? body
        : find_line_start (draft->book, entry->start, previous);
    start_chapter (draft, start, body, entry->title);
    body = start;
    previous = (gssize) entry->start;
  }
}

/* Returns: the level of the largest headings of which the first @count have several, or G_MAXUINT
 */
static guint
choose_level (const GArray *headings, guint count)
{
  guint chosen = G_MAXUINT, seen = 0;

  for (guint i = 0; i < count; i++) {
    guint level = g_array_index (headings, ClttsHeading, i).level;

    if (seen & 1U << level)
      chosen = MIN (chosen, level);
    seen |= 1U << level;
  }
  return chosen;
}

/* An appendix may have larger headings than the sections of the paper before it, which would then
 * be a single chapter. @level: of the largest headings of which there are several
 * Returns: the index of the heading that starts such an appendix, or 0 */
static guint
find_appendix (const ClttsDraft *draft, guint level)
{
  gsize least_start = draft->book->text->len / 4;

  for (guint i = 0; i < draft->headings->len; i++) {
    const ClttsHeading *heading = &g_array_index (draft->headings, ClttsHeading, i);

    if (heading->level > level)
      continue;
    if (choose_level (draft->headings, i) < G_MAXUINT)
      return heading->start > least_start ? i : 0;
    /* This heading is the paper's title, or else it starts a first chapter that has sections. */
    if (g_ascii_isdigit (*heading->title) || cltts_plain_rank_heading (heading->title))
      return 0;
    if (heading->level == level)
      least_start = draft->book->text->len / 2;
  }
  return 0;
}

/* A list of the chapters at the front of a book has headings with no text below them, and each of
 * those stands again later. Returns: (transfer full): for each heading, whether it is in that list
 */
static gboolean *
find_listed (const ClttsDraft *draft)
{
  const ClttsHeading *all = (const ClttsHeading *) draft->headings->data;
  gboolean *listed = g_new0 (gboolean, draft->headings->len);
  g_autoptr (GHashTable) later = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = draft->headings->len; i-- > 0;)
    listed[i] = !g_hash_table_add (later, g_ascii_strdown (all[i].title, -1)) &&
        !cltts_draft_has_words (draft, all[i].end, all[i + 1].start);
  return listed;
}

static void
divide_by_headings (ClttsDraft *draft)
{
  g_autofree gboolean *listed = find_listed (draft);
  guint usual_level = choose_level (draft->headings, draft->headings->len);
  guint appendix =
      draft->guesses_levels && usual_level < G_MAXUINT ? find_appendix (draft, usual_level) : 0;
  guint paper_level = choose_level (draft->headings, appendix);
  gsize body = 0;

  for (guint i = 0; i < draft->headings->len; i++) {
    const ClttsHeading *heading = &g_array_index (draft->headings, ClttsHeading, i);
    guint level = i < appendix ? paper_level : usual_level;

    if (i == 0 && heading->level < level && !cltts_draft_has_words (draft, 0, heading->start))
      cltts_draft_describe (&draft->book->title, heading->title);
    if (heading->level > level || listed[i])
      continue;
    start_chapter (draft, heading->start, body, heading->title);
    body = heading->end;
  }
}

void
cltts_draft_find_chapters (ClttsDraft *draft)
{
  if (draft->book->text->len == 0)
    return;
  g_array_set_size (draft->book->chapters, 1);
  /* Some tables of contents have a single entry, "Start". */
  if (draft->contents->len > 1 || (draft->contents->len == 1 && draft->headings->len < 2))
    divide_by_contents (draft);
  else
    divide_by_headings (draft);
}
