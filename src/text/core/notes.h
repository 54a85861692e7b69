/* What is known about a stretch of the input, beside its text. A note goes by
 * offsets, so it still applies after the text was rewritten. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 start, end; /* in characters of the input */
  gchar *value;
  gchar *alphabet; /* of a pronunciation, in small letters; NULL for IPA */
} ClttsNote;

/* Returns: (transfer full) (element-type ClttsNote) */
GArray *cltts_notes_new (void);
/* Appends a copy of @note. */
void cltts_notes_add (GArray *notes, const ClttsNote *note);
/* @notes, @alphabet: (nullable)
 * Returns: (transfer full): the pronunciations that are in IPA or in @alphabet */
GArray *cltts_notes_select (const GArray *notes, const gchar *alphabet);
/* Moves the leading notes that start before @offset to a new array. */
GArray *cltts_notes_take_before (GArray *notes, guint64 offset);
/* @notes: (nullable). Returns: (nullable): the first that covers @offset */
const ClttsNote *cltts_notes_find (const GArray *notes, guint64 offset);
