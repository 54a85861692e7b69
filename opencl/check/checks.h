/* The device's self-test: runs each op, and compares the result with that of its twin (twins.h).
 *
 * A driver's compiler can be wrong, and would then give noise instead of speech. Do not call these
 * functions on the device's worker. */
#pragma once

#include "opencl/plan/weights.h"

typedef struct {
  gdouble error;     /* relative, in the L2 norm; it may be NaN */
  gdouble tolerance; /* the error must be less */
  /* The time and arithmetic of one run of a timed check. Only heavy ops count their flops. */
  gdouble seconds;
  gdouble flops;
} ClttsCheckResult;

/* Returns: (nullable): NULL past the last check */
const gchar *cltts_checks_get_name (guint index);

/* Checks one op on small, odd shapes and then on a real model's, which it also times. A wrong
 * result is CLTTS_CL_ERROR_WRONG_RESULT.
 * @weights: empty ones, which give the device and the choice of integers */
gboolean cltts_checks_run (
    const ClttsWeights *weights, guint index, ClttsCheckResult *result, GError **error);

/* Like cltts_device_get(), but skips devices on which @kernel fails its check, as long as @choice
 * allows another device.
 * @warnings: (nullable) (element-type GError): gets the reason for each device that was skipped
 * Returns: (transfer full) */
ClttsDevice *cltts_checks_find_device (
    const gchar *choice, const gchar *kernel, GPtrArray *warnings, GError **error);

/* Checks each op that a loaded model uses, on small shapes. If a program is specialised for one of
 * the model's widths, the check uses that width, and so tests the same program. A pass is recorded
 * in the disk cache, so the checks run once for each driver.
 * @weights: the model's weights */
gboolean cltts_checks_run_for_model (const ClttsWeights *weights, GError **error);
