#include "src/documents/books/docx-styles.h"

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/text/core/language-code.h"

#define N_LIST_LEVELS 9
/* Longer chains of styles that are based on each other are circles. */
#define MAX_ANCESTORS 16
#define MAX_NUMBER_BYTES 100

typedef struct {
  ClttsDocxFormat format;
  gchar *parent; /* nullable */
} Style;

typedef struct {
  gchar pattern[MAX_NUMBER_BYTES]; /* such as "%1.%2"; empty for a bullet */
  gboolean is_lettered;
  guint start, count;
} Level;

/* The lists that refer to one definition count together. */
typedef struct {
  Level levels[N_LIST_LEVELS];
} Definition;

typedef struct {
  Definition *definition;        /* borrowed */
  guint restarts[N_LIST_LEVELS]; /* 1 + the number of the level's next item, or 0 to count on */
} List;

struct _ClttsDocxStyles {
  ClttsDocxFormat defaults;
  GHashTable *styles;      /* Style by id */
  GHashTable *definitions; /* Definition by number */
  GHashTable *lists;       /* List by number */
};

xmlNode *
cltts_docx_get_child (const xmlNode *parent, const gchar *names)
{
  xmlNode *child = parent ? parent->children : NULL;

  while (child && !cltts_xml_is (child, names))
    child = child->next;
  return child;
}

/* Returns: (transfer full) (nullable): the value of the child @name of @parent */
static gchar *
dup_value (const xmlNode *parent, const gchar *name)
{
  return cltts_xml_dup_attribute (cltts_docx_get_child (parent, name), "val");
}

/* Returns: 1 + the number in the attribute, or 0 if there is none */
static guint
read_number (const xmlNode *node, const gchar *attribute)
{
  g_autofree gchar *text = cltts_xml_dup_attribute (node, attribute);
  guint64 number;

  return text && g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT - 1, &number, NULL) ? number + 1
                                                                                       : 0;
}

static void
override (ClttsDocxFormat *format, const ClttsDocxFormat *own)
{
#define OVERRIDE(field) format->field = own->field ? own->field : format->field
  OVERRIDE (level);
  OVERRIDE (is_hidden);
  OVERRIDE (is_raised);
  OVERRIDE (is_bold);
  OVERRIDE (is_unchecked);
  OVERRIDE (size);
  OVERRIDE (is_contents);
  OVERRIDE (language);
  OVERRIDE (list);
  OVERRIDE (list_level);
#undef OVERRIDE
}

/* @node: (nullable) */
static ClttsDocxSwitch
read_switch (const xmlNode *node)
{
  if (!node)
    return CLTTS_DOCX_INHERITED;
  return cltts_xml_has_word (node, "val", "0|false|off") ? CLTTS_DOCX_OFF : CLTTS_DOCX_ON;
}

/* Changes @format by what @properties (nullable) says itself. */
static void
read_properties (const xmlNode *properties, ClttsDocxFormat *format)
{
  const xmlNode *raised = cltts_docx_get_child (properties, "vertAlign");
  const xmlNode *list = cltts_docx_get_child (properties, "numPr");
  g_autofree gchar *language = dup_value (properties, "lang");
  guint level = read_number (cltts_docx_get_child (properties, "outlineLvl"), "val");
  ClttsDocxFormat own = {
    .level = level ? MIN (level + 1, CLTTS_DOCX_BODY_LEVEL) : 0,
    .is_hidden = read_switch (cltts_docx_get_child (properties, "vanish")),
    .is_unchecked = read_switch (cltts_docx_get_child (properties, "noProof")),
    .is_bold = read_switch (cltts_docx_get_child (properties, "b")),
    .size = read_number (cltts_docx_get_child (properties, "sz"), "val"),
    .language = language ? cltts_language_code_intern (language) : NULL,
    .list = read_number (cltts_docx_get_child (list, "numId"), "val"),
    .list_level = read_number (cltts_docx_get_child (list, "ilvl"), "val"),
  };

  if (raised)
    own.is_raised =
        cltts_xml_has_word (raised, "val", "superscript") ? CLTTS_DOCX_ON : CLTTS_DOCX_OFF;
  override (format, &own);
}

static void
style_free (gpointer data)
{
  g_free (((Style *) data)->parent);
  g_free (data);
}

static void
apply_style (const ClttsDocxStyles *self, const gchar *id, guint depth, ClttsDocxFormat *format)
{
  const Style *style = id && depth < MAX_ANCESTORS ? g_hash_table_lookup (self->styles, id) : NULL;

  if (style) {
    apply_style (self, style->parent, depth + 1, format);
    override (format, &style->format);
  }
}

/* The id of a built-in style is translated, but its name is English in every version of Word. */
static void
add_style (ClttsDocxStyles *self, const xmlNode *node)
{
  g_autofree gchar *name = dup_value (node, "name");
  gchar *id = cltts_xml_dup_attribute (node, "styleId");
  Style *style;

  if (!id)
    return;
  style = g_new0 (Style, 1);
  style->parent = dup_value (node, "basedOn");
  read_properties (cltts_docx_get_child (node, "pPr"), &style->format);
  read_properties (cltts_docx_get_child (node, "rPr"), &style->format);
  if (name && cltts_regex_matches ("(?i)^heading [1-9]$", name))
    style->format.level = 1 + g_ascii_digit_value (name[strlen (name) - 1]);
  if (name && cltts_regex_matches ("(?i)^(?:sub)?title$", name))
    style->format.level = g_ascii_tolower (*name) == 't' ? 1 : CLTTS_DOCX_BODY_LEVEL;
  style->format.is_contents =
      name && cltts_regex_matches ("(?i)^(?:toc [1-9]|toc heading|table of figures)$", name);
  g_hash_table_insert (self->styles, id, style);
  if (cltts_xml_has_word (node, "default", "1|true") &&
      cltts_xml_has_word (node, "type", "paragraph"))
    override (&self->defaults, &style->format);
}

static void
add_definition (ClttsDocxStyles *self, xmlNode *node)
{
  Definition *definition = g_new0 (Definition, 1);
  gpointer id = GUINT_TO_POINTER (read_number (node, "abstractNumId"));

  CLTTS_XML_FOR_EACH (child, node, "lvl") {
    guint index = read_number (child, "ilvl") - 1;
    guint start = read_number (cltts_docx_get_child (child, "start"), "val");
    const xmlNode *kind = cltts_docx_get_child (child, "numFmt");
    g_autofree gchar *pattern = dup_value (child, "lvlText");

    if (index >= N_LIST_LEVELS)
      continue;
    definition->levels[index] = (Level){ .start = start ? start - 1 : 1,
      .is_lettered = cltts_xml_has_word (kind, "val", "lowerLetter|upperLetter") };
    if (pattern && !cltts_xml_has_word (kind, "val", "bullet|none"))
      g_strlcpy (definition->levels[index].pattern, pattern, MAX_NUMBER_BYTES);
  }
  g_hash_table_insert (self->definitions, id, definition);
}

static void
add_list (ClttsDocxStyles *self, xmlNode *node)
{
  List *list = g_new0 (List, 1);

  list->definition = g_hash_table_lookup (self->definitions,
      GUINT_TO_POINTER (read_number (cltts_docx_get_child (node, "abstractNumId"), "val")));
  CLTTS_XML_FOR_EACH (child, node, "lvlOverride") {
    guint index = read_number (child, "ilvl") - 1;

    if (index < N_LIST_LEVELS)
      list->restarts[index] = read_number (cltts_docx_get_child (child, "startOverride"), "val");
  }
  g_hash_table_insert (self->lists, GUINT_TO_POINTER (read_number (node, "numId")), list);
}

ClttsDocxStyles *
cltts_docx_styles_new (xmlNode *styles, xmlNode *numbering)
{
  ClttsDocxStyles *self = cltts_new (ClttsDocxStyles,
      .styles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, style_free),
      .definitions = g_hash_table_new_full (NULL, NULL, NULL, g_free),
      .lists = g_hash_table_new_full (NULL, NULL, NULL, g_free));

  read_properties (
      cltts_docx_get_child (cltts_xml_find (styles, "rPrDefault"), "rPr"), &self->defaults);
  CLTTS_XML_FOR_EACH (node, styles, "style")
    add_style (self, node);
  CLTTS_XML_FOR_EACH (node, numbering, "abstractNum")
    add_definition (self, node);
  CLTTS_XML_FOR_EACH (node, numbering, "num")
    add_list (self, node);
  return self;
}

void
cltts_docx_styles_free (ClttsDocxStyles *self)
{
  g_hash_table_unref (self->styles);
  g_hash_table_unref (self->lists);
  g_hash_table_unref (self->definitions);
  g_free (self);
}

ClttsDocxFormat
cltts_docx_styles_get_default (const ClttsDocxStyles *self)
{
  return self->defaults;
}

void
cltts_docx_styles_apply (
    const ClttsDocxStyles *self, const xmlNode *properties, ClttsDocxFormat *format)
{
  g_autofree gchar *id = dup_value (properties, "pStyle|rStyle");

  apply_style (self, id, 0, format);
  read_properties (properties, format);
}

/* A Roman numeral is written in digits, which are read the same and never taken for a word. */
static void
append_number (GString *out, const Level *level)
{
  guint number = level->start + MAX (level->count, 1) - 1;

  if (level->is_lettered && number >= 1 && number <= 'Z' - 'A' + 1)
    g_string_append_c (out, (gchar) ('A' + number - 1));
  else
    g_string_append_printf (out, "%u", number);
}

gchar *
cltts_docx_styles_count_item (ClttsDocxStyles *self, const ClttsDocxFormat *format)
{
  List *list =
      format->list > 1 ? g_hash_table_lookup (self->lists, GUINT_TO_POINTER (format->list)) : NULL;
  guint index = CLAMP (format->list_level, 1, N_LIST_LEVELS) - 1;
  Level *levels = list && list->definition ? list->definition->levels : NULL;
  GString *number;

  if (!levels)
    return NULL;
  if (list->restarts[index]) {
    levels[index].start = list->restarts[index] - 1;
    levels[index].count = list->restarts[index] = 0;
  }
  levels[index].count++;
  for (guint i = index + 1; i < N_LIST_LEVELS; i++)
    levels[i].count = 0;

  number = g_string_new (NULL);
  for (const gchar *p = levels[index].pattern; *p; p++) {
    if (*p == '%' && p[1] >= '1' && p[1] <= '9')
      append_number (number, &levels[*++p - '1']);
    else
      g_string_append_c (number, *p);
  }
  return g_string_free (number, FALSE);
}
