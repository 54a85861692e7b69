#include "gst/speechd/channel.h"

#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <signal.h>
#include <unistd.h>

/* Audio is one line. A line end in it, or this byte, is written as this byte and itself with one
 * bit flipped. */
#define ESCAPE 0x7d
#define FLIPPED_BIT 0x20

static GOutputStream *dispatcher;

void
cltts_channel_open (void)
{
  dispatcher =
      g_unix_output_stream_new (fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), FALSE);
  dup2 (STDERR_FILENO, STDOUT_FILENO);
  (void) signal (SIGPIPE, SIG_IGN);
}

/* A failure means that the dispatcher is gone, which the end of standard input tells as well. */
static void
write_all (const GString *bytes)
{
  g_output_stream_write_all (dispatcher, bytes->str, bytes->len, NULL, NULL, NULL);
}

void
cltts_channel_send (const gchar *format, ...)
{
  g_autoptr (GString) line = g_string_new (NULL);
  va_list args;

  va_start (args, format);
  g_string_append_vprintf (line, format, args);
  va_end (args);
  write_all (g_string_append_c (line, '\n'));
}

void
cltts_channel_send_audio (const gint16 *samples, guint n_samples, guint rate)
{
  g_autoptr (GString) event = g_string_new (NULL);
  const gchar *bytes = (const gchar *) samples;

  g_string_printf (event,
      "705-bits=16\n705-num_channels=1\n705-sample_rate=%u\n705-num_samples=%u\n"
      "705-big_endian=%d\n705-AUDIO",
      rate, n_samples, G_BYTE_ORDER == G_BIG_ENDIAN);
  g_string_append_c (event, '\0');
  for (gsize i = 0; i < n_samples * sizeof *samples; i++) {
    gboolean is_special = bytes[i] == '\n' || bytes[i] == ESCAPE;

    if (is_special)
      g_string_append_c (event, ESCAPE);
    g_string_append_c (event, (gchar) (is_special ? bytes[i] ^ FLIPPED_BIT : bytes[i]));
  }
  write_all (g_string_append (event, "\n705 AUDIO\n"));
}
