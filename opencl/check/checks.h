/* Runs the ops on a device, and compares their results with those of their twins.
 *
 * A driver's compiler can be wrong, and the result would be noise in place of speech. None of these
 * calls is for the device's worker. */
#pragma once

#include "opencl/plan/weights.h"

typedef struct {
  gdouble error;     /* relative, in the L2 norm; it may be NaN */
  gdouble tolerance; /* the error must be less */
  /* Of one run, in a timed check. Only the heavy ops count their arithmetic. */
  gdouble seconds;
  gdouble flops;
} ClttsCheckResult;

guint cltts_checks_count (void);
const gchar *cltts_checks_get_name (guint index);

/* Checks one op on small, odd shapes and then on a real model's, which it also times. A wrong
 * result is CLTTS_CL_ERROR_WRONG_RESULT.
 * @weights: empty ones, which give the device and the choice of integers */
gboolean cltts_checks_run (
    const ClttsWeights *weights, guint index, ClttsCheckResult *result, GError **error);

/* As cltts_device_get(), but passes over the devices on which @kernel fails its check, for as long
 * as @choice allows another.
 * @warnings: (nullable) (element-type GError): gets the reason for each of those
 * Returns: (transfer full) */
ClttsDevice *cltts_checks_find_device (
    const gchar *choice, const gchar *kernel, GPtrArray *warnings, GError **error);

/* Checks each op that the plans of @weights use, on small shapes. Where a program depends on a
 * width of the model, the check takes that width, and so runs the same program. A pass is kept
 * in the binary cache, so it is done once for each driver.
 * @weights: of a model that is loaded */
gboolean cltts_checks_run_for_model (const ClttsWeights *weights, GError **error);
