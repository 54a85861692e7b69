/* The options that stand for settings, such as --voice for "voice-id". */
#pragma once

#include <gst/cltts/cltts.h>

/* As cltts_command_parse(), with these options after the command's @own. It also starts GStreamer.
 * Returns: (transfer full) (nullable) */
GstClttsSettings *cltts_options_parse (GStrv *argv, const gchar *operands, guint max_operands,
    const gchar *summary, const GOptionEntry *own, GError **error);

/* Gives the speaker @name the voice @voice. */
void cltts_options_map_speaker (GstClttsSettings *settings, const gchar *name, const gchar *voice);

/* Returns: (transfer full): the message of an error or a warning, after the option that is at fault
 */
gchar *cltts_options_describe (const GError *error);
