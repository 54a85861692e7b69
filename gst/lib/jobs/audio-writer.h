/* Encodes samples that are already at hand into a file, on the caller's thread. */
#pragma once

#include "gst/lib/audio-formats.h"

typedef struct _ClttsAudioWriter ClttsAudioWriter;

/* Returns: (transfer full) (nullable): the mono F32 audio, at each rate, that @encoding takes */
GstCaps *cltts_audio_writer_dup_caps (const ClttsEncoding *encoding, GError **error);

ClttsAudioWriter *cltts_audio_writer_new (
    const ClttsEncoding *encoding, guint rate, const gchar *path, GError **error);
/* @samples: (element-type gfloat). Returns: FALSE after a failure, which the closing reports */
gboolean cltts_audio_writer_push (ClttsAudioWriter *self, const GArray *samples);
/* Completes the file. @self: (transfer full) */
gboolean cltts_audio_writer_close (ClttsAudioWriter *self, GError **error);

/* Waits up to @timeout for the end of @pipeline. Returns: FALSE if it has posted an error */
gboolean cltts_pipeline_check (GstElement *pipeline, GstClockTime timeout, GError **error);
