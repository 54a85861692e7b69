/* Keeps a record for each voice of a stream. For the reader's thread.
 *
 * The first 600 characters that a voice speaks *shape* the voice: they set its gain and, with
 * VoxCPM, the clip that later sentences are cloned from. After that the voice stays as it is, so a
 * later sentence sounds the same even if the sentences in between were skipped. */
#pragma once

#include "src/audio/leveller.h"
#include "src/engine/engine.h"

typedef struct {
  ClttsVoiceLevel *level; /* NULL unless there is a target loudness */
  guint64 n_characters;   /* that the voice has been given so far */
} GstClttsVoiceRecord;

/* Counts a sentence of @length characters. Returns: whether the sentence still shapes the voice */
gboolean gst_cltts_voice_record_count (GstClttsVoiceRecord *self, guint length);

/* Returns: (transfer full): an empty table of records */
GHashTable *gst_cltts_levels_new (void);

/* Finds or makes the record of @voice, which was opened with @query. Making a record may wait for
 * the voice's calibration.
 * @loudness: the target in LUFS, or 0
 * Returns: (transfer none): valid until the next call */
GstClttsVoiceRecord *gst_cltts_levels_find (GHashTable *records, const ClttsVoiceQuery *query,
    ClttsVoice *voice, gdouble loudness, GError **error);
