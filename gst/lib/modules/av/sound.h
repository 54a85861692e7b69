/* A film's sound as GStreamer's buffers: decoded from its track, and encoded for a new one. */
#pragma once

#include "gst/lib/modules/av/module.h"

typedef struct {
  AVFormatContext *film; /* of its own, in which only the one track is read */
  AVStream *stream;      /* NULL if the film is silent */
  AVCodecContext *decoder;
  gchar *path;
  guint n_damaged; /* packets that were left out */
} ClttsSoundReader;

/* @track: (nullable) */
gboolean cltts_sound_reader_open (
    ClttsSoundReader *self, const gchar *path, const gchar *track, GError **error);
void cltts_sound_reader_clear (ClttsSoundReader *self);
/* Returns: (transfer full) (nullable): NULL at the end */
GstSample *cltts_sound_reader_read (ClttsSoundReader *self, GError **error);

typedef struct {
  AVFormatContext *film; /* not owned */
  AVStream *stream;
  AVCodecContext *encoder;
  GByteArray *waiting; /* interleaved frames, fewer than the encoder takes at once */
  gint64 n_encoded;    /* frames */
} ClttsSoundWriter;

/* Adds a track to @film, with the rate and the channels of @original as far as its codec has them.
 * @original: (nullable) */
gboolean cltts_sound_writer_open (
    ClttsSoundWriter *self, AVFormatContext *film, const AVCodecContext *original, GError **error);
void cltts_sound_writer_clear (ClttsSoundWriter *self);
/* Returns: (transfer full): what it takes */
GstCaps *cltts_sound_writer_get_caps (const ClttsSoundWriter *self);
/* Returns: the nanoseconds that it has been given */
gint64 cltts_sound_writer_get_time (const ClttsSoundWriter *self);
/* @data: (nullable): NULL for silence */
gboolean cltts_sound_writer_write (
    ClttsSoundWriter *self, const guint8 *data, gsize size, GError **error);
gboolean cltts_sound_writer_finish (ClttsSoundWriter *self, GError **error);
