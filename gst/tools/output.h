/* Where `say` puts its audio: the speakers, standard output, or a file. A file
 * that exists keeps its contents until there is audio to replace them. */
#pragma once

#include <gst/gst.h>

typedef struct {
  GstElement *bin; /* with a sink pad */
  gboolean is_speakers;
  /*< private >*/
  gchar *path;
  gint fd;
  gboolean was_created;
  gint was_written; /* atomic */
} ClttsOutput;

/* @self must not move. @path: (nullable): "-" for standard output, NULL for the speakers
 * @format: (nullable): else the extension of @path */
gboolean cltts_output_open (
    ClttsOutput *self, const gchar *path, const gchar *format, GError **error);
/* Once its bin has stopped. A new file that got nothing is removed. */
void cltts_output_clear (ClttsOutput *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsOutput, cltts_output_clear)
