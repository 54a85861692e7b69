#include "gst/lib/media/gstclttsnarrator.h"

#include "gst/lib/elements/common/gstclttsevents.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/gstcltts.h"
#include "gst/lib/elements/text/gstclttsbookmeta.h"
#include "gst/lib/jobs/book-voices.h"
#include "gst/lib/settings-private.h"
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/text/markup/open-tags.h"

/* A flush waits until the element has split the rest of its buffer, so the buffers are short. */
#define PIECE 1024
#define MAX_QUEUED 16

struct _GstClttsNarrator {
  GstPad *pad;
  GstElement *tts;
  GstPad *text_pad, *speech_pad; /* linked to the pads of @tts; they have no parent */

  GstClttsSettings *wishes, *chosen; /* nullable; @chosen has the book's voices too */
  guint n_warnings;                  /* of the book, that were looked at */

  /* These do not change while the thread runs. */
  GThread *thread;
  const GstClttsTimetable *timetable;
  gsize start;
  gchar *open_tags; /* nullable; of SSML, at @start */

  GMutex lock; /* guards all below; no other lock is taken under it */
  GCond changed;
  GQueue queue;
  gboolean is_stopped, is_interrupted;
};

/* The queue */

/* @object: (transfer full). Returns: FALSE if the narrator has stopped */
static gboolean
enqueue (GstClttsNarrator *self, gpointer object)
{
  g_autoptr (GstClttsNarrated) own = object;
  CLTTS_LOCKED (&self->lock);

  while (!self->is_stopped && self->queue.length >= MAX_QUEUED)
    g_cond_wait (&self->changed, &self->lock);
  if (!self->is_stopped)
    g_queue_push_tail (&self->queue, g_steal_pointer (&own));
  g_cond_broadcast (&self->changed);
  return !self->is_stopped;
}

GstClttsNarrated *
gst_cltts_narrator_pop (GstClttsNarrator *self)
{
  CLTTS_LOCKED (&self->lock);

  while (!self->is_interrupted && self->queue.length == 0)
    g_cond_wait (&self->changed, &self->lock);
  g_cond_broadcast (&self->changed);
  return self->is_interrupted ? NULL : g_queue_pop_head (&self->queue);
}

void
gst_cltts_narrator_set_interrupted (GstClttsNarrator *self, gboolean is_interrupted)
{
  CLTTS_LOCKED (&self->lock);

  self->is_interrupted = is_interrupted;
  g_cond_broadcast (&self->changed);
}

static void
set_stopped (GstClttsNarrator *self, gboolean is_stopped)
{
  CLTTS_LOCKED (&self->lock);

  self->is_stopped = is_stopped;
  g_queue_clear_full (&self->queue, (GDestroyNotify) gst_mini_object_unref);
  g_cond_broadcast (&self->changed);
}

/* From the hidden element */

static GstFlowReturn
take_speech (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  return enqueue (gst_pad_get_element_private (pad), buffer) ? GST_FLOW_OK : GST_FLOW_FLUSHING;
}

static gboolean
take_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    return enqueue (gst_pad_get_element_private (pad), event);
  gst_event_unref (event);
  return TRUE;
}

static gboolean
query_speech (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstClttsNarrator *self = gst_pad_get_element_private (pad);

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS || GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT)
    return gst_pad_peer_query (self->pad, query);
  if (GST_QUERY_TYPE (query) != GST_QUERY_ACCEPT_CAPS)
    return FALSE;
  gst_query_set_accept_caps_result (query, TRUE);
  return TRUE;
}

static GstBusSyncReply
take_message (GstBus *bus, GstMessage *message, gpointer user_data)
{
  GstClttsNarrator *self = user_data;
  GstElement *owner = GST_PAD_PARENT (self->pad);

  switch (GST_MESSAGE_TYPE (message)) {
    case GST_MESSAGE_ELEMENT:
    case GST_MESSAGE_ERROR:
      enqueue (self, gst_cltts_adopt_message (owner, gst_message_ref (message)));
      break;
    case GST_MESSAGE_WARNING:
    case GST_MESSAGE_PROGRESS:
      gst_element_post_message (owner, gst_cltts_adopt_message (owner, gst_message_ref (message)));
      break;
    default:
      break;
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

/* To the hidden element */

/* Returns: the end of the piece that starts at the byte @start of a chapter that ends at @limit */
static gsize
find_piece_end (const ClttsBook *book, gsize start, gsize limit)
{
  gsize end = MIN (start + PIECE, limit);

  /* How a passage ends depends on the next one, so the two must meet inside a piece. */
  while (end < limit &&
      ((book->text->str[end] & 0xC0) == 0x80 ||
          cltts_book_get_passage_end (book, cltts_book_find_passage (book, end - 1)) == end))
    end++;
  return end;
}

static GstFlowReturn
push_range (GstClttsNarrator *self, gsize start, gsize limit)
{
  const ClttsBook *book = self->timetable->book;
  GstFlowReturn flow = GST_FLOW_OK;

  for (gsize end; flow == GST_FLOW_OK && start < limit; start = end) {
    end = find_piece_end (book, start, limit);
    flow = gst_pad_push (self->text_pad,
        self->timetable->is_ssml ? gst_buffer_new_memdup (book->text->str + start, end - start)
                                 : gst_cltts_book_buffer_new (book, start, end));
  }
  return flow;
}

static gpointer
push_text (gpointer data)
{
  GstClttsNarrator *self = data;
  const ClttsBook *book = self->timetable->book;
  GstFlowReturn flow = GST_FLOW_OK;
  gsize start = self->start;

  gst_cltts_push_start (self->text_pad, "document", GST_STREAM_FLAG_NONE,
      self->timetable->is_ssml ? "application/ssml+xml" : "text/x-raw, format=utf8",
      GST_FORMAT_BYTES);
  if (self->open_tags && *self->open_tags)
    flow = gst_pad_push (
        self->text_pad, gst_buffer_new_memdup (self->open_tags, strlen (self->open_tags)));

  for (guint i = 0; flow == GST_FLOW_OK && i < book->chapters->len; i++) {
    gsize end = cltts_book_get_chapter_end (book, i);

    if (end <= start)
      continue;
    if (start > self->start)
      gst_pad_push_event (self->text_pad,
          gst_event_new_custom (
              GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty ("cltts/end-of-chapter")));
    flow = push_range (self, start, end);
    start = end;
  }
  if (flow == GST_FLOW_OK)
    gst_pad_push_event (self->text_pad, gst_event_new_eos ());
  return NULL;
}

/* Starting and stopping */

static void
stop (GstClttsNarrator *self)
{
  set_stopped (self, TRUE);
  if (GST_STATE (self->tts) == GST_STATE_PAUSED)
    gst_pad_push_event (self->text_pad, gst_event_new_flush_start ());
  g_clear_pointer (&self->thread, g_thread_join);
  g_clear_pointer (&self->open_tags, g_free);
}

static gboolean
choose_voices (GstClttsNarrator *self, GstClttsSettings *wishes, GError **error)
{
  g_autoptr (GstClttsSettings) chosen = gst_cltts_settings_copy (wishes);
  GPtrArray *warnings = self->timetable->book->warnings;

  if (!cltts_book_choose_voices (self->timetable->book, chosen, error))
    return FALSE;
  g_set_object (&self->wishes, wishes);
  g_set_object (&self->chosen, chosen);
  /* Each choice adds its warnings again. */
  for (guint first; self->n_warnings < warnings->len; self->n_warnings++) {
    const gchar *text = warnings->pdata[self->n_warnings];

    if (g_ptr_array_find_with_equal_func (warnings, text, g_str_equal, &first) &&
        first == self->n_warnings)
      gst_cltts_warn (GST_PAD_PARENT (self->pad), "%s", text);
  }
  return TRUE;
}

static void
set_properties (GstClttsNarrator *self, GstClttsNarration *narration)
{
  GstClttsConfig *config = gst_cltts_settings_get_config (self->chosen);

  gst_cltts_set_config (self->tts, config);
  narration->speed = narration->rate * config->settings.speed;
  narration->speed = CLAMP (narration->speed, GST_CLTTS_MIN_SPEED, GST_CLTTS_MAX_SPEED);
  g_object_set (self->tts, "speed", narration->speed, "start-offset", (guint64) 0, "input-mode",
      GST_CLTTS_INPUT_STREAM, NULL);
  if (!narration->is_from_top)
    g_object_set (self->tts, "leading-silence", 0, NULL);
}

static void
find_start (GstClttsNarrator *self, GstClttsNarration *narration)
{
  GstClttsTimedSentence first = { 0 };

  if (!narration->is_from_top)
    first = gst_cltts_timetable_get (self->timetable, narration->sentence);
  self->start = first.start;
  narration->offset_shift = (gint64) first.offset;
  if (self->timetable->is_ssml) {
    self->open_tags = cltts_ssml_dup_open_tags (self->timetable->book->text->str, first.start);
    narration->offset_shift -= g_utf8_strlen (self->open_tags, -1);
  }
}

gboolean
gst_cltts_narrator_start (GstClttsNarrator *self, GstClttsNarration *narration, GError **error)
{
  stop (self);
  self->timetable = narration->timetable;
  if (narration->wishes != self->wishes && !choose_voices (self, narration->wishes, error))
    return FALSE;
  set_properties (self, narration);
  find_start (self, narration);

  set_stopped (self, FALSE);
  if (GST_STATE (self->tts) == GST_STATE_PAUSED) {
    gst_pad_push_event (self->text_pad, gst_event_new_flush_stop (TRUE));
  } else {
    gst_pad_set_active (self->text_pad, TRUE);
    gst_pad_set_active (self->speech_pad, TRUE);
    if (gst_element_set_state (self->tts, GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE)
      return cltts_fail (error, CLTTS_ERROR_CLOSED, "Could not start the threads that speak.");
  }
  self->thread = g_thread_try_new ("cltts-narrator", push_text, self, error);
  return self->thread != NULL;
}

void
gst_cltts_narrator_close (GstClttsNarrator *self)
{
  stop (self);
  gst_element_set_state (self->tts, GST_STATE_NULL);
  gst_pad_set_active (self->text_pad, FALSE);
  gst_pad_set_active (self->speech_pad, FALSE);
  g_clear_object (&self->wishes);
  g_clear_object (&self->chosen);
  self->n_warnings = 0;
}

GstClttsNarrator *
gst_cltts_narrator_new (GstPad *pad)
{
  GstClttsNarrator *self = g_new0 (GstClttsNarrator, 1);
  g_autoptr (GstBus) bus =
      g_object_ref_sink (g_object_new (GST_TYPE_BUS, "enable-async", FALSE, NULL));

  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->pad = pad;
  self->tts = gst_object_ref_sink (g_object_new (GST_TYPE_CLTTS, "name", "narrator", NULL));
  gst_bus_set_sync_handler (bus, take_message, self, NULL);
  gst_element_set_bus (self->tts, bus);

  self->text_pad = gst_cltts_link_new_pad (self->tts, GST_PAD_SRC, self);
  self->speech_pad = gst_cltts_link_new_pad (self->tts, GST_PAD_SINK, self);
  gst_pad_set_chain_function (self->speech_pad, take_speech);
  gst_pad_set_event_function (self->speech_pad, take_event);
  gst_pad_set_query_function (self->speech_pad, query_speech);
  return self;
}

void
gst_cltts_narrator_free (GstClttsNarrator *self)
{
  gst_object_unref (self->tts);
  gst_object_unref (self->text_pad);
  gst_object_unref (self->speech_pad);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

GstElement *
gst_cltts_narrator_get_element (GstClttsNarrator *self)
{
  return self->tts;
}

GstCaps *
gst_cltts_narrator_dup_caps (GstClttsNarrator *self)
{
  return gst_pad_get_current_caps (self->speech_pad);
}
