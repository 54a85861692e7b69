#include "gst/lib/media/gstclttsplayhead.h"

#include <gst/audio/audio.h>

#include "gst/lib/elements/common/gstclttsevents.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/common/gstclttspipeline.h"
#include "gst/lib/media/gstclttscontents.h"
#include "opencl/base/macros.h"

#define GST_CAT_DEFAULT gst_cltts_audio_debug

/* The applied rate while the position waits for the speech. A segment cannot have a rate of 0. */
#define STANDSTILL 1e-6
/* The position stays this far before the next sentence, so that no rounding takes it there. */
#define MARGIN GST_MSECOND
/* Speech that comes late goes on this long after the present, for the sink to get it in time. */
#define HEAD_START (200 * GST_MSECOND)
/* Voices differ by more than an estimate may be off. So the pauses of a fast one are made longer,
 * until it takes this share of the estimated time. */
#define MIN_SHARE 0.93
#define MAX_EXTRA_PAUSE (400 * (GstClockTimeDiff) GST_MSECOND)
/* The most that slow sentences count for against later fast ones. */
#define MAX_CREDIT (10 * (GstClockTimeDiff) GST_SECOND)
#define SILENCES_PER_SECOND 25

struct _GstClttsPlayhead {
  GstPad *pad;
  const GstClttsTimetable *timetable;
  gboolean has_pushed_contents;
  GstAudioInfo info;
  guint32 seqnum;

  GstSegment segment;
  gboolean segment_is_new, has_moved, is_discont;
  GstClockTime time;     /* the timestamp and the running time of the next buffer */
  GstClockTime position; /* its stream time; written under the pad's object lock */
  GstClockTime limit;    /* which the position must not pass before another sentence starts */
  guint next_sentence;   /* the first that has not been started */
  /* By how much downstream's running time is ahead of ours, as after another track. */
  GstClockTime clock_offset;

  /* Of the narrator's speech. */
  gdouble speed;
  gint64 offset_shift;
  GstClockTime speech_time;
  gboolean may_pause;
  GstClockTime last_start, last_time; /* of the last utterance; NONE before the first */
  GstClockTimeDiff owed;              /* in running time: what the speech is too short by */
};

GstClttsPlayhead *
gst_cltts_playhead_new (GstPad *pad, const GstClttsTimetable *timetable)
{
  return cltts_new (GstClttsPlayhead, .pad = pad, .timetable = timetable, .speed = 1);
}

/* The position */

static void
set_position (GstClttsPlayhead *self, GstClockTime position)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self->pad));

  self->position = position;
}

GstClockTime
gst_cltts_playhead_get_position (GstClttsPlayhead *self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self->pad));

  return self->position;
}

/* From the next buffer on, the stream time goes on from @position at @rate. */
static void
start_segment (GstClttsPlayhead *self, GstClockTime position, gdouble rate)
{
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  self->segment.start = self->segment.base = self->segment.position = self->time;
  self->segment.time = position;
  self->segment.applied_rate = MAX (rate, STANDSTILL);
  self->segment_is_new = TRUE;
  set_position (self, position);
}

static GstClockTime
to_position (const GstClttsPlayhead *self, GstClockTime time)
{
  return gst_segment_to_stream_time (&self->segment, GST_FORMAT_TIME, time);
}

void
gst_cltts_playhead_flush (GstClttsPlayhead *self)
{
  self->time = self->clock_offset = 0;
}

void
gst_cltts_playhead_move (GstClttsPlayhead *self, GstClockTime position, guint32 seqnum)
{
  self->next_sentence = gst_cltts_timetable_find_time (self->timetable, position);
  self->limit = gst_cltts_timetable_get (self->timetable, self->next_sentence).time;
  self->seqnum = seqnum;
  self->has_moved = self->is_discont = TRUE;
  start_segment (self, position, self->speed);
}

void
gst_cltts_playhead_begin (
    GstClttsPlayhead *self, gdouble speed, gint64 offset_shift, gboolean may_pause)
{
  self->speed = speed;
  self->offset_shift = offset_shift;
  self->speech_time = self->owed = 0;
  self->may_pause = may_pause;
  self->last_start = GST_CLOCK_TIME_NONE;
}

/* The clock */

/* Returns: the running time, or GST_CLOCK_TIME_NONE unless the whole pipeline plays. After a flush
 * an element stays in PLAYING, with a base time that is no longer valid. */
static GstClockTime
get_running_time (const GstClttsPlayhead *self)
{
  g_autoptr (GstObject) top = gst_cltts_dup_pipeline (GST_PAD_PARENT (self->pad));
  gboolean is_playing;

  GST_OBJECT_LOCK (top);
  is_playing =
      GST_STATE (top) == GST_STATE_PLAYING && GST_STATE_PENDING (top) == GST_STATE_VOID_PENDING;
  GST_OBJECT_UNLOCK (top);
  return is_playing ? gst_element_get_current_running_time (GST_PAD_PARENT (self->pad))
                    : GST_CLOCK_TIME_NONE;
}

/* A sink drops audio that is late. So after a wait for the model, the speech goes on later. */
static void
catch_up (GstClttsPlayhead *self)
{
  GstClockTime now = self->has_moved ? GST_CLOCK_TIME_NONE : get_running_time (self);

  if (!GST_CLOCK_TIME_IS_VALID (now) || now <= self->time + self->clock_offset ||
      gst_cltts_pad_feeds_encoder (self->pad))
    return;
  GST_INFO_OBJECT (self->pad, "the speech is late by %" GST_TIME_FORMAT,
      GST_TIME_ARGS (now - self->clock_offset - self->time));
  self->time = now - self->clock_offset + HEAD_START;
  self->is_discont = TRUE;
  start_segment (self, self->position, self->segment.applied_rate);
}

/* Pushing */

void
gst_cltts_playhead_set_caps (GstClttsPlayhead *self, GstCaps *caps)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->pad);

  if (gst_audio_info_from_caps (&self->info, caps) &&
      !(current && gst_caps_is_equal (current, caps)))
    gst_pad_push_event (self->pad, gst_event_new_caps (caps));
}

static void
push_headers (GstClttsPlayhead *self)
{
  if (self->has_moved || (self->segment_is_new && !gst_cltts_pad_feeds_encoder (self->pad))) {
    GstSegment segment = self->segment;

    if (gst_cltts_pad_feeds_encoder (self->pad))
      segment.applied_rate = self->speed;
    gst_cltts_push_event (self->pad, gst_event_new_segment (&segment), self->seqnum);
  }
  self->segment_is_new = self->has_moved = FALSE;

  if (!self->has_pushed_contents)
    gst_cltts_contents_push (self->pad, self->timetable);
  self->has_pushed_contents |= !GST_PAD_IS_FLUSHING (self->pad);
}

/* A player that goes on to another track without a gap takes the length of our last segment for
 * that of the whole stream. So that segment covers all the running time. */
void
gst_cltts_playhead_finish (GstClttsPlayhead *self)
{
  start_segment (self, self->position, STANDSTILL);
  self->segment.start = self->segment.base = 0;
  self->segment.time -= MIN (self->position, (GstClockTime) ((gdouble) self->time * STANDSTILL));
  push_headers (self);
}

/* @buffer: (transfer full): writable, with a duration */
static GstFlowReturn
push_buffer (GstClttsPlayhead *self, GstBuffer *buffer)
{
  GstClockTime duration = GST_BUFFER_DURATION (buffer), now;
  gboolean starts_segment = self->segment_is_new;
  GstFlowReturn flow;

  catch_up (self);
  if (self->segment.applied_rate > STANDSTILL &&
      to_position (self, self->time + duration) > self->limit)
    start_segment (self, self->position, STANDSTILL);
  push_headers (self);

  GST_BUFFER_PTS (buffer) = self->time;
  GST_BUFFER_OFFSET (buffer) = GST_BUFFER_OFFSET_END (buffer) = GST_BUFFER_OFFSET_NONE;
  GST_BUFFER_FLAG_UNSET (buffer, GST_BUFFER_FLAG_DISCONT);
  if (self->is_discont)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  self->is_discont = FALSE;
  self->time += duration;
  set_position (self, to_position (self, self->time));
  flow = gst_pad_push (self->pad, buffer);
  if (starts_segment)
    gst_cltts_pad_admit_rate_changes (self->pad);

  /* The time for which downstream has held the buffer up is no lateness of ours. */
  now = get_running_time (self);
  if (GST_CLOCK_TIME_IS_VALID (now) && now > self->time + self->clock_offset)
    self->clock_offset = now - self->time;
  return flow;
}

GstFlowReturn
gst_cltts_playhead_push (GstClttsPlayhead *self, GstBuffer *buffer)
{
  self->speech_time = GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer);
  return push_buffer (self, gst_buffer_make_writable (buffer));
}

static GstClockTime
get_silence_duration (const GstClttsPlayhead *self)
{
  return GST_FRAMES_TO_CLOCK_TIME (self->info.rate / SILENCES_PER_SECOND, self->info.rate);
}

GstFlowReturn
gst_cltts_playhead_push_silence (GstClttsPlayhead *self)
{
  gsize size = (gsize) (self->info.rate / SILENCES_PER_SECOND) * self->info.bpf;
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (size), size);

  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  GST_BUFFER_DURATION (buffer) = get_silence_duration (self);
  return push_buffer (self, buffer);
}

static GstFlowReturn
push_silence_until (GstClttsPlayhead *self, GstClockTime position)
{
  GstFlowReturn flow = GST_FLOW_OK;

  self->limit = position;
  start_segment (self, self->position, self->speed);
  while (flow == GST_FLOW_OK &&
      to_position (self, self->time + get_silence_duration (self)) + MARGIN < position)
    flow = gst_cltts_playhead_push_silence (self);
  return flow;
}

/* @start: the stream time of the utterance that comes next */
static GstFlowReturn
lengthen_pause (GstClttsPlayhead *self, GstClockTime start, gboolean is_between_sentences)
{
  GstClockTimeDiff most = (GstClockTimeDiff) (MAX_EXTRA_PAUSE / self->speed);
  GstClockTimeDiff step = (GstClockTimeDiff) get_silence_duration (self);
  GstFlowReturn flow = GST_FLOW_OK;

  if (GST_CLOCK_TIME_IS_VALID (self->last_start)) {
    gdouble due = MIN_SHARE * (gdouble) GST_CLOCK_DIFF (self->last_start, start) / self->speed;

    self->owed += (GstClockTimeDiff) due - GST_CLOCK_DIFF (self->last_time, self->time);
    self->owed = CLAMP (self->owed, -MAX_CREDIT, 2 * most);
  }
  for (; is_between_sentences && flow == GST_FLOW_OK && MIN (self->owed, most) >= step;
       most -= step) {
    self->owed -= step;
    flow = gst_cltts_playhead_push_silence (self);
  }
  self->last_start = start;
  self->last_time = self->time;
  return flow;
}

/* Messages */

static guint64
get_number (const GstStructure *structure, const gchar *field)
{
  guint64 number = 0;

  gst_structure_get_uint64 (structure, field, &number);
  return number;
}

static guint64
get_offset (const GstClttsPlayhead *self, const GstStructure *structure)
{
  return MAX ((gint64) get_number (structure, "offset") + self->offset_shift, 0);
}

gboolean
gst_cltts_playhead_starts_sentence (
    const GstClttsPlayhead *self, const GstStructure *started, guint *index)
{
  *index = gst_cltts_timetable_find_offset (self->timetable, get_offset (self, started));
  return *index >= self->next_sentence;
}

/* Returns: (transfer none) (nullable): NULL for a model that gives no word times */
static const GstStructure *
get_last_word (const GstStructure *started)
{
  const GValue *words = gst_structure_get_value (started, "words");
  guint count = words ? gst_value_array_get_size (words) : 0;

  return count ? gst_value_get_structure (gst_value_array_get_value (words, count - 1)) : NULL;
}

/* A long sentence is in the timetable in pieces, with no pause between. */
static gboolean
follows_pause (const GstClttsTimetable *timetable, guint index)
{
  return index > 0 &&
      gst_cltts_timetable_get (timetable, index - 1).end_time <
      gst_cltts_timetable_get (timetable, index).time;
}

/* Starts the segment of the utterance that the message @started is about. */
static GstFlowReturn
start_utterance (GstClttsPlayhead *self, const GstStructure *started)
{
  const GstClttsTimetable *timetable = self->timetable;
  const GstStructure *word = get_last_word (started), *last = word ? word : started;
  guint64 last_offset = get_offset (self, last) +
      MAX (g_utf8_strlen (gst_structure_get_string (last, "text"), -1), 1) - 1;
  GstClockTime start = gst_cltts_timetable_get_time (timetable, get_offset (self, started));
  GstClockTime end = gst_cltts_timetable_get_time (timetable, last_offset);
  GstClockTimeDiff length =
      word ? GST_CLOCK_DIFF (get_number (started, "running-time"), get_number (word, "end")) : 0;
  GstFlowReturn flow = GST_FLOW_OK;
  guint index;
  gboolean is_new = gst_cltts_playhead_starts_sentence (self, started, &index);

  if (is_new)
    start = gst_cltts_timetable_get (timetable, index).time;
  if (timetable->is_subtitles && start > self->position)
    flow = push_silence_until (self, start);
  else if (self->may_pause && !timetable->is_subtitles)
    flow = lengthen_pause (self, start, is_new && follows_pause (timetable, index));
  catch_up (self);

  start = MAX (start, self->position);
  self->next_sentence = MAX (index, gst_cltts_timetable_find_offset (timetable, last_offset)) + 1;
  self->limit = gst_cltts_timetable_get (timetable, self->next_sentence).time - MARGIN;
  start_segment (self, start,
      length > 0 && end > start ? (gdouble) (end - start) / (gdouble) length : self->speed);
  return flow;
}

static gboolean
translate_field (GQuark field, GValue *value, gpointer user_data)
{
  static const gchar *const times[] = { "running-time", "pts", "start", "end", NULL };
  const GstClttsPlayhead *self = user_data;
  const gchar *name = g_quark_to_string (field);

  if (GST_VALUE_HOLDS_ARRAY (value)) {
    for (guint i = 0; i < gst_value_array_get_size (value); i++)
      translate_field (field, (GValue *) gst_value_array_get_value (value, i), user_data);
  } else if (GST_VALUE_HOLDS_STRUCTURE (value)) {
    gst_structure_map_in_place (g_value_get_boxed (value), translate_field, user_data);
  } else if (G_VALUE_HOLDS_UINT64 (value) && g_strv_contains (times, name)) {
    g_value_set_uint64 (value, g_value_get_uint64 (value) + self->time - self->speech_time);
  } else if (G_VALUE_HOLDS_UINT64 (value) && g_str_equal (name, "offset")) {
    g_value_set_uint64 (value, MAX ((gint64) g_value_get_uint64 (value) + self->offset_shift, 0));
  }
  return TRUE;
}

/* Gives the sentence and each of its words the stream time at which it starts. */
static void
add_positions (const GstClttsPlayhead *self, GstStructure *started)
{
  const GValue *words = gst_structure_get_value (started, "words");

  gst_structure_set (started, "position", G_TYPE_UINT64, self->position, NULL);
  for (guint i = 0; words && i < gst_value_array_get_size (words); i++) {
    GstStructure *word = g_value_get_boxed (gst_value_array_get_value (words, i));

    gst_structure_set (word, "position", G_TYPE_UINT64,
        to_position (self, MAX (get_number (word, "start"), self->time)), NULL);
  }
}

GstFlowReturn
gst_cltts_playhead_post (GstClttsPlayhead *self, const GstStructure *message)
{
  gboolean is_start = gst_structure_has_name (message, "cltts-started");
  GstFlowReturn flow = is_start ? start_utterance (self, message) : GST_FLOW_OK;
  GstStructure *own;

  if (flow != GST_FLOW_OK)
    return flow;
  own = gst_structure_copy (message);
  gst_structure_map_in_place (own, translate_field, self);
  if (is_start)
    add_positions (self, own);
  gst_cltts_post (GST_PAD_PARENT (self->pad), own);
  return GST_FLOW_OK;
}
