#include "gst/lib/elements/audio/gstclttsoutput.h"

#include "gst/lib/elements/audio/gstclttsstage.h"
#include "gst/lib/elements/common/gstclttsevents.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"

#define GST_CAT_DEFAULT gst_cltts_audio_debug

/* The length of a buffer, unless the output is live. */
#define BLOCK (40 * GST_MSECOND)
/* Further behind the clock than this, as after a suspend, a live output
 * leaves a hole in place of the silence that it owes. */
#define MAX_DEBT (30 * GST_SECOND)
/* After a flush, a pipeline whose sinks preroll again takes a new base time. */
#define RESET_GRACE (100 * G_TIME_SPAN_MILLISECOND)

struct _GstClttsOutput {
  GstClttsOutputParams params;
  gboolean is_live;
  gboolean made_stream_start; /* before upstream sent its own */
  GstSegment segment;
  GstAudioInfo info;
  GstClttsTimeline *timeline;
  GstClttsEpoch *epoch;
  guint64 end;
  /* GstClttsAction, by position. Metas are copied before a push, and the rest may come after it. */
  GQueue actions, metas;
  gint64 busy_since;
  gboolean is_dry; /* and has said so */
};

void
gst_cltts_action_free (GstClttsAction *self)
{
  gst_clear_structure (&self->message);
  gst_clear_buffer_list (&self->metas);
  g_free (self);
}

void
gst_cltts_actions_insert (GQueue *actions, const GstClttsAction *action)
{
  GList *link = actions->tail;

  while (link && ((GstClttsAction *) link->data)->position > action->position)
    link = link->prev;
  g_queue_insert_after (actions, link, g_memdup2 (action, sizeof (*action)));
}

GstClttsOutput *
gst_cltts_output_new (const GstClttsOutputParams *params)
{
  GstClttsOutput *self = g_new0 (GstClttsOutput, 1);

  self->params = *params;
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  return self;
}

static void
drop_actions (GstClttsOutput *self)
{
  g_queue_clear_full (&self->actions, (GDestroyNotify) gst_cltts_action_free);
  g_queue_clear_full (&self->metas, (GDestroyNotify) gst_cltts_action_free);
}

void
gst_cltts_output_free (GstClttsOutput *self)
{
  drop_actions (self);
  g_clear_pointer (&self->timeline, gst_cltts_timeline_free);
  g_clear_pointer (&self->epoch, gst_cltts_epoch_unref);
  g_free (self);
}

void
gst_cltts_output_set_live (GstClttsOutput *self, gboolean is_live)
{
  self->is_live = is_live;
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
                        : self->params.origin;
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
  gst_pad_push_event (self->params.pad, own);
}

static void
ensure_stream_start (GstClttsOutput *self)
{
  GstPad *pad = self->params.pad;
  g_autofree gchar *id = gst_pad_get_stream_id (pad);
  GstEvent *event;

  if (id)
    return;
  id = gst_pad_create_stream_id (pad, self->params.shared->element, NULL);
  event = gst_event_new_stream_start (id);
  gst_event_set_group_id (event, gst_util_group_id_next ());
  gst_pad_push_event (pad, event);
  self->made_stream_start = TRUE;
}

static void
push_segment (GstClttsOutput *self)
{
  gst_cltts_push_event (
      self->params.pad, gst_event_new_segment (&self->segment), self->params.seqnum);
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
  self->params.seqnum = gst_event_get_seqnum (event);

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
      gst_cltts_timeline_new (&self->info, origin, self->is_live ? GST_CLTTS_LIVE_BLOCK : BLOCK);
  self->end = 0;
}

static gboolean
is_idle (const GstClttsOutput *self)
{
  return self->end <= get_position (self) && self->actions.length == 0 && self->metas.length == 0;
}

/* Sources of text often have no caps and no time, so we make both. */
static GstFlowReturn
negotiate (GstClttsOutput *self, guint model_rate)
{
  GstPad *pad = self->params.pad;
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

  GST_INFO_OBJECT (pad, "the audio is %" GST_PTR_FORMAT, caps);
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

static void
fade_if_cancelled (GstClttsOutput *self)
{
  gsize fade = gst_util_uint64_scale_int (GST_CLTTS_FADE, self->info.rate, GST_SECOND);

  if (!gst_cltts_epoch_is_cancelled (self->epoch))
    return;
  GST_DEBUG_OBJECT (
      self->params.pad, "fading out at %" GST_TIME_FORMAT, GST_TIME_ARGS (get_time (self)));
  gst_cltts_epoch_replace (&self->epoch, NULL);
  drop_actions (self);
  gst_cltts_timeline_fade (self->timeline, fade);
  self->end = MIN (self->end, get_position (self) + fade);
}

void
gst_cltts_output_set_epoch (GstClttsOutput *self, GstClttsEpoch *epoch)
{
  fade_if_cancelled (self);
  gst_cltts_epoch_replace (&self->epoch, epoch);
}

void
gst_cltts_output_write (GstClttsOutput *self, guint64 position, const GArray *samples)
{
  g_return_if_fail (self->timeline != NULL);

  if (samples && samples->len > 0) {
    position = gst_cltts_timeline_place (self->timeline, position, samples);
    self->is_dry = FALSE;
  }
  self->end = MAX (self->end, position);
}

guint64
gst_cltts_output_get_end (const GstClttsOutput *self)
{
  return self->end;
}

void
gst_cltts_output_schedule (GstClttsOutput *self, const GstClttsAction *action)
{
  gst_cltts_actions_insert (action->metas ? &self->metas : &self->actions, action);
}

void
gst_cltts_output_set_busy (GstClttsOutput *self, gint64 since)
{
  if (self->busy_since == 0)
    self->busy_since = since;
}

/* The length of the hole is not known yet, so the message has no duration. */
void
gst_cltts_output_report_dry (GstClttsOutput *self)
{
  GstElement *element = self->params.shared->element;
  GstClockTime time = get_time (self);

  if (self->is_dry)
    return;
  self->is_dry = TRUE;
  gst_element_post_message (element,
      gst_message_new_qos (GST_OBJECT (element), TRUE, time,
          gst_segment_to_stream_time (&self->segment, GST_FORMAT_TIME, time), time,
          GST_CLOCK_TIME_NONE));
}

static gboolean
copy_meta (GstBuffer *text, GstMeta **meta, gpointer audio)
{
  const GstMetaInfo *info = (*meta)->info;
  const gchar *const *tags = gst_meta_api_type_get_tags (info->api);

  if (!(tags && *tags) && info->transform_func)
    info->transform_func (audio, *meta, text, _gst_meta_transform_copy,
        &(GstMetaTransformCopy){ .region = FALSE, .offset = 0, .size = -1 });
  return TRUE;
}

/* Returns: (transfer full) (nullable): the first of @actions, if it is before @position */
static GstClttsAction *
take_action (const GstClttsOutput *self, GQueue *actions, guint64 position)
{
  const GstClttsAction *first = g_queue_peek_head (actions);

  if (!first || first->position >= position || gst_cltts_epoch_is_cancelled (self->epoch))
    return NULL;
  return g_queue_pop_head (actions);
}

/* @buffer ends at the timeline's position. */
static void
attach_metas (GstClttsOutput *self, GstBuffer *buffer)
{
  GstClttsAction *action;

  while ((action = take_action (self, &self->metas, get_position (self)))) {
    for (guint i = 0; i < gst_buffer_list_length (action->metas); i++)
      gst_buffer_foreach_meta (gst_buffer_list_get (action->metas, i), copy_meta, buffer);
    gst_cltts_action_free (action);
  }
}

/* Carries out the other actions up to the timeline's position, and at it. */
static void
run_actions (GstClttsOutput *self)
{
  GstClttsAction *action;

  while ((action = take_action (self, &self->actions, get_position (self) + 1))) {
    if (action->message && !gst_structure_has_field (action->message, "running-time"))
      gst_structure_set (action->message, "running-time", G_TYPE_UINT64,
          gst_cltts_timeline_to_time (self->timeline, action->position), NULL);
    if (action->message)
      gst_cltts_post (self->params.shared->element, g_steal_pointer (&action->message));
    if (action->heard.id)
      gst_cltts_shared_set_heard (self->params.shared, action->heard);
    gst_cltts_action_free (action);
  }
}

/* @buffer: (transfer full) */
static GstFlowReturn
push_buffer (GstClttsOutput *self, GstBuffer *buffer)
{
  GstClttsShared *shared = self->params.shared;
  GstFlowReturn flow;

  gst_cltts_shared_count_buffer (shared, buffer,
      gst_segment_to_stream_time (&self->segment, GST_FORMAT_TIME, get_time (self)),
      (g_get_monotonic_time () - self->busy_since) * GST_USECOND);
  GST_TRACE_OBJECT (self->params.pad, "pushing %" GST_PTR_FORMAT, buffer);
  flow = gst_pad_push (self->params.pad, buffer);
  if (self->is_live && self->params.time_was_reset)
    gst_cltts_queue_sleep (shared->queue, g_get_monotonic_time () + RESET_GRACE);
  if (self->is_live)
    gst_cltts_pacer_end_push (shared->pacer);
  self->params.time_was_reset = FALSE;
  return flow;
}

/* A mixer drops what comes late. So after this thread was held up, silence goes out in the place
 * of speech until the output is in time again. */
static gboolean
must_hold_speech (GstClttsOutput *self)
{
  GstClockTime until = gst_cltts_pacer_begin_push (self->params.shared->pacer, get_time (self));

  if (get_time (self) >= until || gst_cltts_timeline_is_silent (self->timeline))
    return FALSE;
  GST_INFO_OBJECT (self->params.pad, "the thread is late, so speech waits until %" GST_TIME_FORMAT,
      GST_TIME_ARGS (until));
  gst_cltts_output_report_dry (self);
  return TRUE;
}

GstFlowReturn
gst_cltts_output_step (GstClttsOutput *self, guint64 position)
{
  gboolean has_more = position > get_position (self);
  GstFlowReturn flow;
  GstBuffer *buffer;

  if (self->is_live && !gst_cltts_pacer_wait (self->params.shared->pacer, get_time (self)))
    return GST_FLOW_FLUSHING;
  /* A bus handler may take any time, or interrupt, so these come before the checks. */
  if (has_more)
    run_actions (self);
  fade_if_cancelled (self);
  if (self->is_live && (must_hold_speech (self) || !has_more))
    return push_buffer (self, gst_cltts_timeline_hold (self->timeline));
  if (!has_more)
    return GST_FLOW_OK;

  buffer = gst_cltts_timeline_pull (self->timeline, position);
  attach_metas (self, buffer);
  flow = push_buffer (self, buffer);
  if (flow == GST_FLOW_OK)
    run_actions (self);
  return flow;
}

GstFlowReturn
gst_cltts_output_push_until (GstClttsOutput *self, guint64 position)
{
  const GstClttsEpoch *epoch = self->epoch;
  GstFlowReturn flow = GST_FLOW_OK;

  fade_if_cancelled (self);
  while (flow == GST_FLOW_OK && get_position (self) < position && self->epoch == epoch)
    flow = gst_cltts_output_step (self, position);
  return flow;
}

GstFlowReturn
gst_cltts_output_drain (GstClttsOutput *self)
{
  GstFlowReturn flow = GST_FLOW_OK;

  fade_if_cancelled (self);
  while (flow == GST_FLOW_OK && get_position (self) < self->end)
    flow = gst_cltts_output_step (self, self->end);
  if (flow == GST_FLOW_OK)
    run_actions (self);
  return flow;
}

guint64
gst_cltts_output_to_samples (const GstClttsOutput *self, GstClockTime duration)
{
  return gst_util_uint64_scale_round (
      duration, gst_cltts_timeline_get_rate (self->timeline), GST_SECOND);
}

GstFlowReturn
gst_cltts_output_drain_downstream (GstClttsOutput *self)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();
  GstFlowReturn flow = self->timeline ? gst_cltts_output_drain (self) : GST_FLOW_OK;

  if (flow == GST_FLOW_OK)
    gst_pad_peer_query (self->params.pad, query);
  return flow;
}

GstFlowReturn
gst_cltts_output_drain_with_silence (GstClttsOutput *self)
{
  g_autoptr (GstClttsConfig) config = gst_cltts_shared_dup_config (self->params.shared);
  guint64 silence = gst_cltts_output_to_samples (self, config->trailing_silence * GST_MSECOND);

  if (self->end > 0)
    gst_cltts_output_write (self, self->end + silence, NULL);
  return gst_cltts_output_drain (self);
}

void
gst_cltts_output_end_stream (GstClttsOutput *self)
{
  /* Without any buffer, wavenc leaves a header that claims 2 GB. */
  if (gst_cltts_timeline_to_time (self->timeline, get_position (self)) == 0) {
    GstBuffer *empty = gst_buffer_new ();

    GST_BUFFER_PTS (empty) = GST_BUFFER_DURATION (empty) = 0;
    gst_pad_push (self->params.pad, empty);
  }
}

static GstFlowReturn
catch_up (GstClttsOutput *self)
{
  GstClockTime start = gst_cltts_pacer_get_start (self->params.shared->pacer), missed;
  GstFlowReturn flow = GST_FLOW_OK;

  if (get_time (self) < start && is_idle (self))
    restart_timeline (self, start);
  if (self->params.time_was_reset)
    flow = gst_cltts_output_step (self, get_position (self));
  if (flow != GST_FLOW_OK || !is_idle (self))
    return flow;

  missed = gst_cltts_pacer_get_missed (self->params.shared->pacer);
  if (missed > get_time (self) + MAX_DEBT) {
    GST_INFO_OBJECT (self->params.pad, "skipping to %" GST_TIME_FORMAT, GST_TIME_ARGS (missed));
    restart_timeline (self, missed);
  }
  return gst_cltts_output_push_until (
      self, gst_cltts_timeline_to_position (self->timeline, missed));
}

GstFlowReturn
gst_cltts_output_prepare (GstClttsOutput *self, guint model_rate)
{
  GstFlowReturn flow = negotiate (self, model_rate);

  if (flow != GST_FLOW_OK || !self->is_live)
    return flow;
  return catch_up (self);
}
