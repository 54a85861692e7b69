#include "src/text/markup/open-tags.h"

#include <string.h>

#include "opencl/base/macros.h"
#include "src/text/markup/markup.h"

/* SSML's reader ignores elements that are nested deeper than about this. */
#define MAX_DEPTH 64

typedef struct {
  gchar *written;
  const gchar *name; /* static */
} OpenTag;

typedef struct {
  GArray *open; /* OpenTag, the outermost first */
  gboolean has_met_tag;
} Scan;

static void
ignore_text (gpointer user_data, ClttsChar c)
{
}

static void
close_tag (GArray *open, const gchar *name)
{
  for (guint i = open->len; i-- > 0;) {
    if (g_array_index (open, OpenTag, i).name == name) {
      g_array_remove_index (open, i);
      return;
    }
  }
}

static void
follow_tag (gpointer user_data, const ClttsTag *tag)
{
  /* Those that change how their content is spoken. */
  static const gchar *const names[] = { "speak", "voice", "prosody", "lang", "p", "s", "sub",
    "say-as", "phoneme", NULL };
  const gchar *const *name = names;
  Scan *scan = user_data;
  GArray *open = scan->open;

  scan->has_met_tag = TRUE;
  while (*name && !g_str_equal (*name, tag->name))
    name++;
  if (!*name || (tag->opens && tag->closes))
    return;
  /* Only the first four nest in themselves. */
  if (tag->closes || name >= names + 4)
    close_tag (open, *name);
  if (tag->opens && open->len < MAX_DEPTH)
    g_array_append_vals (open, &(OpenTag){ cltts_text_to_utf8 (tag->written), *name }, 1);
}

gchar *
cltts_ssml_dup_open_tags (const gchar *ssml, gsize size)
{
  static const ClttsMarkupHandler handler = { .text = ignore_text, .tag = follow_tag };
  g_autoptr (GArray) open = cltts_string_owning_array_new (OpenTag, written);
  Scan scan = { .open = open };
  ClttsMarkup *markup = cltts_markup_new (&handler, &scan);
  GString *tags = g_string_new (NULL);

  for (const gchar *c = ssml; c && c < ssml + size;) {
    scan.has_met_tag = FALSE;
    cltts_markup_push (markup, (ClttsChar){ .c = g_utf8_get_char (c) });
    /* A listener waits for this, so the text between two tags is skipped. */
    c = scan.has_met_tag ? strchr (c + 1, '<') : g_utf8_next_char (c);
  }
  cltts_markup_free (markup);
  for (guint i = 0; i < open->len; i++)
    g_string_append (tags, g_array_index (open, OpenTag, i).written);
  return g_string_free (tags, FALSE);
}
