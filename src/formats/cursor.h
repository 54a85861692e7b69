/* Reads little-endian fields from memory, and never past its end. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  const guint8 *data;
  guint64 size;
  gboolean failed; /* sticks; what is read after that is empty or zero */
} ClttsCursor;

static inline ClttsCursor
cltts_cursor_take (ClttsCursor *self, guint64 size)
{
  ClttsCursor part = { self->data, size, FALSE };

  self->failed |= size > self->size;
  if (self->failed)
    return (ClttsCursor){ self->data, 0, TRUE };
  self->data += size;
  self->size -= size;
  return part;
}

/* What follows the first @offset bytes. */
static inline ClttsCursor
cltts_cursor_from (ClttsCursor self, guint64 offset)
{
  cltts_cursor_take (&self, offset);
  return self;
}

/* An unsigned integer of up to 8 bytes. */
static inline guint64
cltts_cursor_read (ClttsCursor *self, guint size)
{
  ClttsCursor field = cltts_cursor_take (self, size);
  guint64 value = 0;

  memcpy (&value, field.data, field.size);
  return value;
}
