/* Writes an EPUB again with its narration, as EPUB 3's media overlays: a reading system then
 * highlights each sentence while it plays that sentence's clip of the audio.
 *
 * Offsets count the characters of the spoken book's text. Times are in milliseconds from the start
 * of all the speech. Add sentences, words and narrations in the order in which they are heard. */
#pragma once

#include <gio/gio.h>

#include "src/documents/books/book.h"

typedef struct _ClttsReadAlong ClttsReadAlong;

/* An audio file that holds the speech from the time `start` to `end`, after `lead` of silence. */
typedef struct {
  GBytes *audio;
  const gchar *extension, *media_type; /* static */
  gint64 start, end, lead;
} ClttsNarration;

/* @spoken: the book that was read from @file, or some of its chapters; it must outlive the result
 * @stream: gets the new EPUB, a little at a time */
ClttsReadAlong *cltts_read_along_new (
    GBytes *file, const ClttsBook *spoken, GOutputStream *stream, GError **error);
void cltts_read_along_free (ClttsReadAlong *self);

void cltts_read_along_add_sentence (
    ClttsReadAlong *self, guint64 offset, guint64 length, gint64 start);
/* Adds a word, after the first, of the last sentence. Words time a sentence that markup divides. */
void cltts_read_along_add_word (ClttsReadAlong *self, guint64 offset, gint64 start);
gboolean cltts_read_along_add_narration (
    ClttsReadAlong *self, const ClttsNarration *part, GError **error);
/* Writes the pages, their overlays and the rest of the book. */
gboolean cltts_read_along_finish (ClttsReadAlong *self, GError **error);
