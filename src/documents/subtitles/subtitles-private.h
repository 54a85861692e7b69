/* Declarations that the files of this folder share. */
#pragma once

#include "src/documents/subtitles/subtitles.h"

#define CLTTS_NO_TIME (-1)
/* Hours, which may be missing, then minutes, seconds and a fraction. Each is a group. */
#define CLTTS_TIME_PATTERN \
  "(?:([0-9]{1,4}) ?: ?)?([0-9]{1,2}) ?: ?([0-9]{1,2})(?: ?[,.:] ?([0-9]{1,9}))?"

/* The punctuation that ends a sentence, with any quotation marks or brackets after it. */
#define CLTTS_SENTENCE_END "[.!?…。！？؟।][\\p{Pe}\\p{Pf}\\p{Pi}\"']*+"

/* A cue as its file has it, before its speakers are found and its styles are removed. */
typedef struct {
  GTimeSpan start,
      end;     /* CLTTS_NO_TIME if they could not be read; the start is the key to sort by */
  guint line;  /* the line number of its times, from 1; 0 in a film's track */
  gchar *text; /* with the tags of SRT or WebVTT, and line feeds */
} ClttsRawCue;

/* syntax.c */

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
/* Appends @next as a part of @self, but leaves the end time alone.
 * @markup: the markup of @next, perhaps with something taken from near its start */
void cltts_cue_append (
    ClttsCue *self, const gchar *separator, const ClttsCue *next, const gchar *markup);
/* Adds what @cue has to say to self->cues. Call it in the order of the cues' start times. */
void cltts_cues_add (ClttsSubtitles *self, const ClttsRawCue *cue);
