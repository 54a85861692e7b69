/* The `cltts` command. */
#include <gst/gst.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>

#include "gst/command/commands.h"
#include "gst/command/options.h"
#include "opencl/device/error.h"
#include "src/error.h"
#include "src/voices/suggest.h"

enum { EXIT_USAGE = 2, EXIT_MISSING, EXIT_UNSUITABLE, EXIT_SIGNAL = 128 };

static const struct {
  const gchar *name;
  gboolean (*run) (GStrv *argv, GError **error);
  const gchar *summary;
} commands[] = {
  { "say", cltts_command_say, "speak a text, to the speakers or to a file" },
  { "check", cltts_command_check, "show how a text would be said, and list its unknown words" },
  { "dub", cltts_command_dub, "speak a film's subtitles over its own sound" },
  { "serve", cltts_command_serve, "answer the speech APIs of OpenAI, ElevenLabs and Wyoming" },
  { "voices", cltts_command_voices, "list the installed and the downloadable voices" },
  { "pull", cltts_command_pull, "download a model into the store" },
  { "remove", cltts_command_remove, "remove a model or a saved voice from the store" },
  { "clone", cltts_command_clone, "save a clip of speech as a voice" },
  { "devices", cltts_command_devices, "list the OpenCL devices" },
  { "tune", cltts_command_tune, "find the fastest kernel tiles for a model" },
};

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
  if (error->domain == CLTTS_SIGNAL_ERROR)
    return EXIT_SIGNAL + error->code;
  if (g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_NOT_FOUND) ||
      g_error_matches (error, CLTTS_CL_ERROR, CLTTS_CL_ERROR_NO_DEVICE) ||
      g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND))
    return EXIT_MISSING;
  if (g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_INVALID_VALUE))
    return EXIT_USAGE;
  if (g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_DEVICE) ||
      g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_CLOSED))
    return EXIT_FAILURE;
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
  g_autofree gchar *message = NULL;

  g_set_prgname (name);
  if (commands[index].run (&argv, &error))
    return EXIT_SUCCESS;
  if (error->domain == G_OPTION_ERROR) {
    g_printerr ("%s: %s%s See `%s --help`.\n", name, error->message,
        g_str_has_suffix (error->message, "?") ? "" : ".", name);
    return EXIT_USAGE;
  }
  message = cltts_options_describe (error);
  g_printerr ("%s: %s\n", name, message);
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
