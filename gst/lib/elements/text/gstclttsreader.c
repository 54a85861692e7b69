#include "gst/lib/elements/text/gstclttsreader.h"

#include "gst/lib/elements/common/gstclttscuebuffer.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/common/gstclttspipeline.h"
#include "gst/lib/elements/text/gstclttsfrontend.h"
#include "gst/lib/elements/text/gstclttsmarker.h"
#include "opencl/base/macros.h"
#include "src/documents/signatures.h"
#include "src/text/core/language-code.h"

#define GST_CAT_DEFAULT gst_cltts_text_debug

#define NEVER G_MAXINT64

struct _GstClttsReader {
  GstClttsShared *shared;
  GstClttsInbox *inbox;
  GThread *thread;

  /* These belong to the thread while it runs. */
  GstClttsVoices *voices;
  gboolean has_caps;
  gboolean has_had_buffers;
  ClttsFormat format;
  GstSegment segment;
  GstTagList *tags; /* upstream's, for the stream; nullable */
  gboolean has_queued_tags;
  GstClttsFrontend *stream; /* for the untimed text; made at its first buffer */
  gint64 release_at;        /* when the stream's unfinished sentence is spoken as it is */
};

/* Running times. */
typedef struct {
  GstClockTime start, end;
} Interval;

GstClttsReader *
gst_cltts_reader_new (GstClttsShared *shared, GstClttsInbox *inbox)
{
  return cltts_new (
      GstClttsReader, .shared = shared, .inbox = inbox, .voices = gst_cltts_voices_new (shared));
}

void
gst_cltts_reader_free (GstClttsReader *self)
{
  g_return_if_fail (self->thread == NULL);

  gst_cltts_voices_free (self->voices);
  gst_clear_tag_list (&self->tags);
  g_free (self);
}

static void
queue_item (GstClttsReader *self, GstClttsItem item)
{
  gst_cltts_queue_push (self->shared->queue, &item);
}

/* Speaks the text that waits for its sentence's end. */
static void
end_turn (GstClttsReader *self)
{
  if (self->stream)
    gst_cltts_frontend_end_turn (self->stream);
  self->release_at = NEVER;
}

static void
end_stream (GstClttsReader *self)
{
  g_autoptr (GstClttsFrontend) stream = g_steal_pointer (&self->stream);

  if (stream) {
    gst_cltts_frontend_finish (stream);
    gst_cltts_frontend_announce_turn (stream, FALSE);
  }
  self->release_at = NEVER;
}

/* For the text of upstream's buffers. */
static GstClttsFrontend *
new_frontend (GstClttsReader *self, const GstClttsConfig *config, gboolean is_cue, guint64 id)
{
  return gst_cltts_frontend_new (&(GstClttsFrontendParams){
      .shared = self->shared,
      .voices = self->voices,
      .format = self->format,
      .encoding = self->has_caps ? "UTF-8" : config->encoding,
      .is_cue = is_cue,
      .id = id,
  });
}

static void
push_buffer (
    GstClttsReader *self, GstClttsFrontend *frontend, const GstClttsInput *input, GstBuffer *buffer)
{
  gsize size = gst_buffer_get_size (buffer);
  g_autoptr (GstBuffer) text = gst_buffer_ref (buffer);

  /* Applications in C often send a string with its terminator. */
  if (self->has_caps && size > 0 && gst_buffer_memcmp (buffer, size - 1, "", 1) == 0) {
    text = gst_buffer_make_writable (text);
    gst_buffer_set_size (text, (gssize) size - 1);
  }
  gst_cltts_frontend_push (frontend, input->epoch, input->config, text);
}

static void
push_string (GstClttsFrontend *frontend, const GstClttsInput *input, const gchar *string)
{
  g_autoptr (GstBuffer) buffer = *string ? gst_buffer_new_memdup (string, strlen (string)) : NULL;

  if (buffer)
    gst_cltts_frontend_push (frontend, input->epoch, input->config, buffer);
}

/* A transcriber sends words with no spaces, and marks as words of their own. */
static gboolean
needs_space (GstBuffer *buffer)
{
  gchar first = 0;

  gst_buffer_extract (buffer, 0, &first, 1);
  return !strchr (" ,.;:!?", first);
}

static void
finish_document (
    GstClttsReader *self, GstClttsFrontend *frontend, const GstClttsInput *input, guint64 id)
{
  gst_cltts_frontend_finish (frontend);
  queue_item (self,
      (GstClttsItem){
          .kind = GST_CLTTS_ITEM_END, .epoch = gst_cltts_epoch_ref (input->epoch), .id = id });
}

/* Reads the buffers of @input as one cue or, if @cue is NULL, as one message. */
static void
read_document (
    GstClttsReader *self, const GstClttsInput *input, GstClttsConfig *config, const Interval *cue)
{
  guint64 id = gst_cltts_shared_new_id (self->shared);
  g_autoptr (GstClttsFrontend) frontend = NULL;

  end_turn (self);
  frontend = new_frontend (self, config, cue != NULL, id);
  if (!frontend)
    return;
  if (cue) {
    GST_DEBUG_OBJECT (self->shared->element,
        "id %" G_GUINT64_FORMAT " is a cue from %" GST_TIME_FORMAT " to %" GST_TIME_FORMAT, id,
        GST_TIME_ARGS (cue->start), GST_TIME_ARGS (cue->end));
    queue_item (self,
        (GstClttsItem){ .kind = GST_CLTTS_ITEM_CUE,
            .epoch = gst_cltts_epoch_ref (input->epoch),
            .id = id,
            .start = cue->start,
            .end = cue->end,
            .parts = gst_cltts_cue_buffer_list_parts (
                gst_buffer_list_get (input->buffers, 0), &self->segment),
            .config = gst_cltts_config_ref (config) });
  }
  for (guint i = 0; i < gst_buffer_list_length (input->buffers); i++) {
    GstBuffer *buffer = gst_buffer_list_get (input->buffers, i);

    if (cue && i > 0 && self->has_caps && needs_space (buffer))
      push_string (frontend, input, " ");
    push_buffer (self, frontend, input, buffer);
  }
  finish_document (self, frontend, input, id);
}

static void
read_message (GstClttsReader *self, const GstClttsInput *input)
{
  g_autoptr (GstClttsFrontend) frontend = gst_cltts_frontend_new (&(GstClttsFrontendParams){
      .shared = self->shared,
      .voices = self->voices,
      .format = CLTTS_FORMAT_PLAIN,
      .encoding = "UTF-8",
      .id = input->id,
  });

  push_string (frontend, input, input->message);
  finish_document (self, frontend, input, input->id);
}

static void
read_stream_text (GstClttsReader *self, const GstClttsInput *input, const GstClttsConfig *config)
{
  if (!self->stream)
    self->stream = new_frontend (self, config, FALSE, 0);
  if (!self->stream)
    return;
  for (guint i = 0; i < gst_buffer_list_length (input->buffers); i++)
    push_buffer (self, self->stream, input, gst_buffer_list_get (input->buffers, i));
  self->release_at = gst_cltts_frontend_get_release_time (
      self->stream, input->arrived_at + config->turn_timeout * G_TIME_SPAN_MILLISECOND);
}

static gboolean
is_timed (const GstClttsReader *self, GstBuffer *buffer)
{
  return self->segment.format == GST_FORMAT_TIME && GST_BUFFER_PTS_IS_VALID (buffer) &&
      GST_BUFFER_DURATION_IS_VALID (buffer);
}

/* Returns: FALSE if the times are outside the segment */
static gboolean
to_running_times (
    const GstClttsReader *self, GstClockTime start, GstClockTime end, Interval *interval)
{
  if (self->segment.format != GST_FORMAT_TIME || self->segment.rate < 0 ||
      !gst_segment_clip (&self->segment, GST_FORMAT_TIME, start, MAX (start, end), &start, &end))
    return FALSE;
  interval->start = gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, start);
  interval->end = gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, end);
  return GST_CLOCK_TIME_IS_VALID (interval->start) && GST_CLOCK_TIME_IS_VALID (interval->end);
}

/* A source such as filesrc gives no caps, so the first buffer has to tell. */
static ClttsFormat
find_format (GstBuffer *buffer)
{
  guint8 head[CLTTS_SSML_HEAD_BYTES];

  return cltts_is_ssml (head, gst_buffer_extract (buffer, 0, head, sizeof (head)))
      ? CLTTS_FORMAT_SSML
      : CLTTS_FORMAT_PLAIN;
}

static void
read_buffers (GstClttsReader *self, const GstClttsInput *input)
{
  g_autoptr (GstClttsConfig) config = input->config ? gst_cltts_config_ref (input->config)
                                                    : gst_cltts_shared_dup_config (self->shared);
  GstBuffer *first = gst_buffer_list_get (input->buffers, 0);
  GstBuffer *last =
      gst_buffer_list_get (input->buffers, gst_buffer_list_length (input->buffers) - 1);
  Interval cue;

  if (!self->has_caps && !self->stream)
    self->format = find_format (first);
  self->has_had_buffers = TRUE;
  if (!is_timed (self, first) || !is_timed (self, last)) {
    if (config->input_mode == GST_CLTTS_INPUT_MESSAGE)
      read_document (self, input, config, NULL);
    else
      read_stream_text (self, input, config);
  } else if (to_running_times (self, GST_BUFFER_PTS (first),
                 GST_BUFFER_PTS (last) + GST_BUFFER_DURATION (last), &cue)) {
    read_document (self, input, config, &cue);
  } else {
    GST_DEBUG_OBJECT (
        self->shared->element, "a cue is outside the segment: %" GST_PTR_FORMAT, first);
  }
}

static void
read_caps (GstClttsReader *self, GstEvent *event)
{
  ClttsFormat format = CLTTS_FORMAT_PLAIN;
  const GstStructure *structure;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  GST_INFO_OBJECT (self->shared->element, "the text is %" GST_PTR_FORMAT, caps);
  structure = gst_caps_get_structure (caps, 0);
  if (gst_structure_has_name (structure, "application/ssml+xml"))
    format = CLTTS_FORMAT_SSML;
  else if (g_strcmp0 (gst_structure_get_string (structure, "format"), "pango-markup") == 0)
    format = CLTTS_FORMAT_PANGO;

  if (format != self->format || !self->has_caps)
    end_stream (self);
  self->format = format;
  self->has_caps = TRUE;
}

static void
read_custom_event (GstClttsReader *self, GstEvent *event)
{
  if (gst_event_has_name (event, "cltts/end-of-turn") ||
      gst_event_has_name (event, "rstranscribe/final-transcript")) {
    end_turn (self);
    if (self->stream)
      gst_cltts_frontend_announce_turn (self->stream, FALSE);
  } else if (gst_event_has_name (event, "cltts/end-of-chapter")) {
    end_turn (self);
    if (self->stream)
      gst_cltts_frontend_start_chapter (self->stream);
  } else if (gst_event_has_name (event, "rstranscribe/speaker-change")) {
    end_turn (self);
    gst_cltts_voices_set_speaker (
        self->voices, gst_structure_get_string (gst_event_get_structure (event), "speaker"));
  }
}

/* Queues upstream's tags for the stream, with the language of the speech. A live channel is in its
 * voice's language. Elsewhere upstream knows better, as when it reads a book. */
static void
queue_tags (GstClttsReader *self)
{
  g_autoptr (GstClttsConfig) config = gst_cltts_shared_dup_config (self->shared);
  g_autoptr (GstTagList) tags =
      self->tags ? gst_tag_list_copy (self->tags) : gst_tag_list_new_empty ();
  const ClttsLanguageBase language = cltts_language_code_get_base (
      gst_cltts_voices_find_language (self->voices, config, &(ClttsVoiceMarkup){ 0 }));
  g_autoptr (GstPad) pad = gst_element_get_static_pad (self->shared->element, "src");

  /* wavenc cannot store a language, but after any tag it writes a chunk behind the samples, which a
   * reader of a pipe would play. */
  if (*language.name && !(pad && gst_cltts_pad_feeds_wavenc (pad)))
    gst_tag_list_add (tags,
        gst_cltts_pacer_is_live (self->shared->pacer) ? GST_TAG_MERGE_REPLACE : GST_TAG_MERGE_KEEP,
        GST_TAG_LANGUAGE_CODE, language.name, NULL);
  if (self->tags || !gst_tag_list_is_empty (tags))
    queue_item (self,
        (GstClttsItem){
            .kind = GST_CLTTS_ITEM_EVENT, .event = gst_event_new_tag (g_steal_pointer (&tags)) });
  self->has_queued_tags = TRUE;
}

static void
read_event (GstClttsReader *self, GstEvent *event)
{
  Interval reached = { 0 };
  GstClockTime time, duration;
  GstTagList *tags;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      read_caps (self, event);
      return;
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &self->segment);
      reached.end = self->segment.format == GST_FORMAT_TIME ? self->segment.base : 0;
      break;
    case GST_EVENT_TAG:
      gst_event_parse_tag (event, &tags);
      if (gst_tag_list_get_scope (tags) != GST_TAG_SCOPE_STREAM)
        break;
      gst_tag_list_replace (&self->tags, tags);
      queue_tags (self);
      return;
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &time, &duration);
      if (!to_running_times (
              self, time, time + (GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0), &reached))
        return;
      break;
    case GST_EVENT_EOS:
      /* subparse is silent when it can read no cue, as in a file with spaces after the numbers. */
      if (self->format == CLTTS_FORMAT_PANGO && !self->has_had_buffers)
        gst_cltts_warn (self->shared->element,
            "No subtitle arrived. If the file has some, read it with clttssubparse.");
      end_stream (self);
      break;
    case GST_EVENT_STREAM_START:
      gst_clear_tag_list (&self->tags);
      self->has_queued_tags &= gst_cltts_pacer_is_live (self->shared->pacer);
      end_stream (self);
      break;
    case GST_EVENT_SEGMENT_DONE:
      end_stream (self);
      break;
    default:
      /* These are for this element alone, and a second cltts downstream would miscount them. */
      if (gst_event_has_name (event, GST_CLTTS_RESUME_EVENT) ||
          gst_cltts_marker_parse (event, NULL))
        return;
      read_custom_event (self, event);
  }
  queue_item (self,
      (GstClttsItem){
          .kind = GST_CLTTS_ITEM_EVENT, .event = gst_event_ref (event), .end = reached.end });
}

static void
read_input (GstClttsReader *self, GstClttsInput *input)
{
  if (!self->has_queued_tags && (input->buffers || input->message))
    queue_tags (self);
  if (input->event) {
    read_event (self, input->event);
  } else if (input->message) {
    read_message (self, input);
  } else if (input->drained) {
    end_turn (self);
    queue_item (self,
        (GstClttsItem){
            .kind = GST_CLTTS_ITEM_DRAIN, .drained = g_steal_pointer (&input->drained) });
  } else {
    read_buffers (self, input);
  }
}

static gpointer
reader_thread (gpointer data)
{
  GstClttsReader *self = data;
  GstClttsPacer *pacer = self->shared->pacer;
  GstClttsInput *input;
  GError *error = NULL;

  /* A live pipeline may go to PAUSED and back only to ask for the latency, and needs no model. */
  if (gst_cltts_pacer_is_live (pacer) && !gst_cltts_pacer_wait_for_playing (pacer))
    return NULL;
  /* Live silence starts as soon as a model is open, and a muxer only takes tags before that. */
  if (gst_cltts_pacer_is_live (pacer))
    queue_tags (self);
  /* This comes before any text, so that a wrong model or voice is reported at once. It is done
   * after each flush too, which may have dropped the items that it queues. */
  if (!gst_cltts_voices_open_all (self->voices, &error))
    gst_cltts_queue_fail (self->shared->queue, error);

  while (gst_cltts_inbox_pop (self->inbox, self->release_at, &input) == GST_FLOW_OK) {
    if (input) {
      read_input (self, input);
      if (input->buffers || input->message)
        GST_LOG_OBJECT (self->shared->element, "a piece of text is read");
      gst_cltts_input_free (input);
      continue;
    }
    GST_DEBUG_OBJECT (self->shared->element, "no more text has come, so the turn is over");
    gst_cltts_frontend_release (self->stream);
    gst_cltts_frontend_announce_turn (self->stream, TRUE);
    self->release_at = NEVER;
  }
  return NULL;
}

gboolean
gst_cltts_reader_start (GstClttsReader *self)
{
  g_autoptr (GError) error = NULL;

  g_return_val_if_fail (self->thread == NULL, FALSE);

  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  self->release_at = NEVER;
  self->has_queued_tags = FALSE;
  self->thread = g_thread_try_new ("cltts-reader", reader_thread, self, &error);
  if (!self->thread)
    gst_cltts_post_error (self->shared->element, GST_MESSAGE_ERROR, error);
  return self->thread != NULL;
}

void
gst_cltts_reader_join (GstClttsReader *self)
{
  g_clear_pointer (&self->thread, g_thread_join);
  g_clear_pointer (&self->stream, gst_cltts_frontend_free);
}
