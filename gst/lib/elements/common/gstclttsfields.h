/* Properties that are stored in the fields of a struct, so that a class needs no code for each. */
#pragma once

#include <gst/gst.h>

/* The field must have the C type of the property, such as gchar * for a string. It is a read-only
 * view of a GValue, which owns any string or boxed value. */
typedef struct {
  glong offset;
  GParamSpec *pspec;
} GstClttsField;

/* Copies @value to @owner, and makes @field a view of that. A NULL string becomes the default. */
void gst_cltts_field_set (gpointer field, GValue *owner, GParamSpec *pspec, const GValue *value);

/* Installs properties that are fields of the instance, and the two handlers below, which the class
 * may then replace. Each property's id is its offset, so a class's other properties take ids from
 * the size of the instance on. A default other than zero needs G_PARAM_CONSTRUCT. */
void gst_cltts_fields_install (GObjectClass *klass, const GstClttsField *fields, guint count);
/* In a GstObject, these two take the object lock. */
void gst_cltts_fields_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec);
void gst_cltts_fields_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec);
