#include <math.h>
#include <string.h>

#include "opencl/base/regex.h"
#include "src/documents/subtitles/subtitles-private.h"
#include "src/error.h"
#include "src/text/core/speakers.h"

/* The time of a cue whose own could not be used. */
#define DEFAULT_DURATION (2 * G_TIME_SPAN_SECOND)
/* No one line is on a screen for longer while others come and go. */
#define MAX_OVERLAPPING_DURATION G_TIME_SPAN_MINUTE
#define MAX_WARNINGS 100
#define LINES_PROBED 4

static void
cue_clear (gpointer data)
{
  g_free (((ClttsCue *) data)->markup);
}

static void
raw_cue_clear (gpointer data)
{
  g_free (((ClttsRawCue *) data)->text);
}

ClttsSubtitles *
cltts_subtitles_new (const gchar *const *names)
{
  ClttsSubtitles *self = g_new0 (ClttsSubtitles, 1);

  self->cues = g_array_new (FALSE, FALSE, sizeof (ClttsCue));
  g_array_set_clear_func (self->cues, cue_clear);
  self->speakers = g_ptr_array_new_with_free_func (g_free);
  self->warnings = g_ptr_array_new_with_free_func (g_free);
  self->known_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (; names && *names; names++)
    g_hash_table_insert (self->known_names, cltts_speaker_simplify (*names), NULL);
  return self;
}

void
cltts_subtitles_free (ClttsSubtitles *self)
{
  g_array_unref (self->cues);
  g_ptr_array_unref (self->speakers);
  g_ptr_array_unref (self->warnings);
  g_hash_table_unref (self->known_names);
  g_free (self->last_line);
  g_free (self->last_markup);
  g_free (self);
}

gboolean
cltts_subtitles_has_speaker (const ClttsSubtitles *self, const gchar *name)
{
  g_autofree gchar *simple = cltts_speaker_simplify (name);

  return g_hash_table_lookup (self->known_names, simple) != NULL;
}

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

/* Files that were joined have a byte-order mark in the middle. Returns: (transfer full) */
static GStrv
split_lines (const gchar *text)
{
  GPtrArray *lines = g_ptr_array_new ();

  for (const gchar *start = text, *end = text; *end; start = end + 1) {
    GString *line;

    end = start + strcspn (start, "\n");
    line = g_string_new_len (start, end - start);
    g_string_replace (line, "\uFEFF", "", 0);
    g_ptr_array_add (lines, g_strstrip (g_string_free (line, FALSE)));
  }
  g_ptr_array_add (lines, NULL);
  return (GStrv) g_ptr_array_free (lines, FALSE);
}

gboolean
cltts_subtitles_probe (const gchar *head)
{
  g_auto (GStrv) lines = split_lines (head);

  for (guint i = 0, n_seen = 0; lines[i] && n_seen < LINES_PROBED; i++) {
    if (n_seen == 0 && cltts_regex_matches ("^WEBVTT\\b|(?i)^\\[Script Info\\]", lines[i]))
      return TRUE;
    if (cltts_timed_blocks_is_timing (lines[i]))
      return n_seen <= 1 || strstr (lines[i], "-->");
    n_seen += *lines[i] != '\0';
  }
  return FALSE;
}

/* A cue whose start could not be read follows the one before it in the file. */
static void
supply_starts (GArray *raw)
{
  GTimeSpan last_end = 0;

  for (guint i = 0; i < raw->len; i++) {
    ClttsRawCue *cue = &g_array_index (raw, ClttsRawCue, i);

    if (cue->start == CLTTS_NO_TIME)
      cue->start = last_end;
    last_end = MAX (cue->start, cue->end);
  }
}

static gint
compare_raw_cues (gconstpointer one, gconstpointer other)
{
  const ClttsRawCue *a = one, *b = other;

  return (a->start > b->start) - (a->start < b->start);
}

static gint
compare_cues (gconstpointer one, gconstpointer other)
{
  const ClttsCue *a = one, *b = other;

  return (a->start > b->start) - (a->start < b->start);
}

/* The speech would last until the latest end, so a mistyped one could add hours of silence. */
static void
mend_ends (ClttsSubtitles *self, GArray *raw)
{
  GTimeSpan next_start = G_MAXINT64;

  for (guint i = raw->len; i-- > 0;) {
    ClttsRawCue *cue = &g_array_index (raw, ClttsRawCue, i);
    gboolean is_far;

    if (i + 1 < raw->len && cue[1].start > cue->start)
      next_start = cue[1].start;
    is_far = cue->end > next_start && cue->end - next_start > MAX_OVERLAPPING_DURATION;
    if (is_far)
      cltts_subtitles_warn (self, cue->line,
          "This cue ends long after later ones start, so it is ended before the next. Check its "
          "end time.");
    else if (cue->end != CLTTS_NO_TIME && cue->end < cue->start)
      cltts_subtitles_warn (self, cue->line,
          "This cue ends before it starts, and is spoken at its start. Check its times.");
    if (is_far || cue->end < cue->start)
      cue->end = MIN (cue->start + DEFAULT_DURATION, next_start);
  }
}

/* Automatic captions that have lost their word times are known only by how often they repeat. */
static gboolean
mostly_rolls (const GArray *raw)
{
  guint count = 0;

  for (guint i = 1; i < raw->len; i++)
    count += cltts_cues_roll (
        &g_array_index (raw, ClttsRawCue, i - 1), &g_array_index (raw, ClttsRawCue, i));
  return count >= 2 && 3 * count >= raw->len;
}

gboolean
cltts_subtitles_add_file (ClttsSubtitles *self, const gchar *text, GError **error)
{
  g_autoptr (GArray) raw = g_array_new (FALSE, FALSE, sizeof (ClttsRawCue));
  g_auto (GStrv) lines = split_lines (text);
  gboolean is_ass = cltts_ass_probe (text), has_times = FALSE;

  g_array_set_clear_func (raw, raw_cue_clear);
  for (guint i = 0; lines[i] && !has_times; i++)
    has_times = cltts_timed_blocks_is_timing (lines[i]);
  if (!is_ass && !has_times && !cltts_regex_matches ("^\\s*+(?:WEBVTT|\\z)", text))
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "No line has the times of a cue, so this is not SRT, WebVTT, ASS or SBV. Convert it, as "
        "with `ffmpeg -i FILE subtitles.srt`.");

  (is_ass ? cltts_ass_read : cltts_timed_blocks_read) (self, lines, raw);
  supply_starts (raw);
  /* GLib's sort is stable, so cues that start together keep their order. */
  g_array_sort (raw, compare_raw_cues);
  mend_ends (self, raw);

  self->speaker = NULL;
  self->is_rolling = mostly_rolls (raw);
  for (guint i = 0; i < raw->len; i++)
    cltts_cues_add (self, &g_array_index (raw, ClttsRawCue, i));
  g_array_sort (self->cues, compare_cues);
  return TRUE;
}

void
cltts_subtitles_add_packet (ClttsSubtitles *self, ClttsCueSyntax syntax, GTimeSpan start,
    GTimeSpan end, const gchar *data, gsize size)
{
  g_autofree gchar *packet = g_strndup (data ? data : "", size);
  g_autofree gchar *valid = g_utf8_make_valid (g_strdelimit (packet, "\r", '\n'), -1);
  g_autofree gchar *text =
      syntax == CLTTS_CUE_ASS ? cltts_ass_read_packet (valid) : g_strdup (valid);

  if (!g_str_equal (valid, packet))
    cltts_subtitles_warn (self, 0,
        "The cue at %.3f s is not UTF-8, so some of its letters are not read. Save the track as a "
        "file, and give its encoding.",
        (gdouble) start / G_TIME_SPAN_SECOND);
  cltts_cues_add (self,
      &(ClttsRawCue){
          .start = start, .end = end > start ? end : start + DEFAULT_DURATION, .text = text });
}
