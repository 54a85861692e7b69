/* Reads a Word document (Office Open XML) as it shows with all of its tracked changes accepted.
 *
 * The body is a list of paragraphs <p> and tables, and a paragraph is a list of runs <r>, which
 * hold the text. Headers, footers and comments are in other files of the archive, which are not
 * read. */
#include "opencl/base/regex.h"
#include "src/documents/books/docx-languages.h"
#include "src/documents/books/docx-styles.h"
#include "src/documents/books/finish.h"
#include "src/documents/books/plain.h"
#include "src/documents/books/zip.h"
#include "src/error.h"

/* Tracked deletions, the older of two forms of a drawing, ruby text, and the formatting. */
#define SKIPPED "del|moveFrom|Fallback|rt|pPr|rPr|sectPr|sdtPr|tblPr|trPr|tcPr"

/* A line in bold is a heading below those that have a style. It is one level up in a font of 14
 * points, which is counted as ClttsDocxFormat does. */
#define BOLD_LEVEL CLTTS_DOCX_BODY_LEVEL
#define LARGE_SIZE (1 + 2 * 14)
#define BOLD_HEADING "^(?=.*\\pL)[^\\x{2028}]{1,100}(?<![.,:;!\\s”\"])\\s*+$"

enum { BODY, STYLES, NUMBERING, FOOTNOTES, ENDNOTES, PROPERTIES, N_PARTS };

typedef struct {
  ClttsDraft draft;
  ClttsZip zip;
  xmlDoc *parts[N_PARTS]; /* all but the body are nullable */
  ClttsDocxStyles *styles;
  GHashTable *notes; /* the notes that are not yet read, by their kind and id */

  /* The paragraph under way. */
  GString *text;    /* what is not yet in the draft */
  GArray *runs;     /* ClttsDocxRun: the languages of that text */
  guint bold_level; /* the heading that its text looks like; G_MAXUINT once any is not bold */
  GQueue asides;    /* xmlNode: its notes and text boxes, which are read after it */
  gboolean is_cell; /* it is all that a table's cell holds */
} Reader;

static void
reader_clear (Reader *self)
{
  cltts_draft_clear (&self->draft);
  cltts_zip_clear (&self->zip);
  for (guint i = 0; i < N_PARTS; i++)
    g_clear_pointer (&self->parts[i], xmlFreeDoc);
  g_clear_pointer (&self->styles, cltts_docx_styles_free);
  g_hash_table_unref (self->notes);
  g_string_free (self->text, TRUE);
  g_array_unref (self->runs);
  g_queue_clear (&self->asides);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

/* The archive */

/* @relations: (nullable): those of the file @base. @type: the end of a relationship's type
 * Returns: (transfer full) (nullable): the path of the related file */
static gchar *
find_related (xmlDoc *relations, const gchar *base, const gchar *type)
{
  CLTTS_XML_FOR_EACH (node, xmlDocGetRootElement (relations), "Relationship") {
    g_autofree gchar *found = cltts_xml_dup_attribute (node, "Type");

    if (found && g_str_has_suffix (found, type))
      return cltts_zip_follow (node, "Target", base);
  }
  return NULL;
}

/* @path: (nullable). @document: (out) (nullable): NULL if the archive has no such file */
static gboolean
load_optional (Reader *self, const gchar *path, xmlDoc **document, GError **error)
{
  if (path && !cltts_zip_unpack (&self->zip, path, error))
    return FALSE;
  return !cltts_zip_get_file (&self->zip, path) ||
      (*document = cltts_zip_parse (&self->zip, path, error));
}

static gboolean
load_parts (Reader *self, GError **error)
{
  static const gchar *const types[] = { [STYLES] = "/styles",
    [NUMBERING] = "/numbering",
    [FOOTNOTES] = "/footnotes",
    [ENDNOTES] = "/endnotes",
    [PROPERTIES] = "/core-properties" };
  g_autoptr (xmlDoc) package = NULL, relations = NULL;
  g_autofree gchar *body = NULL, *relations_path = NULL;
  const gchar *name;

  if (!load_optional (self, "/_rels/.rels", &package, error))
    return FALSE;
  body = find_related (package, "/", "/officeDocument");
  if (!body)
    body = g_strdup ("/word/document.xml");
  name = strrchr (body, '/');
  relations_path = g_strdup_printf ("%.*s/_rels%s.rels", (gint) (name - body), body, name);
  self->parts[BODY] = cltts_zip_load (&self->zip, body, error);
  if (!self->parts[BODY] || !load_optional (self, relations_path, &relations, error))
    return FALSE;
  for (guint i = STYLES; i < N_PARTS; i++) {
    g_autofree gchar *path = i == PROPERTIES ? find_related (package, "/", types[i])
                                             : find_related (relations, body, types[i]);

    if (!load_optional (self, path, &self->parts[i], error))
      return FALSE;
  }
  return cltts_docx_get_child (xmlDocGetRootElement (self->parts[BODY]), "body") ||
      cltts_fail (error, CLTTS_ERROR_FORMAT, "The DOCX has no body. " CLTTS_ZIP_GET_AGAIN);
}

/* @node: a note or a reference to one. Returns: (transfer full): such as "f2" for footnote 2 */
static gchar *
make_note_key (const xmlNode *node)
{
  g_autofree gchar *id = cltts_xml_dup_attribute (node, "id");

  return g_strdup_printf ("%c%s", *cltts_xml_get_name (node), id ? id : "");
}

/* Paragraphs */

static void
flush (Reader *self)
{
  cltts_docx_append_runs (&self->draft, self->text->str, self->runs);
  g_string_truncate (self->text, 0);
  g_array_set_size (self->runs, 0);
  self->bold_level = 0;
}

static gboolean
is_blank (const gchar *text)
{
  return !text[strspn (text, " ")];
}

/* Notes what the @format of the words that come next says of their paragraph. */
static void
note_format (Reader *self, const ClttsDocxFormat *format)
{
  guint level = BOLD_LEVEL - (format->size >= LARGE_SIZE);

  self->bold_level = format->is_bold == CLTTS_DOCX_ON ? MAX (self->bold_level, level) : G_MAXUINT;
  /* Word gives any language at all to text that it does not check, such as a citation. */
  if (format->is_unchecked != CLTTS_DOCX_ON)
    g_array_append_vals (self->runs, &(ClttsDocxRun){ self->text->len, format->language }, 1);
}

static void
append_text (Reader *self, const xmlNode *node, const ClttsDocxFormat *format)
{
  xmlChar *content = xmlNodeGetContent (node);
  const gchar *text = content ? (const gchar *) content : "";

  if (format->is_raised != CLTTS_DOCX_ON && !is_blank (text))
    note_format (self, format);
  if (format->is_raised == CLTTS_DOCX_ON)
    cltts_plain_raise (self->text, text);
  else
    g_string_append (self->text, text);
  xmlFree (content);
}

static void
queue_note (Reader *self, const xmlNode *reference)
{
  g_autofree gchar *key = make_note_key (reference);
  xmlNode *note = g_hash_table_lookup (self->notes, key);

  if (g_hash_table_remove (self->notes, key))
    g_queue_push_tail (&self->asides, note);
}

/* The signs of a formula are not text, but follow from its elements.
 * @is_end: whether the content of @node is read, or still to come */
static void
append_signs (GString *text, const xmlNode *node, gboolean is_end)
{
  static const gchar *const signs[][3] = { { "den", "/", "" }, { "sup", "^", " " },
    { "sub", " ", " " }, { "d", "(", ")" }, { "rad", "√", "" }, { "nary", "∫", "" } };
  const xmlNode *own = cltts_docx_get_child (
      cltts_docx_get_child (node, "dPr|naryPr"), is_end ? "endChr" : "begChr|chr");
  g_autofree gchar *sign = cltts_xml_dup_attribute (own, "val");

  for (guint i = 0; node->children && i < G_N_ELEMENTS (signs); i++) {
    if (cltts_xml_is (node, signs[i][0]))
      g_string_append (text, sign ? sign : signs[i][1 + is_end]);
  }
}

/* Reads the content of @parent, which is a paragraph or an element inside one. */
static void
read_inline (Reader *self, const xmlNode *parent, ClttsDocxFormat format)
{
  if (cltts_xml_is (parent, "r"))
    cltts_docx_styles_apply (self->styles, cltts_docx_get_child (parent, "rPr"), &format);
  if (cltts_xml_is (parent, "r") && format.is_hidden == CLTTS_DOCX_ON)
    return;
  for (xmlNode *node = parent->children; node; node = node->next) {
    if (cltts_xml_is (node, "t")) {
      append_text (self, node, &format);
    } else if (cltts_xml_is (node, "br|cr")) {
      g_string_append (self->text,
          cltts_xml_has_word (node, "type", "page|column") ||
                  self->draft.style.kind == CLTTS_PASSAGE_HEADING
              ? " "
              : "\u2028");
    } else if (cltts_xml_is (node, "tab|ptab|noBreakHyphen")) {
      g_string_append_c (self->text, cltts_xml_is (node, "noBreakHyphen") ? '-' : ' ');
    } else if (cltts_xml_is (node, "footnoteReference|endnoteReference")) {
      queue_note (self, node);
      if (cltts_xml_has_word (node, "customMarkFollows", "1|true|on"))
        return;
    } else if (cltts_xml_is (node, "txbxContent")) {
      g_queue_push_tail (&self->asides, node);
    } else if (node->type == XML_ELEMENT_NODE && !cltts_xml_is (node, SKIPPED)) {
      append_signs (self->text, node, FALSE);
      read_inline (self, node, format);
      append_signs (self->text, node, TRUE);
    }
  }
}

/* Whether the next paragraph goes on where the one with @properties (nullable) ends: that one is a
 * drop cap, or its end is deleted or hidden. */
static gboolean
runs_on (const xmlNode *properties)
{
  return cltts_xml_has_word (
             cltts_docx_get_child (properties, "framePr"), "dropCap", "drop|margin") ||
      cltts_docx_get_child (cltts_docx_get_child (properties, "rPr"), "del|moveFrom");
}

/* Many manuscripts use no styles, and their headings are known by their words or their type.
 * Returns: the level of the paragraph under way, or 0 if it is no heading */
static guint
guess_level (const Reader *self, gboolean is_item)
{
  guint level = cltts_plain_rank_heading (self->text->str);

  if (self->is_cell || self->draft.style.is_note)
    return 0;
  if (level || is_item || self->bold_level == G_MAXUINT)
    return level;
  return cltts_regex_matches (BOLD_HEADING, self->text->str) ? self->bold_level : 0;
}

static void
read_paragraph (Reader *self, const xmlNode *paragraph)
{
  const xmlNode *properties = cltts_docx_get_child (paragraph, "pPr");
  ClttsDocxFormat format = cltts_docx_styles_get_default (self->styles);
  ClttsDraft *draft = &self->draft;
  gsize start = draft->book->text->len;
  g_autofree gchar *number = NULL;
  guint level;

  cltts_docx_styles_apply (self->styles, properties, &format);
  if (format.is_contents)
    return;
  if (runs_on (properties)) {
    read_inline (self, paragraph, format);
    return;
  }
  level = format.level < CLTTS_DOCX_BODY_LEVEL && !draft->style.is_note ? format.level : 0;
  draft->style.kind = level ? CLTTS_PASSAGE_HEADING : CLTTS_PASSAGE_PROSE;
  read_inline (self, paragraph, format);
  /* An empty paragraph that ends a section is only the section's mark, and has no number. */
  if (format.is_hidden != CLTTS_DOCX_ON &&
      (self->text->len > 0 || !cltts_docx_get_child (properties, "sectPr")))
    number = cltts_docx_styles_count_item (self->styles, &format);
  if (!self->is_cell)
    cltts_draft_break (draft, number && !level ? CLTTS_BREAK_SENTENCE : CLTTS_BREAK_PARAGRAPH);
  if (number && *number && !is_blank (self->text->str)) {
    g_string_prepend (g_string_prepend_c (self->text, ' '), number);
    for (guint i = 0; i < self->runs->len; i++)
      g_array_index (self->runs, ClttsDocxRun, i).start += strlen (number) + 1;
  }

  if (!level && (level = guess_level (self, number != NULL)))
    draft->style.kind = CLTTS_PASSAGE_HEADING;
  flush (self);
  if (level)
    cltts_draft_add_heading (draft, start, level);
}

/* Blocks */

static gboolean
is_left_out (const xmlNode *node)
{
  const xmlNode *properties = cltts_docx_get_child (node, "trPr|sdtPr");
  g_autofree gchar *gallery = cltts_xml_dup_attribute (
      cltts_docx_get_child (cltts_docx_get_child (properties, "docPartObj"), "docPartGallery"),
      "val");

  return cltts_xml_is (node, SKIPPED) || cltts_docx_get_child (properties, "del") ||
      g_strcmp0 (gallery, "Table of Contents") == 0;
}

static void
read_blocks (Reader *self, const xmlNode *parent, gboolean is_aside)
{
  for (xmlNode *node = parent->children; node; node = node->next) {
    if (cltts_xml_is (node, "p")) {
      read_paragraph (self, node);
    } else if (cltts_xml_is (node, "altChunk")) {
      g_ptr_array_add (self->draft.book->warnings,
          g_strdup ("A file that is embedded in the DOCX is left out. Save the DOCX again with "
                    "Word or LibreOffice, which merges that file."));
    } else if (node->type == XML_ELEMENT_NODE && !is_left_out (node)) {
      if (cltts_xml_is (node, "tbl|tr"))
        cltts_draft_break (
            &self->draft, cltts_xml_is (node, "tr") ? CLTTS_BREAK_SENTENCE : CLTTS_BREAK_PARAGRAPH);
      if (cltts_xml_is (node, "tc")) {
        xmlNode *first = cltts_docx_get_child (node, "p|tbl");

        self->is_cell = cltts_xml_is (first, "p") && !xmlNextElementSibling (first);
        cltts_draft_separate_cell (&self->draft);
      }
      read_blocks (self, node, is_aside || cltts_xml_is (node, "tr"));
      self->is_cell &= !cltts_xml_is (node, "tc");
    }
    /* The asides of an aside join the queue, so that a chain of notes needs no recursion. */
    while (!is_aside && self->asides.length > 0 && (self->text->len == 0 || !node->next)) {
      const xmlNode *aside = g_queue_pop_head (&self->asides);

      flush (self);
      self->draft.style.is_note = !cltts_xml_is (aside, "txbxContent");
      read_blocks (self, aside, TRUE);
      flush (self);
      self->draft.style.is_note = FALSE;
    }
  }
}

static void
describe (Reader *self)
{
  ClttsBook *book = self->draft.book;
  g_autofree gchar *title =
      cltts_xml_dup_text (cltts_xml_find (xmlDocGetRootElement (self->parts[PROPERTIES]), "title"));
  g_autofree gchar *author = cltts_xml_dup_text (
      cltts_xml_find (xmlDocGetRootElement (self->parts[PROPERTIES]), "creator"));

  cltts_draft_describe (&book->title, title);
  cltts_draft_describe (&book->author, author);
  book->language = cltts_docx_styles_get_default (self->styles).language;
}

ClttsBook *
cltts_book_read_docx (GBytes *file, GError **error)
{
  g_auto (Reader) self = { .draft = cltts_draft_start (),
    .notes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .text = g_string_new (NULL),
    .runs = g_array_new (FALSE, FALSE, sizeof (ClttsDocxRun)) };

  cltts_zip_init (&self.zip, file, "DOCX");
  if (!load_parts (&self, error))
    return NULL;
  self.styles = cltts_docx_styles_new (
      xmlDocGetRootElement (self.parts[STYLES]), xmlDocGetRootElement (self.parts[NUMBERING]));
  for (guint part = FOOTNOTES; part <= ENDNOTES; part++) {
    CLTTS_XML_FOR_EACH (note, xmlDocGetRootElement (self.parts[part]), "footnote|endnote")
      g_hash_table_insert (self.notes, make_note_key (note), note);
  }
  describe (&self);
  read_blocks (
      &self, cltts_docx_get_child (xmlDocGetRootElement (self.parts[BODY]), "body"), FALSE);
  flush (&self);
  return cltts_draft_finish (&self.draft);
}
