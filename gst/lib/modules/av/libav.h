/* Helpers that give FFmpeg's libraries GLib's errors and automatic cleanup. */
#pragma once

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#include "gst/lib/modules/av/av.h"

#define CLTTS_AV_NANOSECONDS ((AVRational){ 1, GST_SECOND })

/* Frees a context for reading or for writing, and closes its file. */
void cltts_av_close (AVFormatContext *context);
void cltts_av_free_codec (AVCodecContext *context);
void cltts_av_free_packet (AVPacket *packet);
void cltts_av_free_frame (AVFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVFormatContext, cltts_av_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVCodecContext, cltts_av_free_codec)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVPacket, cltts_av_free_packet)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AVFrame, cltts_av_free_frame)

/* If @status is one of FFmpeg's error codes, both set @error and return FALSE. */
gboolean cltts_av_check_read (gint status, const gchar *path, GError **error);
gboolean cltts_av_check_write (gint status, GError **error);

/* Opens a file, and never a URL. @options: (nullable): as "key=value:key=value" */
AVFormatContext *cltts_av_open (const gchar *path, const gchar *options, GError **error);
/* Opens a decoder of @id for the packets of @stream. @path: the file's name, for the error */
AVCodecContext *cltts_av_open_decoder (
    enum AVCodecID id, const AVStream *stream, const gchar *path, GError **error);
/* Opens @path for @context, and writes the header. @options: as above */
gboolean cltts_av_start_writing (
    AVFormatContext *context, const gchar *path, const gchar *options, GError **error);
gboolean cltts_av_finish_writing (AVFormatContext *context, GError **error);

/* Whether @context writes one of the formats in @names, such as "mp4,mov". */
gboolean cltts_av_is_muxer (const AVFormatContext *context, const gchar *names);
/* Whether the container @out can hold a track of @codec, beside the tracks that it has so far. */
gboolean cltts_av_can_hold (const AVFormatContext *out, const AVCodecParameters *codec);
/* Matroska keeps a cover as an attached file, and not as a track. Returns: (transfer none) */
AVStream *cltts_av_attach_cover (AVFormatContext *out, const AVPacket *picture, enum AVCodecID id);
/* Adds a message to @warnings, unless the same message is there already. */
void cltts_av_warn (GPtrArray *warnings, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

/* ClttsAv.remux */
gboolean cltts_av_remux (const ClttsRemuxParams *params, GError **error);
