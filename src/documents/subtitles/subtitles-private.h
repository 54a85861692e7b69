/* What the readers of subtitles share. */
#pragma once

#include "src/documents/subtitles/subtitles.h"

#define CLTTS_NO_TIME (-1)
/* Hours, which may be missing, then minutes, seconds and a fraction. Each is a group. */
#define CLTTS_TIME_PATTERN \
  "(?:([0-9]{1,4}) ?: ?)?([0-9]{1,2}) ?: ?([0-9]{1,2})(?: ?[,.:] ?([0-9]{1,9}))?"

/* A cue as its file has it. */
typedef struct {
  guint line;           /* of its times, from 1; 0 in a track */
  GTimeSpan start, end; /* CLTTS_NO_TIME if they could not be read */
  gchar *text;          /* with the tags of SRT or WebVTT, and line feeds */
} ClttsRawCue;

/* subtitles.c */

/* @groups: the four of CLTTS_TIME_PATTERN */
GTimeSpan cltts_subtitles_read_time (GStrv groups);
void cltts_subtitles_warn (ClttsSubtitles *self, guint line, const gchar *format, ...)
    G_GNUC_PRINTF (3, 4);

/* timed-blocks.c: SRT, WebVTT and SBV, in which a line of times starts each cue */

gboolean cltts_timed_blocks_is_timing (const gchar *line);
/* @raw: (element-type ClttsRawCue): gets the cues */
void cltts_timed_blocks_read (ClttsSubtitles *subtitles, GStrv lines, GArray *raw);

/* ass.c: SubStation Alpha */

gboolean cltts_ass_probe (const gchar *text);
void cltts_ass_read (ClttsSubtitles *self, GStrv lines, GArray *raw);
/* Returns: (transfer full): the text of a raw cue */
gchar *cltts_ass_read_packet (const gchar *packet);

/* cues.c: from a raw cue to what is spoken, and by whom */

/* Whether @cue shows the last line of @before again, above a new one. */
gboolean cltts_cues_roll (const ClttsRawCue *before, const ClttsRawCue *cue);
/* Cues come in the order of their starts. */
void cltts_cues_add (ClttsSubtitles *self, const ClttsRawCue *cue);
