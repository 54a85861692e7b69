#include "gst/lib/modules/av/demuxer.h"

#include <libavutil/opt.h>

#include "opencl/base/macros.h"

/* All times here are in nanoseconds, and are the film's own unless they are called shifted. */
#define SECOND ((gint64) GST_SECOND)
/* A larger step in a stream's timestamps is a jump. FFmpeg's own program also allows 10 s. */
#define MAX_STEP_AHEAD (10 * SECOND)
#define MAX_STEP_BACK (SECOND / 2)
/* How far the streams' packets at one place in the file may be from each other in time. */
#define MAX_SKEW (3 * SECOND)
/* How much earlier than its header says a whole film may end. */
#define END_TOLERANCE (2 * SECOND)
/* Beyond this, sums of times could overflow. */
#define MAX_TIME (G_MAXINT64 / 8)
/* An AVI that was written to a pipe claims this many frames. */
#define UNKNOWN_AVI_LENGTH (1 << 30)

/* A part of the file whose timestamps are continuous. */
typedef struct {
  gint64 start, end;  /* of its picture and sound */
  gint64 position;    /* in bytes, of its first packet */
  guint previous;     /* the index of the recording that it interrupted */
  gboolean is_glitch; /* it is only a damaged timestamp, after which @previous went on */
  gint64 shift;       /* set at the end of the survey */
} Recording;

typedef struct {
  guint n_packets;
  guint first_recording, recording; /* of the first and of the last packet */
  gint64 first_time, last_time;     /* likewise */
  gboolean has_time, is_cut;
  guint continues; /* after the survey: 1 + the index of the stream that this continues, or 0 */
} Stream;

#define RECORDING(array, index) (&g_array_index (array, Recording, index))
#define STREAM(array, index) (&g_array_index (array, Stream, index))

static gint64
to_nanoseconds (gint64 time, AVRational unit)
{
  return CLAMP (av_rescale_q (time, unit, CLTTS_AV_NANOSECONDS), -MAX_TIME, MAX_TIME);
}

static gboolean
may_jump (const ClttsDemuxer *self)
{
  return (self->context->iformat->flags & AVFMT_TS_DISCONT) != 0;
}

static gboolean
is_picture_or_sound (const AVStream *stream)
{
  return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO ||
      (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
          !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC));
}

static ClttsDemuxer *
demuxer_new (const gchar *path, GError **error)
{
  AVFormatContext *context = cltts_av_open (path, "fflags=+genpts", error);
  ClttsDemuxer *self;
  gint64 start;

  if (!context)
    return NULL;
  self = cltts_new (ClttsDemuxer, .path = g_strdup (path), .context = context,
      .recordings = g_array_new (FALSE, TRUE, sizeof (Recording)),
      .streams = g_array_new (FALSE, TRUE, sizeof (Stream)));
  /* A start before 0 is only the delay of an audio encoder. */
  start = to_nanoseconds (MAX (context->start_time, 0), AV_TIME_BASE_Q);
  g_array_append_vals (self->recordings, &(Recording){ .start = start, .end = start }, 1);
  return self;
}

void
cltts_demuxer_free (ClttsDemuxer *self)
{
  cltts_av_close (self->context);
  g_array_unref (self->recordings);
  g_array_unref (self->streams);
  g_clear_pointer (&self->surveyed_recordings, g_array_unref);
  g_clear_pointer (&self->surveyed_streams, g_array_unref);
  g_free (self->path);
  g_free (self);
}

/* Returns: the index of the recording that holds the packet of @stream at @time. Each stream
 * crosses a joint by itself: the first to jump starts the new recording, and the others join it. */
static guint
find_recording (ClttsDemuxer *self, const Stream *stream, gint64 time, gint64 position)
{
  Recording *current = RECORDING (self->recordings, self->current);
  gboolean is_in_current = stream->has_time && stream->recording == self->current;
  gboolean steps_back = time < stream->last_time - MAX_STEP_BACK;

  if (stream->has_time && !steps_back && time <= stream->last_time + MAX_STEP_AHEAD)
    return current->end - current->start > MAX_SKEW && position > current->position
        ? self->current
        : stream->recording;
  if (is_in_current && self->current > 0 && current->end - current->start < MAX_STEP_BACK &&
      ABS (time - RECORDING (self->recordings, current->previous)->end) < MAX_SKEW) {
    current->is_glitch = TRUE;
    self->current = current->previous;
  } else if ((is_in_current && steps_back) || time < current->end - MAX_SKEW ||
      time > current->end + MAX_STEP_AHEAD) {
    g_array_append_vals (self->recordings,
        &(Recording){
            .start = G_MAXINT64 / 2, .end = time, .position = position, .previous = self->current },
        1);
    self->current = self->recordings->len - 1;
  }
  return self->current;
}

/* Returns: the index of the recording that holds @packet */
static guint
note_packet (ClttsDemuxer *self, const AVPacket *packet)
{
  const AVStream *source = self->context->streams[packet->stream_index];
  gint64 dts = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
  gint64 time, start;
  Recording *recording;
  Stream *stream;

  g_array_set_size (self->streams, self->context->nb_streams);
  stream = STREAM (self->streams, packet->stream_index);
  /* MP4 fills the time between subtitles with packets of two bytes. */
  stream->n_packets += packet->size > (source->codecpar->codec_id == AV_CODEC_ID_MOV_TEXT ? 2 : 0);
  stream->is_cut = (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
  if (dts == AV_NOPTS_VALUE || !is_picture_or_sound (source))
    return stream->has_time ? stream->recording : self->current;

  time = to_nanoseconds (dts, source->time_base);
  stream->recording = may_jump (self) ? find_recording (self, stream, time, packet->pos) : 0;
  if (!stream->has_time) {
    stream->first_recording = stream->recording;
    stream->first_time = time;
  }
  stream->has_time = TRUE;
  stream->last_time = time;

  recording = RECORDING (self->recordings, stream->recording);
  start = packet->pts != AV_NOPTS_VALUE ? to_nanoseconds (packet->pts, source->time_base) : time;
  /* Only the decoding time has been checked for a jump. */
  start = may_jump (self) && ABS (start - time) > MAX_SKEW ? time : start;
  if (stream->recording > 0)
    recording->start = MIN (recording->start, start);
  recording->end =
      MAX (recording->end, start + to_nanoseconds (packet->duration, source->time_base));
  return stream->recording;
}

static void
shift_packet (const ClttsDemuxer *self, AVPacket *packet, guint index)
{
  const GArray *recordings = self->surveyed_recordings, *streams = self->surveyed_streams;
  /* A file that is still being recorded has grown since the survey. */
  const Recording *recording = RECORDING (recordings, MIN (index, recordings->len - 1));
  guint stream = packet->stream_index;
  gint64 shift = av_rescale_q (
      recording->shift, CLTTS_AV_NANOSECONDS, self->context->streams[stream]->time_base);

  if (recording->is_glitch)
    packet->pts = packet->dts = AV_NOPTS_VALUE;
  if (packet->pts != AV_NOPTS_VALUE)
    packet->pts = av_sat_add64 (packet->pts, shift);
  if (packet->dts != AV_NOPTS_VALUE)
    packet->dts = av_sat_add64 (packet->dts, shift);
  if (stream < streams->len && STREAM (streams, stream)->continues)
    packet->stream_index = (gint) STREAM (streams, stream)->continues - 1;
}

AVPacket *
cltts_demuxer_read (ClttsDemuxer *self, GError **error)
{
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  gint status;

  for (; (status = av_read_frame (self->context, packet)) >= 0; av_packet_unref (packet)) {
    guint recording = note_packet (self, packet);
    const Recording *current = RECORDING (self->recordings, self->current);

    /* libavformat keeps the last frame or two of a stream that stops until the end of the file.
     * By then they are of no use. */
    if (recording != self->current && current->end - current->start > MAX_SKEW)
      continue;
    if (self->surveyed_recordings)
      shift_packet (self, packet, recording);
    return g_steal_pointer (&packet);
  }
  if (status != AVERROR_EOF)
    cltts_av_check_read (status, self->path, error);
  return NULL;
}

ClttsDemuxer *
cltts_demuxer_reopen (const ClttsDemuxer *survey, gint only_stream, GError **error)
{
  ClttsDemuxer *self = demuxer_new (survey->path, error);

  if (!self)
    return NULL;
  self->surveyed_recordings = g_array_ref (survey->recordings);
  self->surveyed_streams = g_array_ref (survey->streams);
  /* To find the same jumps as the survey, a pass must see the same packets. */
  for (gint i = 0; only_stream >= 0 && !may_jump (self) && i < (gint) self->context->nb_streams;
       i++)
    self->context->streams[i]->discard = i == only_stream ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  return self;
}

/* The survey */

static void
find_shifts (ClttsDemuxer *self)
{
  gint64 end = 0;

  for (guint i = 0; i < self->recordings->len; i++) {
    Recording *recording = RECORDING (self->recordings, i);

    recording->shift = end - recording->start;
    if (!recording->is_glitch)
      end = MIN (recording->end + recording->shift, MAX_TIME);
  }
}

gint64
cltts_demuxer_get_duration (const ClttsDemuxer *survey)
{
  const Recording *last = RECORDING (survey->recordings, survey->current);

  return last->end + last->shift;
}

guint
cltts_demuxer_count_packets (const ClttsDemuxer *survey, guint stream)
{
  return STREAM (survey->streams, stream)->continues ? 0
                                                     : STREAM (survey->streams, stream)->n_packets;
}

/* Whether the stream @next starts where the stream @first ends, and could take its place. */
static gboolean
follows (const ClttsDemuxer *self, guint first, guint next)
{
  const Stream *a = STREAM (self->streams, first), *b = STREAM (self->streams, next);

  return first != next && a->has_time && b->has_time && !a->continues &&
      self->context->streams[first]->codecpar->codec_type ==
      self->context->streams[next]->codecpar->codec_type &&
      (a->recording != b->first_recording ? a->recording < b->first_recording
                                          : a->last_time < b->first_time);
}

/* Recordings of different channels have other stream numbers (PIDs) for their picture and sound. */
static gboolean
link_streams (ClttsDemuxer *self, GError **error)
{
  for (guint next = 0; next < self->streams->len; next++) {
    enum AVCodecID codec = self->context->streams[next]->codecpar->codec_id;
    Stream *later = STREAM (self->streams, next);
    gboolean has_predecessor = FALSE;

    for (guint i = 0; i < next && !later->continues; i++) {
      if (!follows (self, i, next))
        continue;
      has_predecessor = TRUE;
      if (self->context->streams[i]->codecpar->codec_id != codec)
        continue;
      later->continues = i + 1;
      STREAM (self->streams, i)->recording = later->recording;
      STREAM (self->streams, i)->last_time = later->last_time;
    }
    if (has_predecessor && !later->continues)
      return cltts_fail_in_domain (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
          "%s joins recordings in different codecs, which one track cannot hold. Dub each "
          "recording by itself.",
          self->path);
  }
  return TRUE;
}

/* Returns: the length that the header promises, or 0 */
static gint64
get_promised_length (const AVFormatContext *film)
{
  gint64 length = 0;

  /* Some containers count their length from 0, and not from their start. */
  if (film->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE)
    length = to_nanoseconds (MAX (film->duration, 0) - MAX (film->start_time, 0), AV_TIME_BASE_Q);
  /* libavformat shortens the duration of a truncated AVI, but keeps its count of frames. */
  for (guint i = 0; g_str_equal (film->iformat->name, "avi") && i < film->nb_streams; i++) {
    const AVStream *stream = film->streams[i];

    if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
        stream->nb_frames < UNKNOWN_AVI_LENGTH)
      length = MAX (length, to_nanoseconds (stream->nb_frames, stream->time_base));
  }
  return length;
}

/* A transport stream has no header with its length. All that shows is a packet that is cut off. */
static gboolean
ends_inside_packet (const ClttsDemuxer *self)
{
  gint64 packet_size = 0;

  for (guint i = 0; i < self->streams->len; i++) {
    if (STREAM (self->streams, i)->is_cut)
      return TRUE;
  }
  av_opt_get_int (self->context, "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &packet_size);
  return packet_size > 0 && avio_size (self->context->pb) % packet_size != 0;
}

/* @end: the latest end of any packet, subtitles included */
static gboolean
check_end (const ClttsDemuxer *self, gint64 end, GPtrArray *warnings, GError **error)
{
  gint64 length = may_jump (self) ? 0 : get_promised_length (self->context);

  end -= RECORDING (self->recordings, 0)->start;
  if (length > 0 && end < length - END_TOLERANCE)
    return cltts_fail_in_domain (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "%s is not whole: it ends at %.0f s of %.0f. Get it again, or keep what there is with "
        "`ffmpeg -i FILM -map 0 -c copy part.mkv`.",
        self->path, (gdouble) end / SECOND, (gdouble) length / SECOND);
  if (ends_inside_packet (self))
    cltts_av_warn (warnings,
        "%s is cut off in the middle of a packet, at %.0f s. If it should be longer, get it again.",
        self->path, (gdouble) cltts_demuxer_get_duration (self) / SECOND);
  return TRUE;
}

ClttsDemuxer *
cltts_demuxer_survey (
    const gchar *path, GPtrArray *warnings, GCancellable *cancellable, GError **error)
{
  g_autoptr (ClttsDemuxer) self = demuxer_new (path, error);
  GError *failure = NULL;
  gint64 end = 0;

  if (!self)
    return NULL;
  while (!g_cancellable_set_error_if_cancelled (cancellable, &failure)) {
    g_autoptr (AVPacket) packet = cltts_demuxer_read (self, &failure);
    AVRational unit;

    if (!packet)
      break;
    unit = self->context->streams[packet->stream_index]->time_base;
    end = MAX (end,
        to_nanoseconds (MAX (MAX (packet->pts, packet->dts), 0), unit) +
            to_nanoseconds (packet->duration, unit));
  }
  if (failure) {
    g_propagate_error (error, failure);
    return NULL;
  }
  g_array_set_size (self->streams, self->context->nb_streams);
  find_shifts (self);
  if ((may_jump (self) && !link_streams (self, error)) || !check_end (self, end, warnings, error))
    return NULL;
  return g_steal_pointer (&self);
}
