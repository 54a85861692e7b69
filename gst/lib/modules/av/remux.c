/* A book's chapters are known only once it is spoken, so they are added to a copy of its audio. */
#include "gst/lib/modules/av/id3-contents.h"
#include "gst/lib/modules/av/libav.h"

/* Each muxer takes the options that are its own. A phone wants the index first, and ID3 in its
 * older version. A WAV file turns into RF64 once it is too long. */
#define MUXER_OPTIONS "id3v2_version=3:write_id3v2=1:rf64=auto:movflags=+faststart"
/* An MP4 has its chapters twice: as a track, and in a "chpl" box, which holds only so many. */
#define MAX_CHPL_CHAPTERS 255
#define MILLISECONDS ((AVRational){ 1, 1000 })
#define FRONT_COVER 3
#define AUDIOBOOK "2"

typedef struct {
  const ClttsRemuxParams *params;
  AVFormatContext *out;
  AVDictionary **metadata; /* where this container keeps its tags */
} Remux;

static gboolean
is_muxer (const Remux *self, const gchar *name)
{
  return g_str_equal (self->params->muxer, name);
}

static gboolean
is_ogg (const Remux *self)
{
  return is_muxer (self, "ogg") || is_muxer (self, "opus");
}

/* Ogg and FLAC keep chapters as comments. FFmpeg writes none for FLAC, and may round Ogg's wrongly.
 */
static void
add_chapter_comments (Remux *self, guint index, const ClttsChapterMark *mark)
{
  guint64 ms = mark->start / GST_MSECOND;
  g_autofree gchar *key = g_strdup_printf ("CHAPTER%03u", index);
  g_autofree gchar *name_key = g_strconcat (key, "NAME", NULL);
  g_autofree gchar *time = g_strdup_printf ("%02u:%02u:%02u.%03u", (guint) (ms / 3600000),
      (guint) (ms / 60000 % 60), (guint) (ms / 1000 % 60), (guint) (ms % 1000));

  av_dict_set (self->metadata, key, time, 0);
  av_dict_set (self->metadata, name_key, mark->title, 0);
}

static void
add_chapters (Remux *self)
{
  const ClttsTags *tags = self->params->tags;
  const ClttsChapterMark *marks = (const ClttsChapterMark *) tags->chapters->data;

  for (guint i = 0; i < tags->chapters->len; i++) {
    GstClockTime end = i + 1 < tags->chapters->len ? marks[i + 1].start : tags->duration;
    AVChapter *chapter;

    if (is_ogg (self) || is_muxer (self, "flac")) {
      add_chapter_comments (self, i, &marks[i]);
      continue;
    }
    chapter = av_mallocz (sizeof (AVChapter));
    *chapter = (AVChapter){ .id = i + 1,
      .time_base = MILLISECONDS,
      .start = (gint64) (marks[i].start / GST_MSECOND),
      .end = (gint64) (MAX (end, marks[i].start) / GST_MSECOND) };
    av_dict_set (&chapter->metadata, "title", marks[i].title, 0);
    av_dynarray_add (&self->out->chapters, (gint *) &self->out->nb_chapters, chapter);
  }
}

/* Returns: (transfer full) (nullable): a decoder that knows the size of a JPEG or PNG @picture */
static AVCodecContext *
measure_picture (const AVPacket *picture)
{
  gboolean is_png = picture->size > 4 && memcmp (picture->data, "\x89PNG", 4) == 0;
  const AVCodec *codec = avcodec_find_decoder (is_png ? AV_CODEC_ID_PNG : AV_CODEC_ID_MJPEG);
  g_autoptr (AVCodecContext) decoder = codec ? avcodec_alloc_context3 (codec) : NULL;
  g_autoptr (AVFrame) frame = av_frame_alloc ();

  if (!decoder || avcodec_open2 (decoder, codec, NULL) < 0 ||
      avcodec_send_packet (decoder, picture) < 0 || avcodec_receive_frame (decoder, frame) < 0)
    return NULL;
  return g_steal_pointer (&decoder);
}

static void
append_number (GByteArray *block, guint32 number)
{
  guint32 big_endian = GUINT32_TO_BE (number);

  g_byte_array_append (block, (const guint8 *) &big_endian, sizeof (big_endian));
}

/* Ogg keeps a picture in a comment, laid out as in FLAC. */
static void
add_cover_comment (Remux *self, const AVPacket *picture, const AVCodecContext *about)
{
  const gchar *type = about->codec_id == AV_CODEC_ID_PNG ? "image/png" : "image/jpeg";
  /* The length of its description, its size, its bits for a pixel, its colours, and its bytes. */
  const guint32 numbers[] = { 0, about->width, about->height, 24, 0, picture->size };
  g_autoptr (GByteArray) block = g_byte_array_new ();
  g_autofree gchar *text = NULL;

  append_number (block, FRONT_COVER);
  append_number (block, strlen (type));
  g_byte_array_append (block, (const guint8 *) type, strlen (type));
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    append_number (block, numbers[i]);
  g_byte_array_append (block, picture->data, picture->size);
  text = g_base64_encode (block->data, block->len);
  av_dict_set (self->metadata, "METADATA_BLOCK_PICTURE", text, 0);
}

/* Returns: (transfer full) (nullable): a packet to write after the header */
static AVPacket *
add_cover (Remux *self, GBytes *cover)
{
  g_autoptr (AVPacket) picture = av_packet_alloc ();
  g_autoptr (AVCodecContext) about = NULL;
  AVStream *stream;

  if (g_bytes_get_size (cover) > 0 &&
      av_new_packet (picture, (gint) g_bytes_get_size (cover)) == 0) {
    memcpy (picture->data, g_bytes_get_data (cover, NULL), picture->size);
    about = measure_picture (picture);
  }
  if (!about) {
    cltts_av_warn (self->params->warnings,
        "The cover is left out, since it is no JPEG or PNG. Give one with --cover.");
    return NULL;
  }
  if (is_ogg (self))
    add_cover_comment (self, picture, about);
  if (is_muxer (self, "matroska"))
    cltts_av_attach_cover (self->out, picture, about->codec_id);
  if (is_ogg (self) || is_muxer (self, "matroska"))
    return NULL;

  stream = avformat_new_stream (self->out, NULL);
  avcodec_parameters_from_context (stream->codecpar, about);
  stream->disposition = AV_DISPOSITION_ATTACHED_PIC;
  av_dict_set (&stream->metadata, "comment", "Cover (front)", 0);
  picture->stream_index = stream->index;
  picture->pts = picture->dts = 0;
  picture->flags |= AV_PKT_FLAG_KEY;
  return g_steal_pointer (&picture);
}

static gboolean
copy_audio (AVFormatContext *in, const AVStream *from, AVFormatContext *out, GError **error)
{
  g_autoptr (AVPacket) packet = av_packet_alloc ();
  gint status;

  while ((status = av_read_frame (in, packet)) >= 0) {
    packet->stream_index = 0;
    packet->pos = -1;
    av_packet_rescale_ts (packet, from->time_base, out->streams[0]->time_base);
    status = av_write_frame (out, packet);
    av_packet_unref (packet);
    if (!cltts_av_check_write (status, error))
      return FALSE;
  }
  return status == AVERROR_EOF || cltts_av_check_write (status, error);
}

static gboolean
start_writing (Remux *self, GError **error)
{
  guint n_chapters = self->params->tags->chapters->len;
  g_autoptr (GString) options = g_string_new (MUXER_OPTIONS);

  /* Players that prefer the box would show a list that is cut short. */
  if (n_chapters > MAX_CHPL_CHAPTERS)
    g_string_append (options, "+disable_chpl");
  if (n_chapters > CLTTS_ID3_MAX_ENTRIES && is_muxer (self, "mp3"))
    g_string_append_printf (
        options, ":metadata_header_padding=%u", cltts_id3_measure_padding (n_chapters));
  return cltts_av_start_writing (self->out, self->params->to, options->str, error);
}

static gboolean
finish_writing (Remux *self, GError **error)
{
  guint n_chapters = self->params->tags->chapters->len;

  if (!cltts_av_finish_writing (self->out, error))
    return FALSE;
  if (n_chapters > CLTTS_ID3_MAX_ENTRIES && is_muxer (self, "mp3") &&
      !cltts_id3_nest_contents (self->params->to, n_chapters))
    cltts_av_warn (self->params->warnings,
        "The MP3's table of contents lacks some of the chapters. An .m4b holds them all.");
  return TRUE;
}

gboolean
cltts_av_remux (const ClttsRemuxParams *params, GError **error)
{
  /* The length in the header of a WAV file that is too long has wrapped around. A reader that can
   * seek would go to that end, and take the samples after it for more chunks. */
  const gchar *options = g_str_equal (params->format, "wav") ? "ignore_length=1:seekable=0" : "";
  g_autoptr (AVFormatContext) in = cltts_av_open (params->from, options, error);
  g_autoptr (AVFormatContext) out = NULL;
  g_autoptr (AVPacket) cover = NULL;
  const ClttsTags *tags = params->tags;
  Remux self = { .params = params };
  AVStream *stream;

  if (!in ||
      !cltts_av_check_write (
          avformat_alloc_output_context2 (&out, NULL, params->muxer, NULL), error))
    return FALSE;
  stream = avformat_new_stream (out, NULL);
  avcodec_parameters_copy (stream->codecpar, in->streams[0]->codecpar);
  stream->codecpar->codec_tag = 0;
  stream->time_base = in->streams[0]->time_base;
  /* A copy of a file is then the same each time. */
  out->flags |= AVFMT_FLAG_BITEXACT;

  self.out = out;
  self.metadata = is_ogg (&self) ? &stream->metadata : &out->metadata;
  av_dict_set (self.metadata, "title", tags->title, 0);
  av_dict_set (self.metadata, "album", tags->album ? tags->album : tags->title, 0);
  if (tags->track) {
    /* Vorbis comments have a bare number. */
    g_autofree gchar *track = is_ogg (&self) || is_muxer (&self, "flac")
        ? g_strdup_printf ("%u", tags->track)
        : g_strdup_printf ("%u/%u", tags->track, tags->n_tracks);

    av_dict_set (self.metadata, "track", track, 0);
  }
  av_dict_set (self.metadata, "artist", tags->author, 0);
  if (g_str_equal (params->format, "m4b"))
    av_dict_set (self.metadata, "media_type", AUDIOBOOK, 0);
  add_chapters (&self);
  if (tags->cover && !is_muxer (&self, "wav") && !is_muxer (&self, "webm"))
    cover = add_cover (&self, tags->cover);

  return start_writing (&self, error) &&
      (!cover || cltts_av_check_write (av_write_frame (out, cover), error)) &&
      copy_audio (in, in->streams[0], out, error) && finish_writing (&self, error);
}
