/* Reads little-endian fields from memory, and never past its end. */
#pragma once

#include "src/formats/file.h"

typedef struct {
  const guint8 *data;
  guint64 size;
  ClttsFile *file; /* to fetch the bytes from; NULL if they are in memory already */
  gboolean failed; /* stays set; later reads give empty ranges and zeros */
} ClttsCursor;

static inline ClttsCursor
cltts_cursor_take (ClttsCursor *self, guint64 size)
{
  ClttsCursor part = { .data = self->data, .size = size, .file = self->file };

  self->failed |= size > self->size;
  if (self->failed)
    return (ClttsCursor){ .data = self->data, .failed = TRUE };
  self->data += size;
  self->size -= size;
  return part;
}

/* Returns: a cursor for the bytes from @offset on */
static inline ClttsCursor
cltts_cursor_from (ClttsCursor self, guint64 offset)
{
  cltts_cursor_take (&self, offset);
  return self;
}

/* Fetches all of the cursor's bytes. Returns: their address, for reading them directly */
static inline const guint8 *
cltts_cursor_fetch (ClttsCursor self)
{
  if (self.file)
    cltts_file_fetch (self.file, self.data, self.size);
  return self.data;
}

/* An unsigned integer of up to 8 bytes. */
static inline guint64
cltts_cursor_read (ClttsCursor *self, guint size)
{
  ClttsCursor field = cltts_cursor_take (self, size);
  guint64 value = 0;

  memcpy (&value, cltts_cursor_fetch (field), field.size);
  return value;
}
