/* What is known about a stretch of the input, beside its text. A note goes by
 * offsets, so it still applies after the text was rewritten. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 start, end; /* in characters of the input */
  gchar *value;
} ClttsNote;

/* Returns: (transfer full) (element-type ClttsNote) */
GArray *cltts_notes_new (void);
void cltts_notes_add (GArray *notes, guint64 start, guint64 end, const gchar *value);
/* Moves the leading notes that start before @offset to a new array. */
GArray *cltts_notes_take_before (GArray *notes, guint64 offset);
/* @notes: (nullable). Returns: (nullable): the first that covers @offset */
const ClttsNote *cltts_notes_find (const GArray *notes, guint64 offset);
