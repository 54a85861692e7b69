/* The cltts element, and what its parts know of it.
 *
 * Text goes: sink pad, inbox, reader, queue, player, source pad. The reader has
 * a thread of its own, and the player runs on the source pad's task. */
#pragma once

#include "gst/plugin/gstclttsinbox.h"
#include "gst/plugin/gstclttspacer.h"
#include "gst/plugin/gstclttsqueue.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cltts_debug);
#define GST_CAT_DEFAULT gst_cltts_debug

#define GST_TYPE_CLTTS (gst_cltts_get_type ())
G_DECLARE_FINAL_TYPE (GstCltts, gst_cltts, GST, CLTTS, GstElement)
GST_ELEMENT_REGISTER_DECLARE (cltts);

#define GST_CLTTS_CAPS \
  "audio/x-raw, format = (string) { F32LE, S16LE }, rate = (int) [ 1000, 384000 ], " \
  "channels = (int) 1, layout = (string) interleaved"

typedef struct _GstClttsReader GstClttsReader;
typedef struct _GstClttsPlayer GstClttsPlayer;

typedef struct {
  gchar *device;
  GstClockTime position;
  GstClockTime audio_time;
  GstClockTime first_audio_time;
  GstClockTime last_audio_time;
} GstClttsStats;

/* How far the speech has got. */
typedef struct {
  guint64 id;
  guint64 offset;
} GstClttsHeard;

struct _GstCltts {
  GstElement parent;

  GstPad *sinkpad;
  GstPad *srcpad;
  GstClttsInbox *inbox;
  GstClttsQueue *queue;
  GstClttsPacer *pacer;
  /* Each belongs to its thread while that runs. They are started and joined
   * under the source pad's stream lock. */
  GstClttsReader *reader;
  GstClttsPlayer *player;

  /* Under the object lock. */
  GstClttsConfig *config;
  GstClttsStats stats;
  GstClttsHeard heard;
  guint64 last_id;
  guint32 flush_seqnum;
};

/* Returns: (transfer full) */
GstClttsConfig *gst_cltts_dup_config (GstCltts *self);
GstStructure *gst_cltts_dup_stats (GstCltts *self);
guint64 gst_cltts_new_id (GstCltts *self);

/* Drops all text and wakes all threads. Upstream then gets @flow. */
void gst_cltts_stop (GstCltts *self, GstFlowReturn flow);

/* Installs the properties and the signals of cltts, with the ids from @first_id on. */
void gst_cltts_install_interface (
    GObjectClass *klass, guint first_id, GCallback on_speak, GCallback on_interrupt);
