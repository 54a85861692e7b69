#include "src/text/core/edits.h"

guint
cltts_count_edits (const gchar *a, const gchar *b)
{
  g_autofree gunichar *from = g_utf8_to_ucs4_fast (a, -1, NULL);
  g_autofree gunichar *to = g_utf8_to_ucs4_fast (b, -1, NULL);
  gsize width = g_utf8_strlen (b, -1) + 1, height = g_utf8_strlen (a, -1) + 1;
  g_autofree guint *edits = g_new0 (guint, width * height);

  for (gsize i = 0; i < height; i++) {
    for (gsize j = 0; j < width; j++) {
      guint *here = &edits[i * width + j];

      *here = i + j;
      if (i == 0 || j == 0)
        continue;
      *here = MIN (*(here - 1), *(here - width)) + 1;
      *here = MIN (*here, *(here - width - 1) + (from[i - 1] != to[j - 1]));
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        *here = MIN (*here, *(here - 2 * width - 2) + 1);
    }
  }
  return edits[width * height - 1];
}
