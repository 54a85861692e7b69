#include "src/documents/books/html.h"

#include <libxml/HTMLparser.h>
#include <string.h>

#include "opencl/base/regex.h"

#define HEADINGS "h1|h2|h3|h4|h5|h6"
#define BLOCKS \
  HEADINGS "|address|article|aside|blockquote|body|caption|center|dd|details|div|dl|dt|fieldset|" \
           "figcaption|figure|footer|form|header|hgroup|hr|legend|li|main|ol|p|pre|section|" \
           "summary|table|tr|ul"
/* Ruby text repeats what it stands above, an annotation repeats its formula, and each case of an
 * EPUB's switch repeats its default. */
#define UNSEEN \
  "title|script|style|template|noscript|nav|rt|rp|desc|annotation|annotation-xml|select|iframe|" \
  "audio|video|case"

/* How pages and footnotes are marked in EPUB 3, by ARIA, and by the usual classes. */
#define MARK_TYPES "pagebreak|noteref|backlink"
#define MARK_ROLES "doc-pagebreak|doc-noteref|doc-backlink"
#define MARK_CLASSES \
  "pagenum|pageno|page-num|page-number|pagenumber|pagebreak|x-ebookmaker-pageno|linenum|lnum|" \
  "fnanchor|fnref|noteref|footnote-ref|footnote-reference|footnote-back|footnote-backref|" \
  "reference|mw-editsection"
/* A longer element holds more than a mark, whatever it is called. */
#define MAX_MARK_LENGTH 20
#define NOTE_SIGN "^(?:[\\[(](?:[0-9]{1,4}|[A-Za-z]|[*†‡§]++)[\\])]|[*†‡§↩\\x{FE0E}]++)$"
#define NOTE_NUMBER "^(?:[0-9]{1,4}|[a-z])$"

typedef struct {
  ClttsDraft *draft;
  GString *text;
  GHashTable *anchors;
  const gchar *name;

  /* The outermost open elements of these kinds; nullable. */
  const xmlNode *skipped, *heading, *preformatted;
  gsize heading_start;
} Walk;

static void
end_paragraph (Walk *self)
{
  GString *text = self->text;

  while (text->len > 0 && !g_str_has_suffix (text->str + MAX (text->len, 2) - 2, "\n\n"))
    g_string_append_c (text, '\n');
}

static gboolean
is_after_space (const Walk *self)
{
  return self->text->len == 0 || g_ascii_isspace (self->text->str[self->text->len - 1]);
}

static void
append_text (Walk *self, const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);

  for (const gchar *p = valid; *p; p++) {
    if (!g_ascii_isspace (*p) || (*p == '\n' && self->preformatted))
      g_string_append_c (self->text, *p);
    else if (!is_after_space (self))
      g_string_append_c (self->text, ' ');
  }
}

/* XHTML may use HTML's entities, whose definitions are not loaded. */
static void
append_entity (Walk *self, const xmlNode *node)
{
  const htmlEntityDesc *known = htmlEntityLookup (node->name);
  g_autofree gchar *defined = cltts_xml_dup_text (node);

  if (known)
    g_string_append_unichar (self->text, known->value);
  else
    append_text (self, defined);
}

static gboolean
is_link (const xmlNode *node)
{
  g_autofree gchar *target =
      cltts_xml_is (node, "a") ? cltts_xml_dup_attribute (node, "href") : NULL;

  return target && strchr (target, '#');
}

/* A raised number is a power, unless it is a link or follows punctuation. */
static gboolean
is_raised_note (const Walk *self, xmlNode *node)
{
  gunichar before =
      self->text->len ? g_utf8_get_char (g_utf8_prev_char (self->text->str + self->text->len)) : 0;

  if (cltts_xml_is (node, "a"))
    return cltts_xml_find (node, "sup") != NULL;
  return is_link (cltts_xml_find (node, "a")) ||
      (before && g_utf8_strchr (".,;:!?”’\"", -1, before));
}

/* Whether @node is a footnote's mark or a page's number. */
static gboolean
is_mark (const Walk *self, xmlNode *node)
{
  gboolean is_declared = cltts_xml_has_word (node, "type", MARK_TYPES) ||
      cltts_xml_has_word (node, "role", MARK_ROLES) ||
      cltts_xml_has_word (node, "class", MARK_CLASSES);
  g_autofree gchar *text = NULL;

  if (!is_declared && !is_link (node) && !cltts_xml_is (node, "sup"))
    return FALSE;
  text = cltts_xml_dup_text (node);
  if (is_declared)
    return g_utf8_strlen (text, -1) <= MAX_MARK_LENGTH && !cltts_xml_find (node, HEADINGS);
  return cltts_regex_matches (NOTE_SIGN, text) ||
      (cltts_regex_matches (NOTE_NUMBER, text) && is_raised_note (self, node));
}

static gboolean
is_unseen (const xmlNode *node)
{
  g_autofree gchar *hidden = cltts_xml_dup_attribute (node, "hidden");
  g_autofree gchar *style = cltts_xml_dup_attribute (node, "style");

  return hidden || cltts_xml_is (node, UNSEEN) ||
      (style && cltts_regex_matches ("(?i)display\\s*+:\\s*+none", style));
}

/* A picture is read only if it stands for text: a heading, or the large first letter of a word. */
static void
append_picture (Walk *self, const xmlNode *node)
{
  g_autofree gchar *text = cltts_xml_dup_attribute (node, "alt");
  g_autofree gchar *heading = self->heading ? cltts_xml_dup_text (self->heading) : NULL;

  if (text && ((heading && !*heading) || cltts_regex_matches ("^[“\"‘]?\\p{Lu}$", text)))
    append_text (self, text);
}

/* Returns: whether @node was a raised number, which would else join the number before it */
static gboolean
append_power (Walk *self, const xmlNode *node)
{
  static const gchar *const digits[] = { "⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹" };
  g_autofree gchar *text = cltts_xml_is (node, "sup") ? cltts_xml_dup_text (node) : NULL;

  if (!text || !cltts_regex_matches ("^[0-9]++$", text))
    return FALSE;
  for (const gchar *p = text; *p; p++)
    g_string_append (self->text, digits[*p - '0']);
  return TRUE;
}

static void
note_anchor (Walk *self, const xmlNode *node)
{
  g_autofree gchar *id =
      cltts_xml_dup_attribute (node, cltts_xml_is (node, "a") ? "id|name" : "id");

  if (id && self->anchors)
    g_hash_table_insert (
        self->anchors, g_strconcat (self->name, "#", id, NULL), GSIZE_TO_POINTER (self->text->len));
}

static void
enter_element (Walk *self, xmlNode *node)
{
  /* A heading stays one paragraph, whatever is in it. */
  if ((cltts_xml_is (node, BLOCKS "|br") && self->heading) || cltts_xml_is (node, "text|mi|mn|mo"))
    append_text (self, " ");
  else if (cltts_xml_is (node, BLOCKS))
    end_paragraph (self);
  else if (cltts_xml_is (node, "br"))
    g_string_append_c (self->text, '\n');
  else if (cltts_xml_is (node, "td|th") && xmlPreviousElementSibling (node))
    append_text (self, ", ");
  else if (cltts_xml_is (node, "img"))
    append_picture (self, node);

  if (cltts_xml_is (node, HEADINGS) && !self->heading) {
    self->heading = node;
    self->heading_start = self->text->len;
  }
  if (cltts_xml_is (node, "pre") && !self->preformatted)
    self->preformatted = node;
}

static void
enter (Walk *self, xmlNode *node)
{
  if (node->type == XML_ELEMENT_NODE) {
    if (!self->skipped && (is_unseen (node) || is_mark (self, node) || append_power (self, node)))
      self->skipped = node;
    if (!self->skipped)
      enter_element (self, node);
    note_anchor (self, node);
  } else if (self->skipped) {
    return;
  } else if ((node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE) &&
      node->content) {
    append_text (self, (const gchar *) node->content);
  } else if (node->type == XML_ENTITY_REF_NODE) {
    append_entity (self, node);
  }
}

static void
leave (Walk *self, const xmlNode *node)
{
  if (node == self->heading) {
    const gchar *name = (const gchar *) node->name;

    cltts_draft_add_heading (self->draft, self->heading_start, name[strlen (name) - 1] - '0', NULL);
    self->heading = NULL;
  }
  if (node == self->preformatted)
    self->preformatted = NULL;
  if (!self->skipped && !self->heading && cltts_xml_is (node, BLOCKS))
    end_paragraph (self);
  if (node == self->skipped)
    self->skipped = NULL;
}

void
cltts_html_append (ClttsDraft *draft, xmlDoc *page, GHashTable *anchors, const gchar *name)
{
  Walk self = { .draft = draft, .text = draft->book->text, .anchors = anchors, .name = name };
  xmlNode *root = xmlDocGetRootElement (page), *node = root;

  /* Tags that are never closed can nest deeper than a stack is high, so this does not recurse. */
  while (node) {
    enter (&self, node);
    if (node->type == XML_ELEMENT_NODE && node->children) {
      node = node->children;
      continue;
    }
    leave (&self, node);
    while (node != root && !node->next && node->parent) {
      node = node->parent;
      leave (&self, node);
    }
    node = node == root ? NULL : node->next;
  }
  end_paragraph (&self);
}

static void
read_head (ClttsBook *book, xmlNode *root)
{
  xmlNode *head = cltts_xml_find (root, "head");
  g_autofree gchar *title = cltts_xml_dup_text (cltts_xml_find (head, "title"));

  for (xmlNode *meta = cltts_xml_find (head, "meta"); meta;
       meta = cltts_xml_find_next (meta, head, "meta")) {
    g_autofree gchar *content = cltts_xml_dup_attribute (meta, "content");

    if (cltts_xml_has_word (meta, "name", "author|dc.creator"))
      cltts_draft_describe (&book->author, content);
    if (cltts_xml_has_word (meta, "name", "dc.title"))
      cltts_draft_describe (&book->title, content);
  }
  cltts_draft_describe (&book->title, title);
}

ClttsBook *
cltts_book_read_html (GBytes *file, const gchar *encoding, GError **error)
{
  g_autoptr (xmlDoc) page = cltts_xml_parse_html (file, encoding, error);
  g_auto (ClttsDraft) draft = { 0 };

  if (!page)
    return NULL;
  cltts_draft_init (&draft);
  read_head (draft.book, xmlDocGetRootElement (page));
  cltts_html_append (&draft, page, NULL, NULL);
  return cltts_draft_finish (&draft);
}
