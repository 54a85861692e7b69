/* Properties that are stored in the fields of a struct, so that a class needs no code for each. */
#pragma once

#include <gst/gst.h>

/* The field must have the C type of the property, such as gchar * for a string. */
typedef struct {
  glong offset;
  GParamSpec *pspec;
} GstClttsField;

/* Frees a string or a boxed value that @field held. A NULL string gets the default of @pspec. */
void gst_cltts_field_set (gpointer field, GParamSpec *pspec, const GValue *value);
void gst_cltts_field_get (gconstpointer field, GValue *value);

/* Installs properties that are fields of the instance, and the two handlers below, which the class
 * may then replace. Each property's id is its offset, so a class's other properties take ids from
 * the size of the instance on. The class frees its strings and boxed values itself. */
void gst_cltts_fields_install (GObjectClass *klass, const GstClttsField *fields, guint count);
/* In a GstObject, these two take the object lock. */
void gst_cltts_fields_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec);
void gst_cltts_fields_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec);
