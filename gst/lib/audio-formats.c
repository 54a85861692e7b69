#include "gst/lib/audio-formats.h"

#include <gst/audio/audio.h>

#include "gst/lib/session-private.h"
#include "opencl/base/macros.h"
#include "src/error.h"

/* Most AAC encoders keep back up to this many samples, and never give them. */
#define AAC_DELAY 2048

#define MIN_RATE 8000
#define MAX_RATE 192000

/* The name of an element that has a bitrate. */
#define LOSSY "lossy"
#define S16 "capsfilter caps=audio/x-raw,format=S16LE"
#define AAC(encoder, rest) \
  S16 " ! audioconvert ! " encoder " name=" LOSSY " bitrate=64000 ! aacparse ! " rest
#define ANY_AAC(rest) \
  AAC ("fdkaacenc", rest), AAC ("voaacenc", rest), AAC ("avenc_aac", rest), AAC ("faac", rest)
/* Opus has two coders. This type selects CELT, which takes a third of SILK's time, and from this
 * bitrate on sounds nearly as good on speech. */
#define LEAST_CELT_KILOBITS 48
#define OPUS "opusenc name=" LOSSY " bitrate=48000 audio-type=restricted-lowdelay ! "
/* Short pages, so that a stream starts early. */
#define OGG "oggmux max-delay=100000000 max-page-delay=100000000"
/* LAME's fast search takes half the time, and from this bitrate on sounds as good on speech. */
#define LEAST_FAST_MP3_KILOBITS 96
#define MP3_FILTER "mp3-rate"
#define BASE "gstreamer1.0-plugins-base"
#define GOOD "gstreamer1.0-plugins-good"
#define BAD "gstreamer1.0-plugins-bad"

static const ClttsAudioFormat formats[] = {
  { "wav", "audio/wav", GOOD, "wav", { S16 " ! wavenc" } },
  /* A constant rate tells players the duration of a stream that has no index. */
  { "mp3", "audio/mpeg", GOOD, "mp3",
      { "lamemp3enc name=" LOSSY " target=bitrate cbr=true bitrate=96 encoding-engine-quality=fast"
        " ! capsfilter name=" MP3_FILTER } },
  { "opus", "audio/ogg", BASE, "opus", { OPUS OGG } },
  { "ogg", "audio/ogg", BASE, "ogg", { "vorbisenc name=" LOSSY " ! " OGG } },
  { "flac", "audio/flac", GOOD, "flac", { "flacenc" } },
  { "aac", "audio/aac", BAD, NULL, { ANY_AAC ("capsfilter caps=audio/mpeg,stream-format=adts") },
      AAC_DELAY },
  { "m4a", "audio/mp4", BAD, "ipod", { ANY_AAC ("mp4mux") }, AAC_DELAY },
  { "m4b", "audio/mp4", BAD, "ipod", { ANY_AAC ("mp4mux") }, AAC_DELAY },
  { "mp4", "audio/mp4", BAD, "mp4", { ANY_AAC ("mp4mux") }, AAC_DELAY },
  { "webm", "audio/webm", GOOD, "webm", { OPUS "webmmux" } },
  { "mka", "audio/x-matroska", GOOD, "matroska", { OPUS "matroskamux" } },
  { "aiff", "audio/aiff", BAD, "aiff", { S16 " ! audioconvert ! aiffmux" } },
  { "pcm", "audio/pcm", BASE, NULL, { S16 ",rate=24000" } },
  { "raw", "audio/pcm", BASE, NULL, { S16 } },
  { "ulaw", "audio/basic", GOOD, NULL, { S16 ",rate=8000 ! mulawenc" } },
  { "alaw", "audio/x-alaw-basic", GOOD, NULL, { S16 ",rate=8000 ! alawenc" } },
};

const ClttsAudioFormat *
cltts_audio_format_find (const gchar *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (g_ascii_strcasecmp (name, formats[i].name) == 0)
      return &formats[i];
  }
  return NULL;
}

gchar *
cltts_audio_format_list (void)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    g_string_append_printf (names, "%s%s", i ? ", " : "", formats[i].name);
  return g_string_free (names, FALSE);
}

typedef struct {
  guint n_samples;
  GstClockTime end; /* of the last buffer; 0 until one has had samples */
} Padding;

static GstPadProbeReturn
pad_the_end (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Padding *padding = data;
  g_autoptr (GstCaps) caps = NULL;
  GstBuffer *silence;
  GstAudioInfo info;

  if (GST_IS_BUFFER (probe->data))
    padding->end = GST_BUFFER_PTS (probe->data) + GST_BUFFER_DURATION (probe->data);
  if (!GST_IS_EVENT (probe->data) || GST_EVENT_TYPE (probe->data) != GST_EVENT_EOS ||
      padding->end == 0)
    return GST_PAD_PROBE_OK;
  caps = gst_pad_get_current_caps (pad);
  if (!caps || !gst_audio_info_from_caps (&info, caps))
    return GST_PAD_PROBE_OK;

  silence = gst_buffer_new_allocate (NULL, (gsize) padding->n_samples * info.bpf, NULL);
  gst_buffer_memset (silence, 0, 0, gst_buffer_get_size (silence));
  GST_BUFFER_PTS (silence) = padding->end;
  GST_BUFFER_DURATION (silence) =
      gst_util_uint64_scale_int (padding->n_samples, GST_SECOND, info.rate);
  gst_pad_chain (pad, silence);
  padding->end = 0;
  return GST_PAD_PROBE_OK;
}

GstElement *
cltts_audio_format_new_encoder (const ClttsAudioFormat *self, GError **error)
{
  GstElement *bin = NULL;

  for (guint i = 0; !bin && self->chains[i]; i++)
    bin = gst_cltts_parse_bin (self->chains[i], self->package, self->chains[i + 1] ? NULL : error);
  if (bin && self->lost_samples > 0)
    gst_pad_add_probe (bin->sinkpads->data,
        GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, pad_the_end,
        cltts_new (Padding, .n_samples = self->lost_samples), g_free);
  return bin;
}

void
cltts_encoder_set_rates (GstElement *encoder, guint rate, guint kilobits)
{
  g_autoptr (GstElement) lossy = gst_bin_get_by_name (GST_BIN (encoder), LOSSY);
  g_autoptr (GstElement) mp3_filter = gst_bin_get_by_name (GST_BIN (encoder), MP3_FILTER);
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("audio/mpeg", "rate", G_TYPE_INT, rate, NULL);
  /* The property's type differs among encoders, and only LAME's counts in thousands. */
  g_autofree gchar *bitrate = g_strdup_printf ("%u", mp3_filter ? kilobits : kilobits * 1000);

  if (lossy && kilobits)
    gst_util_set_object_arg (G_OBJECT (lossy), "bitrate", bitrate);
  if (lossy && kilobits && kilobits < LEAST_CELT_KILOBITS &&
      g_object_class_find_property (G_OBJECT_GET_CLASS (lossy), "audio-type"))
    gst_util_set_object_arg (G_OBJECT (lossy), "audio-type", "generic");
  if (mp3_filter && kilobits && kilobits < LEAST_FAST_MP3_KILOBITS)
    gst_util_set_object_arg (G_OBJECT (lossy), "encoding-engine-quality", "standard");
  /* LAME would lower the rate to suit a low bitrate. */
  if (mp3_filter && rate)
    g_object_set (mp3_filter, "caps", caps, NULL);
}

/* Returns: the bitrates that MP3 has at @rate, each between spaces */
static const gchar *
get_mp3_bitrates (guint rate)
{
  if (rate >= 32000)
    return " 32 40 48 56 64 80 96 112 128 160 192 224 256 320 ";
  return rate >= 16000 ? " 8 16 24 32 40 48 56 64 80 96 112 128 144 160 "
                       : " 8 16 24 32 40 48 56 64 ";
}

/* Sets @rate, if it is 0 and the bitrate depends on it, and checks the bitrate. */
static gboolean
check_bitrate (const ClttsEncoding *self, guint *rate, GError **error)
{
  const gchar *chain = self->format->chains[0];
  g_autofree gchar *word = g_strdup_printf (" %u ", self->kilobits);
  gboolean is_opus = strstr (chain, "opusenc") != NULL, is_aac = strstr (chain, "aacenc") != NULL;
  guint least = is_opus ? 6 : (is_aac ? 16 : 32), most;

  if (!strstr (chain, LOSSY))
    return cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "bitrate",
        "The format %s has no bitrate to choose. Give none, or write mp3, m4a or opus.",
        self->format->name);
  if (strstr (chain, MP3_FILTER)) {
    if (*rate == 0)
      *rate = self->kilobits > 160 ? 44100 : 24000;
    return strstr (get_mp3_bitrates (*rate), word) ||
        cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "bitrate",
            "At %u Hz, MP3 has only these kbit/s:%s(choose one, or another rate).", *rate,
            get_mp3_bitrates (*rate));
  }
  if (*rate == 0 && !is_opus)
    *rate = 44100;
  /* AAC holds at most six bits a sample. Vorbis has narrower limits at its lower rates. */
  most = is_opus ? 256 : (is_aac ? MIN (*rate * 6 / 1000, 320) : (*rate >= 32000 ? 190 : 40));
  return (self->kilobits >= least && self->kilobits <= most) ||
      cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "bitrate",
          "The format %s takes %u to %u kbit/s here. Choose one of those.", self->format->name,
          least, most);
}

GstElement *
cltts_encoding_new_encoder (const ClttsEncoding *self, GError **error)
{
  g_autoptr (GstElement) encoder = NULL;
  g_autoptr (GstCaps) wanted = NULL;
  g_autoptr (GstCaps) taken = NULL;
  guint rate = self->rate;
  GstElement *bin, *filter;

  if (self->kilobits && !check_bitrate (self, &rate, error))
    return NULL;
  encoder = cltts_audio_format_new_encoder (self->format, error);
  if (!encoder)
    return NULL;
  cltts_encoder_set_rates (encoder, rate, self->kilobits);
  if (rate == 0)
    return g_steal_pointer (&encoder);

  gst_object_ref_sink (encoder);
  wanted = gst_caps_new_simple ("audio/x-raw", "rate", G_TYPE_INT, rate, NULL);
  taken = gst_pad_query_caps (encoder->sinkpads->data, wanted);
  if (rate < MIN_RATE || rate > MAX_RATE || gst_caps_is_empty (taken)) {
    cltts_fail_setting (error, CLTTS_ERROR_INVALID_VALUE, "rate",
        "The format %s is not written at %u Hz. Most formats take 16000, 24000 and 48000.",
        self->format->name, rate);
    return NULL;
  }
  bin = gst_bin_new (NULL);
  filter = gst_element_factory_make_full ("capsfilter", "caps", wanted, NULL);
  gst_bin_add_many (GST_BIN (bin), filter, encoder, NULL);
  gst_element_link (filter, encoder);
  gst_element_add_pad (bin, gst_ghost_pad_new ("sink", filter->sinkpads->data));
  gst_element_add_pad (bin, gst_ghost_pad_new ("src", encoder->srcpads->data));
  return bin;
}

typedef enum { BEFORE_DATA, IN_DATA, REWOUND } Stage;

static GstPadProbeReturn
drop_rewritten (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Stage *stage = data;

  if (GST_IS_EVENT (info->data)) {
    if (*stage == IN_DATA && GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT)
      *stage = REWOUND;
    return *stage == REWOUND && GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT
        ? GST_PAD_PROBE_DROP
        : GST_PAD_PROBE_OK;
  }
  *stage = MAX (*stage, IN_DATA);
  return *stage == REWOUND ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

void
cltts_encoder_never_rewind (GstElement *encoder)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (encoder, "src");

  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, drop_rewritten, g_new0 (Stage, 1), g_free);
}
