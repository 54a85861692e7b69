/* A film's sound as GStreamer's buffers: decoded from its track, and encoded for a new one. */
#pragma once

#include "gst/lib/modules/av/demuxer.h"

/* It starts out as zeros, and then reads as a silent film. */
typedef struct {
  ClttsDemuxer *demuxer; /* its own pass over the file */
  const AVStream *stream;
  AVCodecContext *decoder;
  gint64 end;      /* in nanoseconds; later sound is not read */
  guint n_damaged; /* packets that could not be decoded */
  guint64 n_bytes, n_damaged_bytes;
  gint max_channels; /* of any frame so far; a broadcast may change from stereo to 5.1 */
} ClttsSoundReader;

gboolean cltts_sound_reader_open (
    ClttsSoundReader *self, const ClttsDemuxer *survey, guint stream, gint64 end, GError **error);
void cltts_sound_reader_clear (ClttsSoundReader *self);
/* Returns: (transfer full) (nullable): NULL at the end */
GstSample *cltts_sound_reader_read (ClttsSoundReader *self, GError **error);

typedef struct {
  AVFormatContext *film; /* not owned */
  AVStream *stream;
  AVCodecContext *encoder;
  AVChannelLayout input; /* the channels that the writer is given, which the encoder's may exceed */
  GByteArray *waiting;   /* interleaved frames, fewer than the encoder takes at once */
  gint64 n_encoded;      /* frames */
} ClttsSoundWriter;

/* Adds a track to @film. See cltts_sound_open_encoder() for the other parameters. */
gboolean cltts_sound_writer_open (ClttsSoundWriter *self, AVFormatContext *film,
    const AVCodecContext *original, GPtrArray *warnings, GError **error);
void cltts_sound_writer_clear (ClttsSoundWriter *self);
/* Returns: (transfer full): the format of the audio to write */
GstCaps *cltts_sound_writer_get_caps (const ClttsSoundWriter *self);
/* Returns: how much audio has been written, in nanoseconds */
gint64 cltts_sound_writer_get_time (const ClttsSoundWriter *self);
gboolean cltts_sound_writer_write (
    ClttsSoundWriter *self, const guint8 *data, gsize size, GError **error);
gboolean cltts_sound_writer_finish (ClttsSoundWriter *self, GError **error);
