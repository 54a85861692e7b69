#include "gst/server/core/error.h"

#include "opencl/base/macros.h"
#include "src/error.h"

gboolean
cltts_refuse_for_cause (GError **error, const GError *cause)
{
  /* The server's own settings were tried at its start, so only these can be a request's fault. */
  static const gchar *const from_request[] = { "voice-id", "language-code", "style", NULL };
  const gchar *setting = cltts_error_get_setting (cause);
  gboolean is_text = g_error_matches (cause, CLTTS_ERROR, CLTTS_ERROR_UTTERANCE) ||
      g_error_matches (cause, CLTTS_ERROR, CLTTS_ERROR_TOO_LONG);
  gboolean is_setting = setting && g_strv_contains (from_request, setting);

  if (!is_text &&
      !((is_setting || !setting) && g_error_matches (cause, CLTTS_ERROR, CLTTS_ERROR_SETTINGS)))
    return cltts_fail_with (error, g_error_copy (cause));
  /* The library writes for the owner of the machine, and may name a file. */
  if (strchr (cause->message, G_DIR_SEPARATOR) || !g_utf8_validate (cause->message, -1, NULL))
    return cltts_refuse_value (error, is_setting ? setting : "text",
        "The model cannot speak this text in this voice and language. Choose another voice.");
  return cltts_refuse_value (error, is_setting ? setting : "text", "%s", cause->message);
}

guint
cltts_get_status (const GError *error)
{
  return error->domain == CLTTS_SERVE_ERROR ? error->code : SOUP_STATUS_INTERNAL_SERVER_ERROR;
}

const gchar *
cltts_get_member_at_fault (const GError *error)
{
  return error->domain == CLTTS_SERVE_ERROR ? cltts_error_get_setting (error) : NULL;
}

const gchar *
cltts_get_public_message (const GError *error)
{
  return error->domain == CLTTS_SERVE_ERROR
      ? error->message
      : "The server has failed, through no fault of the request. Its log tells the cause.";
}
