/* Opens a film, and describes the tracks that a user can choose among. */
#include "gst/lib/modules/av/film.h"

#include "opencl/base/macros.h"

#define SECONDARY_FLAGS \
  (AV_DISPOSITION_FORCED | AV_DISPOSITION_COMMENT | AV_DISPOSITION_VISUAL_IMPAIRED)
#define SECONDARY_TITLE "(?<!non-|not )\\bforced\\b|^signs\\b|\\bcommentary\\b"
/* A track with this many times fewer cues than another of its language has only the signs. */
#define FULL_TRACK_RATIO 4

static const gchar *
get_tag (const AVStream *stream, const gchar *name, const gchar *fallback)
{
  const AVDictionaryEntry *entry = av_dict_get (stream->metadata, name, NULL, 0);

  return entry && *entry->value && g_utf8_validate (entry->value, -1, NULL) ? entry->value
                                                                            : fallback;
}

/* Many films do not flag their forced subtitles, so the title and the number of cues count too. */
static gboolean
is_secondary (const ClttsDemuxer *survey, const AVStream *stream)
{
  guint64 n_cues = cltts_demuxer_count_packets (survey, stream->index);

  for (guint i = 0; i < survey->context->nb_streams; i++) {
    const AVStream *other = survey->context->streams[i];

    if (stream->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE &&
        other->codecpar->codec_id == stream->codecpar->codec_id &&
        g_str_equal (get_tag (stream, "language", "und"), get_tag (other, "language", "und")) &&
        cltts_demuxer_count_packets (survey, i) > FULL_TRACK_RATIO * n_cues)
      return TRUE;
  }
  return stream->disposition & SECONDARY_FLAGS ||
      g_regex_match_simple (SECONDARY_TITLE, get_tag (stream, "title", ""), G_REGEX_CASELESS, 0);
}

static void
list_tracks (const ClttsDemuxer *survey, enum AVMediaType type, GArray *tracks)
{
  for (guint i = 0; i < survey->context->nb_streams; i++) {
    const AVStream *stream = survey->context->streams[i];
    gboolean is_readable =
        type == AVMEDIA_TYPE_AUDIO || cltts_av_can_read_subtitles (stream->codecpar);

    if (stream->codecpar->codec_type != type || (type == AVMEDIA_TYPE_VIDEO && !is_readable) ||
        (type != AVMEDIA_TYPE_SUBTITLE && cltts_demuxer_count_packets (survey, i) == 0))
      continue;
    g_array_append_vals (tracks,
        &(ClttsTrack){ .stream = i,
            .language = type == AVMEDIA_TYPE_VIDEO ? "und" : get_tag (stream, "language", "und"),
            .is_default = (stream->disposition & AV_DISPOSITION_DEFAULT) != 0,
            .is_secondary = is_secondary (survey, stream),
            .is_readable = is_readable },
        1);
  }
}

ClttsFilm *
cltts_av_open_film (const gchar *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  ClttsDemuxer *survey = cltts_demuxer_survey (path, warnings, cancellable, error);
  ClttsFilm *self;

  if (!survey)
    return NULL;
  self = cltts_new (ClttsFilm, .path = survey->path, .survey = survey,
      .audio_tracks = g_array_new (FALSE, FALSE, sizeof (ClttsTrack)),
      .subtitle_tracks = g_array_new (FALSE, FALSE, sizeof (ClttsTrack)),
      .duration = cltts_demuxer_get_duration (survey), .warnings = g_steal_pointer (&warnings));
  list_tracks (survey, AVMEDIA_TYPE_AUDIO, self->audio_tracks);
  list_tracks (survey, AVMEDIA_TYPE_SUBTITLE, self->subtitle_tracks);
  /* Broadcasts carry CEA-608 captions inside the picture, which then counts as a subtitle track. */
  if (self->subtitle_tracks->len == 0)
    list_tracks (survey, AVMEDIA_TYPE_VIDEO, self->subtitle_tracks);
  return self;
}

void
cltts_av_free_film (ClttsFilm *film)
{
  cltts_demuxer_free (film->survey);
  g_array_unref (film->audio_tracks);
  g_array_unref (film->subtitle_tracks);
  g_ptr_array_unref (film->warnings);
  g_free (film);
}
