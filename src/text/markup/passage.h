/* The structure of a text that a document reader has already parsed.
 *
 * The reader of an EPUB or a web page removes the markup and decodes the entities. What is left is
 * literal text: a "<script>" in it is a word of the book, and must not be parsed again. So the
 * structure travels beside the text, as an array of passages. A passage starts wherever something
 * changes, and lasts until the next passage starts. For example:
 *
 *   "Night"             a heading
 *   "\n\nShe said"      prose, after a paragraph break
 *   " bonne nuit."      prose, after no break, in French
 *
 * The white space that separates two passages belongs to the second. */
#pragma once

#include "src/text/sentences/splitter.h"

typedef enum {
  CLTTS_PASSAGE_PROSE,
  CLTTS_PASSAGE_HEADING,
  CLTTS_PASSAGE_CODE, /* one line of a block of code */
  /* No reader has parsed this text, so the element parses it, as SSML or as streamed text. */
  CLTTS_PASSAGE_UNPARSED,
} ClttsPassageKind;

typedef struct {
  gsize start; /* in bytes of the text; the key to search by */
  ClttsBreak before;
  ClttsPassageKind kind;
  gboolean is_note;      /* part of a footnote */
  gboolean has_markers;  /* from a plain text file, where _underscores_ may mark emphasis */
  const gchar *language; /* interned; NULL for the main language of the document */
  const gchar *voice;    /* interned; a name as in SSML's <voice>, or NULL for the narrator */
  const gchar *speaker;  /* interned; who speaks in a script or a dialogue, or NULL */
} ClttsPassage;

/* A text and its structure. Nothing is owned. */
typedef struct {
  const gchar *text; /* UTF-8 */
  gsize size;
  const GArray *passages; /* ClttsPassage, in order; the first starts at 0 */
  const gchar *language;  /* the main language; interned, or NULL to use the voice's */
} ClttsParsedText;
