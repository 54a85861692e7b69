/* The stepper runs a batch's admissions and steps with a loaded model, on the device's worker. */
#pragma once

#include "src/engine/batch.h"
#include "src/engine/model.h"

typedef struct _ClttsStepper ClttsStepper;

/* Called on the worker when the device has failed, before the requests are failed. */
typedef void (*ClttsFailureFunc) (const GError *error, gpointer user_data);

/* The payloads in @batch are model inputs and background jobs. @worker, @batch and @model must
 * outlive the stepper. */
ClttsStepper *cltts_stepper_new (ClttsWorker *worker, ClttsBatch *batch, guint slots,
    ClttsModel *model, ClttsFailureFunc failed, gpointer user_data);
/* Waits until the batch is idle. */
void cltts_stepper_free (ClttsStepper *self);
