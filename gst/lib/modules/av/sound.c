#include "gst/lib/modules/av/sound.h"

#include <gst/audio/audio.h>

#define SILENT_FILM_RATE 48000
#define BITS_A_CHANNEL 80000
/* For an encoder that takes any number of frames at once. */
#define ANY_FRAME_SIZE 4096
/* GStreamer numbers the channels as FFmpeg does, but has a second LFE channel after these. */
#define COMMON_CHANNELS 9

static GstCaps *
make_caps (enum AVSampleFormat format, gint rate, const AVChannelLayout *layout)
{
  static const GstAudioFormat formats[AV_SAMPLE_FMT_NB] = {
    [AV_SAMPLE_FMT_U8] = GST_AUDIO_FORMAT_U8,
    [AV_SAMPLE_FMT_S16] = GST_AUDIO_FORMAT_S16,
    [AV_SAMPLE_FMT_S32] = GST_AUDIO_FORMAT_S32,
    [AV_SAMPLE_FMT_FLT] = GST_AUDIO_FORMAT_F32,
    [AV_SAMPLE_FMT_DBL] = GST_AUDIO_FORMAT_F64,
  };
  GstCaps *caps = gst_caps_new_simple ("audio/x-raw", "format", G_TYPE_STRING,
      gst_audio_format_to_string (formats[av_get_packed_sample_fmt (format)]), "layout",
      G_TYPE_STRING, "interleaved", "rate", G_TYPE_INT, rate, "channels", G_TYPE_INT,
      layout->nb_channels, NULL);
  guint64 mask = layout->order == AV_CHANNEL_ORDER_NATIVE ? layout->u.mask : 0;
  guint64 common = mask & ((1U << COMMON_CHANNELS) - 1);

  if (layout->nb_channels > 2)
    gst_caps_set_simple (caps, "channel-mask", GST_TYPE_BITMASK,
        mask && mask < AV_CH_TOP_CENTER ? common | (mask - common) << 1
                                        : gst_audio_channel_get_fallback_mask (layout->nb_channels),
        NULL);
  return caps;
}

/* Copies between the samples of @frame and @interleaved ones. */
static void
copy_samples (const AVFrame *frame, guint8 *interleaved, gboolean into_frame)
{
  gsize n_planes = av_sample_fmt_is_planar (frame->format) ? frame->ch_layout.nb_channels : 1;
  gsize size = av_get_bytes_per_sample (frame->format) * (frame->ch_layout.nb_channels / n_planes);

  for (gsize i = 0; i < (gsize) frame->nb_samples; i++) {
    for (gsize plane = 0; plane < n_planes; plane++, interleaved += size) {
      guint8 *own = frame->extended_data[plane] + i * size;

      memcpy (into_frame ? own : interleaved, into_frame ? interleaved : own, size);
    }
  }
}

/* Reading */

gboolean
cltts_sound_reader_open (
    ClttsSoundReader *self, const gchar *path, const gchar *track, GError **error)
{
  const AVCodec *codec;
  gint best;

  self->path = g_strdup (path);
  self->film = cltts_av_open (path, NULL, error);
  if (!self->film)
    return FALSE;
  best = av_find_best_stream (self->film, AVMEDIA_TYPE_AUDIO, -1, -1, NULL, 0);
  if (!track && best < 0)
    return TRUE;
  self->stream = track
      ? cltts_av_find_track (self->film, AVMEDIA_TYPE_AUDIO, track, "--audio-track", error)
      : self->film->streams[best];
  if (!self->stream)
    return FALSE;
  for (guint i = 0; i < self->film->nb_streams; i++)
    self->film->streams[i]->discard =
        self->film->streams[i] == self->stream ? AVDISCARD_DEFAULT : AVDISCARD_ALL;

  codec = avcodec_find_decoder (self->stream->codecpar->codec_id);
  if (!codec)
    return cltts_av_check_read (AVERROR_DECODER_NOT_FOUND, path, error);
  self->decoder = avcodec_alloc_context3 (codec);
  avcodec_parameters_to_context (self->decoder, self->stream->codecpar);
  self->decoder->pkt_timebase = self->stream->time_base;
  return cltts_av_check_read (avcodec_open2 (self->decoder, codec, NULL), path, error);
}

void
cltts_sound_reader_clear (ClttsSoundReader *self)
{
  g_clear_pointer (&self->decoder, cltts_av_free_codec);
  g_clear_pointer (&self->film, cltts_av_close);
  g_clear_pointer (&self->path, g_free);
}

static GstSample *
make_sample (const ClttsSoundReader *self, const AVFrame *frame)
{
  g_autoptr (GstCaps) caps = make_caps (frame->format, frame->sample_rate, &frame->ch_layout);
  gsize frame_size = (gsize) av_get_bytes_per_sample (frame->format) * frame->ch_layout.nb_channels;
  guint8 *data = g_malloc (frame->nb_samples * frame_size);
  g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped (data, frame->nb_samples * frame_size);
  gint64 start;

  copy_samples (frame, data, FALSE);
  if (frame->best_effort_timestamp == AV_NOPTS_VALUE)
    return gst_sample_new (buffer, caps, NULL, NULL);

  start = frame->best_effort_timestamp - cltts_av_get_origin (self->film, self->stream);
  if (start < 0) {
    gint64 n_early =
        av_rescale_q (-start, self->stream->time_base, (AVRational){ 1, frame->sample_rate });

    gst_buffer_resize (buffer, (gssize) (MIN (n_early, frame->nb_samples) * frame_size), -1);
  }
  GST_BUFFER_PTS (buffer) =
      av_rescale_q (MAX (start, 0), self->stream->time_base, CLTTS_AV_NANOSECONDS);
  return gst_sample_new (buffer, caps, NULL, NULL);
}

static gboolean
feed_decoder (ClttsSoundReader *self, GError **error)
{
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  gint status = av_read_frame (self->film, packet);

  if (status == AVERROR_EOF)
    avcodec_send_packet (self->decoder, NULL);
  else if (status >= 0 && packet->stream_index == self->stream->index)
    self->n_damaged += avcodec_send_packet (self->decoder, packet) < 0;
  return status == AVERROR_EOF || cltts_av_check_read (status, self->path, error);
}

GstSample *
cltts_sound_reader_read (ClttsSoundReader *self, GError **error)
{
  g_autoptr (AVFrame) frame = av_frame_alloc ();
  gint status;

  if (!self->stream)
    return NULL;
  while ((status = avcodec_receive_frame (self->decoder, frame)) < 0) {
    self->n_damaged += status != AVERROR (EAGAIN) && status != AVERROR_EOF;
    if (status == AVERROR_EOF || !feed_decoder (self, error))
      return NULL;
  }
  return make_sample (self, frame);
}

/* Writing */

/* AAC plays everywhere. WebM does not take it, and a file of sound alone has its own codec. */
static const AVCodec *
choose_codec (const AVOutputFormat *container)
{
  gboolean is_for_films =
      container->video_codec != AV_CODEC_ID_NONE && container->video_codec != AV_CODEC_ID_PNG;

  if (is_for_films && avformat_query_codec (container, AV_CODEC_ID_AAC, FF_COMPLIANCE_NORMAL) == 1)
    return avcodec_find_encoder (AV_CODEC_ID_AAC);
  return avcodec_find_encoder (container->audio_codec);
}

/* Sets the codec's first sample format, and the lowest of its rates that loses nothing of @rate. */
static void
choose_format (AVCodecContext *encoder, const AVCodec *codec, gint rate)
{
  const enum AVSampleFormat *formats = NULL;
  const gint *rates = NULL;

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  avcodec_get_supported_config (
      NULL, codec, AV_CODEC_CONFIG_SAMPLE_FORMAT, 0, (const void **) &formats, NULL);
  avcodec_get_supported_config (
      NULL, codec, AV_CODEC_CONFIG_SAMPLE_RATE, 0, (const void **) &rates, NULL);
#else
  formats = codec->sample_fmts;
  rates = codec->supported_samplerates;
#endif
  encoder->sample_fmt = formats ? *formats : AV_SAMPLE_FMT_S16;
  encoder->sample_rate = rates ? *rates : rate;
  for (; rates && *rates; rates++) {
    if (encoder->sample_rate < rate ? *rates > encoder->sample_rate
                                    : *rates >= rate && *rates < encoder->sample_rate)
      encoder->sample_rate = *rates;
  }
}

/* Encoders know 5.1 only with its surround pair at the back, which is the same two channels. */
static void
choose_layout (AVChannelLayout *layout, const AVChannelLayout *original)
{
  if (original->order == AV_CHANNEL_ORDER_NATIVE && original->u.mask == AV_CH_LAYOUT_5POINT0)
    av_channel_layout_from_mask (layout, AV_CH_LAYOUT_5POINT0_BACK);
  else if (original->order == AV_CHANNEL_ORDER_NATIVE && original->u.mask == AV_CH_LAYOUT_5POINT1)
    av_channel_layout_from_mask (layout, AV_CH_LAYOUT_5POINT1_BACK);
  else if (original->order == AV_CHANNEL_ORDER_NATIVE && original->nb_channels > 2)
    av_channel_layout_copy (layout, original);
  else
    av_channel_layout_default (layout, original->nb_channels);
}

gboolean
cltts_sound_writer_open (
    ClttsSoundWriter *self, AVFormatContext *film, const AVCodecContext *original, GError **error)
{
  static const AVChannelLayout mono = AV_CHANNEL_LAYOUT_MONO;
  const AVCodec *codec = choose_codec (film->oformat);
  AVCodecContext *encoder;

  if (!codec)
    return cltts_av_check_write (AVERROR_ENCODER_NOT_FOUND, error);
  self->film = film;
  self->waiting = g_byte_array_new ();
  self->encoder = encoder = avcodec_alloc_context3 (codec);
  choose_format (encoder, codec, original ? original->sample_rate : SILENT_FILM_RATE);
  choose_layout (&encoder->ch_layout, original ? &original->ch_layout : &mono);
  encoder->time_base = (AVRational){ 1, encoder->sample_rate };
  encoder->bit_rate =
      (gint64) MIN (BITS_A_CHANNEL, 3 * encoder->sample_rate) * encoder->ch_layout.nb_channels;
  if (film->oformat->flags & AVFMT_GLOBALHEADER)
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  if (!cltts_av_check_write (avcodec_open2 (encoder, codec, NULL), error))
    return FALSE;

  self->stream = avformat_new_stream (film, NULL);
  self->stream->time_base = encoder->time_base;
  return cltts_av_check_write (
      avcodec_parameters_from_context (self->stream->codecpar, encoder), error);
}

void
cltts_sound_writer_clear (ClttsSoundWriter *self)
{
  g_clear_pointer (&self->encoder, cltts_av_free_codec);
  g_clear_pointer (&self->waiting, g_byte_array_unref);
}

GstCaps *
cltts_sound_writer_get_caps (const ClttsSoundWriter *self)
{
  return make_caps (
      self->encoder->sample_fmt, self->encoder->sample_rate, &self->encoder->ch_layout);
}

static gsize
get_frame_size (const ClttsSoundWriter *self)
{
  return (gsize) av_get_bytes_per_sample (self->encoder->sample_fmt) *
      self->encoder->ch_layout.nb_channels;
}

gint64
cltts_sound_writer_get_time (const ClttsSoundWriter *self)
{
  return av_rescale_q (self->n_encoded + (gint64) (self->waiting->len / get_frame_size (self)),
      self->encoder->time_base, CLTTS_AV_NANOSECONDS);
}

/* @frame: (nullable): NULL at the end */
static gboolean
encode (ClttsSoundWriter *self, const AVFrame *frame, GError **error)
{
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  gint status = avcodec_send_frame (self->encoder, frame);

  while (status >= 0 && (status = avcodec_receive_packet (self->encoder, packet)) >= 0) {
    packet->stream_index = self->stream->index;
    av_packet_rescale_ts (packet, self->encoder->time_base, self->stream->time_base);
    status = av_interleaved_write_frame (self->film, packet);
  }
  return status == AVERROR (EAGAIN) || status == AVERROR_EOF ||
      cltts_av_check_write (status, error);
}

static gboolean
encode_waiting (ClttsSoundWriter *self, gsize count, GError **error)
{
  g_autoptr (AVFrame) frame = av_frame_alloc ();

  frame->format = self->encoder->sample_fmt;
  frame->sample_rate = self->encoder->sample_rate;
  frame->nb_samples = (gint) count;
  frame->pts = self->n_encoded;
  av_channel_layout_copy (&frame->ch_layout, &self->encoder->ch_layout);
  if (!cltts_av_check_write (av_frame_get_buffer (frame, 0), error))
    return FALSE;
  copy_samples (frame, self->waiting->data, TRUE);
  g_byte_array_remove_range (self->waiting, 0, count * get_frame_size (self));
  self->n_encoded += (gint64) count;
  return encode (self, frame, error);
}

gboolean
cltts_sound_writer_write (ClttsSoundWriter *self, const guint8 *data, gsize size, GError **error)
{
  gsize count = self->encoder->frame_size > 0 ? self->encoder->frame_size : ANY_FRAME_SIZE;

  while (size > 0) {
    guint used = self->waiting->len, taken = MIN (size, count * get_frame_size (self) - used);

    g_byte_array_set_size (self->waiting, used + taken);
    if (data)
      memcpy (self->waiting->data + used, data, taken);
    else
      memset (self->waiting->data + used, 0, taken);
    data = data ? data + taken : NULL;
    size -= taken;
    if (self->waiting->len == count * get_frame_size (self) && !encode_waiting (self, count, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cltts_sound_writer_finish (ClttsSoundWriter *self, GError **error)
{
  gsize count = self->waiting->len / get_frame_size (self);

  return (count == 0 || encode_waiting (self, count, error)) && encode (self, NULL, error);
}
