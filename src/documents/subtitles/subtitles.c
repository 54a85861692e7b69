#include <string.h>

#include "opencl/base/macros.h"
#include "opencl/base/regex.h"
#include "src/documents/subtitles/subtitles-private.h"
#include "src/error.h"
#include "src/text/core/speakers.h"

/* The time of a cue whose own could not be used. */
#define DEFAULT_DURATION (2 * G_TIME_SPAN_SECOND)
/* No one line is on a screen for longer while others come and go. */
#define MAX_OVERLAPPING_DURATION G_TIME_SPAN_MINUTE
/* A longer silence before a cue, or a cue that outlasts its text by more, has a mistyped time. */
#define MAX_SILENCE (2 * G_TIME_SPAN_HOUR)
#define MAX_DURATION (20 * G_TIME_SPAN_MINUTE)
#define LINES_PROBED 4

static void
cue_clear (gpointer data)
{
  ClttsCue *cue = data;

  g_free (cue->markup);
  g_clear_pointer (&cue->parts, g_array_unref);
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

  self->cues = cltts_owning_array_new (sizeof (ClttsCue), cue_clear);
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
  g_free (self->last_text);
  g_free (self->last_styled_text);
  g_free (self);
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

/* Returns: the start of the first cue that follows an implausible silence, or G_MAXINT64 */
static GTimeSpan
find_first_stray (const ClttsSubtitles *self, GArray *raw)
{
  g_autoptr (GArray) sorted = g_array_copy (raw);
  GTimeSpan reached = self->film_duration;

  /* The copy shares its texts with @raw. */
  g_array_set_clear_func (sorted, NULL);
  g_array_sort (sorted, cltts_compare_times);
  for (guint i = 0; i < sorted->len; i++) {
    GTimeSpan start = g_array_index (sorted, ClttsRawCue, i).start;

    if (start > reached + MAX_SILENCE)
      return start;
    reached = MAX (reached, start);
  }
  return G_MAXINT64;
}

/* A start such as 999:00:04 would add weeks of silence. Such a cue keeps its minutes and seconds,
 * and gets the hour that brings it nearest to the previous cue of the file. This also suits
 * broadcasters' files, whose times begin at 10:00:00. */
static void
mend_hours (ClttsSubtitles *self, GArray *raw)
{
  GTimeSpan first_stray = find_first_stray (self, raw), previous = 0, last_shift = 0;

  for (guint i = 0; i < raw->len; i++) {
    ClttsRawCue *cue = &g_array_index (raw, ClttsRawCue, i);
    GTimeSpan shift = 0;

    if (cue->start >= first_stray) {
      /* The cues of one timecode stay together. */
      gboolean continues = last_shift > 0 && cue->start >= last_shift &&
          ABS (cue->start - last_shift - previous) < MAX_SILENCE;

      shift = continues ? last_shift
                        : CLAMP (cue->start - previous + G_TIME_SPAN_HOUR / 2, 0, cue->start);
      shift -= shift % G_TIME_SPAN_HOUR;
    }
    if (shift > 0 && shift != last_shift)
      cltts_subtitles_warn (self, cue->line,
          "A cue starts at hour %d, after hours of silence, so it is spoken at hour %d. Check its "
          "times.",
          (gint) (cue->start / G_TIME_SPAN_HOUR), (gint) ((cue->start - shift) / G_TIME_SPAN_HOUR));
    previous = cue->start -= shift;
    cue->end -= cue->end >= shift ? shift : 0;
    last_shift = shift;
  }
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
    is_far = cue->end - cue->start >
            MAX_DURATION + (GTimeSpan) strlen (cue->text) * G_TIME_SPAN_SECOND ||
        (cue->end > next_start && cue->end - next_start > MAX_OVERLAPPING_DURATION);
    if (is_far)
      cltts_subtitles_warn (self, cue->line,
          "The cue at %.3f s lasts far too long, so it is ended before the next. Check its end "
          "time.",
          (gdouble) cue->start / G_TIME_SPAN_SECOND);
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

static void
add_raw_cues (ClttsSubtitles *self, GArray *raw)
{
  supply_starts (raw);
  mend_hours (self, raw);
  /* GLib's sort is stable, so cues that start together keep their order. */
  g_array_sort (raw, cltts_compare_times);
  mend_ends (self, raw);

  self->speaker = NULL;
  self->is_rolling = mostly_rolls (raw);
  for (guint i = 0; i < raw->len; i++)
    cltts_cues_add (self, &g_array_index (raw, ClttsRawCue, i));
  g_array_sort (self->cues, cltts_compare_times);
}

gboolean
cltts_subtitles_add_file (ClttsSubtitles *self, const gchar *text, GError **error)
{
  g_autoptr (GArray) raw = cltts_owning_array_new (sizeof (ClttsRawCue), raw_cue_clear);
  g_auto (GStrv) lines = split_lines (text);
  gboolean is_ass = cltts_ass_probe (text), has_times = FALSE;

  for (guint i = 0; lines[i] && !has_times; i++)
    has_times = cltts_timed_blocks_is_timing (lines[i]);
  if (!is_ass && !has_times && !cltts_regex_matches ("^\\s*+(?:WEBVTT|\\z)", text))
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "No line has the times of a cue, so this is not SRT, WebVTT, ASS or SBV. Convert it, as "
        "with `ffmpeg -i FILE subtitles.srt`.");

  (is_ass ? cltts_ass_read : cltts_timed_blocks_read) (self, lines, raw);
  add_raw_cues (self, raw);
  return TRUE;
}

/* Returns: a cue whose text the caller frees */
static ClttsRawCue
read_packet (ClttsSubtitles *self, const ClttsCuePacket *packet)
{
  gsize size;
  const gchar *data = g_bytes_get_data (packet->text, &size);
  g_autofree gchar *text = g_strndup (data ? data : "", size);
  g_autofree gchar *valid = g_utf8_make_valid (g_strdelimit (text, "\r", '\n'), -1);

  if (!g_str_equal (valid, text))
    cltts_subtitles_warn (self, 0,
        "The cue at %.3f s is not UTF-8, so some of its letters are not read. Save the track as a "
        "file, and give its encoding.",
        (gdouble) packet->start / G_TIME_SPAN_SECOND);
  return (ClttsRawCue){ .start = packet->start,
    .end = packet->end > packet->start ? packet->end : packet->start + DEFAULT_DURATION,
    .text = packet->syntax == CLTTS_CUE_ASS ? cltts_ass_read_packet (valid) : g_strdup (valid) };
}

void
cltts_subtitles_add_track (ClttsSubtitles *self, const GArray *packets)
{
  g_autoptr (GArray) raw = cltts_owning_array_new (sizeof (ClttsRawCue), raw_cue_clear);

  for (guint i = 0; i < packets->len; i++) {
    ClttsRawCue cue = read_packet (self, &g_array_index (packets, ClttsCuePacket, i));

    g_array_append_val (raw, cue);
  }
  add_raw_cues (self, raw);
}

void
cltts_subtitles_add_packet (ClttsSubtitles *self, ClttsCueSyntax syntax, GTimeSpan start,
    GTimeSpan end, const gchar *data, gsize size)
{
  g_autoptr (GBytes) text = g_bytes_new_static (data, size);
  ClttsRawCue cue = read_packet (self, &(ClttsCuePacket){ syntax, start, end, text });

  cltts_cues_add (self, &cue);
  g_free (cue.text);
}
