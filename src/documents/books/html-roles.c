#include "src/documents/books/html-roles.h"

#include <string.h>

#include "opencl/base/regex.h"
#include "src/text/markup/html-tags.h"

/* How pages and footnotes are marked by EPUB's epub:type, by ARIA's roles, and by usual classes. */
#define MARK_TYPES "pagebreak|noteref"
#define MARK_ROLES "doc-pagebreak|doc-noteref"
#define MARK_CLASSES \
  "pagenum|pageno|page-num|page-number|pagenumber|pagebreak|x-ebookmaker-pageno|linenum|linenos|" \
  "lineno|lnum|fnanchor|fnref|noteref|footnote-ref|footnote-reference|footnote-back|" \
  "footnote-backref|mw-editsection"
#define NOTE_TYPES "footnote|footnotes|endnote|endnotes|rearnote|rearnotes"
#define NOTE_ROLES "doc-footnote|doc-endnote|doc-endnotes"
#define NOTE_CLASSES "footnote|footnotes|endnote|endnotes|sidenote|marginnote"

/* A longer element holds more than a mark, whatever it is called. */
#define MAX_MARK_BYTES 60
/* What a declared mark may say: "12", "xiv", "[Pg 9]", "page 9", "*" or "[edit]". */
#define MARK_TEXT \
  "^\\W*+(?:(?i:(?:pg|page|p|seite|s|note|fn)\\W*+)?[0-9]{1,5}+[a-z]?|" \
  "(?i:pg|page|p)\\W++[IVXLCivxlc]++|(?=[ivxlc])c{0,3}(?:x[cl]|l?x{0,3})(?:i[xv]|v?i{0,3})|" \
  "[b-z])?\\W*+$|^\\[\\s*+(?:\\w|[IVXLC]++|edit(?: source)?)\\s*+\\]$"
/* What a link or raised text says if it is a mark, although nothing declares it to be one. */
#define NOTE_SIGN \
  "^(?:[\\[(](?:[0-9]{1,4}|[A-Za-z]|[*†‡§]++)[\\])]|[*†‡§¶#^↩↑🔗\\x{FE0E}\\x{FE0F}]++)$"
#define NOTE_NUMBER "^(?:[0-9]{1,4}|[a-z])$"

#define VERSE_LINE_CLASSES "line|l|ln|verse|verse-line|verseline|poem-line|poemline|poetry-line"
#define STANZA_CLASSES "stanza|lg|linegroup|line-block|verse|poem|poetry"
#define STANZA_TYPES "z3998:poem|z3998:verse|z3998:song"
/* How many children are looked at to tell a line from a stanza. */
#define MAX_LINE_NODES 16

gboolean
cltts_html_is_unspoken (const xmlNode *element)
{
  /* The button of a section that folds holds that section's heading. */
  if (cltts_xml_is (element, "button") && cltts_xml_is (element->parent, CLTTS_HTML_HEADINGS))
    return FALSE;
  /* Ruby text repeats the word that it stands above. */
  return cltts_html_tag_is_unspoken (cltts_xml_get_name (element)) ||
      cltts_xml_is (element, "rt|rp") ||
      (cltts_xml_has_word (element, "hidden", NULL) &&
          !cltts_xml_has_word (element, "hidden", "until-found")) ||
      (cltts_xml_is (element, "dialog") && !cltts_xml_has_word (element, "open", NULL)) ||
      cltts_xml_has_word (element, "role", "navigation|search") ||
      /* KaTeX draws each formula, beside its MathML. */
      cltts_xml_has_word (element, "class", "katex-html");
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
is_raised_note (xmlNode *element, gunichar before)
{
  if (cltts_xml_is (element, "a"))
    return cltts_xml_find (element, "sup") != NULL;
  return is_link (cltts_xml_find (element, "a")) || cltts_char_in (before, ".,;:!?”’\"");
}

gboolean
cltts_html_is_mark (xmlNode *element, gunichar before)
{
  gboolean leads_back = cltts_xml_has_word (element, "type", "backlink") ||
      cltts_xml_has_word (element, "role", "doc-backlink");
  gboolean is_declared = cltts_xml_has_word (element, "type", MARK_TYPES) ||
      cltts_xml_has_word (element, "role", MARK_ROLES) ||
      cltts_xml_has_word (element, "class", MARK_CLASSES);
  g_autofree gchar *text = NULL;

  if (leads_back || is_declared || is_link (element) || cltts_xml_is (element, "sup"))
    text = cltts_xml_dup_short_text (element, MAX_MARK_BYTES);
  if (!text || cltts_xml_is (element, CLTTS_HTML_HEADINGS) ||
      cltts_xml_find (element, CLTTS_HTML_HEADINGS))
    return FALSE;
  return leads_back || (is_declared && *text && cltts_regex_matches (MARK_TEXT, text)) ||
      cltts_regex_matches (NOTE_SIGN, text) ||
      (cltts_regex_matches (NOTE_NUMBER, text) && is_raised_note (element, before));
}

gboolean
cltts_html_is_note (const xmlNode *element)
{
  /* A link with such a class leads to the note. */
  return !cltts_xml_is (element, "a|sup") &&
      (cltts_xml_has_word (element, "type", NOTE_TYPES) ||
          cltts_xml_has_word (element, "role", NOTE_ROLES) ||
          cltts_xml_has_word (element, "class", NOTE_CLASSES));
}

gboolean
cltts_html_starts_scene (const xmlNode *element)
{
  return cltts_xml_is (element, "hr") || cltts_xml_has_word (element, "role", "separator") ||
      cltts_xml_has_word (element, "class",
          "scenebreak|scene-break|scene_break|sectionbreak|section-break|spacebreak|space-break|"
          "tb");
}

gboolean
cltts_html_is_verse_line (const xmlNode *element)
{
  guint count = 0;

  if (!cltts_xml_is (element, "p|div") ||
      !(cltts_xml_has_word (element, "class", VERSE_LINE_CLASSES) ||
          cltts_xml_has_word (element->parent, "class", STANZA_CLASSES) ||
          cltts_xml_has_word (element->parent, "type", STANZA_TYPES)))
    return FALSE;
  for (const xmlNode *child = element->children; child; child = child->next) {
    if (++count > MAX_LINE_NODES || cltts_xml_is (child, "br|p|div"))
      return FALSE;
  }
  return TRUE;
}

gboolean
cltts_html_is_code (const xmlNode *element)
{
  return cltts_xml_is (xmlFirstElementChild ((xmlNode *) element), "code") ||
      cltts_xml_has_word (element, "class", "code|programlisting|screen|sourceCode|example") ||
      cltts_xml_has_word (element->parent, "class", "highlight");
}

gchar *
cltts_html_dup_drop_cap (const xmlNode *element, gboolean floats)
{
  g_autofree gchar *classes = cltts_xml_dup_attribute (element, "class");
  g_autofree gchar *text = NULL;

  if (cltts_xml_is (element, "img"))
    text = cltts_xml_dup_attribute (element, "alt");
  else if (floats ||
      (classes && cltts_regex_matches ("(?i)drop|dcap|initial|lettrine|first-?letter", classes)))
    text = cltts_xml_dup_short_text (element, MAX_MARK_BYTES);
  return text && cltts_regex_matches ("^[“\"‘'«„]?\\p{Lu}$", text) ? g_steal_pointer (&text) : NULL;
}

const gchar *
cltts_html_join_drop_cap (const gchar *letter, const gchar *text)
{
  const gchar *capital = g_utf8_prev_char (letter + strlen (letter));
  const gchar *word = text + strspn (text, " \t\r\n");
  g_autofree gchar *start = g_utf8_make_valid (word, (gssize) strnlen (word, MAX_MARK_BYTES));
  g_autofree gchar *both = g_strconcat (capital, "|", start, NULL);

  if (cltts_regex_matches ("^(?!O\\|O[HZP]|L\\|LOYD|A\\|ARON|E\\|E[RL])(.)\\|\\1\\pL", both))
    return NULL;
  /* A word with a capital and small letters is whole, and so are the usual words after I and A. */
  if (cltts_regex_matches ("\\|\\p{Lu}\\p{Ll}|^(?i:I\\|(?:am|was|have|had|do|did|can|shall|will|"
                           "went|\\pL{2,}ed)|A\\|(?:few|little|great|year|week|day|man|woman))\\b",
          both))
    return " ";
  /* In "T| HERE", the space only lays out the HTML. */
  return *text == ' ' && cltts_regex_matches ("^[AIOEYÀÉ]|\\|\\P{Lu}", both) ? " " : "";
}
