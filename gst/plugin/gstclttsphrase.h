/* What is placed on the timeline as a whole: a sentence of untimed text, or all
 * the sentences of a cue. It takes their utterances one at a time, and gives
 * samples at the output's rate, and the messages about them. */
#pragma once

#include "gst/plugin/gstclttsoutput.h"

typedef struct _GstClttsPhrase GstClttsPhrase;

/* @element: (transfer none) */
GstClttsPhrase *gst_cltts_phrase_new (GstElement *element, guint rate, guint64 id);
void gst_cltts_phrase_free (GstClttsPhrase *self);

/* Adds speech or silence, once the last speech was read to its end.
 * @item: (transfer full) */
void gst_cltts_phrase_add (GstClttsPhrase *self, GstClttsItem *item);
/* Returns: (transfer none) (nullable): the utterance that is still to be read */
ClttsUtterance *gst_cltts_phrase_get_open (const GstClttsPhrase *self);
/* Waits for a piece of it. An utterance that fails by itself ends with a warning. */
gboolean gst_cltts_phrase_read (GstClttsPhrase *self, GError **error);

/* The samples so far, or all if the model has told. Returns: whether they are all */
gboolean gst_cltts_phrase_get_length (const GstClttsPhrase *self, guint64 *length);

typedef struct {
  guint64 start;
  gdouble compression;
  guint64 max_length; /* after compression; it fades out and ends there */
  GstClockTime input_duration;
} GstClttsPlacement;

/* Whether the open utterance, if any, has given audio, and so knows its words' times. */
gboolean gst_cltts_phrase_can_be_placed (const GstClttsPhrase *self);
/* Once, when it can be. Nothing can be added then. */
void gst_cltts_phrase_place (
    GstClttsPhrase *self, const GstClttsPlacement *placement, GstClttsOutput *output);
/* Writes what was read, and after the last piece the end.
 * Returns: the position after it */
guint64 gst_cltts_phrase_write (GstClttsPhrase *self, GstClttsOutput *output);
/* Returns: (transfer none) */
const gchar *gst_cltts_phrase_get_content (const GstClttsPhrase *self);
gboolean gst_cltts_phrase_was_cut (const GstClttsPhrase *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsPhrase, gst_cltts_phrase_free)
