#include "gst/command/commands.h"

#include <string.h>

gboolean
cltts_command_misuse (const gchar *message, GError **error)
{
  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
  return FALSE;
}

void
cltts_command_log (const gchar *format, ...)
{
  g_autofree gchar *message = NULL;
  g_autofree gchar *valid = NULL;
  g_autoptr (GString) line = g_string_new (NULL);
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);
  valid = g_utf8_make_valid (message, -1);
  for (const gchar *p = valid; *p; p = g_utf8_next_char (p))
    g_string_append_unichar (
        line, g_unichar_iscntrl (g_utf8_get_char (p)) ? ' ' : g_utf8_get_char (p));
  g_printerr ("%s: %s\n", g_get_prgname (), line->str);
}

void
cltts_command_log_all (const GPtrArray *lines)
{
  for (guint i = 0; i < lines->len; i++)
    cltts_command_log ("%s", (const gchar *) lines->pdata[i]);
}

gboolean
cltts_command_parse (GStrv *argv, const gchar *operands, guint max_operands, const gchar *summary,
    const GOptionEntry *entries, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (operands);

  g_option_context_set_summary (context, summary);
  if (entries)
    g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse_strv (context, argv, error))
    return FALSE;
  if (g_strv_length (*argv) - 1 <= max_operands)
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "Unexpected argument \"%s\"",
      (*argv)[max_operands + 1]);
  return FALSE;
}
