/* Reads the subtitles inside a film. Packets of text are taken as they are, since FFmpeg's decoders
 * drop the names of speakers. CEA-608 captions are commands for a screen, and must be decoded. */
#include <libavutil/avstring.h>

#include "gst/lib/modules/av/film.h"
#include "opencl/base/macros.h"

#define MICROSECONDS ((AVRational){ 1, G_USEC_PER_SEC })
/* A captioned picture has caption data in nearly every frame, even while nobody speaks. */
#define FRAMES_PROBED 300

typedef struct {
  const AVStream *stream;
  GArray *cues;             /* ClttsCuePacket */
  AVCodecContext *captions; /* the decoder of CEA-608; nullable */
  AVCodecContext *picture;  /* the decoder of a picture that may carry captions; nullable */
  guint n_frames;
  gboolean has_captions;
} Reader;

gboolean
cltts_av_can_read_subtitles (const AVCodecParameters *codec)
{
  return av_match_name (avcodec_get_name (codec->codec_id),
      "subrip,text,webvtt,mov_text,ass,ssa,eia_608,h264,hevc,mpeg2video");
}

static void
cue_clear (gpointer data)
{
  g_bytes_unref (((ClttsCuePacket *) data)->text);
}

static void
add_text (Reader *self, const AVPacket *packet)
{
  enum AVCodecID id = self->stream->codecpar->codec_id;
  gint64 start = av_rescale_q (MAX (packet->pts, 0), self->stream->time_base, MICROSECONDS);
  ClttsCuePacket cue = {
    .syntax = id == AV_CODEC_ID_ASS || id == AV_CODEC_ID_SSA ? CLTTS_CUE_ASS : CLTTS_CUE_TAGGED,
    .start = start,
    .end = av_sat_add64 (
        start, av_rescale_q (packet->duration, self->stream->time_base, MICROSECONDS)),
  };

  /* MP4 gives the text's length first, and its styles after the text. */
  if (id != AV_CODEC_ID_MOV_TEXT)
    cue.text = g_bytes_new (packet->data, packet->size);
  else if (packet->size > 2)
    cue.text =
        g_bytes_new (packet->data + 2, MIN (packet->size - 2, GST_READ_UINT16_BE (packet->data)));
  if (cue.text)
    g_array_append_val (self->cues, cue);
}

/* The decoder gives a caption when it leaves the screen. An empty @packet flushes the last one. */
static void
decode_captions (Reader *self, AVPacket *packet)
{
  AVSubtitle caption;
  gint has_caption = 0;

  if (avcodec_decode_subtitle2 (self->captions, &caption, &has_caption, packet) < 0 || !has_caption)
    return;
  for (guint i = 0; i < caption.num_rects; i++) {
    const gchar *event = caption.rects[i]->ass;
    gint64 start = MAX (caption.pts, 0);
    guint32 duration = caption.end_display_time == G_MAXUINT32 ? 0 : caption.end_display_time;

    g_array_append_vals (self->cues,
        &(ClttsCuePacket){ .syntax = CLTTS_CUE_ASS,
            .start = start,
            .end = av_sat_add64 (start, duration * G_TIME_SPAN_MILLISECOND),
            .text = g_bytes_new (event, event ? strlen (event) : 0) },
        1);
  }
  avsubtitle_free (&caption);
}

/* The picture's decoder puts the frames, and so their captions, into the order of display.
 * @packet: NULL at the end */
static void
decode_picture (Reader *self, const AVPacket *packet)
{
  g_autoptr (AVFrame) frame = av_frame_alloc ();

  avcodec_send_packet (self->picture, packet);
  for (self->n_frames++; avcodec_receive_frame (self->picture, frame) >= 0;) {
    const AVFrameSideData *side = av_frame_get_side_data (frame, AV_FRAME_DATA_A53_CC);
    g_autoptr (AVPacket) captions = av_packet_alloc ();

    if (!side || av_new_packet (captions, (gint) side->size) < 0)
      continue;
    memcpy (captions->data, side->data, side->size);
    captions->pts = frame->best_effort_timestamp;
    decode_captions (self, captions);
    self->has_captions = TRUE;
  }
}

static gboolean
read_track (Reader *self, ClttsDemuxer *demuxer, GCancellable *cancellable, GError **error)
{
  g_autoptr (AVPacket) empty = av_packet_alloc ();

  while (self->has_captions || self->n_frames < FRAMES_PROBED) {
    g_autoptr (AVPacket) packet = cltts_demuxer_read (demuxer, error);

    if (!packet || g_cancellable_set_error_if_cancelled (cancellable, error))
      break;
    if (packet->stream_index != self->stream->index)
      continue;
    if (self->picture)
      decode_picture (self, packet);
    else if (self->captions)
      decode_captions (self, packet);
    else
      add_text (self, packet);
  }
  if (self->picture)
    decode_picture (self, NULL);
  if (self->captions)
    decode_captions (self, empty);
  if (!*error && self->picture && self->cues->len == 0)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "%s has no subtitles in it. Give a file of them.", demuxer->path);
  return !*error;
}

GArray *
cltts_av_read_subtitles (
    const ClttsFilm *film, const ClttsTrack *track, GCancellable *cancellable, GError **error)
{
  const ClttsDemuxer *survey = film->survey;
  const AVStream *stream = survey->context->streams[track->stream];
  gboolean is_picture = stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
  g_autoptr (GArray) cues = cltts_owning_array_new (sizeof (ClttsCuePacket), cue_clear);
  g_autoptr (AVCodecContext) captions = NULL, picture = NULL;
  g_autoptr (ClttsDemuxer) demuxer = NULL;
  GError *failure = NULL;

  if (!track->is_readable) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "The subtitles in %s are %s, which is not text. Turn them into an SRT file with an OCR "
        "program such as Subtitle Edit, or choose another track.",
        survey->path, avcodec_get_name (stream->codecpar->codec_id));
    return NULL;
  }
  if (is_picture)
    picture = cltts_av_open_decoder (stream->codecpar->codec_id, stream, survey->path, &failure);
  if (!failure && (is_picture || stream->codecpar->codec_id == AV_CODEC_ID_EIA_608))
    captions = cltts_av_open_decoder (AV_CODEC_ID_EIA_608, stream, survey->path, &failure);
  /* Nobody sees these frames. */
  if (picture)
    picture->skip_loop_filter = picture->skip_idct = AVDISCARD_ALL;
  if (!failure)
    demuxer = cltts_demuxer_reopen (survey, stream->index, &failure);
  if (demuxer &&
      read_track (&(Reader){ stream, cues, captions, picture }, demuxer, cancellable, &failure))
    return g_steal_pointer (&cues);
  g_propagate_error (error, failure);
  return NULL;
}
