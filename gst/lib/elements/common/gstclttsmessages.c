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

void
gst_cltts_post_error_at (
    ClttsOrigin caller, GstElement *element, GstMessageType type, const GError *error)
{
  ClttsOrigin origin = cltts_error_get_origin (error, caller);
  Kind kind = classify (error);
  /* A file's name may be in any encoding. */
  gchar *text = g_utf8_make_valid (error->message, -1);
  gchar *debug = g_strdup_printf (
      "%s %d, posted by %s()", g_quark_to_string (error->domain), error->code, caller.function);
  GstStructure *details = g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_BAD_OUTPUT)
      ? gst_structure_new ("details", "bad-output", G_TYPE_BOOLEAN, TRUE, NULL)
      : NULL;

  GST_WARNING_OBJECT (element, "%s: %s", gst_message_type_get_name (type), text);
  gst_element_message_full_with_details (element, type, kind.domain, kind.code, text, debug,
      origin.file, origin.function, origin.line, details);
}

void
gst_cltts_warn_at (ClttsOrigin caller, GstElement *element, const gchar *format, ...)
{
  g_autoptr (GError) warning = NULL;
  va_list args;

  va_start (args, format);
  warning = g_error_new_valist (CLTTS_ERROR, CLTTS_ERROR_UTTERANCE, format, args);
  va_end (args);
  gst_cltts_post_error_at (caller, element, GST_MESSAGE_WARNING, warning);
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
