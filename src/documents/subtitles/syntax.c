/* What the readers of all formats need: to read a time, and to report a faulty line. */
#include <math.h>
#include <string.h>

#include "src/documents/subtitles/subtitles-private.h"

#define MAX_WARNINGS 100

GTimeSpan
cltts_subtitles_read_time (GStrv groups)
{
  gdouble seconds = 0;

  for (guint i = 0; i < 3; i++)
    seconds = 60 * seconds + g_ascii_strtod (groups[i], NULL);
  seconds += g_ascii_strtod (groups[3], NULL) / pow (10, (gdouble) strlen (groups[3]));
  return llround (seconds * G_TIME_SPAN_SECOND);
}

void
cltts_subtitles_warn (ClttsSubtitles *self, guint line, const gchar *format, ...)
{
  g_autofree gchar *what = NULL;
  va_list args;

  if (self->warnings->len > MAX_WARNINGS)
    return;
  va_start (args, format);
  what = self->warnings->len < MAX_WARNINGS ? g_strdup_vprintf (format, args)
                                            : g_strdup ("Further faults are not listed.");
  va_end (args);
  g_ptr_array_add (self->warnings,
      line ? g_strdup_printf ("Subtitles, line %u: %s", line, what) : g_steal_pointer (&what));
}
