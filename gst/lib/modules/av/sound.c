#include "gst/lib/modules/av/sound.h"

#include <gst/audio/audio.h>

#include "gst/lib/modules/av/sound-format.h"
#include "opencl/base/macros.h"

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
  guint64 mask = cltts_sound_get_speakers (layout);
  guint64 common = mask & ((1U << COMMON_CHANNELS) - 1);

  if (layout->nb_channels > 2)
    gst_caps_set_simple (caps, "channel-mask", GST_TYPE_BITMASK,
        mask <= AV_CH_TOP_BACK_RIGHT * 2 ? common | (mask - common) << 1 : 0, NULL);
  return caps;
}

/* Copies one channel of @frame from or to every @stride bytes of @interleaved. */
static void
copy_channel (
    const AVFrame *frame, gint channel, guint8 *interleaved, gsize stride, gboolean into_frame)
{
  gboolean is_planar = av_sample_fmt_is_planar (frame->format);
  gsize size = av_get_bytes_per_sample (frame->format);
  guint8 *own = is_planar ? frame->extended_data[channel] : frame->data[0] + channel * size;

  for (gint i = 0; i < frame->nb_samples; i++, interleaved += stride) {
    memcpy (into_frame ? own : interleaved, into_frame ? interleaved : own, size);
    own += is_planar ? size : size * frame->ch_layout.nb_channels;
  }
}

/* Reading */

gboolean
cltts_sound_reader_open (
    ClttsSoundReader *self, const ClttsDemuxer *survey, guint stream, gint64 end, GError **error)
{
  self->end = end;
  self->demuxer = cltts_demuxer_reopen (survey, (gint) stream, error);
  if (!self->demuxer)
    return FALSE;
  /* A stream that starts late may be unknown to a new pass. One that is known has the parameters of
   * its first packets there, and not of its last. */
  self->stream = (stream < self->demuxer->context->nb_streams ? self->demuxer : survey)
                     ->context->streams[stream];
  self->decoder =
      cltts_av_open_decoder (self->stream->codecpar->codec_id, self->stream, survey->path, error);
  return self->decoder != NULL;
}

void
cltts_sound_reader_clear (ClttsSoundReader *self)
{
  g_clear_pointer (&self->decoder, cltts_av_free_codec);
  g_clear_pointer (&self->demuxer, cltts_demuxer_free);
}

static GstSample *
make_sample (const ClttsSoundReader *self, const AVFrame *frame)
{
  g_autoptr (GstCaps) caps = make_caps (frame->format, frame->sample_rate, &frame->ch_layout);
  gsize frame_size = (gsize) av_get_bytes_per_sample (frame->format) * frame->ch_layout.nb_channels;
  guint8 *data = g_malloc (frame->nb_samples * frame_size);
  g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped (data, frame->nb_samples * frame_size);
  gint64 start = frame->best_effort_timestamp;

  for (gint i = 0; i < frame->ch_layout.nb_channels; i++)
    copy_channel (
        frame, i, data + (gsize) i * av_get_bytes_per_sample (frame->format), frame_size, FALSE);
  if (start == AV_NOPTS_VALUE)
    return gst_sample_new (buffer, caps, NULL, NULL);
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
  GError *failure = NULL;
  g_autoptr (AVPacket) packet = cltts_demuxer_read (self->demuxer, &failure);

  if (failure)
    return cltts_fail_with (error, failure);
  if (!packet) {
    avcodec_send_packet (self->decoder, NULL);
  } else if (packet->stream_index == self->stream->index) {
    gboolean is_damaged = avcodec_send_packet (self->decoder, packet) < 0;

    self->n_bytes += packet->size;
    self->n_damaged += is_damaged;
    self->n_damaged_bytes += is_damaged ? packet->size : 0;
  }
  return TRUE;
}

GstSample *
cltts_sound_reader_read (ClttsSoundReader *self, GError **error)
{
  g_autoptr (AVFrame) frame = av_frame_alloc ();
  gint status;

  if (!self->decoder)
    return NULL;
  while ((status = avcodec_receive_frame (self->decoder, frame)) < 0) {
    self->n_damaged += status != AVERROR (EAGAIN) && status != AVERROR_EOF;
    if (status == AVERROR_EOF || !feed_decoder (self, error))
      return NULL;
  }
  if (av_compare_ts (MAX (frame->best_effort_timestamp, 0), self->stream->time_base, self->end,
          CLTTS_AV_NANOSECONDS) >= 0)
    return NULL;
  self->max_channels = MAX (self->max_channels, frame->ch_layout.nb_channels);
  return make_sample (self, frame);
}

/* Writing */

gboolean
cltts_sound_writer_open (ClttsSoundWriter *self, AVFormatContext *film,
    const AVCodecContext *original, GPtrArray *warnings, GError **error)
{
  AVCodecContext *encoder =
      cltts_sound_open_encoder (film, original, &self->input, warnings, error);

  if (!encoder)
    return FALSE;
  self->film = film;
  self->encoder = encoder;
  self->waiting = g_byte_array_new ();
  self->stream = avformat_new_stream (film, NULL);
  self->stream->time_base = encoder->time_base;
  return cltts_av_check_write (
      avcodec_parameters_from_context (self->stream->codecpar, encoder), error);
}

void
cltts_sound_writer_clear (ClttsSoundWriter *self)
{
  g_clear_pointer (&self->encoder, cltts_av_free_codec);
  av_channel_layout_uninit (&self->input);
  g_clear_pointer (&self->waiting, g_byte_array_unref);
}

GstCaps *
cltts_sound_writer_get_caps (const ClttsSoundWriter *self)
{
  return make_caps (self->encoder->sample_fmt, self->encoder->sample_rate, &self->input);
}

static gsize
get_frame_size (const ClttsSoundWriter *self)
{
  return (gsize) av_get_bytes_per_sample (self->encoder->sample_fmt) * self->input.nb_channels;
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
  av_samples_set_silence (
      frame->extended_data, 0, frame->nb_samples, frame->ch_layout.nb_channels, frame->format);
  for (gint i = 0; i < frame->ch_layout.nb_channels; i++) {
    gint source = cltts_sound_find_source (&self->input, &frame->ch_layout, i);

    if (source >= 0)
      copy_channel (frame, i,
          self->waiting->data + (gsize) source * av_get_bytes_per_sample (frame->format),
          get_frame_size (self), TRUE);
  }
  g_byte_array_remove_range (self->waiting, 0, count * get_frame_size (self));
  self->n_encoded += (gint64) count;
  return encode (self, frame, error);
}

gboolean
cltts_sound_writer_write (ClttsSoundWriter *self, const guint8 *data, gsize size, GError **error)
{
  gsize count = self->encoder->frame_size > 0 ? self->encoder->frame_size : ANY_FRAME_SIZE;

  while (size > 0) {
    guint taken = MIN (size, count * get_frame_size (self) - self->waiting->len);

    g_byte_array_append (self->waiting, data, taken);
    data += taken;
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
