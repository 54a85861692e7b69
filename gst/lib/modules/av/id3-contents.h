/* The table of contents of an MP3 file with many chapters.
 *
 * An ID3 table (a CTOC frame) counts its entries in one byte. FFmpeg puts all chapters into one
 * table, whose count then wraps: 300 chapters become 44. The format allows a table to list other
 * tables, so the file is mended to have a top table with a table for each 255 chapters. */
#pragma once

#include <glib.h>

#define CLTTS_ID3_MAX_ENTRIES 255

/* Returns: the bytes of padding that the tag needs for cltts_id3_nest_contents() */
guint cltts_id3_measure_padding (guint n_chapters);
/* Rewrites, in place, the ID3v2.3 tag that FFmpeg wrote at the start of the file @path.
 * Returns: FALSE if that was not possible; the file then keeps the table that FFmpeg wrote */
gboolean cltts_id3_nest_contents (const gchar *path, guint n_chapters);
