#include "gst/lib/elements/common/gstclttslog.h"

#include "opencl/base/log.h"

GST_DEBUG_CATEGORY (gst_cltts_debug);
GST_DEBUG_CATEGORY (gst_cltts_text_debug);
GST_DEBUG_CATEGORY (gst_cltts_audio_debug);
GST_DEBUG_CATEGORY (gst_cltts_level_debug);
GST_DEBUG_CATEGORY (gst_cltts_duck_debug);
GST_DEBUG_CATEGORY (gst_cltts_sub_parse_debug);

static GstDebugCategory *core_categories[CLTTS_N_LOG_CATEGORIES];

static void
log_from_core (ClttsLogCategory category, ClttsLogLevel level, ClttsOrigin origin,
    const gchar *format, va_list args)
{
  static const GstDebugLevel levels[] = {
    [CLTTS_LEVEL_WARNING] = GST_LEVEL_WARNING,
    [CLTTS_LEVEL_INFO] = GST_LEVEL_INFO,
    [CLTTS_LEVEL_DEBUG] = GST_LEVEL_DEBUG,
    [CLTTS_LEVEL_LOG] = GST_LEVEL_LOG,
  };

  gst_debug_log_valist (core_categories[category], levels[level], origin.file, origin.function,
      origin.line, NULL, format, args);
}

void
gst_cltts_log_init (void)
{
  static gsize is_done;

  if (!g_once_init_enter (&is_done))
    return;
  GST_DEBUG_CATEGORY_INIT (gst_cltts_debug, "cltts", 0, "Text-to-speech: pads, states and signals");
  GST_DEBUG_CATEGORY_INIT (
      gst_cltts_text_debug, "clttstext", 0, "Text-to-speech: sentences and voices");
  GST_DEBUG_CATEGORY_INIT (
      gst_cltts_audio_debug, "clttsaudio", 0, "Text-to-speech: timing and output");
  GST_DEBUG_CATEGORY_INIT (gst_cltts_level_debug, "clttslevel", 0, "Audio levels on OpenCL");
  GST_DEBUG_CATEGORY_INIT (gst_cltts_duck_debug, "clttsduck", 0, "A voice over other sound");
  GST_DEBUG_CATEGORY_INIT (gst_cltts_sub_parse_debug, "clttssubparse", 0, "Subtitles for speech");
  GST_DEBUG_CATEGORY_INIT (
      core_categories[CLTTS_LOG_DEVICE], "clttsdevice", 0, "OpenCL devices, programs and caches");
  GST_DEBUG_CATEGORY_INIT (
      core_categories[CLTTS_LOG_ENGINE], "clttsengine", 0, "Models and their batches");
  cltts_log_set_handler (log_from_core);
  g_once_init_leave (&is_done, TRUE);
}
