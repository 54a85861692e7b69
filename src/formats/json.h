/* JSON-GLib, made safe for files of any shape: every getter takes NULL or a
 * node of the wrong type, and then gives its fallback. */
#pragma once

#include <json-glib/json-glib.h>

/* A longer text is refused without being read. */
#define CLTTS_JSON_MAX_BYTES ((gsize) 64 << 20)

/* The document must be an object. An error's message is a clause such as "it is over 64 MB", for
 * the caller to put in a sentence. Returns: (transfer full) */
JsonNode *cltts_json_parse (const gchar *data, gsize size, GError **error);
JsonNode *cltts_json_load (const gchar *path, GError **error);

/* @name, @value: (transfer none): valid during the call */
typedef void (*ClttsJsonMemberFunc) (const gchar *name, JsonNode *value, gpointer user_data);
/* Calls @func for each member of the file's object, and holds only one of them at a time. A parsed
 * document is ten times as large as its text. After an error, some members may have been given. */
gboolean cltts_json_load_members (
    const gchar *path, ClttsJsonMemberFunc func, gpointer user_data, GError **error);

/* The nodes and strings that the functions below return belong to the document. */
JsonNode *cltts_json_member (JsonNode *object, const gchar *name);
/* A member's member, as in "audio.sample_rate". */
JsonNode *cltts_json_find (JsonNode *object, const gchar *path);
/* Starts an iteration over an object. Returns: FALSE for anything else */
gboolean cltts_json_iterate (JsonNode *object, JsonObjectIter *iter);

guint cltts_json_length (JsonNode *array);
JsonNode *cltts_json_element (JsonNode *array, guint index);

const gchar *cltts_json_string (JsonNode *node, const gchar *fallback);
gdouble cltts_json_number (JsonNode *node, gdouble fallback);
gint64 cltts_json_int (JsonNode *node, gint64 fallback);
gboolean cltts_json_boolean (JsonNode *node, gboolean fallback);
