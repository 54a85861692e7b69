/* The interface of the module that uses FFmpeg's libavformat and libavcodec. Those libraries take a
 * tenth of a second to load, so the module is opened only when a job needs it.
 *
 * The module does only what GStreamer 1.22 cannot do:
 *
 * - Copy a film without loss. GStreamer's demuxers and muxers drop a track whose codec they have no
 *   caps for, attachments such as fonts, flags such as "forced", and side data such as HDR.
 * - Decode and encode a film's sound. AC-3, DTS and surround AAC would need gst-libav, which is the
 *   same libavcodec, and the new track must be interleaved with the copied ones by the same muxer.
 * - Read a subtitle track before anything is spoken, with the speakers' names of ASS, and decode
 *   CEA-608 captions, whose GStreamer elements are in the Rust plugins that Debian 12 lacks.
 * - Write chapters into MP4, MP3 and Ogg, and turn a WAV file of over 4 GB into RF64.
 *
 * Speech, mixing and the encoding of books are left to GStreamer. */
#pragma once

#include <gio/gio.h>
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
  const gchar *album;    /* of a file that is one chapter; NULL to repeat the title */
  guint track, n_tracks; /* 0 for a whole book */
} ClttsTags;

typedef struct {
  const gchar *from, *to;
  const gchar *format; /* the name of a ClttsAudioFormat that has a muxer */
  const gchar *muxer;
  const ClttsTags *tags;
  GPtrArray *warnings; /* gets sentences */
} ClttsRemuxParams;

/* An audio or subtitle track of a film. The film owns its strings. */
typedef struct {
  guint stream;          /* libavformat's index */
  const gchar *language; /* as the film has it, such as "fre"; "und" if the film does not say */
  gboolean is_default;
  gboolean is_secondary; /* a commentary, or subtitles of only the signs and the foreign lines */
  gboolean is_readable;  /* FALSE for subtitles that are pictures */
} ClttsTrack;

/* A film that has been read through once. Its times count from its start, and do not jump where
 * two recordings were joined. */
typedef struct {
  const gchar *path;
  GArray *audio_tracks, *subtitle_tracks; /* ClttsTrack, in the film's order */
  GstClockTime duration;                  /* of its picture and sound */
  GPtrArray *warnings;                    /* strings for the user */
  struct _ClttsDemuxer *survey;           /* private to the module */
} ClttsFilm;

typedef struct {
  const ClttsFilm *film;       /* outlives the copy, as do the next three */
  const ClttsTrack *original;  /* the audio track that is dubbed; NULL if the film is silent */
  const ClttsFilm *background; /* nullable; its first audio track is read instead of @original */
  const gchar *output_path;    /* the file to write */
  const gchar *output_name;    /* the file's final name, whose extension chooses the container */
  const gchar *language;       /* of the new track, in three letters; nullable */
  const gchar *title;          /* of the new track */
  gboolean is_description;     /* the new track is marked as audio description, not as a dub */
  gboolean keeps_original;
} ClttsCopyParams;

/* A copy of a film that is being written, with a new audio track. */
typedef struct {
  GstCaps *caps;       /* of the audio to write */
  gboolean has_centre; /* the audio is mono, or has a centre channel */
  GPtrArray *warnings; /* strings for the user; start_copy() and finish_copy() add to it */
} ClttsFilmCopy;

/* Errors are in the domain GST_RESOURCE_ERROR. Each @cancellable is nullable. */
typedef struct {
  /* Copies a file of audio without decoding it, and adds the tags that its container can hold. */
  gboolean (*remux) (const ClttsRemuxParams *params, GError **error);

  /* Fails if the file is damaged, or ends earlier than its header says. */
  ClttsFilm *(*open_film) (const gchar *path, GCancellable *cancellable, GError **error);
  void (*free_film) (ClttsFilm *film);
  /* Returns: (transfer full) (element-type ClttsCuePacket) */
  GArray *(*read_subtitles) (
      const ClttsFilm *film, const ClttsTrack *track, GCancellable *cancellable, GError **error);

  ClttsFilmCopy *(*start_copy) (const ClttsCopyParams *params, GError **error);
  /* read_audio() and write_audio() may run at the same time, each on a thread of its own.
   * Returns: (transfer full) (nullable): the next of the film's own audio; NULL after the last */
  GstSample *(*read_audio) (ClttsFilmCopy *copy, GError **error);
  /* Encodes the next of the new audio, and copies the other tracks up to the same time. */
  gboolean (*write_audio) (ClttsFilmCopy *copy, GstBuffer *buffer, GError **error);
  /* Makes the output playable. @is_whole: if FALSE, the output ends where the new audio ends */
  gboolean (*finish_copy) (ClttsFilmCopy *copy, gboolean is_whole, GError **error);
  void (*free_copy) (ClttsFilmCopy *copy);
} ClttsAv;

/* Opens the module. @purpose: what it is needed for, as in "read a film"
 * Returns: (transfer none) */
const ClttsAv *cltts_av_get (const gchar *purpose, GError **error);
