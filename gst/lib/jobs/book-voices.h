/* Chooses the voices of a book by its languages, before anything is spoken. */
#pragma once

#include <gst/cltts/cltts.h>

#include "src/documents/books/book.h"

/* As far as @settings leave the choice open, this sets their voice to an installed one that reads
 * the book's main language. Each paragraph in another language gets such a voice too, through the
 * "speaker-map" and ClttsPassage.voice. A foreign phrase inside a paragraph stays with the voice of
 * that paragraph, which pronounces it by the rules of its language.
 *
 * It fails, with the model to download, if the choice is open and no installed voice reads the main
 * language. Any other language that lacks a voice adds a warning to @book. */
gboolean cltts_book_choose_voices (ClttsBook *book, GstClttsSettings *settings, GError **error);
