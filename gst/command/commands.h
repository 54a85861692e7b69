/* The subcommands of `cltts`. */
#pragma once

#include <glib.h>

/* Each takes its own name as argv[0]. An error in the G_OPTION_ERROR domain is
 * one of usage. */
gboolean cltts_command_check (GStrv *argv, GError **error);
gboolean cltts_command_clone (GStrv *argv, GError **error);
gboolean cltts_command_devices (GStrv *argv, GError **error);
gboolean cltts_command_dub (GStrv *argv, GError **error);
gboolean cltts_command_pull (GStrv *argv, GError **error);
gboolean cltts_command_remove (GStrv *argv, GError **error);
gboolean cltts_command_say (GStrv *argv, GError **error);
gboolean cltts_command_serve (GStrv *argv, GError **error);
gboolean cltts_command_tune (GStrv *argv, GError **error);
gboolean cltts_command_voices (GStrv *argv, GError **error);

/* A signal ended the command. The code is its number. */
#define CLTTS_SIGNAL_ERROR (g_quark_from_static_string ("cltts-signal-error"))

/* Sets an error of usage. Returns: FALSE */
gboolean cltts_command_misuse (const gchar *message, GError **error);

/* Writes a line to standard error. It may hold a stranger's text, so control
 * characters become spaces. */
void cltts_command_log (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* The same for each of a reader's warnings. @lines: (element-type utf8) */
void cltts_command_log_all (const GPtrArray *lines);

/* In a list of GOptionEntry, this starts a group of options, which --help shows under @title. */
#define CLTTS_OPTION_GROUP(title) ((GOptionEntry){ .long_name = "", .description = (title) })
/* The group that --help itself is in. */
#define CLTTS_GENERAL_OPTIONS "General"

/* Parses the options out of @argv, and leaves at most @max_operands after argv[0]. With --help, it
 * prints the help and exits.
 * @entries: (nullable) */
gboolean cltts_command_parse (GStrv *argv, const gchar *operands, guint max_operands,
    const gchar *summary, const GOptionEntry *entries, GError **error);
