#include "opencl/base/log.h"

static _Atomic (ClttsLogHandler) current_handler;

void
cltts_log_set_handler (ClttsLogHandler handler)
{
  current_handler = handler;
}

void
cltts_log (
    ClttsLogCategory category, ClttsLogLevel level, ClttsOrigin origin, const gchar *format, ...)
{
  ClttsLogHandler handler = current_handler;
  va_list args;

  if (!handler)
    return;
  va_start (args, format);
  handler (category, level, origin, format, args);
  va_end (args);
}
