#include <gmodule.h>

#include "gst/lib/modules/av/av.h"
#include "gst/lib/modules/loader.h"
#include "src/error.h"

const ClttsAv *
cltts_av_get (const gchar *purpose, GError **error)
{
  const ClttsAv *av = cltts_module_open ("av");

  if (!av)
    cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "To %s needs FFmpeg's libavformat (%s). Install the package gst-cltts-formats, or build "
        "with -Dlibav=enabled.",
        purpose, g_module_error ());
  return av;
}
