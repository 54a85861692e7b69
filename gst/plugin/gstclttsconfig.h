/* The writable properties of the speaking elements, as one value. */
#pragma once

#include <gst/gst.h>

#include "src/engine/model.h"

typedef struct {
  ClttsSettings settings;
  gchar *model;
  gchar *lora;
  ClttsPrecision weights;
  gchar *encoding;
  guint sentence_pause;
  guint paragraph_pause;
  gchar *device;
  guint slots;
  gint64 scratch_limit;
  guint keep_alive;
} GstClttsConfig;

/* Installs them with the ids from @first_id on. Returns: the next free id */
guint gst_cltts_config_install (GObjectClass *klass, guint first_id);

GstClttsConfig *gst_cltts_config_new (void);
GstClttsConfig *gst_cltts_config_copy (const GstClttsConfig *self);
void gst_cltts_config_free (GstClttsConfig *self);

/* @index: a property's id, less the first */
void gst_cltts_config_set (GstClttsConfig *self, guint index, const GValue *value);
void gst_cltts_config_get (const GstClttsConfig *self, guint index, GValue *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsConfig, gst_cltts_config_free)
