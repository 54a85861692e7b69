/* A language module: where the language's sentences end, and how its text is read aloud.
 *
 * To add one, fill in a ClttsLanguage and list it in language.c. Text in a language without a
 * module is not normalised, and is split into sentences by the rules that all languages share. */
#pragma once

#include "src/text/core/rewrite.h"
#include "src/text/reading/abbreviations.h"

/* Decides whether a full stop before a space ends a sentence. A table ends with an empty rule. */
typedef struct {
  const gchar *before; /* a pattern for the end of the text, including the stop */
  /* A pattern for the start of the next word, or NULL for any. If that word is a number, the
   * pattern also sees the word after it. In streamed text, the sentence must wait for those
   * words. */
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

/* The functions get a @code with its region, such as en-GB, since dates and numbers depend on
 * it. */
struct _ClttsLanguage {
  const gchar *code; /* without a region */

  /* The most common words, for guessing a text's language: lower case, with spaces around each. */
  const gchar *common_words;
  /* Optional, in the same form: words that no other language has, so that one of them decides. */
  const gchar *own_words;
  /* Optional: a pattern for hyphenated words, which keep their hyphen when a line ends at it. */
  const gchar *compounds;

  const ClttsStopRule *stop_rules; /* nullable; the first that matches decides */
  const ClttsAbbreviation *abbreviations;
  /* Words such as "The", whose capital shows that a sentence starts; with spaces around each. */
  const gchar *openers;
  gboolean trusts_icu; /* also use ICU's list of the language's abbreviations */

  /* Optional: spells out the numbers, symbols and abbreviations of a sentence, after cltts_tidy().
   * It may leave plain cardinal numbers as digits; see cltts_spellout_digits(). */
  void (*normalize) (const ClttsLanguage *self, ClttsText *sentence, const gchar *code);
  /* Appends the reading to @out. Returns: FALSE if the content is best read as plain text */
  gboolean (*say_as) (
      const ClttsLanguage *self, GString *out, const ClttsSayAs *request, const gchar *code);
  const ClttsPair *character_names; /* nullable; how to say punctuation and symbols */
};

#define CLTTS_N_LANGUAGES 9
#define CLTTS_ENGLISH_INDEX 0
extern const ClttsLanguage *const cltts_languages[CLTTS_N_LANGUAGES];

/* @code: (nullable). Returns: its module, or the one for all other languages */
const ClttsLanguage *cltts_language_find (const gchar *code);

typedef struct {
  guint year, month, day; /* 0 for a part that is missing */
} ClttsDate;

/* Reads the numbers of a date in the order of its format, such as "dmy".
 * Returns: FALSE if @request is no such date */
gboolean cltts_say_as_get_date (const ClttsSayAs *request, ClttsDate *date);
gboolean cltts_say_as_is_ordinal (const ClttsSayAs *request);
gboolean cltts_say_as_is_cardinal (const ClttsSayAs *request);
