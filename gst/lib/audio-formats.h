/* The formats that the jobs and the server write audio in, and their encoders. */
#pragma once

#include <gst/gst.h>

typedef struct {
  const gchar *name; /* also the extension of the format's files */
  const gchar *media_type;
  const gchar *package; /* the Debian package that has the encoder */
  const gchar *muxer;   /* libavformat's name for the container; NULL if that holds no tags */
  /* Pipeline descriptions; the first whose elements are installed is used. */
  const gchar *chains[5];
  guint lost_samples; /* the encoder drops this many at the end, so as much silence is added */
} ClttsAudioFormat;

typedef struct {
  const ClttsAudioFormat *format;
  guint rate;     /* in Hz; 0 for what suits the model and the format */
  guint kilobits; /* a second; 0 for the format's own bitrate */
} ClttsEncoding;

/* @name: in any case. Returns: (nullable) */
const ClttsAudioFormat *cltts_audio_format_find (const gchar *name);
/* Returns: (transfer full): the names of all formats, for a message */
gchar *cltts_audio_format_list (void);
/* Returns: (transfer floating) (nullable): a bin that takes the element's audio and gives bytes */
GstElement *cltts_audio_format_new_encoder (const ClttsAudioFormat *self, GError **error);
/* The same at a user's rates. Fails, for the setting "rate" or "bitrate", if the format has no such
 * rate, since an encoder would silently take another. */
GstElement *cltts_encoding_new_encoder (const ClttsEncoding *self, GError **error);
/* Sets the bitrate of a lossy encoder, and the sample rate of MP3. A 0 changes nothing. */
void cltts_encoder_set_rates (GstElement *encoder, guint rate, guint kilobits);
/* Some encoders go back at the end to write their header again. For an output that cannot seek,
 * this call drops that second header, which would be heard as a click. */
void cltts_encoder_never_rewind (GstElement *encoder);
