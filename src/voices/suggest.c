#include "src/voices/suggest.h"

#include <string.h>

#include "src/text/core/edits.h"

#define MAX_SUGGESTIONS 4
#define MAX_TYPED 200
/* A shorter part of a name is in too many. */
#define MIN_PART 3

/* Returns: (transfer full) */
static gchar *
simplify (const gchar *name)
{
  g_autofree gchar *valid = g_utf8_make_valid (name, -1);

  return g_strdelimit (g_ascii_strdown (valid, -1), "_ ", '-');
}

/* Returns: how far @name is from @typed, or G_MAXUINT if it is too far */
static guint
measure_distance (const gchar *typed, const gchar *name)
{
  g_autofree gchar *a = simplify (typed);
  g_autofree gchar *b = simplify (name);
  guint most = 1 + strlen (a) / 5, edits = cltts_count_edits (a, b);

  if (edits <= most)
    return edits;
  return strlen (a) >= MIN_PART && strstr (b, a) ? most + 1 : G_MAXUINT;
}

gchar *
cltts_suggest (const gchar *typed, const GPtrArray *names)
{
  g_autoptr (GPtrArray) nearest = g_ptr_array_new ();
  GString *sentence = g_string_new (NULL);
  guint least = G_MAXUINT - 1;

  for (guint i = 0; i < names->len && strlen (typed) <= MAX_TYPED; i++) {
    guint distance = measure_distance (typed, names->pdata[i]);

    if (distance < least)
      g_ptr_array_set_size (nearest, 0);
    if (distance <= least && nearest->len < MAX_SUGGESTIONS &&
        !g_ptr_array_find_with_equal_func (nearest, names->pdata[i], g_str_equal, NULL))
      g_ptr_array_add (nearest, names->pdata[i]);
    least = MIN (least, distance);
  }
  for (guint i = 0; i < nearest->len; i++) {
    gboolean is_last = i + 1 == nearest->len;

    g_string_append_printf (sentence, "%s%s%s",
        i == 0 ? " Did you mean " : (is_last ? " or " : ", "), (const gchar *) nearest->pdata[i],
        is_last ? "?" : "");
  }
  return g_string_free (sentence, FALSE);
}
