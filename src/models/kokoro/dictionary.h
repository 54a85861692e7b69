/* English words in Kokoro's symbols, from the dictionaries of misaki, the library that
 * transcribed the model's training text. */
#pragma once

#include "src/models/kokoro/symbols.h"
#include "src/phonemes/heteronyms/heteronyms.h"

typedef struct _ClttsKokoroDictionaries ClttsKokoroDictionaries;
typedef struct _ClttsKokoroDictionary ClttsKokoroDictionary;

/* Their names in a model's folder. It ends with NULL. */
extern const gchar *const cltts_kokoro_dictionary_files[];

/* It reads nothing yet. */
ClttsKokoroDictionaries *cltts_kokoro_dictionaries_new (const gchar *folder);
void cltts_kokoro_dictionaries_free (ClttsKokoroDictionaries *self);

/* Reads the files of @accent the first time. Thread-safe.
 * @dictionary: (out) (transfer none) (nullable): NULL if the folder has none of them */
gboolean cltts_kokoro_dictionaries_get (ClttsKokoroDictionaries *self, ClttsKokoroAccent accent,
    const ClttsKokoroDictionary **dictionary, GError **error);

/* What a word's sound depends on, apart from its spelling. */
typedef struct {
  const gchar *next; /* the symbols of the next word; NULL before a pause */
  /* Nullable: the form that the word must have, in Kokoro's symbols. */
  const ClttsHeteronym *heteronym;
  /* Nullable: tells the part of speech of any other word. The word starts at @position in its text.
   */
  const ClttsTagger *tagger;
  guint position;
} ClttsKokoroContext;

/* Whether @word has an entry of its own, rather than one for its stem or for each of its parts. */
gboolean cltts_kokoro_dictionary_has (const ClttsKokoroDictionary *self, const gchar *word);

/* Thread-safe. Returns: (transfer full) (nullable): NULL if the dictionary lacks the word, or the
 * form of a heteronym */
gchar *cltts_kokoro_dictionary_look_up (
    const ClttsKokoroDictionary *self, const gchar *word, const ClttsKokoroContext *context);
