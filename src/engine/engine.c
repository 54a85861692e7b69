#include "src/engine/engine.h"

#include "opencl/base/counters.h"
#include "opencl/base/log.h"
#include "opencl/base/macros.h"
#include "opencl/base/memory.h"
#include "opencl/device/exit-guard.h"
#include "opencl/device/programs.h"
#include "opencl/device/scratch.h"
#include "src/engine/load.h"
#include "src/engine/stepper.h"
#include "src/error.h"

#define IDLE_BEFORE_SAVING (3 * G_TIME_SPAN_SECOND)

/* The devices to try for a model, in order, and which of them have been tried. */
typedef struct {
  GArray *candidates;  /* ClttsDeviceInfo, the best first */
  guint next;          /* the first that was not tried */
  GPtrArray *opened;   /* ClttsDevice; the last is the one in use */
  GPtrArray *warnings; /* GError: why each earlier device was skipped */
} Route;

struct _ClttsEngine {
  /* These fields never change. */
  gchar *key;
  gchar *name; /* like the key, but with the name of the model for its files; nullable */
  gchar *identity;
  ClttsModel *model;
  ClttsBatch *batch;
  GThread *thread;

  ClttsLoad load; /* only the loader thread uses it; any thread may cancel it */

  /* These fields are guarded by `lock`. Only the loader thread changes route, device and slots, so
   * it may read them without the lock. */
  Route route;
  ClttsDevice *device; /* owned by the route */
  guint slots;
  guint users;
  guint keep_alive;
  guint64 scratch_limit;
  gint64 expires_at;
  gdouble progress;
  GError *error;
  gboolean closing; /* whoever sets it frees the engine */
};

static GMutex lock;
static GCond changed;
static GList *shared;   /* under lock: the engines that new users may join, newest first */
static GList *starting; /* under lock: the keys of the engines whose model is being opened */

static void
route_clear (Route *route)
{
  g_clear_pointer (&route->candidates, g_array_unref);
  g_clear_pointer (&route->opened, g_ptr_array_unref);
  g_clear_pointer (&route->warnings, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Route, route_clear)

static gboolean
route_is_at_end (const Route *route)
{
  return route->next == route->candidates->len;
}

static const ClttsDeviceInfo *
route_get (const Route *route, guint index)
{
  return &g_array_index (route->candidates, ClttsDeviceInfo, index);
}

/* Records that the device tried last has failed. @error: (transfer full) */
static void
route_pass_over (Route *route, GError *error)
{
  CLTTS_LOCKED (&lock);

  g_prefix_error (&error, "%s cannot be used, so %s takes its place. ",
      route_get (route, route->next - 1)->name, route_get (route, route->next)->name);
  CLTTS_WARNING (ENGINE, "%s", error->message);
  g_ptr_array_add (route->warnings, error);
}

/* Opens the next device that can be opened. Returns: (transfer none) (nullable) */
static ClttsDevice *
route_advance (Route *route, GError **error)
{
  for (;;) {
    GError *problem = NULL;
    ClttsDevice *device = cltts_device_share (route_get (route, route->next), &problem);

    g_mutex_lock (&lock);
    route->next++;
    if (device)
      g_ptr_array_add (route->opened, device);
    g_mutex_unlock (&lock);

    if (device)
      return device;
    if (route_is_at_end (route) || !cltts_load_blames_device (problem)) {
      g_propagate_error (error, problem);
      return NULL;
    }
    route_pass_over (route, problem);
  }
}

static gboolean
routes_are_alike (const Route *one, const Route *other)
{
  if (one->candidates->len != other->candidates->len)
    return FALSE;
  for (guint i = 0; i < one->candidates->len; i++) {
    if (route_get (one, i)->id != route_get (other, i)->id)
      return FALSE;
  }
  return TRUE;
}

static gchar *
make_key (const ClttsEngineParams *params, const ClttsDevice *device)
{
  g_autofree gchar *identity = cltts_model_spec_identify (&params->model);

  return g_strdup_printf (
      "%s %d %s", identity, device->kernels, params->group ? params->group : "");
}

/* Returns: (transfer full) (nullable) */
static gchar *
make_name (const ClttsEngineParams *params)
{
  if (!params->name)
    return NULL;
  return g_strdup_printf ("%s\n%s\n%d\n%s\n%s", params->name,
      params->model.lora ? params->model.lora : "", params->model.precision,
      params->device ? params->device : "", params->group ? params->group : "");
}

static void
engine_free (ClttsEngine *self)
{
  /* An exiting process has no use for the memory, and may have lost its driver. */
  if (!cltts_exit_guard_enter (NULL))
    return;
  cltts_batch_free (self->batch);
  cltts_model_free (self->model);
  g_clear_pointer (&self->load.weights, cltts_weights_free);
  cltts_scratch_unset_limit (self->device->scratch, self);
  route_clear (&self->route);
  cltts_memory_trim ();
  cltts_counter_add (CLTTS_COUNT_ENGINES, -1);
  cltts_exit_guard_leave ();

  g_object_unref (self->load.cancellable);
  g_clear_error (&self->error);
  g_free (self->key);
  g_free (self->name);
  g_free (self->identity);
  g_free (self);
}

static void
set_progress (ClttsEngine *self, gdouble progress)
{
  CLTTS_LOCKED (&lock);

  self->progress = MAX (self->progress, progress);
  g_cond_broadcast (&changed);
}

static void
on_progress (gdouble fraction, gpointer user_data)
{
  set_progress (user_data, MIN (fraction, 0.99));
}

static void
on_failure (const GError *error, gpointer user_data)
{
  CLTTS_LOCKED (&lock);
  ClttsEngine *self = user_data;

  CLTTS_WARNING (ENGINE, "engine %p has failed: %s", user_data, error->message);
  if (!self->error)
    self->error = g_error_copy (error);
  shared = g_list_remove (shared, self);
  g_cond_broadcast (&changed);
}

static void
start_closing (ClttsEngine *self)
{
  CLTTS_INFO (ENGINE, "unloading engine %p", (gpointer) self);
  self->closing = TRUE;
  shared = g_list_remove (shared, self);
  g_cond_broadcast (&changed);
}

/* Returns: TRUE if the time ran out, FALSE if a user closed the engine */
static gboolean
wait_for_expiry (ClttsEngine *self)
{
  CLTTS_LOCKED (&lock);

  while (!self->closing) {
    if (self->users > 0) {
      g_cond_wait (&changed, &lock);
    } else if (g_get_monotonic_time () < self->expires_at && !self->error &&
        !cltts_device_is_lost (self->device)) {
      g_cond_wait_until (&changed, &lock, self->expires_at);
    } else {
      start_closing (self);
      return TRUE;
    }
  }
  return FALSE;
}

/* Ends the keep-alive of older engines with the name of @self. The model's files have changed since
 * they were loaded, so no new user would share them. */
static void
retire_predecessors (ClttsEngine *self)
{
  CLTTS_LOCKED (&lock);
  GList *own = g_list_find (shared, self);

  /* The list has the newest first. */
  for (GList *link = own && self->name ? own->next : NULL; link; link = link->next) {
    ClttsEngine *other = link->data;

    if (g_strcmp0 (other->name, self->name) == 0)
      other->expires_at = other->keep_alive = 0;
  }
  g_cond_broadcast (&changed);
}

/* Makes @device, and the load's number of slots, visible to the engine's users. */
static void
settle_on (ClttsEngine *self, ClttsDevice *device)
{
  cltts_batch_reconfigure (self->batch, self->load.slots, device->worker);

  g_mutex_lock (&lock);
  if (device != self->device) {
    cltts_scratch_unset_limit (self->device->scratch, self);
    cltts_scratch_set_limit (device->scratch, self, self->scratch_limit);
  }
  self->device = device;
  self->slots = self->load.slots;
  g_mutex_unlock (&lock);
}

static gboolean
load_on_any_device (ClttsEngine *self, GError **error)
{
  Route *route = &self->route;

  for (;;) {
    GError *problem = NULL;
    ClttsDevice *next;

    if (cltts_load_run (&self->load, self->device, route_is_at_end (route), &problem)) {
      settle_on (self, self->device);
      return TRUE;
    }
    if (route_is_at_end (route) || !cltts_load_blames_device (problem) ||
        !cltts_load_undo (&self->load))
      return cltts_fail_with (error, problem);
    route_pass_over (route, problem);
    next = route_advance (route, error);
    if (!next)
      return FALSE;
    cltts_load_choose_slots (&self->load, next);
    settle_on (self, next);
  }
}

/* Returns: whether the engine still has users after @duration. Without any, it returns at once. */
static gboolean
stays_in_use (ClttsEngine *self, GTimeSpan duration)
{
  CLTTS_LOCKED (&lock);
  gint64 until = g_get_monotonic_time () + duration;

  while (self->users > 0 && g_cond_wait_until (&changed, &lock, until))
    continue;
  return self->users > 0;
}

/* A server or a screen reader never releases its engine, and may be ended by a signal. Saving a
 * program holds the device up, so that is done only while no kernel has run for a while. */
static void
save_programs_when_idle (ClttsEngine *self)
{
  while (cltts_programs_have_unsaved (self->device->programs)) {
    guint64 launches = cltts_counter_get (CLTTS_COUNT_LAUNCHES);

    if (!stays_in_use (self, IDLE_BEFORE_SAVING))
      return;
    while (cltts_counter_get (CLTTS_COUNT_LAUNCHES) == launches &&
        cltts_programs_save_one (self->device->programs))
      continue;
  }
}

static gpointer
loader_thread (gpointer data)
{
  ClttsEngine *self = data;
  g_autoptr (GError) error = NULL;
  ClttsStepper *stepper = NULL;
  gboolean expired;

  if (load_on_any_device (self, &error)) {
    CLTTS_INFO (ENGINE, "engine %p is loaded", (gpointer) self);
    cltts_memory_trim ();
    retire_predecessors (self);
    if (cltts_programs_have_unsaved (self->device->programs))
      cltts_devices_save_programs_at_exit ();
    set_progress (self, 1);
    stepper = cltts_stepper_new (
        self->device->worker, self->batch, self->slots, self->model, on_failure, self);
    save_programs_when_idle (self);
  } else {
    on_failure (error, self);
    cltts_batch_fail (self->batch, error);
  }

  expired = wait_for_expiry (self);
  /* The only work that can be left is the encoding of a clip, for which nobody is waiting. */
  cltts_fail (&error, CLTTS_ERROR_CLOSED, "The model was unloaded.");
  cltts_batch_fail (self->batch, error);
  g_clear_pointer (&stepper, cltts_stepper_free);
  if (expired) {
    g_thread_unref (self->thread);
    engine_free (self);
  }
  return NULL;
}

/* Needs the lock. */
static void
add_user (ClttsEngine *self, const ClttsEngineParams *params)
{
  self->users++;
  self->keep_alive = MAX (self->keep_alive, params->keep_alive);
  self->scratch_limit = MAX (self->scratch_limit,
      params->scratch_limit < 0 ? CLTTS_SCRATCH_AUTOMATIC : (guint64) params->scratch_limit);
  cltts_scratch_set_limit (self->device->scratch, self, self->scratch_limit);
}

/* @route: (transfer full) on success. @device is the last device that it has opened. */
static ClttsEngine *
start_engine (const ClttsEngineParams *params, Route *route, ClttsDevice *device, const gchar *key,
    GError **error)
{
  ClttsModel *model = cltts_model_open (&params->model, error);
  ClttsEngine *self;

  if (!model)
    return NULL;
  self = g_new0 (ClttsEngine, 1);
  self->key = g_strdup (key);
  self->name = make_name (params);
  self->identity = cltts_model_spec_identify (&params->model);
  self->route = *route;
  *route = (Route){ 0 };
  self->device = device;
  self->model = model;
  self->load = (ClttsLoad){ .model = model,
    .precision = params->model.precision,
    .asked_slots = params->slots,
    .cancellable = g_cancellable_new (),
    .progress = on_progress,
    .user_data = self };
  cltts_load_choose_slots (&self->load, device);
  self->slots = self->load.slots;
  self->batch =
      cltts_batch_new (self->slots, (ClttsBatchWakeFunc) cltts_worker_wake, device->worker);
  if (model->capabilities & CLTTS_MODEL_FIXED_COST)
    cltts_batch_set_fixed_cost (self->batch);
  cltts_counter_add (CLTTS_COUNT_ENGINES, 1);
  CLTTS_INFO (ENGINE, "engine %p is loading the %s model %s, with %u slots", (gpointer) self,
      model->family->name, params->model.path, self->slots);

  g_mutex_lock (&lock);
  add_user (self, params);
  self->thread = g_thread_try_new ("cltts-loader", loader_thread, self, error);
  if (self->thread)
    shared = g_list_prepend (shared, self);
  g_mutex_unlock (&lock);

  if (!self->thread)
    g_clear_pointer (&self, engine_free);
  return self;
}

/* Whether a user with @route, which has opened @device, would end up on the same device as @self. A
 * loading engine may still fall back to another device. So a user with device=gpu must not join one
 * with device=auto, which might move to the CPU; and a user with device=auto must not join one with
 * device=gpu, which would fail instead of moving. Needs the lock. */
static gboolean
ends_on_same_device (const ClttsEngine *self, const Route *route, const ClttsDevice *device)
{
  if (cltts_device_is_lost (self->device))
    return FALSE;
  if (routes_are_alike (&self->route, route))
    return TRUE;
  return self->device == device &&
      (self->progress >= 1 || (route_is_at_end (&self->route) && route_is_at_end (route)));
}

/* Returns: (nullable): the engine to share. If there is none, @key is added to `starting`, so that
 * other users of the same model wait for the caller to start it. */
static ClttsEngine *
join_engine (const ClttsEngineParams *params, const Route *route, const ClttsDevice *device,
    const gchar *key)
{
  CLTTS_LOCKED (&lock);

  while (g_list_find_custom (starting, key, (GCompareFunc) g_strcmp0))
    g_cond_wait (&changed, &lock);
  for (GList *link = shared; link; link = link->next) {
    ClttsEngine *self = link->data;

    if (g_str_equal (self->key, key) && ends_on_same_device (self, route, device)) {
      CLTTS_DEBUG (ENGINE, "sharing engine %p for %s", link->data, params->model.path);
      add_user (self, params);
      return self;
    }
  }
  starting = g_list_prepend (starting, (gpointer) key);
  return NULL;
}

ClttsEngine *
cltts_engine_acquire (const ClttsEngineParams *params, GError **error)
{
  g_auto (Route) route = {
    .candidates = cltts_device_rank (params->device, error),
    .opened = g_ptr_array_new_with_free_func ((GDestroyNotify) cltts_device_unref),
    .warnings = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free),
  };
  ClttsDevice *device = route.candidates ? route_advance (&route, error) : NULL;
  g_autofree gchar *key = NULL;
  ClttsEngine *self;

  if (!device)
    return NULL;
  key = make_key (params, device);
  self = join_engine (params, &route, device, key);
  if (self)
    return self;

  self = start_engine (params, &route, device, key, error);
  g_mutex_lock (&lock);
  starting = g_list_remove (starting, key);
  g_cond_broadcast (&changed);
  g_mutex_unlock (&lock);
  return self;
}

ClttsEngine *
cltts_engine_open_without_device (const ClttsModelSpec *spec, GError **error)
{
  const ClttsEngine engine = { .model = cltts_model_open (spec, error), .users = 1, .progress = 1 };

  return engine.model ? g_memdup2 (&engine, sizeof (engine)) : NULL;
}

static void
release_without_device (ClttsEngine *self)
{
  gboolean is_last;

  g_mutex_lock (&lock);
  is_last = --self->users == 0;
  g_mutex_unlock (&lock);
  if (is_last) {
    cltts_model_free (self->model);
    g_free (self);
  }
}

ClttsEngine *
cltts_engine_ref (ClttsEngine *self)
{
  CLTTS_LOCKED (&lock);

  self->users++;
  return self;
}

/* Whether the device will have nothing to do once the caller has released @self. */
static gboolean
is_last_on_device (ClttsEngine *self)
{
  CLTTS_LOCKED (&lock);
  guint users = 0;

  for (GList *link = shared; link; link = link->next) {
    const ClttsEngine *engine = link->data;

    users += engine->device == self->device ? engine->users : 0;
  }
  return users == 1 && self->users == 1 && self->progress == 1 && !self->error;
}

void
cltts_engine_release (ClttsEngine *self)
{
  gboolean close_now = FALSE;

  if (!self->batch) {
    release_without_device (self);
    return;
  }
  /* Saving takes seconds if programs were compiled, and no time if all came from the cache. */
  if (is_last_on_device (self))
    cltts_programs_save (self->device->programs);

  g_mutex_lock (&lock);
  if (--self->users == 0) {
    self->expires_at = g_get_monotonic_time () + self->keep_alive * G_TIME_SPAN_SECOND;
    close_now = self->keep_alive == 0 || self->progress < 1 || self->error;
    g_cond_broadcast (&changed);
  }
  if (close_now)
    start_closing (self);
  g_mutex_unlock (&lock);

  /* Wait for the loader, so that no compiler is still running when the process exits. */
  if (close_now) {
    g_cancellable_cancel (self->load.cancellable);
    g_thread_join (self->thread);
    engine_free (self);
  }
}

static void
wake_waiters (GCancellable *cancellable, gpointer user_data)
{
  CLTTS_LOCKED (&lock);

  g_cond_broadcast (&changed);
}

/* Needs the lock. */
static gboolean
has_news (const ClttsEngine *self, gdouble progress)
{
  return self->progress >= 1 || self->progress > progress || self->error;
}

gboolean
cltts_engine_has_news (ClttsEngine *self, gdouble progress)
{
  CLTTS_LOCKED (&lock);

  return has_news (self, progress);
}

gboolean
cltts_engine_wait (ClttsEngine *self, gdouble *progress, GCancellable *cancellable, GError **error)
{
  gulong handler =
      cancellable ? g_cancellable_connect (cancellable, G_CALLBACK (wake_waiters), NULL, NULL) : 0;
  gboolean failed;

  g_mutex_lock (&lock);
  while (!has_news (self, *progress) && !g_cancellable_is_cancelled (cancellable))
    g_cond_wait (&changed, &lock);
  *progress = self->progress;
  failed = self->error != NULL;
  if (failed)
    g_propagate_error (error, g_error_copy (self->error));
  g_mutex_unlock (&lock);

  g_cancellable_disconnect (cancellable, handler);
  return !failed && !g_cancellable_set_error_if_cancelled (cancellable, error);
}

gboolean
cltts_engine_is_loaded (ClttsEngine *self)
{
  CLTTS_LOCKED (&lock);

  return self->progress >= 1;
}

ClttsModel *
cltts_engine_get_model (ClttsEngine *self)
{
  return self->model;
}

const gchar *
cltts_engine_get_identity (ClttsEngine *self)
{
  return self->identity;
}

ClttsDevice *
cltts_engine_get_device (ClttsEngine *self)
{
  CLTTS_LOCKED (&lock);

  return self->device;
}

static gboolean
is_on_last_device (ClttsEngine *self)
{
  CLTTS_LOCKED (&lock);

  return self->device->info.id == route_get (&self->route, self->route.candidates->len - 1)->id;
}

ClttsDevice *
cltts_engine_wait_for_device (ClttsEngine *self, GCancellable *cancellable, GError **error)
{
  for (gdouble progress = 0; progress < 1 && !is_on_last_device (self);) {
    if (!cltts_engine_wait (self, &progress, cancellable, error))
      return NULL;
  }
  return cltts_engine_get_device (self);
}

static gpointer
copy_error (gconstpointer error, gpointer unused)
{
  return g_error_copy (error);
}

GPtrArray *
cltts_engine_dup_warnings (ClttsEngine *self)
{
  CLTTS_LOCKED (&lock);

  if (self->route.warnings->len == 0)
    return NULL;
  return g_ptr_array_copy (self->route.warnings, copy_error, NULL);
}

guint
cltts_engine_get_slots (ClttsEngine *self)
{
  CLTTS_LOCKED (&lock);

  return self->slots;
}

gboolean
cltts_engine_has_room (ClttsEngine *self, ClttsRoom room)
{
  return cltts_batch_has_room (self->batch, room, g_get_monotonic_time ());
}

void
cltts_engine_add_listener (ClttsEngine *self, ClttsStream *stream)
{
  cltts_batch_add_listener (self->batch, stream, g_get_monotonic_time ());
}

gdouble
cltts_engine_get_load (ClttsEngine *self)
{
  return cltts_batch_get_load (self->batch, g_get_monotonic_time ());
}

void
cltts_engine_submit (ClttsEngine *self, ClttsRequest *request)
{
  cltts_batch_submit (self->batch, request, g_get_monotonic_time ());
}
