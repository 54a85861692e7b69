/* A synthesis is the speech of one request: a GstClttsSession with an encoder, under the server's
 * limits. Audio is made only a little ahead of what is pulled, so a client that reads slowly stalls
 * no other client. */
#pragma once

#include "gst/lib/audio-formats.h"
#include "gst/lib/jobs/check.h"
#include "gst/server/core/choice.h"
#include "gst/server/core/server.h"
#include "gst/server/core/timing.h"
#include "src/text/markup/inline-tags.h"

typedef struct _ClttsSynthesis ClttsSynthesis;

typedef struct {
  ClttsRecord *record; /* the request's log entry; written to until cltts_synthesis_free() */
  const ClttsAudioFormat *format;
  guint rate;    /* 0 for what suits the model and the format */
  guint bitrate; /* in kbit/s, for MP3 and Opus; 0 for the format's own */

  gdouble speed;         /* 0 for the server's speed */
  const gdouble *volume; /* nullable: a factor on the server's volume */
  const gchar *style;    /* nullable; dropped if the model takes none */
  gboolean is_verbatim;  /* the text is not normalised */

  gboolean is_ssml;
  ClttsInlineTags tags; /* the kinds of tag to honour in a text that is not SSML */
  /* Nullable: the names that the text may give as a voice, if not those of cltts_choices_map(). The
   * table must not change afterwards. */
  GHashTable *named_voices;
  /* Nullable: the other voices of a dialogue, each from cltts_choice_to_string(). */
  const GPtrArray *other_voices;

  gboolean is_streamed; /* the text comes in pieces, while a person waits */
  gboolean is_whole;    /* no audio is given until all is made, so that a WAV has its length */
  gboolean is_saved;    /* the audio is streamed, but the client plays none before it has all */
  gboolean is_timed;    /* the synthesis has a ClttsTiming */
  gboolean is_dry;      /* the text is only checked, so a pull gives nothing but the end */

  /* Nullable: the same for the syntheses of one client that may interrupt each other. */
  gconstpointer caller;

  /* Is called when a pull may give something. The callback may free the synthesis. */
  void (*on_ready) (gpointer user_data);
  gpointer user_data;
} ClttsSynthesisParams;

/* Refuses when the server is full. The speech starts when admission.h says; a pull tells of a later
 * refusal. */
ClttsSynthesis *cltts_synthesis_new (ClttsServer *server, const ClttsChoice *choice,
    const ClttsSynthesisParams *params, GError **error);
/* Stops the speech, without waiting. */
void cltts_synthesis_free (ClttsSynthesis *self);

/* Refuses @text if the whole text would then be over the server's limit. */
gboolean cltts_synthesis_push (ClttsSynthesis *self, const gchar *text, GError **error);
/* Starts a line of a dialogue, which ends the sentence before.
 * @voice: 0 for the chosen voice, else 1 + an index into other_voices. @speaker: for the timing */
void cltts_synthesis_start_line (ClttsSynthesis *self, guint voice, const gchar *speaker);
/* Speaks all the text so far, without waiting for the end of its sentence. */
void cltts_synthesis_flush (ClttsSynthesis *self);
void cltts_synthesis_end_text (ClttsSynthesis *self);

/* Takes the next encoded audio, and never waits. Each piece of a whole file but the last has a
 * multiple of three bytes, so that the pieces' Base64 can be joined.
 * Returns: (transfer full) (nullable): empty at the end; NULL on an error, or if there is no audio
 * yet */
GBytes *cltts_synthesis_pull (ClttsSynthesis *self, GError **error);
/* Returns: how much speech has been made since the last call */
GTimeSpan cltts_synthesis_take_duration (ClttsSynthesis *self);
/* Returns: the size of a whole file, once a pull has given audio */
goffset cltts_synthesis_get_size (const ClttsSynthesis *self);
/* Returns: (transfer none): the times so far, which may be a little ahead of the pulled audio */
ClttsTiming *cltts_synthesis_get_timing (ClttsSynthesis *self);
/* Returns: (transfer none): what a dry run has found, once a pull has given the end */
const ClttsCheck *cltts_synthesis_get_check (const ClttsSynthesis *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsSynthesis, cltts_synthesis_free)
