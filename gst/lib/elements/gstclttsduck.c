/**
 * SECTION:element-clttsduck
 * @title: clttsduck
 *
 * Mixes a voice over other sound, and lowers that sound only while the voice speaks. The output has
 * the format, the rate and the channels of the sound. The voice may have any.
 *
 * The voice comes from the request pad `voice`, or else from the pipeline's clttssink.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 clttsduck name=duck ! autoaudiosink \
 *   uridecodebin uri=file:///music.ogg ! audioconvert ! duck.sink \
 *   clttssrc text="The train is late." leading-silence=2000 ! duck.voice
 * ]|
 */
#include "gst/lib/elements/gstclttsduck.h"

#include <math.h>

#include "gst/lib/elements/common/gstclttsfields.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsvoiceover.h"
#include "gst/lib/elements/gstclttsduckpad.h"
#include "opencl/base/macros.h"
#include "src/audio/ducker.h"

#define GST_CAT_DEFAULT gst_cltts_duck_debug

#define BLOCK (10 * GST_MSECOND)
/* The time that a buffer needs to get from here into the audio sink. */
#define TRANSIT (30 * GST_MSECOND)
#define MAX_MILLISECONDS 10000
#define CAPS \
  GST_AUDIO_CAPS_MAKE ("{ " GST_AUDIO_NE (F32) ", " GST_AUDIO_NE (S16) ", " GST_AUDIO_NE ( \
      S32) ", " GST_AUDIO_NE (F64) " }") \
  ", layout=interleaved"
#define FIELD(name) G_STRUCT_OFFSET (GstClttsDuck, name)

struct _GstClttsDuck {
  GstAggregator parent;
  GstClttsDuckPad *sound;

  /* Under the object lock. */
  gdouble reduction, threshold;
  guint attack, hold, release;
  gboolean is_engaged, is_centre_only;
  GstClockTime next_time; /* the running time of the next block; NONE until there is a format */

  /* For the aggregator's thread. The rest is valid once there is a converter. */
  GstAudioConverter *converter; /* from the mix to the output */
  GstAudioInfo info, mix_info, voice_info;
  gint64 position; /* in frames from running time 0; -1 until the first block */
  gdouble speed;   /* the rate of the output's segment; a running time has that many more frames */
  ClttsDucker ducker;

  /* With a clttssink in place of a voice pad, the element is a plain filter: the fields above then
   * belong to the sound's streaming thread, and the aggregator's thread stays idle. An aggregator
   * follows only the seeks that pass through it, and a player seeks through its video sink. */
  GstClttsVoiceOver *voice_over; /* set from start() to stop(), if the element is a filter */
  GstAudioConverter *to_mix;
  GstSegment segment;
  GstClockTime timestamp;                   /* for a buffer that has none */
  GstClockTime heard_time, stale_base_time; /* see read_clock() */
  GstPadChainFunction aggregator_chain;
  GstPadEventFullFunction aggregator_event;
  GstPadQueryFunction aggregator_query;
};

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));
static GstStaticPadTemplate voice_template =
    GST_STATIC_PAD_TEMPLATE ("voice", GST_PAD_SINK, GST_PAD_REQUEST, GST_STATIC_CAPS (CAPS));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));

G_DEFINE_TYPE (GstClttsDuck, gst_cltts_duck, GST_TYPE_AGGREGATOR);
GST_ELEMENT_REGISTER_DEFINE (clttsduck, "clttsduck", GST_RANK_NONE, GST_TYPE_CLTTS_DUCK);

#define PARENT_CLASS GST_AGGREGATOR_CLASS (gst_cltts_duck_parent_class)

/* Returns: (transfer full) (nullable) */
static GstClttsDuckPad *
get_voice (GstClttsDuck *self)
{
  return (GstClttsDuckPad *) gst_element_get_static_pad (GST_ELEMENT (self), "voice");
}

static gint64
to_frames (const GstClttsDuck *self, GstClockTime time)
{
  return (gint64) gst_util_uint64_scale_int_round (time, self->info.rate, GST_SECOND);
}

static GstClockTime
to_time (const GstClttsDuck *self, gint64 position)
{
  return gst_util_uint64_scale_int_round (position, GST_SECOND, self->info.rate);
}

static ClttsDuckerParams
get_params (GstClttsDuck *self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  return (ClttsDuckerParams){
    .reduction = self->reduction,
    .threshold = pow (10, self->threshold / 20),
    .attack = to_frames (self, self->attack * GST_MSECOND),
    .hold = to_frames (self, self->hold * GST_MSECOND),
    .release = to_frames (self, self->release * GST_MSECOND),
    .is_engaged = self->is_engaged,
  };
}

static GstSegment *
get_segment (GstClttsDuck *self)
{
  return &GST_AGGREGATOR_PAD (GST_AGGREGATOR_SRC_PAD (self))->segment;
}

static void
set_position (GstClttsDuck *self, gint64 position)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  self->position = position;
  self->next_time = position < 0
      ? GST_CLOCK_TIME_NONE
      : (GstClockTime) ((gdouble) to_time (self, position) / self->speed);
}

/* The base class starts its segment where the "start-time-selection" property says. */
static void
find_first_position (GstClttsDuck *self)
{
  GstClockTime time;

  GST_OBJECT_LOCK (self);
  time = gst_segment_to_running_time (
      get_segment (self), GST_FORMAT_TIME, get_segment (self)->position);
  if (!GST_CLOCK_TIME_IS_VALID (time))
    time = get_segment (self)->base;
  self->speed = ABS (get_segment (self)->rate);
  GST_OBJECT_UNLOCK (self);
  set_position (self, to_frames (self, (GstClockTime) ((gdouble) time * self->speed)));
}

/* The first format of the sound is that of the output for good. Any later one is converted to it.
 */
static void
choose_format (GstClttsDuck *self, const GstAudioInfo *info)
{
  self->info = *info;
  gst_audio_info_set_format (
      &self->mix_info, GST_AUDIO_FORMAT_F64, info->rate, info->channels, info->position);
  self->mix_info.flags = info->flags;
  gst_audio_info_set_format (&self->voice_info, GST_AUDIO_FORMAT_F64, info->rate, 1, NULL);
  self->converter = gst_audio_converter_new (0, &self->mix_info, &self->info, NULL);
  gst_pad_mark_reconfigure (GST_AGGREGATOR_SRC_PAD (self));
}

static gboolean
negotiate (GstAggregator *aggregator)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (aggregator);
  g_autoptr (GstCaps) caps = self->converter ? gst_audio_info_to_caps (&self->info) : NULL;

  if (caps && !gst_pad_has_current_caps (aggregator->srcpad)) {
    GST_INFO_OBJECT (self, "the output is %" GST_PTR_FORMAT, caps);
    gst_aggregator_set_src_caps (aggregator, caps);
  }
  return TRUE;
}

/* Dialogue belongs in the centre, and else in the front pair. */
static gboolean
carries_voice (const GstAudioInfo *info, gint channel)
{
  gboolean has_centre = FALSE, has_front = FALSE;

  for (gint i = 0; i < MIN (info->channels, 64); i++) {
    has_centre |= info->position[i] == GST_AUDIO_CHANNEL_POSITION_FRONT_CENTER;
    has_front |= info->position[i] == GST_AUDIO_CHANNEL_POSITION_FRONT_LEFT;
  }
  if (has_centre)
    return info->position[channel] == GST_AUDIO_CHANNEL_POSITION_FRONT_CENTER;
  return !has_front || info->position[channel] == GST_AUDIO_CHANNEL_POSITION_FRONT_LEFT ||
      info->position[channel] == GST_AUDIO_CHANNEL_POSITION_FRONT_RIGHT;
}

static gboolean
is_lowered (GstClttsDuck *self, gint channel)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  return !self->is_centre_only || carries_voice (&self->info, channel);
}

/* @frames: @count of the sound, which are overwritten. @spoken: the voice, and its look-ahead
 * Returns: (transfer full) */
static GstBuffer *
mix (GstClttsDuck *self, gdouble *frames, const gdouble *spoken, const ClttsDuckerParams *params,
    gsize count)
{
  gsize channels = self->info.channels;
  g_autofree gdouble *gains = g_new (gdouble, count);
  gpointer out = g_malloc (count * self->info.bpf);
  gboolean is_silent = TRUE;
  GstBuffer *buffer;

  cltts_ducker_process (&self->ducker, params, spoken, gains, count);
  for (gsize channel = 0; channel < channels; channel++) {
    gdouble share = carries_voice (&self->info, (gint) channel);
    gboolean lowers = is_lowered (self, (gint) channel);

    for (gsize i = 0; i < count; i++) {
      gdouble *sample = &frames[i * channels + channel];

      *sample = *sample * (lowers ? gains[i] : 1) + share * spoken[i];
      is_silent &= *sample == 0;
    }
  }

  gst_audio_converter_samples (self->converter, 0, (gpointer[]){ frames }, count, &out, count);
  buffer = gst_buffer_new_wrapped (out, count * self->info.bpf);
  if (is_silent)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  return buffer;
}

/* @voice: (nullable). Returns: (transfer full): the next @count frames */
static GstBuffer *
mix_pads (GstClttsDuck *self, GstClttsDuckPad *voice, const ClttsDuckerParams *params, gsize count)
{
  g_autofree gdouble *frames = g_new (gdouble, count * self->info.channels);
  g_autofree gdouble *spoken = g_new0 (gdouble, count + params->attack);

  gst_cltts_duck_pad_peek (self->sound, frames, count);
  if (voice)
    gst_cltts_duck_pad_peek (voice, spoken, count + params->attack);
  return mix (self, frames, spoken, params, count);
}

/* @buffer: (transfer full): the frames from the position up to @end */
static GstFlowReturn
push_block (GstClttsDuck *self, GstBuffer *buffer, gint64 end)
{
  GstSegment *segment = get_segment (self);
  GstClockTime start_time = to_time (self, self->position), end_time = to_time (self, end);

  GST_OBJECT_LOCK (self);
  GST_BUFFER_PTS (buffer) = segment->start + start_time -
      MIN ((GstClockTime) ((gdouble) segment->base * self->speed), start_time);
  GST_BUFFER_DURATION (buffer) = end_time - start_time;
  segment->position = GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer);
  GST_OBJECT_UNLOCK (self);
  set_position (self, end);
  return gst_aggregator_finish_buffer (GST_AGGREGATOR (self), buffer);
}

/* The sound has given no format yet. If it never will, the voice goes out alone. */
static GstFlowReturn
wait_for_format (GstClttsDuck *self, GstClttsDuckPad *voice)
{
  GstAggregatorPad *sound = GST_AGGREGATOR_PAD (self->sound);

  /* Only a GAP can come before the caps. */
  gst_aggregator_pad_drop_buffer (sound);
  if (!gst_aggregator_pad_is_eos (sound))
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  if (!voice || !gst_cltts_duck_pad_get_info (voice))
    return GST_FLOW_EOS;
  choose_format (self, gst_cltts_duck_pad_get_info (voice));
  return GST_FLOW_OK;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (aggregator);
  g_autoptr (GstClttsDuckPad) voice = get_voice (self);
  GstClttsFill of_sound, of_voice = GST_CLTTS_FILL_DONE;
  ClttsDuckerParams params;
  gint64 end, last;

  if (!self->converter)
    return wait_for_format (self, voice);
  if (self->position < 0)
    find_first_position (self);

  params = get_params (self);
  end = self->position + MAX (to_frames (self, BLOCK), 1);
  of_sound =
      gst_cltts_duck_pad_fill (self->sound, &self->mix_info, self->speed, self->position, end);
  if (voice)
    of_voice = gst_cltts_duck_pad_fill (
        voice, &self->voice_info, self->speed, self->position, end + params.attack);
  if (of_sound == GST_CLTTS_FILL_FAILED || of_voice == GST_CLTTS_FILL_FAILED) {
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
        ("An input cannot be converted to the output's channels. Put audioconvert before it."),
        (NULL));
    return GST_FLOW_NOT_NEGOTIATED;
  }
  if (!timeout && (of_sound == GST_CLTTS_FILL_WAITING || of_voice == GST_CLTTS_FILL_WAITING))
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  last = MAX (
      gst_cltts_duck_pad_get_end (self->sound), voice ? gst_cltts_duck_pad_get_end (voice) : 0);
  end = MIN (end, last);
  if (end <= self->position)
    return GST_FLOW_EOS;
  return push_block (self, mix_pads (self, voice, &params, end - self->position), end);
}

/* It is called without the object lock, and only in a live pipeline. */
static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (aggregator);
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  if (GST_CLOCK_TIME_IS_VALID (self->next_time) || !self->converter)
    return self->next_time;
  /* There is a format, and no block yet. */
  return get_segment (self)->base;
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (aggregator);
  GstCaps *caps;
  gboolean ok;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return PARENT_CLASS->sink_event (aggregator, pad, event);

  gst_event_parse_caps (event, &caps);
  ok = gst_cltts_duck_pad_set_caps (GST_CLTTS_DUCK_PAD (pad), caps);
  gst_event_unref (event);
  if (ok && !self->converter && GST_CLTTS_DUCK_PAD (pad) == self->sound)
    choose_format (self, gst_cltts_duck_pad_get_info (self->sound));
  return ok;
}

/* The sound has to suit downstream, since it is passed on as it is. */
static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (GST_PAD (pad));
  g_autoptr (GstCaps) wanted = NULL;
  g_autoptr (GstCaps) allowed = NULL;
  GstCaps *filter;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return PARENT_CLASS->sink_query (aggregator, pad, query);

  gst_query_parse_caps (query, &filter);
  wanted = filter ? gst_caps_intersect_full (filter, template, GST_CAPS_INTERSECT_FIRST)
                  : gst_caps_ref (template);
  allowed = GST_CLTTS_DUCK_PAD (pad) == GST_CLTTS_DUCK (aggregator)->sound
      ? gst_pad_peer_query_caps (aggregator->srcpad, wanted)
      : gst_caps_ref (wanted);
  gst_query_set_caps_result (query, allowed);
  return TRUE;
}

/* As a filter */

/* Sets the two fields of @block that depend on the clock. After a flush, the clock says nothing
 * until the pipeline has prerolled again and has taken a new base time. */
static void
read_clock (GstClttsDuck *self, GstClockTime timestamp, GstClttsSoundBlock *block)
{
  GstElement *element = GST_ELEMENT (self);
  g_autoptr (GstClock) clock = gst_element_get_clock (element);
  GstClockTime now = gst_element_get_current_running_time (element);
  GstClockTime due = gst_segment_to_running_time (
      &self->segment, GST_FORMAT_TIME, MAX (timestamp, self->segment.start));
  GstClockTimeDiff lead = MAX (GST_CLOCK_DIFF (now, due), 0);

  block->deadline = G_MAXINT64;
  if (GST_STATE (self) == GST_STATE_PLAYING && GST_CLOCK_TIME_IS_VALID (now) &&
      gst_element_get_base_time (element) != self->stale_base_time) {
    block->deadline = g_get_monotonic_time () + (lead - TRANSIT) / GST_USECOND;
    self->heard_time = block->time -
        MIN (block->time, (GstClockTime) ((gdouble) lead * self->segment.rate * block->tempo));
  } else if (GST_STATE (self) == GST_STATE_PLAYING && !clock) {
    self->heard_time = block->time;
  }
  block->heard_time = self->heard_time;
}

/* Returns: (transfer full): @sound (transfer full) with the voice-over's speech, if there is any */
static GstBuffer *
filter (GstClttsDuck *self, GstBuffer *sound)
{
  ClttsDuckerParams params = get_params (self);
  GstClockTime timestamp =
      GST_BUFFER_PTS_IS_VALID (sound) ? GST_BUFFER_PTS (sound) : self->timestamp;
  GstClttsSoundBlock block = {
    .rate = self->info.rate,
    .tempo = self->segment.applied_rate,
    .count = gst_buffer_get_size (sound) / self->info.bpf,
    .n_ahead = params.attack,
  };
  g_autofree gdouble *spoken = g_new0 (gdouble, block.count + block.n_ahead + 1);
  g_autofree gdouble *frames = NULL;
  GstBuffer *mixed;
  GstMapInfo map;

  self->timestamp = timestamp + to_time (self, (gint64) block.count);
  if (self->timestamp <= self->segment.start ||
      gst_segment_to_stream_time_full (&self->segment, GST_FORMAT_TIME, timestamp, &block.time) <=
          0)
    return sound;
  read_clock (self, timestamp, &block);
  if (!gst_cltts_voice_over_read (self->voice_over, &block, spoken, GST_ELEMENT (self)) &&
      self->ducker.depth == 0 && !params.is_engaged)
    return sound;
  if (!gst_buffer_map (sound, &map, GST_MAP_READ))
    return sound;

  frames = g_new (gdouble, block.count * self->info.channels);
  gst_audio_converter_samples (
      self->to_mix, 0, (gpointer[]){ map.data }, block.count, (gpointer[]){ frames }, block.count);
  gst_buffer_unmap (sound, &map);
  mixed = mix (self, frames, spoken, &params, block.count);
  gst_buffer_copy_into (mixed, sound, GST_BUFFER_COPY_METADATA, 0, -1);
  GST_BUFFER_FLAG_UNSET (mixed, GST_BUFFER_FLAG_GAP);
  gst_buffer_unref (sound);
  return mixed;
}

static GstFlowReturn
sound_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (parent);

  if (!self->voice_over)
    return self->aggregator_chain (pad, parent, buffer);
  /* A film that plays backwards has no voice. */
  if (self->to_mix && self->segment.format == GST_FORMAT_TIME && self->segment.rate > 0 &&
      self->segment.applied_rate > 0)
    buffer = filter (self, buffer);
  return gst_pad_push (GST_AGGREGATOR_SRC_PAD (self), buffer);
}

static void
forget_format (GstClttsDuck *self)
{
  g_clear_pointer (&self->converter, gst_audio_converter_free);
  g_clear_pointer (&self->to_mix, gst_audio_converter_free);
}

static GstFlowReturn
sound_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (parent);
  GstEventType type = GST_EVENT_TYPE (event);
  GstAudioInfo info;
  GstCaps *caps;

  if (!self->voice_over)
    return self->aggregator_event (pad, parent, event);
  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    gst_cltts_voice_over_set_mixing (self->voice_over, type == GST_EVENT_FLUSH_STOP);
  if (type == GST_EVENT_FLUSH_STOP) {
    self->ducker = (ClttsDucker){ 0 };
    self->stale_base_time = gst_element_get_base_time (GST_ELEMENT (self));
  }
  if (type == GST_EVENT_SEGMENT) {
    gst_event_copy_segment (event, &self->segment);
    self->timestamp = self->segment.start;
    self->heard_time = self->segment.time;
  }
  if (type == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    forget_format (self);
    if (gst_audio_info_from_caps (&info, caps)) {
      choose_format (self, &info);
      self->to_mix = gst_audio_converter_new (0, &self->info, &self->mix_info, NULL);
    }
  }
  if (gst_pad_push_event (GST_AGGREGATOR_SRC_PAD (self), event))
    return GST_FLOW_OK;
  return GST_PAD_IS_FLUSHING (GST_AGGREGATOR_SRC_PAD (self)) ? GST_FLOW_FLUSHING : GST_FLOW_ERROR;
}

static gboolean
sound_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (parent);

  if (GST_QUERY_IS_SERIALIZED (query) && self->voice_over)
    return gst_pad_peer_query (GST_AGGREGATOR_SRC_PAD (self), query);
  return self->aggregator_query (pad, parent, query);
}

static gboolean
src_event (GstAggregator *aggregator, GstEvent *event)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (aggregator);

  return self->voice_over ? gst_pad_push_event (GST_PAD (self->sound), event)
                          : PARENT_CLASS->src_event (aggregator, event);
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (aggregator);

  return self->voice_over ? gst_pad_peer_query (GST_PAD (self->sound), query)
                          : PARENT_CLASS->src_query (aggregator, query);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (element);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY && self->voice_over)
    gst_cltts_voice_over_set_mixing (self->voice_over, FALSE);
  return GST_ELEMENT_CLASS (gst_cltts_duck_parent_class)->change_state (element, transition);
}

/* The element */

static GstAggregatorPad *
create_new_pad (
    GstAggregator *aggregator, GstPadTemplate *template, const gchar *name, const GstCaps *caps)
{
  g_autoptr (GstClttsDuckPad) existing = get_voice (GST_CLTTS_DUCK (aggregator));
  GstClttsDuckPad *pad;

  if (existing || GST_CLTTS_DUCK (aggregator)->voice_over)
    return NULL;
  pad = g_object_new (GST_TYPE_CLTTS_DUCK_PAD, "name", "voice", "direction", GST_PAD_SINK,
      "template", template, NULL);
  gst_cltts_duck_pad_keep_late_audio (pad);
  return GST_AGGREGATOR_PAD (pad);
}

static GstFlowReturn
flush (GstAggregator *aggregator)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (aggregator);

  set_position (self, -1);
  self->ducker = (ClttsDucker){ 0 };
  return GST_FLOW_OK;
}

static gboolean
start (GstAggregator *aggregator)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (aggregator);
  g_autoptr (GstClttsDuckPad) voice = get_voice (self);
  guint attack;

  self->voice_over = voice ? NULL : gst_cltts_voice_over_find (GST_ELEMENT (self), FALSE);
  if (self->voice_over) {
    gst_segment_init (&self->segment, GST_FORMAT_UNDEFINED);
    self->stale_base_time = GST_CLOCK_TIME_NONE;
    gst_cltts_voice_over_set_mixing (self->voice_over, TRUE);
    return TRUE;
  }
  g_object_get (aggregator, "attack", &attack, NULL);
  gst_aggregator_set_latency (
      aggregator, BLOCK + attack * GST_MSECOND, BLOCK + attack * GST_MSECOND);
  return TRUE;
}

static gboolean
stop (GstAggregator *aggregator)
{
  GstClttsDuck *self = GST_CLTTS_DUCK (aggregator);
  g_autoptr (GstClttsDuckPad) voice = get_voice (self);

  flush (aggregator);
  forget_format (self);
  g_clear_pointer (&self->voice_over, gst_cltts_voice_over_unref);
  gst_cltts_duck_pad_reset (self->sound);
  if (voice)
    gst_cltts_duck_pad_reset (voice);
  return TRUE;
}

static void
install_properties (GObjectClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;
  const GParamFlags playing = flags | GST_PARAM_MUTABLE_PLAYING;
  const GstClttsField fields[] = {
    { FIELD (reduction),
        g_param_spec_double ("reduction", "Reduction",
            "How much the sound is lowered while the voice speaks, in dB", 0, 120, 12, playing) },
    { FIELD (threshold),
        g_param_spec_double ("threshold", "Threshold",
            "The level above which the voice counts as speaking, in dBFS", -120, 0, -50, playing) },
    { FIELD (attack),
        g_param_spec_uint ("attack", "Attack",
            "How long before the voice the sound starts to fall, in ms; it adds to the latency", 0,
            MAX_MILLISECONDS, 100, flags | GST_PARAM_MUTABLE_READY) },
    { FIELD (hold),
        g_param_spec_uint ("hold", "Hold", "How long the sound stays down after the voice, in ms",
            0, MAX_MILLISECONDS, 250, playing) },
    { FIELD (release),
        g_param_spec_uint ("release", "Release", "How long the sound then takes to rise, in ms", 0,
            MAX_MILLISECONDS, 300, playing) },
    { FIELD (is_engaged),
        g_param_spec_boolean ("engaged", "Engaged",
            "Lower the sound even while the voice is silent", FALSE, playing) },
    { FIELD (is_centre_only),
        g_param_spec_boolean ("centre-only", "Centre only",
            "Lower only the channels of the dialogue: the centre, or else the front pair", FALSE,
            playing) },
  };

  gst_cltts_fields_install (klass, fields, G_N_ELEMENTS (fields));
}

static void
gst_cltts_duck_class_init (GstClttsDuckClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  element_class->change_state = change_state;
  aggregator_class->aggregate = aggregate;
  aggregator_class->create_new_pad = create_new_pad;
  aggregator_class->flush = flush;
  aggregator_class->get_next_time = get_next_time;
  aggregator_class->negotiate = negotiate;
  aggregator_class->sink_event = sink_event;
  aggregator_class->sink_query = sink_query;
  aggregator_class->src_event = src_event;
  aggregator_class->src_query = src_query;
  aggregator_class->start = start;
  aggregator_class->stop = stop;
  install_properties (G_OBJECT_CLASS (klass));

  gst_element_class_add_static_pad_template_with_gtype (
      element_class, &sink_template, GST_TYPE_CLTTS_DUCK_PAD);
  gst_element_class_add_static_pad_template_with_gtype (
      element_class, &voice_template, GST_TYPE_CLTTS_DUCK_PAD);
  gst_element_class_add_static_pad_template_with_gtype (
      element_class, &src_template, GST_TYPE_AGGREGATOR_PAD);
  gst_element_class_set_static_metadata (element_class, "Voice-over mixer", "Generic/Audio",
      "Mixes a voice over other sound, and lowers that sound while the voice speaks",
      "The gst-cltts contributors");
}

static void
gst_cltts_duck_init (GstClttsDuck *self)
{
  self->sound = g_object_new (GST_TYPE_CLTTS_DUCK_PAD, "name", "sink", "direction", GST_PAD_SINK,
      "template", gst_element_get_pad_template (GST_ELEMENT (self), "sink"), NULL);
  self->aggregator_chain = GST_PAD_CHAINFUNC (self->sound);
  self->aggregator_event = GST_PAD_EVENTFULLFUNC (self->sound);
  self->aggregator_query = GST_PAD_QUERYFUNC (self->sound);
  gst_pad_set_chain_function (GST_PAD (self->sound), sound_chain);
  gst_pad_set_event_full_function (GST_PAD (self->sound), sound_event);
  gst_pad_set_query_function (GST_PAD (self->sound), sound_query);
  gst_element_add_pad (GST_ELEMENT (self), GST_PAD (self->sound));
  set_position (self, -1);
}
