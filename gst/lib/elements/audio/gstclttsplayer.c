/* The player is a state machine. Each call of the task runs the function of one state, which does
 * one piece of work or waits once:
 *
 *             ┌───────────── a cue that is too long to hold ────────────┐
 *             v                                                         │
 *   IDLE ─> GATHERING ─> BUFFERING ─> LEADING_IN ─> FITTING ─> SPEAKING ┴─> IDLE
 *    │       (cues)                                 (cues)
 *    ├─> DISCARDING, for speech before "start-offset"
 *    ├─> LOADING, which any state that reads audio may also pass through
 *    └─> ENDED, after EOS
 *
 * To wait means one of two things. Offline, the task blocks. Behind a live source, it pushes one
 * buffer of whatever is on the timeline, and runs the same state again. */
#include "gst/lib/elements/audio/gstclttsplayer.h"

#include "gst/lib/elements/audio/gstclttscue.h"
#include "gst/lib/elements/audio/gstclttsstage.h"
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/common/gstclttspipeline.h"

#define GST_CAT_DEFAULT gst_cltts_audio_debug

/* The audio that a live utterance needs before it plays. That doubles whenever speech runs dry,
 * so a model that is slower than real time soon speaks whole sentences, and does not stutter. */
#define MIN_RESERVE (200 * G_TIME_SPAN_MILLISECOND)
#define MAX_RESERVE (60 * G_TIME_SPAN_SECOND)
/* A cue is held in memory until it is placed. Past this, it goes in parts. */
#define MAX_CUE_SECONDS 300

#define NO_LIMIT G_MAXUINT64

typedef enum {
  STATE_IDLE,       /* waits for an item */
  STATE_LOADING,    /* waits for a model */
  STATE_GATHERING,  /* collects the utterances of a cue */
  STATE_BUFFERING,  /* reads until the speech can be placed */
  STATE_LEADING_IN, /* pushes what comes before the speech */
  STATE_FITTING,    /* finds how much room a cue has */
  STATE_SPEAKING,   /* writes the speech as it is made */
  STATE_DISCARDING, /* reads speech that is not to be heard */
  STATE_ENDED,      /* pushes nothing until a new stream starts */
} State;

/* The speech in hand, from GATHERING to SPEAKING. */
typedef struct {
  GstClttsSpeech *speech;
  GstClttsPlacement placement;
  gint64 queued_at;
  GstClockTime pause; /* before untimed speech */
  gboolean is_silence;
  gboolean has_run_dry; /* and waits for its reserve again */
  guint64 due;          /* where it should start, if it continues speech that still sounds; or 0 */

  GstClttsCue *cue; /* NULL for untimed speech */
} Job;

struct _GstClttsPlayer {
  GstClttsPlayerParams params;
  guint model_rate; /* 0 until the first model is open */
  gint64 loaded_at;
  /* Upstream is a demuxer or the like. It may be unable to go on until our audio does. */
  gboolean is_sparse, has_gaps;

  /* All below is since the last start. */
  State state;
  gboolean is_live; /* as it was when the state's function began */
  gint64 started_at;
  GstClttsOutput *output;
  GQueue items;         /* taken from the queue, and not yet played */
  GstEvent *early_tags; /* nullable; they came before there was a rate for the caps */
  GTimeSpan reserve;
  Job job;

  /* In LOADING. */
  ClttsEngine *engine;
  gdouble progress;
  State state_after_load;

  /* Of the epoch of the last speech. */
  GstClttsEpoch *epoch;
  gboolean has_spoken;
  GstClockTime last_cue_start, cues_end;
};

static void set_state (GstClttsPlayer *self, State state);

static GstElement *
get_element (const GstClttsPlayer *self)
{
  return self->params.shared->element;
}

static const GstClttsTimeline *
get_timeline (const GstClttsPlayer *self)
{
  return gst_cltts_output_get_timeline (self->output);
}

static guint64
get_position (const GstClttsPlayer *self)
{
  return gst_cltts_timeline_get_position (get_timeline (self));
}

static guint64
to_position (const GstClttsPlayer *self, GstClockTime time)
{
  return gst_cltts_timeline_to_position (get_timeline (self), time);
}

static GstFlowReturn
prepare_output (GstClttsPlayer *self)
{
  GstFlowReturn flow = gst_cltts_output_prepare (self->output, self->model_rate);

  if (flow == GST_FLOW_OK && self->early_tags)
    gst_pad_push_event (self->params.pad, g_steal_pointer (&self->early_tags));
  return flow;
}

/* How a live player waits. It pushes no speech past the position @limit. */
static GstFlowReturn
keep_playing (GstClttsPlayer *self, guint64 limit)
{
  /* Upstream may only just have turned out to be live. */
  GstFlowReturn flow = get_timeline (self) ? GST_FLOW_OK : prepare_output (self);

  if (flow != GST_FLOW_OK)
    return flow;
  return gst_cltts_output_step (self->output, limit);
}

/* Pushes what is on the timeline, and silence, up to the running time @time. A live output is
 * moved on by the clock alone. */
static GstFlowReturn
push_until_time (GstClttsPlayer *self, GstClockTime time)
{
  GstFlowReturn flow = prepare_output (self);

  while (flow == GST_FLOW_OK && !self->is_live && get_position (self) < to_position (self, time))
    flow = gst_cltts_output_step (self->output, to_position (self, time));
  return flow;
}

/* Offline, nothing else would push what was written. */
static GstFlowReturn
drain_if_offline (GstClttsPlayer *self)
{
  return self->is_live ? GST_FLOW_OK : gst_cltts_output_drain (self->output);
}

/* Takes one more item from the queue, or waits once. The end of @epoch (nullable) ends the wait. */
static GstFlowReturn
fetch_item (GstClttsPlayer *self, GstClttsEpoch *epoch)
{
  gboolean may_block = !self->is_live || self->state == STATE_ENDED;
  GstClttsItem *item;
  gboolean is_running = gst_cltts_queue_pop (self->params.shared->queue, may_block, epoch, &item);

  if (item)
    g_queue_push_tail (&self->items, item);
  if (!is_running)
    return GST_FLOW_FLUSHING;
  return item || may_block ? GST_FLOW_OK : keep_playing (self, NO_LIMIT);
}

static void
end_job (GstClttsPlayer *self)
{
  g_clear_pointer (&self->job.speech, gst_cltts_speech_free);
  g_clear_pointer (&self->job.cue, gst_cltts_cue_free);
  self->job = (Job){ 0 };
  set_state (self, STATE_IDLE);
}

/* The speech in hand was interrupted. */
static GstFlowReturn
abandon_job (GstClttsPlayer *self)
{
  GST_DEBUG_OBJECT (get_element (self), "dropping the speech in hand");
  if (self->job.cue)
    self->cues_end = 0;
  end_job (self);
  return gst_cltts_output_drain (self->output);
}

static GstFlowReturn
fail (GstClttsPlayer *self, const GError *error)
{
  GTimeSpan grace = gst_cltts_get_launch_grace ();

  /* All that came before the error is heard. */
  if (get_timeline (self))
    gst_cltts_output_drain (self->output);
  if (grace > 0) {
    GST_DEBUG_OBJECT (get_element (self), "giving gst-launch time to start its main loop");
    gst_cltts_queue_sleep (self->params.shared->queue, self->started_at + grace);
  }
  if (!gst_cltts_queue_sleep (self->params.shared->queue, 0))
    return GST_FLOW_FLUSHING;
  gst_cltts_post_error (get_element (self), GST_MESSAGE_ERROR, error);
  return GST_FLOW_ERROR;
}

/* LOADING */

/* @engine: (nullable). Returns: whether it has to be waited for, which then comes next */
static gboolean
begin_load (GstClttsPlayer *self, ClttsEngine *engine)
{
  if (!engine)
    return FALSE;
  if (cltts_engine_is_loaded (engine)) {
    gst_cltts_shared_report_fallback (self->params.shared, engine);
    return FALSE;
  }
  self->engine = cltts_engine_ref (engine);
  self->progress = 0;
  self->state_after_load = self->state;
  set_state (self, STATE_LOADING);
  gst_cltts_post_progress (get_element (self), GST_PROGRESS_TYPE_START, 0);
  return TRUE;
}

static void
end_load (GstClttsPlayer *self, GstProgressType outcome)
{
  gst_cltts_shared_report_fallback (self->params.shared, self->engine);
  g_clear_pointer (&self->engine, cltts_engine_release);
  self->loaded_at = g_get_monotonic_time ();
  set_state (self, self->state_after_load);
  gst_cltts_post_progress (get_element (self), outcome, self->progress);
}

static GstFlowReturn
run_loading (GstClttsPlayer *self)
{
  g_autoptr (GCancellable) stopped = gst_cltts_queue_get_cancellable (self->params.shared->queue);
  g_autoptr (GError) error = NULL;

  if (self->is_live && !cltts_engine_has_news (self->engine, self->progress))
    return keep_playing (self, NO_LIMIT);
  cltts_engine_wait (self->engine, &self->progress, stopped, &error);
  if (g_cancellable_is_cancelled (stopped))
    return GST_FLOW_FLUSHING;
  if (error || self->progress >= 1)
    end_load (self, error ? GST_PROGRESS_TYPE_ERROR : GST_PROGRESS_TYPE_COMPLETE);
  else
    gst_cltts_post_progress (get_element (self), GST_PROGRESS_TYPE_CONTINUE, self->progress);
  return error ? fail (self, error) : GST_FLOW_OK;
}

/* Reads a piece of the open utterance, or waits once. A live player reads only once @ahead of
 * audio is there, and meanwhile pushes no speech past the position @limit. */
static GstFlowReturn
read_audio (GstClttsPlayer *self, GTimeSpan ahead, guint64 limit)
{
  ClttsUtterance *utterance = gst_cltts_speech_get_open (self->job.speech);
  g_autoptr (GError) error = NULL;

  if (begin_load (self, utterance->engine))
    return GST_FLOW_OK;
  if (self->is_live &&
      !cltts_utterance_is_ready (utterance, self->job.has_run_dry ? self->reserve : ahead)) {
    if (!self->job.has_run_dry && get_position (self) >= limit) {
      self->job.has_run_dry = TRUE;
      self->reserve = MIN (2 * self->reserve, MAX_RESERVE);
      GST_INFO_OBJECT (get_element (self),
          "speech has run dry, and now waits for %" G_GINT64_FORMAT " ms of it",
          self->reserve / G_TIME_SPAN_MILLISECOND);
    }
    if (self->job.has_run_dry ||
        (self->state == STATE_BUFFERING && self->job.due && get_position (self) > self->job.due))
      gst_cltts_output_report_dry (self->output);
    return keep_playing (self, limit);
  }

  self->job.has_run_dry = FALSE;
  if (gst_cltts_speech_read (self->job.speech, &error))
    return GST_FLOW_OK;
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return abandon_job (self);
  return fail (self, error);
}

/* GATHERING */

static void
new_speech (GstClttsPlayer *self, guint64 id)
{
  g_clear_pointer (&self->job.speech, gst_cltts_speech_free);
  self->job.speech = gst_cltts_speech_new (
      get_element (self), gst_cltts_timeline_get_rate (get_timeline (self)), id);
}

/* Whether the live cue in hand could only start later than "max-lateness" allows. */
static gboolean
is_too_late (const GstClttsPlayer *self)
{
  GstClttsCue *cue = self->job.cue;
  gint limit = cue && self->is_live && !cue->is_continued ? cue->item->config->max_lateness : -1;

  return limit >= 0 &&
      gst_cltts_cue_choose_start (cue, self->output, FALSE) >
      to_position (self, cue->item->start + limit * GST_MSECOND);
}

/* Drops the cue in hand, which also ends the work on its speech. */
static GstFlowReturn
drop_late_cue (GstClttsPlayer *self)
{
  Job *job = &self->job;
  g_autoptr (GstClttsItem) next = NULL;

  if (!job->cue->is_last_part) {
    next = g_queue_pop_head (&self->items);
    if (!next)
      return fetch_item (self, self->epoch);
    job->cue->is_last_part = next->kind == GST_CLTTS_ITEM_END || next->kind == GST_CLTTS_ITEM_ERROR;
    if (next->kind == GST_CLTTS_ITEM_ERROR)
      g_queue_push_head (&self->items, g_steal_pointer (&next));
    return GST_FLOW_OK;
  }
  gst_cltts_warn_setting (get_element (self), "max-lateness",
      "The cue at %" GST_TIME_FORMAT " would start too late, and is not spoken. Raise the latency, "
      "or choose a faster model.",
      GST_TIME_ARGS (job->cue->item->start));
  end_job (self);
  return GST_FLOW_OK;
}

/* The last utterance stays open, so that a cue can start before all of it is made. */
static GstFlowReturn
run_gathering (GstClttsPlayer *self)
{
  Job *job = &self->job;
  const GstClttsItem *next = g_queue_peek_head (&self->items);

  if (is_too_late (self))
    return drop_late_cue (self);
  if (!next)
    return fetch_item (self, self->epoch);
  job->cue->is_last_part = next->kind == GST_CLTTS_ITEM_END || next->kind == GST_CLTTS_ITEM_ERROR;
  if (next->kind == GST_CLTTS_ITEM_END)
    gst_cltts_item_free (g_queue_pop_head (&self->items));
  if (!job->cue->is_last_part && gst_cltts_speech_get_open (job->speech))
    return read_audio (self, 0, NO_LIMIT);

  if (job->cue->is_last_part ||
      gst_cltts_speech_get_length (job->speech) >
          gst_cltts_output_to_samples (self->output, MAX_CUE_SECONDS * GST_SECOND))
    set_state (self, STATE_BUFFERING);
  else
    gst_cltts_speech_add (job->speech, g_queue_pop_head (&self->items));
  return GST_FLOW_OK;
}

/* BUFFERING */

static gboolean
may_be_mixed (const Job *job)
{
  return job->cue && gst_cltts_cue_may_be_mixed (job->cue);
}

static gboolean
is_out_of_order (const GstClttsPlayer *self)
{
  return self->job.cue->item->start < self->last_cue_start;
}

static guint64
choose_untimed_start (const GstClttsPlayer *self)
{
  return MAX (gst_cltts_output_get_end (self->output) +
          gst_cltts_output_to_samples (self->output, self->job.pause),
      get_position (self));
}

static GstFlowReturn
run_buffering (GstClttsPlayer *self)
{
  Job *job = &self->job;

  if (is_too_late (self))
    return drop_late_cue (self);
  if (!gst_cltts_speech_can_be_placed (job->speech))
    return read_audio (self, job->cue ? 0 : self->reserve, NO_LIMIT);
  if (job->cue && gst_cltts_cue_needs_length (job->cue) &&
      !gst_cltts_speech_knows_length (job->speech))
    return read_audio (self, 0, NO_LIMIT);

  /* An utterance that has failed before its first sample takes no pause either. */
  if (!job->cue && !job->is_silence && gst_cltts_speech_get_length (job->speech) == 0) {
    end_job (self);
    return GST_FLOW_OK;
  }
  if (!job->is_silence)
    gst_cltts_output_set_busy (self->output, MAX (job->queued_at, self->loaded_at));
  job->placement = (GstClttsPlacement){
    .start = job->cue ? gst_cltts_cue_choose_start (job->cue, self->output, is_out_of_order (self))
                      : choose_untimed_start (self),
    .compression = 1,
    .max_length = NO_LIMIT,
    .input_start = job->cue ? job->cue->item->start : GST_CLOCK_TIME_NONE,
    .input_duration = job->cue ? job->cue->item->end - job->cue->item->start : GST_CLOCK_TIME_NONE,
  };
  set_state (self, STATE_LEADING_IN);
  return GST_FLOW_OK;
}

/* LEADING_IN and FITTING */

static void
place_speech (GstClttsPlayer *self)
{
  Job *job = &self->job;

  gst_cltts_speech_place (job->speech, &job->placement, self->output);
  GST_DEBUG_OBJECT (get_element (self), "\"%s\" starts at %" GST_TIME_FORMAT,
      gst_cltts_speech_get_content (job->speech),
      GST_TIME_ARGS (gst_cltts_timeline_to_time (get_timeline (self), job->placement.start)));
  self->has_spoken |= *gst_cltts_speech_get_content (job->speech) != '\0';
  set_state (self, STATE_SPEAKING);
}

static GstFlowReturn
run_leading_in (GstClttsPlayer *self)
{
  if (get_position (self) < self->job.placement.start)
    return gst_cltts_output_push_until (self->output, self->job.placement.start);
  if (self->job.cue)
    set_state (self, STATE_FITTING);
  else
    place_speech (self);
  return GST_FLOW_OK;
}

/* To wait for a later cue could mean to wait for ever if upstream needs our audio to go on, and to
 * wait only a while would make the result depend on the machine's speed. */
static gboolean
upstream_may_need_audio (const GstClttsPlayer *self)
{
  return self->is_sparse || self->has_gaps;
}

/* A change of speaker or of segment may stand between two cues. */
static gboolean
may_look_past (const GstClttsItem *item)
{
  GstEventType type = item->event ? GST_EVENT_TYPE (item->event) : GST_EVENT_UNKNOWN;

  return type == GST_EVENT_SEGMENT || type == GST_EVENT_TAG || type == GST_EVENT_CUSTOM_DOWNSTREAM;
}

static GstFlowReturn
run_fitting (GstClttsPlayer *self)
{
  Job *job = &self->job;
  guint64 start = job->placement.start, length = gst_cltts_speech_get_length (job->speech);
  guint64 end = to_position (self, gst_cltts_cue_get_deadline (job->cue));
  gboolean is_too_long = start + length > end;

  /* The free time before the next cue is better than compression. */
  if (is_too_long && gst_cltts_cue_may_use_free_time (job->cue) && !self->is_live &&
      !upstream_may_need_audio (self)) {
    const GstClttsItem *last = g_queue_peek_tail (&self->items);

    if (!last || may_look_past (last))
      return fetch_item (self, self->epoch);
    if (last->kind == GST_CLTTS_ITEM_CUE)
      end = MAX (end, to_position (self, last->start));
  }
  gst_cltts_cue_fit (job->cue, get_element (self), length, end - MIN (end, start), &job->placement);
  gst_cltts_cue_follow_parts (job->cue, job->speech, get_timeline (self), end, &job->placement);
  place_speech (self);
  return GST_FLOW_OK;
}

/* SPEAKING */

static const gchar *
advise_on_late_cue (const GstClttsPlayer *self)
{
  if (self->is_live)
    return NULL;
  if (upstream_may_need_audio (self) && !is_out_of_order (self))
    return "Behind a demuxer, a cue cannot start inside another. Read the subtitles from a file.";
  return "Put the cues in the order of their times.";
}

/* All of the speech is on the timeline. */
static GstFlowReturn
finish_speech (GstClttsPlayer *self)
{
  Job *job = &self->job;
  gboolean is_cue = job->cue != NULL;
  GstFlowReturn flow = may_be_mixed (job) ? GST_FLOW_OK : drain_if_offline (self);

  if (flow != GST_FLOW_OK)
    return flow;
  if (gst_cltts_epoch_is_cancelled (self->epoch))
    return abandon_job (self);
  if (is_cue)
    gst_cltts_cue_warn_of_losses (
        job->cue, get_element (self), job->speech, advise_on_late_cue (self));
  if (is_cue && !job->cue->is_last_part) {
    job->cue->is_continued = TRUE;
    new_speech (self, job->cue->item->id);
    set_state (self, STATE_GATHERING);
    return GST_FLOW_OK;
  }

  if (is_cue) {
    self->last_cue_start = job->cue->item->start;
    self->cues_end = MAX (self->cues_end, job->cue->item->end);
  }
  end_job (self);
  /* A demuxer sends no GAP before the last cue's end, and may never get there unless we do. */
  if (is_cue && upstream_may_need_audio (self))
    return push_until_time (self, self->cues_end);
  return GST_FLOW_OK;
}

static GstFlowReturn
run_speaking (GstClttsPlayer *self)
{
  guint64 end = gst_cltts_speech_write (self->job.speech, self->output);
  /* The last samples stay back, since an interruption needs something to fade out. */
  guint64 limit = end - MIN (end, gst_cltts_output_to_samples (self->output, GST_CLTTS_FADE));
  GstFlowReturn flow = GST_FLOW_OK;

  if (!gst_cltts_speech_get_open (self->job.speech))
    return finish_speech (self);
  if (!self->is_live && !may_be_mixed (&self->job))
    flow = gst_cltts_output_push_until (self->output, limit);
  if (flow != GST_FLOW_OK)
    return flow;
  return read_audio (self, 0, limit);
}

/* DISCARDING */

static GstFlowReturn
run_discarding (GstClttsPlayer *self)
{
  if (gst_cltts_speech_can_be_placed (self->job.speech))
    gst_cltts_speech_discard (self->job.speech);
  if (gst_cltts_speech_get_open (self->job.speech))
    return read_audio (self, 0, NO_LIMIT);
  end_job (self);
  return GST_FLOW_OK;
}

/* IDLE and ENDED */

/* Readies the output for @item, which is speech or belongs to some. */
static GstFlowReturn
begin_item (GstClttsPlayer *self, const GstClttsItem *item)
{
  GstFlowReturn flow = prepare_output (self);

  if (flow != GST_FLOW_OK)
    return flow;
  if (item->epoch != self->epoch) {
    gst_cltts_epoch_replace (&self->epoch, item->epoch);
    self->has_spoken = FALSE;
    self->last_cue_start = self->cues_end = 0;
  }
  gst_cltts_output_set_epoch (self->output, item->epoch);
  return GST_FLOW_OK;
}

/* @item: (transfer full): a cue, or speech or silence that is no part of one */
static void
start_job (GstClttsPlayer *self, GstClttsItem *item)
{
  g_autoptr (GstClttsConfig) config = gst_cltts_shared_dup_config (self->params.shared);
  Job *job = &self->job;

  job->queued_at = item->queued_at;
  new_speech (self, item->id);
  if (item->kind == GST_CLTTS_ITEM_CUE) {
    job->cue = gst_cltts_cue_new (item);
    set_state (self, STATE_GATHERING);
    return;
  }
  job->is_silence = item->kind == GST_CLTTS_ITEM_SILENCE;
  if (!job->is_silence && self->has_spoken)
    job->pause = item->pause;
  if (self->has_spoken && gst_cltts_output_get_end (self->output) > get_position (self))
    job->due = choose_untimed_start (self);
  if (gst_cltts_output_get_end (self->output) == 0 && config->start_offset == 0)
    job->pause = config->leading_silence * GST_MSECOND;
  set_state (self, item->is_muted ? STATE_DISCARDING : STATE_BUFFERING);
  gst_cltts_speech_add (job->speech, item);
}

/* @message: (transfer full) */
static GstFlowReturn
post_after_speech (GstClttsPlayer *self, GstStructure *message)
{
  gst_cltts_output_schedule (self->output,
      &(GstClttsAction){
          .position = MAX (gst_cltts_output_get_end (self->output), get_position (self)),
          .message = message,
      });
  return drain_if_offline (self);
}

static void
finish_stream (GstClttsPlayer *self)
{
  gst_cltts_output_end_stream (self->output);
  gst_cltts_post (get_element (self), gst_cltts_shared_dup_stats (self->params.shared));
  set_state (self, STATE_ENDED);
}

static GstFlowReturn
play_event (GstClttsPlayer *self, const GstClttsItem *item)
{
  GstFlowReturn flow = GST_FLOW_OK;
  GstStreamFlags flags;

  GST_DEBUG_OBJECT (self->params.pad, "reached %" GST_PTR_FORMAT, item->event);
  if (GST_EVENT_TYPE (item->event) == GST_EVENT_TAG && !self->model_rate) {
    gst_event_replace (&self->early_tags, item->event);
    return GST_FLOW_OK;
  }
  switch (GST_EVENT_TYPE (item->event)) {
    case GST_EVENT_STREAM_START:
      gst_event_parse_stream_flags (item->event, &flags);
      self->is_sparse = (flags & GST_STREAM_FLAG_SPARSE) != 0;
      gst_cltts_output_start_stream (self->output, item->event);
      return GST_FLOW_OK;
    case GST_EVENT_SEGMENT:
      if (get_timeline (self))
        flow = push_until_time (self, item->end);
      gst_cltts_output_set_segment (self->output, item->event);
      return flow;
    case GST_EVENT_GAP:
      self->has_gaps = TRUE;
      return push_until_time (self, item->end);
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      flow = push_until_time (self, self->cues_end);
      if (flow == GST_FLOW_OK)
        flow = gst_cltts_output_drain_with_silence (self->output);
      if (flow == GST_FLOW_OK && GST_EVENT_TYPE (item->event) == GST_EVENT_EOS)
        finish_stream (self);
      break;
    default:
      /* An event goes on after the speech before it, but a cue must stay open to be mixed with. */
      flow = prepare_output (self);
      if (flow == GST_FLOW_OK && self->cues_end == 0)
        flow = gst_cltts_output_drain (self->output);
  }
  if (flow == GST_FLOW_OK)
    gst_pad_push_event (self->params.pad, gst_event_ref (item->event));
  return flow;
}

static GstFlowReturn
answer_drain (GstClttsPlayer *self, GstClttsItem *item)
{
  GstFlowReturn flow = gst_cltts_output_drain_downstream (self->output);

  if (flow == GST_FLOW_OK) {
    gst_promise_reply (item->drained, NULL);
    g_clear_pointer (&item->drained, gst_promise_unref);
  }
  return flow;
}

static GstFlowReturn
play_item (GstClttsPlayer *self)
{
  g_autoptr (GstClttsItem) item = g_queue_pop_head (&self->items);
  GstFlowReturn flow;

  switch (item->kind) {
    case GST_CLTTS_ITEM_MODEL:
      if (!self->model_rate)
        self->model_rate = item->sample_rate;
      begin_load (self, item->engine);
      return GST_FLOW_OK;
    case GST_CLTTS_ITEM_EVENT:
      return play_event (self, item);
    case GST_CLTTS_ITEM_DRAIN:
      return answer_drain (self, item);
    case GST_CLTTS_ITEM_ERROR:
      return fail (self, item->error);
    default:
      break;
  }

  if (gst_cltts_epoch_is_cancelled (item->epoch))
    return GST_FLOW_OK;
  flow = begin_item (self, item);
  if (flow != GST_FLOW_OK)
    return flow;
  if (item->kind == GST_CLTTS_ITEM_END)
    return post_after_speech (
        self, gst_structure_new ("cltts-finished", "id", G_TYPE_UINT64, item->id, NULL));
  if (item->kind == GST_CLTTS_ITEM_NOTICE)
    return post_after_speech (self, g_steal_pointer (&item->notice));
  start_job (self, g_steal_pointer (&item));
  return GST_FLOW_OK;
}

static GstFlowReturn
run_idle (GstClttsPlayer *self)
{
  GstFlowReturn flow = GST_FLOW_OK;

  if (self->items.length > 0)
    return play_item (self);
  if (self->is_live)
    flow = prepare_output (self);
  if (flow != GST_FLOW_OK)
    return flow;
  return fetch_item (self, NULL);
}

static GstFlowReturn
run_ended (GstClttsPlayer *self)
{
  const GstClttsItem *next = g_queue_peek_head (&self->items);

  if (!next)
    return fetch_item (self, NULL);
  /* A drain has nothing left to wait for, and starts no stream. */
  if (next->kind != GST_CLTTS_ITEM_DRAIN)
    set_state (self, STATE_IDLE);
  return play_item (self);
}

/* The task */

static const struct {
  const gchar *name;
  GstFlowReturn (*run) (GstClttsPlayer *self);
} states[] = {
  [STATE_IDLE] = { .name = "idle", .run = run_idle },
  [STATE_LOADING] = { .name = "loading", .run = run_loading },
  [STATE_GATHERING] = { .name = "gathering", .run = run_gathering },
  [STATE_BUFFERING] = { .name = "buffering", .run = run_buffering },
  [STATE_LEADING_IN] = { .name = "leading in", .run = run_leading_in },
  [STATE_FITTING] = { .name = "fitting", .run = run_fitting },
  [STATE_SPEAKING] = { .name = "speaking", .run = run_speaking },
  [STATE_DISCARDING] = { .name = "discarding", .run = run_discarding },
  [STATE_ENDED] = { .name = "ended", .run = run_ended },
};

static void
set_state (GstClttsPlayer *self, State state)
{
  GST_LOG_OBJECT (get_element (self), "%s -> %s", states[self->state].name, states[state].name);
  self->state = state;
}

static void
drop_work (GstClttsPlayer *self)
{
  if (self->state == STATE_LOADING)
    end_load (self, GST_PROGRESS_TYPE_CANCELED);
  end_job (self);
  g_queue_clear_full (&self->items, (GDestroyNotify) gst_cltts_item_free);
  gst_clear_event (&self->early_tags);
  gst_cltts_epoch_replace (&self->epoch, NULL);
}

static void
pause_task (GstClttsPlayer *self, GstFlowReturn flow)
{
  GstElement *element = get_element (self);

  GST_DEBUG_OBJECT (
      element, "pausing the task while %s: %s", states[self->state].name, gst_flow_get_name (flow));
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (element, flow);
  if (flow == GST_FLOW_EOS)
    gst_cltts_post (element, gst_cltts_shared_dup_stats (self->params.shared));
  /* A recording of what was spoken so far stays whole. */
  if (flow != GST_FLOW_FLUSHING && get_timeline (self))
    gst_pad_push_event (self->params.pad, gst_event_new_eos ());
  self->params.on_stop (flow, self->params.user_data);
  drop_work (self);
  gst_pad_pause_task (self->params.pad);
}

static void
player_task (gpointer data)
{
  GstClttsPlayer *self = data;
  GstFlowReturn flow;

  /* Until a model is open, there is no rate to make silence at. */
  self->is_live = self->model_rate && gst_cltts_pacer_is_live (self->params.shared->pacer);
  gst_cltts_output_set_live (self->output, self->is_live);

  if (self->job.speech && self->state != STATE_LOADING &&
      gst_cltts_epoch_is_cancelled (self->epoch))
    flow = abandon_job (self);
  else
    flow = states[self->state].run (self);
  if (flow != GST_FLOW_OK)
    pause_task (self, flow);
}

GstClttsPlayer *
gst_cltts_player_new (const GstClttsPlayerParams *params)
{
  GstClttsPlayer *self;

  g_return_val_if_fail (params->shared && GST_IS_PAD (params->pad) && params->on_stop, NULL);

  self = g_new0 (GstClttsPlayer, 1);
  self->params = *params;
  return self;
}

void
gst_cltts_player_free (GstClttsPlayer *self)
{
  drop_work (self);
  g_clear_pointer (&self->output, gst_cltts_output_free);
  g_free (self);
}

gboolean
gst_cltts_player_start (GstClttsPlayer *self, GstEvent *flush_stop)
{
  GstClttsOutputParams params = {
    .shared = self->params.shared,
    .pad = self->params.pad,
    .seqnum = flush_stop ? gst_event_get_seqnum (flush_stop) : gst_util_seqnum_next (),
  };

  if (flush_stop)
    gst_event_parse_flush_stop (flush_stop, &params.time_was_reset);
  if (flush_stop && !params.time_was_reset && get_timeline (self))
    params.origin = gst_cltts_timeline_to_time (get_timeline (self), get_position (self));

  /* The task may have been paused between two of its calls, with its work still in hand. */
  drop_work (self);
  g_clear_pointer (&self->output, gst_cltts_output_free);
  self->output = gst_cltts_output_new (&params);
  self->started_at = g_get_monotonic_time ();
  self->reserve = MIN_RESERVE;
  self->last_cue_start = self->cues_end = 0;
  return gst_pad_start_task (self->params.pad, player_task, self, NULL);
}
