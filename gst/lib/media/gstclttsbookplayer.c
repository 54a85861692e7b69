#include "gst/lib/media/gstclttsbookplayer.h"

#include <gst/audio/audio.h>

#include "gst/lib/elements/common/gstclttscontext.h"
#include "gst/lib/elements/common/gstclttsevents.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/common/gstclttspipeline.h"
#include "gst/lib/elements/gstcltts.h"
#include "gst/lib/media/gstclttsnarrator.h"
#include "gst/lib/media/gstclttsplayhead.h"
#include "gst/lib/media/gstclttsseek.h"
#include "gst/lib/settings-private.h"
#include "opencl/base/macros.h"

#define GST_CAT_DEFAULT gst_cltts_debug

/* What a discoverer is told, since no model is opened for it. */
#define NOMINAL_CAPS \
  "audio/x-raw, format=" GST_AUDIO_NE (F32) ", rate=22050, channels=1, layout=interleaved"

enum { PROP_TEXT = 1, PROP_SHARED };

typedef struct {
  GstElement *element;
  GstPad *pad;
  GstClttsNarrator *narrator;

  /* One seek, start or stop at a time. It is taken before the pad's stream lock. */
  GMutex control;
  gboolean has_started;
  guint group;
  GCancellable *stopped;

  /* Under the object lock. Only the task sets the last two, and so reads them without it. */
  GstClttsSettings *wishes; /* never changed, but replaced */
  GstClttsSeek seek;        /* the last one, with the rate of any instant change since */
  gboolean seek_is_new;
  gboolean names_pause; /* "sentence-pause" was set, if only to its default */
  gboolean has_news;    /* the wishes or the rate are newer than the narrator's */
  GstClttsTimetable *timetable;
  GstClttsPlayhead *playhead;

  /* Under the stream lock. */
  gboolean was_flushed, needs_caps;
  GstClockTime stop;
} GstClttsBookPlayerPrivate;

typedef GstClttsBookPlayerPrivate Player;

static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLTTS_CAPS));

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstClttsBookPlayer, gst_cltts_book_player, GST_TYPE_ELEMENT);

#define LOCKED(self) CLTTS_LOCKED (GST_OBJECT_GET_LOCK ((self)->element))

static Player *
get_player (gpointer object)
{
  return gst_cltts_book_player_get_instance_private (object);
}

static GstClttsSettings *
dup_wishes (Player *self)
{
  LOCKED (self);

  return g_object_ref (self->wishes);
}

static GstClttsSeek
get_seek (Player *self)
{
  LOCKED (self);

  return self->seek;
}

/* @flag: one under the object lock. Returns: its value before it was cleared */
static gboolean
take_flag (Player *self, gboolean *flag)
{
  LOCKED (self);
  gboolean was_set = *flag;

  *flag = FALSE;
  return was_set;
}

/* The task */

static GstFlowReturn
fail (Player *self, const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return GST_FLOW_FLUSHING;
  g_usleep (gst_cltts_get_launch_grace ());
  gst_cltts_post_error (self->element, GST_MESSAGE_ERROR, error);
  return GST_FLOW_ERROR;
}

static void
set_document (Player *self, GstClttsTimetable *timetable)
{
  GstClttsPlayhead *playhead = timetable ? gst_cltts_playhead_new (self->pad, timetable) : NULL;
  LOCKED (self);

  g_free (self->playhead);
  g_clear_pointer (&self->timetable, gst_cltts_timetable_free);
  self->timetable = timetable;
  self->playhead = playhead;
}

static GstFlowReturn
load (Player *self)
{
  GstClttsBookPlayer *object = GST_CLTTS_BOOK_PLAYER (self->element);
  g_autoptr (GstClttsSettings) wishes = dup_wishes (self);
  const ClttsInputParams params = { .settings = wishes, .cancellable = self->stopped };
  g_auto (ClttsInput) input = { 0 };
  g_autoptr (GError) error = NULL;

  if (GST_CLTTS_BOOK_PLAYER_GET_CLASS (object)->read (object, &input, &params, &error))
    set_document (self, gst_cltts_timetable_new (&input, &error));
  if (!self->timetable)
    return fail (self, error);
  GST_INFO_OBJECT (self->element, "the document has %u sentences, and lasts %" GST_TIME_FORMAT,
      self->timetable->sentences->len, GST_TIME_ARGS (self->timetable->duration));
  gst_cltts_warn_all (self->element, input.warnings);
  g_object_notify (G_OBJECT (object), "text");
  gst_element_post_message (self->element, gst_message_new_duration_changed (GST_OBJECT (object)));
  return GST_FLOW_OK;
}

static void
start_stream (Player *self)
{
  g_autofree gchar *id = gst_pad_get_stream_id (self->pad);
  g_autoptr (GstStreamCollection) collection = NULL;
  g_autoptr (GstCaps) caps = NULL;
  GstStream *stream;
  GstEvent *event;

  if (id)
    return;
  id = gst_pad_create_stream_id (self->pad, self->element, "speech");
  /* Without these, playbin3 could not go on from another track to ours without a gap. */
  caps = gst_caps_new_empty_simple ("audio/x-raw");
  stream = gst_stream_new (id, caps, GST_STREAM_TYPE_AUDIO, GST_STREAM_FLAG_SELECT);
  collection = gst_stream_collection_new (id);
  gst_stream_collection_add_stream (collection, stream);

  event = gst_event_new_stream_start (id);
  gst_event_set_group_id (event, self->group);
  gst_event_set_stream (event, stream);
  gst_pad_push_event (self->pad, event);
  gst_pad_push_event (self->pad, gst_event_new_stream_collection (collection));
}

/* A library scans its files with a discoverer, which must not cost a model's load for each book. */
static gboolean
is_being_discovered (Player *self)
{
  g_autoptr (GstObject) pipeline = gst_cltts_dup_pipeline (self->element);
  g_autofree gchar *name = gst_object_get_name (pipeline);

  return g_strcmp0 (name, "Discoverer") == 0;
}

static GstFlowReturn
answer_discoverer (Player *self)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (NOMINAL_CAPS);
  GstFlowReturn flow;

  gst_cltts_playhead_set_caps (self->playhead, caps);
  flow = gst_cltts_playhead_push_silence (self->playhead);
  return flow == GST_FLOW_OK ? GST_FLOW_EOS : flow;
}

static GstFlowReturn
narrate (Player *self, guint sentence, gboolean is_from_top)
{
  GstClttsNarration narration = {
    .timetable = self->timetable, .sentence = sentence, .is_from_top = is_from_top
  };
  g_autoptr (GstClttsSettings) wishes = NULL;
  g_autoptr (GError) error = NULL;
  gboolean may_pause;

  GST_OBJECT_LOCK (self->element);
  self->has_news = FALSE;
  narration.wishes = wishes = g_object_ref (self->wishes);
  narration.rate = self->seek.rate;
  may_pause = !self->names_pause;
  GST_OBJECT_UNLOCK (self->element);
  GST_DEBUG_OBJECT (self->element, "narrating from sentence %u", sentence);
  if (!gst_cltts_narrator_start (self->narrator, &narration, &error))
    return fail (self, error);
  gst_cltts_playhead_begin (self->playhead, narration.speed, narration.offset_shift, may_pause);
  self->needs_caps = TRUE;
  return GST_FLOW_OK;
}

static GstFlowReturn
follow_seek (Player *self)
{
  const GstClttsSeek seek = get_seek (self);
  GstClockTime position = gst_cltts_seek_find_start (&seek, self->timetable);
  guint sentence = position < self->timetable->duration
      ? gst_cltts_timetable_find_time (self->timetable, position)
      : self->timetable->sentences->len;

  if (self->was_flushed)
    gst_cltts_playhead_flush (self->playhead);
  self->was_flushed = FALSE;
  self->stop = gst_cltts_seek_find_stop (&seek, self->timetable);
  gst_cltts_playhead_move (self->playhead, position, seek.seqnum);
  start_stream (self);
  if (is_being_discovered (self))
    return answer_discoverer (self);
  return narrate (self, sentence, position == 0);
}

static GstFlowReturn
play_message (Player *self, GstMessage *message)
{
  const GstStructure *fields = gst_message_get_structure (message);
  guint sentence;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_element_post_message (self->element, gst_message_ref (message));
    return GST_FLOW_ERROR;
  }
  if (gst_message_has_name (message, "cltts-started") &&
      gst_cltts_playhead_starts_sentence (self->playhead, fields, &sentence)) {
    if (gst_cltts_timetable_get (self->timetable, sentence).time >= self->stop)
      return GST_FLOW_EOS;
    if (take_flag (self, &self->has_news))
      return narrate (self, sentence, FALSE);
  }
  return gst_cltts_playhead_post (self->playhead, fields);
}

static GstFlowReturn
play (Player *self)
{
  g_autoptr (GstClttsNarrated) next = gst_cltts_narrator_pop (self->narrator);
  g_autoptr (GstCaps) caps =
      next && self->needs_caps ? gst_cltts_narrator_dup_caps (self->narrator) : NULL;

  if (!next)
    return GST_FLOW_FLUSHING;
  if (caps) {
    gst_cltts_playhead_set_caps (self->playhead, caps);
    self->needs_caps = FALSE;
  }
  if (GST_IS_BUFFER (next))
    return gst_cltts_playhead_push (self->playhead, (GstBuffer *) g_steal_pointer (&next));
  return GST_IS_MESSAGE (next) ? play_message (self, GST_MESSAGE (next)) : GST_FLOW_EOS;
}

static void
end_stream (Player *self, GstFlowReturn flow)
{
  const GstClttsSeek seek = get_seek (self);

  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self->element, flow);
  /* Without caps, an EOS would only make a decodebin add an error of its own. */
  if (!self->timetable || !gst_pad_has_current_caps (self->pad))
    return;
  gst_cltts_playhead_finish (self->playhead);
  gst_cltts_push_end (self->pad, flow == GST_FLOW_EOS && seek.flags & GST_SEEK_FLAG_SEGMENT,
      MIN (self->stop, self->timetable->duration), seek.seqnum);
}

static void
run_task (gpointer data)
{
  Player *self = data;
  GstFlowReturn flow;

  if (!self->timetable)
    flow = load (self);
  else
    flow = take_flag (self, &self->seek_is_new) ? follow_seek (self) : play (self);
  if (flow == GST_FLOW_OK)
    return;
  GST_DEBUG_OBJECT (self->element, "pausing the task: %s", gst_flow_get_name (flow));
  gst_pad_pause_task (self->pad);
  if (flow != GST_FLOW_FLUSHING)
    end_stream (self, flow);
}

/* Starting, seeking and stopping */

gboolean
gst_cltts_book_player_start (GstClttsBookPlayer *object, guint group)
{
  Player *self = get_player (object);
  CLTTS_LOCKED (&self->control);

  if (self->has_started || !gst_pad_is_active (self->pad))
    return self->has_started;
  self->group = group;
  self->has_started = gst_pad_start_task (self->pad, run_task, self, NULL);
  return self->has_started;
}

static void
set_seek (Player *self, const GstClttsSeek *seek)
{
  LOCKED (self);

  self->seek = *seek;
  self->seek_is_new = TRUE;
}

/* Returns: the stream time, or -1 before the document is read */
static gint64
get_position (Player *self)
{
  LOCKED (self);

  if (!self->timetable)
    return -1;
  return (gint64) (self->seek_is_new ? gst_cltts_seek_find_start (&self->seek, self->timetable)
                                     : gst_cltts_playhead_get_position (self->playhead));
}

static gboolean
change_rate (Player *self, gdouble rate)
{
  LOCKED (self);

  self->has_news |= rate != self->seek.rate;
  self->seek.rate = rate;
  return TRUE;
}

/* @event: a SEEK or a TOC_SELECT */
static gboolean
handle_seek (Player *self, GstEvent *event)
{
  CLTTS_LOCKED (&self->control);
  GstClttsSeek seek = get_seek (self);
  gboolean flushes;

  /* Each sink of a pipeline sends the same seek. */
  if (gst_event_get_seqnum (event) == seek.seqnum)
    return TRUE;
  if (!gst_cltts_seek_parse (&seek, event, MAX (get_position (self), 0)))
    return FALSE;
  if (seek.flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE)
    return change_rate (self, seek.rate);
  if (!self->has_started) {
    set_seek (self, &seek);
    return TRUE;
  }

  flushes = (seek.flags & GST_SEEK_FLAG_FLUSH) != 0;
  if (flushes)
    gst_cltts_push_event (self->pad, gst_event_new_flush_start (), seek.seqnum);
  gst_cltts_narrator_set_interrupted (self->narrator, TRUE);
  gst_pad_pause_task (self->pad);

  GST_PAD_STREAM_LOCK (self->pad);
  set_seek (self, &seek);
  self->was_flushed |= flushes;
  if (flushes)
    gst_cltts_push_event (self->pad, gst_event_new_flush_stop (TRUE), seek.seqnum);
  if (seek.flags & GST_SEEK_FLAG_SEGMENT)
    gst_element_post_message (self->element,
        gst_message_new_segment_start (
            GST_OBJECT (self->element), GST_FORMAT_TIME, MAX (get_position (self), 0)));
  gst_cltts_narrator_set_interrupted (self->narrator, FALSE);
  gst_pad_start_task (self->pad, run_task, self, NULL);
  GST_PAD_STREAM_UNLOCK (self->pad);
  return TRUE;
}

static gboolean
src_activate_mode (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  Player *self = get_player (parent);
  g_autoptr (GstClttsSettings) wishes = dup_wishes (self);
  GstClttsSeek start;

  if (!active)
    g_cancellable_cancel (self->stopped);
  g_mutex_lock (&self->control);
  gst_cltts_narrator_set_interrupted (self->narrator, !active);
  if (active) {
    g_cancellable_reset (self->stopped);
    gst_cltts_seek_init (&start, gst_cltts_settings_get_config (wishes)->start_offset);
    set_seek (self, &start);
  } else {
    self->has_started = FALSE;
    gst_pad_stop_task (pad);
    gst_cltts_narrator_close (self->narrator);
    set_document (self, NULL);
  }
  g_mutex_unlock (&self->control);
  return mode == GST_PAD_MODE_PUSH;
}

static gboolean
src_event (GstPad *pad, GstObject *parent, GstEvent *given)
{
  g_autoptr (GstEvent) event = given;

  GST_DEBUG_OBJECT (pad, "received %" GST_PTR_FORMAT, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK || GST_EVENT_TYPE (event) == GST_EVENT_TOC_SELECT)
    return handle_seek (get_player (parent), event);
  return GST_EVENT_TYPE (event) == GST_EVENT_LATENCY;
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  Player *self = get_player (parent);
  gint64 position;
  gboolean is_answered;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_POSITION:
    case GST_QUERY_DURATION:
    case GST_QUERY_SEEKING:
    case GST_QUERY_SEGMENT:
    case GST_QUERY_CONVERT:
      position = get_position (self);
      GST_OBJECT_LOCK (parent);
      is_answered = self->timetable &&
          gst_cltts_seek_answer (&self->seek, self->timetable, MAX (position, 0), query);
      GST_OBJECT_UNLOCK (parent);
      return is_answered;
    case GST_QUERY_LATENCY:
      gst_query_set_latency (query, FALSE, 0, GST_CLOCK_TIME_NONE);
      return TRUE;
    case GST_QUERY_SCHEDULING:
      /* Upstream would answer for the document's bytes. */
      return FALSE;
    default:
      return gst_cltts_context_answer (self->element, query) ||
          gst_pad_query_default (pad, parent, query);
  }
}

/* The element */

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  Player *self = get_player (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    gst_cltts_context_request (element, self->pad, self->pad);
  return GST_ELEMENT_CLASS (gst_cltts_book_player_parent_class)->change_state (element, transition);
}

static void
set_context (GstElement *element, GstContext *context)
{
  gst_element_set_context (
      gst_cltts_narrator_get_element (get_player (element)->narrator), context);
  GST_ELEMENT_CLASS (gst_cltts_book_player_parent_class)->set_context (element, context);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  Player *self = get_player (object);
  LOCKED (self);
  g_autoptr (GstClttsSettings) old = self->wishes;

  self->wishes = gst_cltts_settings_copy (old);
  g_object_set_property (G_OBJECT (self->wishes), pspec->name, value);
  self->names_pause |= g_str_equal (pspec->name, "sentence-pause");
  self->has_news = TRUE;
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  Player *self = get_player (object);
  g_autoptr (GstClttsSettings) wishes = dup_wishes (self);

  if (id == PROP_TEXT) {
    GST_OBJECT_LOCK (object);
    g_value_set_string (value, self->timetable ? self->timetable->book->text->str : NULL);
    GST_OBJECT_UNLOCK (object);
  } else if (pspec->flags & G_PARAM_WRITABLE) {
    g_object_get_property (G_OBJECT (wishes), pspec->name, value);
  } else {
    g_object_get_property (
        G_OBJECT (gst_cltts_narrator_get_element (self->narrator)), pspec->name, value);
  }
}

static void
finalize (GObject *object)
{
  Player *self = get_player (object);

  gst_cltts_narrator_free (self->narrator);
  g_object_unref (self->wishes);
  g_object_unref (self->stopped);
  g_mutex_clear (&self->control);
  G_OBJECT_CLASS (gst_cltts_book_player_parent_class)->finalize (object);
}

static void
gst_cltts_book_player_class_init (GstClttsBookPlayerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  element_class->change_state = change_state;
  element_class->set_context = set_context;

  g_object_class_install_property (object_class, PROP_TEXT,
      g_param_spec_string ("text", "Text",
          "The document's text, whose characters the messages' offsets count, once it is read",
          NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  gst_cltts_install_interface (object_class, PROP_SHARED, NULL);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_cltts_get_chapter_format ();
}

static void
gst_cltts_book_player_init (GstClttsBookPlayer *object)
{
  Player *self = get_player (object);

  self->element = GST_ELEMENT (object);
  self->pad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_event_function (self->pad, src_event);
  gst_pad_set_query_function (self->pad, src_query);
  gst_pad_set_activatemode_function (self->pad, src_activate_mode);
  gst_pad_use_fixed_caps (self->pad);
  gst_element_add_pad (self->element, self->pad);

  g_mutex_init (&self->control);
  self->stopped = g_cancellable_new ();
  self->wishes = gst_cltts_settings_new ();
  self->narrator = gst_cltts_narrator_new (self->pad);
}
