/* The options that stand for settings, such as --voice for "voice-id". */
#pragma once

#include <gst/cltts/cltts.h>

/* As cltts_command_parse(), with these options after the command's @own. It also starts GStreamer.
 * Returns: (transfer full) (nullable) */
GstClttsSettings *cltts_options_parse (GStrv *argv, const gchar *operands, guint max_operands,
    const gchar *summary, const GOptionEntry *own, GError **error);

/* Returns: (transfer full): the message of an error or a warning, after the option that is at fault
 */
gchar *cltts_options_describe (const GError *error);
