#include "src/documents/books/pdf-layout.h"

#include <stdlib.h>
#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/plain.h"

#define PAGE_NUMBER \
  "(?i)^[\\s–—(\\[-]*+(?:page |p\\. ?)?(?:[0-9]{1,4}|(?-i:[ivxl]{1,7}))(?: ?(?:of|/) " \
  "?[0-9]++)?[\\s–—)\\]-]*+$"
/* The share of a page's height, at its top and at its bottom, in which margins are looked for. */
#define MARGIN 0.2
#define MAX_MARGIN_ROWS 2
#define MAX_MARGIN_PARTS 6
/* Left and right pages may have different headers, and a chapter's first page often has none. */
#define NEARBY_PAGES 4
#define SAME_PLACE 3.0

#define DIGITS "0123456789"
/* So many on a page show that its lines are numbered. */
#define MIN_LINE_NUMBERS 5

/* A drop cap is at least so many times as large as its line. */
#define DROP_CAP 1.8

/* How many places are tried for the gutter between two columns. */
#define GUTTER_STEPS 256
/* Columns are looked for within columns, this many times. */
#define MAX_DEPTH 3
/* A line of a column has at least so many bytes, which most cells of a table have not. */
#define MIN_COLUMN_LINE 16

static gint
compare_tops (const void *one, const void *other)
{
  const ClttsPdfLine *a = one, *b = other;

  return (a->top > b->top) - (a->top < b->top);
}

static gint
compare_lefts (const void *one, const void *other)
{
  const ClttsPdfLine *a = one, *b = other;

  return (a->left > b->left) - (a->left < b->left);
}

/* Returns: how many of @lines, which are sorted by their tops, stand in one row with the first */
static guint
measure_row (const ClttsPdfLine *lines, guint count)
{
  gdouble bottom = lines[0].bottom;
  guint size = 1;

  for (; size < count && lines[size].top + MIN (lines[size].size, lines[0].size) / 4 < bottom;
       size++) {
    /* A drop cap reaches into the lines below, and a superscript ends above its line's bottom. */
    if (lines[0].size > DROP_CAP * lines[size].size)
      bottom = MIN (bottom, lines[size].bottom);
    else if (lines[size].size > lines[0].size && lines[size].size < DROP_CAP * lines[0].size)
      bottom = MAX (bottom, lines[size].bottom);
  }
  return size;
}

/* Margins */

/* A row at the top or at the bottom of a page, with a gap between it and the rest. */
typedef struct {
  ClttsPdfLine *parts;
  guint count;
  gboolean is_close; /* it has no such gap, but looks like a page's number */
  gboolean is_margin;
} Row;

typedef struct {
  Row rows[2]
          [MAX_MARGIN_ROWS]; /* of the top and of the bottom, each from the page's edge inwards */
} Edges;

/* Short footnotes, such as "Ibid.", recur at the same place too, but have a mark before them. */
static gboolean
is_footnote (const Row *row)
{
  for (const ClttsPdfLine *part = row->parts; part < row->parts + row->count; part++) {
    if (g_str_has_prefix (part->text, CLTTS_PDF_RAISED))
      return TRUE;
    for (const ClttsPdfLine *mark = row->parts; mark < row->parts + row->count; mark++) {
      if (mark->size < 0.85 * part->size && ABS (part->left - mark->right) < 3 * part->size &&
          g_ascii_isdigit (*mark->text))
        return TRUE;
    }
  }
  return FALSE;
}

static Edges
find_edges (GArray *page, gdouble height)
{
  ClttsPdfLine *lines = (ClttsPdfLine *) page->data;
  g_autoptr (GArray) array = g_array_new (FALSE, FALSE, sizeof (Row));
  Edges edges = { 0 };
  const Row *rows;

  g_array_sort (page, compare_tops);
  for (guint i = 0, count; i < page->len; i += count) {
    count = measure_row (lines + i, page->len - i);
    g_array_append_vals (array, &(Row){ .parts = lines + i, .count = count }, 1);
  }
  rows = (const Row *) array->data;
  for (guint i = 0; i < MIN (MAX_MARGIN_ROWS, array->len); i++) {
    const Row *top = &rows[i], *bottom = &rows[array->len - 1 - i];
    gboolean is_last = i + 1 == array->len, is_close;

    if (top->parts->bottom < MARGIN * height && top->count <= MAX_MARGIN_PARTS &&
        (is_last || top[1].parts->top > top->parts->bottom + top->parts->size / 2))
      edges.rows[0][i] = *top;
    if (bottom->parts->top <= (1 - MARGIN) * height || bottom->count > MAX_MARGIN_PARTS ||
        is_footnote (bottom))
      continue;
    is_close = !is_last && bottom->parts->top <= bottom[-1].parts->bottom + bottom->parts->size / 2;
    /* A word processor fills a page right down to its number. */
    if (!is_close ||
        (i == 0 && bottom->count == 1 && cltts_regex_matches (PAGE_NUMBER, bottom->parts->text)))
      edges.rows[1][i] =
          (Row){ .parts = bottom->parts, .count = bottom->count, .is_close = is_close };
  }
  return edges;
}

/* Returns: the number that @text starts or ends with, as the page's number would; or -1 */
static gint
find_number (const gchar *text, gboolean at_end)
{
  g_auto (GStrv) found = at_end ? cltts_regex_fetch ("(?<!\\S)[0-9]{1,4}$", text)
                                : cltts_regex_fetch ("^[0-9]{1,4}(?!\\S)", text);

  return found ? (gint) g_ascii_strtoll (*found, NULL, 10) : -1;
}

/* Whether @line and @other have the same text, but for numbers that count the pages between them.
 */
static gboolean
repeats (const ClttsPdfLine *line, const ClttsPdfLine *other)
{
  gint64 distance = (gint64) other->page - line->page;
  gchar *a = line->text, *b = other->text;

  while (*a && *b) {
    if (g_ascii_isdigit (*a) && g_ascii_isdigit (*b)) {
      guint64 difference = -g_ascii_strtoull (a, &a, 10);

      difference += g_ascii_strtoull (b, &b, 10);
      if (difference != 0 && difference != (guint64) distance)
        return FALSE;
    } else if (*a++ != *b++) {
      return FALSE;
    }
  }
  return *a == *b;
}

/* Whether @line is a header or a footer, judging by @other, a line of a page nearby. */
static gboolean
runs (const ClttsPdfLine *line, const ClttsPdfLine *other)
{
  if (ABS (line->top - other->top) > SAME_PLACE)
    return FALSE;
  if (g_str_equal (line->text, other->text))
    return TRUE;
  /* Chapters of one page each count up too, and so do footnotes. */
  if (cltts_regex_matches ("[.!?]$", line->text) ||
      (cltts_plain_rank_heading (line->text) &&
          !cltts_regex_matches ("[0-9]\\D++[0-9]", line->text)))
    return FALSE;
  for (guint i = 0; i < 4; i++) {
    gint number = find_number (line->text, i % 2 == 1), others = find_number (other->text, i >= 2);

    if (number >= 0 && others >= 0 && others - number == (gint) other->page - (gint) line->page)
      return TRUE;
  }
  return repeats (line, other);
}

static gboolean
is_in_margin (const ClttsPdfLine *line, guint side, const Edges *all, guint n_pages)
{
  guint first = line->page - MIN (line->page, NEARBY_PAGES);

  for (guint page = first; page < MIN (n_pages, line->page + NEARBY_PAGES + 1); page++) {
    for (guint i = 0; i < MAX_MARGIN_ROWS && page != line->page; i++) {
      const Row *row = &all[page].rows[side][i];

      for (guint j = 0; j < row->count; j++) {
        if (runs (line, &row->parts[j]))
          return TRUE;
      }
    }
  }
  return FALSE;
}

/* Judges the rows of one @side of a page. A row further in is only a margin if those outside are.
 */
static void
judge_rows (Edges *all, guint n_pages, guint page, guint side, gdouble body_size)
{
  for (guint i = 0; i < MAX_MARGIN_ROWS; i++) {
    Row *row = &all[page].rows[side][i];

    for (guint j = 0; j < row->count && !row->is_margin; j++) {
      const ClttsPdfLine *line = &row->parts[j];
      /* A number at the top may be a chapter's, unless it is this page's. */
      gboolean is_number = i == 0 && cltts_regex_matches (PAGE_NUMBER, line->text) &&
          (find_number (line->text, FALSE) == (gint) page + 1 ||
              (row->count == 1 && !row->is_close && (side == 1 || !g_ascii_isdigit (*line->text))));

      row->is_margin = (side == 1 || line->size < CLTTS_PDF_HEADING_SIZE * body_size) &&
          (is_number || is_in_margin (line, side, all, n_pages));
    }
    if (row->count > 0 && !row->is_margin)
      return;
  }
}

void
cltts_pdf_remove_margins (ClttsPdf *pdf, gdouble body_size)
{
  guint n_pages = pdf->pages->len;
  g_autofree Edges *all = g_new (Edges, n_pages);

  for (guint page = 0; page < n_pages; page++)
    all[page] = find_edges (pdf->pages->pdata[page], g_array_index (pdf->heights, gdouble, page));
  for (guint i = 0; i < 2 * n_pages; i++)
    judge_rows (all, n_pages, i / 2, i % 2, body_size);
  for (guint page = 0; page < n_pages; page++) {
    GArray *lines = pdf->pages->pdata[page];
    guint first = 0, end = lines->len;

    for (guint i = 0; i < MAX_MARGIN_ROWS; i++) {
      const Row *top = &all[page].rows[0][i], *bottom = &all[page].rows[1][i];

      if (top->is_margin)
        first = top->parts + top->count - (ClttsPdfLine *) lines->data;
      if (bottom->is_margin)
        end = bottom->parts - (ClttsPdfLine *) lines->data;
    }
    g_array_set_size (lines, end);
    g_array_remove_range (lines, 0, MIN (first, end));
  }
}

/* Line numbers */

/* Returns: (transfer full) (element-type guint): the indices of the bare numbers that stand beside
 * all other text of @page, at its left or its right */
static GArray *
find_outer_numbers (const GArray *page, gboolean at_right)
{
  const ClttsPdfLine *lines = (const ClttsPdfLine *) page->data;
  GArray *found = g_array_new (FALSE, FALSE, sizeof (guint));
  gdouble edge = G_MAXDOUBLE;

  for (guint i = 0; i < page->len; i++) {
    if (lines[i].text[strspn (lines[i].text, DIGITS)])
      edge = MIN (edge, at_right ? -lines[i].right : lines[i].left);
  }
  for (guint i = 0; i < page->len; i++) {
    if ((at_right ? -lines[i].left : lines[i].right) < edge &&
        !lines[i].text[strspn (lines[i].text, DIGITS)])
      g_array_append_val (found, i);
  }
  return found;
}

/* Whether the @numbers of @page count up evenly, and count at least half of its rows. */
static gboolean
count_lines (const GArray *page, const GArray *numbers)
{
  const ClttsPdfLine *lines = (const ClttsPdfLine *) page->data;
  gint last = 0, step = 0, n_rows = 0;

  for (guint i = 0; i < numbers->len; i++) {
    gint number = find_number (lines[g_array_index (numbers, guint, i)].text, FALSE);

    step = i == 1 ? number - last : step;
    if (i > 1 && number != last + step)
      return FALSE;
    last = number;
  }
  for (guint i = 0; i < page->len; i += measure_row (lines + i, page->len - i))
    n_rows++;
  return numbers->len >= MIN_LINE_NUMBERS && ABS (n_rows - step * (gint) numbers->len) < n_rows / 2;
}

static void
remove_outer_numbers (ClttsPdf *pdf, gboolean at_right)
{
  g_autoptr (GPtrArray) numbers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  guint n_numbered = 0;

  for (guint page = 0; page < pdf->pages->len; page++) {
    g_ptr_array_add (numbers, find_outer_numbers (pdf->pages->pdata[page], at_right));
    n_numbered += count_lines (pdf->pages->pdata[page], numbers->pdata[page]);
  }
  /* A page or two of that kind are a table, whose rows are numbered. */
  for (guint page = 0; 4 * n_numbered > pdf->pages->len && page < pdf->pages->len; page++) {
    const GArray *indices = numbers->pdata[page];

    for (guint i = indices->len; i-- > 0;)
      g_array_remove_index (pdf->pages->pdata[page], g_array_index (indices, guint, i));
  }
}

void
cltts_pdf_remove_line_numbers (ClttsPdf *pdf)
{
  remove_outer_numbers (pdf, FALSE);
  remove_outer_numbers (pdf, TRUE);
}

/* Columns */

static void
measure_width (const ClttsPdfLine *lines, guint count, gdouble *left, gdouble *right)
{
  *left = lines[0].left;
  *right = lines[0].right;
  for (guint i = 1; i < count; i++) {
    *left = MIN (*left, lines[i].left);
    *right = MAX (*right, lines[i].right);
  }
}

/* Joins the @count parts of a row to its first. */
static void
join_row (ClttsPdfLine *parts, guint count)
{
  GString *text = g_string_new (NULL);
  gsize longest = 0;
  ClttsPdfLine whole;

  qsort (parts, count, sizeof (*parts), compare_lefts);
  whole = parts[0];
  for (guint i = 0; i < count; i++) {
    gsize length = strlen (parts[i].text);
    gboolean follows_drop_cap =
        i == 1 && g_utf8_strlen (text->str, -1) == 1 && parts[0].size > DROP_CAP * parts[1].size;
    gboolean is_raised =
        count > 1 && length <= 3 && parts[i].size < 0.85 * parts[i ? i - 1 : 1].size;
    const gchar *mark =
        is_raised && !strstr (parts[i].text, CLTTS_PDF_RAISED) ? CLTTS_PDF_RAISED : "";

    g_string_append_printf (text, "%s%s%s%s", i == 0 || follows_drop_cap || is_raised ? "" : " ",
        mark, parts[i].text, mark);
    if (length > longest) {
      longest = length;
      whole.size = parts[i].size;
      whole.top = parts[i].top;
      whole.bottom = parts[i].bottom;
    }
    whole.right = MAX (whole.right, parts[i].right);
    whole.is_bold &= parts[i].is_bold;
    g_clear_pointer (&parts[i].text, g_free);
  }
  parts[0] = whole;
  parts[0].text = g_string_free (text, FALSE);
}

/* Returns: the place that has most text on both of its sides, or 0 if none has any on both */
static gdouble
find_gutter (const ClttsPdfLine *lines, guint count, gdouble left, gdouble right)
{
  gdouble best = 0, best_score = 0;

  for (guint step = 1; step < GUTTER_STEPS; step++) {
    gdouble x = left + (right - left) * step / GUTTER_STEPS, before = 0, after = 0;

    for (const ClttsPdfLine *line = lines; line < lines + count; line++) {
      before += line->right <= x ? line->right - line->left : 0;
      after += line->left >= x ? line->right - line->left : 0;
    }
    if (before * after > best_score) {
      best_score = before * after;
      best = x;
    }
  }
  return best;
}

/* Whether @lines, of which none crosses @gutter, are columns of prose, and not a table or a list.
 */
static gboolean
are_columns (const ClttsPdfLine *lines, guint count, gdouble gutter)
{
  guint n_long[2] = { 0 }, n_lines[2] = { 0 };

  for (guint i = 0; i < count; i++) {
    n_lines[lines[i].left >= gutter]++;
    n_long[lines[i].left >= gutter] += strlen (lines[i].text) >= MIN_COLUMN_LINE;
  }
  for (guint side = 0; side < 2; side++) {
    /* A long column may have figures and formulas, whose labels are short. */
    if (n_long[side] < 2 || (n_long[side] < 8 && 2 * n_long[side] < n_lines[side]))
      return FALSE;
  }
  return TRUE;
}

/* Orders @lines, which are one column between @left and @right, and are sorted by their tops. */
static void
order_rows (ClttsPdfLine *lines, guint count, gdouble left, gdouble right)
{
  for (guint i = 0, size; i < count; i += size) {
    size = measure_row (lines + i, count - i);
    join_row (lines + i, size);
    lines[i].column_left = left;
    lines[i].column_right = right;
  }
}

/* The lines that cross the gutter, such as a title or a wide figure's caption, divide the region
 * into bands. A band that has columns is read one column after the other. */
static void
order_region (ClttsPdfLine *lines, guint count, guint depth)
{
  gdouble left, right, gutter;
  guint done = 0;

  qsort (lines, count, sizeof (*lines), compare_tops);
  measure_width (lines, count, &left, &right);
  gutter = depth < MAX_DEPTH ? find_gutter (lines, count, left, right) : 0;
  for (guint start = 0, end; gutter != 0 && start < count; start = end + 1) {
    guint n_left = 0;

    for (end = start; end < count && (lines[end].right <= gutter || lines[end].left >= gutter);
         end++)
      n_left += lines[end].left < gutter;
    if (!are_columns (lines + start, end - start, gutter))
      continue;
    order_rows (lines + done, start - done, left, right);
    qsort (lines + start, end - start, sizeof (*lines), compare_lefts);
    order_region (lines + start, n_left, depth + 1);
    order_region (lines + start + n_left, end - start - n_left, depth + 1);
    done = end;
  }
  order_rows (lines + done, count - done, left, right);
}

void
cltts_pdf_order_page (GArray *lines)
{
  if (lines->len > 0)
    order_region ((ClttsPdfLine *) lines->data, lines->len, 0);
}
