/**
 * SECTION:element-clttssubparse
 * @title: clttssubparse
 *
 * Reads subtitles for cltts: a file of SRT, WebVTT, ASS or SBV, or a film's track from a demuxer.
 * It loses no cue, sorts them, finds their speakers, and warns of each line that it cannot read.
 *
 * A file is read whole before its first cue is pushed, from the source pad's task. A track's cues
 * pass through as they come.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=film.srt ! clttssubparse ! cltts ! wavenc ! filesink
 * location=dub.wav
 * ]|
 */
#include "gst/lib/elements/common/gstclttscuebuffer.h"
#include "gst/lib/elements/common/gstclttsevents.h"
#include "gst/lib/elements/common/gstclttsfields.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/gstclttselements.h"
#include "opencl/base/macros.h"
#include "src/documents/subtitles/subtitles.h"
#include "src/text/core/decoder.h"

#define GST_CAT_DEFAULT gst_cltts_sub_parse_debug

/* Subtitles with embedded fonts reach some tens of megabytes. A larger file is the film itself. */
#define MAX_FILE_MEGABYTES 128
#define FIELD(name) G_STRUCT_OFFSET (GstClttsSubParse, name)

G_DECLARE_FINAL_TYPE (GstClttsSubParse, gst_cltts_sub_parse, GST, CLTTS_SUB_PARSE, GstElement)

struct _GstClttsSubParse {
  GstElement parent;
  GstPad *sinkpad, *srcpad;

  /* Under the object lock. */
  gchar *encoding;
  gchar *speakers;
  gboolean is_track;     /* upstream gives cues with times, and no file */
  GstClockTime duration; /* of a file that has been read, else GST_CLOCK_TIME_NONE */

  /* Under the sink pad's stream lock. */
  ClttsCueSyntax syntax;
  GByteArray *file;

  /* For a track, under the sink pad's stream lock. For a file, under the source pad's. */
  ClttsSubtitles *subtitles;
  GstSegment segment;
  guint32 seqnum;
  gboolean needs_segment;
  guint next_cue;
};

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS ("application/x-subtitle; application/x-subtitle-vtt; application/x-ssa; "
                         "application/x-ass; text/x-raw; text/plain"));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("text/x-raw, format=pango-markup"));

G_DEFINE_TYPE (GstClttsSubParse, gst_cltts_sub_parse, GST_TYPE_ELEMENT);
GST_ELEMENT_REGISTER_DEFINE (
    clttssubparse, "clttssubparse", GST_RANK_NONE, gst_cltts_sub_parse_get_type ());

static gboolean
is_track (GstClttsSubParse *self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  return self->is_track;
}

static GstClockTime
get_duration (GstClttsSubParse *self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  return self->duration;
}

static void
set_input (GstClttsSubParse *self, gboolean track, GstClockTime duration)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  self->is_track = track;
  self->duration = duration;
}

static void
renew_subtitles (GstClttsSubParse *self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));
  g_auto (GStrv) names = g_strsplit (self->speakers ? self->speakers : "", ",", -1);

  g_clear_pointer (&self->subtitles, cltts_subtitles_free);
  self->subtitles = cltts_subtitles_new ((const gchar *const *) names);
}

static void
push_caps (GstClttsSubParse *self)
{
  g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (self->srcpad);

  if (!gst_pad_has_current_caps (self->srcpad))
    gst_pad_push_event (self->srcpad, gst_event_new_caps (caps));
}

static GstFlowReturn
push_cue (GstClttsSubParse *self, const ClttsCue *cue)
{
  GstBuffer *buffer = gst_cltts_cue_buffer_new (cue);

  GST_LOG_OBJECT (
      self, "at %" GST_TIME_FORMAT ": %s", GST_TIME_ARGS (GST_BUFFER_PTS (buffer)), cue->markup);
  return gst_pad_push (self->srcpad, buffer);
}

/* A file */

static void
file_task (gpointer data)
{
  GstClttsSubParse *self = data;
  GstFlowReturn flow = GST_FLOW_EOS;

  if (self->needs_segment) {
    push_caps (self);
    gst_cltts_push_event (self->srcpad, gst_event_new_segment (&self->segment), self->seqnum);
    self->needs_segment = FALSE;
  }
  if (self->next_cue < self->subtitles->cues->len) {
    const ClttsCue *cue = &g_array_index (self->subtitles->cues, ClttsCue, self->next_cue++);
    gboolean is_inside = gst_segment_clip (&self->segment, GST_FORMAT_TIME,
        cue->start * GST_USECOND, cue->end * GST_USECOND, NULL, NULL);

    flow = is_inside ? push_cue (self, cue) : GST_FLOW_OK;
  }
  if (flow == GST_FLOW_OK)
    return;

  GST_DEBUG_OBJECT (self, "pausing the task: %s", gst_flow_get_name (flow));
  gst_pad_pause_task (self->srcpad);
  if (flow == GST_FLOW_NOT_LINKED || flow < GST_FLOW_EOS)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  if (flow != GST_FLOW_FLUSHING)
    gst_cltts_push_end (self->srcpad, (self->segment.flags & GST_SEGMENT_FLAG_SEGMENT) != 0,
        MIN (self->segment.stop, get_duration (self)), self->seqnum);
}

/* It needs the source pad's stream lock. */
static gboolean
start_task (GstClttsSubParse *self, guint32 seqnum)
{
  self->seqnum = seqnum;
  self->needs_segment = TRUE;
  self->next_cue = 0;
  return gst_pad_start_task (self->srcpad, file_task, self, NULL);
}

static gboolean
read_file (GstClttsSubParse *self, GError **error)
{
  g_autoptr (GBytes) bytes = g_byte_array_free_to_bytes (self->file);
  g_autofree gchar *encoding = NULL;
  g_autofree gchar *text = NULL;
  GTimeSpan end = 0;

  self->file = g_byte_array_new ();
  g_object_get (self, "encoding", &encoding, NULL);
  text = cltts_decode_text (bytes, encoding, error);
  renew_subtitles (self);
  if (!text || !cltts_subtitles_add_file (self->subtitles, text, error))
    return FALSE;

  for (guint i = 0; i < self->subtitles->cues->len; i++)
    end = MAX (end, g_array_index (self->subtitles->cues, ClttsCue, i).end);
  GST_INFO_OBJECT (self, "the file has %u cues", self->subtitles->cues->len);
  set_input (self, FALSE, end * GST_USECOND);
  gst_cltts_warn_all (GST_ELEMENT (self), self->subtitles->warnings);
  return TRUE;
}

static gboolean
finish_file (GstClttsSubParse *self, guint32 seqnum)
{
  g_autoptr (GError) error = NULL;
  gboolean ok;

  GST_PAD_STREAM_LOCK (self->srcpad);
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  ok = read_file (self, &error) && start_task (self, seqnum);
  GST_PAD_STREAM_UNLOCK (self->srcpad);
  if (error)
    gst_cltts_post_error (GST_ELEMENT (self), GST_MESSAGE_ERROR, error);
  return ok;
}

static gboolean
seek_in_file (GstClttsSubParse *self, GstEvent *seek)
{
  GstSeekType start_type, stop_type;
  GstSeekFlags flags;
  gint64 start, stop;
  GstFormat format;
  gdouble rate;
  gboolean ok;

  gst_event_parse_seek (seek, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  if (format != GST_FORMAT_TIME || rate <= 0 || !GST_CLOCK_TIME_IS_VALID (get_duration (self)))
    return FALSE;
  if (flags & GST_SEEK_FLAG_FLUSH)
    gst_cltts_push_event (self->srcpad, gst_event_new_flush_start (), gst_event_get_seqnum (seek));
  gst_pad_pause_task (self->srcpad);

  GST_PAD_STREAM_LOCK (self->srcpad);
  /* A seek that does not flush goes on from the end of the last segment. */
  self->segment.position = MIN (self->segment.stop, MAX (get_duration (self), self->segment.start));
  ok = gst_segment_do_seek (
      &self->segment, rate, format, flags, start_type, start, stop_type, stop, NULL);
  if (flags & GST_SEEK_FLAG_FLUSH)
    gst_cltts_push_event (
        self->srcpad, gst_event_new_flush_stop (TRUE), gst_event_get_seqnum (seek));
  ok &= start_task (self, gst_event_get_seqnum (seek));
  GST_PAD_STREAM_UNLOCK (self->srcpad);
  return ok;
}

/* A track */

static GstFlowReturn
read_packet (GstClttsSubParse *self, GstBuffer *buffer, const GstMapInfo *map)
{
  GstClockTime start = GST_BUFFER_PTS (buffer);
  GstClockTime duration = GST_BUFFER_DURATION_IS_VALID (buffer) ? GST_BUFFER_DURATION (buffer) : 0;
  GArray *cues = self->subtitles->cues;
  GstFlowReturn flow = GST_FLOW_OK;

  cltts_subtitles_add_packet (self->subtitles, self->syntax, (GTimeSpan) (start / GST_USECOND),
      (GTimeSpan) ((start + duration) / GST_USECOND), (const gchar *) map->data, map->size);
  gst_cltts_warn_all (GST_ELEMENT (self), self->subtitles->warnings);
  /* A demuxer takes the time of a cue for covered, and sends no GAP for it. */
  if (cues->len == 0)
    gst_pad_push_event (self->srcpad, gst_event_new_gap (start, duration));
  else
    flow = push_cue (self, &g_array_index (cues, ClttsCue, 0));
  g_array_set_size (cues, 0);
  return flow;
}

/* The pads */

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstClttsSubParse *self = GST_CLTTS_SUB_PARSE (parent);
  GstFlowReturn flow = GST_FLOW_OK;
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    gst_buffer_unref (buffer);
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("A buffer of subtitles could not be read."), (NULL));
    return GST_FLOW_ERROR;
  }
  if (is_track (self) && GST_BUFFER_PTS_IS_VALID (buffer)) {
    flow = read_packet (self, buffer, &map);
  } else if (is_track (self)) {
    gst_cltts_warn (GST_ELEMENT (self),
        "A cue has no timestamp, and is not spoken. Send a file of subtitles in a segment of "
        "bytes.");
  } else if (self->file->len + map.size <= (gsize) MAX_FILE_MEGABYTES << 20) {
    g_byte_array_append (self->file, map.data, map.size);
  } else {
    GST_ELEMENT_ERROR (self, STREAM, WRONG_TYPE,
        ("The file has over %d MB, so it holds no subtitles. Put a demuxer before this element.",
            MAX_FILE_MEGABYTES),
        (NULL));
    flow = GST_FLOW_ERROR;
  }
  gst_buffer_unmap (buffer, &map);
  gst_buffer_unref (buffer);
  return flow;
}

static void
read_caps (GstClttsSubParse *self, GstEvent *event)
{
  const gchar *name;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  name = gst_structure_get_name (gst_caps_get_structure (caps, 0));
  self->syntax = g_str_equal (name, "application/x-ass") || g_str_equal (name, "application/x-ssa")
      ? CLTTS_CUE_ASS
      : CLTTS_CUE_TAGGED;
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *given)
{
  GstClttsSubParse *self = GST_CLTTS_SUB_PARSE (parent);
  g_autoptr (GstEvent) event = given;
  const GstSegment *segment;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      read_caps (self, event);
      return TRUE;
    case GST_EVENT_SEGMENT:
      gst_event_parse_segment (event, &segment);
      if (segment->format != GST_FORMAT_TIME)
        return TRUE;
      if (!is_track (self)) {
        gst_pad_stop_task (self->srcpad);
        renew_subtitles (self);
        set_input (self, TRUE, GST_CLOCK_TIME_NONE);
      }
      push_caps (self);
      break;
    case GST_EVENT_FLUSH_STOP:
      g_byte_array_set_size (self->file, 0);
      /* A cue that a seek plays again must not be taken for a line that is only shown again. */
      if (is_track (self))
        renew_subtitles (self);
      break;
    case GST_EVENT_EOS:
      if (!is_track (self))
        return finish_file (self, gst_event_get_seqnum (event));
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
}

static gboolean
src_event (GstPad *pad, GstObject *parent, GstEvent *given)
{
  GstClttsSubParse *self = GST_CLTTS_SUB_PARSE (parent);
  g_autoptr (GstEvent) event = given;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK && !is_track (self))
    return seek_in_file (self, event);
  return gst_pad_event_default (pad, parent, g_steal_pointer (&event));
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstClockTime duration = get_duration (GST_CLTTS_SUB_PARSE (parent));
  GstFormat format = GST_FORMAT_UNDEFINED;

  if (GST_QUERY_TYPE (query) == GST_QUERY_DURATION)
    gst_query_parse_duration (query, &format, NULL);
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
  if (format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (duration))
    return gst_pad_query_default (pad, parent, query);

  if (GST_QUERY_TYPE (query) == GST_QUERY_DURATION)
    gst_query_set_duration (query, format, (gint64) duration);
  else
    gst_query_set_seeking (query, format, TRUE, 0, (gint64) duration);
  return TRUE;
}

static gboolean
src_activate_mode (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  return mode == GST_PAD_MODE_PUSH && (active || gst_pad_stop_task (pad));
}

/* The element */

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstClttsSubParse *self = GST_CLTTS_SUB_PARSE (element);
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_cltts_sub_parse_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    /* The source pad is stopped before the sink pad, whose EOS may have started the task again. */
    gst_pad_stop_task (self->srcpad);
    set_input (self, FALSE, GST_CLOCK_TIME_NONE);
    self->syntax = CLTTS_CUE_TAGGED;
    g_byte_array_set_size (self->file, 0);
    g_clear_pointer (&self->subtitles, cltts_subtitles_free);
  }
  return result;
}

static void
finalize (GObject *object)
{
  g_byte_array_unref (GST_CLTTS_SUB_PARSE (object)->file);
  G_OBJECT_CLASS (gst_cltts_sub_parse_parent_class)->finalize (object);
}

static void
gst_cltts_sub_parse_class_init (GstClttsSubParseClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  const GstClttsField fields[] = {
    { FIELD (encoding),
        g_param_spec_string ("encoding", "Encoding", "The character encoding of a file", "UTF-8",
            flags | G_PARAM_CONSTRUCT) },
    { FIELD (speakers),
        g_param_spec_string ("speakers", "Speakers",
            "Names, with commas between, whose labels count also when they are not in capitals",
            NULL, flags) },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_cltts_fields_install (object_class, fields, G_N_ELEMENTS (fields));
  object_class->finalize = finalize;
  element_class->change_state = change_state;

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Subtitle parser for speech",
      "Codec/Parser/Subtitle",
      "Reads SRT, WebVTT, ASS and SBV with their speakers, and loses no cue",
      "The gst-cltts contributors");
}

static void
gst_cltts_sub_parse_init (GstClttsSubParse *self)
{
  self->duration = GST_CLOCK_TIME_NONE;
  self->file = g_byte_array_new ();

  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_event_function (self->srcpad, src_event);
  gst_pad_set_query_function (self->srcpad, src_query);
  gst_pad_set_activatemode_function (self->srcpad, src_activate_mode);
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
}
