/* Copies a film, and adds a new audio track. The film is open twice, once to decode its sound and
 * once to copy its other tracks, so that neither reader's data waits in memory for the other. */
#include <libavutil/avstring.h>

#include "gst/lib/modules/av/film.h"
#include "gst/lib/modules/av/side-data.h"
#include "gst/lib/modules/av/sound-format.h"
#include "gst/lib/modules/av/sound.h"
#include "opencl/base/macros.h"

/* Each muxer takes the options that are its own. */
#define MUXER_OPTIONS "rf64=auto:write_crc32=%d:movflags=+faststart%s"
/* Sound with a larger share of bytes that cannot be decoded is not just scratched. */
#define MAX_DAMAGED_SHARE 0.1

/* A track of the film, and its copy. */
typedef struct {
  AVStream *copy;  /* NULL if the track is left out */
  gint64 last_dts; /* in the copy's units */
} Track;

typedef struct {
  ClttsFilmCopy parent;
  ClttsCopyParams params; /* its output_name, language and title are valid only at the start */
  ClttsSoundReader reader;
  ClttsSoundWriter writer;

  ClttsDemuxer *in;
  AVFormatContext *out;
  Track *tracks; /* by the index of their stream in the film */
  guint n_tracks;
  gint64 copied_until; /* in nanoseconds */
  gboolean has_copied_all;
  gboolean is_regular_file, needs_rotation;
} Copy;

/* Choosing the tracks */

static gboolean
is_cover (const AVStream *stream)
{
  return (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
}

/* Returns: FALSE if the container cannot hold @stream */
static gboolean
add_copy (Copy *self, const AVStream *stream)
{
  const struct AVCodecTag *const *tags = self->out->oformat->codec_tag;
  gboolean is_matroska = cltts_av_is_muxer (self->out, "matroska"), fits;
  AVCodecParameters *codec;

  if (is_cover (stream) && is_matroska && stream->attached_pic.size > 0) {
    AVStream *copy =
        cltts_av_attach_cover (self->out, &stream->attached_pic, stream->codecpar->codec_id);

    av_dict_copy (&copy->metadata, stream->metadata, 0);
    return TRUE;
  }
  codec = avcodec_parameters_alloc ();
  avcodec_parameters_copy (codec, stream->codecpar);
  if (!tags || av_codec_get_id (tags, codec->codec_tag) != codec->codec_id)
    codec->codec_tag = 0;
  if (is_cover (stream))
    fits = cltts_av_is_muxer (self->out, "mp4,ipod,mp3,flac") &&
        av_match_name (avcodec_get_name (codec->codec_id), "mjpeg,png,bmp");
  else
    fits = codec->codec_type == AVMEDIA_TYPE_ATTACHMENT ? is_matroska
                                                        : cltts_av_can_hold (self->out, codec);
  if (fits) {
    AVStream *copy = avformat_new_stream (self->out, NULL);

    avcodec_parameters_copy (copy->codecpar, codec);
    cltts_av_copy_description (copy, stream);
    self->tracks[stream->index] = (Track){ .copy = copy, .last_dts = AV_NOPTS_VALUE };
  }
  avcodec_parameters_free (&codec);
  return fits;
}

static gboolean
is_original (const Copy *self, const AVStream *stream)
{
  return self->params.original && self->params.original->stream == (guint) stream->index;
}

static gboolean
is_wanted (const Copy *self, const AVStream *stream)
{
  enum AVMediaType type = stream->codecpar->codec_type;

  if (is_original (self, stream))
    return self->params.keeps_original;
  if (is_cover (stream))
    return TRUE;
  /* QuickTime's tracks of chapter titles (which the demuxer discards) and of timecodes are written
   * anew from the chapters and the tags. */
  if (cltts_av_is_sound_only (self->out) || stream->discard == AVDISCARD_ALL ||
      stream->codecpar->codec_tag == MKTAG ('t', 'm', 'c', 'd'))
    return FALSE;
  return type == AVMEDIA_TYPE_ATTACHMENT || type == AVMEDIA_TYPE_SUBTITLE ||
      cltts_demuxer_count_packets (self->params.film->survey, stream->index) > 0;
}

/* Copies the tracks of @type, of which covers count as attachments. It is an error if the container
 * cannot hold the picture or the original sound, and a warning for any other track. */
static gboolean
add_copies (Copy *self, enum AVMediaType type, GError **error)
{
  const AVFormatContext *surveyed = self->params.film->survey->context;

  for (guint i = 0; i < self->n_tracks; i++) {
    /* A new pass does not know yet of the streams that start late in a transport stream. */
    const AVStream *stream =
        (i < self->in->context->nb_streams ? self->in->context : surveyed)->streams[i];
    enum AVCodecID id = stream->codecpar->codec_id;
    gboolean is_needed = type == AVMEDIA_TYPE_VIDEO || is_original (self, stream);
    g_autofree gchar *problem = NULL;

    if ((is_cover (stream) ? AVMEDIA_TYPE_ATTACHMENT : stream->codecpar->codec_type) != type ||
        !is_wanted (self, stream) || add_copy (self, stream))
      continue;
    problem = g_strdup_printf ("The film's %s is %s, which %s cannot hold%s.%s",
        is_cover (stream) ? "cover" : av_get_media_type_string (type), avcodec_get_name (id),
        self->out->oformat->name, is_needed ? "" : ", so it is left out",
        id == AV_CODEC_ID_MOV_TEXT ? " Write an .mp4 file to keep it."
            : type == AVMEDIA_TYPE_DATA || id == AV_CODEC_ID_EIA_608 ||
                cltts_av_is_muxer (self->out, "matroska")
            ? ""
            : " Write an .mkv file to keep it.");
    if (is_needed) {
      g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, problem);
      return FALSE;
    }
    cltts_av_warn (self->parent.warnings, "%s", problem);
  }
  return TRUE;
}

/* Players take the first audio track or the default one, so a dub is both. An audio description is
 * for those who ask for it, so it comes after the original, if that is kept. */
static gboolean
add_audio_tracks (Copy *self, GError **error)
{
  const ClttsCopyParams *params = &self->params;
  gboolean is_main = !(params->is_description && params->keeps_original && params->original);
  AVStream *stream;

  if ((!is_main && !add_copies (self, AVMEDIA_TYPE_AUDIO, error)) ||
      !cltts_sound_writer_open (
          &self->writer, self->out, self->reader.decoder, self->parent.warnings, error) ||
      (is_main && !add_copies (self, AVMEDIA_TYPE_AUDIO, error)))
    return FALSE;
  for (guint i = 0; is_main && i < self->out->nb_streams; i++) {
    if (self->out->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
      self->out->streams[i]->disposition &= ~AV_DISPOSITION_DEFAULT;
  }
  stream = self->writer.stream;
  stream->disposition = (is_main ? AV_DISPOSITION_DEFAULT : 0) |
      (params->is_description ? AV_DISPOSITION_VISUAL_IMPAIRED | AV_DISPOSITION_DESCRIPTIONS
                              : AV_DISPOSITION_DUB);
  av_dict_set (&stream->metadata, "language", params->language, 0);
  /* In a file of sound alone, the track's title would be taken for the film's. */
  if (!cltts_av_is_sound_only (self->out))
    av_dict_set (&stream->metadata, "title", params->title, 0);
  return TRUE;
}

static gboolean
write_header (Copy *self, GError **error)
{
  /* A phone's tags, such as com.apple.quicktime.location, need another form of MP4's metadata. */
  gboolean has_phone_tags =
      av_dict_get (self->out->metadata, "com.", NULL, AV_DICT_IGNORE_SUFFIX) != NULL;
  g_autofree gchar *options = NULL;

  self->is_regular_file = g_file_test (self->params.output_path, G_FILE_TEST_IS_REGULAR);
  self->needs_rotation = self->is_regular_file && cltts_matroska_prepare_rotation (self->out);
  /* MP4's boxes for Dolby Vision, 3D and 360° video are not in its standard. */
  self->out->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
  options = g_strdup_printf (
      MUXER_OPTIONS, !self->needs_rotation, has_phone_tags ? "+use_metadata_tags" : "");
  return cltts_av_start_writing (self->out, self->params.output_path, options, error);
}

static gboolean
open_sound (Copy *self, GError **error)
{
  const ClttsFilm *background = self->params.background;
  const ClttsDemuxer *survey = (background ? background : self->params.film)->survey;
  const ClttsTrack *track =
      background ? &g_array_index (background->audio_tracks, ClttsTrack, 0) : self->params.original;

  if (!track)
    return TRUE;
  return cltts_sound_reader_open (&self->reader, survey, track->stream,
      background ? (gint64) self->params.film->duration : G_MAXINT64, error);
}

static gboolean
start (Copy *self, GError **error)
{
  const ClttsDemuxer *survey = self->params.film->survey;
  const AVOutputFormat *container = av_guess_format (NULL, self->params.output_name, NULL);

  if (!container || container->flags & AVFMT_NOFILE || container->audio_codec == AV_CODEC_ID_NONE)
    return cltts_fail_in_domain (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "The output needs the name of a film, such as one that ends in .mp4, .mkv or .webm");
  self->in = open_sound (self, error) ? cltts_demuxer_reopen (survey, -1, error) : NULL;
  if (!self->in ||
      !cltts_av_check_write (
          avformat_alloc_output_context2 (&self->out, container, NULL, self->params.output_name),
          error))
    return FALSE;
  self->n_tracks = survey->context->nb_streams;
  self->tracks = g_new0 (Track, self->n_tracks);
  cltts_av_copy_tags (self->out, self->in->context);
  if (!add_copies (self, AVMEDIA_TYPE_VIDEO, error) || !add_audio_tracks (self, error) ||
      !add_copies (self, AVMEDIA_TYPE_SUBTITLE, error) ||
      !add_copies (self, AVMEDIA_TYPE_DATA, error) ||
      !add_copies (self, AVMEDIA_TYPE_ATTACHMENT, error) || !write_header (self, error))
    return FALSE;

  self->parent.caps = cltts_sound_writer_get_caps (&self->writer);
  self->parent.has_centre =
      (cltts_sound_get_speakers (&self->writer.input) & AV_CH_FRONT_CENTER) != 0;
  return TRUE;
}

ClttsFilmCopy *
cltts_av_start_copy (const ClttsCopyParams *params, GError **error)
{
  Copy *self = g_new0 (Copy, 1);

  self->params = *params;
  self->parent.warnings = g_ptr_array_new_with_free_func (g_free);
  if (start (self, error))
    return &self->parent;
  cltts_av_free_copy (&self->parent);
  return NULL;
}

void
cltts_av_free_copy (ClttsFilmCopy *copy)
{
  g_autofree Copy *self = (Copy *) copy;

  cltts_sound_reader_clear (&self->reader);
  cltts_sound_writer_clear (&self->writer);
  g_clear_pointer (&self->in, cltts_demuxer_free);
  g_clear_pointer (&self->out, cltts_av_close);
  g_free (self->tracks);
  gst_clear_caps (&copy->caps);
  g_ptr_array_unref (copy->warnings);
}

/* Copying */

GstSample *
cltts_av_read_audio (ClttsFilmCopy *copy, GError **error)
{
  return cltts_sound_reader_read (&((Copy *) copy)->reader, error);
}

/* Muxers want decoding times that rise, and Matroska gives its first few frames none. */
static void
mend_times (Track *track, AVPacket *packet)
{
  gint64 duration = MAX (packet->duration, 1);
  gboolean is_subtitle = track->copy->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE;

  if (packet->dts == AV_NOPTS_VALUE && track->last_dts == AV_NOPTS_VALUE)
    packet->dts = MAX (packet->pts, 0) - track->copy->codecpar->video_delay * duration;
  else if (packet->dts == AV_NOPTS_VALUE)
    packet->dts = track->last_dts + duration;
  if (track->last_dts != AV_NOPTS_VALUE)
    packet->dts = MAX (packet->dts, track->last_dts + !is_subtitle);
  packet->pts = MAX (packet->pts, packet->dts);
  track->last_dts = packet->dts;
}

static gboolean
copy_packet (Copy *self, AVPacket *packet, GError **error)
{
  Track *track = &self->tracks[packet->stream_index];

  av_packet_rescale_ts (
      packet, self->in->context->streams[packet->stream_index]->time_base, track->copy->time_base);
  mend_times (track, packet);
  packet->stream_index = track->copy->index;
  packet->pos = -1;
  self->copied_until = MAX (
      self->copied_until, av_rescale_q (packet->dts, track->copy->time_base, CLTTS_AV_NANOSECONDS));
  return cltts_av_check_write (av_interleaved_write_frame (self->out, packet), error);
}

static gboolean
copy_until (Copy *self, gint64 time, GError **error)
{
  while (!self->has_copied_all && self->copied_until < time) {
    GError *failure = NULL;
    g_autoptr (AVPacket) packet = cltts_demuxer_read (self->in, &failure);

    self->has_copied_all = !packet;
    if (failure)
      return cltts_fail_with (error, failure);
    if (packet && (guint) packet->stream_index < self->n_tracks &&
        self->tracks[packet->stream_index].copy && !copy_packet (self, packet, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cltts_av_write_audio (ClttsFilmCopy *copy, GstBuffer *buffer, GError **error)
{
  Copy *self = (Copy *) copy;
  GstMapInfo map;
  gboolean ok;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return cltts_av_check_write (AVERROR (EIO), error);
  ok = cltts_sound_writer_write (&self->writer, map.data, map.size, error);
  gst_buffer_unmap (buffer, &map);
  return ok && copy_until (self, cltts_sound_writer_get_time (&self->writer), error);
}

static gboolean
check_sound (Copy *self, GError **error)
{
  const ClttsSoundReader *reader = &self->reader;
  gint64 overrun =
      cltts_sound_writer_get_time (&self->writer) - (gint64) self->params.film->duration;

  if ((gdouble) reader->n_damaged_bytes > MAX_DAMAGED_SHARE * (gdouble) reader->n_bytes)
    return cltts_fail_in_domain (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "Much of the sound of %s cannot be decoded. If it joins recordings in different codecs, "
        "dub each recording by itself.",
        reader->demuxer->path);
  if (reader->n_damaged > 0)
    cltts_av_warn (self->parent.warnings,
        "%u packets of the film's sound are damaged, and are left out.", reader->n_damaged);
  if (reader->max_channels > self->writer.input.nb_channels)
    cltts_av_warn (self->parent.warnings,
        "The film's sound has up to %d channels, which are mixed into the new track's %d.",
        reader->max_channels, self->writer.input.nb_channels);
  if (overrun > (gint64) GST_SECOND / 2)
    cltts_av_warn (self->parent.warnings,
        "The speech goes on for %.1f s after the film's end. Check that the subtitles are this "
        "film's.",
        (gdouble) overrun / GST_SECOND);
  return TRUE;
}

gboolean
cltts_av_finish_copy (ClttsFilmCopy *copy, gboolean is_whole, GError **error)
{
  Copy *self = (Copy *) copy;

  if (!cltts_sound_writer_finish (&self->writer, error) ||
      (is_whole && !(check_sound (self, error) && copy_until (self, G_MAXINT64, error))) ||
      !cltts_av_finish_writing (self->out, error) ||
      (self->needs_rotation && !cltts_matroska_finish_rotation (self->params.output_path, error)))
    return FALSE;
  if (is_whole && self->is_regular_file)
    cltts_av_report_losses (self->in->context, self->out, self->params.output_path, copy->warnings);
  return TRUE;
}
