/* Reads the subtitles inside a film. The packets are taken as they are, since FFmpeg's decoders
 * drop the names of speakers. */
#include "gst/lib/modules/av/module.h"

#define MICROSECONDS ((AVRational){ 1, G_USEC_PER_SEC })

static gboolean
is_text (const AVStream *stream)
{
  enum AVCodecID id = stream->codecpar->codec_id;

  return id == AV_CODEC_ID_SUBRIP || id == AV_CODEC_ID_TEXT || id == AV_CODEC_ID_WEBVTT ||
      id == AV_CODEC_ID_MOV_TEXT || id == AV_CODEC_ID_ASS || id == AV_CODEC_ID_SSA;
}

/* A forced track has only the signs and the foreign lines. */
static gint
rate_track (const AVStream *stream)
{
  if (stream->codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE)
    return 0;
  if (!is_text (stream))
    return 1;
  if (stream->disposition & AV_DISPOSITION_FORCED)
    return 2;
  return stream->disposition & AV_DISPOSITION_DEFAULT ? 4 : 3;
}

static AVStream *
choose_track (AVFormatContext *film, const gchar *path, const gchar *choice, GError **error)
{
  AVStream *best = NULL;

  if (choice)
    return cltts_av_find_track (film, AVMEDIA_TYPE_SUBTITLE, choice, "--subtitle-track", error);
  for (guint i = 0; i < film->nb_streams; i++) {
    if (rate_track (film->streams[i]) > (best ? rate_track (best) : 0))
      best = film->streams[i];
  }
  if (!best)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "%s has no subtitles in it. Give a file of them.", path);
  return best;
}

static void
give_packet (
    const AVFormatContext *film, const AVPacket *packet, ClttsPacketFunc func, gpointer user_data)
{
  const AVStream *stream = film->streams[packet->stream_index];
  enum AVCodecID id = stream->codecpar->codec_id;
  gint64 start = MAX (packet->pts, 0) - cltts_av_get_origin (film, stream);
  const gchar *data = (const gchar *) packet->data;
  gsize size = packet->size;

  /* MP4 gives the text's length first, and its styles after it. */
  if (id == AV_CODEC_ID_MOV_TEXT) {
    size = size < 2 ? 0 : MIN (size - 2, GST_READ_UINT16_BE (data));
    data += size ? 2 : 0;
  }
  func (id == AV_CODEC_ID_ASS || id == AV_CODEC_ID_SSA ? CLTTS_CUE_ASS : CLTTS_CUE_TAGGED,
      av_rescale_q (MAX (start, 0), stream->time_base, MICROSECONDS),
      av_rescale_q (start + packet->duration, stream->time_base, MICROSECONDS), data, size,
      user_data);
}

gboolean
cltts_av_read_subtitles (
    const gchar *path, const gchar *track, ClttsPacketFunc func, gpointer user_data, GError **error)
{
  g_autoptr (AVFormatContext) film = cltts_av_open (path, NULL, error);
  AVStream *stream = film ? choose_track (film, path, track, error) : NULL;
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  gint64 end = 0;
  gint status;

  if (!stream)
    return FALSE;
  if (!is_text (stream)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "The subtitles in %s are %s, which is not text. Turn them into an SRT file with an OCR "
        "program such as Subtitle Edit, or choose another --subtitle-track.",
        path, avcodec_get_name (stream->codecpar->codec_id));
    return FALSE;
  }

  while ((status = av_read_frame (film, packet)) >= 0) {
    if (packet->stream_index == stream->index)
      give_packet (film, packet, func, user_data);
    end = MAX (end, cltts_av_get_packet_end (film, packet));
    av_packet_unref (packet);
  }
  return cltts_av_check_end (film, status, end, path, error);
}
