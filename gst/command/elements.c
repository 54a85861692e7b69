#include "gst/command/elements.h"

#include <gst/cltts/cltts.h>

#include "opencl/base/regex.h"
#include "src/audio/meter.h"
#include "src/error.h"
#include "src/voices/suggest.h"

#define DEFAULT_LOUDNESS (-18.0)

gboolean
cltts_elements_init (GError **error)
{
  return gst_init_check (NULL, NULL, error) && gst_cltts_register_elements (NULL);
}

GstElement *
cltts_elements_new_speaker (void)
{
  return gst_element_factory_make_full (
      "cltts", "loudness", cltts_meter_check_support (NULL) ? DEFAULT_LOUDNESS : 0.0, NULL);
}

static gboolean
is_settable (const GParamSpec *pspec)
{
  return pspec && pspec->flags & G_PARAM_WRITABLE && pspec->owner_type != GST_TYPE_OBJECT;
}

static gboolean
refuse_property (GstElement *element, const gchar *property, GError **error)
{
  guint count;
  g_autofree GParamSpec **all =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree gchar *suggestion = NULL;

  for (guint i = 0; i < count; i++) {
    if (is_settable (all[i]))
      g_ptr_array_add (names, (gpointer) all[i]->name);
  }
  suggestion = cltts_suggest (property, names);
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "There is no property %s for --set.%s `gst-inspect-1.0 cltts` lists them", property,
      suggestion);
  return FALSE;
}

/* Returns: (transfer full): what completes "It takes ..." */
static gchar *
describe_range (GParamSpec *pspec)
{
  GString *names;

  if (G_IS_PARAM_SPEC_DOUBLE (pspec))
    return g_strdup_printf ("a number from %g to %g", G_PARAM_SPEC_DOUBLE (pspec)->minimum,
        G_PARAM_SPEC_DOUBLE (pspec)->maximum);
  if (G_IS_PARAM_SPEC_UINT (pspec))
    return g_strdup_printf ("a whole number from %u to %u", G_PARAM_SPEC_UINT (pspec)->minimum,
        G_PARAM_SPEC_UINT (pspec)->maximum);
  if (!G_IS_PARAM_SPEC_ENUM (pspec))
    return g_strdup ("what `gst-inspect-1.0 cltts` shows");

  names = g_string_new ("one of");
  for (const GEnumValue *value = G_PARAM_SPEC_ENUM (pspec)->enum_class->values; value->value_nick;
       value++)
    g_string_append_printf (names, " %s%s", value->value_nick, value[1].value_nick ? "," : "");
  return g_string_free (names, FALSE);
}

gboolean
cltts_elements_set (GstElement *element, const gchar *property, const gchar *value, GError **error)
{
  GParamSpec *pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), property);
  g_auto (GValue) parsed = G_VALUE_INIT;

  if (!is_settable (pspec))
    return refuse_property (element, property, error);
  if (G_VALUE_HOLDS_STRING (g_value_init (&parsed, pspec->value_type))) {
    g_value_set_string (&parsed, value);
  } else if (!*value || !gst_value_deserialize (&parsed, value) ||
      g_param_value_validate (pspec, &parsed)) {
    g_autofree gchar *range = describe_range (pspec);

    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "\"%s\" is no value for \"%s\", which takes %s", value, pspec->name, range);
    return FALSE;
  }
  g_object_set_property (G_OBJECT (element), property, &parsed);
  return TRUE;
}

gboolean
cltts_elements_set_all (GstElement *element, GStrv settings, GError **error)
{
  for (guint i = 0; settings && settings[i]; i++) {
    const gchar *equals = strchr (settings[i], '=');
    g_autofree gchar *property = g_strndup (settings[i], strcspn (settings[i], "="));

    if (!equals)
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
          "--set takes PROPERTY=VALUE, not \"%s\"", settings[i]);
    if (!equals || !cltts_elements_set (element, property, equals + 1, error))
      return FALSE;
  }
  return TRUE;
}
