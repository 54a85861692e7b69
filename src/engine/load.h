/* Loads a model on one device. It retries with smaller work-groups if the driver refuses a kernel's
 * size, and with fewer slots if memory runs out. */
#pragma once

#include "src/engine/model.h"

typedef struct {
  ClttsModel *model;
  ClttsPrecision precision;
  guint asked_slots;         /* 0 for as many as suit the device */
  GCancellable *cancellable; /* nullable */
  void (*progress) (gdouble fraction, gpointer user_data);
  gpointer user_data;

  /* The attempt under way, or the last one. */
  ClttsWeights *weights; /* owned; also set after a failure, since the model may refer to them */
  guint slots;
} ClttsLoad;

/* Sets the slots of the first attempt: those asked for, or the model's choice for the free memory.
 */
void cltts_load_choose_slots (ClttsLoad *self, ClttsDevice *device);

/* Call on the loading thread, with self->slots set and no weights in @self.
 * @is_last_resort: no other device would be tried after this one */
gboolean cltts_load_run (
    ClttsLoad *self, ClttsDevice *device, gboolean is_last_resort, GError **error);

/* Whether @error is the device's fault, so that another device is worth trying. */
gboolean cltts_load_blames_device (const GError *error);

/* Takes the model off the device, and frees the weights.
 * Returns: FALSE, having done nothing, if the process is exiting */
gboolean cltts_load_undo (ClttsLoad *self);
