/* The names of punctuation and other symbols in a language. They come from the dictionaries that
 * speech-dispatcher installs, so a symbol is called the same whether it or the module names it. */
#pragma once

#include <glib.h>

/* The dispatcher's punctuation modes. A symbol's level is the lowest mode that names the symbol. */
typedef enum {
  CLTTS_PUNCTUATION_NONE,
  CLTTS_PUNCTUATION_SOME,
  CLTTS_PUNCTUATION_MOST,
  CLTTS_PUNCTUATION_ALL,
  CLTTS_PUNCTUATION_ALONE, /* only as a character or a key */
} ClttsPunctuation;

typedef struct {
  const gchar *name; /* interned */
  ClttsPunctuation level;
} ClttsSymbol;

/* Returns: @fallback if @word is not one of the dispatcher's for a level */
ClttsPunctuation cltts_punctuation_parse (const gchar *word, ClttsPunctuation fallback);

/* @language: such as "pt-BR". What its dictionaries lack is in English.
 * Returns: (transfer full) (element-type utf8 ClttsSymbol): by the symbol as written, or by a name
 * for a use of it, such as ". sentence ending" */
GHashTable *cltts_symbols_load (const gchar *language);
