#include "src/documents/books/epub-upgrade.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/books/xml-edit.h"
#include "src/text/core/rewrite.h"

#define NAVIGATION \
  "<html xmlns='http://www.w3.org/1999/xhtml' xmlns:epub='http://www.idpf.org/2007/ops'>" \
  "<head><title>Contents</title></head><body><nav epub:type='toc'/></body></html>"
#define TABLE_PARTS "col|colgroup|tbody|td|tfoot|th|thead|tr"

/* Returns: (transfer full) (nullable): the value of the attribute @name, which is removed */
static gchar *
take_attribute (xmlNode *element, const gchar *name)
{
  for (xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
    if (xmlStrEqual (attribute->name, BAD_CAST name)) {
      gchar *value = cltts_xml_dup_text ((xmlNode *) attribute);

      xmlRemoveProp (attribute);
      return value;
    }
  }
  return NULL;
}

/* The package */

/* EPUB 2's opf:role and its like become <meta refines="#id">. */
static void
refine (xmlNode *metadata, xmlNode *element, guint *n_ids)
{
  static const gchar *const names[][2] = { { "role", "role" }, { "file-as", "file-as" },
    { "scheme", "identifier-type" } };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree gchar *value = take_attribute (element, names[i][0]);
    g_autofree gchar *id = value && *value ? cltts_xml_ensure_id (element, n_ids) : NULL;
    g_autofree gchar *link = id ? g_strconcat ("#", id, NULL) : NULL;

    if (link)
      cltts_xml_add (metadata, "meta", value, "refines", link, "property", names[i][1], "scheme",
          i == 0 ? "marc:relators" : NULL, NULL);
  }
}

static void
upgrade_metadata (xmlNode *metadata, guint *n_ids)
{
  gboolean has_date = FALSE;

  for (xmlNode *element = xmlFirstElementChild (metadata), *next; element; element = next) {
    g_autofree gchar *text = cltts_xml_dup_text (element);
    gboolean is_later_date = has_date && cltts_xml_is (element, "date");

    /* The oldest books have their metadata in these two groups. */
    while (cltts_xml_is (element, "dc-metadata|x-metadata") && element->children) {
      xmlNode *child = element->children;

      xmlUnlinkNode (child);
      xmlAddChild (metadata, child);
      if (xmlLastElementChild (metadata) != element)
        xmlReconciliateNs (metadata->doc, xmlLastElementChild (metadata));
      *text = '\0';
    }
    next = xmlNextElementSibling (element);
    if (cltts_xml_is (element, "meta"))
      continue;
    /* EPUB 3 allows no empty element, and only one <dc:date>. */
    if (is_later_date && *text)
      cltts_xml_add (metadata, "meta", text, "property", "dcterms:date", NULL);
    if (is_later_date || !*text) {
      xmlUnlinkNode (element);
      xmlFreeNode (element);
      continue;
    }
    has_date |= cltts_xml_is (element, "date");
    g_free (take_attribute (element, "event"));
    g_free (take_attribute (element, "type"));
    if (cltts_xml_is (element, "date|identifier|language|type|format"))
      g_free (take_attribute (element, "lang"));
    refine (metadata, element, n_ids);
  }
}

/* Some books name an identifier that they lack. */
static void
mend_identifier (xmlNode *root, xmlNode *metadata, guint *n_ids)
{
  g_autofree gchar *wanted = cltts_xml_dup_attribute (root, "unique-identifier");
  g_autofree gchar *id = NULL;
  xmlNode *last = NULL;

  CLTTS_XML_FOR_EACH (identifier, metadata, "identifier") {
    if (wanted && cltts_xml_has_word (identifier, "id", wanted))
      return;
    last = identifier;
  }
  id = last ? cltts_xml_ensure_id (last, n_ids) : NULL;
  if (id)
    cltts_xml_set (root, "unique-identifier", id);
}

static void
mark_cover (ClttsEpubPackage *package)
{
  CLTTS_XML_FOR_EACH (meta, package->metadata, "meta") {
    xmlNode *item = cltts_epub_package_get_item (package, meta, "content");

    if (cltts_xml_has_word (meta, "name", "cover") &&
        cltts_xml_has_word (item, "media-type", "image/jpeg|image/png|image/gif")) {
      cltts_xml_set (item, "properties", "cover-image");
      return;
    }
  }
}

/* Appends to @parent a list of the <navPoint> in @points (nullable), if there are any. */
static void
add_contents (xmlNode *parent, xmlNode *points, const gchar *ncx_path, const gchar *path)
{
  xmlNode *list = NULL;

  for (xmlNode *point = xmlFirstElementChild (points); point;
       point = xmlNextElementSibling (point)) {
    g_autofree gchar *title = cltts_xml_dup_text (cltts_xml_find (point, "text"));
    g_autofree gchar *target =
        cltts_zip_follow (cltts_xml_find (point, "content"), "src", ncx_path);
    g_autofree gchar *link = target ? cltts_xml_make_link (path, target) : NULL;
    xmlNode *entry;

    if (!link || !cltts_xml_is (point, "navPoint"))
      continue;
    list = list ? list : cltts_xml_add (parent, "ol", NULL, NULL);
    entry = cltts_xml_add (list, "li", NULL, NULL);
    cltts_xml_add (entry, "a", *title ? title : "Untitled", "href", link, NULL);
    /* Only a document that is not well-formed can nest deeper than the stack allows. */
    if (point->doc->type == XML_DOCUMENT_NODE)
      add_contents (entry, point, ncx_path, path);
  }
}

xmlDoc *
cltts_epub_upgrade_package (
    ClttsEpubPackage *package, const gchar *path, xmlDoc *ncx, const gchar *ncx_path)
{
  g_autoptr (GBytes) empty = g_bytes_new_static (NAVIGATION, strlen (NAVIGATION));
  g_autofree gchar *link = cltts_xml_make_link (package->path, path);
  xmlDoc *navigation = cltts_xml_parse (empty);
  xmlNode *nav = cltts_xml_find (xmlDocGetRootElement (navigation), "nav");
  xmlNode *root = xmlDocGetRootElement (package->document);
  xmlNode *guide = cltts_xml_find (root, "guide");
  guint n_ids = 0;

  cltts_xml_set (root, "version", "3.0");
  upgrade_metadata (package->metadata, &n_ids);
  mend_identifier (root, package->metadata, &n_ids);
  mark_cover (package);
  if (guide && !xmlFirstElementChild (guide)) {
    xmlUnlinkNode (guide);
    xmlFreeNode (guide);
  }

  if (ncx)
    add_contents (nav, cltts_xml_find (xmlDocGetRootElement (ncx), "navMap"), ncx_path, path);
  if (!nav->children) {
    g_autofree gchar *first = cltts_epub_package_dup_path (package,
        cltts_epub_package_get_item (package, cltts_xml_find (package->spine, "itemref"), "idref"));
    g_autofree gchar *start = cltts_xml_make_link (path, first ? first : path);

    cltts_xml_add (cltts_xml_add (cltts_xml_add (nav, "ol", NULL, NULL), "li", NULL, NULL), "a",
        "Start", "href", start, NULL);
  }
  cltts_xml_add (package->manifest, "item", NULL, "id", "cltts-nav", "href", link, "media-type",
      "application/xhtml+xml", "properties", "nav", NULL);
  return navigation;
}

/* The pages */

/* What becomes of an element or an attribute that HTML5 lacks. */
static const struct {
  const gchar *old_name, *new_name, *property, *value;
} renamed[] = {
  { "tt", "span", "font-family", "monospace" },
  { "big", "span", "font-size", "larger" },
  { "acronym", "abbr", NULL },
};

static const struct {
  const gchar *elements, *attribute;
  const gchar *property; /* NULL for an attribute that shows nothing */
} dropped[] = {
  { TABLE_PARTS, "align", "text-align" },
  { TABLE_PARTS, "valign", "vertical-align" },
  { TABLE_PARTS "|table", "width", "width" },
  { "table", "cellspacing", "border-spacing" },
  { TABLE_PARTS, "char", NULL },
  { TABLE_PARTS, "charoff", NULL },
  { "table", "summary", NULL },
  { "td", "abbr", NULL },
  { "td", "scope", NULL },
  { "td|th", "axis", NULL },
  { "a", "shape", NULL },
  { "a", "coords", NULL },
  { "a|link", "charset", NULL },
  { "a|link", "rev", NULL },
  { "img", "longdesc", NULL },
  { "head", "profile", NULL },
  { "html", "version", NULL },
  { "meta", "scheme", NULL },
  { "pre|script|style", "space", NULL },
};

/* An attribute gives way to any style sheet, so its rule must too: it has the least specificity
 * that a rule for one element can have, and it comes before the book's own rules. */
typedef struct {
  GString *css;
  GHashTable *numbers; /* of the rules, by their text */
} Rules;

/* @selector: goes on from @element, as in " > tr > td"; "" for @element itself */
static void
add_rule (Rules *rules, xmlNode *element, const gchar *selector, const gchar *property,
    const gchar *value)
{
  g_autofree gchar *rule = g_strdup_printf ("%s { %s: %s }", selector, property, value);
  g_autofree gchar *old = cltts_xml_dup_attribute (element, "class");
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (rules->numbers, rule));
  g_autofree gchar *classes = NULL;

  if (number == 0) {
    number = g_hash_table_size (rules->numbers) + 1;
    g_string_append_printf (rules->css, ".cltts-look-%u%s\n", number, rule);
    g_hash_table_insert (rules->numbers, g_steal_pointer (&rule), GUINT_TO_POINTER (number));
  }
  classes = g_strdup_printf ("%s%scltts-look-%u", old ? old : "", old ? " " : "", number);
  cltts_xml_set (element, "class", classes);
}

/* Removes the @attribute of @element, and has a rule give its value to @property (nullable). */
static void
restyle (Rules *rules, xmlNode *element, const gchar *attribute, const gchar *selector,
    const gchar *property)
{
  g_autofree gchar *value = take_attribute (element, attribute);
  g_autofree gchar *with_unit = NULL;

  if (!value || !property || !cltts_regex_matches ("^[a-zA-Z0-9.%]++$", value))
    return;
  with_unit = g_strconcat (value, g_ascii_isdigit (value[strlen (value) - 1]) ? "px" : "", NULL);
  add_rule (rules, element, selector, property, with_unit);
}

/* HTML5 knows only border="1", and none of the attributes "cellpadding", "frame" and "rules". */
static void
upgrade_table (Rules *rules, xmlNode *table)
{
  static const ClttsPair frames[] = { { "void", "hidden" }, { "above", "solid hidden hidden" },
    { "below", "hidden hidden solid" }, { "hsides", "solid hidden" }, { "vsides", "hidden solid" },
    { "lhs", "hidden hidden hidden solid" }, { "rhs", "hidden solid hidden hidden" },
    { "box", "solid" }, { "border", "solid" }, { NULL } };
  static const ClttsPair lines[] = { { "none", "none" }, { "rows", "solid none" },
    { "cols", "none solid" }, { "all", "solid" }, { NULL } };
  g_autofree gchar *frame = take_attribute (table, "frame");
  g_autofree gchar *ruled = take_attribute (table, "rules");
  g_autofree gchar *border = cltts_xml_dup_attribute (table, "border");
  const gchar *cells = cltts_xml_find (table, "tbody") ? " > * > tr > *" : " > tr > *";

  restyle (rules, table, "cellpadding", cells, "padding");
  if (border && !g_str_equal (border, "1")) {
    restyle (rules, table, "border", "", "border-width");
    cltts_xml_set (table, "border", g_str_equal (border, "0") ? NULL : "1");
  }
  if (frame && cltts_look_up (frames, frame))
    add_rule (rules, table, "", "border-style", cltts_look_up (frames, frame));
  if (ruled)
    add_rule (rules, table, "", "border-collapse", "collapse");
  if (ruled && cltts_look_up (lines, ruled)) {
    add_rule (rules, table, cells, "border-width", "1px");
    add_rule (rules, table, cells, "border-style", cltts_look_up (lines, ruled));
  }
}

/* In HTML5, each <col> is in a <colgroup>, and a table's foot follows its rows. */
static void
order_table (xmlNode *table)
{
  xmlNode *group = NULL, *foot = NULL;

  for (xmlNode *child = xmlFirstElementChild (table), *next; child; child = next) {
    next = xmlNextElementSibling (child);
    foot = cltts_xml_is (child, "tfoot") ? child : foot;
    if (!cltts_xml_is (child, "col"))
      continue;
    if (!group)
      group = xmlAddPrevSibling (
          child, xmlNewDocNode (table->doc, table->ns, BAD_CAST "colgroup", NULL));
    xmlUnlinkNode (child);
    xmlAddChild (group, child);
  }
  if (foot) {
    xmlUnlinkNode (foot);
    xmlAddChild (table, foot);
  }
}

/* In HTML5, terms and descriptions come in groups that have both. DocBook's tables of contents are
 * lists of terms alone. */
static void
complete_list (xmlNode *list)
{
  xmlNode *first = xmlFirstElementChild (list);

  if (cltts_xml_is (xmlLastElementChild (list), "dt"))
    cltts_xml_add (list, "dd", NULL, "style", "display: none", NULL);
  if (cltts_xml_is (first, "dd"))
    xmlAddPrevSibling (first, cltts_xml_add (list, "dt", NULL, "style", "display: none", NULL));
}

static void
upgrade_element (Rules *rules, xmlNode *element)
{
  static const gchar *const sizes[] = { "width", "height" };

  for (guint i = 0; i < G_N_ELEMENTS (renamed); i++) {
    if (!cltts_xml_is (element, renamed[i].old_name))
      continue;
    xmlNodeSetName (element, BAD_CAST renamed[i].new_name);
    if (renamed[i].property)
      add_rule (rules, element, "", renamed[i].property, renamed[i].value);
  }
  for (guint i = 0; i < G_N_ELEMENTS (dropped); i++) {
    if (cltts_xml_is (element, dropped[i].elements))
      restyle (rules, element, dropped[i].attribute, "", dropped[i].property);
  }
  /* A picture's size has to be in whole pixels. */
  for (guint i = 0; i < G_N_ELEMENTS (sizes) && cltts_xml_is (element, "img|object"); i++) {
    g_autofree gchar *size = cltts_xml_dup_attribute (element, sizes[i]);

    if (size && !cltts_regex_matches ("^[0-9]++$", size))
      restyle (rules, element, sizes[i], "", sizes[i]);
  }
  if (cltts_xml_is (element, "dl"))
    complete_list (element);
  if (cltts_xml_is (element, "table")) {
    upgrade_table (rules, element);
    order_table (element);
  }
  if (cltts_xml_is (element, "meta") && cltts_xml_has_word (element, "http-equiv", "content-type"))
    cltts_xml_set (element, "content", "text/html; charset=utf-8");
  else if (cltts_xml_is (element, "meta") && cltts_xml_has_word (element, "http-equiv", NULL)) {
    g_autofree gchar *name = take_attribute (element, "http-equiv");

    cltts_xml_set (element, "name", name);
  }
}

/* XHTML's DTD, which defines &nbsp; and its like, may not be named in EPUB 3. */
static void
replace_entity (xmlNode *reference)
{
  g_autofree gchar *text = cltts_xml_dup_entity (reference);

  cltts_xml_insert_before (reference, xmlNewDocText (reference->doc, BAD_CAST text));
  xmlUnlinkNode (reference);
  xmlFreeNode (reference);
}

static void
upgrade_tree (Rules *rules, xmlNode *root)
{
  for (xmlNode *element = root; element; element = cltts_xml_find_next (element, root, NULL)) {
    upgrade_element (rules, element);
    for (xmlNode *child = element->children, *next; child; child = next) {
      next = child->next;
      if (child->type == XML_ENTITY_REF_NODE)
        replace_entity (child);
    }
  }
}

void
cltts_epub_upgrade_page (xmlDoc *page, xmlNode *item)
{
  static const gchar *const features[][2] = { { "svg", "svg" }, { "math", "mathml" },
    { "script|form", "scripted" }, { "switch", "switch" } };
  g_autoptr (GString) css = g_string_new (NULL), properties = g_string_new (NULL);
  g_autoptr (GHashTable) numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  xmlNode *root = xmlDocGetRootElement (page), *head = cltts_xml_find (root, "head");
  xmlNode *title = cltts_xml_find (head, "title");
  g_autofree gchar *title_text = cltts_xml_dup_text (title);
  xmlDtd *doctype = xmlGetIntSubset (page);

  upgrade_tree (&(Rules){ css, numbers }, root);
  if (head && css->len > 0)
    xmlAddPrevSibling (
        head->children, cltts_xml_add (head, "style", css->str, "type", "text/css", NULL));
  if (title && !*title_text)
    xmlNodeAddContent (title, BAD_CAST "Untitled");
  if (doctype) {
    xmlFree ((xmlChar *) g_steal_pointer (&doctype->ExternalID));
    xmlFree ((xmlChar *) g_steal_pointer (&doctype->SystemID));
  }
  for (guint i = 0; i < G_N_ELEMENTS (features); i++) {
    if (cltts_xml_find (root, features[i][0]))
      g_string_append_printf (properties, "%s%s", properties->len ? " " : "", features[i][1]);
  }
  if (properties->len > 0)
    cltts_xml_set (item, "properties", properties->str);
}
