/* SRT, WebVTT and SBV. Blank lines and numbers are often missing or misplaced in real files, so
 * only a line of times starts a cue, and its text is all up to the next such line. */
#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/subtitles/subtitles-private.h"

#define ARROW "\\s*+[-–—]++ ?>\\s*+"
#define TIMING "^" CLTTS_TIME_PATTERN ARROW CLTTS_TIME_PATTERN "(?![0-9:])"
#define SBV_TIME "([0-9]{1,4}):([0-9]{2}):([0-9]{2})\\.([0-9]{1,3})"
#define SBV_TIMING "^" SBV_TIME " ?, ?" SBV_TIME "$"
/* A line that was meant to give times: an arrow beside a time, or two times and nothing else. */
#define DAMAGED_TIMING \
  "^\\S*[0-9]:\\S*+\\s*+-->|^\\S*+\\s*+-->\\s*+\\S*[0-9]:|^(?:[0-9]++:[0-9]++:[0-9]++[,.][0-9]++" \
  "\\W*+){2}$"
#define NUMBER "^[0-9]++$"
#define WEBVTT_BLOCK "^(?:WEBVTT|NOTE|STYLE|REGION)(?:\\s|$)"

typedef struct {
  ClttsSubtitles *subtitles;
  GStrv lines;
  gboolean is_webvtt;
  gboolean has_numbers; /* an earlier cue had one */
  GArray *raw;
  GString *text; /* of the last cue; NULL before the first */
} Reader;

static GStrv
fetch_times (const gchar *line)
{
  if (!g_ascii_isdigit (*line))
    return NULL;
  return cltts_regex_fetch (strchr (line, '>') ? TIMING : SBV_TIMING, line);
}

gboolean
cltts_timed_blocks_is_timing (const gchar *line)
{
  g_auto (GStrv) groups = fetch_times (line);

  return groups != NULL;
}

static gboolean
starts_cue (const gchar *line)
{
  return line &&
      (cltts_timed_blocks_is_timing (line) || cltts_regex_matches (DAMAGED_TIMING, line));
}

static gboolean
starts_block (const Reader *self, guint index)
{
  return index == 0 || *self->lines[index - 1] == '\0';
}

/* Whether the line at @index only names the cue after it. */
static gboolean
is_identifier (const Reader *self, guint index)
{
  gboolean is_number = cltts_regex_matches (NUMBER, self->lines[index]);
  gboolean is_first_text = self->text && self->text->len == 0;
  const gchar *next = self->lines[index + 1];

  /* Some editors leave a blank line after every line. */
  if (next && !*next && is_number && !is_first_text && starts_block (self, index))
    next = self->lines[index + 2];
  if (!starts_cue (next))
    return FALSE;
  if (!is_number)
    return self->is_webvtt && starts_block (self, index) && !is_first_text;
  return self->has_numbers || !is_first_text || starts_block (self, index);
}

static void
end_cue (Reader *self)
{
  if (self->text)
    g_array_index (self->raw, ClttsRawCue, self->raw->len - 1).text =
        g_string_free (g_steal_pointer (&self->text), FALSE);
}

static void
start_cue (Reader *self, guint index)
{
  const gchar *line = self->lines[index];
  g_auto (GStrv) both = fetch_times (line);
  g_auto (GStrv) first =
      both ? NULL : cltts_regex_fetch ("^" CLTTS_TIME_PATTERN "(?=[-\\s])", line);
  ClttsRawCue cue = { .line = index + 1, .start = CLTTS_NO_TIME, .end = CLTTS_NO_TIME };

  if (both || first)
    cue.start = cltts_subtitles_read_time ((both ? both : first) + 1);
  if (both)
    cue.end = cltts_subtitles_read_time (both + 5);
  else
    cltts_subtitles_warn (self->subtitles, cue.line,
        "The times of this cue could not be read, so it is spoken %s. Write them as "
        "00:01:02,500 --> 00:01:04,000.",
        first ? "at the first" : "after the one before it");

  end_cue (self);
  g_array_append_val (self->raw, cue);
  self->text = g_string_new (NULL);
}

/* Whether the line at @index is the number of a cue that has lost its line of times. */
static gboolean
is_stray_number (const Reader *self, guint index)
{
  return self->has_numbers && starts_block (self, index) && self->text && self->text->len > 0 &&
      cltts_regex_matches (NUMBER, self->lines[index]);
}

void
cltts_timed_blocks_read (ClttsSubtitles *subtitles, GStrv lines, GArray *raw)
{
  Reader self = { .subtitles = subtitles, .lines = lines, .raw = raw };
  gboolean in_other_block = FALSE;

  for (guint i = 0; lines[i]; i++) {
    self.is_webvtt |= g_str_has_prefix (lines[i], "WEBVTT");
    if (!*lines[i]) {
      in_other_block = FALSE;
    } else if (in_other_block ? cltts_timed_blocks_is_timing (lines[i]) : starts_cue (lines[i])) {
      in_other_block = FALSE;
      start_cue (&self, i);
    } else if (in_other_block || g_str_has_prefix (lines[i], "WEBVTT") ||
        (self.is_webvtt && starts_block (&self, i) &&
            cltts_regex_matches (WEBVTT_BLOCK, lines[i]))) {
      in_other_block = TRUE;
    } else if (is_identifier (&self, i)) {
      self.has_numbers |= g_ascii_isdigit (*lines[i]);
    } else if (is_stray_number (&self, i)) {
      start_cue (&self, i);
    } else if (self.text) {
      g_string_append_printf (self.text, "%s%s", self.text->len ? "\n" : "", lines[i]);
    } else {
      cltts_subtitles_warn (subtitles, i + 1,
          "This text stands before the first cue, and is not spoken. Give it a line of times.");
      in_other_block = TRUE;
    }
  }
  end_cue (&self);
}
