/* Takes the lines and the outline of a PDF from Poppler. */
#include <gmodule.h>
#include <poppler.h>

#include "gst/lib/modules/pdf/pdf.h"
#include "opencl/base/macros.h"

#define MAX_TEXT_MEGABYTES 256
/* More entries are not a book's chapters. */
#define MAX_ENTRIES 10000
/* A space of so many times the font's size divides a line, since it may be a gutter. */
#define WIDE_GAP 0.9
#define FIRST_LIGATURE 0xFB00
#define LAST_LIGATURE 0xFB06

typedef struct {
  gunichar c;
  PopplerRectangle box;
  gdouble size;
  gboolean is_bold;
} Glyph;

/* TeX's bold fonts have names such as CMBX10 and SFBX1200. */
static gboolean
is_bold (const gchar *font)
{
  return font && (strstr (font, "Bold") || strstr (font, "-Medi") || strstr (font, "BX"));
}

/* Returns: (transfer full) (element-type Glyph): with a line feed after each line */
static GArray *
read_glyphs (PopplerPage *page)
{
  g_autofree gchar *text = poppler_page_get_text (page);
  g_autofree PopplerRectangle *boxes = NULL;
  GArray *glyphs = g_array_new (FALSE, FALSE, sizeof (Glyph));
  GList *runs = poppler_page_get_text_attributes (page), *run = runs;
  guint n_boxes = 0;

  if (text && g_utf8_validate (text, -1, NULL))
    poppler_page_get_text_layout (page, &boxes, &n_boxes);
  for (const gchar *p = text; run && glyphs->len < n_boxes && *p; p = g_utf8_next_char (p)) {
    const PopplerTextAttributes *font;

    while (run->next && ((PopplerTextAttributes *) run->data)->end_index < (gint) glyphs->len)
      run = run->next;
    font = run->data;
    g_array_append_vals (glyphs,
        &(Glyph){
            g_utf8_get_char (p), boxes[glyphs->len], font->font_size, is_bold (font->font_name) },
        1);
  }
  poppler_page_free_text_attributes (runs);
  return glyphs;
}

/* Returns: a glyph of the size that most of @glyphs have, by Boyer and Moore's vote */
static const Glyph *
find_typical (const Glyph *glyphs, guint count)
{
  const Glyph *typical = glyphs;

  for (guint i = 0, lead = 0; i < count; i++) {
    typical = lead == 0 && glyphs[i].c != ' ' ? &glyphs[i] : typical;
    if (glyphs[i].c != ' ')
      lead += glyphs[i].size == typical->size ? 1 : -1;
  }
  return typical;
}

static void
append_character (GString *text, gunichar c)
{
  gunichar letters[G_UNICHAR_MAX_DECOMPOSITION_LENGTH] = { g_unichar_iscntrl (c) ? ' ' : c };
  gsize count = c >= FIRST_LIGATURE && c <= LAST_LIGATURE
      ? g_unichar_fully_decompose (c, TRUE, letters, G_N_ELEMENTS (letters))
      : 1;

  for (gsize i = 0; i < count; i++)
    g_string_append_unichar (text, letters[i]);
}

/* Poppler may put a space before a raised or lowered sign, where the page shows none. */
static gboolean
is_false_space (const Glyph *glyph, const Glyph *end)
{
  return glyph->c == ' ' && glyph + 1 < end && glyph[1].size < 0.85 * glyph->size &&
      ABS (glyph->box.x2 - glyph->box.x1) < 0.1 * glyph->size;
}

static ClttsPdfLine
make_line (const Glyph *glyphs, guint count, guint page)
{
  const Glyph *typical = find_typical (glyphs, count);
  ClttsPdfLine line = { .left = typical->box.x1,
    .top = typical->box.y1,
    .right = typical->box.x2,
    .bottom = typical->box.y2,
    .size = typical->size,
    .is_bold = TRUE,
    .page = page };
  GString *text = g_string_new (NULL);
  gboolean was_raised = FALSE;

  for (const Glyph *glyph = glyphs; glyph < glyphs + count; glyph++) {
    gboolean is_raised = glyph->c != ' ' && glyph->size < 0.85 * line.size &&
        glyph->box.y2 < line.bottom - 0.2 * line.size;

    if (is_false_space (glyph, glyphs + count))
      continue;
    if (is_raised != was_raised)
      g_string_append (text, CLTTS_PDF_RAISED);
    was_raised = is_raised;
    append_character (text, glyph->c);
    line.left = MIN (line.left, glyph->box.x1);
    line.right = MAX (line.right, glyph->box.x2);
    line.is_bold &= glyph->is_bold || glyph->c == ' ';
  }
  g_string_append (text, was_raised ? CLTTS_PDF_RAISED : "");
  line.text = g_strstrip (g_string_free (text, FALSE));
  return line;
}

/* Whether @glyph is not on the line of the glyph before it. Where Poppler takes columns for a
 * table, it joins their lines with no space between them. */
static gboolean
stands_apart (const Glyph *glyph)
{
  const PopplerRectangle *box = &glyph->box, *before = &glyph[-1].box;

  if (glyph->c == ' ')
    return box->x2 - box->x1 > WIDE_GAP * glyph->size;
  return glyph->c == '\n' ||
      MAX (MAX (box->x1 - before->x2, before->x1 - box->x2),
          MAX (box->y1 - before->y2, before->y1 - box->y2)) > glyph->size / 3;
}

/* Returns: (transfer full) (element-type ClttsPdfLine) */
static GArray *
read_lines (PopplerPage *page, guint number)
{
  g_autoptr (GArray) array = read_glyphs (page);
  const Glyph *glyphs = (const Glyph *) array->data;
  GArray *lines[2]; /* the level lines, and those that run up or down the page */
  gsize n_glyphs[2] = { 0 };
  gboolean is_turned;

  for (guint i = 0; i < 2; i++)
    lines[i] = cltts_string_owning_array_new (ClttsPdfLine, text);
  for (guint start = 0, end; start < array->len; start = end) {
    const PopplerRectangle *first = &glyphs[start].box;
    ClttsPdfLine line;

    end = start + 1;
    if (g_unichar_isspace (glyphs[start].c))
      continue;
    while (end < array->len && !stands_apart (&glyphs[end]))
      end++;
    line = make_line (glyphs + start, end - start, number);
    is_turned = end - start > 2 &&
        ABS (glyphs[end - 1].box.y1 - first->y1) > 2 * ABS (glyphs[end - 1].box.x1 - first->x1);
    /* Turned lines are set below each other, in Poppler's order. */
    if (is_turned) {
      line.top = 1.2 * line.size * lines[1]->len;
      line.bottom = line.top + line.size;
      line.left = 0;
      line.right = ABS (glyphs[end - 1].box.y1 - first->y1);
    }
    n_glyphs[is_turned] += end - start;
    g_array_append_val (lines[is_turned], line);
  }
  /* The lesser direction is a stamp in the margin, the label of an axis, or the page's header. */
  is_turned = n_glyphs[1] > n_glyphs[0];
  g_array_unref (lines[!is_turned]);
  return lines[is_turned];
}

static void
add_entry (ClttsPdf *pdf, PopplerDocument *document, const PopplerActionGotoDest *action)
{
  PopplerDest *dest = action->dest->type == POPPLER_DEST_NAMED
      ? poppler_document_find_dest (document, action->dest->named_dest)
      : poppler_dest_copy (action->dest);
  PopplerPage *page = dest && dest->page_num >= 1 && (guint) dest->page_num <= pdf->pages->len
      ? poppler_document_get_page (document, dest->page_num - 1)
      : NULL;
  gdouble height = 0;

  if (page) {
    poppler_page_get_size (page, NULL, &height);
    g_array_append_vals (pdf->outline,
        &(ClttsPdfEntry){ .title = g_strdup (action->title ? action->title : ""),
            .page = dest->page_num - 1,
            .left = dest->change_left ? dest->left : 0,
            .top = dest->change_top ? height - dest->top : 0 },
        1);
    g_object_unref (page);
  }
  g_clear_pointer (&dest, poppler_dest_free);
}

/* The chapters are the outline's top level. If that is only the title, they are the level below. */
static void
read_outline (ClttsPdf *pdf, PopplerDocument *document)
{
  PopplerIndexIter *iter = poppler_index_iter_new (document);

  for (guint depth = 0; iter && depth < 2 && pdf->outline->len < 2; depth++) {
    PopplerIndexIter *below = poppler_index_iter_get_child (iter);

    g_array_set_size (pdf->outline, 0);
    do {
      PopplerAction *action = poppler_index_iter_get_action (iter);

      if (action && action->type == POPPLER_ACTION_GOTO_DEST && action->goto_dest.dest)
        add_entry (pdf, document, &action->goto_dest);
      g_clear_pointer (&action, poppler_action_free);
    } while (pdf->outline->len < MAX_ENTRIES && poppler_index_iter_next (iter));
    poppler_index_iter_free (iter);
    iter = below;
  }
  g_clear_pointer (&iter, poppler_index_iter_free);
}

/* Returns: the bytes of text on @page */
static gsize
add_page (ClttsPdf *pdf, PopplerPage *page)
{
  GArray *lines = read_lines (page, pdf->pages->len);
  GList *pictures = lines->len == 0 ? poppler_page_get_image_mapping (page) : NULL;
  gdouble height;
  gsize size = 0;

  poppler_page_get_size (page, NULL, &height);
  g_array_append_val (pdf->heights, height);
  g_ptr_array_add (pdf->pages, lines);
  pdf->n_scanned += pictures != NULL;
  poppler_page_free_image_mapping (pictures);
  for (guint i = 0; i < lines->len; i++)
    size += strlen (g_array_index (lines, ClttsPdfLine, i).text);
  return size;
}

static gboolean
read_pages (ClttsPdf *pdf, PopplerDocument *document, GCancellable *cancellable, GError **error)
{
  gsize size = 0;

  for (gint i = 0; i < poppler_document_get_n_pages (document); i++) {
    PopplerPage *page = poppler_document_get_page (document, i);

    if (!page)
      return cltts_fail_in_domain (error, POPPLER_ERROR, POPPLER_ERROR_DAMAGED,
          "Page %d of the PDF is damaged. Download or export the file again.", i + 1);
    size += add_page (pdf, page);
    g_object_unref (page);
    if (size >> 20 >= MAX_TEXT_MEGABYTES)
      return cltts_fail_in_domain (error, POPPLER_ERROR, POPPLER_ERROR_INVALID,
          "The PDF's text has over %d MB, which no book's does. Give it in parts.",
          MAX_TEXT_MEGABYTES);
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_pdf (ClttsPdf *pdf, GBytes *file, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) problem = NULL;
  PopplerDocument *document = poppler_document_new_from_bytes (file, NULL, &problem);
  gboolean ok;

  pdf->pages = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  pdf->heights = g_array_new (FALSE, FALSE, sizeof (gdouble));
  pdf->outline = cltts_string_owning_array_new (ClttsPdfEntry, title);
  if (!document) {
    g_set_error_literal (error, POPPLER_ERROR, POPPLER_ERROR_INVALID,
        g_error_matches (problem, POPPLER_ERROR, POPPLER_ERROR_ENCRYPTED)
            ? "The PDF needs a password. Remove that first, as with `qpdf --decrypt "
              "--password=WORD FILE open.pdf`."
            : "The PDF is damaged or not whole. Download or export the file again.");
    return FALSE;
  }
  pdf->title = poppler_document_get_title (document);
  pdf->author = poppler_document_get_author (document);
  ok = read_pages (pdf, document, cancellable, error);
  if (ok)
    read_outline (pdf, document);
  g_object_unref (document);
  return ok;
}

static void
clear_pdf (ClttsPdf *pdf)
{
  g_ptr_array_unref (pdf->pages);
  g_array_unref (pdf->heights);
  g_array_unref (pdf->outline);
  g_free (pdf->title);
  g_free (pdf->author);
}

G_MODULE_EXPORT const ClttsPdfModule cltts_pdf = { .read = read_pdf, .clear = clear_pdf };
