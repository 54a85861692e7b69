#include "gst/server/core/admission.h"

#include "gst/lib/hold-private.h"
#include "gst/lib/session-private.h"
#include "gst/server/core/synthesis-private.h"

/* Room comes with time and with each step of a device, so a waiting synthesis asks again. */
#define RETRY_MS 10
/* In the choice of a device, each request counts as this much load besides what the engine knows
 * of. A stream that waits for text counts too, since it will speak again on the same device. */
#define SPEAKING_LOAD 0.02
#define IDLE_LOAD 0.005
#define NO_ROOM_LOAD 1000
/* Past this load, a newcomer's first audio waits for a reserve. */
#define BUSY_LOAD 0.25

/* Limits */

gboolean
cltts_admission_is_idle (const ClttsSynthesis *synthesis)
{
  return synthesis->takes_text && synthesis->stage == CLTTS_RUNNING &&
      synthesis->spoken_offset >= synthesis->record->characters;
}

typedef struct {
  guint at_stage[CLTTS_STOPPING + 1]; /* without the idle syntheses */
  guint idle[CLTTS_N_PROTOCOLS];      /* these have a limit of their own */
} Census;

static Census
count_syntheses (const ClttsServer *server)
{
  Census census = { 0 };

  for (GList *link = server->syntheses.head; link; link = link->next) {
    const ClttsSynthesis *synthesis = link->data;

    if (cltts_admission_is_idle (synthesis))
      census.idle[synthesis->record->protocol]++;
    else
      census.at_stage[synthesis->stage]++;
  }
  return census;
}

gboolean
cltts_admission_has_place (const ClttsServer *server)
{
  Census census = count_syntheses (server);

  return census.at_stage[CLTTS_WAITING] + census.at_stage[CLTTS_RUNNING] <
      (guint) server->max_requests;
}

gboolean
cltts_admission_check_limits (
    const ClttsServer *server, gboolean is_streamed, ClttsProtocol protocol, GError **error)
{
  guint limit = server->max_requests;

  if (!cltts_admission_has_place (server))
    return cltts_refuse (error, CLTTS_STATUS_BUSY,
        "The server has %u requests under way, which is its limit. Try again shortly.", limit);
  if (is_streamed && count_syntheses (server).idle[protocol] >= limit)
    return cltts_refuse (error, CLTTS_STATUS_BUSY,
        "The server has %u streams that wait for text, which is its limit. End some.", limit);
  return TRUE;
}

/* Devices */

static gint
get_device_index (ClttsEngine *engine)
{
  return (gint) cltts_engine_get_device (engine)->info.index;
}

typedef struct {
  const ClttsServer *server;
  gboolean needs_room;
  ClttsRoom room;
} Need;

static gboolean
meets_need (ClttsEngine *engine, const Need *need)
{
  return !need->needs_room || cltts_engine_has_room (engine, need->room);
}

static gdouble
measure_load (ClttsEngine *engine, gconstpointer data)
{
  const Need *need = data;
  gdouble load = cltts_engine_get_load (engine) + (meets_need (engine, need) ? 0 : NO_ROOM_LOAD);
  gint device = get_device_index (engine);

  for (GList *link = need->server->syntheses.head; link; link = link->next) {
    const ClttsSynthesis *synthesis = link->data;

    if (synthesis->stage == CLTTS_RUNNING && synthesis->record->device == device)
      load += cltts_admission_is_idle (synthesis) ? IDLE_LOAD : SPEAKING_LOAD;
  }
  return load;
}

static gboolean
has_room_for (ClttsServer *server, ClttsCatalogueModel *model)
{
  const Need need = { server, TRUE, CLTTS_ROOM_BY_LOAD };
  GstClttsModelHold *hold = cltts_models_choose (server->models, model, measure_load, &need);

  return hold && meets_need (gst_cltts_model_hold_get_engine (hold), &need);
}

gboolean
cltts_admission_has_room (ClttsServer *server)
{
  return has_room_for (server, server->models->catalogue->models->pdata[0]) ||
      (server->fallback.model && has_room_for (server, server->fallback.model));
}

gdouble
cltts_admission_get_load (const ClttsServer *server, guint index)
{
  ClttsEngine *engine = cltts_models_find_engine (server->models, index);

  return engine ? cltts_engine_get_load (engine) : 0;
}

/* Waiting */

/* An agent who is interrupted closes its turn and begins another, and must not wait for the speech
 * that it has abandoned. A caller with several live turns at once is no such agent.
 * Returns: whether @self has taken the place of such a turn, which is then made in the time left */
static gboolean
displace_old_turn (const ClttsSynthesis *self)
{
  ClttsSynthesis *old = NULL;

  for (GList *link = self->server->syntheses.head; link->data != self; link = link->next) {
    ClttsSynthesis *other = link->data;

    if (other->caller != self->caller || !other->is_live || other->stage != CLTTS_RUNNING)
      continue;
    if (old)
      return FALSE;
    old = other;
  }
  if (!self->caller || !old || old->takes_text)
    return FALSE;
  old->is_live = FALSE;
  cltts_stream_set_offline (old->stream);
  return TRUE;
}

/* Returns: FALSE if no device has room for @self */
static gboolean
start (ClttsSynthesis *self)
{
  const Need need = { self->server, self->is_live,
    self->record->is_fallback ? CLTTS_ROOM_FALLBACK : CLTTS_ROOM_NOW };
  GstClttsModelHold *hold =
      cltts_models_choose (self->server->models, self->choice.model, measure_load, &need);
  ClttsEngine *engine = hold ? gst_cltts_model_hold_get_engine (hold) : NULL;

  /* If the model could not be loaded, the session is left to try the files, and to report their
   * fault. */
  if (engine) {
    if (!meets_need (engine, &need))
      return FALSE;
    gst_cltts_model_hold_lend (hold, self->session);
    self->record->device = get_device_index (engine);
  }
  if (engine && self->is_live) {
    self->gathers_reserve = self->waits_since || cltts_engine_get_load (engine) > BUSY_LOAD;
    cltts_engine_add_listener (engine, self->stream);
  } else {
    cltts_stream_set_offline (self->stream);
  }
  self->record->speech_start = g_get_monotonic_time ();
  self->stage = CLTTS_RUNNING;
  gst_cltts_session_start (self->session);
  return TRUE;
}

/* Returns: FALSE unless the fallback voice can speak in the place of the chosen one */
static gboolean
fall_back (ClttsSynthesis *self)
{
  ClttsModels *models = self->server->models;
  const ClttsChoice *fallback = &self->server->fallback;

  if (!fallback->model || fallback->model == self->choice.model || !self->has_one_voice ||
      !cltts_choice_shares_language (&self->choice, fallback))
    return FALSE;
  cltts_models_use (models, fallback->model);
  cltts_models_unuse (models, self->choice.model);
  cltts_choice_clear (&self->choice);
  cltts_choice_copy (&self->choice, fallback);
  g_object_set (gst_cltts_session_get_element (self->session), "model", fallback->model->source,
      "voice-id", fallback->voice, "language-code", NULL, "reference", NULL, "reference-text", NULL,
      "style", NULL, "lora", NULL, NULL);
  cltts_record_set_voice (self->record, fallback->model->name, fallback->voice);
  self->record->is_fallback = TRUE;
  return TRUE;
}

/* Returns: whether @self goes on waiting for room */
static gboolean
start_or_wait (ClttsSynthesis *self)
{
  ClttsServer *server = self->server;
  gint64 now = g_get_monotonic_time ();

  if (start (self) || (displace_old_turn (self) && start (self)))
    return FALSE;
  if (!self->waits_since) {
    self->waits_since = now;
    server->metrics.waits++;
  }
  if ((gdouble) (now - self->waits_since) < server->max_wait * G_TIME_SPAN_SECOND)
    return TRUE;
  if (fall_back (self)) {
    self->waits_since = now;
    return TRUE;
  }
  server->metrics.refusals++;
  cltts_refuse (&self->refusal, CLTTS_STATUS_BUSY,
      "The server has all the listeners that it can keep up with. Try again shortly.");
  gst_cltts_session_wake (self->session);
  return FALSE;
}

static void
retry (gpointer data)
{
  ((ClttsServer *) data)->retry_timer = 0;
  cltts_admission_start_waiting (data);
}

void
cltts_admission_start_waiting (gpointer data)
{
  ClttsServer *server = data;
  Census census = count_syntheses (server);
  gint n_pipelines = (gint) (census.at_stage[CLTTS_RUNNING] + census.at_stage[CLTTS_STOPPING]);
  gboolean any_waits = FALSE;

  for (GList *link = server->syntheses.head; link; link = link->next) {
    ClttsSynthesis *synthesis = link->data;

    if (synthesis->stage != CLTTS_WAITING || synthesis->refusal ||
        cltts_models_is_loading (server->models, synthesis->choice.model) ||
        n_pipelines >= server->max_requests)
      continue;
    any_waits |= start_or_wait (synthesis);
    n_pipelines += synthesis->stage == CLTTS_RUNNING;
  }
  if (!any_waits)
    g_clear_handle_id (&server->retry_timer, g_source_remove);
  else if (!server->retry_timer)
    server->retry_timer = g_timeout_add_once (RETRY_MS, retry, server);
}
