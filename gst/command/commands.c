#include "gst/command/commands.h"

#include <stdlib.h>
#include <string.h>

#include "opencl/base/regex.h"
#include "src/voices/suggest.h"

/* The width of the options' names in the help. */
#define NAMES_WIDTH 29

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
  g_autofree gchar *line = NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);
  valid = g_utf8_make_valid (message, -1);
  line = cltts_regex_replace ("\\p{Cc}", valid, " ");
  g_printerr ("%s: %s\n", g_get_prgname (), line);
}

void
cltts_command_log_all (const GPtrArray *lines)
{
  for (guint i = 0; i < lines->len; i++)
    cltts_command_log ("%s", (const gchar *) lines->pdata[i]);
}

static gboolean
is_group (const GOptionEntry *entry)
{
  return *entry->long_name == '\0';
}

static void
print_option (const GOptionEntry *entry)
{
  const gchar letter[] = { '-', entry->short_name, ',', ' ', '\0' };
  g_autofree gchar *names = g_strconcat (entry->short_name ? letter : "", "--", entry->long_name,
      entry->arg_description ? "=" : NULL, entry->arg_description, NULL);

  g_print ("  %-*s  %s\n", NAMES_WIDTH, names, entry->description);
}

/* Prints the options of all the groups that have @title. */
static void
print_group (const GOptionEntry *entries, const gchar *title)
{
  g_print ("\n%s:\n", title);
  for (gboolean is_inside = FALSE; entries->long_name; entries++) {
    if (is_group (entries))
      is_inside = g_str_equal (entries->description, title);
    else if (is_inside)
      print_option (entries);
  }
}

/* GOptionContext shows its groups only with --help-all, so the help is printed here. */
static void
print_help (const gchar *operands, const gchar *summary, const GOptionEntry *entries)
{
  g_autoptr (GHashTable) printed = g_hash_table_new (g_str_hash, g_str_equal);

  g_print ("Usage:\n  %s [OPTION...]%s%s\n\n%s\n", g_get_prgname (), operands ? " " : "",
      operands ? operands : "", summary);
  g_hash_table_add (printed, CLTTS_GENERAL_OPTIONS);
  for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
    if (is_group (entry) && g_hash_table_add (printed, (gpointer) entry->description))
      print_group (entries, entry->description);
  }
  print_group (entries, CLTTS_GENERAL_OPTIONS);
}

/* Adds the nearest options to @error, which is about an unknown option among @argv. */
static void
suggest_option (GStrv argv, const GOptionEntry *options, GError *error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autofree gchar *message = error->message, *typed = NULL, *suggestion = NULL;

  for (; options->long_name; options++)
    g_ptr_array_add (names, g_strconcat ("--", options->long_name, NULL));
  for (; *argv && !typed; argv++) {
    const gchar *name = *argv + strspn (*argv, "-");

    if (name > *argv && g_str_has_suffix (message, *argv))
      typed = g_strdup_printf ("--%.*s", (gint) strcspn (name, "="), name);
  }
  suggestion =
      typed && strlen (typed) > strlen ("--x") ? cltts_suggest (typed, names) : g_strdup ("");
  error->message = g_strconcat (message, *suggestion ? "." : "", suggestion, NULL);
}

gboolean
cltts_command_parse (GStrv *argv, const gchar *operands, guint max_operands, const gchar *summary,
    const GOptionEntry *entries, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GArray) all = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));
  g_autoptr (GArray) options = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));
  g_auto (GStrv) given = g_strdupv (*argv);
  gboolean wants_help = FALSE;
  const GOptionEntry help[] = {
    CLTTS_OPTION_GROUP (CLTTS_GENERAL_OPTIONS),
    { "help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL },
  };

  if (entries && !is_group (entries))
    g_array_append_vals (all, &CLTTS_OPTION_GROUP ("Options"), 1);
  for (; entries && entries->long_name; entries++) {
    g_array_append_vals (all, entries, 1);
    g_array_append_vals (options, entries, !is_group (entries));
  }
  g_array_append_vals (all, help, G_N_ELEMENTS (help));
  g_array_append_vals (options, &help[1], 1);
  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_add_main_entries (context, (GOptionEntry *) options->data, NULL);
  if (!g_option_context_parse_strv (context, argv, error)) {
    if (g_error_matches (*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
      suggest_option (given, (GOptionEntry *) options->data, *error);
    return FALSE;
  }
  if (wants_help) {
    print_help (operands, summary, (GOptionEntry *) all->data);
    exit (EXIT_SUCCESS);
  }
  if (g_strv_length (*argv) - 1 <= max_operands)
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "Unexpected argument \"%s\"",
      (*argv)[max_operands + 1]);
  return FALSE;
}
