/* What `say` and `dub` are to speak. Files are read whole, so that a fault in one is known before
 * anything is spoken. */
#pragma once

#include "gst/command/file-kinds.h"
#include "src/documents/books/book.h"
#include "src/documents/subtitles/subtitles.h"

typedef struct {
  ClttsFileKind kind;           /* unknown unless the user has named it */
  const gchar *encoding;        /* nullable */
  const gchar *subtitle_track;  /* nullable */
  const gchar *const *speakers; /* those who are given a voice */
  gboolean wants_subtitles;     /* anything else is an error */
} ClttsInputParams;

/* It is one of a book, subtitles, or a text that is still arriving. */
typedef struct {
  ClttsBook *book;
  ClttsSubtitles *subtitles;
  GBytes *head; /* what has arrived */
  gint fd;      /* that the rest arrives on; it stays open until the process ends */

  gboolean is_ssml;
  gboolean is_terminal;
} ClttsInput;

/* These fill an input that starts out as zeros. */
gboolean cltts_input_take_text (
    ClttsInput *self, const gchar *text, const ClttsInputParams *params, GError **error);
/* @paths: in the order in which they are spoken; "-" is standard input */
gboolean cltts_input_read (
    ClttsInput *self, const gchar *const *paths, const ClttsInputParams *params, GError **error);
void cltts_input_clear (ClttsInput *self);

/* Leaves only the chapters in @selection, such as "2-5,7,9-". */
gboolean cltts_input_select_chapters (ClttsInput *self, const gchar *selection, GError **error);
/* Prints the readers' warnings, and one for each speaker of @params who never speaks. */
void cltts_input_warn (const ClttsInput *self, const ClttsInputParams *params);
