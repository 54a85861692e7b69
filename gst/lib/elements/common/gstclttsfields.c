#include "gst/lib/elements/common/gstclttsfields.h"

void
gst_cltts_field_set (gpointer field, GParamSpec *pspec, const GValue *value)
{
  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (value))) {
    case G_TYPE_STRING:
      g_free (*(gchar **) field);
      *(gchar **) field = g_value_dup_string (
          g_value_get_string (value) ? value : g_param_spec_get_default_value (pspec));
      break;
    case G_TYPE_BOXED:
      if (*(gpointer *) field)
        g_boxed_free (pspec->value_type, *(gpointer *) field);
      *(gpointer *) field = g_value_dup_boxed (value);
      break;
    case G_TYPE_DOUBLE:
      *(gdouble *) field = g_value_get_double (value);
      break;
    case G_TYPE_INT64:
      *(gint64 *) field = g_value_get_int64 (value);
      break;
    case G_TYPE_UINT64:
      *(guint64 *) field = g_value_get_uint64 (value);
      break;
    case G_TYPE_BOOLEAN:
      *(gboolean *) field = g_value_get_boolean (value);
      break;
    case G_TYPE_ENUM:
      *(gint *) field = g_value_get_enum (value);
      break;
    case G_TYPE_INT:
      *(gint *) field = g_value_get_int (value);
      break;
    default:
      *(guint *) field = g_value_get_uint (value);
  }
}

void
gst_cltts_field_get (gconstpointer field, GValue *value)
{
  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (value))) {
    case G_TYPE_STRING:
      g_value_set_string (value, *(gchar *const *) field);
      break;
    case G_TYPE_BOXED:
      g_value_set_boxed (value, *(const gpointer *) field);
      break;
    case G_TYPE_DOUBLE:
      g_value_set_double (value, *(const gdouble *) field);
      break;
    case G_TYPE_INT64:
      g_value_set_int64 (value, *(const gint64 *) field);
      break;
    case G_TYPE_UINT64:
      g_value_set_uint64 (value, *(const guint64 *) field);
      break;
    case G_TYPE_BOOLEAN:
      g_value_set_boolean (value, *(const gboolean *) field);
      break;
    case G_TYPE_ENUM:
      g_value_set_enum (value, *(const gint *) field);
      break;
    case G_TYPE_INT:
      g_value_set_int (value, *(const gint *) field);
      break;
    default:
      g_value_set_uint (value, *(const guint *) field);
  }
}

static GMutexLocker *
lock (GObject *object)
{
  return GST_IS_OBJECT (object) ? g_mutex_locker_new (GST_OBJECT_GET_LOCK (object)) : NULL;
}

void
gst_cltts_fields_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock (object);

  gst_cltts_field_set (G_STRUCT_MEMBER_P (object, id), pspec, value);
}

void
gst_cltts_fields_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock (object);

  gst_cltts_field_get (G_STRUCT_MEMBER_P (object, id), value);
}

void
gst_cltts_fields_install (GObjectClass *klass, const GstClttsField *fields, guint count)
{
  klass->set_property = gst_cltts_fields_set_property;
  klass->get_property = gst_cltts_fields_get_property;
  for (guint i = 0; i < count; i++)
    g_object_class_install_property (klass, fields[i].offset, fields[i].pspec);
}
