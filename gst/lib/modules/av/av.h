/* What the command does with FFmpeg's libraries, where GStreamer falls short. To load those takes a
 * tenth of a second, so they are behind a module that is opened only when it is needed. */
#pragma once

#include <gst/gst.h>

#include "src/documents/subtitles/subtitles.h"

typedef struct {
  const gchar *title;
  GstClockTime start;
} ClttsChapterMark;

typedef struct {
  const gchar *title, *author; /* nullable */
  GBytes *cover;               /* nullable */
  GArray *chapters;            /* ClttsChapterMark; it may be empty */
  GstClockTime duration;
} ClttsTags;

typedef struct {
  const gchar *from, *to;
  const gchar *format; /* the name of a ClttsAudioFormat that has a muxer */
  const gchar *muxer;
  const ClttsTags *tags;
  GPtrArray *warnings; /* gets sentences */
} ClttsRemuxParams;

typedef struct {
  const gchar *path;
  const gchar *output_name; /* its extension chooses the container */
  const gchar *output_path; /* what is really written */
  /* A track is chosen by its number among its kind, from 1, or by its language. */
  const gchar *audio_track; /* nullable */
  gboolean keeps_original;
} ClttsFilmParams;

/* A film whose sound is being replaced. Times count from its start. */
typedef struct {
  GstCaps *caps;         /* of the audio to write */
  GstClockTime duration; /* 0 if it is not known */
  gboolean has_centre;   /* among its channels; one alone is a centre */
  GPtrArray *warnings;   /* sentences; the calls below may add to it, except for the first two */
} ClttsFilm;

typedef void (*ClttsPacketFunc) (ClttsCueSyntax syntax, GTimeSpan start, GTimeSpan end,
    const gchar *data, gsize size, gpointer user_data);

/* Errors are in the domain GST_RESOURCE_ERROR. */
typedef struct {
  /* Copies a file of audio without decoding it, and adds the tags that its container can hold. */
  gboolean (*remux) (const ClttsRemuxParams *params, GError **error);

  /* Gives @func each cue of a film's subtitles. @track: (nullable) */
  gboolean (*read_subtitles) (const gchar *path, const gchar *track, ClttsPacketFunc func,
      gpointer user_data, GError **error);

  ClttsFilm *(*open_film) (const ClttsFilmParams *params, GError **error);
  /* These two may run at the same time, each on a thread of its own. */
  /* Returns: (transfer full) (nullable): the next of the film's own audio; NULL after the last */
  GstSample *(*read_audio) (ClttsFilm *film, GError **error);
  /* Encodes the next of the new audio, and copies the other tracks as far as that. */
  gboolean (*write_audio) (ClttsFilm *film, GstBuffer *buffer, GError **error);
  /* Makes the output playable. @is_whole: FALSE ends it where the audio has got to */
  gboolean (*finish_film) (ClttsFilm *film, gboolean is_whole, GError **error);
  void (*free_film) (ClttsFilm *film);
} ClttsAv;

/* Opens the module. @purpose: what it is needed for, as in "read a film"
 * Returns: (transfer none) */
const ClttsAv *cltts_av_get (const gchar *purpose, GError **error);
