/* The `cltts` command. */
#include <locale.h>
#include <stdlib.h>

#include "gst/tools/commands.h"

#define EXIT_USAGE 2

static const struct {
  const gchar *name;
  gboolean (*run) (GStrv *argv, GError **error);
  const gchar *summary;
} commands[] = {
  { "pull", cltts_command_pull, "download a model into the store" },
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
  g_string_append (usage, "\nRun `cltts COMMAND --help` for more.\n");
  return g_string_free (usage, FALSE);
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
  return EXIT_FAILURE;
}

int
main (int argc, char **argv)
{
  g_autofree gchar *usage = describe_usage ();
  const gchar *word = argc > 1 ? argv[1] : "";

  (void) setlocale (LC_ALL, "");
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
      g_printerr ("cltts: There is no command \"%s\".\n\n", word);
    g_printerr ("%s", usage);
    return EXIT_USAGE;
  }
  return EXIT_SUCCESS;
}
