/* The elements that `say`, `dub` and `serve` make their pipelines of. A user's words
 * reach them as properties and buffers, never as a pipeline's description. */
#pragma once

#include <gst/gst.h>

/* Starts GStreamer, and registers the elements. */
gboolean cltts_elements_init (GError **error);

/* Returns: (transfer floating): a cltts element with the command's own defaults */
GstElement *cltts_elements_new_speaker (void);

/* Sets a property of @element from the user's @value. A wrong one is an error of usage. */
gboolean cltts_elements_set (
    GstElement *element, const gchar *property, const gchar *value, GError **error);
/* The same for each "property=value". @settings: (nullable) */
gboolean cltts_elements_set_all (GstElement *element, GStrv settings, GError **error);

typedef struct {
  const gchar *name; /* also the extension of its files */
  const gchar *media_type;
  const gchar *package;   /* Debian's, for its encoder */
  const gchar *muxer;     /* libavformat's for it; NULL if it holds no tags */
  const gchar *chains[5]; /* the first that is installed counts */
  guint lost_samples;     /* at the end, by its encoder; so much silence is added */
} ClttsAudioFormat;

/* Returns: (nullable) */
const ClttsAudioFormat *cltts_audio_format_find (const gchar *name);
/* Returns: (transfer full): all their names, for a message */
gchar *cltts_audio_format_list (void);
/* Returns: (transfer floating): a bin from the audio of cltts to bytes */
GstElement *cltts_audio_format_new_encoder (const ClttsAudioFormat *self, GError **error);
/* For MP3 and Opus. The others have no choice of bitrate, and keep their input's rate. */
void cltts_encoder_set_rates (GstElement *encoder, guint rate, guint kilobits);
/* For a stream that cannot seek, so that it does not end in a second header. */
void cltts_encoder_never_rewind (GstElement *encoder);
/* Returns: (transfer floating): a bin of a @chain of our own, which is for @purpose */
GstElement *cltts_elements_parse (
    const gchar *chain, const gchar *purpose, const gchar *package, GError **error);
