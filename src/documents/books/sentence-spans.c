#include "src/documents/books/sentence-spans.h"

#include <string.h>

#include "opencl/base/macros.h"
#include "src/documents/books/xml-edit.h"

/* The elements that may stand inside a span. */
#define INLINE \
  "a|abbr|acronym|b|bdi|bdo|big|br|cite|code|data|del|dfn|em|font|i|img|ins|kbd|mark|q|s|samp|" \
  "small|span|strike|strong|sub|sup|time|tt|u|var|wbr|" INLINE_WHOLE
#define INLINE_WHOLE "math|ruby|svg|select|textarea"
/* The elements that can hold no span; "text" is SVG's. */
#define WHOLE "math|ruby|select|textarea|text|title|desc"
/* Only a page that is not well-formed nests deeper. */
#define MAX_DEPTH 256
#define SEVERAL G_MAXUINT

/* What a node holds. Its spot's sentence is SEVERAL if there is more than one. */
typedef struct {
  ClttsSpot spot;
  gboolean is_inline;
} Label;

typedef struct {
  const GString *text;
  ClttsLocateFunc locate;
  gpointer user_data;
  GHashTable *labels; /* Label by node */
  GArray *spans;
} Marker;

static Label
get_label (const Marker *self, const xmlNode *node)
{
  const Label *label = g_hash_table_lookup (self->labels, node);

  return label ? *label : (Label){ .is_inline = node->type != XML_ELEMENT_NODE };
}

static void
set_label (Marker *self, xmlNode *node, ClttsSpot spot, gboolean is_inline)
{
  g_hash_table_insert (self->labels, node, cltts_new (Label, spot, is_inline));
}

/* The bytes of a text node that belong to one sentence. */
typedef struct {
  gsize start, end;
  ClttsSpot spot;
} Run;

/* The reader drops some characters and adds others at the start, so the node's characters are
 * matched with the source's from the end. Returns: (transfer full): Run, the last one first */
static GArray *
find_runs (const Marker *self, const ClttsHtmlPlace *place, const gchar *content)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (Run));
  const gchar *first = self->text->str + place->start, *source = self->text->str + place->end;

  for (const gchar *end = content + strlen (content), *p; end > content; end = p) {
    Run *run = runs->len ? &g_array_index (runs, Run, runs->len - 1) : NULL;
    ClttsSpot spot;

    p = g_utf8_prev_char (end);
    while (source > first && g_ascii_isspace (source[-1]))
      source--;
    if (source == first || g_utf8_get_char (g_utf8_prev_char (source)) != g_utf8_get_char (p))
      continue;
    source = g_utf8_prev_char (source);
    spot = self->locate (source - self->text->str, self->user_data);
    if (run && run->spot.sentence == spot.sentence)
      *run = (Run){ p - content, run->end, spot };
    else
      g_array_append_vals (runs, &(Run){ p - content, end - content, spot }, 1);
  }
  return runs;
}

static xmlNode *
insert_text (xmlNode *next, const gchar *text, gsize size)
{
  xmlNode *node = xmlNewDocTextLen (next->doc, BAD_CAST text, (gint) size);

  cltts_xml_insert_before (next, node);
  return node;
}

/* Replaces a text node by one for each sentence in it, and by others for what is between those. */
static void
divide_text (Marker *self, const ClttsHtmlPlace *place)
{
  const gchar *content = (const gchar *) place->node->content;
  g_autoptr (GArray) runs =
      find_runs (self, place, g_utf8_validate (content, -1, NULL) ? content : "");
  gsize done = 0;

  for (guint i = runs->len; i-- > 0;) {
    const Run *run = &g_array_index (runs, Run, i);

    if (run->start > done)
      insert_text (place->node, content + done, run->start - done);
    set_label (self, insert_text (place->node, content + run->start, run->end - run->start),
        run->spot, TRUE);
    done = run->end;
  }
  if (content[done])
    insert_text (place->node, content + done, strlen (content + done));
  xmlUnlinkNode (place->node);
  xmlFreeNode (place->node);
}

static void
label_place (Marker *self, const ClttsHtmlPlace *place)
{
  gsize start = place->start;

  if (place->node->type == XML_TEXT_NODE || place->node->type == XML_CDATA_SECTION_NODE) {
    divide_text (self, place);
    return;
  }
  while (g_ascii_isspace (self->text->str[start]))
    start++;
  set_label (self, place->node, self->locate (start, self->user_data),
      place->node->type != XML_ELEMENT_NODE || cltts_xml_is (place->node, INLINE));
}

/* Labels @element and the elements in it, from the labels of their texts. */
static void
label_element (Marker *self, xmlNode *element, guint depth)
{
  gboolean is_whole = cltts_xml_is (element, WHOLE), has_block = FALSE;
  ClttsSpot spot = { 0 };

  if (g_hash_table_contains (self->labels, element) || depth > MAX_DEPTH)
    return;
  for (xmlNode *child = element->children; child; child = child->next) {
    Label label;

    if (child->type == XML_ELEMENT_NODE)
      label_element (self, child, depth + 1);
    label = get_label (self, child);
    has_block |= !label.is_inline;
    if (spot.sentence == 0)
      spot = label.spot;
    else if (label.spot.sentence != 0 && label.spot.sentence != spot.sentence && !is_whole)
      spot.sentence = SEVERAL;
  }
  has_block &= !cltts_xml_is (element, INLINE_WHOLE);
  /* The highlight goes on the innermost block, and not on a whole section with its pictures. */
  if (spot.sentence != 0 && !is_whole && (has_block || cltts_xml_is (element, "html|body")))
    spot.sentence = SEVERAL;
  set_label (self, element, spot, !has_block && cltts_xml_is (element, INLINE));
}

/* Puts the siblings from @first to @last into a new span. Returns: (transfer none) */
static xmlNode *
wrap (xmlNode *first, xmlNode *last)
{
  xmlNode *span = xmlNewDocNode (first->doc, first->parent->ns, BAD_CAST "span", NULL);

  cltts_xml_set (span, "class", CLTTS_SPAN_CLASS);
  cltts_xml_insert_before (first, span);
  span->next = last->next;
  *(last->next ? &last->next->prev : &span->parent->last) = span;
  first->prev = last->next = NULL;
  span->children = first;
  span->last = last;
  for (xmlNode *node = first; node; node = node->next)
    node->parent = span;
  return span;
}

/* Returns: the last of the inline siblings, from @first on, that go on with the same sentence */
static xmlNode *
find_last (const Marker *self, xmlNode *first)
{
  const Label own = get_label (self, first);
  xmlNode *last = first;

  for (xmlNode *node = first->next; own.is_inline && node; node = node->next) {
    const Label label = get_label (self, node);

    if (!label.is_inline || (label.spot.sentence != 0 && label.spot.sentence != own.spot.sentence))
      break;
    if (label.spot.sentence != 0)
      last = node;
  }
  return last;
}

static void
add_spans (Marker *self, xmlNode *parent)
{
  for (xmlNode *node = parent->children; node; node = node->next) {
    const Label label = get_label (self, node);
    xmlNode *last;

    if (label.spot.sentence == SEVERAL)
      add_spans (self, node);
    if (label.spot.sentence == SEVERAL || label.spot.sentence == 0)
      continue;
    last = find_last (self, node);
    if (last != node || node->type != XML_ELEMENT_NODE)
      node = wrap (node, last);
    g_array_append_vals (self->spans, &(ClttsSentenceSpan){ node, label.spot }, 1);
  }
}

GArray *
cltts_page_mark_sentences (
    const ClttsEpubPage *page, const GString *text, ClttsLocateFunc locate, gpointer user_data)
{
  g_autoptr (GHashTable) labels = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  Marker self = { .text = text,
    .locate = locate,
    .user_data = user_data,
    .labels = labels,
    .spans = g_array_new (FALSE, FALSE, sizeof (ClttsSentenceSpan)) };

  for (guint i = 0; i < page->places->len; i++)
    label_place (&self, &g_array_index (page->places, ClttsHtmlPlace, i));
  label_element (&self, xmlDocGetRootElement (page->document), 0);
  add_spans (&self, xmlDocGetRootElement (page->document));
  return self.spans;
}
