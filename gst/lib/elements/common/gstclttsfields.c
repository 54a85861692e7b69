#include "gst/lib/elements/common/gstclttsfields.h"

#include <gobject/gvaluecollector.h>

/* Takes the address of a variable of the value's C type. GLib writes to one only through a va_list.
 */
static void
lend_value (const GValue *value, ...)
{
  g_autofree gchar *problem = NULL;
  va_list args;

  va_start (args, value);
  G_VALUE_LCOPY (value, args, G_VALUE_NOCOPY_CONTENTS, &problem);
  va_end (args);
}

void
gst_cltts_field_set (gpointer field, GValue *owner, GParamSpec *pspec, const GValue *value)
{
  gboolean is_unset = G_VALUE_HOLDS_STRING (value) && !g_value_get_string (value);

  g_value_copy (is_unset ? g_param_spec_get_default_value (pspec) : value, owner);
  lend_value (owner, field);
}

static void
free_value (gpointer value)
{
  g_boxed_free (G_TYPE_VALUE, value);
}

/* Returns: (transfer none): the value that the field of @pspec borrows; it lives as long as @object
 */
static GValue *
get_owner (GObject *object, GParamSpec *pspec)
{
  g_autofree gchar *key = g_strconcat ("cltts-field-", pspec->name, NULL);

  if (!g_object_get_data (object, key))
    g_object_set_data_full (object, key,
        g_boxed_copy (G_TYPE_VALUE, g_param_spec_get_default_value (pspec)), free_value);
  return g_object_get_data (object, key);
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

  gst_cltts_field_set (G_STRUCT_MEMBER_P (object, id), get_owner (object, pspec), pspec, value);
}

void
gst_cltts_fields_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = lock (object);

  g_value_copy (get_owner (object, pspec), value);
}

void
gst_cltts_fields_install (GObjectClass *klass, const GstClttsField *fields, guint count)
{
  klass->set_property = gst_cltts_fields_set_property;
  klass->get_property = gst_cltts_fields_get_property;
  for (guint i = 0; i < count; i++)
    g_object_class_install_property (klass, fields[i].offset, fields[i].pspec);
}
