/* A language as a module: where its sentences end, and how its text is read aloud.
 *
 * To add one, fill in a ClttsLanguage and list it in language.c. A language without a module keeps
 * its text, and has its sentences found by what all languages share. */
#pragma once

#include "src/text/core/rewrite.h"
#include "src/text/reading/abbreviations.h"

/* Decides about a full stop that a space follows. The last rule of a table is empty. */
typedef struct {
  const gchar *before; /* a pattern for the end of the text, with the stop */
  /* A pattern for the start of the next word, or NULL for any. After a number, it also sees the
   * word after that. To look at it delays the sentence by that word. */
  const gchar *after;
  gboolean ends_sentence;
} ClttsStopRule;

/* What SSML's say-as asks for. */
typedef struct {
  const gchar *content;
  const gchar *kind;   /* "interpret-as" */
  const gchar *format; /* nullable */
} ClttsSayAs;

typedef struct _ClttsLanguage ClttsLanguage;

/* The functions get the whole @code, since a region has its own dates and numbers. */
struct _ClttsLanguage {
  const gchar *code; /* without a region */

  /* Its commonest words, which tell it from others: in small letters, with a space around each. */
  const gchar *common_words;
  /* Optional: likewise, words that no other language has, so that one of them is enough. */
  const gchar *own_words;
  /* Optional: a pattern for the words whose hyphen is their own, also at the end of a line. */
  const gchar *compounds;

  const ClttsStopRule *stop_rules; /* nullable; the first that matches decides */
  const ClttsAbbreviation *abbreviations;
  /* Words that are only written with a capital at a sentence's start, with a space around each. */
  const gchar *openers;
  gboolean trusts_icu; /* to know further abbreviations */

  /* Optional: spells out the numbers, symbols and abbreviations of a tidy sentence. It may leave
   * whole numbers that are read as in counting; see cltts_spellout_digits(). */
  void (*normalize) (const ClttsLanguage *self, ClttsText *sentence, const gchar *code);
  /* Appends the reading to @out. Returns: FALSE if the content is best read as plain text */
  gboolean (*say_as) (
      const ClttsLanguage *self, GString *out, const ClttsSayAs *request, const gchar *code);
  const ClttsPair *character_names; /* nullable; of marks and symbols */
};

#define CLTTS_N_LANGUAGES 9
#define CLTTS_ENGLISH_INDEX 0
extern const ClttsLanguage *const cltts_languages[CLTTS_N_LANGUAGES];

/* @code: (nullable). Returns: its module, or the one for all other languages */
const ClttsLanguage *cltts_language_find (const gchar *code);

typedef struct {
  guint year, month, day; /* 0 where it has none */
} ClttsDate;

/* Reads the numbers of a date in the order of its format, such as "dmy".
 * Returns: FALSE if @request is no such date */
gboolean cltts_say_as_get_date (const ClttsSayAs *request, ClttsDate *date);
gboolean cltts_say_as_is_ordinal (const ClttsSayAs *request);
gboolean cltts_say_as_is_cardinal (const ClttsSayAs *request);
