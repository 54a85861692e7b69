/* Reads cltts.conf, in which a user lists voices, the best first:
 *
 *   Voice "kokoro#bf_emma"
 *   Set "speed=1.2"
 *
 * The elements, the command and the desktop module share the Voice lines of the user's own file.
 * The Set lines are for the desktop module alone. */
#pragma once

#include "src/voices/catalogue.h"

/* Returns: (transfer full): the path of the user's own file, which need not exist */
gchar *cltts_preferences_get_path (void);

/* Takes the "property=value" of a Set line. */
typedef gboolean (*ClttsAssignFunc) (const gchar *assignment, gpointer user_data, GError **error);

/* Adds the names on the Voice lines to @voices. A file that does not exist has no lines.
 * @assign: (nullable) */
gboolean cltts_preferences_read (const gchar *path, GStrvBuilder *voices, ClttsAssignFunc assign,
    gpointer user_data, GError **error);

/* Finds the first of the user's voices that is installed and reads @language (nullable: any).
 * Fails if the file cannot be read, or if it names voices and none of them is installed.
 * @found: (out): all NULL if there is no such voice */
gboolean cltts_preferences_find_voice (
    const gchar *language, ClttsNamedVoice *found, GError **error);
