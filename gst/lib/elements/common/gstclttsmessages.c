#include "gst/lib/elements/common/gstclttsmessages.h"

#include "gst/lib/elements/common/gstclttslog.h"
#include "opencl/base/counters.h"
#include "opencl/device/error.h"
#include "src/error.h"

#define GST_CAT_DEFAULT gst_cltts_debug

typedef struct {
  GQuark domain;
  gint code;
} Kind;

static Kind
classify (const GError *error)
{
  if (error->domain == GST_CORE_ERROR || error->domain == GST_RESOURCE_ERROR ||
      error->domain == GST_STREAM_ERROR)
    return (Kind){ .domain = error->domain, .code = error->code };
  if (g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_NOT_FOUND) ||
      g_error_matches (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_NO_DEVICE))
    return (Kind){ .domain = GST_RESOURCE_ERROR, .code = GST_RESOURCE_ERROR_NOT_FOUND };
  if (g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_FORMAT))
    return (Kind){ .domain = GST_RESOURCE_ERROR, .code = GST_RESOURCE_ERROR_READ };
  if (g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_SETTINGS) ||
      g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_TOO_LARGE))
    return (Kind){ .domain = GST_RESOURCE_ERROR, .code = GST_RESOURCE_ERROR_SETTINGS };
  if (g_error_matches (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_MEMORY))
    return (Kind){ .domain = GST_RESOURCE_ERROR, .code = GST_RESOURCE_ERROR_NO_SPACE_LEFT };
  if (g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_ENCODING))
    return (Kind){ .domain = GST_STREAM_ERROR, .code = GST_STREAM_ERROR_DECODE };
  if (error->domain == CLTTS_ERROR)
    return (Kind){ .domain = GST_STREAM_ERROR, .code = GST_STREAM_ERROR_FAILED };
  return (Kind){ .domain = GST_LIBRARY_ERROR, .code = GST_LIBRARY_ERROR_FAILED };
}

/* @unspoken: (nullable) */
static void
post (ClttsOrigin caller, GstElement *element, GstMessageType type, const GError *error,
    const ClttsText *unspoken)
{
  ClttsOrigin origin = cltts_error_get_origin (error, caller);
  Kind kind = classify (error);
  const gchar *setting = cltts_error_get_setting (error);
  g_autofree gchar *named =
      setting ? g_strdup_printf ("Property \"%s\": %s", setting, error->message) : NULL;
  /* A file's name may be in any encoding. */
  gchar *text = g_utf8_make_valid (named ? named : error->message, -1);
  gchar *debug = g_strdup_printf (
      "%s %d, posted by %s()", g_quark_to_string (error->domain), error->code, caller.function);
  GstStructure *details = gst_structure_new ("details", "cause", G_TYPE_ERROR, error, NULL);

  if (setting)
    gst_structure_set (details, "setting", G_TYPE_STRING, setting, NULL);
  if (g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_BAD_OUTPUT))
    gst_structure_set (details, "bad-output", G_TYPE_BOOLEAN, TRUE, NULL);
  if (unspoken) {
    g_autofree gchar *utf8 = cltts_text_to_utf8 (unspoken);
    g_autofree gchar *reason = text;

    text = g_strdup_printf ("\"%s\" is not spoken. %s", utf8, reason);
    gst_structure_set (details, "unspoken-text", G_TYPE_STRING, utf8, "offset", G_TYPE_UINT64,
        unspoken->chars[0].offset, NULL);
  }
  GST_WARNING_OBJECT (element, "%s: %s", gst_message_type_get_name (type), text);
  gst_element_message_full_with_details (element, type, kind.domain, kind.code, text, debug,
      origin.file, origin.function, origin.line, details);
}

void
gst_cltts_post_error_at (
    ClttsOrigin caller, GstElement *element, GstMessageType type, const GError *error)
{
  post (caller, element, type, error, NULL);
}

void
gst_cltts_warn_unspoken (GstElement *element, const ClttsText *text, const GError *reason)
{
  post (CLTTS_HERE, element, GST_MESSAGE_WARNING, reason, text);
}

const gchar *
gst_cltts_message_get_unspoken (GstMessage *warning)
{
  const GstStructure *details = NULL;

  gst_message_parse_warning_details (warning, &details);
  return details ? gst_structure_get_string (details, "unspoken-text") : NULL;
}

void
gst_cltts_warn_at (
    ClttsOrigin caller, GstElement *element, const gchar *setting, const gchar *format, ...)
{
  g_autoptr (GError) warning = NULL;
  va_list args;

  va_start (args, format);
  warning = g_error_new_valist (CLTTS_ERROR, CLTTS_ERROR_UTTERANCE, format, args);
  va_end (args);
  cltts_error_blame (&warning, setting);
  gst_cltts_post_error_at (caller, element, GST_MESSAGE_WARNING, warning);
}

void
gst_cltts_warn_all (GstElement *element, GPtrArray *sentences)
{
  for (guint i = 0; i < sentences->len; i++)
    gst_cltts_warn (element, "%s", (const gchar *) sentences->pdata[i]);
  g_ptr_array_set_size (sentences, 0);
}

GError *
gst_cltts_error_to_public (const GError *error)
{
  GError *public = NULL;

  if (error->domain != CLTTS_CL_ERROR)
    return g_error_copy (error);
  cltts_fail_setting (&public,
      error->code == CLTTS_CL_ERROR_NO_DEVICE ? CLTTS_ERROR_NOT_FOUND : CLTTS_ERROR_DEVICE,
      cltts_error_get_setting (error), "%s", error->message);
  return public;
}

GError *
gst_cltts_message_dup_error (GstMessage *message)
{
  gboolean is_error = GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR;
  const GstStructure *details = NULL;
  g_autoptr (GError) error = NULL;

  (is_error ? gst_message_parse_error_details : gst_message_parse_warning_details) (
      message, &details);
  if (details && gst_structure_get (details, "cause", G_TYPE_ERROR, &error, NULL))
    return gst_cltts_error_to_public (error);
  (is_error ? gst_message_parse_error : gst_message_parse_warning) (message, &error, NULL);
  return g_steal_pointer (&error);
}

void
gst_cltts_post_progress (GstElement *element, GstProgressType type, gdouble fraction)
{
  static const gchar *const texts[] = {
    [GST_PROGRESS_TYPE_START] = "Loading the model",
    [GST_PROGRESS_TYPE_CONTINUE] = "Loading the model and its kernels",
    [GST_PROGRESS_TYPE_COMPLETE] = "The model is loaded",
    [GST_PROGRESS_TYPE_CANCELED] = "Loading was cancelled",
    [GST_PROGRESS_TYPE_ERROR] = "Loading failed",
  };
  gint percent = (gint) (100 * fraction);
  g_autofree gchar *text = g_strdup_printf (
      type == GST_PROGRESS_TYPE_CONTINUE ? "%s: %d%%" : "%s", texts[type], percent);
  GstMessage *message = gst_message_new_progress (GST_OBJECT (element), type, "load", text);

  gst_structure_set (
      gst_message_writable_structure (message), "percent", G_TYPE_INT, percent, NULL);
  gst_element_post_message (element, message);
}

void
gst_cltts_post (GstElement *element, GstStructure *structure)
{
  GST_LOG_OBJECT (element, "posting %" GST_PTR_FORMAT, structure);
  gst_element_post_message (element, gst_message_new_element (GST_OBJECT (element), structure));
}

GstStructure *
gst_cltts_new_stats (const gchar *device)
{
  GstStructure *stats = gst_structure_new ("cltts-stats", "device", G_TYPE_STRING, device, NULL);

  for (ClttsCounter counter = 0; counter < CLTTS_N_COUNTERS; counter++)
    gst_structure_set (
        stats, cltts_counter_name (counter), G_TYPE_UINT64, cltts_counter_get (counter), NULL);
  return stats;
}
