#include "gst/lib/sentence-private.h"
#include "opencl/base/macros.h"
#include "src/text/core/words.h"

static GstClttsWord *
word_copy (const GstClttsWord *self)
{
  GstClttsWord *copy = g_memdup2 (self, sizeof (*self));

  copy->text = g_strdup (self->text);
  return copy;
}

static void
word_free (GstClttsWord *self)
{
  g_free (self->text);
  g_free (self);
}

G_DEFINE_BOXED_TYPE (GstClttsWord, gst_cltts_word, word_copy, word_free)
G_DEFINE_BOXED_TYPE (
    GstClttsSentence, gst_cltts_sentence, gst_cltts_sentence_ref, gst_cltts_sentence_unref)

static void
sentence_clear (GstClttsSentence *self)
{
  g_ptr_array_unref (self->words);
  g_free (self->spoken);
  g_free (self->text);
}

CLTTS_DEFINE_REF_COUNTING (GstClttsSentence, gst_cltts_sentence, sentence_clear)

static void
read_words (GstClttsSentence *self, const GValue *words)
{
  for (guint i = 0; i < gst_value_array_get_size (words); i++) {
    GstClttsWord *word = g_new0 (GstClttsWord, 1);

    gst_structure_get (gst_value_get_structure (gst_value_array_get_value (words, i)), "text",
        G_TYPE_STRING, &word->text, "offset", G_TYPE_UINT64, &word->offset, "start", G_TYPE_UINT64,
        &word->start, "end", G_TYPE_UINT64, &word->end, NULL);
    word->end = MIN (MAX (word->end, word->start), self->end);
    if (word->start < self->end)
      g_ptr_array_add (self->words, word);
    else
      word_free (word);
  }
}

static void
estimate_words (GstClttsSentence *self)
{
  g_autoptr (ClttsText) text = cltts_text_from_utf8 (self->text);
  g_autoptr (GArray) spans = cltts_spans_estimate (text, self->end - self->start, 0);

  for (guint i = 0; i < spans->len; i++) {
    const ClttsSpan *span = &g_array_index (spans, ClttsSpan, i);
    GstClttsWord *word =
        cltts_new (GstClttsWord, .text = cltts_text_range_to_utf8 (text, span->start, span->end),
            .offset = self->offset + span->start, .start = self->start + span->from,
            .end = self->start + span->to);

    g_ptr_array_add (self->words, word);
  }
}

GstClttsSentence *
gst_cltts_sentence_new (const GstStructure *started, const GstStructure *finished, GstClockTime end)
{
  const GValue *words = gst_structure_get_value (started, "words");
  GstClttsSentence *self = g_atomic_rc_box_new0 (GstClttsSentence);

  /* Of a cue with several sentences, only the later message may have all the text. */
  gst_structure_get (finished ? finished : started, "text", G_TYPE_STRING, &self->text, "content",
      G_TYPE_STRING, &self->spoken, "offset", G_TYPE_UINT64, &self->offset, NULL);
  gst_structure_get_uint64 (started, "running-time", &self->start);
  self->end = MAX (end, self->start);
  self->words = g_ptr_array_new_with_free_func ((GDestroyNotify) word_free);
  self->words_are_estimated = !words;
  if (words)
    read_words (self, words);
  else if (GST_CLOCK_TIME_IS_VALID (end))
    estimate_words (self);
  return self;
}
