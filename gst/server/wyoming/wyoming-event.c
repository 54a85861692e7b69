#include "gst/server/wyoming/wyoming-event.h"

#include "gst/server/net/members.h"
#include "src/formats/json-writer.h"

#define SUBJECT "This port speaks Wyoming, and an event"

void
cltts_wyoming_event_clear (ClttsWyomingEvent *self)
{
  g_clear_pointer (&self->type, g_free);
  g_clear_pointer (&self->data, json_node_unref);
}

/* A member that is no count gives a length that is over any limit. */
static guint64
get_length (JsonNode *header, const gchar *name)
{
  JsonNode *member = cltts_json_member (header, name);

  return member && !json_node_is_null (member)
      ? MIN ((guint64) cltts_json_int (member, -1), G_MAXUINT32)
      : 0;
}

/* Older peers put the data in the header. */
static void
add_missing (JsonNode *data, JsonNode *more)
{
  JsonObjectIter iter;
  gboolean is_object = cltts_json_iterate (more, &iter);
  const gchar *name;
  JsonNode *value;

  while (is_object && json_object_iter_next (&iter, &name, &value)) {
    if (!cltts_json_member (data, name))
      cltts_json_set (data, name, json_node_copy (value));
  }
}

gboolean
cltts_wyoming_event_take (
    ClttsWyomingEvent *self, GByteArray *input, gsize max_size, GError **error)
{
  const guint8 *end = input->len ? memchr (input->data, '\n', MIN (input->len, max_size)) : NULL;
  gsize line = end ? (gsize) (end + 1 - input->data) : MIN (input->len, max_size) + 1;
  g_autoptr (JsonNode) header =
      end ? cltts_members_parse (input->data, line, SUBJECT, error) : NULL;
  guint64 data = get_length (header, "data_length");
  guint64 size = line + data + get_length (header, "payload_length");

  if (size > max_size)
    return cltts_refuse (error, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
        "An event must have lengths that add up to at most %zu bytes.", max_size);
  if (!header || size > input->len)
    return FALSE;

  self->data = data ? cltts_members_parse (input->data + line, data, SUBJECT, error)
                    : cltts_json_new_object (NULL, NULL);
  if (!self->data)
    return FALSE;
  add_missing (self->data, cltts_json_member (header, "data"));
  self->type = g_strdup (cltts_json_string (cltts_json_member (header, "type"), NULL));
  g_byte_array_remove_range (input, 0, size);
  return self->type || cltts_refuse (error, SOUP_STATUS_BAD_REQUEST, "An event must have a type.");
}

void
cltts_wyoming_event_append (GByteArray *output, const gchar *type, JsonNode *data, GBytes *payload)
{
  gsize size = payload ? g_bytes_get_size (payload) : 0;
  g_autofree gchar *json = data ? cltts_json_print (data) : g_strdup ("");
  g_autofree gchar *header =
      cltts_json_print (cltts_json_new_object ("type", cltts_json_new_string (type), "data_length",
          cltts_json_new_int (strlen (json)), "payload_length", cltts_json_new_int (size), NULL));
  g_autofree gchar *text = g_strconcat (header, "\n", json, NULL);

  g_byte_array_append (output, (guint8 *) text, strlen (text));
  if (size > 0)
    g_byte_array_append (output, g_bytes_get_data (payload, NULL), size);
}
