/* Logging for the layers that do not use GStreamer. Nothing is logged until a handler is set. */
#pragma once

#include "opencl/base/origin.h"

typedef enum {
  CLTTS_LOG_DEVICE, /* the choice of a device, its programs and its caches */
  CLTTS_LOG_ENGINE, /* loads, admissions and steps */
  CLTTS_N_LOG_CATEGORIES,
} ClttsLogCategory;

/* These mean what GStreamer's levels of the same names do. */
typedef enum {
  CLTTS_LEVEL_WARNING,
  CLTTS_LEVEL_INFO,
  CLTTS_LEVEL_DEBUG,
  CLTTS_LEVEL_LOG,
} ClttsLogLevel;

/* The handler is called on any thread, and perhaps with any of our locks held. */
typedef void (*ClttsLogHandler) (ClttsLogCategory category, ClttsLogLevel level, ClttsOrigin origin,
    const gchar *format, va_list args);

void cltts_log_set_handler (ClttsLogHandler handler);
void cltts_log (ClttsLogCategory category, ClttsLogLevel level, ClttsOrigin origin,
    const gchar *format, ...) G_GNUC_PRINTF (4, 5);

/* @category: DEVICE or ENGINE */
#define CLTTS_WARNING(category, ...) \
  cltts_log (CLTTS_LOG_##category, CLTTS_LEVEL_WARNING, CLTTS_HERE, __VA_ARGS__)
#define CLTTS_INFO(category, ...) \
  cltts_log (CLTTS_LOG_##category, CLTTS_LEVEL_INFO, CLTTS_HERE, __VA_ARGS__)
#define CLTTS_DEBUG(category, ...) \
  cltts_log (CLTTS_LOG_##category, CLTTS_LEVEL_DEBUG, CLTTS_HERE, __VA_ARGS__)
#define CLTTS_LOG(category, ...) \
  cltts_log (CLTTS_LOG_##category, CLTTS_LEVEL_LOG, CLTTS_HERE, __VA_ARGS__)
