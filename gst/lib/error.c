#include "src/error.h"

#include <gst/cltts/cltts.h>

/* The two lists of codes must stay in step. */
G_STATIC_ASSERT ((gint) GST_CLTTS_ERROR_UTTERANCE == CLTTS_ERROR_UTTERANCE);
G_STATIC_ASSERT ((gint) GST_CLTTS_ERROR_DEVICE == CLTTS_ERROR_DEVICE);

GQuark
gst_cltts_error_quark (void)
{
  return CLTTS_ERROR;
}

const gchar *
gst_cltts_error_get_setting (const GError *error)
{
  g_return_val_if_fail (error, NULL);
  return cltts_error_get_setting (error);
}
