#include "opencl/base/error.h"

typedef struct {
  ClttsOrigin origin;
  const gchar *setting;
} Fields;

static void
reset_fields (Fields *fields)
{
  *fields = (Fields){ 0 };
}

static void
copy_fields (const Fields *from, Fields *to)
{
  *to = *from;
}

/* These are the names that G_DEFINE_EXTENDED_ERROR() looks for. */
typedef Fields ClttsErrorPrivate, ClttsClErrorPrivate, ClttsServeErrorPrivate;
#define cltts_error_private_init reset_fields
#define cltts_error_private_copy copy_fields
#define cltts_error_private_clear reset_fields
#define cltts_cl_error_private_init reset_fields
#define cltts_cl_error_private_copy copy_fields
#define cltts_cl_error_private_clear reset_fields
#define cltts_serve_error_private_init reset_fields
#define cltts_serve_error_private_copy copy_fields
#define cltts_serve_error_private_clear reset_fields

G_DEFINE_EXTENDED_ERROR (ClttsError, cltts_error)
G_DEFINE_EXTENDED_ERROR (ClttsClError, cltts_cl_error)
G_DEFINE_EXTENDED_ERROR (ClttsServeError, cltts_serve_error)

/* Returns: (nullable): NULL for an error of another library */
static Fields *
get_fields (const GError *error)
{
  if (error->domain == cltts_error_quark ())
    return cltts_error_get_private (error);
  if (error->domain == cltts_serve_error_quark ())
    return cltts_serve_error_get_private (error);
  return error->domain == cltts_cl_error_quark () ? cltts_cl_error_get_private (error) : NULL;
}

gboolean
cltts_error_set (GError **error, ClttsOrigin origin, GQuark domain, gint code, const gchar *setting,
    const gchar *format, ...)
{
  Fields *fields;
  va_list args;

  if (!error || *error)
    return FALSE;
  va_start (args, format);
  *error = g_error_new_valist (domain, code, format, args);
  va_end (args);
  fields = get_fields (*error);
  if (fields)
    *fields = (Fields){ .origin = origin, .setting = setting };
  return FALSE;
}

void
cltts_error_blame (GError **error, const gchar *setting)
{
  Fields *fields = error && *error ? get_fields (*error) : NULL;

  if (fields)
    fields->setting = setting;
}

ClttsOrigin
cltts_error_get_origin (const GError *error, ClttsOrigin fallback)
{
  const Fields *fields = get_fields (error);

  return fields && fields->origin.file ? fields->origin : fallback;
}

const gchar *
cltts_error_get_setting (const GError *error)
{
  const Fields *fields = get_fields (error);

  return fields ? fields->setting : NULL;
}
