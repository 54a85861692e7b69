/* Reads a film's packets, with times that start at 0 and never jump.
 *
 * In MPEG-TS and MPEG-PS, timestamps may restart or leap ahead, as where two recordings were joined
 * with `cat`. A first pass over the file, the *survey*, finds the start and the end of each
 * recording. Later passes shift each recording to the end of the previous one, all tracks alike, so
 * that the sound stays in step with the picture. */
#pragma once

#include "gst/lib/modules/av/libav.h"

typedef struct _ClttsDemuxer {
  gchar *path;
  AVFormatContext *context;
  /*< private >*/
  GArray *recordings, *streams;                   /* what this pass has seen so far */
  guint current;                                  /* the index of the latest recording */
  GArray *surveyed_recordings, *surveyed_streams; /* both NULL during the survey */
} ClttsDemuxer;

/* Reads the whole file. The result can only be asked and reopened, not read from.
 * @warnings: gets strings for the user */
ClttsDemuxer *cltts_demuxer_survey (
    const gchar *path, GPtrArray *warnings, GCancellable *cancellable, GError **error);
/* Returns: the nanoseconds from the start to the end of the picture and the sound */
gint64 cltts_demuxer_get_duration (const ClttsDemuxer *survey);
/* Returns: how many packets of @stream have content. A stream that only continues another stream
 * has none, since its packets are read as the other stream's. */
guint cltts_demuxer_count_packets (const ClttsDemuxer *survey, guint stream);

/* Starts another pass. @only_stream: the stream that is needed, or -1 for all. Packets of other
 * streams may come all the same. */
ClttsDemuxer *cltts_demuxer_reopen (const ClttsDemuxer *survey, gint only_stream, GError **error);
/* Returns: (transfer full) (nullable): NULL at the end, or with @error set */
AVPacket *cltts_demuxer_read (ClttsDemuxer *self, GError **error);
void cltts_demuxer_free (ClttsDemuxer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsDemuxer, cltts_demuxer_free)
