#include "gst/plugin/gstclttsoutput.h"

#include "gst/plugin/gstclttsmessages.h"

/* A sink holds two buffers, which an interruption cannot take back. */
#define BLOCK (40 * GST_MSECOND)
#define LIVE_BLOCK (10 * GST_MSECOND)
/* Further behind the clock than this, as when joining a running pipeline, it
 * leaves a hole in place of the silence that it owes. */
#define MAX_DEBT (30 * GST_SECOND)
/* After a flush, a pipeline whose sinks preroll again takes a new base time. */
#define RESET_GRACE (100 * G_TIME_SPAN_MILLISECOND)

struct _GstClttsOutput {
  GstCltts *element;
  GstClttsStart start;
  gboolean made_stream_start;
  GstSegment segment;
  GstAudioInfo info;
  GstClttsTimeline *timeline;
  GstClttsTurn *turn;
  guint64 end;
  GQueue moments;
  gint64 busy_since;
};

void
gst_cltts_moment_free (GstClttsMoment *self)
{
  gst_clear_structure (&self->message);
  gst_clear_buffer_list (&self->metas);
  g_free (self);
}

void
gst_cltts_moments_insert (GQueue *moments, const GstClttsMoment *moment)
{
  GList *link = moments->tail;

  while (link && ((GstClttsMoment *) link->data)->position > moment->position)
    link = link->prev;
  g_queue_insert_after (moments, link, g_memdup2 (moment, sizeof (*moment)));
}

GstClttsOutput *
gst_cltts_output_new (GstCltts *element, const GstClttsStart *start)
{
  GstClttsOutput *self = g_new0 (GstClttsOutput, 1);

  self->element = element;
  self->start = *start;
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  return self;
}

void
gst_cltts_output_free (GstClttsOutput *self)
{
  g_queue_clear_full (&self->moments, (GDestroyNotify) gst_cltts_moment_free);
  g_clear_pointer (&self->timeline, gst_cltts_timeline_free);
  g_clear_pointer (&self->turn, gst_cltts_turn_unref);
  g_free (self);
}

static gboolean
is_live (const GstClttsOutput *self)
{
  return gst_cltts_pacer_is_live (self->element->pacer);
}

static guint64
get_position (const GstClttsOutput *self)
{
  return gst_cltts_timeline_get_position (self->timeline);
}

static GstClockTime
get_time (const GstClttsOutput *self)
{
  return self->timeline ? gst_cltts_timeline_to_time (self->timeline, get_position (self))
                        : self->start.origin;
}

void
gst_cltts_output_start_stream (GstClttsOutput *self, GstEvent *event)
{
  const gchar *id;
  GstEvent *own;
  guint group;

  /* Silence or a message came first, and it is still the same stream. */
  if (self->made_stream_start) {
    self->made_stream_start = FALSE;
    return;
  }
  /* Not upstream's event, which may say that the stream is text, and sparse. */
  gst_event_parse_stream_start (event, &id);
  own = gst_event_new_stream_start (id);
  if (gst_event_parse_group_id (event, &group))
    gst_event_set_group_id (own, group);
  gst_pad_push_event (self->element->srcpad, own);
}

static void
ensure_stream_start (GstClttsOutput *self)
{
  GstPad *pad = self->element->srcpad;
  g_autofree gchar *id = gst_pad_get_stream_id (pad);
  GstEvent *event;

  if (id)
    return;
  id = gst_pad_create_stream_id (pad, GST_ELEMENT (self->element), NULL);
  event = gst_event_new_stream_start (id);
  gst_event_set_group_id (event, gst_util_group_id_next ());
  gst_pad_push_event (pad, event);
  self->made_stream_start = TRUE;
}

static void
push_segment (GstClttsOutput *self)
{
  GstEvent *event = gst_event_new_segment (&self->segment);

  gst_event_set_seqnum (event, self->start.seqnum);
  gst_pad_push_event (self->element->srcpad, event);
}

/* Our timestamps are running times. A segment only tells their stream times. */
void
gst_cltts_output_set_segment (GstClttsOutput *self, GstEvent *event)
{
  GstClockTime time = get_time (self);
  GstSegment text, audio;

  gst_event_copy_segment (event, &text);
  if (text.format != GST_FORMAT_TIME || text.rate < 0)
    return;
  gst_segment_init (&audio, GST_FORMAT_TIME);
  audio.start = audio.base = audio.position = MIN (text.base, time);
  audio.applied_rate = text.rate * text.applied_rate;
  audio.time = text.time - MIN (text.time, text.base - audio.base);
  self->start.seqnum = gst_event_get_seqnum (event);

  if (self->timeline &&
      gst_segment_to_stream_time (&audio, GST_FORMAT_TIME, time) ==
          gst_segment_to_stream_time (&self->segment, GST_FORMAT_TIME, time))
    return;
  self->segment = audio;
  if (self->timeline)
    push_segment (self);
}

static GstCaps *
choose_caps (GstPad *pad, guint rate)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (pad, template);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  g_autoptr (GstCaps) native =
      gst_caps_new_simple ("audio/x-raw", "rate", G_TYPE_INT, (gint) rate, NULL);
  GstCaps *caps;

  if (current && gst_caps_can_intersect (current, allowed))
    return g_steal_pointer (&current);
  if (gst_caps_is_empty (allowed))
    return NULL;

  caps = gst_caps_can_intersect (allowed, native)
      ? gst_caps_intersect_full (allowed, native, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_copy (allowed);
  caps = gst_caps_make_writable (gst_caps_truncate (caps));
  gst_structure_fixate_field_nearest_int (gst_caps_get_structure (caps, 0), "rate", (gint) rate);
  return gst_caps_fixate (caps);
}

static void
restart_timeline (GstClttsOutput *self, GstClockTime origin)
{
  g_clear_pointer (&self->timeline, gst_cltts_timeline_free);
  self->timeline =
      gst_cltts_timeline_new (&self->info, origin, is_live (self) ? LIVE_BLOCK : BLOCK);
  self->end = 0;
}

static gboolean
is_idle (const GstClttsOutput *self)
{
  return self->end <= get_position (self) && self->moments.length == 0;
}

/* Sources of text often have no caps and no time, so we make both. */
GstFlowReturn
gst_cltts_output_negotiate (GstClttsOutput *self, guint model_rate)
{
  GstPad *pad = self->element->srcpad;
  g_autoptr (GstCaps) current = NULL;
  g_autoptr (GstCaps) caps = NULL;

  if (self->timeline && !(is_idle (self) && gst_pad_needs_reconfigure (pad)))
    return GST_FLOW_OK;
  gst_pad_check_reconfigure (pad);
  current = gst_pad_get_current_caps (pad);
  caps = choose_caps (pad, model_rate);
  if (!caps || !gst_audio_info_from_caps (&self->info, caps))
    return GST_PAD_IS_FLUSHING (pad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  if (caps == current && self->timeline)
    return GST_FLOW_OK;

  ensure_stream_start (self);
  if (caps != current)
    gst_pad_push_event (pad, gst_event_new_caps (caps));
  if (!self->timeline)
    push_segment (self);
  restart_timeline (self, get_time (self));
  return GST_FLOW_OK;
}

const GstClttsTimeline *
gst_cltts_output_get_timeline (const GstClttsOutput *self)
{
  return self->timeline;
}

/* Returns: whether there was a cancelled turn to end */
static gboolean
end_cancelled_turn (GstClttsOutput *self)
{
  gsize fade = gst_util_uint64_scale_int (GST_CLTTS_FADE, self->info.rate, GST_SECOND);

  if (!gst_cltts_turn_is_cancelled (self->turn))
    return FALSE;
  gst_cltts_turn_replace (&self->turn, NULL);
  g_queue_clear_full (&self->moments, (GDestroyNotify) gst_cltts_moment_free);
  gst_cltts_timeline_fade (self->timeline, fade);
  self->end = MIN (self->end, get_position (self) + fade);
  return TRUE;
}

void
gst_cltts_output_set_turn (GstClttsOutput *self, GstClttsTurn *turn)
{
  end_cancelled_turn (self);
  gst_cltts_turn_replace (&self->turn, turn);
}

GstClttsTurn *
gst_cltts_output_get_turn (const GstClttsOutput *self)
{
  return self->turn;
}

void
gst_cltts_output_write (GstClttsOutput *self, guint64 position, GBytes *samples)
{
  if (samples && g_bytes_get_size (samples) > 0)
    position = gst_cltts_timeline_place (self->timeline, position, samples);
  self->end = MAX (self->end, position);
}

guint64
gst_cltts_output_get_end (const GstClttsOutput *self)
{
  return self->end;
}

void
gst_cltts_output_schedule (GstClttsOutput *self, const GstClttsMoment *moment)
{
  gst_cltts_moments_insert (&self->moments, moment);
}

void
gst_cltts_output_set_busy (GstClttsOutput *self, gint64 since)
{
  if (self->busy_since == 0)
    self->busy_since = since;
}

static gboolean
copy_meta (GstBuffer *text, GstMeta **meta, gpointer audio)
{
  const GstMetaInfo *info = (*meta)->info;
  const gchar *const *tags = gst_meta_api_type_get_tags (info->api);

  if (!(tags && *tags) && info->transform_func)
    info->transform_func (
        audio, *meta, text, _gst_meta_transform_copy, &(GstMetaTransformCopy){ FALSE, 0, -1 });
  return TRUE;
}

/* Carries out the moments before @position. Those with metas need a @buffer. */
static void
pass_moments (GstClttsOutput *self, guint64 position, GstBuffer *buffer)
{
  GstClttsMoment *moment;

  while ((moment = g_queue_peek_head (&self->moments)) && moment->position < position &&
      (buffer || !moment->metas) && !gst_cltts_turn_is_cancelled (self->turn)) {
    g_queue_pop_head (&self->moments);
    for (guint i = 0; moment->metas && i < gst_buffer_list_length (moment->metas); i++)
      gst_buffer_foreach_meta (gst_buffer_list_get (moment->metas, i), copy_meta, buffer);
    if (moment->message && !gst_structure_has_field (moment->message, "running-time"))
      gst_structure_set (moment->message, "running-time", G_TYPE_UINT64,
          gst_cltts_timeline_to_time (self->timeline, moment->position), NULL);
    if (moment->message)
      gst_cltts_post (GST_ELEMENT (self->element), g_steal_pointer (&moment->message));

    GST_OBJECT_LOCK (self->element);
    if (moment->heard.id)
      self->element->heard = moment->heard;
    GST_OBJECT_UNLOCK (self->element);
    gst_cltts_moment_free (moment);
  }
}

static GstFlowReturn
push (GstClttsOutput *self, GstBuffer *buffer)
{
  GstClttsStats *stats = &self->element->stats;
  GstFlowReturn flow;

  GST_OBJECT_LOCK (self->element);
  if (!GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP))
    stats->last_audio_time = (g_get_monotonic_time () - self->busy_since) * GST_USECOND;
  if (stats->first_audio_time == 0)
    stats->first_audio_time = stats->last_audio_time;
  stats->audio_time += GST_BUFFER_DURATION (buffer);
  stats->position = gst_segment_to_stream_time (&self->segment, GST_FORMAT_TIME, get_time (self));
  GST_OBJECT_UNLOCK (self->element);

  flow = gst_pad_push (self->element->srcpad, buffer);
  if (self->start.time_was_reset && is_live (self))
    gst_cltts_queue_sleep (self->element->queue, g_get_monotonic_time () + RESET_GRACE);
  self->start.time_was_reset = FALSE;
  return flow;
}

/* A mixer drops what comes late. So if this thread was held up, speech waits. */
static GstFlowReturn
make_up_for_delay (GstClttsOutput *self)
{
  gboolean is_strict;
  GstClockTime missed = gst_cltts_pacer_get_missed (self->element->pacer, &is_strict);
  GstFlowReturn flow = GST_FLOW_OK;

  while (flow == GST_FLOW_OK && is_strict && get_time (self) < missed &&
      !gst_cltts_timeline_is_silent (self->timeline))
    flow = push (self, gst_cltts_timeline_hold (self->timeline));
  return flow;
}

GstFlowReturn
gst_cltts_output_step (GstClttsOutput *self, guint64 position)
{
  GstClockTime overslept = 0;
  GstFlowReturn flow;
  GstBuffer *buffer;

  if (is_live (self) &&
      !gst_cltts_pacer_wait (self->element->pacer, get_time (self) + LIVE_BLOCK, &overslept))
    return GST_FLOW_FLUSHING;
  end_cancelled_turn (self);
  flow = overslept > 2 * LIVE_BLOCK ? make_up_for_delay (self) : GST_FLOW_OK;
  if (flow != GST_FLOW_OK)
    return flow;
  if (position <= get_position (self))
    return is_live (self) ? push (self, gst_cltts_timeline_hold (self->timeline)) : GST_FLOW_OK;

  buffer = gst_cltts_timeline_pull (self->timeline, position);
  pass_moments (self, get_position (self), buffer);
  flow = push (self, buffer);
  if (flow == GST_FLOW_OK)
    pass_moments (self, get_position (self) + 1, NULL);
  return flow;
}

GstFlowReturn
gst_cltts_output_push_until (GstClttsOutput *self, guint64 position)
{
  const GstClttsTurn *turn = self->turn;
  GstFlowReturn flow = GST_FLOW_OK;

  end_cancelled_turn (self);
  while (flow == GST_FLOW_OK && get_position (self) < position && self->turn == turn)
    flow = gst_cltts_output_step (self, position);
  return flow;
}

GstFlowReturn
gst_cltts_output_drain (GstClttsOutput *self)
{
  GstFlowReturn flow = GST_FLOW_OK;

  end_cancelled_turn (self);
  while (flow == GST_FLOW_OK && get_position (self) < self->end)
    flow = gst_cltts_output_step (self, self->end);
  if (flow == GST_FLOW_OK)
    pass_moments (self, get_position (self) + 1, NULL);
  return flow;
}

GstFlowReturn
gst_cltts_output_catch_up (GstClttsOutput *self)
{
  GstFlowReturn flow = GST_FLOW_OK;
  GstClockTime missed;

  if (!is_live (self))
    return GST_FLOW_OK;
  if (self->start.time_was_reset)
    flow = gst_cltts_output_step (self, get_position (self));
  if (flow != GST_FLOW_OK || !is_idle (self))
    return flow;

  missed = gst_cltts_pacer_get_missed (self->element->pacer, NULL);
  if (missed > get_time (self) + MAX_DEBT)
    restart_timeline (self, missed);
  return gst_cltts_output_push_until (
      self, gst_cltts_timeline_to_position (self->timeline, missed));
}
