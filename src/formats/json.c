#include "src/formats/json.h"

#include "src/error.h"
#include "src/formats/file.h"

#define MAX_BYTES ((gsize) 64 << 20)
#define MAX_DEPTH 64

/* The parser recurses, with no limit of its own. */
static gboolean
nests_too_deep (const gchar *data, gsize size)
{
  gchar quote = 0;
  guint depth = 0;

  for (gsize i = 0; i < size && depth <= MAX_DEPTH; i++) {
    if (quote == '"' && data[i] == '\\')
      i++;
    else if (quote)
      quote = (gchar) (data[i] == quote ? 0 : quote);
    else if (data[i] == '"' || data[i] == '\'')
      quote = data[i];
    else if (data[i] == '[' || data[i] == '{')
      depth++;
    else if ((data[i] == ']' || data[i] == '}') && depth > 0)
      depth--;
  }
  return depth > MAX_DEPTH;
}

JsonNode *
cltts_json_parse (const gchar *data, gsize size, const gchar *name, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (GError) cause = NULL;
  const gchar *problem = "it holds no object";
  JsonNode *root = NULL;

  if (size > MAX_BYTES || nests_too_deep (data, size))
    problem = "it is too large, or nests too deeply";
  else if (size > 0 && !json_parser_load_from_data (parser, data, (gssize) size, &cause))
    problem = cause->message;
  else
    root = json_parser_get_root (parser);

  if (root && JSON_NODE_HOLDS_OBJECT (root))
    return json_parser_steal_root (parser);
  cltts_fail (error, CLTTS_ERROR_FORMAT,
      "%s is not the JSON that it should be (%s). " CLTTS_FETCH_AGAIN, name, problem);
  return NULL;
}

JsonNode *
cltts_json_load (const gchar *path, GError **error)
{
  g_autoptr (GBytes) bytes = cltts_file_map (path, error);

  return bytes
      ? cltts_json_parse (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), path, error)
      : NULL;
}

JsonNode *
cltts_json_member (JsonNode *object, const gchar *name)
{
  return object && JSON_NODE_HOLDS_OBJECT (object)
      ? json_object_get_member (json_node_get_object (object), name)
      : NULL;
}

JsonNode *
cltts_json_find (JsonNode *object, const gchar *path)
{
  g_auto (GStrv) names = g_strsplit (path, ".", -1);

  for (guint i = 0; names[i]; i++)
    object = cltts_json_member (object, names[i]);
  return object;
}

gboolean
cltts_json_iterate (JsonNode *object, JsonObjectIter *iter)
{
  if (!object || !JSON_NODE_HOLDS_OBJECT (object))
    return FALSE;
  json_object_iter_init (iter, json_node_get_object (object));
  return TRUE;
}

guint
cltts_json_length (JsonNode *array)
{
  return array && JSON_NODE_HOLDS_ARRAY (array)
      ? json_array_get_length (json_node_get_array (array))
      : 0;
}

JsonNode *
cltts_json_element (JsonNode *array, guint index)
{
  return index < cltts_json_length (array)
      ? json_array_get_element (json_node_get_array (array), index)
      : NULL;
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node && JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == type;
}

const gchar *
cltts_json_string (JsonNode *node, const gchar *fallback)
{
  return holds (node, G_TYPE_STRING) ? json_node_get_string (node) : fallback;
}

gdouble
cltts_json_number (JsonNode *node, gdouble fallback)
{
  return holds (node, G_TYPE_DOUBLE) || holds (node, G_TYPE_INT64) ? json_node_get_double (node)
                                                                   : fallback;
}

gint64
cltts_json_int (JsonNode *node, gint64 fallback)
{
  return holds (node, G_TYPE_INT64) ? json_node_get_int (node) : fallback;
}

gboolean
cltts_json_boolean (JsonNode *node, gboolean fallback)
{
  return holds (node, G_TYPE_BOOLEAN) ? json_node_get_boolean (node) : fallback;
}
