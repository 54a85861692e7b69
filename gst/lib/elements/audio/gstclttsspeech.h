/* A speech is the audio that is placed on the timeline as a whole: one utterance of untimed text,
 * or all the utterances of a cue with the pauses between them. It is for the player's thread.
 *
 * The player adds an utterance, which is then *open*, and reads until none is open. Once the first
 * audio is there, the player may place the speech, which fixes its start and its compression. After
 * that, each write sends what was read to the output and schedules the bus messages about it. */
#pragma once

#include "gst/lib/elements/audio/gstclttsoutput.h"

typedef struct _GstClttsSpeech GstClttsSpeech;

/* @element: (transfer none): for warnings. @rate: the output's */
GstClttsSpeech *gst_cltts_speech_new (GstElement *element, guint rate, guint64 id);
void gst_cltts_speech_free (GstClttsSpeech *self);

/* Adds an item of speech or silence, while no utterance is open. @item: (transfer full) */
void gst_cltts_speech_add (GstClttsSpeech *self, GstClttsItem *item);
/* Returns: (transfer none) (nullable): the utterance that is still to be read */
ClttsUtterance *gst_cltts_speech_get_open (const GstClttsSpeech *self);
/* Waits for the next piece of the open utterance. A failure that concerns only that utterance
 * closes the utterance with a warning, and is no error. */
gboolean gst_cltts_speech_read (GstClttsSpeech *self, GError **error);

/* Returns: the length in samples before any compression. That is the whole length if the model has
 * announced it, which the second call tells, and otherwise the length of what was read. */
guint64 gst_cltts_speech_get_length (const GstClttsSpeech *self);
gboolean gst_cltts_speech_knows_length (const GstClttsSpeech *self);

typedef struct {
  guint64 start;
  gdouble compression; /* with a warp, that of its fastest piece */
  guint64 max_length;  /* after compression; the audio fades out and ends there */
  gboolean may_clip;   /* @max_length may cut off words, and not only an error of rounding */
  GstClockTime input_start, input_duration; /* of its cue, or GST_CLOCK_TIME_NONE */
} GstClttsPlacement;

/* Whether the open utterance, if any, has given audio, and so knows its words' times. */
gboolean gst_cltts_speech_can_be_placed (const GstClttsSpeech *self);
/* These two are for a speech that can be placed and knows its length. The first asks that the word
 * at the text's @offset is heard @wanted samples after the placement's start. Past the last word,
 * that is asked of the speech's end. The second makes a warp (gstclttswarp.h) from those wishes,
 * and changes @placement to match. */
void gst_cltts_speech_pin (GstClttsSpeech *self, guint64 offset, gint64 wanted);
void gst_cltts_speech_warp (
    GstClttsSpeech *self, guint64 room, gdouble max_compression, GstClttsPlacement *placement);
/* Call this once, when the speech can be placed. No item may be added afterwards. */
void gst_cltts_speech_place (
    GstClttsSpeech *self, const GstClttsPlacement *placement, GstClttsOutput *output);
/* Writes what was read. A call with no open utterance ends the speech, and must be the last.
 * Returns: the position on the timeline after the written audio */
guint64 gst_cltts_speech_write (GstClttsSpeech *self, GstClttsOutput *output);
/* Drops what was read, in place of placing and writing it. The voice's loudness is still measured
 * from that audio, so text after "start-offset" sounds as it would have. */
void gst_cltts_speech_discard (GstClttsSpeech *self);

/* Returns: (transfer none): the text as it is spoken; empty if there was no sound */
const gchar *gst_cltts_speech_get_content (const GstClttsSpeech *self);
gboolean gst_cltts_speech_was_clipped (const GstClttsSpeech *self);
