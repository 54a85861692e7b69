/* SubStation Alpha, versions 4 and 4+. Only its Dialogue lines have something to say. */
#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/subtitles/subtitles-private.h"

/* Where the fields stand in an event. The text is the last, and may hold commas. */
typedef struct {
  guint start, end, name, count;
} Format;

static const Format usual_format = { .start = 1, .end = 2, .name = 4, .count = 10 };
static const Format packet_format = { .name = 3, .count = 9 };

gboolean
cltts_ass_probe (const gchar *text)
{
  return cltts_regex_matches ("(?i)^\\s*+\\[Script Info\\]|\\[Events\\]\\s*+Format:", text);
}

/* @fields: all that @format has. Returns: (transfer full) */
static gchar *
make_text (GStrv fields, const Format *format)
{
  const gchar *name = format->name < format->count ? g_strstrip (fields[format->name]) : "";
  g_autofree gchar *voice = *name ? g_markup_printf_escaped ("<v %s>", name) : g_strdup ("");
  /* ASS hides all that is in braces, so a {comment} is marked as an override. */
  g_autofree gchar *text =
      cltts_regex_replace ("\\{(?!\\\\)(?=[^{}]*+\\})", fields[format->count - 1], "{\\\\");

  return g_strconcat (voice, text, NULL);
}

gchar *
cltts_ass_read_packet (const gchar *packet)
{
  g_auto (GStrv) fields = g_strsplit (packet, ",", (gint) packet_format.count);

  return g_strv_length (fields) == packet_format.count ? make_text (fields, &packet_format)
                                                       : g_strdup (packet);
}

static Format
read_format (const gchar *names)
{
  g_auto (GStrv) fields = g_strsplit (names, ",", -1);
  guint count = g_strv_length (fields);
  Format format = { .start = count, .end = count, .name = count, .count = count };

  for (guint i = 0; i + 1 < count; i++) {
    if (cltts_regex_matches ("(?i)^\\s*+Start\\s*+$", fields[i]))
      format.start = i;
    if (cltts_regex_matches ("(?i)^\\s*+End\\s*+$", fields[i]))
      format.end = i;
    if (cltts_regex_matches ("(?i)^\\s*+(?:Name|Actor)\\s*+$", fields[i]))
      format.name = i;
  }
  return format.start < count && format.end < count ? format : usual_format;
}

static GTimeSpan
read_time (const gchar *field)
{
  g_auto (GStrv) groups = cltts_regex_fetch ("^\\s*+" CLTTS_TIME_PATTERN "\\s*+$", field);

  return groups ? cltts_subtitles_read_time (groups + 1) : CLTTS_NO_TIME;
}

static void
read_dialogue (
    ClttsSubtitles *self, const gchar *event, guint line, const Format *format, GArray *raw)
{
  g_auto (GStrv) fields = g_strsplit (event, ",", (gint) format->count);
  ClttsRawCue cue = { .line = line };

  if (g_strv_length (fields) < format->count) {
    cltts_subtitles_warn (self, line,
        "This Dialogue has %u fields and not %u, so it is not spoken. Give it all that the Format "
        "line names.",
        g_strv_length (fields), format->count);
    return;
  }
  cue.start = read_time (fields[format->start]);
  cue.end = read_time (fields[format->end]);
  cue.text = make_text (fields, format);
  if (cue.start == CLTTS_NO_TIME || cue.end == CLTTS_NO_TIME)
    cltts_subtitles_warn (self, line,
        "A time of this Dialogue could not be read, and is guessed. Write it as 0:01:02.50.");
  g_array_append_val (raw, cue);
}

void
cltts_ass_read (ClttsSubtitles *self, GStrv lines, GArray *raw)
{
  Format format = usual_format;
  gboolean in_events = FALSE;

  for (guint i = 0; lines[i]; i++) {
    const gchar *colon = strchr (lines[i], ':');

    if (cltts_regex_matches ("^\\[[^]]*+\\]$", lines[i]))
      in_events = g_ascii_strcasecmp (lines[i], "[Events]") == 0;
    else if (cltts_regex_matches ("(?i)^Dialogue\\s*+:", lines[i]))
      read_dialogue (self, colon + 1, i + 1, &format, raw);
    else if (in_events && cltts_regex_matches ("(?i)^Format\\s*+:", lines[i]))
      format = read_format (colon + 1);
    else if (in_events &&
        !cltts_regex_matches (
            "(?i)^(?:$|;|(?:Comment|Picture|Sound|Movie|Command)\\s*+:)", lines[i]))
      cltts_subtitles_warn (self, i + 1,
          "This line is no event, so it is not spoken. Join it to its Dialogue line with \\N.");
  }
}
