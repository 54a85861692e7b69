/* A note is a fact about a range of the input, such as an SSML mark or a pronunciation. The range
 * is given in offsets of the input, so a note still applies after normalisation has rewritten the
 * text.
 */
#pragma once

#include <glib.h>

typedef struct {
  guint64 start, end; /* in characters of the input; equal for a mark */
  gchar *value;       /* the name of a mark, or the phonemes of a pronunciation */
  gchar *alphabet;    /* of a pronunciation, in small letters; NULL for IPA */
} ClttsNote;

/* Returns: (transfer full) (element-type ClttsNote): an empty array that owns its notes' strings */
GArray *cltts_notes_new (void);
/* Appends a copy of @note. */
void cltts_notes_add (GArray *notes, const ClttsNote *note);
/* @notes, @alphabet: (nullable)
 * Returns: (transfer full): copies of the pronunciations that are in IPA or in @alphabet */
GArray *cltts_notes_select (const GArray *notes, const gchar *alphabet);
/* Removes the leading notes that start before @offset. Returns: (transfer full): those notes */
GArray *cltts_notes_take_before (GArray *notes, guint64 offset);
/* @notes: (nullable). Returns: (transfer none) (nullable): the first note whose range has @offset
 */
const ClttsNote *cltts_notes_find (const GArray *notes, guint64 offset);
