/* Reads a request's JSON. A member that is missing or null leaves its value as it is, and one of
 * the wrong kind is refused by its name. */
#pragma once

#include "gst/server/error.h"
#include "src/formats/json.h"

/* Returns: (transfer full) */
JsonNode *cltts_members_parse (const gchar *data, gsize size, GError **error);
JsonNode *cltts_members_parse_body (SoupServerMessage *message, GError **error);

/* Each @name may be a path, such as "voice_settings.speed". */

/* @value: (inout) (transfer none) */
gboolean cltts_members_get_string (
    JsonNode *object, const gchar *name, const gchar **value, GError **error);
gboolean cltts_members_get_boolean (
    JsonNode *object, const gchar *name, gboolean *value, GError **error);
gboolean cltts_members_get_number (
    JsonNode *object, const gchar *name, gdouble min, gdouble max, gdouble *value, GError **error);
gboolean cltts_members_get_speed (
    JsonNode *object, const gchar *name, gdouble *speed, GError **error);

/* Appends @string (nullable) to @json as a value. */
void cltts_append_quoted (GString *json, const gchar *string);
void cltts_append_character (GString *json, gunichar character);
/* Appends @bytes to @json in Base64, with no quotes. */
void cltts_append_base64 (GString *json, GBytes *bytes);
