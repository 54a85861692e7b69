/* Builds JSON-GLib's trees in one expression, and prints them:
 *
 *   json = cltts_json_print (cltts_json_new_object (
 *       "name", cltts_json_new_string (name),
 *       "size", cltts_json_new_int (3), NULL));
 *
 * Each constructor returns a new node, and each call that takes a node takes it over. */
#pragma once

#include <json-glib/json-glib.h>

/* Takes pairs of a member's name and its node, and then NULL. */
JsonNode *cltts_json_new_object (const gchar *first_name, ...) G_GNUC_NULL_TERMINATED;
JsonNode *cltts_json_new_array (void);
/* @string: (nullable): NULL gives null. Bytes that are not UTF-8 become U+FFFD. */
JsonNode *cltts_json_new_string (const gchar *string);
/* @strings: (nullable). Returns: an array */
JsonNode *cltts_json_new_strings (GStrv strings);
JsonNode *cltts_json_new_character (gunichar character);
/* Returns: a string of @bytes in Base64 */
JsonNode *cltts_json_new_base64 (GBytes *bytes);

#define cltts_json_new_null() json_node_new (JSON_NODE_NULL)
#define cltts_json_new_int(value) json_node_init_int (json_node_alloc (), (gint64) (value))
#define cltts_json_new_seconds(milliseconds) \
  json_node_init_double (json_node_alloc (), (gdouble) (milliseconds) / 1000)
#define cltts_json_new_boolean(value) json_node_init_boolean (json_node_alloc (), !!(value))

/* These two change @object and @array, and take over only @value. */
#define cltts_json_set(object, name, value) \
  json_object_set_member (json_node_get_object (object), name, value)
#define cltts_json_append(array, value) json_array_add_element (json_node_get_array (array), value)

/* @node: (transfer full). Returns: (transfer full): the JSON text, on one line */
gchar *cltts_json_print (JsonNode *node);
