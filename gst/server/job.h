/* One request's pipeline, from text to encoded audio. Audio is made only as
 * far as it is pulled, so a slow reader stalls nothing else. */
#pragma once

#include "gst/command/elements.h"
#include "gst/server/server.h"
#include "gst/server/timing.h"

typedef struct _ClttsJob ClttsJob;

typedef struct {
  const ClttsChoice *choice;
  ClttsProtocol protocol;
  const ClttsAudioFormat *format;
  guint rate;    /* 0 for what suits the model and the format */
  guint bitrate; /* in kbit/s, for MP3 and Opus; 0 for the format's own */

  gdouble speed;         /* 0 for the server's */
  const gdouble *volume; /* nullable: a factor on the server's */
  const gchar *style;    /* nullable; dropped if the model takes none */
  const gchar *language; /* nullable */
  gboolean is_verbatim;  /* the text is not normalised */

  gboolean is_streamed; /* its text comes in pieces, as a person waits */
  gboolean is_whole;    /* no audio is given before all is made, so that its header is true */
  gboolean is_timed;    /* it has a ClttsTiming */
  gboolean is_keeper;   /* it gets no text, and counts against no limit */

  /* Called from the main context when a pull may give something. It may free the job. Nullable. */
  void (*on_news) (gpointer user_data);
  gpointer user_data;
} ClttsJobParams;

/* Refuses when the server is full. If only pipelines that are being stopped fill it, the job is
 * taken, and starts when they have gone. */
ClttsJob *cltts_job_new (ClttsServer *server, const ClttsJobParams *params, GError **error);
/* Cancels it. Its pipeline is stopped on another thread. */
void cltts_job_free (ClttsJob *self);

/* Refuses more text in all than the server's limit. */
gboolean cltts_job_push (ClttsJob *self, const gchar *text, GError **error);
/* Has all text so far spoken, without waiting for its sentence's end. */
void cltts_job_flush (ClttsJob *self);
void cltts_job_end_text (ClttsJob *self);
/* Whether its element has neither opened its model nor failed. */
gboolean cltts_job_is_loading (ClttsJob *self);
/* Whether it is a stream that has spoken all of its text, and waits for more. */
gboolean cltts_job_is_idle (ClttsJob *self);

/* Never waits. The pieces of a whole file have a multiple of three bytes, but for the last.
 * Returns: (transfer full) (nullable): empty at the end; NULL on an error, or if there is nothing
 * yet */
GBytes *cltts_job_pull (ClttsJob *self, GError **error);
/* Returns: how much speech has been made since the last call */
GTimeSpan cltts_job_take_duration (ClttsJob *self);
/* Returns: the bytes of a whole file, once a pull has given any */
goffset cltts_job_get_size (const ClttsJob *self);
/* Returns: (transfer none): brought up to date. It may be a little ahead of what was pulled. */
ClttsTiming *cltts_job_get_timing (ClttsJob *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsJob, cltts_job_free)
