#include "src/formats/json.h"

#include "src/error.h"
#include "src/formats/file.h"

#define MAX_DEPTH 64
/* A parsed value takes about 200 bytes. VoxCPM's tokenizer has under 400,000 values. */
#define MAX_VALUES 2000000

/* Returns: the unit of a \uXXXX at @at, or -1 */
static gint
read_escape (const gchar *at, const gchar *end)
{
  gint unit = end - at >= 6 && at[0] == '\\' && at[1] == 'u' ? 0 : -1;

  for (guint i = 2; unit >= 0 && i < 6; i++)
    unit = g_ascii_isxdigit (at[i]) ? 16 * unit + g_ascii_xdigit_value (at[i]) : -1;
  return unit;
}

/* Returns: the closing quote, or NULL if an escape before it is no character */
static const gchar *
skip_string (const gchar *at, const gchar *end)
{
  for (; at < end && *at != '"'; at++) {
    gint unit = read_escape (at, end);

    if (unit >> 10 == 0xD800 >> 10 && read_escape (at + 6, end) >> 10 == 0xDC00 >> 10)
      at += 11;
    else if (unit > 0 && g_unichar_validate (unit))
      at += 5;
    else if (*at == '\\' && (++at == end || !*at || !strchr ("\"\\/bfnrt", *at)))
      return NULL;
  }
  return at < end ? at : NULL;
}

/* JSON-GLib recurses and allocates with no limit, aborts on half a surrogate
 * pair, cuts a string at a NUL, leaks all documents but one, and takes comments
 * that could hide any of these. */
static const gchar *
find_hazard (const gchar *data, gsize size)
{
  guint depth = 0, values = 0;

  if (size > CLTTS_JSON_MAX_BYTES)
    return "it is over 64 MB";
  for (const gchar *at = size >= 3 && memcmp (data, "\uFEFF", 3) == 0 ? data + 3 : data;
       at < data + size; at++) {
    if (depth == 0 && !g_ascii_isspace (*at) && (*at != '{' || values > 0))
      return "it is not one object";
    if (*at == '"' && !(at = skip_string (at + 1, data + size)))
      return "a string does not end, or has an escape that is NUL or no whole character";
    if (*at == '\'' || *at == '/' || *at == '#')
      return "it has a comment or single quotes";
    depth += *at == '[' || *at == '{';
    depth -= depth > 0 && (*at == ']' || *at == '}');
    values += *at == ',' || *at == '[' || *at == '{';
    if (depth > MAX_DEPTH || values > MAX_VALUES)
      return "it nests over 64 deep, or has over 2 million values";
  }
  return NULL;
}

static JsonNode *
parse (JsonParser *parser, const gchar *data, gsize size, GError **error)
{
  g_autoptr (GError) cause = NULL;
  const gchar *problem = find_hazard (data, size);
  JsonNode *root;

  if (!problem && size > 0 && !json_parser_load_from_data (parser, data, (gssize) size, &cause))
    problem = cause->message;
  root = problem ? NULL : json_parser_get_root (parser);
  if (root && JSON_NODE_HOLDS_OBJECT (root))
    return json_parser_steal_root (parser);

  cltts_fail (error, CLTTS_ERROR_FORMAT, "%s", problem ? problem : "it holds no object");
  return NULL;
}

JsonNode *
cltts_json_parse (const gchar *data, gsize size, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();

  return parse (parser, data, size, error);
}

static JsonNode *
load (JsonParser *parser, const gchar *path, GError **error)
{
  g_autoptr (ClttsFile) file = cltts_file_open (path, error);
  g_autoptr (GError) cause = NULL;
  JsonNode *root;

  if (!file)
    return NULL;
  cltts_file_fetch (file, file->data, CLTTS_JSON_MAX_BYTES);
  root = parse (parser, (const gchar *) file->data, file->size, &cause);
  if (cause)
    cltts_fail (error, CLTTS_ERROR_FORMAT,
        "%s is not the JSON that it should be (%s). " CLTTS_FETCH_AGAIN, path, cause->message);
  return root;
}

JsonNode *
cltts_json_load (const gchar *path, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();

  return load (parser, path, error);
}

typedef struct {
  ClttsJsonMemberFunc func;
  gpointer user_data;
  guint depth; /* the objects that are open */
} Visitor;

static void
enter_object (Visitor *self)
{
  self->depth++;
}

static void
leave_object (Visitor *self)
{
  self->depth--;
}

static void
visit_member (Visitor *self, JsonObject *object, const gchar *name)
{
  if (self->depth > 1)
    return;
  self->func (name, json_object_get_member (object, name), self->user_data);
  json_object_remove_member (object, name);
}

gboolean
cltts_json_load_members (
    const gchar *path, ClttsJsonMemberFunc func, gpointer user_data, GError **error)
{
  Visitor visitor = { .func = func, .user_data = user_data };
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (JsonNode) emptied = NULL;

  g_signal_connect_swapped (parser, "object-start", G_CALLBACK (enter_object), &visitor);
  g_signal_connect_swapped (parser, "object-end", G_CALLBACK (leave_object), &visitor);
  g_signal_connect_swapped (parser, "object-member", G_CALLBACK (visit_member), &visitor);
  emptied = load (parser, path, error);
  return emptied != NULL;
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
