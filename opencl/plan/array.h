/* A strided view of numbers in host memory, such as a tensor from a model's file. */
#pragma once

#include <glib.h>
#include <string.h>

#define CLTTS_ARRAY_AXES 3

typedef enum { CLTTS_F32, CLTTS_BF16, CLTTS_F16 } ClttsNumberType;

/* Axes beyond the array's rank have size 1. The data need not be aligned. */
typedef struct {
  const guint8 *data; /* little-endian; NULL for "no array" */
  guint size[CLTTS_ARRAY_AXES];
  gssize stride[CLTTS_ARRAY_AXES]; /* in bytes */
  ClttsNumberType type;
} ClttsArray;

/* A view of the floats at @data, in row-major order. */
ClttsArray cltts_array (gconstpointer data, guint size0, guint size1, guint size2);

/* These return another view of the same data. */
ClttsArray cltts_array_slice (ClttsArray self, guint axis, guint first, guint count);
ClttsArray cltts_array_reverse (ClttsArray self, guint axis);
ClttsArray cltts_array_swap (ClttsArray self, guint axis, guint other);

static inline gsize
cltts_array_count (const ClttsArray *self)
{
  return (gsize) self->size[0] * self->size[1] * self->size[2];
}

gfloat cltts_half_to_float (guint16 half);

static inline gfloat
cltts_array_get (const ClttsArray *self, guint i, guint j, guint k)
{
  const guint8 *at = self->data + i * self->stride[0] + j * self->stride[1] + k * self->stride[2];
  gfloat value = 0;

  if (self->type == CLTTS_F16)
    return cltts_half_to_float (at[0] | at[1] << 8);
  if (self->type == CLTTS_BF16)
    memcpy ((guint8 *) &value + 2, at, 2);
  else
    memcpy (&value, at, sizeof (value));
  return value;
}

/* Writes the values, times @scale, to @out in row-major order. */
void cltts_array_copy (const ClttsArray *self, gfloat scale, gfloat *out);
