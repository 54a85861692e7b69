/* An engine: one model on one device, with its batch, shared by the whole process.
 *
 * Each engine has a loader thread, which loads the model, sleeps while the device's worker serves
 * the batch, and unloads the model once nobody has used it for the keep-alive time. With the device
 * "auto", a load that fails on one device is tried on the next. All calls are thread-safe, but must
 * not be made on the worker. */
#pragma once

#include <gio/gio.h>

#include "src/engine/batch.h"
#include "src/engine/model.h"

#define CLTTS_MAX_SLOTS 1024

typedef struct {
  /* Users who agree on these, and on the files' contents, share an engine. */
  ClttsModelSpec model;
  const gchar *device;
  const gchar *group; /* nullable */
  /* The user who starts the engine decides this. 0 lets the model choose. */
  guint slots;
  /* For scratch_limit and keep_alive, the largest value among the engine's users applies. */
  gint64 scratch_limit; /* in bytes, or -1 for what a step needs */
  guint keep_alive;     /* in seconds */
  /* What the user has called the model; nullable. Once the files of that name have changed and are
   * loaded again, the old engine is not kept alive. */
  const gchar *name;
} ClttsEngineParams;

/* Finds or starts the engine. It does not wait for the load, and requests may
 * be submitted at once. Returns: (transfer full) */
ClttsEngine *cltts_engine_acquire (const ClttsEngineParams *params, GError **error);
/* Opens a model's configuration, for a caller who only prepares its inputs. Such an engine is not
 * shared, counts as loaded, and has no device: no request may be submitted to it.
 * Returns: (transfer full) */
ClttsEngine *cltts_engine_open_without_device (const ClttsModelSpec *spec, GError **error);
ClttsEngine *cltts_engine_ref (ClttsEngine *self);
/* The last user's release cancels an unfinished load, and waits for it to stop. The last user of a
 * device also saves the newly compiled programs. */
void cltts_engine_release (ClttsEngine *self);

/* Waits until the load's progress exceeds *@progress, and updates it; 1 means loaded. Returns FALSE
 * if the engine has failed. A failed engine is not shared with new users. */
gboolean cltts_engine_wait (
    ClttsEngine *self, gdouble *progress, GCancellable *cancellable, GError **error);
/* Whether cltts_engine_wait() would return at once. */
gboolean cltts_engine_has_news (ClttsEngine *self, gdouble progress);
gboolean cltts_engine_is_loaded (ClttsEngine *self);

ClttsModel *cltts_engine_get_model (ClttsEngine *self);
/* Returns: (transfer none): what cltts_model_spec_identify() gave when the engine started */
const gchar *cltts_engine_get_identity (ClttsEngine *self);
/* The device and the slots may change until the model is loaded. A returned device stays valid as
 * long as the engine. */
ClttsDevice *cltts_engine_get_device (ClttsEngine *self);
guint cltts_engine_get_slots (ClttsEngine *self);
/* Waits until the device is final, because the model is loaded or there is no fallback left.
 * Returns: (transfer none) (nullable) */
ClttsDevice *cltts_engine_wait_for_device (
    ClttsEngine *self, GCancellable *cancellable, GError **error);
/* Returns: (transfer full) (nullable) (element-type GError): why each device so far was skipped, or
 * NULL if none was */
GPtrArray *cltts_engine_dup_warnings (ClttsEngine *self);

/* For a caller who can refuse a listener; see the batch's functions of these names. Any other live
 * stream becomes a listener with its first request, and waits for room inside the engine. */
gboolean cltts_engine_has_room (ClttsEngine *self, ClttsRoom room);
void cltts_engine_add_listener (ClttsEngine *self, ClttsStream *stream);
gdouble cltts_engine_get_load (ClttsEngine *self);

/* Queues @request, and never blocks. Its payload is a ClttsModelInput, or a ClttsBackgroundJob if
 * it has no stream. Requests that are left when the engine ends are failed. */
void cltts_engine_submit (ClttsEngine *self, ClttsRequest *request);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsEngine, cltts_engine_release)
