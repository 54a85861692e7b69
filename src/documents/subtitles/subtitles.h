/* Reads subtitles for speech: SRT, WebVTT, ASS and SBV, as people really save them. No cue is left
 * out without a warning. For one thread. */
#pragma once

#include <glib.h>

typedef struct {
  GTimeSpan start, end;
  gchar *markup; /* escaped text, in which each speaker's part is inside <v Name> */
} ClttsCue;

/* How the text of a cue is written. */
typedef enum {
  CLTTS_CUE_TAGGED, /* as in SRT and WebVTT */
  CLTTS_CUE_ASS,    /* an event as Matroska holds it: eight fields, and the text */
} ClttsCueSyntax;

typedef struct {
  /* These are read-only. */
  GArray *cues;        /* ClttsCue, in the order of their starts */
  GPtrArray *speakers; /* their names, in the order in which they first speak */
  GPtrArray *warnings; /* sentences */

  /*< private >*/
  GHashTable *known_names; /* simplified; its value is the name in @speakers, or NULL */
  const gchar *speaker;    /* the last one; nullable */
  gboolean is_rolling;     /* each cue repeats the last line of the one before */
  gchar *last_line;
  gchar *last_markup;
  GTimeSpan last_start, last_end;
} ClttsSubtitles;

/* @names: (nullable): speakers whose labels count also when they are not in capitals */
ClttsSubtitles *cltts_subtitles_new (const gchar *const *names);
void cltts_subtitles_free (ClttsSubtitles *self);

/* Whether a text that starts with @head, which is valid UTF-8, is a file of subtitles. */
gboolean cltts_subtitles_probe (const gchar *head);

/* Adds the cues of a whole file. It fails if that has text and no cue.
 * @text: UTF-8, whose lines end in a line feed */
gboolean cltts_subtitles_add_file (ClttsSubtitles *self, const gchar *text, GError **error);
/* Adds one cue of a film's track, unless it has nothing new to say.
 * @data: UTF-8; what is not valid in it gives a warning */
void cltts_subtitles_add_packet (ClttsSubtitles *self, ClttsCueSyntax syntax, GTimeSpan start,
    GTimeSpan end, const gchar *data, gsize size);

/* Whether the speaker @name, however it is spelled, has spoken. */
gboolean cltts_subtitles_has_speaker (const ClttsSubtitles *self, const gchar *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsSubtitles, cltts_subtitles_free)
