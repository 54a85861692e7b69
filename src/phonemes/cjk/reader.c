#include "src/phonemes/cjk/reader.h"

#include "opencl/base/macros.h"

GArray *
cltts_read_words_new (void)
{
  return cltts_string_owning_array_new (ClttsReadWord, phonemes);
}

void
cltts_read_words_add (GArray *words, const ClttsText *text, guint start, guint end,
    const gchar *phonemes, gboolean is_attached)
{
  ClttsReadWord *last = words->len ? &g_array_index (words, ClttsReadWord, words->len - 1) : NULL;
  ClttsReadWord word = { NULL, text->chars[start].offset, text->chars[end - 1].offset + 1 };

  /* What the next character does not stand for was rewritten, as the colon of 2:05 was. */
  if (end < text->length)
    word.end = MAX (word.end, text->chars[end].offset);
  if (last &&
      (word.start < last->end ||
          (is_attached && word.start == last->end && *last->phonemes && *phonemes))) {
    g_autofree gchar *before = last->phonemes;

    last->phonemes = g_strconcat (before, is_attached ? "" : " ", phonemes, NULL);
    last->end = MAX (last->end, word.end);
    return;
  }
  word.phonemes = g_strdup (phonemes);
  g_array_append_val (words, word);
}

const gchar *
cltts_cjk_find_dictionary (const gchar *variable, const gchar *const *paths)
{
  const gchar *const chosen[] = { g_getenv (variable), NULL };

  for (paths = *chosen && **chosen ? chosen : paths; *paths; paths++) {
    if (g_file_test (*paths, G_FILE_TEST_EXISTS))
      return *paths;
  }
  return NULL;
}
