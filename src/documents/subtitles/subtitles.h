/* Reads SRT, WebVTT, ASS and SBV subtitles, and turns them into cues that are ready to be spoken.
 * Real files are often malformed, so the reader repairs what it can, and adds a warning for each
 * repair. It never drops a cue silently. Use each ClttsSubtitles from one thread at a time. */
#pragma once

#include <glib.h>

/* One of the later cues that a cue was joined from. */
typedef struct {
  glong offset; /* in characters of the markup */
  GTimeSpan start;
} ClttsCuePart;

typedef struct {
  GTimeSpan start, end; /* the start is the key to sort by */
  gchar *markup;        /* escaped text, with each speaker's part inside <v Name>...</v> */
  GArray *parts;        /* ClttsCuePart; NULL unless the cue was joined from several */
} ClttsCue;

/* Returns: (transfer full): the cue's text, without markup */
gchar *cltts_cue_dup_text (const ClttsCue *self);
/* Returns: (transfer full) (nullable): the cue's speaker, if it has exactly one */
gchar *cltts_cue_dup_speaker (const ClttsCue *self);
/* Returns FALSE for a cue such as "[door slams]", of which nothing is spoken. */
gboolean cltts_cue_has_speech (const ClttsCue *self);

/* How the text of a packet is written. */
typedef enum {
  CLTTS_CUE_TAGGED, /* with tags such as <i>, as in SRT and WebVTT */
  CLTTS_CUE_ASS,    /* an ASS event as Matroska stores it: eight fields, and then the text */
} ClttsCueSyntax;

/* One cue of a film's subtitle track, as the demuxer gives it. */
typedef struct {
  ClttsCueSyntax syntax;
  GTimeSpan start, end;
  GBytes *text; /* should be UTF-8 */
} ClttsCuePacket;

typedef struct {
  /* Read-only. */
  GArray *cues;        /* ClttsCue, sorted by start time */
  GPtrArray *speakers; /* the speakers' names, in the order in which they first speak */
  GPtrArray *warnings; /* strings for the user */

  const gchar *language; /* interned, such as "fr"; NULL unless a film's track names it */

  /* Set this before adding cues, if it is known. A cue inside the film is never taken for one
   * whose hours are mistyped. */
  GTimeSpan film_duration;

  /*< private >*/
  GHashTable *known_names; /* from a simplified name to its entry in @speakers, or to NULL */
  const gchar *speaker;    /* who spoke last; nullable */
  gboolean is_rolling;     /* each cue repeats the last line of the previous cue */
  /* The previous cue, to recognise a line that is shown again. */
  gchar *last_text, *last_styled_text;
  GTimeSpan last_start, last_end;
  gboolean is_growing; /* the previous cue added words to the cue before it */
} ClttsSubtitles;

/* @names: (nullable): speakers whose labels, such as "Ann:", count even when not in capitals */
ClttsSubtitles *cltts_subtitles_new (const gchar *const *names);
void cltts_subtitles_free (ClttsSubtitles *self);

/* Whether a file that starts with @head, which is valid UTF-8, holds subtitles. */
gboolean cltts_subtitles_probe (const gchar *head);

/* Adds the cues of a whole file. Fails if the file has text but no cue.
 * @text: UTF-8, with line feeds as line ends */
gboolean cltts_subtitles_add_file (ClttsSubtitles *self, const gchar *text, GError **error);
/* Adds the cues of a whole track, and repairs their times as those of a file.
 * @packets: (element-type ClttsCuePacket) */
void cltts_subtitles_add_track (ClttsSubtitles *self, const GArray *packets);
/* Adds the next cue of a track that is still arriving, unless the cue has nothing new to say.
 * @data: bytes that are not valid UTF-8 give a warning */
void cltts_subtitles_add_packet (ClttsSubtitles *self, ClttsCueSyntax syntax, GTimeSpan start,
    GTimeSpan end, const gchar *data, gsize size);

/* Makes one cue of the cues that a sentence runs over, so that it is spoken without a break. Cues
 * stay apart if more than @max_gap lies between them, or if their words are so few that even slow
 * speech could not follow their times. Call it after adding all cues. */
void cltts_subtitles_join_sentences (ClttsSubtitles *self, GTimeSpan max_gap);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsSubtitles, cltts_subtitles_free)
