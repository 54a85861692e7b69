/* Where `say` puts its audio: the speakers, standard output, or a file. A file takes its name only
 * when it is finished. */
#pragma once

#include "gst/lib/audio-formats.h"
#include "gst/lib/jobs/outputs.h"
#include "gst/lib/modules/av/av.h"

typedef struct {
  GstElement *bin;                /* with a sink pad */
  const ClttsAudioFormat *format; /* NULL for the speakers */
  /*< private >*/
  ClttsOutputFile *file; /* NULL for the speakers */
} ClttsOutput;

/* @path: (nullable): "-" for standard output, NULL for the speakers
 * @format: (nullable): else the extension of @path */
gboolean cltts_output_open (ClttsOutput *self, const gchar *path, ClttsOutputFile *file,
    const gchar *format, GError **error);
/* Whether it is a file on a disk. */
gboolean cltts_output_is_stored (const ClttsOutput *self);
/* Once its bin has had EOS: adds to a file those @tags that it can hold. */
gboolean cltts_output_finish (ClttsOutput *self, const ClttsTags *tags, GError **error);
/* Once its bin has stopped. */
void cltts_output_clear (ClttsOutput *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsOutput, cltts_output_clear)
