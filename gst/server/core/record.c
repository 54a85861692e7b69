#include "gst/server/core/record.h"

#include "gst/command/commands.h"
#include "gst/server/core/error.h"
#include "opencl/base/regex.h"

#define PLAIN_ID "^[A-Za-z0-9_.:@/+=-]{1," G_STRINGIFY (CLTTS_MAX_REQUEST_ID) "}\\z"

void
cltts_record_begin (ClttsRecord *self, ClttsMetrics *metrics, ClttsProtocol protocol,
    const gchar *route, const gchar *id)
{
  *self = (ClttsRecord){
    .route = route, .metrics = metrics, .protocol = protocol, .asks_for_speech = TRUE, .device = -1
  };
  if (id && g_str_is_ascii (id) && cltts_regex_matches (PLAIN_ID, id))
    g_strlcpy (self->id, id, sizeof (self->id));
  else
    g_snprintf (self->id, sizeof (self->id), "%08x%08x", g_random_int (), g_random_int ());
}

void
cltts_record_set_voice (ClttsRecord *self, const gchar *model, const gchar *voice)
{
  g_free (self->voice);
  self->voice = g_strjoin ("#", model, voice, NULL);
}

static void
append_milliseconds (GString *line, const gchar *name, GTimeSpan time)
{
  g_string_append_printf (
      line, " %s_ms=%" G_GINT64_FORMAT, name, MAX (time, 0) / G_TIME_SPAN_MILLISECOND);
}

static void
append_speech (GString *line, const ClttsRecord *self)
{
  g_autofree gchar *voice = cltts_regex_replace ("[\\s=\"]", self->voice, "_");
  gint64 wait_end = self->speech_start ? self->speech_start : g_get_monotonic_time ();

  g_string_append_printf (line, " voice=%s", voice);
  if (self->is_fallback)
    g_string_append (line, " fallback=1");
  if (self->device >= 0)
    g_string_append_printf (line, " device=%d", self->device);
  g_string_append_printf (line, " characters=%" G_GUINT64_FORMAT, self->characters);
  if (self->unspoken_characters > 0)
    g_string_append_printf (line, " unspoken=%" G_GUINT64_FORMAT, self->unspoken_characters);
  append_milliseconds (line, "wait", self->first_text ? wait_end - self->first_text : 0);
  if (self->first_audio)
    append_milliseconds (line, "first_audio", self->first_audio - self->first_text);
  append_milliseconds (line, "audio", self->audio);
  if (self->underruns > 0)
    g_string_append_printf (line, " underruns=%u", self->underruns);
}

void
cltts_record_end (ClttsRecord *self, guint status, const GError *error)
{
  g_autoptr (GString) line = g_string_new (NULL);

  if (!self->route)
    return;
  if (self->asks_for_speech)
    self->metrics->requests[self->protocol][status]++;
  self->metrics->fallbacks += self->is_fallback && self->speech_start;
  self->metrics->audio_seconds += (gdouble) self->audio / G_TIME_SPAN_SECOND;

  g_string_printf (line, "id=%s route=%s status=%u", self->id, self->route, status);
  if (self->voice)
    append_speech (line, self);
  if (error && SOUP_STATUS_IS_SERVER_ERROR (status)) {
    g_autofree gchar *message = g_strdelimit (g_strdup (error->message), "\"", '\'');

    g_string_append_printf (line, " error=\"%s\"", message);
  }
  if (!self->is_routine || SOUP_STATUS_IS_CLIENT_ERROR (status))
    cltts_command_log ("%s", line->str);
  g_clear_pointer (&self->voice, g_free);
  self->route = NULL;
}
