#include "src/documents/books/css.h"

#include <string.h>

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"

/* The tests that one element may cost, so that no style sheet makes a book slow to read. */
#define MAX_STEPS 4000
#define MAX_SELECTOR_BYTES 500
#define MAX_IMPORTS 32
#define IMPORT "^@import\\s*+(?:url\\()?\\s*+[\"']?([^\"'()]++)[\"']?\\s*+\\)?(.*+)"
/* The weights of a declaration in the cascade. */
enum {
  BY_NAME = 1,
  BY_CLASS = 1 << 8,
  BY_ID = 1 << 16,
  BY_ATTRIBUTE = 1 << 24,
  IMPORTANT = 1 << 25
};

/* One part of a selector. The groups: a combinator; "." or "#"; the name after that or of an
 * element; an attribute and its value; a pseudo-class. */
#define SELECTOR_PART \
  "\\G(?:\\s*+(>)\\s*+|(\\s)\\s*+|([.#]?)([\\w-]++|\\*)|" \
  "\\[(?:\\w++(?:\\||\\\\:))?([\\w-]++)(?:~?=[\"']?([\\w:-]++)[\"']?)?\\]|" \
  "(:(?:not|(?:first|last|only|nth)-(?:last-)?(?:child|of-type))(?:\\([^()]*+\\))?))"

/* The first row that matches a declaration gives its value. */
static const struct {
  const gchar *pattern;
  ClttsCssProperty property;
  guint8 value;
} declarations[] = {
  { "display ?: ?none", CLTTS_CSS_DISPLAY, CLTTS_DISPLAY_NONE },
  { "display ?: ?(?:inline-)?(?:flex|grid|table-row)", CLTTS_CSS_DISPLAY, CLTTS_DISPLAY_BOXES },
  { "display ?: ?(?:inline|contents|run-in|initial|unset)", CLTTS_CSS_DISPLAY,
      CLTTS_DISPLAY_INLINE },
  { "display ?:", CLTTS_CSS_DISPLAY, CLTTS_DISPLAY_BLOCK },
  { "visibility ?: ?(?:hidden|collapse)", CLTTS_CSS_IS_INVISIBLE, CLTTS_CSS_YES },
  { "visibility ?:", CLTTS_CSS_IS_INVISIBLE, CLTTS_CSS_NO },
  { "float ?: ?(?:left|right)", CLTTS_CSS_FLOATS, CLTTS_CSS_YES },
  { "float ?:", CLTTS_CSS_FLOATS, CLTTS_CSS_NO },
  { "white-space ?: ?(?:pre|break-spaces)", CLTTS_CSS_KEEPS_LINES, CLTTS_CSS_YES },
  { "white-space ?:", CLTTS_CSS_KEEPS_LINES, CLTTS_CSS_NO },
  { "list-style(?:-type)? ?:.*\\b(?:none|disc|circle|square)\\b", CLTTS_CSS_HAS_NO_MARKERS,
      CLTTS_CSS_YES },
  { "list-style(?:-type)? ?:", CLTTS_CSS_HAS_NO_MARKERS, CLTTS_CSS_NO },
};

/* A test of an element, or a step from it to an ancestor. */
typedef struct {
  enum { NAME, ATTRIBUTE, PARENT, ANCESTOR } kind;
  const gchar *name, *value; /* in the sheet's strings; the value is nullable */
} Step;

typedef struct {
  GArray *steps; /* Step, from the left of the selector to its right */
  ClttsCssStyle style;
  guint important; /* a bit for each property */
  guint specificity, order;
} Rule;

struct _ClttsStyleSheet {
  GStringChunk *strings;
  /* Arrays of Rule, by a name, a class or an id that the element must have; or else by "*". */
  GHashTable *rules;
  guint n_rules;
  GPtrArray *imports; /* in the strings; ends with NULL */
};

static void
rule_clear (gpointer data)
{
  g_array_unref (((Rule *) data)->steps);
}

static Rule
parse_declarations (const gchar *text)
{
  g_auto (GStrv) all = g_strsplit_set (text, ";", -1);
  Rule rule = { 0 };

  for (guint i = 0; all[i]; i++) {
    g_autofree gchar *line =
        g_ascii_strdown (g_strstrip (g_strdelimit (all[i], "\t\n\r", ' ')), -1);

    for (guint k = 0; k < G_N_ELEMENTS (declarations); k++) {
      if (*line != *declarations[k].pattern ||
          !cltts_regex_matches_start (declarations[k].pattern, line))
        continue;
      rule.style.values[declarations[k].property] = declarations[k].value;
      rule.important |= (strstr (line, "important") != NULL) << declarations[k].property;
      break;
    }
  }
  return rule;
}

static gboolean
hides (const ClttsCssStyle *style)
{
  return style->values[CLTTS_CSS_DISPLAY] == CLTTS_DISPLAY_NONE ||
      style->values[CLTTS_CSS_IS_INVISIBLE] == CLTTS_CSS_YES;
}

/* Adds the step that the @groups of SELECTOR_PART describe. @key: (inout): the rule's in the sheet
 */
static void
add_step (ClttsStyleSheet *self, Rule *rule, GStrv groups, const gchar **key)
{
  guint last = g_strv_length (groups) - 1;
  const gchar *word = g_string_chunk_insert (self->strings, groups[last]);
  Step step = { .kind = ATTRIBUTE, .name = word };

  if (last <= 2) {
    step.kind = last == 1 ? PARENT : ANCESTOR;
    *key = "*";
  } else if (last == 4 && *groups[3]) {
    step = (Step){ ATTRIBUTE, *groups[3] == '.' ? "class" : "id", word };
    rule->specificity += *groups[3] == '.' ? BY_CLASS : BY_ID;
    *key = word;
  } else if (last == 4 && *word != '*') {
    step.kind = NAME;
    rule->specificity += BY_NAME;
    *key = word;
  } else if (last == 5 || last == 6) {
    step.name = g_string_chunk_insert (self->strings, groups[5]);
    step.value = last == 6 ? word : NULL;
    rule->specificity += BY_CLASS;
  } else {
    rule->specificity += last == 7 ? BY_CLASS : 0;
    return;
  }
  g_array_append_val (rule->steps, step);
}

static void
add_rule (ClttsStyleSheet *self, const gchar *selector, Rule rule)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (Step));
  g_autoptr (GMatchInfo) info = NULL;
  const gchar *key = "*";
  gint end = 0;
  GArray *rules;

  rule.steps = steps;
  for (g_regex_match (cltts_regex (SELECTOR_PART), selector, 0, &info); g_match_info_matches (info);
       g_match_info_next (info, NULL)) {
    g_auto (GStrv) groups = g_match_info_fetch_all (info);

    /* A pseudo-class such as :first-child is taken to be true, unless that would hide text. */
    if (**groups == ':' && hides (&rule.style))
      return;
    add_step (self, &rule, groups, &key);
    g_match_info_fetch_pos (info, 0, NULL, &end);
  }
  if (end == 0 || selector[end])
    return;

  rules = g_hash_table_lookup (self->rules, key);
  if (!rules) {
    rules = cltts_owning_array_new (sizeof (Rule), rule_clear);
    g_hash_table_insert (self->rules, (gpointer) key, rules);
  }
  rule.steps = g_steal_pointer (&steps);
  rule.order = self->n_rules++;
  g_array_append_val (rules, rule);
}

gboolean
cltts_css_media_applies (const gchar *query)
{
  return cltts_regex_matches ("(?i)(?:^|,)\\s*+(?:only )?(?:all|screen|speech|(?=\\()|$)"
                              "(?:\\s*+(?:and\\s*+)?\\(\\s*+min-width[^()]*+\\))?\\s*+(?:,|$)",
      query);
}

/* Returns: the end of the block that starts after @open, at its "}" or at the end of the text */
static gchar *
find_block_end (gchar *open)
{
  for (guint depth = 1; depth > 0 && *open;) {
    open += 1 + strcspn (open + 1, "{}");
    depth += *open == '{' ? 1 : -1;
  }
  return open;
}

static void
add_rules (ClttsStyleSheet *self, const gchar *selectors, const gchar *block)
{
  const Rule rule = parse_declarations (block);
  g_auto (GStrv) all = NULL;

  if (memcmp (&rule.style, &(ClttsCssStyle){ 0 }, sizeof (rule.style)) == 0)
    return;
  all = g_strsplit_set (selectors, ",", -1);
  for (guint i = 0; all[i]; i++) {
    if (strlen (g_strstrip (all[i])) <= MAX_SELECTOR_BYTES)
      add_rule (self, all[i], rule);
  }
}

ClttsStyleSheet *
cltts_style_sheet_new (const gchar *text)
{
  ClttsStyleSheet *self = g_new0 (ClttsStyleSheet, 1);
  g_autofree gchar *plain = g_regex_replace_literal (
      cltts_regex_for_bytes ("/\\*(?:[^*]++|\\*(?!/))*+(?:\\*/)?|<!--|-->|\\xEF\\xBB\\xBF"), text,
      -1, 0, "", 0, NULL);

  self->strings = g_string_chunk_new (1024);
  self->imports = g_ptr_array_new ();
  self->rules =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  for (gchar *p = plain; p && *p;) {
    gchar *stop = p + strcspn (p, "{};");
    g_autofree gchar *prelude = g_strstrip (g_strndup (p, stop - p));
    /* The rules inside a condition that holds are read as if they stood outside it. */
    gboolean enters = g_str_has_prefix (prelude, "@media")
        ? cltts_css_media_applies (prelude + strlen ("@media"))
        : g_str_has_prefix (prelude, "@layer");
    gchar *end = *stop == '{' && !enters ? find_block_end (stop) : stop;
    g_autofree gchar *block = end > stop ? g_strndup (stop + 1, end - stop - 1) : NULL;
    g_auto (GStrv) import = cltts_regex_fetch (IMPORT, prelude);

    if (import && cltts_css_media_applies (import[2]) && self->imports->len < MAX_IMPORTS)
      g_ptr_array_add (self->imports, g_string_chunk_insert (self->strings, import[1]));
    if (block && *prelude != '@')
      add_rules (self, prelude, block);
    p = end + (*end != '\0');
  }
  g_ptr_array_add (self->imports, NULL);
  return self;
}

const gchar *const *
cltts_style_sheet_get_imports (const ClttsStyleSheet *self)
{
  return (const gchar *const *) self->imports->pdata;
}

void
cltts_style_sheet_free (ClttsStyleSheet *self)
{
  g_hash_table_unref (self->rules);
  g_ptr_array_unref (self->imports);
  g_string_chunk_free (self->strings);
  g_free (self);
}

/* The search for the style of one element. */
typedef struct {
  ClttsCssStyle style;
  guint64 weights[CLTTS_CSS_N_PROPERTIES]; /* of the declarations that have won so far */
  gint steps_left;
} Cascade;

/* Whether @node matches the first @count @steps of a selector, which are tested from the right. */
static gboolean
matches (Cascade *self, const Step *steps, guint count, const xmlNode *node)
{
  for (; count > 0; count--) {
    const Step *step = &steps[count - 1];

    if (self->steps_left-- <= 0 || !node || node->type != XML_ELEMENT_NODE)
      return FALSE;
    if (step->kind == ANCESTOR)
      return matches (self, steps, count - 1, node->parent) ||
          matches (self, steps, count, node->parent);
    if (step->kind == PARENT)
      node = node->parent;
    else if (step->kind == NAME ? !cltts_xml_is (node, step->name)
                                : !cltts_xml_has_word (node, step->name, step->value))
      return FALSE;
  }
  return TRUE;
}

/* Of two declarations that are equally specific, the one in the later @sheet wins. */
static void
apply (Cascade *self, const Rule *rule, guint sheet)
{
  for (guint i = 0; i < CLTTS_CSS_N_PROPERTIES; i++) {
    guint64 rank = rule->specificity + (rule->important >> i & 1 ? IMPORTANT : 0);
    guint64 weight = rank << 36 | (guint64) sheet << 28 | rule->order;

    if (rule->style.values[i] && weight >= self->weights[i]) {
      self->style.values[i] = rule->style.values[i];
      self->weights[i] = weight;
    }
  }
}

ClttsCssStyle
cltts_css_compute (const GPtrArray *sheets, const xmlNode *element)
{
  g_autofree gchar *own = cltts_xml_dup_attribute (element, "style");
  g_autofree gchar *classes = cltts_xml_dup_attribute (element, "class");
  g_autofree gchar *id = cltts_xml_dup_attribute (element, "id");
  g_autofree gchar *all = g_strjoin (" ", "*", element->name, id ? id : "", classes, NULL);
  g_auto (GStrv) keys = g_strsplit_set (all, " \t\n", -1);
  Cascade self = { .steps_left = MAX_STEPS };

  for (guint sheet = 0; sheet < sheets->len; sheet++) {
    for (guint k = 0; keys[k]; k++) {
      const GArray *rules =
          g_hash_table_lookup (((ClttsStyleSheet *) sheets->pdata[sheet])->rules, keys[k]);

      for (guint i = 0; rules && i < rules->len && self.steps_left-- > 0; i++) {
        const Rule *rule = &g_array_index (rules, Rule, i);

        if (matches (&self, (const Step *) rule->steps->data, rule->steps->len, element))
          apply (&self, rule, sheet);
      }
    }
  }
  /* A rule that was not reached might have shown the element. */
  if (self.steps_left <= 0)
    self = (Cascade){ 0 };
  if (own) {
    Rule rule = parse_declarations (own);

    rule.specificity = BY_ATTRIBUTE;
    apply (&self, &rule, 0);
  }
  return self.style;
}
