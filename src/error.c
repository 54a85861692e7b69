#include "src/error.h"

GQuark
cltts_error_quark (void)
{
  return g_quark_from_static_string ("cltts-error");
}

gboolean
cltts_fail (GError **error, ClttsError code, const gchar *format, ...)
{
  va_list args;

  if (error && !*error) {
    va_start (args, format);
    *error = g_error_new_valist (CLTTS_ERROR, code, format, args);
    va_end (args);
  }
  return FALSE;
}
