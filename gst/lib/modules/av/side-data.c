#include "gst/lib/modules/av/side-data.h"

#include <errno.h>
#include <libavutil/avstring.h>
#include <libavutil/spherical.h>
#include <stdio.h>

#include "gst/lib/modules/av/sound-format.h"

/* Tags that describe how the file was made, and not the film. */
#define TECHNICAL_TAGS "encoder,software,major_brand,minor_version,compatible_brands,duration"
/* Matroska's description of its tracks is at the start of the file. */
#define TRACKS_BYTES (1 << 20)

#if LIBAVFORMAT_VERSION_INT < AV_VERSION_INT(60, 15, 100)
#define SIDE_DATA(stream) ((stream)->side_data)
#define N_SIDE_DATA(stream) ((stream)->nb_side_data)
#define HAS_OLD_SIDE_DATA
#else
#define SIDE_DATA(stream) ((stream)->codecpar->coded_side_data)
#define N_SIDE_DATA(stream) ((stream)->codecpar->nb_coded_side_data)
#endif

/* Returns: (transfer none) (nullable) */
static gconstpointer
find_side_data (const AVStream *stream, enum AVPacketSideDataType type)
{
  for (gint i = 0; i < N_SIDE_DATA (stream); i++) {
    if (SIDE_DATA (stream)[i].type == type)
      return SIDE_DATA (stream)[i].data;
  }
  return NULL;
}

void
cltts_av_copy_description (AVStream *copy, const AVStream *stream)
{
  copy->time_base = stream->time_base;
  copy->avg_frame_rate = stream->avg_frame_rate;
  /* The container's aspect ratio overrides the codec's, and muxers want the two to agree. */
  if (stream->sample_aspect_ratio.num)
    copy->codecpar->sample_aspect_ratio = stream->sample_aspect_ratio;
  copy->sample_aspect_ratio = copy->codecpar->sample_aspect_ratio;
  copy->disposition = stream->disposition;
  av_dict_copy (&copy->metadata, stream->metadata, 0);
  /* In later versions, the side data comes with the codec's parameters. */
#ifdef HAS_OLD_SIDE_DATA
  for (gint i = 0; i < stream->nb_side_data; i++) {
    const AVPacketSideData *side = &stream->side_data[i];
    guint8 *data = av_stream_new_side_data (copy, side->type, side->size);

    if (data)
      memcpy (data, side->data, side->size);
  }
#endif
}

void
cltts_av_copy_tags (AVFormatContext *out, const AVFormatContext *in)
{
  av_dict_copy (&out->metadata, in->metadata, 0);
  for (guint i = 0; i < in->nb_chapters; i++) {
    const AVChapter *chapter = in->chapters[i];
    gint64 origin = av_rescale_q (MAX (in->start_time, 0), AV_TIME_BASE_Q, chapter->time_base);
    AVChapter *copy = av_mallocz (sizeof (AVChapter));

    *copy = (AVChapter){ .id = chapter->id,
      .time_base = chapter->time_base,
      .start = MAX (chapter->start - origin, 0),
      .end = MAX (chapter->end - origin, 0) };
    av_dict_copy (&copy->metadata, chapter->metadata, 0);
    av_dynarray_add (&out->chapters, (gint *) &out->nb_chapters, copy);
  }
}

/* Matroska stores a rotation as the roll of a flat "projection". The old muxer writes a projection
 * only for 360° video. So the picture is declared as such, and the finished file is then edited. */
gboolean
cltts_matroska_prepare_rotation (AVFormatContext *out)
{
  gboolean is_rotated = FALSE;

#ifdef HAS_OLD_SIDE_DATA
  for (guint i = 0; i < out->nb_streams; i++) {
    if (!cltts_av_is_muxer (out, "matroska,webm") ||
        find_side_data (out->streams[i], AV_PKT_DATA_SPHERICAL))
      return FALSE;
  }
  for (guint i = 0; i < out->nb_streams; i++) {
    const gint32 *matrix = find_side_data (out->streams[i], AV_PKT_DATA_DISPLAYMATRIX);
    gsize size;
    AVSphericalMapping *pose = matrix ? av_spherical_alloc (&size) : NULL;

    if (!pose)
      continue;
    /* Angles are in degrees, with 16 bits of fraction. A turn about the vertical axis mirrors. */
    pose->yaw = (gint64) matrix[0] * matrix[4] < (gint64) matrix[1] * matrix[3] ? 180 << 16 : 0;
    pose->roll = (gint32) lround (atan2 (matrix[3], matrix[4]) / G_PI * (180 << 16));
    av_stream_add_side_data (out->streams[i], AV_PKT_DATA_SPHERICAL, (guint8 *) pose, size);
    is_rotated = TRUE;
  }
#endif
  return is_rotated;
}

gboolean
cltts_matroska_finish_rotation (const gchar *path, GError **error)
{
  /* ProjectionType 1 (equirectangular) and its 20 bytes of ProjectionPrivate are overwritten with
   * ProjectionType 0 (rectangular) and a Void element of the same size. */
  static const guint8 spherical[27] = { 0x76, 0x71, 0x81, 1, 0x76, 0x72, 0x80 | 20 };
  static const guint8 flat[27] = { 0x76, 0x71, 0x81, 0, 0xEC, 0x80 | 21 };
  g_autofree guint8 *head = g_malloc (TRACKS_BYTES);
  FILE *file = fopen (path, "r+be");
  gsize size = file ? fread (head, 1, TRACKS_BYTES, file) : 0;
  gboolean ok;

  for (guint8 *found; (found = memmem (head, size, spherical, sizeof (spherical)));)
    memcpy (found, flat, sizeof (flat));
  ok = file && fseek (file, 0, SEEK_SET) == 0 && fwrite (head, 1, size, file) == size;
  ok &= file && fclose (file) == 0;
  return cltts_av_check_write (ok ? 0 : AVERROR (errno), error);
}

static gboolean
is_same_kind (const AVStream *a, const AVStream *b)
{
  return a->codecpar->codec_id == b->codecpar->codec_id &&
      a->codecpar->codec_type == b->codecpar->codec_type;
}

/* Returns: (transfer none) (nullable): the stream of @written that @out's stream @index became */
static const AVStream *
find_written (const AVFormatContext *out, guint index, const AVFormatContext *written)
{
  guint n_before = 0;

  for (guint i = 0; i < index; i++)
    n_before += is_same_kind (out->streams[i], out->streams[index]);
  for (guint i = 0; i < written->nb_streams; i++) {
    if (is_same_kind (written->streams[i], out->streams[index]) && n_before-- == 0)
      return written->streams[i];
  }
  return NULL;
}

static void
add_loss (GString *losses, const gchar *kind, const gchar *what)
{
  g_autofree gchar *loss = g_strdup_printf ("%s %s", kind, what);

  if (!strstr (losses->str, loss))
    g_string_append_printf (losses, "%s%s", losses->len ? ", " : "", loss);
}

static void
compare_streams (const AVStream *given, const AVStream *written, GString *losses)
{
  const AVDictionaryEntry *language = av_dict_get (given->metadata, "language", NULL, 0);
  const AVDictionaryEntry *kept = av_dict_get (written->metadata, "language", NULL, 0);
  gboolean is_rotated = find_side_data (given, AV_PKT_DATA_DISPLAYMATRIX) != NULL;

  for (gint i = 0; i < N_SIDE_DATA (given); i++) {
    enum AVPacketSideDataType type = SIDE_DATA (given)[i].type;

    /* The first two only repeat what the packets say. The third may stand in for the rotation. */
    if (type == AV_PKT_DATA_CPB_PROPERTIES || type == AV_PKT_DATA_AUDIO_SERVICE_TYPE ||
        (type == AV_PKT_DATA_SPHERICAL && is_rotated) || find_side_data (written, type))
      continue;
    add_loss (losses, "the",
        type == AV_PKT_DATA_DISPLAYMATRIX ? "rotation" : av_packet_side_data_name (type));
  }
  if (language && !kept && !g_str_equal (language->value, "und"))
    add_loss (losses, "the language", language->value);
}

void
cltts_av_report_losses (
    const AVFormatContext *in, const AVFormatContext *out, const gchar *path, GPtrArray *warnings)
{
  g_autoptr (AVFormatContext) written = cltts_av_open (path, NULL, NULL);
  g_autoptr (GString) losses = g_string_new (NULL);

  if (!written || written->nb_streams == 0)
    return;
  for (guint i = 0; i < out->nb_streams; i++) {
    const AVStream *stream = find_written (out, i, written);

    if (stream && !cltts_av_is_sound_only (out))
      compare_streams (out->streams[i], stream, losses);
  }
  if (written->nb_chapters < out->nb_chapters)
    add_loss (losses, "the", "chapters");
  for (const AVDictionaryEntry *tag = NULL;
       (tag = av_dict_get (in->metadata, "", tag, AV_DICT_IGNORE_SUFFIX));) {
    /* Ogg keeps the tags in its first stream. */
    if (!av_match_name (tag->key, TECHNICAL_TAGS) &&
        !av_dict_get (written->metadata, tag->key, NULL, 0) &&
        !av_dict_get (written->streams[0]->metadata, tag->key, NULL, 0))
      add_loss (losses, "the tag", tag->key);
  }
  if (losses->len > 0)
    cltts_av_warn (warnings, "%s has no place for the following, which is left out: %s.",
        out->oformat->name, losses->str);
}
