#include "gst/lib/modules/av/module.h"

#include <gmodule.h>
#include <libavutil/avstring.h>

#define END_TOLERANCE_SECONDS 2

G_MODULE_EXPORT const ClttsAv cltts_av = {
  .remux = cltts_av_remux,
  .read_subtitles = cltts_av_read_subtitles,
  .open_film = cltts_av_open_film,
  .read_audio = cltts_av_read_audio,
  .write_audio = cltts_av_write_audio,
  .finish_film = cltts_av_finish_film,
  .free_film = cltts_av_free_film,
};

G_MODULE_EXPORT const gchar *g_module_check_init (GModule *module);

/* What matters of the libraries' chatter comes back as an error. */
const gchar *
g_module_check_init (GModule *module)
{
  av_log_set_level (g_getenv ("GST_DEBUG") ? AV_LOG_WARNING : AV_LOG_QUIET);
  return NULL;
}

void
cltts_av_close (AVFormatContext *context)
{
  if (context->iformat) {
    avformat_close_input (&context);
    return;
  }
  avio_closep (&context->pb);
  avformat_free_context (context);
}

void
cltts_av_free_codec (AVCodecContext *context)
{
  avcodec_free_context (&context);
}

void
cltts_av_free_packet (AVPacket *packet)
{
  av_packet_free (&packet);
}

void
cltts_av_free_frame (AVFrame *frame)
{
  av_frame_free (&frame);
}

gboolean
cltts_av_check_read (gint status, const gchar *path, GError **error)
{
  if (status < 0)
    g_set_error (error, GST_RESOURCE_ERROR,
        status == AVERROR (ENOENT) ? GST_RESOURCE_ERROR_NOT_FOUND : GST_RESOURCE_ERROR_READ,
        "Could not read %s: %s. Give a whole file that a player opens.", path, av_err2str (status));
  return status >= 0;
}

gboolean
cltts_av_check_write (gint status, GError **error)
{
  if (status < 0)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE,
        "Could not write the output: %s. %s", av_err2str (status),
        status == AVERROR (ENOSPC) ? "Make room on its disk."
                                   : "Try Matroska, which holds everything.");
  return status >= 0;
}

AVFormatContext *
cltts_av_open (const gchar *path, const gchar *options, GError **error)
{
  g_autofree gchar *url = g_strconcat ("file:", path, NULL);
  g_autoptr (AVFormatContext) context = NULL;
  AVDictionary *dictionary = NULL;
  gint status;

  av_dict_parse_string (&dictionary, options, "=", ":", 0);
  av_dict_set (&dictionary, "protocol_whitelist", "file", 0);
  status = avformat_open_input (&context, url, NULL, &dictionary);
  av_dict_free (&dictionary);
  if (status >= 0)
    status = avformat_find_stream_info (context, NULL);
  return cltts_av_check_read (status, path, error) ? g_steal_pointer (&context) : NULL;
}

gboolean
cltts_av_start_writing (
    AVFormatContext *context, const gchar *path, const gchar *options, GError **error)
{
  AVDictionary *dictionary = NULL;
  gint status;

  /* To move an MP4's index to its start, the muxer opens the file again by this name. */
  av_free (context->url);
  context->url = av_asprintf ("file:%s", path);
  av_dict_parse_string (&dictionary, options, "=", ":", 0);
  status = avio_open (&context->pb, context->url, AVIO_FLAG_WRITE);
  if (status >= 0)
    status = avformat_write_header (context, &dictionary);
  av_dict_free (&dictionary);
  return cltts_av_check_write (status, error);
}

gboolean
cltts_av_finish_writing (AVFormatContext *context, GError **error)
{
  return cltts_av_check_write (av_write_trailer (context), error) &&
      cltts_av_check_write (avio_closep (&context->pb), error);
}

gint64
cltts_av_get_origin (const AVFormatContext *film, const AVStream *stream)
{
  /* A start before 0 is only the delay of an audio encoder. */
  return av_rescale_q (MAX (film->start_time, 0), AV_TIME_BASE_Q, stream->time_base);
}

gint64
cltts_av_get_packet_end (const AVFormatContext *film, const AVPacket *packet)
{
  const AVStream *stream = film->streams[packet->stream_index];
  gint64 start = MAX (MAX (packet->pts, packet->dts), 0) - cltts_av_get_origin (film, stream);

  return av_rescale_q (start + packet->duration, stream->time_base, CLTTS_AV_NANOSECONDS);
}

gboolean
cltts_av_check_end (
    const AVFormatContext *film, gint status, gint64 end, const gchar *path, GError **error)
{
  /* Some containers count their length from 0, and not from their start. */
  gdouble length = (gdouble) (MAX (film->duration, 0) - MAX (film->start_time, 0)) / AV_TIME_BASE;
  gdouble reached = (gdouble) end / GST_SECOND;

  if (status != AVERROR_EOF)
    return cltts_av_check_read (status, path, error);
  if (film->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE ||
      reached > length - END_TOLERANCE_SECONDS)
    return TRUE;
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
      "%s is not whole: it ends at %.0f s of %.0f. Get it again, or keep what there is with "
      "`ffmpeg -i FILM -map 0 -c copy part.mkv`.",
      path, reached, length);
  return FALSE;
}

const gchar *
cltts_av_get_language (const AVStream *stream)
{
  const AVDictionaryEntry *entry = av_dict_get (stream->metadata, "language", NULL, 0);

  return entry ? entry->value : "und";
}

AVStream *
cltts_av_find_track (AVFormatContext *film, enum AVMediaType type, const gchar *choice,
    const gchar *option, GError **error)
{
  g_autoptr (GString) all = g_string_new (NULL);
  guint number = 0;

  for (guint i = 0; i < film->nb_streams; i++) {
    AVStream *stream = film->streams[i];
    const gchar *language = cltts_av_get_language (stream);

    if (stream->codecpar->codec_type != type)
      continue;
    if (g_ascii_strtoull (choice, NULL, 10) == ++number ||
        g_ascii_strcasecmp (choice, language) == 0)
      return stream;
    g_string_append_printf (all, "%s%u (%s)", all->len ? ", " : "", number, language);
  }
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "The film has no %s track \"%s\". It has %s. Give %s a number or a language from those.",
      av_get_media_type_string (type), choice, all->len ? all->str : "none", option);
  return NULL;
}
