#include "src/documents/books/html.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/finish.h"
#include "src/documents/books/html-roles.h"
#include "src/documents/books/mathml.h"
#include "src/text/core/language-code.h"
#include "src/text/markup/html-tags.h"

/* A line of prose that <br> or <pre> has wrapped is at least so long, in bytes. */
#define MIN_WRAPPED_LINE 60
#define MAX_POWER_BYTES 16

/* An element that is open. Its children start with a copy of the first group of fields. */
typedef struct {
  ClttsPassage style;
  gboolean is_skipped;    /* its content is hidden, or has been appended in another form */
  gboolean is_outside;    /* of the page's <main> */
  gboolean keeps_lines;   /* a line end in its text is a line break */
  gboolean hides_markers; /* of a list's items */

  ClttsBreak after;
  gboolean has_boxes;     /* its children stand apart from each other */
  gint64 number, step;    /* of a numbered list: those of its next item */
  ClttsBreak story_break; /* of a footnote: the story's pending break and space before it */
  gchar story_space;
} Frame;

typedef struct {
  ClttsDraft *draft;
  const ClttsHtmlParams *params;
  GPtrArray *sheets; /* does not own them */
  GArray *frames;    /* Frame, from the root to the innermost open element */

  /* These wait for the next text, since a block may start in between. */
  GString *numbers; /* of list items */
  gchar *drop_cap;  /* nullable */
  guint line_ends;  /* since the last text */

  gsize line_start, heading_start; /* in the draft's text */
  gchar *heading_picture;          /* nullable; the alternative text of a picture in the heading */
  gdouble svg_y;                   /* of the last line of a drawing */
} Walk;

static Frame *
get_frame (const Walk *self)
{
  return &g_array_index (self->frames, Frame, self->frames->len - 1);
}

/* A heading stays one line, whatever is in it. */
static void
add_break (Walk *self, ClttsBreak strength)
{
  if (get_frame (self)->style.kind != CLTTS_PASSAGE_HEADING)
    cltts_draft_break (self->draft, strength);
  else if (strength > CLTTS_BREAK_NONE)
    self->draft->pending_space = ' ';
}

/* Decides what the line ends before the character @next mean. */
static void
resolve_line_ends (Walk *self, gunichar next)
{
  gboolean is_wrapped = self->draft->book->text->len - self->line_start >= MIN_WRAPPED_LINE &&
      g_unichar_islower (next);

  if (self->line_ends > 0 && get_frame (self)->style.kind == CLTTS_PASSAGE_CODE)
    add_break (self, CLTTS_BREAK_SENTENCE);
  else if (self->line_ends > 1)
    add_break (self, CLTTS_BREAK_PARAGRAPH);
  else if (self->line_ends > 0 && is_wrapped)
    self->draft->pending_space = '\n';
  else if (self->line_ends > 0)
    add_break (self, CLTTS_BREAK_LINE);
  if (self->line_ends > 0 || self->draft->pending_break > CLTTS_BREAK_NONE)
    self->line_start = self->draft->book->text->len;
  self->line_ends = 0;
}

static void
append_line (Walk *self, const gchar *line)
{
  const gchar *word = line;
  g_autofree gchar *drop_cap = NULL;
  const gchar *joint;

  while (g_unichar_isspace (g_utf8_get_char (word)))
    word = g_utf8_next_char (word);
  if (*word) {
    resolve_line_ends (self, g_utf8_get_char (word));
    self->draft->style = get_frame (self)->style;
    cltts_draft_append (self->draft, self->numbers->str);
    g_string_truncate (self->numbers, 0);
    drop_cap = g_steal_pointer (&self->drop_cap);
  }
  joint = drop_cap ? cltts_html_join_drop_cap (drop_cap, line) : NULL;
  if (joint) {
    cltts_draft_append (self->draft, drop_cap);
    self->draft->pending_space = *joint;
  }
  cltts_draft_append (self->draft, joint ? word : line);
}

static void
append_text (Walk *self, const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  g_auto (GStrv) lines = g_strsplit_set (valid, get_frame (self)->keeps_lines ? "\n" : "", -1);

  for (guint i = 0; lines[i]; i++) {
    self->line_ends += i > 0;
    append_line (self, lines[i]);
  }
}

/* Appends a drop cap that no text has followed. */
static void
flush_drop_cap (Walk *self)
{
  g_autofree gchar *letter = g_steal_pointer (&self->drop_cap);

  if (letter)
    append_line (self, letter);
}

/* A @letter (transfer full) that starts a paragraph waits for the rest of its word, which may be in
 * the next block. Anywhere else it is ordinary text. */
static void
hold_drop_cap (Walk *self, const xmlNode *element, gchar *letter)
{
  flush_drop_cap (self);
  add_break (self, cltts_xml_is (element, "p|div") ? CLTTS_BREAK_PARAGRAPH : CLTTS_BREAK_NONE);
  self->drop_cap = letter;
  if (get_frame (self)->style.kind == CLTTS_PASSAGE_HEADING ||
      (self->draft->pending_break == CLTTS_BREAK_NONE && self->line_ends == 0))
    flush_drop_cap (self);
}

/* Returns: (transfer full) (nullable): the text that takes the place of @element's content */
static gchar *
dup_replacement (const xmlNode *element)
{
  g_autofree gchar *text = NULL;
  GString *raised;

  if (cltts_xml_is (element, "math"))
    return cltts_mathml_to_text (element);
  if (cltts_xml_is (element, "img") &&
      (cltts_xml_has_word (element, "class",
           "math|tex|latex|mwe-math-fallback-image-inline|"
           "mwe-math-fallback-image-display") ||
          cltts_xml_has_word (element->parent, "class", "math"))) {
    text = cltts_xml_dup_attribute (element, "alt");
    return text ? cltts_latex_to_text (text) : NULL;
  }

  /* In plain digits, a power would join the number before it. */
  text = cltts_xml_is (element, "sup") ? cltts_xml_dup_short_text (element, MAX_POWER_BYTES) : NULL;
  if (!text || !cltts_regex_matches ("^[-−]?[0-9]++$", text))
    return NULL;
  raised = g_string_new (NULL);
  for (const gchar *p = text; *p; p = g_utf8_next_char (p))
    g_string_append_unichar (raised, cltts_char_raise (g_utf8_get_char (p)));
  return g_string_free (raised, FALSE);
}

/* Lists */

static gint64
get_number (const xmlNode *element, const gchar *attribute, gint64 otherwise)
{
  g_autofree gchar *text = cltts_xml_dup_attribute (element, attribute);
  gint64 number;

  return text && g_ascii_string_to_signed (text, 10, G_MININT, G_MAXINT, &number, NULL) ? number
                                                                                        : otherwise;
}

static void
start_list (Frame *list, xmlNode *element)
{
  gboolean is_reversed = cltts_xml_has_word (element, "reversed", NULL);

  list->step = is_reversed ? -1 : 1;
  list->number =
      get_number (element, "start", is_reversed ? (gint64) xmlChildElementCount (element) : 1);
}

/* Roman numerals are given in digits, since they are spoken as numbers. */
static void
number_item (Walk *self, Frame *list, const xmlNode *item)
{
  g_autofree gchar *type = cltts_xml_dup_attribute (item->parent, "type");
  gint64 number = get_number (item, "value", list->number);

  list->number = number + list->step;
  if (get_frame (self)->hides_markers)
    return;
  if (type && g_ascii_strcasecmp (type, "a") == 0 && number >= 1 && number <= 26)
    g_string_append_printf (self->numbers, "%c) ", (gchar) ('A' + number - 1));
  else
    g_string_append_printf (self->numbers, "%" G_GINT64_FORMAT ". ", number);
}

/* Layout */

/* SVG has no flow of text. Each line is put in its place, and so may each word or letter be. */
static void
place_svg_text (Walk *self, const xmlNode *element)
{
  g_autofree gchar *y = cltts_xml_dup_attribute (element, "y");
  g_autofree gchar *dy = cltts_xml_dup_attribute (element, "dy");
  g_autofree gchar *letter = cltts_xml_dup_short_text (element, 1);
  gboolean has_x = cltts_xml_has_word (element, "x", NULL);
  gboolean is_same_line = y
      ? g_ascii_strtod (y, NULL) == self->svg_y
      : !cltts_xml_is (element, "text") && !(has_x && dy && g_ascii_strtod (dy, NULL) != 0);

  if (!is_same_line)
    self->line_ends = MAX (self->line_ends, 1);
  else if (!letter && (has_x || cltts_xml_is (element, "text")))
    self->draft->pending_space = ' ';
  if (y)
    self->svg_y = g_ascii_strtod (y, NULL);
}

/* Returns: the break before and after @element */
static ClttsBreak
find_break (const xmlNode *element, ClttsTagRole role, ClttsDisplay display)
{
  if (display == CLTTS_DISPLAY_INLINE && !cltts_xml_is (element, CLTTS_HTML_HEADINGS))
    return CLTTS_BREAK_NONE;
  if (role == CLTTS_TAG_ITEM)
    return CLTTS_BREAK_SENTENCE;
  if (role == CLTTS_TAG_BLOCK || role == CLTTS_TAG_RARE_BLOCK || cltts_xml_is (element, "svg"))
    return cltts_html_is_verse_line (element) ? CLTTS_BREAK_LINE : CLTTS_BREAK_PARAGRAPH;
  return display == CLTTS_DISPLAY_BLOCK && role != CLTTS_TAG_CELL && role != CLTTS_TAG_LINE_BREAK
      ? CLTTS_BREAK_LINE
      : CLTTS_BREAK_NONE;
}

static void
lay_out (Walk *self, xmlNode *element, const ClttsCssStyle *css)
{
  ClttsTagRole role = cltts_html_tag_get_role (cltts_xml_get_name (element));
  Frame *frame = get_frame (self), *parent = frame - 1;

  /* An icon in a sentence is a drawing without text. */
  if (cltts_xml_is (element, "svg") && !cltts_xml_is (element->parent, "body|div|section|figure"))
    return;
  frame->after = find_break (element, role, css->values[CLTTS_CSS_DISPLAY]);
  frame->has_boxes = css->values[CLTTS_CSS_DISPLAY] == CLTTS_DISPLAY_BOXES;
  add_break (self, cltts_html_starts_scene (element) ? CLTTS_BREAK_SCENE : frame->after);

  if (role == CLTTS_TAG_LINE_BREAK)
    self->line_ends++;
  else if (role == CLTTS_TAG_CELL && xmlPreviousElementSibling (element))
    cltts_draft_separate_cell (self->draft);
  else if (cltts_xml_is (element, "text|tspan"))
    place_svg_text (self, element);
  else if (parent->has_boxes || (role != CLTTS_TAG_INLINE && role != CLTTS_TAG_UNKNOWN))
    self->draft->pending_space = ' ';

  if (cltts_xml_is (element, "ol"))
    start_list (frame, element);
  else if (parent->step && cltts_xml_is (element, "li"))
    number_item (self, parent, element);
}

/* Sets what the content of @element inherits. */
static void
set_style (Walk *self, const xmlNode *element, const ClttsCssStyle *css)
{
  g_autofree gchar *language = cltts_xml_dup_attribute (element, "lang");
  Frame *frame = get_frame (self);

  /* <code lang="js"> names a programming language, and "zxx", "mul" and "mis" name none. */
  if (language && cltts_language_code_intern (language) && !cltts_xml_is (element, "code|pre") &&
      !cltts_regex_matches ("(?i)^(?:zxx|mul|mis)", language))
    frame->style.language = cltts_language_code_intern (language);
  if (cltts_xml_is (element, "pre"))
    frame->keeps_lines = TRUE;
  else if (css->values[CLTTS_CSS_KEEPS_LINES])
    frame->keeps_lines = css->values[CLTTS_CSS_KEEPS_LINES] == CLTTS_CSS_YES;
  if (css->values[CLTTS_CSS_HAS_NO_MARKERS] || cltts_xml_is (element, "ol"))
    frame->hides_markers = css->values[CLTTS_CSS_HAS_NO_MARKERS] == CLTTS_CSS_YES;

  if (!frame->style.is_note && cltts_html_is_note (element)) {
    frame->style.is_note = TRUE;
    frame->story_break = self->draft->pending_break;
    frame->story_space = self->draft->pending_space;
    cltts_draft_break (self->draft, CLTTS_BREAK_PARAGRAPH);
  }
}

/* Some pages hide their whole body until a script has run. */
static gboolean
is_hidden (const xmlNode *element, const ClttsCssStyle *css)
{
  return !cltts_xml_is (element, "html|body") &&
      (css->values[CLTTS_CSS_DISPLAY] == CLTTS_DISPLAY_NONE ||
          css->values[CLTTS_CSS_IS_INVISIBLE] == CLTTS_CSS_YES || cltts_html_is_unspoken (element));
}

/* Leaves no space before the full stop in "word <sup>1</sup>.". */
static gboolean
skip_mark (Walk *self, xmlNode *element)
{
  const xmlNode *next = element->next;

  if (!cltts_html_is_mark (element, cltts_draft_get_last_char (self->draft)))
    return FALSE;
  if (next && next->type == XML_TEXT_NODE && next->content &&
      cltts_char_in (*next->content, ".,;)"))
    self->draft->pending_space = 0;
  return TRUE;
}

static void
enter_element (Walk *self, xmlNode *element)
{
  const ClttsCssStyle css = cltts_css_compute (self->sheets, element);
  Frame *frame = get_frame (self);
  g_autofree gchar *text = NULL;

  frame->is_skipped = is_hidden (element, &css) || skip_mark (self, element);
  if (frame->is_skipped)
    return;
  frame->is_outside &=
      !cltts_xml_is (element, "main") && !cltts_xml_has_word (element, "role", "main");
  set_style (self, element, &css);
  if (frame->is_outside)
    return;

  text = cltts_html_dup_drop_cap (element, css.values[CLTTS_CSS_FLOATS] == CLTTS_CSS_YES);
  if (text) {
    hold_drop_cap (self, element, g_steal_pointer (&text));
    frame->is_skipped = TRUE;
    return;
  }
  lay_out (self, element, &css);

  if (frame->style.kind == CLTTS_PASSAGE_PROSE && cltts_xml_is (element, CLTTS_HTML_HEADINGS)) {
    frame->style.kind = CLTTS_PASSAGE_HEADING;
    self->heading_start = self->draft->book->text->len;
  } else if (frame->style.kind == CLTTS_PASSAGE_PROSE && cltts_xml_is (element, "pre") &&
      cltts_html_is_code (element)) {
    frame->style.kind = CLTTS_PASSAGE_CODE;
  } else if (frame->style.kind == CLTTS_PASSAGE_HEADING && !self->heading_picture &&
      cltts_xml_is (element, "img")) {
    self->heading_picture = cltts_xml_dup_attribute (element, "alt");
  }
  text = dup_replacement (element);
  if (text)
    append_text (self, text);
  frame->is_skipped = text != NULL;
}

static void
note_anchor (Walk *self, const xmlNode *element, const gchar *attribute)
{
  g_autofree gchar *id =
      self->params->anchors ? cltts_xml_dup_attribute (element, attribute) : NULL;

  if (id)
    g_hash_table_insert (self->params->anchors, g_strconcat (self->params->path, "#", id, NULL),
        GSIZE_TO_POINTER (self->draft->book->text->len));
}

static void
note_place (Walk *self, xmlNode *node, gsize start)
{
  if (self->params->places)
    g_array_append_vals (self->params->places,
        &(ClttsHtmlPlace){ .node = node, .start = start, .end = self->draft->book->text->len }, 1);
}

static void
enter (Walk *self, xmlNode *node)
{
  const Frame outer = *get_frame (self);
  gsize start = self->draft->book->text->len;
  gboolean had_drop_cap = self->drop_cap != NULL;

  if (node->type == XML_ELEMENT_NODE) {
    g_array_append_vals (self->frames,
        &(Frame){ .style = outer.style,
            .is_skipped = outer.is_skipped,
            .is_outside = outer.is_outside,
            .keeps_lines = outer.keeps_lines,
            .hides_markers = outer.hides_markers },
        1);
    note_anchor (self, node, "id");
    if (cltts_xml_is (node, "a"))
      note_anchor (self, node, "name");
    if (!outer.is_skipped)
      enter_element (self, node);
  } else if (outer.is_skipped || outer.is_outside) {
    return;
  } else if (node->type == XML_ENTITY_REF_NODE) {
    g_autofree gchar *text = cltts_xml_dup_entity (node);

    append_text (self, text);
  } else if ((node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE) &&
      node->content) {
    append_text (self, (const gchar *) node->content);
  }
  /* An element that is not skipped can have added only a comma between two cells. */
  if ((node->type != XML_ELEMENT_NODE || get_frame (self)->is_skipped) &&
      (self->draft->book->text->len > start || (self->drop_cap && !had_drop_cap)))
    note_place (self, node, start);
}

/* A picture is read if it is all that a heading has. */
static void
end_heading (Walk *self, xmlNode *element)
{
  g_autofree gchar *picture = g_steal_pointer (&self->heading_picture);

  if (picture && self->draft->book->text->len == self->heading_start) {
    append_text (self, picture);
    note_place (self, element, self->heading_start);
  }
  if (!get_frame (self)->style.is_note)
    cltts_draft_add_heading (
        self->draft, self->heading_start, cltts_xml_get_name (element)[1] - '0');
}

static void
leave_element (Walk *self, xmlNode *element)
{
  const Frame frame = *get_frame (self), *outer = get_frame (self) - 1;

  if (frame.style.kind == CLTTS_PASSAGE_HEADING && outer->style.kind != CLTTS_PASSAGE_HEADING)
    end_heading (self, element);
  if (!frame.is_skipped && cltts_xml_is (element, "li|td|th")) {
    flush_drop_cap (self);
    g_string_truncate (self->numbers, 0);
  }
  g_array_set_size (self->frames, self->frames->len - 1);
  add_break (self, frame.after);
  if (outer->has_boxes)
    self->draft->pending_space = ' ';
  /* The note moves to the end of the chapter, so the story goes on as if it were not there. */
  if (frame.style.is_note && !outer->style.is_note) {
    self->draft->pending_break = frame.story_break;
    self->draft->pending_space = frame.story_space;
    if (frame.after > CLTTS_BREAK_NONE)
      self->draft->pending_space = ' ';
    self->line_ends = 0;
  }
}

static void
walk (Walk *self, xmlNode *root)
{
  /* Tags that are never closed can nest deeper than a stack is high, so this does not recurse. */
  for (xmlNode *node = root; node; node = node == root ? NULL : node->next) {
    for (enter (self, node); node->type == XML_ELEMENT_NODE && node->children; enter (self, node))
      node = node->children;
    if (node->type == XML_ELEMENT_NODE)
      leave_element (self, node);
    while (node != root && !node->next) {
      node = node->parent;
      leave_element (self, node);
    }
  }
  flush_drop_cap (self);
  cltts_draft_break (self->draft, CLTTS_BREAK_PARAGRAPH);
}

static ClttsStyleSheet *
read_style_elements (xmlNode *root)
{
  g_autoptr (GString) all = g_string_new (NULL);

  CLTTS_XML_FOR_EACH (style, root, "style") {
    g_autofree gchar *media = cltts_xml_dup_attribute (style, "media");
    g_autofree gchar *text = cltts_xml_dup_text (style);

    /* What is in a <noscript> is for browsers of another kind, which show other parts. */
    if (!cltts_xml_is (style->parent, "noscript|style") &&
        (!media || cltts_css_media_applies (media)))
      g_string_append_printf (all, "%s\n", text);
  }
  return cltts_style_sheet_new (all->str);
}

void
cltts_html_append (ClttsDraft *draft, xmlDoc *page, const ClttsHtmlParams *params)
{
  xmlNode *root = xmlDocGetRootElement (page);
  g_autoptr (ClttsStyleSheet) own_sheet = read_style_elements (root);
  g_autoptr (GPtrArray) sheets = g_ptr_array_new ();
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  g_autoptr (GString) numbers = g_string_new (NULL);
  Walk self = {
    .draft = draft, .params = params, .sheets = sheets, .frames = frames, .numbers = numbers
  };
  gsize before = draft->book->text->len;

  if (params->sheets)
    g_ptr_array_extend (sheets, (GPtrArray *) params->sheets, NULL, NULL);
  g_ptr_array_add (sheets, own_sheet);
  g_array_append_vals (frames, &(Frame){ .is_outside = params->main_only }, 1);
  cltts_draft_break (draft, CLTTS_BREAK_PARAGRAPH);
  walk (&self, root);
  /* The page has no <main>, or one that only a script fills. */
  if (params->main_only && draft->book->text->len == before) {
    get_frame (&self)->is_outside = FALSE;
    walk (&self, root);
  }
}

static void
read_head (ClttsBook *book, xmlNode *root)
{
  xmlNode *head = cltts_xml_find (root, "head");
  g_autofree gchar *title = cltts_xml_dup_text (cltts_xml_find (head, "title"));
  g_autofree gchar *language = cltts_xml_dup_attribute (root, "lang");

  CLTTS_XML_FOR_EACH (meta, head, "meta") {
    g_autofree gchar *content = cltts_xml_dup_attribute (meta, "content");

    if (cltts_xml_has_word (meta, "name", "author|dc.creator"))
      cltts_draft_describe (&book->author, content);
    if (cltts_xml_has_word (meta, "name", "dc.title"))
      cltts_draft_describe (&book->title, content);
    if (!language &&
        (cltts_xml_has_word (meta, "name", "dc.language") ||
            cltts_xml_has_word (meta, "http-equiv", "content-language")))
      language = g_steal_pointer (&content);
  }
  cltts_draft_describe (&book->title, title);
  book->language = language ? cltts_language_code_intern (language) : NULL;
}

ClttsBook *
cltts_book_read_html (GBytes *file, const gchar *encoding, GError **error)
{
  g_autoptr (xmlDoc) page = cltts_xml_parse_html (file, encoding, CLTTS_SOURCE_WEB_PAGE, error);
  g_auto (ClttsDraft) draft = cltts_draft_start ();

  if (!page)
    return NULL;
  read_head (draft.book, xmlDocGetRootElement (page));
  cltts_html_append (&draft, page, &(ClttsHtmlParams){ .main_only = TRUE });
  return cltts_draft_finish (&draft);
}
