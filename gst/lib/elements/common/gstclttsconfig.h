/* The writable properties of the speaking elements, as one value that never
 * changes: setting a property makes another. */
#pragma once

#include <gst/gst.h>

#include "src/engine/model.h"
#include "src/text/sentences/splitter.h"

#define GST_CLTTS_MIN_SPEED 0.25
#define GST_CLTTS_MAX_SPEED 4
#define GST_CLTTS_MAX_VOLUME 10
#define GST_CLTTS_MAX_PITCH 12

typedef enum { GST_CLTTS_INPUT_STREAM, GST_CLTTS_INPUT_MESSAGE } GstClttsInputMode;

typedef enum {
  GST_CLTTS_LOW_LATENCY_AUTO,
  GST_CLTTS_LOW_LATENCY_ON,
  GST_CLTTS_LOW_LATENCY_OFF,
} GstClttsLowLatency;

typedef enum {
  GST_CLTTS_OVERFLOW_CLIP,
  GST_CLTTS_OVERFLOW_OVERLAP,
  GST_CLTTS_OVERFLOW_SHIFT,
  GST_CLTTS_OVERFLOW_COMPRESS,
  GST_CLTTS_OVERFLOW_FIT,
} GstClttsOverflow;

typedef struct {
  ClttsSettings settings;
  gchar *named_model; /* nullable: the property "model" */
  const gchar *model; /* the same, or else the built-in default */
  gchar *lora;
  ClttsPrecision weights;
  GstStructure *speaker_map;
  gchar *encoding;
  gchar *lexicon;
  guint sentence_pause;
  guint paragraph_pause;
  guint chapter_pause;
  gboolean skip_code;
  gboolean phoneme_times;
  guint leading_silence;
  guint trailing_silence;
  guint64 start_offset;
  gdouble volume;
  gdouble loudness; /* 0 is off */
  gdouble pitch;
  GstClttsInputMode input_mode;
  GstClttsLowLatency low_latency;
  guint turn_timeout;
  GstClttsOverflow overflow;
  guint max_overflow;
  gdouble max_compression;
  guint latency;
  gint max_lateness; /* in ms; -1 for no limit */
  gchar *device;
  guint slots;
  gint64 scratch_limit;
  guint keep_alive;
  /*< private >*/
  GValue *values; /* one for each property; the fields above are views of them */
} GstClttsConfig;

/* Installs them with the ids from @first_id on. */
void gst_cltts_config_install (GObjectClass *klass, guint first_id);

GstClttsConfig *gst_cltts_config_new (void);
GstClttsConfig *gst_cltts_config_ref (GstClttsConfig *self);
void gst_cltts_config_unref (GstClttsConfig *self);
/* Stores a new reference to @config (nullable) in @place, and drops the old one. */
void gst_cltts_config_replace (GstClttsConfig **place, GstClttsConfig *config);

/* @self: (nullable): NULL for the defaults. @index: a property's id, less the first. Returns:
 * (transfer full) */
GstClttsConfig *gst_cltts_config_with (
    const GstClttsConfig *self, guint index, const GValue *value);
void gst_cltts_config_get (const GstClttsConfig *self, guint index, GValue *value);

/* Returns: the silence for a break, at a speed of 1 */
GstClockTime gst_cltts_config_get_pause (const GstClttsConfig *self, ClttsBreak strength);

/* Returns: (transfer full): the speakers that "speaker-map" gives a voice */
GStrv gst_cltts_config_list_speakers (const GstClttsConfig *self);
/* @speaker: (nullable): a name in a text, in any case
 * Returns: (transfer full) (nullable): the voice that "speaker-map" gives that speaker */
gchar *gst_cltts_config_dup_voice_of (const GstClttsConfig *self, const gchar *speaker);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsConfig, gst_cltts_config_unref)
