/* Reads the members of a request's JSON. A member that is missing or null leaves the caller's value
 * unchanged, so the caller sets the default first. A member of the wrong type is refused by name.
 */
#pragma once

#include "gst/server/core/error.h"
#include "src/formats/json.h"

/* @subject: what a refusal calls the @data, such as "A message". Returns: (transfer full) */
JsonNode *cltts_members_parse (
    gconstpointer data, gsize size, const gchar *subject, GError **error);
JsonNode *cltts_members_parse_body (SoupServerMessage *message, GError **error);

/* Each @name is a static string, and may be a path, such as "voice_settings.speed". */

/* @value: (inout) (transfer none) */
gboolean cltts_members_get_string (
    JsonNode *object, const gchar *name, const gchar **value, GError **error);
gboolean cltts_members_get_boolean (
    JsonNode *object, const gchar *name, gboolean *value, GError **error);
gboolean cltts_members_get_number (
    JsonNode *object, const gchar *name, gdouble min, gdouble max, gdouble *value, GError **error);
gboolean cltts_members_get_speed (
    JsonNode *object, const gchar *name, gdouble *speed, GError **error);
