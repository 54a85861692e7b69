#include "gst/plugin/gstclttsreader.h"

#include "src/text/decoder.h"
#include "src/text/splitter.h"

/* A huge buffer is decoded piece by piece, so that memory stays flat. */
#define PIECE 4096

struct _GstClttsReader {
  GstCltts *element;
  ClttsDecoder *decoder; /* made at the first buffer of a text */
  ClttsSplitter *splitter;
  ClttsNarrator *narrator; /* its voices outlast a flush */
  GstClttsConfig *config;  /* as it was when the sentence under way began */
  ClttsBreak unheard;      /* the strongest break before sentences with nothing to say */
  guint64 last_id;
};

GstClttsReader *
gst_cltts_reader_new (GstCltts *element)
{
  GstClttsReader *self = g_new0 (GstClttsReader, 1);

  self->element = element;
  self->splitter = cltts_splitter_new ();
  self->narrator = cltts_narrator_new ();
  self->config = gst_cltts_dup_config (element);
  return self;
}

void
gst_cltts_reader_free (GstClttsReader *self)
{
  g_clear_pointer (&self->decoder, cltts_decoder_free);
  cltts_splitter_free (self->splitter);
  cltts_narrator_free (self->narrator);
  gst_cltts_config_free (self->config);
  g_free (self);
}

void
gst_cltts_reader_flush (GstClttsReader *self)
{
  g_clear_pointer (&self->decoder, cltts_decoder_free);
  cltts_splitter_free (self->splitter);
  self->splitter = cltts_splitter_new ();
  self->unheard = CLTTS_BREAK_NONE;
}

static void
refresh_config (GstClttsReader *self)
{
  gst_cltts_config_free (self->config);
  self->config = gst_cltts_dup_config (self->element);
  cltts_splitter_set_verbatim (self->splitter, !self->config->settings.normalize);
}

/* The error takes its turn, so that all the text before it is heard. */
static GstFlowReturn
fail (GstClttsReader *self, GError *error)
{
  return gst_cltts_queue_push (self->element->queue, &(GstClttsItem){ .error = error });
}

static GstClockTime
take_pause (GstClttsReader *self)
{
  guint pauses[] = { [CLTTS_BREAK_SENTENCE] = self->config->sentence_pause,
    [CLTTS_BREAK_PARAGRAPH] = self->config->paragraph_pause };
  GstClockTime pause = pauses[self->unheard] * GST_MSECOND;

  self->unheard = CLTTS_BREAK_NONE;
  return pause;
}

static gboolean
emit (ClttsUtterance *utterance, gpointer user_data)
{
  GstClttsReader *self = user_data;

  return gst_cltts_queue_push (self->element->queue,
             &(GstClttsItem){
                 .utterance = utterance, .id = ++self->last_id, .pause = take_pause (self) }) ==
      GST_FLOW_OK;
}

static GstFlowReturn
say (GstClttsReader *self, const ClttsText *sentence, ClttsBreak before)
{
  GError *error = NULL;

  self->unheard = MAX (self->unheard, before);
  gst_cltts_narrate (self->element, self->narrator, self->config, sentence, emit, self, &error);
  refresh_config (self);
  return error ? fail (self, error) : gst_cltts_queue_get_flow (self->element->queue);
}

static GstFlowReturn
say_rest (GstClttsReader *self)
{
  ClttsBreak before;
  g_autoptr (ClttsText) sentence = cltts_splitter_finish (self->splitter, &before);

  return sentence ? say (self, sentence, before) : GST_FLOW_OK;
}

static GstFlowReturn
push_bytes (GstClttsReader *self, const guint8 *data, gsize size)
{
  g_autoptr (ClttsText) text = cltts_text_new ();
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_OK;

  cltts_decoder_push (self->decoder, data, size, text, &error);
  for (guint i = 0; i < text->length && flow == GST_FLOW_OK; i++) {
    ClttsBreak before;
    g_autoptr (ClttsText) sentence = cltts_splitter_push (self->splitter, text->chars[i], &before);

    if (sentence)
      flow = say (self, sentence, before);
  }
  return error && flow == GST_FLOW_OK ? fail (self, g_steal_pointer (&error)) : flow;
}

GstFlowReturn
gst_cltts_reader_push (GstClttsReader *self, GstBuffer *buffer)
{
  gboolean has_caps = gst_pad_has_current_caps (self->element->sinkpad);
  GstFlowReturn flow = gst_cltts_queue_get_flow (self->element->queue);
  gsize size = gst_buffer_get_size (buffer);
  GError *error = NULL;
  guint8 piece[PIECE];

  if (cltts_splitter_is_empty (self->splitter))
    refresh_config (self);
  if (!self->decoder)
    self->decoder = cltts_decoder_new (has_caps ? "UTF-8" : self->config->encoding, &error);
  if (!self->decoder)
    return fail (self, error);

  /* Applications in C often send a string with its terminator. */
  if (has_caps && size > 0 && gst_buffer_memcmp (buffer, size - 1, "", 1) == 0)
    size--;
  for (gsize done = 0; done < size && flow == GST_FLOW_OK; done += PIECE)
    flow = push_bytes (
        self, piece, gst_buffer_extract (buffer, done, piece, MIN (PIECE, size - done)));
  return flow;
}

GstFlowReturn
gst_cltts_reader_finish (GstClttsReader *self)
{
  g_autoptr (ClttsDecoder) decoder = g_steal_pointer (&self->decoder);
  GstFlowReturn flow = say_rest (self);
  GError *error = NULL;

  if (flow == GST_FLOW_OK && decoder && !cltts_decoder_finish (decoder, &error))
    return fail (self, error);
  return flow;
}
