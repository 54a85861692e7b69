#include "opencl/base/error.h"

#include "opencl/base/macros.h"

#define DOMAIN_PREFIX "cltts-origin-"

/* GLib keeps the data of an extended error before it, as G_DEFINE_EXTENDED_ERROR() shows. */
static ClttsOrigin *
locate_origin (const GError *error)
{
  return (
      ClttsOrigin *) ((guint8 *) error - CLTTS_ROUND_UP (sizeof (ClttsOrigin), 2 * sizeof (gsize)));
}

static void
init_origin (GError *error)
{
  *locate_origin (error) = (ClttsOrigin){ 0 };
}

static void
copy_origin (const GError *from, GError *to)
{
  *locate_origin (to) = *locate_origin (from);
}

/* That macro cannot be used, since the `cltts` command and its plugin each have a copy of this
 * code, and a domain may be registered only once in a process. */
GQuark
cltts_error_register_domain (const gchar *name)
{
  static GMutex lock;
  CLTTS_LOCKED (&lock);
  g_autofree gchar *whole = g_strconcat (DOMAIN_PREFIX, name, NULL);
  GQuark domain = g_quark_try_string (whole);

  if (domain)
    return domain;
  return g_error_domain_register (
      whole, sizeof (ClttsOrigin), init_origin, copy_origin, init_origin);
}

gboolean
cltts_error_set (
    GError **error, ClttsOrigin origin, GQuark domain, gint code, const gchar *format, ...)
{
  va_list args;

  if (!error || *error)
    return FALSE;
  va_start (args, format);
  *error = g_error_new_valist (domain, code, format, args);
  va_end (args);
  *locate_origin (*error) = origin;
  return FALSE;
}

ClttsOrigin
cltts_error_get_origin (const GError *error, ClttsOrigin fallback)
{
  if (!g_str_has_prefix (g_quark_to_string (error->domain), DOMAIN_PREFIX) ||
      !locate_origin (error)->file)
    return fallback;
  return *locate_origin (error);
}
