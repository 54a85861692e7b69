#include "gst/lib/audio-formats.h"

#include <gst/audio/audio.h>

#include "gst/lib/session-private.h"

/* Most AAC encoders keep back up to this many samples, and never give them. */
#define AAC_DELAY 2048

#define S16 "capsfilter caps=audio/x-raw,format=S16LE"
#define AAC(encoder, rest) S16 " ! audioconvert ! " encoder " bitrate=64000 ! aacparse ! " rest
#define ANY_AAC(rest) \
  AAC ("fdkaacenc", rest), AAC ("voaacenc", rest), AAC ("avenc_aac", rest), AAC ("faac", rest)
/* Short pages, so that a stream starts early. */
#define OGG "oggmux max-delay=100000000 max-page-delay=100000000"
#define MP3_ENCODER "mp3"
#define MP3_FILTER "mp3-rate"
#define OPUS_ENCODER "opus"
#define BASE "gstreamer1.0-plugins-base"
#define GOOD "gstreamer1.0-plugins-good"
#define BAD "gstreamer1.0-plugins-bad"

static const ClttsAudioFormat formats[] = {
  { "wav", "audio/wav", GOOD, "wav", { S16 " ! wavenc" } },
  /* A constant rate tells players the duration of a stream that has no index. */
  { "mp3", "audio/mpeg", GOOD, "mp3",
      { "lamemp3enc name=" MP3_ENCODER
        " target=bitrate cbr=true bitrate=96 ! capsfilter name=" MP3_FILTER } },
  { "opus", "audio/ogg", BASE, "opus", { "opusenc name=" OPUS_ENCODER " bitrate=48000 ! " OGG } },
  { "ogg", "audio/ogg", BASE, "ogg", { "vorbisenc ! " OGG } },
  { "flac", "audio/flac", GOOD, "flac", { "flacenc" } },
  { "aac", "audio/aac", BAD, NULL, { ANY_AAC ("capsfilter caps=audio/mpeg,stream-format=adts") },
      AAC_DELAY },
  { "m4a", "audio/mp4", BAD, "ipod", { ANY_AAC ("mp4mux") }, AAC_DELAY },
  { "m4b", "audio/mp4", BAD, "ipod", { ANY_AAC ("mp4mux") }, AAC_DELAY },
  { "mp4", "audio/mp4", BAD, "mp4", { ANY_AAC ("mp4mux") }, AAC_DELAY },
  { "webm", "audio/webm", GOOD, "webm", { "opusenc bitrate=48000 ! webmmux" } },
  { "mka", "audio/x-matroska", GOOD, "matroska", { "opusenc bitrate=48000 ! matroskamux" } },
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
        g_memdup2 (&(Padding){ .n_samples = self->lost_samples }, sizeof (Padding)), g_free);
  return bin;
}

void
cltts_encoder_set_rates (GstElement *encoder, guint rate, guint kilobits)
{
  g_autoptr (GstElement) mp3 = gst_bin_get_by_name (GST_BIN (encoder), MP3_ENCODER);
  g_autoptr (GstElement) filter = gst_bin_get_by_name (GST_BIN (encoder), MP3_FILTER);
  g_autoptr (GstElement) opus = gst_bin_get_by_name (GST_BIN (encoder), OPUS_ENCODER);
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("audio/mpeg", "rate", G_TYPE_INT, rate, NULL);

  if (opus)
    g_object_set (opus, "bitrate", kilobits * 1000, NULL);
  if (!mp3)
    return;
  g_object_set (mp3, "bitrate", kilobits, NULL);
  /* LAME would lower the rate to suit a low bitrate. */
  g_object_set (filter, "caps", caps, NULL);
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
