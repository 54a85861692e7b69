#include "src/documents/books/unclosed.h"

#include <string.h>

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/text/markup/html-tags.h"

#define WORD_JOINER "\u2060"
/* The groups: the slash of an end tag; the name; the rest, up to the end of the tag. */
#define TAG "<(?:!--|(/?)([A-Za-z][\\w-]*+)(?=[\\s/>])([^<>]{0,2000}+))"

typedef enum { MAKE_TEXT, MAKE_HARMLESS, REMOVE } Remedy;

typedef struct {
  gsize start, end; /* in bytes; the end is only used by REMOVE */
  Remedy remedy;
} Edit;

typedef struct {
  const gchar *text;
  ClttsSource source;
  GArray *edits;
  GHashTable *open;    /* by a tag's name, an array of Edit for the elements that are still open */
  GHashTable *missing; /* the end tags that are known not to occur any more */
} Scan;

/* Handles the comment or the element at @start, whose content is not markup and ends at @closer.
 * Returns: where to go on scanning */
static gsize
skip_raw_text (Scan *self, gsize start, const gchar *closer, gboolean removes)
{
  const gchar *end = NULL;

  for (const gchar *p = self->text + start + 2;
       !end && !g_hash_table_contains (self->missing, closer); p++) {
    p = strchr (p, *closer);
    if (!p) {
      g_hash_table_add (self->missing, g_strdup (closer));
      break;
    }
    if (g_ascii_strncasecmp (p, closer, strlen (closer)) == 0)
      end = p + strlen (closer);
  }
  if (!end) {
    g_array_append_vals (self->edits, &(Edit){ .start = start, .remedy = MAKE_TEXT }, 1);
    return start + 1;
  }
  if (removes)
    g_array_append_vals (
        self->edits, &(Edit){ start, end + (*end == '>') - self->text, REMOVE }, 1);
  return end - self->text;
}

static void
match_tag (Scan *self, const gchar *name, gboolean is_end, Edit edit)
{
  GArray *open = g_hash_table_lookup (self->open, name);

  if (!open) {
    open = g_array_new (FALSE, FALSE, sizeof (Edit));
    g_hash_table_insert (self->open, g_strdup (name), open);
  }
  if (!is_end)
    g_array_append_val (open, edit);
  if (!is_end || open->len == 0)
    return;
  if (self->source == CLTTS_SOURCE_WEB_PAGE && g_str_equal (name, "nav"))
    g_array_append_vals (self->edits,
        &(Edit){ g_array_index (open, Edit, open->len - 1).start, edit.start, REMOVE }, 1);
  g_array_set_size (open, open->len - 1);
}

/* Returns: where to go on scanning */
static gsize
scan_tag (Scan *self, gsize start, GStrv groups)
{
  g_autofree gchar *name = g_ascii_strdown (groups[2], -1);
  g_autofree gchar *closer = g_strconcat ("</", name, NULL);
  ClttsTagRole role = cltts_html_tag_get_role (name);
  gboolean is_end = *groups[1] == '/', is_prose = self->source >= CLTTS_SOURCE_MARKDOWN;
  gboolean is_reasoning = role == CLTTS_TAG_REASONING && is_prose;

  if (g_str_has_suffix (groups[3], "/"))
    return start + 1;
  if (!is_end && (role == CLTTS_TAG_SCRIPT || is_reasoning))
    return skip_raw_text (
        self, start, closer, is_reasoning && self->source == CLTTS_SOURCE_HTML_OF_MARKDOWN);
  if (self->source == CLTTS_SOURCE_MARKDOWN) {
    /* Markdown takes the rest of the file after these for HTML, and finds no headings in it. */
    if (g_str_equal (name, "pre") || g_str_equal (name, "textarea"))
      match_tag (self, name, is_end, (Edit){ .start = start, .remedy = MAKE_TEXT });
  } else if (cltts_html_tag_is_unspoken (name)) {
    match_tag (self, name, is_end,
        (Edit){ .start = start, .remedy = is_prose ? MAKE_TEXT : MAKE_HARMLESS });
  } else if (is_prose && !strchr (groups[3], '=') &&
      (role == CLTTS_TAG_UNKNOWN || role == CLTTS_TAG_RARE_BLOCK)) {
    match_tag (self, name, is_end, (Edit){ .start = start, .remedy = MAKE_TEXT });
  }
  return start + 1;
}

static gchar *
apply_edits (const gchar *text, GArray *edits)
{
  GString *out = g_string_new (NULL);
  gsize done = 0;

  g_array_sort (edits, cltts_compare_sizes);
  for (guint i = 0; i < edits->len; i++) {
    const Edit *edit = &g_array_index (edits, Edit, i);

    if (edit->start < done)
      continue;
    g_string_append_len (out, text + done, (gssize) (edit->start - done));
    if (edit->remedy == REMOVE)
      g_string_append_c (out, ' ');
    else
      g_string_append (out, edit->remedy == MAKE_TEXT ? "<" WORD_JOINER : " <unclosed-");
    done = edit->remedy == REMOVE ? edit->end : edit->start + 1;
  }
  return g_string_free (g_string_append (out, text + done), FALSE);
}

gchar *
cltts_mend_unclosed_tags (const gchar *text, ClttsSource source)
{
  g_autoptr (GArray) edits = g_array_new (FALSE, FALSE, sizeof (Edit));
  g_autoptr (GHashTable) open =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  g_autoptr (GHashTable) missing = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Scan self = { .text = text, .source = source, .edits = edits, .open = open, .missing = missing };
  g_autoptr (GMatchInfo) info = NULL;
  GHashTableIter iter;
  GArray *unclosed;
  gsize next = 0;

  for (g_regex_match (cltts_regex_for_bytes (TAG), text, 0, &info); g_match_info_matches (info);
       g_match_info_next (info, NULL)) {
    g_auto (GStrv) groups = g_match_info_fetch_all (info);
    gint start;

    g_match_info_fetch_pos (info, 0, &start, NULL);
    if ((gsize) start >= next)
      next =
          groups[1] ? scan_tag (&self, start, groups) : skip_raw_text (&self, start, "-->", FALSE);
  }
  for (g_hash_table_iter_init (&iter, open);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &unclosed);)
    g_array_append_vals (edits, unclosed->data, unclosed->len);
  return apply_edits (text, edits);
}
