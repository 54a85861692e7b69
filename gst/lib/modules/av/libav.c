#include "gst/lib/modules/av/libav.h"

#include <libavutil/avstring.h>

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

AVCodecContext *
cltts_av_open_decoder (enum AVCodecID id, const AVStream *stream, const gchar *path, GError **error)
{
  const AVCodec *codec = avcodec_find_decoder (id);
  g_autoptr (AVCodecContext) decoder = avcodec_alloc_context3 (codec);

  if (id == stream->codecpar->codec_id)
    avcodec_parameters_to_context (decoder, stream->codecpar);
  decoder->pkt_timebase = stream->time_base;
  if (!cltts_av_check_read (
          codec ? avcodec_open2 (decoder, codec, NULL) : AVERROR_DECODER_NOT_FOUND, path, error))
    return NULL;
  return g_steal_pointer (&decoder);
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

gboolean
cltts_av_is_muxer (const AVFormatContext *context, const gchar *names)
{
  return av_match_name (context->oformat->name, names);
}

static gboolean
try_header (const AVFormatContext *out, const AVCodecParameters *codec)
{
  g_autoptr (AVFormatContext) trial = NULL;
  guint8 *header;
  gint status;

  if (avformat_alloc_output_context2 (&trial, out->oformat, NULL, "") < 0 ||
      avio_open_dyn_buf (&trial->pb) < 0)
    return FALSE;
  for (guint i = 0; i <= out->nb_streams; i++) {
    AVStream *stream = avformat_new_stream (trial, NULL);

    avcodec_parameters_copy (
        stream->codecpar, i < out->nb_streams ? out->streams[i]->codecpar : codec);
    stream->time_base = i < out->nb_streams ? out->streams[i]->time_base : (AVRational){ 1, 25 };
  }
  status = avformat_write_header (trial, NULL);
  avio_close_dyn_buf (g_steal_pointer (&trial->pb), &header);
  av_free (header);
  return status >= 0;
}

gboolean
cltts_av_can_hold (const AVFormatContext *out, const AVCodecParameters *codec)
{
  /* These two muxers accept any codec, and write an unknown one as data that nothing can play. */
  if (cltts_av_is_muxer (out, "mpegts,mpeg,vob,dvd"))
    return av_match_name (avcodec_get_name (codec->codec_id),
        cltts_av_is_muxer (out, "mpegts")
            ? "mpeg1video,mpeg2video,mpeg4,h264,hevc,vc1,aac,aac_latm,mp2,mp3,ac3,eac3,dts,truehd,"
              "opus,dvb_subtitle,dvb_teletext,timed_id3,klv"
            : "mpeg1video,mpeg2video,mpeg4,h264,mp2,mp3,ac3,dts,dvd_subtitle");
  /* libavformat's own answer is unreliable for a yes, and for any answer about Matroska. */
  return (avformat_query_codec (out->oformat, codec->codec_id, FF_COMPLIANCE_NORMAL) != 0 ||
             cltts_av_is_muxer (out, "matroska")) &&
      try_header (out, codec);
}

AVStream *
cltts_av_attach_cover (AVFormatContext *out, const AVPacket *picture, enum AVCodecID id)
{
  const AVCodecDescriptor *about = avcodec_descriptor_get (id);
  const gchar *type = about && about->mime_types ? about->mime_types[0] : "image/jpeg";
  g_autofree gchar *name = g_strconcat (
      "cover.", g_str_equal (type, "image/jpeg") ? "jpg" : strchr (type, '/') + 1, NULL);
  AVStream *stream = avformat_new_stream (out, NULL);

  stream->codecpar->codec_type = AVMEDIA_TYPE_ATTACHMENT;
  stream->codecpar->extradata =
      av_memdup (picture->data, picture->size + AV_INPUT_BUFFER_PADDING_SIZE);
  stream->codecpar->extradata_size = picture->size;
  av_dict_set (&stream->metadata, "filename", name, 0);
  av_dict_set (&stream->metadata, "mimetype", type, 0);
  return stream;
}

void
cltts_av_warn (GPtrArray *warnings, const gchar *format, ...)
{
  g_autofree gchar *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  if (!g_ptr_array_find_with_equal_func (warnings, text, g_str_equal, NULL))
    g_ptr_array_add (warnings, g_utf8_make_valid (text, -1));
}
