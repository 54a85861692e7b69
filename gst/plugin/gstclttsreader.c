#include "gst/plugin/gstclttsreader.h"

#include "gst/plugin/gstclttsmessages.h"
#include "gst/plugin/gstclttspassage.h"

#define NEVER G_MAXINT64

struct _GstClttsReader {
  GstClttsDesk desk;
  GThread *thread;
  gboolean has_caps;
  gboolean has_buffers;
  ClttsFormat format;
  GstSegment segment;
  GstClttsPassage *stream; /* made at its first buffer */
  gint64 turn_ends_at;
};

GstClttsReader *
gst_cltts_reader_new (GstCltts *element)
{
  GstClttsReader *self = g_new0 (GstClttsReader, 1);

  self->desk = (GstClttsDesk){ element, gst_cltts_cast_new (element) };
  return self;
}

void
gst_cltts_reader_free (GstClttsReader *self)
{
  gst_cltts_cast_free (self->desk.cast);
  g_clear_pointer (&self->desk.lexicon, cltts_lexicon_free);
  g_free (self->desk.lexicon_identity);
  g_free (self->desk.speaker);
  g_free (self);
}

static void
queue (GstClttsReader *self, GstClttsItem item)
{
  gst_cltts_queue_push (self->desk.element->queue, &item);
}

/* Starts the model of @speaker (nullable), and checks its voice. */
static gboolean
open_role (GstClttsReader *self, const GstClttsConfig *config, const gchar *speaker, GError **error)
{
  g_autoptr (GCancellable) stopped = gst_cltts_queue_get_cancellable (self->desk.element->queue);
  g_auto (GstClttsRole) role = { 0 };

  if (gst_cltts_cast_choose (
          self->desk.cast, &role, config, &(ClttsManner){ speaker, .rate = 1 }, error)) {
    queue (self, (GstClttsItem){ GST_CLTTS_ITEM_MODEL, .engine = cltts_engine_ref (role.engine) });
    gst_cltts_cast_prepare (self->desk.cast, &role, stopped, error);
  }
  if (speaker)
    g_prefix_error (error, "In \"speaker-map\", for %s: ", speaker);
  return *error == NULL && !g_cancellable_is_cancelled (stopped);
}

/* Before any text, so that a wrong model or voice is reported at once. And
 * after each flush, which may have dropped what this queued. */
static void
open_roles (GstClttsReader *self)
{
  g_autoptr (GstClttsConfig) config = gst_cltts_dup_config (self->desk.element);
  const GstStructure *map = config->speaker_map;
  GError *error = NULL;
  gboolean ok = gst_cltts_desk_load_lexicon (&self->desk, config, &error) &&
      open_role (self, config, NULL, &error);

  for (gint i = 0; ok && map && i < gst_structure_n_fields (map); i++)
    ok = open_role (self, config, gst_structure_nth_field_name (map, i), &error);
  if (error)
    gst_cltts_desk_fail (&self->desk, error);
}

static void
end_turn (GstClttsReader *self)
{
  if (self->stream)
    gst_cltts_passage_end_turn (self->stream);
  self->turn_ends_at = NEVER;
}

static void
end_stream (GstClttsReader *self)
{
  g_autoptr (GstClttsPassage) stream = g_steal_pointer (&self->stream);

  if (stream)
    gst_cltts_passage_finish (stream);
  self->turn_ends_at = NEVER;
}

static GstClttsPassage *
new_passage (GstClttsReader *self, const GstClttsConfig *config, gboolean is_cue, guint64 id)
{
  return gst_cltts_passage_new (&self->desk,
      &(GstClttsPassageParams){
          self->format, self->has_caps ? "UTF-8" : config->encoding, is_cue, id });
}

static void
push_buffer (GstClttsReader *self, GstClttsPassage *passage, GstClttsTurn *turn, GstBuffer *buffer)
{
  gsize size = gst_buffer_get_size (buffer);
  /* Applications in C often send a string with its terminator. */
  g_autoptr (GstBuffer) text =
      self->has_caps && size > 0 && gst_buffer_memcmp (buffer, size - 1, "", 1) == 0
      ? gst_buffer_copy (buffer)
      : NULL;

  if (text)
    gst_buffer_set_size (text, (gssize) size - 1);
  gst_cltts_passage_push (passage, turn, text ? text : buffer);
}

static void
push_string (GstClttsPassage *passage, GstClttsTurn *turn, const gchar *string)
{
  g_autoptr (GstBuffer) buffer = *string ? gst_buffer_new_memdup (string, strlen (string)) : NULL;

  if (buffer)
    gst_cltts_passage_push (passage, turn, buffer);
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
finish_passage (GstClttsReader *self, GstClttsPassage *passage, GstClttsTurn *turn, guint64 id)
{
  gst_cltts_passage_finish (passage);
  queue (self, (GstClttsItem){ GST_CLTTS_ITEM_END, gst_cltts_turn_ref (turn), id });
}

/* The buffers are one text. @cue: (nullable): with its times */
static void
read_whole (
    GstClttsReader *self, const GstClttsInput *input, GstClttsConfig *config, GstClttsItem *cue)
{
  guint64 id = gst_cltts_new_id (self->desk.element);
  g_autoptr (GstClttsPassage) passage = NULL;

  end_turn (self);
  passage = new_passage (self, config, cue != NULL, id);
  if (!passage)
    return;
  if (cue)
    queue (self,
        (GstClttsItem){ GST_CLTTS_ITEM_CUE, gst_cltts_turn_ref (input->turn), id,
            .start = cue->start, .end = cue->end, .config = gst_cltts_config_ref (config) });
  for (guint i = 0; i < gst_buffer_list_length (input->buffers); i++) {
    GstBuffer *buffer = gst_buffer_list_get (input->buffers, i);

    if (cue && i > 0 && self->has_caps && needs_space (buffer))
      push_string (passage, input->turn, " ");
    push_buffer (self, passage, input->turn, buffer);
  }
  finish_passage (self, passage, input->turn, id);
}

static void
read_message (GstClttsReader *self, const GstClttsInput *input)
{
  g_autoptr (GstClttsPassage) passage = gst_cltts_passage_new (
      &self->desk, &(GstClttsPassageParams){ CLTTS_FORMAT_PLAIN, "UTF-8", FALSE, input->id });

  push_string (passage, input->turn, input->message);
  finish_passage (self, passage, input->turn, input->id);
}

static gboolean
is_timed (const GstClttsReader *self, GstBuffer *buffer)
{
  return self->segment.format == GST_FORMAT_TIME && GST_BUFFER_PTS_IS_VALID (buffer) &&
      GST_BUFFER_DURATION_IS_VALID (buffer);
}

/* Sets the running times of @item. Returns: FALSE if it is outside the segment */
static gboolean
clip (const GstClttsReader *self, GstClockTime start, GstClockTime end, GstClttsItem *item)
{
  if (self->segment.format != GST_FORMAT_TIME || self->segment.rate < 0 ||
      !gst_segment_clip (&self->segment, GST_FORMAT_TIME, start, MAX (start, end), &start, &end))
    return FALSE;
  item->start = gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, start);
  item->end = gst_segment_to_running_time (&self->segment, GST_FORMAT_TIME, end);
  return GST_CLOCK_TIME_IS_VALID (item->start) && GST_CLOCK_TIME_IS_VALID (item->end);
}

static void
read_buffers (GstClttsReader *self, const GstClttsInput *input)
{
  g_autoptr (GstClttsConfig) config = gst_cltts_desk_dup_config (&self->desk);
  guint count = gst_buffer_list_length (input->buffers);
  GstBuffer *first = gst_buffer_list_get (input->buffers, 0);
  GstBuffer *last = gst_buffer_list_get (input->buffers, count - 1);
  GstClttsItem cue;

  self->has_buffers = TRUE;
  if (is_timed (self, first) && is_timed (self, last)) {
    if (clip (
            self, GST_BUFFER_PTS (first), GST_BUFFER_PTS (last) + GST_BUFFER_DURATION (last), &cue))
      read_whole (self, input, config, &cue);
    return;
  }
  if (config->input_mode == GST_CLTTS_INPUT_MESSAGE) {
    read_whole (self, input, config, NULL);
    return;
  }

  if (!self->stream)
    self->stream = new_passage (self, config, FALSE, 0);
  for (guint i = 0; self->stream && i < count; i++)
    push_buffer (self, self->stream, input->turn, gst_buffer_list_get (input->buffers, i));
  self->turn_ends_at = self->stream && gst_cltts_passage_is_eager (self->stream)
      ? input->arrived_at + config->turn_timeout * G_TIME_SPAN_MILLISECOND
      : NEVER;
}

static void
read_caps (GstClttsReader *self, GstEvent *event)
{
  ClttsFormat format = CLTTS_FORMAT_PLAIN;
  const GstStructure *structure;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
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
  gboolean is_change = gst_event_has_name (event, "rstranscribe/speaker-change");

  if (is_change || gst_event_has_name (event, "cltts/end-of-turn") ||
      gst_event_has_name (event, "rstranscribe/final-transcript"))
    end_turn (self);
  if (is_change) {
    g_free (self->desk.speaker);
    self->desk.speaker =
        g_strdup (gst_structure_get_string (gst_event_get_structure (event), "speaker"));
  }
}

static void
read_event (GstClttsReader *self, GstEvent *event)
{
  GstClttsItem item = { GST_CLTTS_ITEM_EVENT };
  GstClockTime time, duration;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      read_caps (self, event);
      return;
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &self->segment);
      item.end = self->segment.format == GST_FORMAT_TIME ? self->segment.base : 0;
      break;
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &time, &duration);
      if (!clip (self, time, time + (GST_CLOCK_TIME_IS_VALID (duration) ? duration : 0), &item))
        return;
      break;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      end_stream (self);
      break;
    default:
      read_custom_event (self, event);
  }
  /* subparse says nothing when it finds no cue, as in a file with spaces after their numbers. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && self->format == CLTTS_FORMAT_PANGO &&
      !self->has_buffers)
    gst_cltts_warn (GST_ELEMENT (self->desk.element),
        "No subtitle arrived. If the file has some, its parser found none: save it again with a "
        "subtitle editor.");
  item.event = gst_event_ref (event);
  queue (self, item);
}

static gpointer
run (gpointer data)
{
  GstClttsReader *self = data;
  GstCltts *element = self->desk.element;
  GstClttsInput *input;

  /* A live pipeline may go to PAUSED and back, only to ask for the latency. */
  if (gst_cltts_pacer_is_live (element->pacer) &&
      !gst_cltts_pacer_wait_for_playing (element->pacer))
    return NULL;
  open_roles (self);

  while (gst_cltts_inbox_pop (element->inbox, self->turn_ends_at, &input) == GST_FLOW_OK) {
    self->desk.config = input ? input->config : NULL;
    if (!input) {
      gst_cltts_passage_release (self->stream);
      self->turn_ends_at = NEVER;
    } else if (input->event) {
      read_event (self, input->event);
    } else if (input->message) {
      read_message (self, input);
    } else {
      read_buffers (self, input);
    }
    self->desk.config = NULL;
    g_clear_pointer (&input, gst_cltts_input_free);
  }
  return NULL;
}

gboolean
gst_cltts_reader_start (GstClttsReader *self)
{
  g_autoptr (GError) error = NULL;

  gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
  self->turn_ends_at = NEVER;
  self->thread = g_thread_try_new ("cltts-reader", run, self, &error);
  if (!self->thread)
    gst_cltts_post_error (GST_ELEMENT (self->desk.element), GST_MESSAGE_ERROR, error);
  return self->thread != NULL;
}

void
gst_cltts_reader_join (GstClttsReader *self)
{
  g_clear_pointer (&self->thread, g_thread_join);
  g_clear_pointer (&self->stream, gst_cltts_passage_free);
}
