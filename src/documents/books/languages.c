/* Settles the languages of a draft.
 *
 * Publishing tools write "en" unless they are told otherwise, so many books declare a language that
 * they are not in. A declared language is therefore checked against the text's commonest words. */
#include "opencl/base/macros.h"
#include "src/documents/books/finish.h"
#include "src/text/core/language-code.h"
#include "src/text/sentences/guesser.h"

/* How many bytes of each declared language are checked, and how many must show another language. */
#define SAMPLE_BYTES 100000
#define MIN_EVIDENCE_BYTES 300
/* So much text with hardly a common English word is not English. */
#define MIN_UNCONFIRMED_BYTES 2000

/* What is known of all the passages that declare one language. */
typedef struct {
  const gchar *declared;
  gsize size, sampled, confirmed; /* in bytes */
  ClttsGuesser guesser;
  GHashTable *others; /* the sampled bytes that seem to be in another language, by its code */
} Tally;

static void
tally_free (gpointer data)
{
  g_hash_table_unref (((Tally *) data)->others);
  g_free (data);
}

static void
count_passage (Tally *tally, const gchar *text, gsize size)
{
  ClttsGuesser *guesser = &tally->guesser;
  const gchar *guess;

  tally->size += size;
  if (tally->sampled >= SAMPLE_BYTES)
    return;
  size = MIN (size, SAMPLE_BYTES);
  tally->sampled += size;
  for (const gchar *p = text; p < text + size; p = g_utf8_next_char (p))
    cltts_guesser_push (guesser, g_utf8_get_char (p));
  cltts_guesser_push (guesser, ' ');
  guess = cltts_guesser_get_language (guesser);

  if (cltts_language_code_is_same (guess, tally->declared))
    tally->confirmed += size;
  else if (guess)
    g_hash_table_insert (tally->others, (gpointer) guess,
        GSIZE_TO_POINTER (GPOINTER_TO_SIZE (g_hash_table_lookup (tally->others, guess)) + size));
}

/* Returns: (nullable): the language of the passages of @tally, interned, or NULL if unknown. The
 * guesser knows few languages and would take Catalan for Spanish, so only the tools' default,
 * English, is doubted. */
static const gchar *
judge (const Tally *tally)
{
  GHashTableIter iter;
  gpointer guess, bytes;

  if (!cltts_language_code_is_same (tally->declared, "en"))
    return tally->declared;
  for (g_hash_table_iter_init (&iter, tally->others);
       g_hash_table_iter_next (&iter, &guess, &bytes);) {
    gsize size = GPOINTER_TO_SIZE (bytes);

    if (size >= MIN_EVIDENCE_BYTES && size > tally->sampled / 2 && size > 4 * tally->confirmed)
      return cltts_language_code_intern (guess);
  }
  return tally->sampled >= MIN_UNCONFIRMED_BYTES && tally->confirmed < tally->sampled / 20
      ? NULL
      : tally->declared;
}

/* Returns: (transfer full): a Tally for each declared language */
static GHashTable *
count_languages (ClttsBook *book)
{
  GHashTable *tallies = g_hash_table_new_full (NULL, NULL, NULL, tally_free);

  for (guint i = 0; i < book->passages->len; i++) {
    ClttsPassage *passage = &g_array_index (book->passages, ClttsPassage, i);
    const gchar *text = book->text->str + passage->start;
    gsize size = cltts_book_get_passage_end (book, i) - passage->start, blanks = 0;
    Tally *tally;

    /* Project Gutenberg's header and licence are only spaces by now, and do not count. */
    while (blanks < size && g_ascii_isspace (text[blanks]))
      blanks++;
    if (!passage->language || cltts_language_code_is_same (passage->language, book->language))
      passage->language = book->language;
    if (!passage->language)
      continue;
    tally = g_hash_table_lookup (tallies, passage->language);
    if (!tally) {
      tally =
          cltts_new (Tally, .declared = passage->language, .others = g_hash_table_new (NULL, NULL));
      g_hash_table_insert (tallies, (gpointer) passage->language, tally);
    }
    count_passage (tally, text + blanks, size - blanks);
  }
  return tallies;
}

void
cltts_draft_settle_languages (ClttsDraft *draft)
{
  ClttsBook *book = draft->book;
  g_autoptr (GHashTable) tallies = count_languages (book);
  const Tally *declared = g_hash_table_lookup (tallies, book->language), *largest = declared;

  for (guint i = 0; i < book->passages->len; i++) {
    ClttsPassage *passage = &g_array_index (book->passages, ClttsPassage, i);
    const Tally *tally = g_hash_table_lookup (tallies, passage->language);

    if (tally && (!largest || tally->size > largest->size))
      largest = tally;
    if (tally)
      passage->language = judge (tally);
  }
  /* The language of the pages wins over the book's own only if it has nearly all of the text. */
  if (largest && largest->size > book->text->len / 2 &&
      (!declared || declared->size < largest->size / 10))
    declared = largest;
  book->language = declared ? judge (declared) : book->language;

  for (guint i = 0; i < book->passages->len; i++) {
    ClttsPassage *passage = &g_array_index (book->passages, ClttsPassage, i);

    if (cltts_language_code_is_same (passage->language, book->language))
      passage->language = NULL;
  }
}
