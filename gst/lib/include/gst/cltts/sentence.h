#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * GstClttsWord:
 * @text: the word as it was written: "$5", and not "five dollars"
 * @offset: where the word starts, in characters from the start of the session's text
 * @start: when the word starts, from the start of the audio
 * @end: when the word ends
 *
 * A word of the text, and when it is heard.
 */
typedef struct {
  gchar *text;
  guint64 offset;
  GstClockTime start;
  GstClockTime end;
} GstClttsWord;

#define GST_TYPE_CLTTS_WORD (gst_cltts_word_get_type ())
GType gst_cltts_word_get_type (void);

/**
 * GstClttsSentence:
 * @text: the sentence as it was written
 * @spoken: the sentence as it was read, with its numbers and abbreviations in words
 * @offset: where the sentence starts, in characters from the start of the session's text
 * @start: when the sentence starts, from the start of the audio
 * @end: when the sentence ends; %GST_CLOCK_TIME_NONE while it is being spoken
 * @words: (element-type GstClttsWord): its words, in order
 * @words_are_estimated: the model does not time its words, so they share the sentence's time by
 *   their lengths. @words is then empty until the sentence has ended.
 *
 * A sentence of the text, and when it is heard. A sentence never changes.
 */
typedef struct {
  gchar *text;
  gchar *spoken;
  guint64 offset;
  GstClockTime start;
  GstClockTime end;
  GPtrArray *words;
  gboolean words_are_estimated;
} GstClttsSentence;

#define GST_TYPE_CLTTS_SENTENCE (gst_cltts_sentence_get_type ())
GType gst_cltts_sentence_get_type (void);

/**
 * gst_cltts_sentence_ref:
 * @self: a sentence
 *
 * Returns: (transfer full): @self
 */
GstClttsSentence *gst_cltts_sentence_ref (GstClttsSentence *self);

/**
 * gst_cltts_sentence_unref:
 * @self: (transfer full): a sentence
 *
 * Frees the sentence and its words, once nothing refers to the sentence.
 */
void gst_cltts_sentence_unref (GstClttsSentence *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsSentence, gst_cltts_sentence_unref)

G_END_DECLS
