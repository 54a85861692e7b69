/* What the parts of the module share. */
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

/* Both set @error if @status is one of FFmpeg's errors, and return whether it is not. */
gboolean cltts_av_check_read (gint status, const gchar *path, GError **error);
gboolean cltts_av_check_write (gint status, GError **error);

/* Opens a file, and never a URL. @options: (nullable): as "key=value:key=value" */
AVFormatContext *cltts_av_open (const gchar *path, const gchar *options, GError **error);
/* Opens @path for @context, and writes the header. @options: as above */
gboolean cltts_av_start_writing (
    AVFormatContext *context, const gchar *path, const gchar *options, GError **error);
gboolean cltts_av_finish_writing (AVFormatContext *context, GError **error);

/* Returns: the time of the film's start, in units of @stream */
gint64 cltts_av_get_origin (const AVFormatContext *film, const AVStream *stream);
/* Returns: the nanoseconds from the film's start to the end of @packet */
gint64 cltts_av_get_packet_end (const AVFormatContext *film, const AVPacket *packet);
/* Fails if reading has stopped with an error @status, or at an @end well before the film's. */
gboolean cltts_av_check_end (
    const AVFormatContext *film, gint status, gint64 end, const gchar *path, GError **error);
/* Returns: (transfer none): what to call @stream's language */
const gchar *cltts_av_get_language (const AVStream *stream);
/* Finds the track that the user's @choice names. @option: the one that gave it
 * Returns: (transfer none) */
AVStream *cltts_av_find_track (AVFormatContext *film, enum AVMediaType type, const gchar *choice,
    const gchar *option, GError **error);

/* The members of ClttsAv. */
gboolean cltts_av_remux (const ClttsRemuxParams *params, GError **error);
gboolean cltts_av_read_subtitles (const gchar *path, const gchar *track, ClttsPacketFunc func,
    gpointer user_data, GError **error);
ClttsFilm *cltts_av_open_film (const ClttsFilmParams *params, GError **error);
GstSample *cltts_av_read_audio (ClttsFilm *film, GError **error);
gboolean cltts_av_write_audio (ClttsFilm *film, GstBuffer *buffer, GError **error);
gboolean cltts_av_finish_film (ClttsFilm *film, gboolean is_whole, GError **error);
void cltts_av_free_film (ClttsFilm *film);
