#include "src/formats/json-writer.h"

JsonNode *
cltts_json_new_object (const gchar *first_name, ...)
{
  g_autoptr (JsonBuilder) builder = json_builder_begin_object (json_builder_new ());
  va_list args;

  va_start (args, first_name);
  for (const gchar *name = first_name; name; name = va_arg (args, const gchar *))
    json_builder_add_value (
        json_builder_set_member_name (builder, name), va_arg (args, JsonNode *));
  va_end (args);
  return json_builder_get_root (json_builder_end_object (builder));
}

JsonNode *
cltts_json_new_array (void)
{
  g_autoptr (JsonArray) array = json_array_new ();

  return json_node_init_array (json_node_alloc (), array);
}

JsonNode *
cltts_json_new_string (const gchar *string)
{
  g_autofree gchar *valid = string ? g_utf8_make_valid (string, -1) : NULL;

  return valid ? json_node_init_string (json_node_alloc (), valid) : cltts_json_new_null ();
}

JsonNode *
cltts_json_new_strings (GStrv strings)
{
  JsonNode *array = cltts_json_new_array ();

  for (; strings && *strings; strings++)
    cltts_json_append (array, cltts_json_new_string (*strings));
  return array;
}

JsonNode *
cltts_json_new_character (gunichar character)
{
  gchar utf8[8] = "";

  g_unichar_to_utf8 (character, utf8);
  return cltts_json_new_string (utf8);
}

JsonNode *
cltts_json_new_base64 (GBytes *bytes)
{
  g_autofree gchar *base64 =
      g_base64_encode (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  return json_node_init_string (json_node_alloc (), base64);
}

gchar *
cltts_json_print (JsonNode *node)
{
  g_autoptr (JsonGenerator) generator = json_generator_new ();
  GString *text = g_string_new (NULL);

  json_generator_set_root (generator, node);
  json_node_unref (node);
  /* JSON-GLib 1.6 escapes every control character but this one. */
  g_string_replace (json_generator_to_gstring (generator, text), "\x1f", "\\u001f", 0);
  return g_string_free (text, FALSE);
}
