#include "gst/lib/modules/av/sound-format.h"

#define SILENT_FILM_RATE 48000
#define BITS_A_CHANNEL 80000
#define MAX_BITS_A_CHANNEL 160000
#define SIDE_PAIR (AV_CH_SIDE_LEFT | AV_CH_SIDE_RIGHT)
#define BACK_PAIR (AV_CH_BACK_LEFT | AV_CH_BACK_RIGHT)

gboolean
cltts_av_is_sound_only (const AVFormatContext *film)
{
  /* MP3 and FLAC name PNG for their cover, and the muxer of .m4a files also writes .m4v. */
  return film->oformat->video_codec == AV_CODEC_ID_NONE ||
      film->oformat->video_codec == AV_CODEC_ID_PNG || av_match_ext (film->url, "m4a,m4b");
}

guint64
cltts_sound_get_speakers (const AVChannelLayout *layout)
{
  AVChannelLayout usual;

  if (layout->order == AV_CHANNEL_ORDER_NATIVE && layout->nb_channels > 2)
    return layout->u.mask;
  av_channel_layout_default (&usual, layout->nb_channels);
  return usual.order == AV_CHANNEL_ORDER_NATIVE ? usual.u.mask : 0;
}

/* A single pair of surround speakers is "side" to AC-3 and "back" to AAC, but it is the same pair.
 * Returns: @speakers, with such a pair under its other name */
static guint64
rename_surrounds (guint64 speakers)
{
  guint64 pairs = speakers & (SIDE_PAIR | BACK_PAIR);

  return pairs == SIDE_PAIR || pairs == BACK_PAIR ? speakers ^ (SIDE_PAIR | BACK_PAIR) : speakers;
}

gint
cltts_sound_find_source (const AVChannelLayout *from, const AVChannelLayout *to, gint index)
{
  guint64 source = cltts_sound_get_speakers (from), target = cltts_sound_get_speakers (to), speaker;

  if (source == target)
    return index;
  speaker = G_GUINT64_CONSTANT (1) << av_channel_layout_channel_from_index (to, index);
  if (source & ~target && speaker & (SIDE_PAIR | BACK_PAIR))
    speaker = speaker & SIDE_PAIR ? speaker / AV_CH_SIDE_LEFT * AV_CH_BACK_LEFT
                                  : speaker / AV_CH_BACK_LEFT * AV_CH_SIDE_LEFT;
  return source & speaker ? av_popcount64 (source & (speaker - 1)) : -1;
}

/* Sets the sample format that is most like @format, and the lowest rate that is at least @rate. */
static void
choose_format (AVCodecContext *encoder, const AVCodec *codec, enum AVSampleFormat format, gint rate)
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
  for (; formats && *formats != AV_SAMPLE_FMT_NONE; formats++) {
    if (av_get_packed_sample_fmt (*formats) == av_get_packed_sample_fmt (format))
      encoder->sample_fmt = *formats;
  }
  encoder->sample_rate = rates ? *rates : rate;
  for (; rates && *rates; rates++) {
    if (encoder->sample_rate < rate ? *rates > encoder->sample_rate
                                    : *rates >= rate && *rates < encoder->sample_rate)
      encoder->sample_rate = *rates;
  }
}

/* AAC can describe other layouts too, but players then put the channels in the wrong speakers. */
static gboolean
suits_aac (guint64 speakers)
{
  return speakers == AV_CH_LAYOUT_MONO || speakers == AV_CH_LAYOUT_STEREO ||
      speakers == AV_CH_LAYOUT_SURROUND || speakers == AV_CH_LAYOUT_4POINT0 ||
      speakers == AV_CH_LAYOUT_5POINT0_BACK || speakers == AV_CH_LAYOUT_5POINT1_BACK ||
      speakers == AV_CH_LAYOUT_7POINT1;
}

/* @speakers: 0 for as many unnamed channels as @original has
 * Returns: (transfer full) (nullable): NULL if the codec or the container refuses */
static AVCodecContext *
try_encoder (const AVFormatContext *film, enum AVCodecID id, guint64 speakers,
    const AVCodecContext *original)
{
  const AVCodec *codec = avcodec_find_encoder (id);
  g_autoptr (AVCodecContext) encoder = avcodec_alloc_context3 (codec);
  AVCodecParameters *parameters;
  gint64 bits = BITS_A_CHANNEL;
  gboolean fits;

  /* FFmpeg 5's Opus encoder puts the channels of 5.0 and 6.1 in the wrong order. */
  if (!codec || (id == AV_CODEC_ID_AAC && !suits_aac (speakers)) ||
      (id == AV_CODEC_ID_OPUS && (av_popcount64 (speakers) == 5 || av_popcount64 (speakers) == 7)))
    return NULL;
  choose_format (encoder, codec, original->sample_fmt, original->sample_rate);
  if (speakers)
    av_channel_layout_from_mask (&encoder->ch_layout, speakers);
  else
    av_channel_layout_default (&encoder->ch_layout, original->ch_layout.nb_channels);
  /* MP2 and MP3 take only certain bit rates, of which these two are both. */
  if (original->bit_rate > (gint64) BITS_A_CHANNEL * 5 / 4 * original->ch_layout.nb_channels)
    bits = MAX_BITS_A_CHANNEL;
  encoder->bit_rate =
      MIN (bits, (gint64) 4 * encoder->sample_rate) * encoder->ch_layout.nb_channels;
  encoder->time_base = (AVRational){ 1, encoder->sample_rate };
  if (film->oformat->flags & AVFMT_GLOBALHEADER)
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  if (avcodec_open2 (encoder, codec, NULL) < 0)
    return NULL;

  parameters = avcodec_parameters_alloc ();
  avcodec_parameters_from_context (parameters, encoder);
  fits = cltts_av_can_hold (film, parameters);
  avcodec_parameters_free (&parameters);
  return fits ? g_steal_pointer (&encoder) : NULL;
}

/* Lossless sound stays lossless. Other sound becomes AAC, which plays everywhere, unless AAC does
 * not suit the speakers or the container. Returns: (transfer full) (nullable) */
static AVCodecContext *
try_codecs (const AVFormatContext *film, guint64 speakers, const AVCodecContext *original)
{
  const AVCodecDescriptor *about = avcodec_descriptor_get (original->codec_id);
  gboolean is_lossless = about &&
      (about->props & (AV_CODEC_PROP_LOSSLESS | AV_CODEC_PROP_LOSSY)) == AV_CODEC_PROP_LOSSLESS;
  const enum AVCodecID codecs[] = { is_lossless ? original->codec_id : AV_CODEC_ID_NONE,
    is_lossless ? AV_CODEC_ID_FLAC : AV_CODEC_ID_NONE, AV_CODEC_ID_AAC, AV_CODEC_ID_AC3,
    AV_CODEC_ID_FLAC, film->oformat->audio_codec };
  /* A format such as WAV, MP3 or Ogg is expected to have its own codec. */
  gboolean has_own_codec = cltts_av_is_muxer (film, "ogg,ogv,asf") ||
      (cltts_av_is_sound_only (film) && !cltts_av_is_muxer (film, "matroska,ipod"));
  AVCodecContext *encoder = NULL;

  for (guint i = has_own_codec ? G_N_ELEMENTS (codecs) - 1 : 0;
       !encoder && i < G_N_ELEMENTS (codecs); i++) {
    encoder = try_encoder (film, codecs[i], speakers, original);
    if (!encoder && rename_surrounds (speakers) != speakers)
      encoder = try_encoder (film, codecs[i], rename_surrounds (speakers), original);
  }
  return encoder;
}

static gboolean
has_room (guint64 layout, guint64 speakers)
{
  return speakers && (!(speakers & ~layout) || !(rename_surrounds (speakers) & ~layout));
}

AVCodecContext *
cltts_sound_open_encoder (const AVFormatContext *film, const AVCodecContext *original,
    AVChannelLayout *input, GPtrArray *warnings, GError **error)
{
  static const AVCodecContext silence = { .sample_rate = SILENT_FILM_RATE,
    .sample_fmt = AV_SAMPLE_FMT_FLTP,
    .ch_layout = AV_CHANNEL_LAYOUT_MONO };
  const AVCodecContext *sound = original ? original : &silence;
  guint64 speakers = cltts_sound_get_speakers (&sound->ch_layout);
  /* If the container cannot hold these speakers, silent ones are added, or else they are mixed. */
  const guint64 choices[] = { speakers,
    has_room (AV_CH_LAYOUT_5POINT1_BACK, speakers) ? AV_CH_LAYOUT_5POINT1_BACK
                                                   : AV_CH_LAYOUT_7POINT1,
    AV_CH_LAYOUT_STEREO };

  for (guint i = 0; i < G_N_ELEMENTS (choices); i++) {
    AVCodecContext *encoder = try_codecs (film, choices[i], sound);
    gboolean is_remixed = i > 0 && !has_room (choices[i], speakers);
    gchar from[128], to[128];

    if (!encoder)
      continue;
    av_channel_layout_copy (input, is_remixed ? &encoder->ch_layout : &sound->ch_layout);
    av_channel_layout_describe (&sound->ch_layout, from, sizeof (from));
    av_channel_layout_describe (&encoder->ch_layout, to, sizeof (to));
    if (i > 0)
      cltts_av_warn (warnings, "%s cannot hold the sound as %s, so it is %s %s.%s",
          film->oformat->name, from, is_remixed ? "mixed into" : "filled up with silence to", to,
          cltts_av_is_muxer (film, "matroska") ? "" : " Write an .mkv file to keep it.");
    if (encoder->sample_rate < sound->sample_rate)
      cltts_av_warn (warnings, "%s cannot hold the sound at %d Hz, so it is resampled to %d Hz.",
          film->oformat->name, sound->sample_rate, encoder->sample_rate);
    return encoder;
  }
  cltts_av_check_write (AVERROR_ENCODER_NOT_FOUND, error);
  return NULL;
}
