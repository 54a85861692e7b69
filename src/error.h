/* Errors above the device. A message names the cause, and then the remedy. */
#pragma once

#include "opencl/base/error.h"

#define CLTTS_ERROR (cltts_error_quark ())

/* The values are public, as GstClttsError, whose comment says what each means. */
typedef enum {
  CLTTS_ERROR_NOT_FOUND,
  CLTTS_ERROR_FORMAT,
  CLTTS_ERROR_SETTINGS,
  CLTTS_ERROR_ENCODING,
  CLTTS_ERROR_TOO_LONG,
  CLTTS_ERROR_UTTERANCE,
  CLTTS_ERROR_BAD_OUTPUT,
  CLTTS_ERROR_RUNAWAY,
  CLTTS_ERROR_CLOSED,
  CLTTS_ERROR_TOO_LARGE,
  CLTTS_ERROR_INVALID_VALUE,
  CLTTS_ERROR_DEVICE,
} ClttsError;

/* Both set @error, unless it is set already, and return FALSE.
 * @setting: the property at fault; see opencl/base/error.h */
#define cltts_fail(error, code, ...) cltts_fail_setting (error, code, NULL, __VA_ARGS__)
#define cltts_fail_setting(error, code, setting, ...) \
  cltts_error_set (error, CLTTS_HERE, CLTTS_ERROR, code, setting, __VA_ARGS__)
