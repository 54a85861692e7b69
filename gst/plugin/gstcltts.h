/* The cltts element, and what its parts know of it.
 *
 * Text goes: sink pad, reader, queue, player, source pad. The reader runs on
 * upstream's thread, and the player on the source pad's task. */
#pragma once

#include "gst/plugin/gstclttsconfig.h"
#include "gst/plugin/gstclttsqueue.h"
#include "src/engine/narrator.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cltts_debug);
#define GST_CAT_DEFAULT gst_cltts_debug

#define GST_TYPE_CLTTS (gst_cltts_get_type ())
G_DECLARE_FINAL_TYPE (GstCltts, gst_cltts, GST, CLTTS, GstElement)
GST_ELEMENT_REGISTER_DECLARE (cltts);

typedef struct _GstClttsReader GstClttsReader;
typedef struct _GstClttsPlayer GstClttsPlayer;

typedef struct {
  gchar *device;
  GstClockTime position;
  GstClockTime audio_time;
  GstClockTime first_audio_time;
  GstClockTime last_audio_time;
} GstClttsStats;

struct _GstCltts {
  GstElement parent;

  GstPad *sinkpad;
  GstPad *srcpad;
  GstClttsQueue *queue;
  GstClttsReader *reader; /* under the sink pad's stream lock */
  GstClttsPlayer *player; /* under the source pad's stream lock */

  /* Under the object lock. */
  GstClttsConfig *config;
  GstClttsStats stats;

  /* The engine of the model that was last asked for. */
  GMutex engine_lock;
  ClttsEngine *engine;
  gchar *engine_model;
};

/* Returns: (transfer full) */
GstClttsConfig *gst_cltts_dup_config (GstCltts *self);
GstStructure *gst_cltts_dup_stats (GstCltts *self);
ClttsEngine *gst_cltts_dup_engine (GstCltts *self, const GstClttsConfig *config, GError **error);

/* cltts_narrator_say() with the engine and the voice that @config describes. A
 * flush cancels its waits. */
gboolean gst_cltts_narrate (GstCltts *self, ClttsNarrator *narrator, const GstClttsConfig *config,
    const ClttsText *text, ClttsEmitFunc emit, gpointer user_data, GError **error);
