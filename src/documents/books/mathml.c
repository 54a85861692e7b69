/* MathML is turned into LaTeX, since the text front end already knows how to print that. */
#include "src/documents/books/mathml.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/text/core/rewrite.h"
#include "src/text/reading/formulas.h"

/* A formula beyond these limits is read without its structure. */
#define MAX_DEPTH 40
#define MAX_LATEX_BYTES 4000

/* In a template, #1 to #3 stand for the element's children, and #0 for all of them. */
static const struct {
  const gchar *names, *template;
} layouts[] = {
  { "mfrac", "\\frac{#1}{#2}" },
  { "msqrt", "\\sqrt{#0}" },
  { "mroot", "#1^{1/#2}" },
  { "msup", "#1^{#2}" },
  { "msub|munder", "#1_{#2}" },
  { "msubsup|munderover", "#1_{#2}^{#3}" },
  { "mfenced", "(#0)" },
  { "mtr|mlabeledtr", "#0," },
};

static const ClttsPair commands[] = { { "∑", "\\sum" }, { "∫", "\\int" }, { "∏", "\\prod" },
  { "sin", "\\sin" }, { "cos", "\\cos" }, { "tan", "\\tan" }, { "ln", "\\ln" }, { "lim", "\\lim" },
  { NULL } };

static gchar *convert (const xmlNode *node, guint depth);

/* @number: of the child, or 0 for all children. Returns: (transfer full) */
static gchar *
convert_children (const xmlNode *node, guint number, guint depth)
{
  GString *out = g_string_new (NULL);
  guint count = 0;

  for (const xmlNode *child = node->children; child; child = child->next) {
    gboolean is_element = child->type == XML_ELEMENT_NODE;
    g_autofree gchar *part = NULL;

    count += is_element;
    if (child->type == XML_COMMENT_NODE || (number > 0 && (!is_element || count != number)))
      continue;
    part = convert (child, depth + 1);
    if (out->len > 0 && *part)
      g_string_append (out, cltts_xml_is (node, "mfenced") ? ", " : " ");
    g_string_append (out, part);
  }
  return g_string_free (out, FALSE);
}

static gchar *
fill_template (const xmlNode *node, const gchar *template, guint depth)
{
  GString *out = g_string_new (NULL);

  for (const gchar *p = template; *p; p++) {
    g_autofree gchar *part = *p == '#' ? convert_children (node, *++p - '0', depth) : NULL;

    if (!part)
      g_string_append_c (out, *p);
    /* On one line, (a + b) over c needs its brackets. */
    else if (cltts_xml_is (node, "mfrac|msqrt") && cltts_regex_matches ("^[^(].* [-+−±] ", part))
      g_string_append_printf (out, "(%s)", part);
    else
      g_string_append (out, part);
  }
  return g_string_free (out, FALSE);
}

static gchar *
convert (const xmlNode *node, guint depth)
{
  g_autofree gchar *text = NULL;

  if (cltts_xml_is (node, "annotation|annotation-xml|mphantom"))
    return g_strdup ("");
  if (node->type == XML_ELEMENT_NODE && depth < MAX_DEPTH &&
      !cltts_xml_is (node, "mi|mn|mo|ms|mtext")) {
    for (guint i = 0; i < G_N_ELEMENTS (layouts); i++) {
      if (cltts_xml_is (node, layouts[i].names))
        return fill_template (node, layouts[i].template, depth);
    }
    return convert_children (node, 0, depth);
  }

  text = g_strdelimit (cltts_xml_dup_text (node), "{}\\\n\r\t", ' ');
  if (cltts_regex_matches ("^[\\x{2061}-\\x{2064}]$", text))
    return g_strdup ("");
  if (cltts_look_up (commands, text))
    return g_strdup (cltts_look_up (commands, text));
  return cltts_regex_matches ("\\pL{2}", text) ? g_strdup_printf ("\\text{%s}", text)
                                               : g_steal_pointer (&text);
}

gchar *
cltts_latex_to_text (const gchar *latex)
{
  g_autofree gchar *marked = g_strdelimit (g_strdup_printf ("\\(%s \\)", latex), "\n", ' ');
  g_autoptr (ClttsText) text = NULL;

  if (strlen (latex) > MAX_LATEX_BYTES)
    return g_strdup (latex);
  text = cltts_text_from_utf8 (marked);
  cltts_formulas_convert (text);
  return cltts_text_to_utf8 (text);
}

gchar *
cltts_mathml_to_text (const xmlNode *math)
{
  g_autofree gchar *latex = convert (math, 0);

  return cltts_latex_to_text (latex);
}
