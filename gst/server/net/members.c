#include "gst/server/net/members.h"

#define MIN_SPEED 0.25
#define MAX_SPEED 4

JsonNode *
cltts_members_parse (gconstpointer data, gsize size, const gchar *subject, GError **error)
{
  g_autoptr (GError) problem = NULL;
  JsonNode *root = cltts_json_parse (data, size, &problem);

  if (!root)
    cltts_refuse (error, SOUP_STATUS_BAD_REQUEST, "%s must be a JSON object in UTF-8 (%s).",
        subject, problem->message);
  return root;
}

JsonNode *
cltts_members_parse_body (SoupServerMessage *message, GError **error)
{
  const SoupMessageBody *body = soup_server_message_get_request_body (message);

  return cltts_members_parse (body->data, body->length, "The body", error);
}

/* Returns: (transfer none) (nullable) */
static JsonNode *
find (JsonNode *object, const gchar *name)
{
  JsonNode *member = cltts_json_find (object, name);

  return member && !json_node_is_null (member) ? member : NULL;
}

gboolean
cltts_members_get_string (JsonNode *object, const gchar *name, const gchar **value, GError **error)
{
  JsonNode *member = find (object, name);

  if (member && !cltts_json_string (member, NULL))
    return cltts_refuse_value (error, name, "\"%s\" must be a string.", name);
  *value = cltts_json_string (member, *value);
  return TRUE;
}

gboolean
cltts_members_get_boolean (JsonNode *object, const gchar *name, gboolean *value, GError **error)
{
  JsonNode *member = find (object, name);

  if (member && json_node_get_value_type (member) != G_TYPE_BOOLEAN)
    return cltts_refuse_value (error, name, "\"%s\" must be true or false.", name);
  *value = cltts_json_boolean (member, *value);
  return TRUE;
}

gboolean
cltts_members_get_number (
    JsonNode *object, const gchar *name, gdouble min, gdouble max, gdouble *value, GError **error)
{
  JsonNode *member = find (object, name);
  gdouble number = cltts_json_number (member, min - 1);

  if (member && !(number >= min && number <= max))
    return cltts_refuse_value (
        error, name, "\"%s\" must be a number from %g to %g.", name, min, max);
  *value = member ? number : *value;
  return TRUE;
}

gboolean
cltts_members_get_speed (JsonNode *object, const gchar *name, gdouble *speed, GError **error)
{
  return cltts_members_get_number (object, name, MIN_SPEED, MAX_SPEED, speed, error);
}
