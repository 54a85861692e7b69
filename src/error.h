/* Errors above the device. A message names the cause, and then the remedy. */
#pragma once

#include "opencl/base/error.h"

#define CLTTS_ERROR (cltts_error_quark ())

typedef enum {
  CLTTS_ERROR_NOT_FOUND,
  CLTTS_ERROR_FORMAT,     /* a file is damaged, or not what it should be */
  CLTTS_ERROR_SETTINGS,   /* a property does not suit the model */
  CLTTS_ERROR_ENCODING,   /* the input is not text */
  CLTTS_ERROR_TOO_LONG,   /* shorter pieces of the text would do */
  CLTTS_ERROR_UTTERANCE,  /* one utterance failed; the stream can go on */
  CLTTS_ERROR_BAD_OUTPUT, /* one utterance failed, by the fault of the model and not of the text */
  CLTTS_ERROR_RUNAWAY,    /* one utterance was cut off, and is heard as far as it got */
  CLTTS_ERROR_CLOSED,
  CLTTS_ERROR_TOO_LARGE, /* a device cannot hold the model */
} ClttsError;

GQuark cltts_error_quark (void);

/* Sets @error, unless it is set already. Returns: FALSE */
#define cltts_fail(error, code, ...) \
  cltts_error_set (error, CLTTS_HERE, CLTTS_ERROR, code, __VA_ARGS__)
