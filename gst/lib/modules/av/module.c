/* The module's entry points. */
#include <gmodule.h>

#include "gst/lib/modules/av/film.h"

G_MODULE_EXPORT const ClttsAv cltts_av = {
  .remux = cltts_av_remux,
  .open_film = cltts_av_open_film,
  .free_film = cltts_av_free_film,
  .read_subtitles = cltts_av_read_subtitles,
  .start_copy = cltts_av_start_copy,
  .read_audio = cltts_av_read_audio,
  .write_audio = cltts_av_write_audio,
  .finish_copy = cltts_av_finish_copy,
  .free_copy = cltts_av_free_copy,
};

G_MODULE_EXPORT const gchar *g_module_check_init (GModule *module);

/* FFmpeg's libraries would print to stderr. Every failure also comes back as an error code. */
const gchar *
g_module_check_init (GModule *module)
{
  av_log_set_level (g_getenv ("GST_DEBUG") ? AV_LOG_WARNING : AV_LOG_QUIET);
  return NULL;
}
