#pragma once

#include <glib.h>

G_BEGIN_DECLS

/**
 * GST_CLTTS_ERROR:
 *
 * The domain of the library's own errors. A call may also fail with an error of GIO or GStreamer,
 * such as %G_IO_ERROR_CANCELLED. Each message names the cause, and then the remedy.
 */
#define GST_CLTTS_ERROR (gst_cltts_error_quark ())

/**
 * GstClttsError:
 * @GST_CLTTS_ERROR_NOT_FOUND: a model, a voice, a file, a device or a plugin is missing
 * @GST_CLTTS_ERROR_FORMAT: a file is damaged, or is not what it should be
 * @GST_CLTTS_ERROR_SETTINGS: a setting does not suit the model
 * @GST_CLTTS_ERROR_ENCODING: the input is not text in the given encoding
 * @GST_CLTTS_ERROR_TOO_LONG: a piece of text is too long for the model
 * @GST_CLTTS_ERROR_UTTERANCE: some text could not be spoken as it should be
 * @GST_CLTTS_ERROR_BAD_OUTPUT: a sentence failed by the fault of the model, and not of the text
 * @GST_CLTTS_ERROR_RUNAWAY: the model did not stop, so a sentence was cut off
 * @GST_CLTTS_ERROR_CLOSED: the model was unloaded
 * @GST_CLTTS_ERROR_TOO_LARGE: the device cannot hold the model
 * @GST_CLTTS_ERROR_INVALID_VALUE: a setting has a value that it can never take, or does not exist
 * @GST_CLTTS_ERROR_DEVICE: the OpenCL device or its driver has failed
 *
 * The codes of %GST_CLTTS_ERROR.
 */
typedef enum {
  GST_CLTTS_ERROR_NOT_FOUND,
  GST_CLTTS_ERROR_FORMAT,
  GST_CLTTS_ERROR_SETTINGS,
  GST_CLTTS_ERROR_ENCODING,
  GST_CLTTS_ERROR_TOO_LONG,
  GST_CLTTS_ERROR_UTTERANCE,
  GST_CLTTS_ERROR_BAD_OUTPUT,
  GST_CLTTS_ERROR_RUNAWAY,
  GST_CLTTS_ERROR_CLOSED,
  GST_CLTTS_ERROR_TOO_LARGE,
  GST_CLTTS_ERROR_INVALID_VALUE,
  GST_CLTTS_ERROR_DEVICE,
} GstClttsError;

/**
 * gst_cltts_error_quark:
 *
 * Returns: %GST_CLTTS_ERROR
 */
GQuark gst_cltts_error_quark (void);

/**
 * gst_cltts_error_get_setting:
 * @error: an error or a warning from the library
 *
 * Tells which setting is at fault, so that an application can point to its own control for that
 * setting. A message never names the setting itself.
 *
 * A binding that turns errors into its own exceptions loses this field. Such a binding can call
 * gst_cltts_job_get_setting_at_fault().
 *
 * Returns: (nullable): the name of a property, such as "voice-id"
 */
const gchar *gst_cltts_error_get_setting (const GError *error);

G_END_DECLS
