/* Copies a film with new sound. The film is open twice, once to decode its sound and once to copy
 * its other tracks. So neither has to be held in memory while it waits for the other. */
#include "gst/lib/modules/av/sound.h"

#define MUXER_OPTIONS "movflags=+faststart:rf64=auto"

/* A track of the film, and its copy. */
typedef struct {
  AVStream *copy;  /* NULL if it is left out */
  gint64 last_dts; /* in the copy's units */
} Track;

typedef struct {
  ClttsFilm parent;
  ClttsSoundReader reader;
  ClttsSoundWriter writer;

  AVFormatContext *in, *out;
  Track *tracks;
  guint n_tracks;
  gint64 copied_until; /* in nanoseconds, as the two below */
  gint64 read_until;   /* the latest end of any packet */
  gboolean has_copied_all;
  gsize
      held_silence; /* in bytes; it is past the film's end, and is written only if speech follows */
} Film;

static gboolean
can_hold (const AVFormatContext *out, const AVStream *stream)
{
  const AVCodecParameters *codec = stream->codecpar;
  gboolean is_matroska = g_str_equal (out->oformat->name, "matroska");
  gint answer = avformat_query_codec (out->oformat, codec->codec_id, FF_COMPLIANCE_NORMAL);

  if (codec->codec_type == AVMEDIA_TYPE_ATTACHMENT)
    return is_matroska;
  /* Some containers do not know, and Matroska takes any picture and sound. */
  if (codec->codec_type == AVMEDIA_TYPE_VIDEO || codec->codec_type == AVMEDIA_TYPE_AUDIO)
    return answer != 0 || is_matroska;
  return answer == 1;
}

static void
copy_side_data (AVStream *copy, const AVStream *stream)
{
  /* Later versions keep such things as a phone's rotation among the codec's parameters. */
#if LIBAVFORMAT_VERSION_INT < AV_VERSION_INT(60, 15, 100)
  for (gint i = 0; i < stream->nb_side_data; i++) {
    const AVPacketSideData *side = &stream->side_data[i];
    guint8 *data = av_stream_new_side_data (copy, side->type, side->size);

    if (data)
      memcpy (data, side->data, side->size);
  }
#endif
}

static void
add_copy (Film *self, const AVStream *stream)
{
  AVStream *copy = avformat_new_stream (self->out, NULL);
  const struct AVCodecTag *const *tags = self->out->oformat->codec_tag;

  avcodec_parameters_copy (copy->codecpar, stream->codecpar);
  if (!tags || av_codec_get_id (tags, stream->codecpar->codec_tag) != stream->codecpar->codec_id)
    copy->codecpar->codec_tag = 0;
  copy->time_base = stream->time_base;
  copy->avg_frame_rate = stream->avg_frame_rate;
  copy->sample_aspect_ratio = stream->sample_aspect_ratio;
  copy->disposition = stream->disposition;
  if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
    copy->disposition &= ~AV_DISPOSITION_DEFAULT;
  av_dict_copy (&copy->metadata, stream->metadata, 0);
  copy_side_data (copy, stream);
  self->tracks[stream->index] = (Track){ .copy = copy, .last_dts = AV_NOPTS_VALUE };
}

/* A cover is a picture that only MP4 keeps as a track. */
static gboolean
is_wanted (const Film *self, const AVStream *stream)
{
  return !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC) ||
      g_str_equal (self->out->oformat->name, "mp4");
}

/* @is_needed: whether it is an error, and not a warning, if the container cannot hold one */
static gboolean
add_copies (Film *self, enum AVMediaType type, gboolean is_needed, GError **error)
{
  for (guint i = 0; i < self->n_tracks; i++) {
    const AVStream *stream = self->in->streams[i];
    g_autofree gchar *problem = NULL;

    if (stream->codecpar->codec_type != type || !is_wanted (self, stream))
      continue;
    if (can_hold (self->out, stream)) {
      add_copy (self, stream);
      continue;
    }
    problem = g_strdup_printf (
        "The film's %s is %s, which %s cannot hold%s. Give --output a name that ends in %s.",
        av_get_media_type_string (type), avcodec_get_name (stream->codecpar->codec_id),
        self->out->oformat->name, is_needed ? "" : ", so it is left out",
        stream->codecpar->codec_id == AV_CODEC_ID_MOV_TEXT ? ".mp4 to keep it" : ".mkv");
    if (is_needed) {
      g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, problem);
      return FALSE;
    }
    if (!g_ptr_array_find_with_equal_func (self->parent.warnings, problem, g_str_equal, NULL))
      g_ptr_array_add (self->parent.warnings, g_steal_pointer (&problem));
  }
  return TRUE;
}

static void
copy_chapters (Film *self)
{
  for (guint i = 0; i < self->in->nb_chapters; i++) {
    const AVChapter *chapter = self->in->chapters[i];
    gint64 origin =
        av_rescale_q (MAX (self->in->start_time, 0), AV_TIME_BASE_Q, chapter->time_base);
    AVChapter *copy = av_mallocz (sizeof (AVChapter));

    *copy = (AVChapter){ .id = chapter->id,
      .time_base = chapter->time_base,
      .start = MAX (chapter->start - origin, 0),
      .end = MAX (chapter->end - origin, 0) };
    av_dict_copy (&copy->metadata, chapter->metadata, 0);
    av_dynarray_add (&self->out->chapters, (gint *) &self->out->nb_chapters, copy);
  }
}

/* Players take the first audio track, or the default one, so the new one is both. */
static gboolean
add_tracks (Film *self, const ClttsFilmParams *params, GError **error)
{
  const AVOutputFormat *container = self->out->oformat;
  gboolean is_sound_only = container->video_codec == AV_CODEC_ID_NONE ||
      container->video_codec == AV_CODEC_ID_PNG || g_str_has_suffix (params->output_name, ".m4a");

  if ((!is_sound_only && !add_copies (self, AVMEDIA_TYPE_VIDEO, TRUE, error)) ||
      !cltts_sound_writer_open (&self->writer, self->out, self->reader.decoder, error))
    return FALSE;
  self->writer.stream->disposition = AV_DISPOSITION_DEFAULT | AV_DISPOSITION_DUB;
  av_dict_set (&self->writer.stream->metadata, "title", "Voice-over", 0);

  av_dict_copy (&self->out->metadata, self->in->metadata, 0);
  copy_chapters (self);
  if (params->keeps_original && !add_copies (self, AVMEDIA_TYPE_AUDIO, TRUE, error))
    return FALSE;
  return is_sound_only ||
      (add_copies (self, AVMEDIA_TYPE_SUBTITLE, FALSE, error) &&
          add_copies (self, AVMEDIA_TYPE_ATTACHMENT, FALSE, error));
}

static gboolean
open_film (Film *self, const ClttsFilmParams *params, GError **error)
{
  const AVOutputFormat *container = av_guess_format (NULL, params->output_name, NULL);
  const AVChannelLayout *layout;

  if (!container || container->flags & AVFMT_NOFILE || container->audio_codec == AV_CODEC_ID_NONE) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "--output takes the name of a film, such as one that ends in .mp4, .mkv or .webm");
    return FALSE;
  }
  if (!cltts_sound_reader_open (&self->reader, params->path, params->audio_track, error))
    return FALSE;
  self->in = cltts_av_open (params->path, "fflags=+genpts", error);
  if (!self->in ||
      !cltts_av_check_write (
          avformat_alloc_output_context2 (&self->out, container, NULL, NULL), error))
    return FALSE;
  self->n_tracks = self->in->nb_streams;
  self->tracks = g_new0 (Track, self->n_tracks);
  if (!add_tracks (self, params, error) ||
      !cltts_av_start_writing (self->out, params->output_path, MUXER_OPTIONS, error))
    return FALSE;

  layout = &self->writer.encoder->ch_layout;
  self->parent.caps = cltts_sound_writer_get_caps (&self->writer);
  self->parent.duration = MAX (self->in->duration, 0) * (GST_SECOND / AV_TIME_BASE);
  self->parent.has_centre =
      av_channel_layout_index_from_channel (layout, AV_CHAN_FRONT_CENTER) >= 0;
  return TRUE;
}

ClttsFilm *
cltts_av_open_film (const ClttsFilmParams *params, GError **error)
{
  Film *self = g_new0 (Film, 1);

  self->parent.warnings = g_ptr_array_new_with_free_func (g_free);
  if (open_film (self, params, error))
    return &self->parent;
  cltts_av_free_film (&self->parent);
  return NULL;
}

void
cltts_av_free_film (ClttsFilm *film)
{
  g_autofree Film *self = (Film *) film;

  cltts_sound_reader_clear (&self->reader);
  cltts_sound_writer_clear (&self->writer);
  g_clear_pointer (&self->in, cltts_av_close);
  g_clear_pointer (&self->out, cltts_av_close);
  g_free (self->tracks);
  gst_clear_caps (&film->caps);
  g_ptr_array_unref (film->warnings);
}

GstSample *
cltts_av_read_audio (ClttsFilm *film, GError **error)
{
  return cltts_sound_reader_read (&((Film *) film)->reader, error);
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
copy_packet (Film *self, AVPacket *packet, GError **error)
{
  const AVStream *stream = self->in->streams[packet->stream_index];
  Track *track = &self->tracks[packet->stream_index];
  gint64 origin = cltts_av_get_origin (self->in, stream);

  if (packet->pts != AV_NOPTS_VALUE)
    packet->pts -= origin;
  if (packet->dts != AV_NOPTS_VALUE)
    packet->dts -= origin;
  av_packet_rescale_ts (packet, stream->time_base, track->copy->time_base);
  mend_times (track, packet);
  packet->stream_index = track->copy->index;
  packet->pos = -1;
  self->copied_until = MAX (
      self->copied_until, av_rescale_q (packet->dts, track->copy->time_base, CLTTS_AV_NANOSECONDS));
  return cltts_av_check_write (av_interleaved_write_frame (self->out, packet), error);
}

static gboolean
copy_until (Film *self, gint64 time, GError **error)
{
  while (!self->has_copied_all && self->copied_until < time) {
    g_autoptr (AVPacket) packet = av_packet_alloc ();
    gint status = av_read_frame (self->in, packet);

    if (status < 0) {
      self->has_copied_all = TRUE;
      return cltts_av_check_end (self->in, status, self->read_until, self->reader.path, error);
    }
    self->read_until = MAX (self->read_until, cltts_av_get_packet_end (self->in, packet));
    if ((guint) packet->stream_index < self->n_tracks && self->tracks[packet->stream_index].copy &&
        !copy_packet (self, packet, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
cltts_av_write_audio (ClttsFilm *film, GstBuffer *buffer, GError **error)
{
  Film *self = (Film *) film;
  GstMapInfo map;
  gboolean ok;

  /* A last cue that outlasts the film must not make it longer for nothing. */
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && self->has_copied_all &&
      cltts_sound_writer_get_time (&self->writer) >= self->read_until) {
    self->held_silence += gst_buffer_get_size (buffer);
    return TRUE;
  }
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return cltts_av_check_write (AVERROR (EIO), error);
  ok = cltts_sound_writer_write (&self->writer, NULL, self->held_silence, error) &&
      cltts_sound_writer_write (&self->writer, map.data, map.size, error);
  gst_buffer_unmap (buffer, &map);
  self->held_silence = 0;
  return ok && copy_until (self, cltts_sound_writer_get_time (&self->writer), error);
}

gboolean
cltts_av_finish_film (ClttsFilm *film, gboolean is_whole, GError **error)
{
  Film *self = (Film *) film;
  gint64 overrun;

  if (!cltts_sound_writer_finish (&self->writer, error) ||
      (is_whole && !copy_until (self, G_MAXINT64, error)))
    return FALSE;
  overrun = cltts_sound_writer_get_time (&self->writer) - self->read_until;
  if (is_whole && overrun > GST_SECOND / 2)
    g_ptr_array_add (film->warnings,
        g_strdup_printf ("The speech goes on for %.1f s after the film's end. Check that the "
                         "subtitles are this film's.",
            (gdouble) overrun / GST_SECOND));
  if (self->reader.n_damaged > 0)
    g_ptr_array_add (film->warnings,
        g_strdup_printf ("%u packets of the film's sound are damaged, and are left out.",
            self->reader.n_damaged));
  return cltts_av_finish_writing (self->out, error);
}
