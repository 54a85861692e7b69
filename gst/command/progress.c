#include "gst/command/progress.h"

#define BAR "########################"
#define LINE_WIDTH 72

void
cltts_progress_add (ClttsProgress *self, GstMessage *message)
{
  const GstStructure *fields = gst_message_get_structure (message);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_PROGRESS)
    gst_structure_get_int (fields, "percent", &self->loaded);
  if (gst_message_has_name (message, "cltts-started") && !self->started_at)
    self->started_at = g_get_monotonic_time ();
  if (!gst_message_has_name (message, "cltts-utterance"))
    return;
  if (self->unit == CLTTS_PROGRESS_CUES)
    self->done++;
  else if (self->unit == CLTTS_PROGRESS_CHARACTERS &&
      gst_structure_get_uint64 (fields, "offset", &self->done))
    self->done += g_utf8_strlen (gst_structure_get_string (fields, "text"), -1);
}

static void
append_bar (GString *line, gdouble fraction)
{
  g_string_append_printf (line, "[%-*.*s] %3d%%  ", (gint) strlen (BAR),
      (gint) (fraction * strlen (BAR)), BAR, (gint) (100 * fraction));
}

static void
append_time (GString *line, const gchar *before, guint64 seconds, const gchar *after)
{
  g_string_append_printf (line, "%s%u:%02u:%02u %s", before, (guint) (seconds / 3600),
      (guint) (seconds / 60 % 60), (guint) (seconds % 60), after);
}

void
cltts_progress_draw (ClttsProgress *self, GstClockTime position)
{
  g_autoptr (GString) line = g_string_new (NULL);
  gint64 now = g_get_monotonic_time ();
  gboolean is_film = self->unit == CLTTS_PROGRESS_TIME;
  guint64 done = MIN (MAX (self->done, is_film ? position : 0), self->total);

  if (!self->is_shown || now < self->not_before)
    return;
  if (!self->started_at && self->loaded > 0 && self->loaded < 100) {
    append_bar (line, self->loaded / 100.0);
    g_string_append (line, "loading the model");
  } else {
    if (self->total > 0)
      append_bar (line, (gdouble) done / (gdouble) self->total);
    append_time (line, "", position / GST_SECOND, is_film ? "of the film" : "of speech");
    if (self->started_at && done > 0 && done < self->total)
      append_time (line, ", ",
          gst_util_uint64_scale (now - self->started_at, self->total - done, done) / G_USEC_PER_SEC,
          "to go");
  }
  g_printerr ("\r%-*s", LINE_WIDTH, line->str);
  self->is_drawn = TRUE;
}

void
cltts_progress_break (ClttsProgress *self)
{
  if (self->is_drawn)
    g_printerr ("\n");
  self->is_drawn = FALSE;
}

void
cltts_progress_finish (ClttsProgress *self, GstClockTime position)
{
  self->done = self->total;
  cltts_progress_draw (self, position);
  cltts_progress_break (self);
}
