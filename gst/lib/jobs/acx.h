/* The preset "acx": what ACX, Audible's service for producers, requires of each file. */
#pragma once

#include "gst/lib/audio-formats.h"
#include "src/audio/master.h"

/* A file may last two hours. A longer chapter goes on in another file after this time. */
#define CLTTS_ACX_SPLIT_TIME (GST_SECOND * 60 * 118)

/* Fills in what the user has left open, and refuses a choice that ACX would. */
gboolean cltts_acx_choose_encoding (ClttsEncoding *encoding, GError **error);
/* Sets the silences, the level and the ceiling of a @master that has its samples. */
void cltts_acx_prepare (ClttsMaster *master);

/* ACX takes digital silence for a fault, so a faint, steady noise goes under the whole file. Start
 * each file with zeros. */
typedef struct {
  guint32 random;
  gfloat last;
} ClttsRoomTone;

void cltts_room_tone_add (ClttsRoomTone *self, GArray *samples);

/* Decodes the MP3 file @path, and appends to @report a line with its figures and its @name.
 * @passes: is set to FALSE if the file misses a requirement, and is otherwise left alone */
gboolean cltts_acx_measure (
    const gchar *path, const gchar *name, GString *report, gboolean *passes, GError **error);
