#include "src/text/notes.h"

static void
note_clear (gpointer data)
{
  g_free (((ClttsNote *) data)->value);
}

GArray *
cltts_notes_new (void)
{
  GArray *notes = g_array_new (FALSE, FALSE, sizeof (ClttsNote));

  g_array_set_clear_func (notes, note_clear);
  return notes;
}

void
cltts_notes_add (GArray *notes, guint64 start, guint64 end, const gchar *value)
{
  g_array_append_vals (notes, &(ClttsNote){ start, end, g_strdup (value) }, 1);
}

GArray *
cltts_notes_take_before (GArray *notes, guint64 offset)
{
  GArray *taken = cltts_notes_new ();

  while (taken->len < notes->len && g_array_index (notes, ClttsNote, taken->len).start < offset) {
    const ClttsNote *note = &g_array_index (notes, ClttsNote, taken->len);

    cltts_notes_add (taken, note->start, note->end, note->value);
  }
  g_array_remove_range (notes, 0, taken->len);
  return taken;
}

const ClttsNote *
cltts_notes_find (const GArray *notes, guint64 offset)
{
  for (guint i = 0; notes && i < notes->len; i++) {
    const ClttsNote *note = &g_array_index (notes, ClttsNote, i);

    if (offset >= note->start && offset < note->end)
      return note;
  }
  return NULL;
}
