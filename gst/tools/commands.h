/* The subcommands of `cltts`. */
#pragma once

#include <glib.h>

/* Each takes its own name as argv[0]. An error in the G_OPTION_ERROR domain is
 * one of usage. */
gboolean cltts_command_clone (GStrv *argv, GError **error);
gboolean cltts_command_devices (GStrv *argv, GError **error);
gboolean cltts_command_pull (GStrv *argv, GError **error);
gboolean cltts_command_tune (GStrv *argv, GError **error);

/* Sets an error of usage. Returns: FALSE */
gboolean cltts_command_misuse (const gchar *message, GError **error);

/* Parses the options out of @argv, and leaves at most @max_operands after argv[0].
 * @entries: (nullable) */
gboolean cltts_command_parse (GStrv *argv, const gchar *operands, guint max_operands,
    const gchar *summary, const GOptionEntry *entries, GError **error);
