/* Reads what is to be spoken. A file is read whole, so that a fault in it is known before any
 * speech; only the text of a pipe or a terminal is spoken while it arrives. An input knows nothing
 * of the job or the pipeline that speaks it. */
#pragma once

#include <gst/cltts/cltts.h>

#include "gst/lib/modules/av/av.h"
#include "src/documents/books/book.h"
#include "src/documents/subtitles/subtitles.h"

#define CLTTS_INPUT_MAX_MEGABYTES 1024

typedef struct {
  GstClttsSettings *settings;  /* for the encoding, and the speakers who are given a voice */
  const gchar *format;         /* nullable: such as "epub", in place of what a file seems to be */
  const gchar *subtitle_track; /* nullable */
  const ClttsFilm *film;       /* nullable: the film that the subtitles are for, if it is open */
  gboolean is_film;            /* any file but one of subtitles is read as a film */
  gboolean wants_subtitles;    /* any file but a film is read as subtitles */
  GCancellable *cancellable;   /* nullable; ends a wait for a pipe */
} ClttsInputParams;

/* Exactly one of book, subtitles and head is set. */
typedef struct {
  ClttsBook *book;
  ClttsSubtitles *subtitles;
  GBytes *head; /* the start of a text that is still arriving */
  gint fd;      /* on which the rest of that text arrives */

  GStrv paths;         /* that were read; NULL for a text that was given directly */
  GPtrArray *warnings; /* sentences for the user */
  GPtrArray *speakers; /* whom the book's labels name; interned */
  gboolean is_ssml;
  gboolean is_terminal;
} ClttsInput;

/* These three fill an input that starts out as zeros. Clear the input after a failure too. */
gboolean cltts_input_take_text (
    ClttsInput *self, const gchar *text, const ClttsInputParams *params, GError **error);
/* @bytes: a whole file. @path: only its name is used */
gboolean cltts_input_take_file (ClttsInput *self, const gchar *path, GBytes *bytes,
    const ClttsInputParams *params, GError **error);
/* @paths: in the order in which they are spoken; "-" is standard input */
gboolean cltts_input_read (
    ClttsInput *self, const gchar *const *paths, const ClttsInputParams *params, GError **error);
void cltts_input_clear (ClttsInput *self);

/* Waits until @fd can be read or @cancellable (nullable) is cancelled. @milliseconds: -1 for ever
 * Returns: FALSE if neither has happened in that time */
gboolean cltts_input_wait (gint fd, gint milliseconds, GCancellable *cancellable);

/* Leaves only the chapters in @selection, such as "2-5,7,9-". Fails unless the input is a book. */
gboolean cltts_input_select_chapters (ClttsInput *self, const gchar *selection, GError **error);
/* These two are about the chapter @index of the input's book. */
const gchar *cltts_input_get_chapter_title (const ClttsInput *self, guint index);
guint64 cltts_input_count_characters (const ClttsInput *self, guint index);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsInput, cltts_input_clear)
