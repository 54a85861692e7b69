/* What a stream has learned of each of its voices. For the reader's thread.
 *
 * A voice is shaped by the start of its text: that sets its gain, and with VoxCPM its anchor. After
 * that nothing changes, so a later sentence sounds the same whatever was spoken in between. */
#pragma once

#include "src/audio/leveller.h"
#include "src/engine/engine.h"

typedef struct {
  ClttsVoiceLevel *level; /* NULL unless there is a target loudness */
  guint64 n_characters;   /* that it has been given */
} GstClttsVoiceRecord;

/* Counts a sentence of @length characters. Returns: whether that still shapes the voice */
gboolean gst_cltts_voice_record_count (GstClttsVoiceRecord *self, guint length);

typedef struct _GstClttsLevels GstClttsLevels;

GstClttsLevels *gst_cltts_levels_new (void);
void gst_cltts_levels_free (GstClttsLevels *self);

/* Finds the record of @voice, which @query gave. A new one may wait for the voice's calibration.
 * @loudness: the target in LUFS, or 0
 * Returns: (transfer none): valid until the next call */
GstClttsVoiceRecord *gst_cltts_levels_find (GstClttsLevels *self, const ClttsVoiceQuery *query,
    ClttsVoice *voice, gdouble loudness, GError **error);
