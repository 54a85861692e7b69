/* The functions behind ClttsAv's members for films, which av.h describes. */
#pragma once

#include "gst/lib/modules/av/demuxer.h"

/* film.c */
ClttsFilm *cltts_av_open_film (const gchar *path, GCancellable *cancellable, GError **error);
void cltts_av_free_film (ClttsFilm *film);

/* subtitle-track.c */
gboolean cltts_av_can_read_subtitles (const AVCodecParameters *codec);
GArray *cltts_av_read_subtitles (
    const ClttsFilm *film, const ClttsTrack *track, GCancellable *cancellable, GError **error);

/* film-copy.c */
ClttsFilmCopy *cltts_av_start_copy (const ClttsCopyParams *params, GError **error);
GstSample *cltts_av_read_audio (ClttsFilmCopy *copy, GError **error);
gboolean cltts_av_write_audio (ClttsFilmCopy *copy, GstBuffer *buffer, GError **error);
gboolean cltts_av_finish_copy (ClttsFilmCopy *copy, gboolean is_whole, GError **error);
void cltts_av_free_copy (ClttsFilmCopy *copy);
