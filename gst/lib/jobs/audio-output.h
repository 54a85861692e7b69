/* Where a book's audio goes: to the loudspeakers, or through an encoder into a file or a pipe. */
#pragma once

#include "gst/lib/audio-formats.h"
#include "gst/lib/jobs/outputs.h"
#include "gst/lib/modules/av/av.h"
#include "src/engine/work-folder.h"

typedef struct {
  GstElement *bin;                /* with a pad "sink" */
  const ClttsAudioFormat *format; /* NULL for the loudspeakers */
  ClttsOutputFile *file;          /* borrowed; NULL for the loudspeakers */
  /*< private >*/
  GstElement *encoder, *sink; /* the bin's */
} ClttsAudioOutput;

/* Makes the bin, and opens no file yet.
 * @path: (nullable): "-" for standard output, NULL for the loudspeakers
 * @format: (nullable): in place of the extension of @path
 * @rate, @kilobits: as in ClttsEncoding */
gboolean cltts_audio_output_init (ClttsAudioOutput *self, const gchar *path, const gchar *format,
    guint rate, guint kilobits, GError **error);
/* Returns: (nullable): the format that @format (nullable) names, or else the extension of @path */
const ClttsAudioFormat *cltts_audio_output_find_format (
    const gchar *path, const gchar *format, GError **error);
/* Call this once, before the bin starts.
 * Returns: whether @file can seek, so that the encoder can complete its header at the end */
gboolean cltts_audio_output_set_file (ClttsAudioOutput *self, ClttsOutputFile *file);
/* Whether the output is a file on a disk. */
gboolean cltts_audio_output_is_stored (const ClttsAudioOutput *self);
/* Adds to a stored file, whose bin has had EOS, those @tags that the format can hold. That takes a
 * copy of the file, for which @work (nullable) gives up its room if it must.
 * @warnings: gets sentences */
gboolean cltts_audio_output_finish (ClttsAudioOutput *self, const ClttsTags *tags,
    ClttsWorkFolder *work, GPtrArray *warnings, GError **error);
void cltts_audio_output_clear (ClttsAudioOutput *self);
