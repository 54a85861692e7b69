/* The replies and events that the module writes to speech-dispatcher. For the main thread. */
#pragma once

#include <glib.h>

/* Takes standard output for the dispatcher alone. What a library prints then goes to the log. */
void cltts_channel_open (void);

/* Writes a line, or several, and a line end. */
void cltts_channel_send (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* Writes mono audio for the dispatcher to play. */
void cltts_channel_send_audio (const gint16 *samples, guint n_samples, guint rate);

/* Writes a line to the module's log, which the dispatcher keeps as cltts.log. */
#define cltts_channel_log(format, ...) g_printerr ("sd_cltts: " format "\n", __VA_ARGS__)
