/* The state that a cltts element shares with its text side and its audio side. All calls are
 * thread-safe. */
#pragma once

#include "gst/lib/elements/common/gstclttsextras.h"
#include "gst/lib/elements/common/gstclttspacer.h"
#include "gst/lib/elements/common/gstclttsqueue.h"

/* How far the speech has got: the id of a text, and a character in it. */
typedef struct {
  guint64 id;
  guint64 offset;
} GstClttsHeard;

typedef struct {
  /* The first three fields never change. */
  GstElement *element; /* not owned; for its messages, its clock and the log */
  GstClttsQueue *queue;
  GstClttsPacer *pacer;
  GstClttsExtras extras;

  /*< private >*/
  GMutex lock; /* guards all below; no other lock is taken under it */
  GstClttsConfig *config;
  GstClttsHeard heard;
  guint64 last_id;
  gchar *device;
  GHashTable *warnings; /* the texts of the engines' warnings that were posted */
  GstClockTime position, audio_time, first_audio_time, last_audio_time;
} GstClttsShared;

GstClttsShared *gst_cltts_shared_new (GstElement *element);
void gst_cltts_shared_free (GstClttsShared *self);
/* Resets the position, the statistics and how far the speech has got. */
void gst_cltts_shared_reset (GstClttsShared *self);

/* Returns: (transfer full): the properties as they are now */
GstClttsConfig *gst_cltts_shared_dup_config (GstClttsShared *self);
void gst_cltts_shared_set_config (GstClttsShared *self, GstClttsConfig *config);
/* @index: as for gst_cltts_config_with() */
void gst_cltts_shared_set_property (GstClttsShared *self, guint index, const GValue *value);

/* Returns: an id for a message, a cue or a sentence; never 0 */
guint64 gst_cltts_shared_new_id (GstClttsShared *self);

void gst_cltts_shared_set_heard (GstClttsShared *self, GstClttsHeard heard);
GstClttsHeard gst_cltts_shared_get_heard (GstClttsShared *self);

void gst_cltts_shared_set_device (GstClttsShared *self, const gchar *name);
/* Posts one warning for each device that @engine could not use, and notes the device that it does
 * use. Hold no lock. */
void gst_cltts_shared_report_fallback (GstClttsShared *self, ClttsEngine *engine);
/* Returns: (transfer full) (nullable) */
gchar *gst_cltts_shared_dup_device (GstClttsShared *self);

/* Counts a @buffer that is about to be pushed.
 * @position: the stream time at its end
 * @busy_time: how long the element has had text and a loaded model */
void gst_cltts_shared_count_buffer (
    GstClttsShared *self, GstBuffer *buffer, GstClockTime position, GstClockTime busy_time);
GstClockTime gst_cltts_shared_get_position (GstClttsShared *self);
/* Returns: (transfer full): the structure of "cltts-stats" */
GstStructure *gst_cltts_shared_dup_stats (GstClttsShared *self);
