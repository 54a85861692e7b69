#include "src/documents/books/pdf.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/finish.h"
#include "src/documents/books/pdf-layout.h"
#include "src/documents/books/plain.h"
#include "src/error.h"
#include "src/text/core/speakers.h"

#define SENTENCE_END "[.!?…:。！？][\\p{Pe}\\p{Pf}\\p{Pi}\"']*+(?:" CLTTS_PDF_RAISED ".{1,8})?$"
#define BULLET "^[•◦▪▫‣∙●○■\\x{F0B7}\\x{F0A7}]\\s*+"
#define NUMBERED_ITEM "^(?:[0-9]{1,2}[.)]|\\[[0-9]{1,3}\\])\\s"
#define NUMBERED_HEADING "^(?:[0-9]{1,2}\\.?|[IVX]++\\.) \\p{Lu}.*(?<![.,])$"
#define BOLD_HEADING "^\\p{Lu}.{2,100}(?<![.,:;!”\"])$"
#define NOTE_MARK \
  "^(?:" CLTTS_PDF_RAISED "[0-9*∗†‡§]{1,3}" CLTTS_PDF_RAISED \
  "|[0-9]{1,3}(?=\\s++\\p{Lu}|\\p{Lu})|[*∗†‡¹²³⁴-⁹]++)\\s*+"
/* An entry of a table of contents or of an index, whose dots lead to a page's number. */
#define LEADER "(?:\\. ?){5}\\s*+(?:[0-9ivx]++(?:, [0-9]++)*+)$"
/* A hyphen with the word before it and the start of the word after it. So "meta-analysis" also
 * vouches for the hyphen of "meta-analytic". */
#define COMPOUND "(?<!\\pL)(\\pL++)[-‐](?=(\\pL{1,4}))"
#define MAX_COMPOUNDS_IN_LINE 32
#define MAX_WORD_BYTES 64
#define OCR_ADVICE \
  "Add the text by character recognition first, as with `ocrmypdf --skip-text FILE text.pdf`."

/* Sizes and distances are counted in these steps, up to the last. */
#define STEPS_A_POINT 2
#define N_STEPS 200
/* A footnote's font is at most this share of the body's. */
#define NOTE_SIZE 0.93
/* Each level of headings is about this much larger than the level below. */
#define LEVEL_RATIO 1.18
#define N_LEVELS 6
/* A line that is only bold ranks below the headings that are known by their words. */
#define BOLD_LEVEL 10
#define MAX_HEADING_LINES 3
#define MAX_HEADING_BYTES 200

typedef struct {
  ClttsDraft draft;
  GPtrArray *body;  /* ClttsPdfLine: of all pages, in reading order */
  GPtrArray *notes; /* ClttsPdfLine: the lines of the footnotes */
  guint next_note;
  GHashTable *compounds; /* a set: the keys of the hyphenated words inside lines */
  gdouble size;          /* of the body's font */
  gdouble leading;       /* from one line of the body to the next */
} Reader;

static void
reader_clear (Reader *self)
{
  cltts_draft_clear (&self->draft);
  g_ptr_array_unref (self->body);
  g_ptr_array_unref (self->notes);
  g_hash_table_unref (self->compounds);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

static const ClttsPdfLine *
get_line (const GPtrArray *lines, guint index)
{
  return lines->pdata[index];
}

static void
tally (gsize *counts, gdouble length, gsize weight)
{
  if (length > 0 && length * STEPS_A_POINT < N_STEPS - 1)
    counts[(guint) (2 * length * STEPS_A_POINT + 1) / 2] += weight;
}

/* Returns: the length that was tallied most */
static gdouble
find_commonest (const gsize *counts)
{
  guint best = 1;

  for (guint i = 1; i < N_STEPS; i++)
    best = counts[i] > counts[best] ? i : best;
  return (gdouble) best / STEPS_A_POINT;
}

static gdouble
find_body_size (const ClttsPdf *pdf)
{
  gsize counts[N_STEPS] = { 0 };

  for (guint page = 0; page < pdf->pages->len; page++) {
    const GArray *lines = pdf->pages->pdata[page];

    for (guint i = 0; i < lines->len; i++)
      tally (counts, g_array_index (lines, ClttsPdfLine, i).size,
          strlen (g_array_index (lines, ClttsPdfLine, i).text));
  }
  return find_commonest (counts);
}

/* Only a line that ends no sentence surely has the next line of its paragraph below it. */
static gdouble
find_leading (const Reader *self)
{
  gsize counts[N_STEPS] = { 0 };

  tally (counts, 1.2 * self->size, 1);
  for (guint i = 1; i < self->body->len; i++) {
    const ClttsPdfLine *before = get_line (self->body, i - 1), *line = get_line (self->body, i);

    if (ABS (line->size - before->size) < 0.5 && ABS (line->size - self->size) < 1 &&
        !cltts_regex_matches (SENTENCE_END, before->text))
      tally (counts, line->bottom - before->bottom, strlen (before->text));
  }
  return find_commonest (counts);
}

static gboolean
is_below (const ClttsPdfLine *line, const ClttsPdfLine *before)
{
  return line->page == before->page && line->top > before->top;
}

/* Returns: where the page numbers of a table of contents end on @page, or 0 if it has none */
static gdouble
find_contents_edge (const GArray *page)
{
  for (guint i = 0; i < page->len; i++) {
    const ClttsPdfLine *line = &g_array_index (page, ClttsPdfLine, i);

    if (line->text && cltts_regex_matches (LEADER, line->text))
      return line->right;
  }
  return 0;
}

/* LaTeX sets the entries of chapters in bold and without dots. */
static gboolean
is_in_contents (const ClttsPdfLine *line, gdouble edge)
{
  return edge != 0 &&
      (cltts_regex_matches (LEADER, line->text) ||
          (line->is_bold && ABS (line->right - edge) < 2 &&
              cltts_regex_matches (" [0-9ivx]++$", line->text)));
}

/* Sorts the ordered lines of a page into the body and the notes. The footnotes are the small lines
 * at the end of a column, from the first one that starts with a mark. */
static void
sort_lines (Reader *self, GArray *page)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new ();
  gdouble edge = find_contents_edge (page);

  for (guint i = 0; i < page->len; i++) {
    ClttsPdfLine *line = &g_array_index (page, ClttsPdfLine, i);

    if (line->text && !is_in_contents (line, edge))
      g_ptr_array_add (lines, line);
  }
  for (guint start = 0, end; start < lines->len; start = end) {
    guint first_note;

    for (end = start + 1;
         end < lines->len && is_below (get_line (lines, end), get_line (lines, end - 1));)
      end++;
    for (first_note = end;
         first_note > start && get_line (lines, first_note - 1)->size < NOTE_SIZE * self->size;)
      first_note--;
    while (first_note < end &&
        (first_note == start ||
            !cltts_regex_matches (NOTE_MARK, get_line (lines, first_note)->text)))
      first_note = first_note == start ? end : first_note + 1;
    for (guint i = start; i < end; i++)
      g_ptr_array_add (i < first_note ? self->body : self->notes, lines->pdata[i]);
  }
}

/* Whether the first word of @line would have fitted on the line @before, which therefore was not
 * wrapped but ended on purpose. */
static gboolean
ends_early (const ClttsPdfLine *before, const ClttsPdfLine *line)
{
  gdouble word = (line->right - line->left) * (gdouble) strcspn (line->text, " ") /
      (gdouble) MAX (strlen (line->text), 1);

  return before->right + MIN (word, 12 * line->size) + 1.5 * line->size < before->column_right;
}

static ClttsBreak
find_break (const Reader *self, const ClttsPdfLine *before, const ClttsPdfLine *line)
{
  gboolean ends_sentence = cltts_regex_matches (SENTENCE_END, before->text);
  gboolean goes_on = !ends_sentence && g_unichar_islower (g_utf8_get_char (line->text));
  gboolean is_large = line->size >= CLTTS_PDF_HEADING_SIZE * self->size;
  gdouble indent = line->left - line->column_left -
      (is_below (line, before) ? before->left - before->column_left : 0);

  if (ABS (line->size - before->size) > 0.08 * before->size &&
      (!goes_on || before->size >= CLTTS_PDF_HEADING_SIZE * self->size))
    return CLTTS_BREAK_PARAGRAPH;
  if (is_below (line, before) && !goes_on &&
      line->bottom - before->bottom > 1.25 * self->leading * MAX (1, line->size / self->size))
    return CLTTS_BREAK_PARAGRAPH;
  if (is_large)
    return is_below (line, before) ? CLTTS_BREAK_NONE : CLTTS_BREAK_PARAGRAPH;
  if (cltts_regex_matches (BULLET, line->text) ||
      (ends_sentence && cltts_regex_matches (NUMBERED_ITEM, line->text)))
    return CLTTS_BREAK_SENTENCE;
  if (ends_sentence)
    return indent > 0.8 * line->size || ends_early (before, line) ||
            (line->is_bold && !before->is_bold)
        ? CLTTS_BREAK_PARAGRAPH
        : CLTTS_BREAK_NONE;
  if (goes_on || !ends_early (before, line))
    return CLTTS_BREAK_NONE;
  if ((before->is_bold && !line->is_bold) || cltts_plain_rank_heading (before->text))
    return CLTTS_BREAK_PARAGRAPH;
  /* Lines that are not justified may end early too, but not by a quarter of the column. */
  return 4 * (before->column_right - before->right) > before->column_right - before->column_left
      ? CLTTS_BREAK_LINE
      : CLTTS_BREAK_NONE;
}

/* Returns: (transfer full) */
static gchar *
make_compound_key (const gchar *first, const gchar *second)
{
  g_autofree gchar *both = g_strjoin ("-", first, second, NULL);

  return g_utf8_casefold (both, -1);
}

static void
collect_compounds (Reader *self, const GPtrArray *lines)
{
  for (guint i = 0; i < lines->len; i++) {
    /* The text before each match is followed by that match's two groups. Each match takes time in
     * proportion to the whole line, so their number is limited. */
    g_auto (GStrv) parts = g_regex_split_full (
        cltts_regex (COMPOUND), get_line (lines, i)->text, -1, 0, 0, MAX_COMPOUNDS_IN_LINE, NULL);

    for (GStrv part = parts; part && part[0] && part[1]; part += 3)
      g_hash_table_add (self->compounds, make_compound_key (part[1], part[2]));
  }
}

/* Whether @line completes a word that the document also writes with its hyphen inside a line. */
static gboolean
completes_compound (const Reader *self, const gchar *line)
{
  const GString *text = self->draft.book->text;
  g_autofree gchar *end =
      g_utf8_make_valid (text->str + text->len - MIN (text->len, MAX_WORD_BYTES), -1);
  g_auto (GStrv) first = cltts_regex_fetch ("(?<!\\pL)(\\pL++)[-‐]$", end);
  g_auto (GStrv) second = first ? cltts_regex_fetch ("^\\pL{1,4}", line) : NULL;
  g_autofree gchar *key = second ? make_compound_key (first[1], second[0]) : NULL;

  return key && g_hash_table_contains (self->compounds, key);
}

/* The line feed after the line lets the splitter join a word that is hyphenated there. Without that
 * line feed, the hyphen stays. */
static void
append_line (Reader *self, const gchar *line)
{
  g_autofree gchar *bare = cltts_regex_replace (BULLET, line, "");
  g_auto (GStrv) parts = g_strsplit (bare, CLTTS_PDF_RAISED, -1);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; parts[i]; i++) {
    if (i % 2)
      cltts_plain_raise (text, parts[i]);
    else
      g_string_append (text, parts[i]);
  }
  if (completes_compound (self, text->str))
    self->draft.pending_space = 0;
  cltts_plain_append (&self->draft, text->str);
  self->draft.pending_space = '\n';
}

/* Appends the footnotes of the pages before @page. */
static void
append_notes (Reader *self, guint page)
{
  self->draft.style.is_note = TRUE;
  for (; self->next_note < self->notes->len && get_line (self->notes, self->next_note)->page < page;
       self->next_note++) {
    const gchar *line = get_line (self->notes, self->next_note)->text;
    g_autofree gchar *text = cltts_regex_replace (NOTE_MARK, line, "");

    if (strlen (text) < strlen (line))
      cltts_draft_break (&self->draft, CLTTS_BREAK_PARAGRAPH);
    append_line (self, text);
  }
  self->draft.style.is_note = FALSE;
}

/* Returns: the level of the heading that the @count lines from @first are, or 0 if they are none */
static guint
rank_heading (const Reader *self, guint first, guint count)
{
  const ClttsPdfLine *line = get_line (self->body, first);
  guint level = N_LEVELS;
  gdouble size = CLTTS_PDF_HEADING_SIZE * self->size;

  if (count > MAX_HEADING_LINES || strlen (line->text) > MAX_HEADING_BYTES ||
      !cltts_regex_matches ("[\\pL\\pN]", line->text))
    return 0;
  if (line->size < size && count == 1 && cltts_plain_rank_heading (line->text))
    return cltts_plain_rank_heading (line->text);
  /* Journals set their headings in the body's size, and number the largest with Roman numerals. */
  if (line->size < size && line->is_bold && cltts_regex_matches (NUMBERED_HEADING, line->text))
    return N_LEVELS - !g_ascii_isdigit (*line->text);
  if (line->size < size)
    return count == 1 && line->is_bold && line->size > NOTE_SIZE * self->size &&
            cltts_regex_matches (BOLD_HEADING, line->text)
        ? BOLD_LEVEL
        : 0;
  for (; level > 1 && line->size >= size; level--)
    size *= LEVEL_RATIO;
  return level;
}

/* Returns: the index of the line of the body that @entry leads to */
static guint
find_target (const Reader *self, const ClttsPdfEntry *entry)
{
  g_autofree gchar *title = cltts_speaker_simplify (entry->title);
  guint first = 0, target = G_MAXUINT, i;

  for (guint end = self->body->len; first < end;) {
    guint middle = first + (end - first) / 2;

    if (get_line (self->body, middle)->page < entry->page)
      first = middle + 1;
    else
      end = middle;
  }
  for (i = first; i < self->body->len && get_line (self->body, i)->page == entry->page; i++) {
    const ClttsPdfLine *line = get_line (self->body, i);
    g_autofree gchar *words = NULL;

    if (line->bottom <= entry->top || line->column_right <= entry->left)
      continue;
    target = MIN (target, i);
    if (entry->top > 0)
      break;
    /* The entry names only its page, on which the chapter may start anywhere. */
    words = cltts_speaker_simplify (line->text);
    if (*title && g_str_has_suffix (words, title) && strlen (words) < 2 * strlen (title))
      return i > first && rank_heading (self, i - 1, 1) ? i - 1 : i;
  }
  return MIN (target, i);
}

/* @titles: for each line of the body, the title of the chapter that starts there, or NULL */
static void
append_body (Reader *self, const gchar *const *titles)
{
  ClttsDraft *draft = &self->draft;
  ClttsBreak before = CLTTS_BREAK_PARAGRAPH, after = CLTTS_BREAK_PARAGRAPH;

  for (guint first = 0, end; first < self->body->len; first = end, before = after) {
    guint level;
    gsize start;

    for (end = first + 1; end < self->body->len; end++) {
      after = titles[end]
          ? CLTTS_BREAK_PARAGRAPH
          : find_break (self, get_line (self->body, end - 1), get_line (self->body, end));
      if (after > CLTTS_BREAK_NONE)
        break;
    }
    level = before == CLTTS_BREAK_PARAGRAPH ? rank_heading (self, first, end - first) : 0;
    if (before == CLTTS_BREAK_PARAGRAPH)
      append_notes (self, get_line (self->body, first)->page);
    start = draft->book->text->len;
    if (titles[first])
      cltts_draft_add_to_contents (draft, start, titles[first]);
    cltts_draft_break (draft, before);
    draft->style.kind = level ? CLTTS_PASSAGE_HEADING : CLTTS_PASSAGE_PROSE;
    for (guint i = first; i < end; i++)
      append_line (self, get_line (self->body, i)->text);
    draft->style.kind = CLTTS_PASSAGE_PROSE;
    if (level)
      cltts_draft_add_heading (draft, start, level);
    after = level ? CLTTS_BREAK_PARAGRAPH : after;
  }
  append_notes (self, G_MAXUINT);
}

ClttsBook *
cltts_book_read_pdf (ClttsPdf *pdf, GError **error)
{
  g_auto (Reader) self = { .draft = cltts_draft_start (),
    .body = g_ptr_array_new (),
    .notes = g_ptr_array_new (),
    .compounds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .size = find_body_size (pdf) };
  g_autofree const gchar **titles = NULL;
  ClttsBook *book;

  cltts_pdf_remove_margins (pdf, self.size);
  cltts_pdf_remove_line_numbers (pdf);
  for (guint page = 0; page < pdf->pages->len; page++) {
    cltts_pdf_order_page (pdf->pages->pdata[page]);
    sort_lines (&self, pdf->pages->pdata[page]);
  }
  self.leading = find_leading (&self);
  collect_compounds (&self, self.body);
  collect_compounds (&self, self.notes);
  self.draft.guesses_levels = TRUE;
  titles = g_new0 (const gchar *, self.body->len + 1);
  for (guint i = 0; i < pdf->outline->len; i++) {
    const ClttsPdfEntry *entry = &g_array_index (pdf->outline, ClttsPdfEntry, i);

    titles[find_target (&self, entry)] = entry->title;
  }
  append_body (&self, titles);

  book = self.draft.book;
  if (!cltts_draft_has_words (&self.draft, 0, book->text->len)) {
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The PDF has no text; it may be a scan, whose pages are pictures. " OCR_ADVICE);
    return NULL;
  }
  if (pdf->n_scanned > 0)
    g_ptr_array_add (book->warnings,
        g_strdup_printf ("%u of the PDF's %u pages show only a picture, and are left out. If they "
                         "are scans: " OCR_ADVICE,
            pdf->n_scanned, pdf->pages->len));
  cltts_draft_describe (&book->title, pdf->title);
  cltts_draft_describe (&book->author, pdf->author);
  return cltts_draft_finish (&self.draft);
}
