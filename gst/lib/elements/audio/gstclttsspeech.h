/* A stretch of speech that is placed on the timeline as a whole: one utterance of untimed text, or
 * all those of a cue with the pauses between. It reads its utterances one at a time. Once it is
 * placed, it writes their audio to the output, and schedules the messages about them. */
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
/* Waits for a piece of it. An utterance that fails by itself ends with a warning. */
gboolean gst_cltts_speech_read (GstClttsSpeech *self, GError **error);

/* The samples so far, or all if the model has told, before any compression. */
guint64 gst_cltts_speech_get_length (const GstClttsSpeech *self);
gboolean gst_cltts_speech_knows_length (const GstClttsSpeech *self);

typedef struct {
  guint64 start;
  gdouble compression;
  guint64 max_length; /* after compression; it fades out and ends there */
  gboolean may_clip;  /* @max_length may cut off words, and not only an error of rounding */
  GstClockTime input_start, input_duration; /* of its cue, or GST_CLOCK_TIME_NONE */
} GstClttsPlacement;

/* Whether the open utterance, if any, has given audio, and so knows its words' times. */
gboolean gst_cltts_speech_can_be_placed (const GstClttsSpeech *self);
/* Call it once, when it can be. Nothing can be added after that. */
void gst_cltts_speech_place (
    GstClttsSpeech *self, const GstClttsPlacement *placement, GstClttsOutput *output);
/* Writes what was read. Once no utterance is open, that is the end, and it must not be called
 * again. Returns: the position after what it has written */
guint64 gst_cltts_speech_write (GstClttsSpeech *self, GstClttsOutput *output);
/* In place of those two: what was read teaches its voice's level as usual, and is then dropped. */
void gst_cltts_speech_discard (GstClttsSpeech *self);

/* Returns: (transfer none): its text as it is spoken; empty if it has made no sound */
const gchar *gst_cltts_speech_get_content (const GstClttsSpeech *self);
gboolean gst_cltts_speech_was_clipped (const GstClttsSpeech *self);
