/* The `cltts` command. */
#include <gst/gst.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>

#include "gst/command/commands.h"
#include "gst/command/speaker.h"
#include "gst/command/suggest.h"
#include "opencl/device/error.h"
#include "src/error.h"

enum { EXIT_USAGE = 2, EXIT_MISSING, EXIT_UNSUITABLE, EXIT_SIGNAL = 128 };

static const struct {
  const gchar *name;
  gboolean (*run) (GStrv *argv, GError **error);
  const gchar *summary;
} commands[] = {
  { "say", cltts_command_say, "speak a text, to the speakers or to a file" },
  { "dub", cltts_command_dub, "speak a film's subtitles over its own sound" },
  { "serve", cltts_command_serve, "answer the speech APIs of OpenAI, ElevenLabs and Wyoming" },
  { "voices", cltts_command_voices, "list the installed and the downloadable voices" },
  { "pull", cltts_command_pull, "download a model into the store" },
  { "remove", cltts_command_remove, "remove a model or a saved voice from the store" },
  { "clone", cltts_command_clone, "save a clip of speech as a voice" },
  { "devices", cltts_command_devices, "list the OpenCL devices" },
  { "tune", cltts_command_tune, "find the fastest kernel tiles for a model" },
};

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
  for (guint i = 0; i < lines->len; i++) {
    g_autofree gchar *line = cltts_speaker_reword (lines->pdata[i]);

    cltts_command_log ("%s", line);
  }
}

gboolean
cltts_has_extension (const gchar *path, const gchar *extension)
{
  const gchar *dot = strrchr (path, '.');

  return dot && g_ascii_strcasecmp (dot + 1, extension) == 0;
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

static gchar *
describe_usage (void)
{
  GString *usage = g_string_new ("Usage: cltts COMMAND [ARGUMENTS]\n\nCommands:\n");

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (usage, "  %-9s %s\n", commands[i].name, commands[i].summary);
  g_string_append (usage,
      "\nExamples:\n"
      "  cltts pull\n"
      "  cltts say \"Hello there.\"\n"
      "  cltts say -m kokoro -f book.epub -o book.m4b\n"
      "  cltts dub film.mp4 film.srt -o dubbed.mp4\n"
      "  cltts serve --port 8000\n"
      "\nExit status: 0 done, 1 failed, 2 wrong usage, 3 something is missing,\n"
      "4 a text, file or setting is unsuitable, 130 interrupted.\n"
      "Run `cltts COMMAND --help` or `man cltts` for more.\n");
  return g_string_free (usage, FALSE);
}

static int
get_exit_status (const GError *error)
{
  if (g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_INVALID_VALUE))
    return EXIT_USAGE;
  if (error->domain == CLTTS_SIGNAL_ERROR)
    return EXIT_SIGNAL + error->code;
  if (g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_NOT_FOUND) ||
      g_error_matches (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_NO_DEVICE) ||
      g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND))
    return EXIT_MISSING;
  if (error->domain == CLTTS_ERROR ||
      g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ) ||
      g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS) ||
      g_error_matches (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE))
    return EXIT_UNSUITABLE;
  return EXIT_FAILURE;
}

static int
run (guint index, gchar **arguments)
{
  g_autofree gchar *name = g_strconcat ("cltts ", commands[index].name, NULL);
  g_auto (GStrv) argv = g_strdupv (arguments);
  g_autoptr (GError) error = NULL;

  g_set_prgname (name);
  if (commands[index].run (&argv, &error))
    return EXIT_SUCCESS;
  if (error->domain == G_OPTION_ERROR) {
    g_printerr ("%s: %s. See `%s --help`.\n", name, error->message, name);
    return EXIT_USAGE;
  }
  g_printerr ("%s: %s\n", name, error->message);
  return get_exit_status (error);
}

static void
refuse_command (const gchar *word)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree gchar *suggestion = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    g_ptr_array_add (names, (gpointer) commands[i].name);
  suggestion = cltts_suggest (word, names);
  g_printerr ("cltts: There is no command \"%s\".%s\n\n", word, suggestion);
}

int
main (int argc, char **argv)
{
  g_autofree gchar *usage = describe_usage ();
  const gchar *word = argc > 1 ? argv[1] : "";

  (void) setlocale (LC_ALL, "");
  (void) setlocale (LC_NUMERIC, "C");
  /* Containers and services often have no locale, and UTF-8 all the same. */
  if (g_str_equal (nl_langinfo (CODESET), "ANSI_X3.4-1968"))
    (void) setlocale (LC_CTYPE, "C.UTF-8");
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++) {
    if (g_str_equal (word, commands[i].name))
      return run (i, argv + 1);
  }

  if (g_str_equal (word, "--version")) {
    g_print ("cltts " CLTTS_VERSION "\n");
  } else if (g_str_equal (word, "--help") || g_str_equal (word, "-h")) {
    g_print ("%s", usage);
  } else {
    if (*word)
      refuse_command (word);
    g_printerr ("%s", usage);
    return EXIT_USAGE;
  }
  return EXIT_SUCCESS;
}
