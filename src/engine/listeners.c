#include "src/engine/listeners.h"

/* The slack that is never given away. It covers a step of other work, and errors of prediction. */
#define MARGIN (500 * G_TIME_SPAN_MILLISECOND)
/* Offline work leaves this much more slack, from which the next newcomer can start at once. */
#define HEADROOM (2 * G_TIME_SPAN_SECOND)
/* Newcomers start together only up to this load. Their first chunks are short, and the steps after
 * those must be short too. */
#define MAX_STARTING_LOAD 0.3
/* A turn keeps its place for this long without work, since more of its text may be on the way. */
#define LINGER (2 * G_TIME_SPAN_SECOND)
/* An element submits more requests than this ahead of its reader. A stream that holds as many
 * finished ones is waiting for its reader, and has probably not come to the end of its text. */
#define BACKLOG 8

/* Under cltts_schedule_lock: a reference to each listener of every device. */
static GQueue listeners;

/* What one sounding listener asks of the device. */
typedef struct {
  gint64 dry_at;     /* the key to sort by */
  GTimeSpan lead_in; /* by that time */
  gdouble cost;      /* from then on */
  gboolean is_surplus;
} Demand;

/* The listeners of one device. */
typedef struct {
  GPtrArray *streams; /* ClttsStream, in the order of their claims */
  GArray *demands;    /* Demand, the earliest first */
  gint64 now;
} Survey;

static void
survey_clear (Survey *self)
{
  g_ptr_array_unref (self->streams);
  g_array_unref (self->demands);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Survey, survey_clear)

/* Whether the device could work for the stream now. */
static gboolean
has_work (const ClttsStream *stream)
{
  const GList *head = cltts_stream_find_head (stream);

  return head && cltts_request_has_room (head->data);
}

static gboolean
is_in_turn (const ClttsStream *stream, gint64 now)
{
  gboolean lingers = now < stream->active_at + LINGER;

  if (stream->playback == CLTTS_PLAYBACK_OFFLINE)
    return FALSE;
  if (has_work (stream) || (lingers && !stream->heard))
    return TRUE;
  return stream->dry_at > now &&
      (lingers || stream->requests.length >= BACKLOG || cltts_stream_find_head (stream));
}

/* A listener who runs dry in any case counts as a full load, and no more. That keeps others of its
 * model out, and leaves room for a fallback. */
static gdouble
get_cost (const ClttsSpeed *speed, gdouble stretch)
{
  gdouble cost = cltts_speed_get_cost (speed) * (speed->forced_cost < 0 ? stretch : 1);

  return cost >= 1 ? CLTTS_FULL_LOAD : cost;
}

static gdouble
get_stream_cost (const ClttsStream *stream)
{
  return get_cost (stream->speed, stream->stretch);
}

/* Returns: the work that the stream's next two requests need before they give audio */
static GTimeSpan
predict_lead_in (const ClttsStream *stream)
{
  const GList *link = cltts_stream_find_head (stream);
  GTimeSpan sum = link ? 0 : cltts_speed_predict_lead_in (stream->speed, 0);

  for (guint i = 0; link && i < 2; i++, link = link->next) {
    const ClttsRequest *request = link->data;

    if (request->made == 0 && request->state != CLTTS_REQUEST_DONE)
      sum += MAX (cltts_speed_predict_lead_in (request->speed, request->params.max_duration) -
              request->lead_in,
          0);
  }
  return sum;
}

/* Those who sound come first, by age. Newcomers follow, by priority and then by age. */
static gint
stronger_claim_first (gconstpointer one, gconstpointer other, gpointer unused)
{
  const ClttsStream *a = one, *b = other;

  if (a->heard != b->heard)
    return b->heard - a->heard;
  if (!a->heard && a->priority != b->priority)
    return a->priority > b->priority ? -1 : 1;
  return (a->since > b->since) - (a->since < b->since);
}

static void
drop (GList *link)
{
  ClttsStream *stream = link->data;

  stream->speed = NULL;
  stream->is_surplus = FALSE;
  g_queue_delete_link (&listeners, link);
  cltts_stream_unref (stream);
}

/* Also ends the turns that are over. */
static Survey
take_survey (gconstpointer device, gint64 now)
{
  Survey self = { g_ptr_array_new (), g_array_new (FALSE, FALSE, sizeof (Demand)), now };
  gdouble load = 0;
  GList *next;

  g_queue_sort (&listeners, stronger_claim_first, NULL);
  for (GList *link = listeners.head; link; link = next) {
    ClttsStream *stream = link->data;
    const GList *head = cltts_stream_find_head (stream);

    next = link->next;
    /* A dialogue may move from one model to another. */
    if (head)
      stream->speed = ((ClttsRequest *) head->data)->speed;
    if (!is_in_turn (stream, now)) {
      drop (link);
    } else if (stream->speed->device == device) {
      const Demand demand = { stream->dry_at, predict_lead_in (stream), get_stream_cost (stream) };
      /* One who has a place keeps it up to a load of 1, since the measured cost wavers. */
      gboolean has_place =
          !stream->is_surplus && (stream->heard || stream->playback == CLTTS_PLAYBACK_LIVE);

      load += demand.cost;
      stream->is_surplus = self.streams->len > 0 && load > (has_place ? 1 : CLTTS_FULL_LOAD);
      g_ptr_array_add (self.streams, stream);
      if (!stream->heard || !has_work (stream) || cltts_speed_is_too_slow (stream->speed))
        continue;
      g_array_append_val (self.demands, demand);
      g_array_index (self.demands, Demand, self.demands->len - 1).is_surplus = stream->is_surplus;
    }
  }
  g_array_sort (self.demands, cltts_compare_times);
  return self;
}

/* The demand bound of earliest-deadline-first scheduling: by each listener's deadline, the device
 * must have done the lead-ins of all who are due by then, and have kept the earlier ones supplied.
 * @extra_cost: of newcomers, who are to be supplied from now on */
static GTimeSpan
find_slack (const Survey *self, gdouble extra_cost, gboolean counts_surplus)
{
  GTimeSpan slack = G_MAXINT64, work = 0;
  gdouble cost = extra_cost;
  gint64 time = self->now;

  for (guint i = 0; i < self->demands->len; i++) {
    const Demand *demand = &g_array_index (self->demands, Demand, i);

    if (demand->is_surplus && !counts_surplus)
      continue;
    work += demand->lead_in + (GTimeSpan) (cost * (gdouble) MAX (demand->dry_at - time, 0));
    slack = MIN (slack, demand->dry_at - self->now - work);
    cost += demand->cost;
    time = MAX (time, demand->dry_at);
  }
  return slack;
}

/* The newcomers who are to start together. */
typedef struct {
  guint count;
  gdouble cost;
  GTimeSpan lead_in;
} Starters;

/* Adds a newcomer to @self. Returns: whether all of them can start now */
static gboolean
starters_add (Starters *self, const Survey *survey, gdouble cost, GTimeSpan lead_in)
{
  self->cost += cost;
  self->lead_in += lead_in;
  return (++self->count == 1 || self->cost <= MAX_STARTING_LOAD) &&
      find_slack (survey, self->cost, TRUE) > MARGIN + self->lead_in;
}

static gdouble
sum_costs (const Survey *self)
{
  gdouble load = 0;

  for (guint i = 0; i < self->streams->len; i++)
    load += get_stream_cost (self->streams->pdata[i]);
  return load;
}

gboolean
cltts_listeners_have_room (
    const ClttsSpeed *speed, gdouble max_load, gboolean heeds_slack, gint64 now)
{
  g_auto (Survey) survey = take_survey (speed->device, now);
  Starters starters = { 0 };

  if (survey.streams->len > 0 && sum_costs (&survey) + get_cost (speed, 1) > max_load)
    return FALSE;
  if (!heeds_slack || speed->forced_cost >= 0)
    return TRUE;
  for (guint i = 0; i < survey.streams->len; i++) {
    const ClttsStream *stream = survey.streams->pdata[i];

    /* The first listener of a model has to show what the next one will cost. */
    if (!cltts_speed_is_known (stream->speed) && stream->speed == speed &&
        (!stream->heard || has_work (stream)))
      return FALSE;
    if (!stream->heard && !cltts_speed_is_too_slow (stream->speed))
      starters_add (&starters, &survey, get_stream_cost (stream), predict_lead_in (stream));
  }
  return starters_add (
      &starters, &survey, get_cost (speed, 1), cltts_speed_predict_lead_in (speed, 0));
}

gdouble
cltts_listeners_get_load (const ClttsSpeed *speed, gint64 now)
{
  g_auto (Survey) survey = take_survey (speed->device, now);

  return sum_costs (&survey);
}

void
cltts_listeners_add (ClttsStream *stream, ClttsSpeed *speed, gint64 now)
{
  if (speed->forced_cost == 0)
    return;
  if (!stream->speed)
    g_queue_push_tail (&listeners, cltts_stream_ref (stream));
  if (!stream->speed && !stream->heard)
    stream->since = now;
  stream->speed = speed;
  stream->active_at = now;
}

void
cltts_listeners_forget (const ClttsSpeed *speed)
{
  GList *next;

  for (GList *link = listeners.head; link; link = next) {
    next = link->next;
    if (((ClttsStream *) link->data)->speed == speed)
      drop (link);
  }
}

gboolean
cltts_listeners_defer (const ClttsSpeed *speed, gboolean offline_is_owed, gint64 now)
{
  g_auto (Survey) survey = take_survey (speed->device, now);
  GTimeSpan slack = find_slack (&survey, 0, FALSE);
  gboolean has_newcomer = FALSE, senior_has_work = FALSE;
  Starters starters = { 0 };

  for (guint i = 0; i < survey.streams->len; i++) {
    ClttsStream *stream = survey.streams->pdata[i];

    if (cltts_speed_is_too_slow (stream->speed)) {
      stream->is_deferred = slack <= MARGIN + stream->speed->last_step;
      continue;
    }
    if (!has_work (stream))
      continue;
    if (stream->heard)
      stream->is_deferred = stream->is_surplus && slack <= MARGIN;
    else if (stream->is_surplus)
      stream->is_deferred = senior_has_work;
    else
      stream->is_deferred =
          !starters_add (&starters, &survey, get_stream_cost (stream), predict_lead_in (stream));
    has_newcomer |= !stream->heard;
    senior_has_work = TRUE;
  }
  if (offline_is_owed)
    return slack <= MARGIN + speed->last_step;
  return has_newcomer || find_slack (&survey, 0, TRUE) <= MARGIN + HEADROOM + speed->last_step;
}
