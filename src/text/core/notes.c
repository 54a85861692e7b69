#include "src/text/core/notes.h"

#include "opencl/base/macros.h"

static void
note_clear (gpointer data)
{
  g_free (((ClttsNote *) data)->value);
  g_free (((ClttsNote *) data)->alphabet);
}

GArray *
cltts_notes_new (void)
{
  return cltts_owning_array_new (sizeof (ClttsNote), note_clear);
}

void
cltts_notes_add (GArray *notes, const ClttsNote *note)
{
  ClttsNote copy = *note;

  copy.value = g_strdup (note->value);
  copy.alphabet = g_strdup (note->alphabet);
  g_array_append_val (notes, copy);
}

GArray *
cltts_notes_select (const GArray *notes, const gchar *alphabet)
{
  GArray *selected = cltts_notes_new ();

  for (guint i = 0; notes && i < notes->len; i++) {
    const ClttsNote *note = &g_array_index (notes, ClttsNote, i);

    if (!note->alphabet || g_strcmp0 (note->alphabet, alphabet) == 0)
      cltts_notes_add (selected, note);
  }
  return selected;
}

GArray *
cltts_notes_take_before (GArray *notes, guint64 offset)
{
  GArray *taken = cltts_notes_new ();

  while (taken->len < notes->len && g_array_index (notes, ClttsNote, taken->len).start < offset)
    cltts_notes_add (taken, &g_array_index (notes, ClttsNote, taken->len));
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
