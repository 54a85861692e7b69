#include "gst/lib/elements/common/gstclttsshared.h"

#include "gst/lib/elements/common/gstclttsmessages.h"
#include "opencl/base/macros.h"

GstClttsShared *
gst_cltts_shared_new (GstElement *element)
{
  GstClttsShared *self = g_new0 (GstClttsShared, 1);

  self->element = element;
  self->queue = gst_cltts_queue_new ();
  self->pacer = gst_cltts_pacer_new (element);
  self->config = gst_cltts_config_new ();
  self->warnings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_mutex_init (&self->lock);
  return self;
}

void
gst_cltts_shared_free (GstClttsShared *self)
{
  gst_cltts_queue_free (self->queue);
  g_clear_pointer (&self->extras.client_voices, g_hash_table_unref);
  g_clear_pointer (&self->extras.pinned_engine, cltts_engine_release);
  g_free (self->extras.pinned_model);
  gst_cltts_pacer_free (self->pacer);
  gst_cltts_config_unref (self->config);
  g_mutex_clear (&self->lock);
  g_hash_table_unref (self->warnings);
  g_free (self->device);
  g_free (self);
}

void
gst_cltts_shared_reset (GstClttsShared *self)
{
  CLTTS_LOCKED (&self->lock);

  self->heard = (GstClttsHeard){ 0 };
  self->position = self->audio_time = self->first_audio_time = self->last_audio_time = 0;
}

GstClttsConfig *
gst_cltts_shared_dup_config (GstClttsShared *self)
{
  CLTTS_LOCKED (&self->lock);

  return gst_cltts_config_ref (self->config);
}

void
gst_cltts_shared_set_config (GstClttsShared *self, GstClttsConfig *config)
{
  CLTTS_LOCKED (&self->lock);

  gst_cltts_config_replace (&self->config, config);
}

void
gst_cltts_shared_set_property (GstClttsShared *self, guint index, const GValue *value)
{
  CLTTS_LOCKED (&self->lock);
  g_autoptr (GstClttsConfig) old = self->config;

  self->config = gst_cltts_config_with (old, index, value);
}

guint64
gst_cltts_shared_new_id (GstClttsShared *self)
{
  CLTTS_LOCKED (&self->lock);

  return ++self->last_id;
}

void
gst_cltts_shared_set_heard (GstClttsShared *self, GstClttsHeard heard)
{
  CLTTS_LOCKED (&self->lock);

  self->heard = heard;
}

GstClttsHeard
gst_cltts_shared_get_heard (GstClttsShared *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->heard;
}

void
gst_cltts_shared_set_device (GstClttsShared *self, const gchar *name)
{
  CLTTS_LOCKED (&self->lock);

  g_free (self->device);
  self->device = g_strdup (name);
}

static gboolean
is_new_warning (GstClttsShared *self, const GError *warning)
{
  CLTTS_LOCKED (&self->lock);

  return g_hash_table_add (self->warnings, g_strdup (warning->message));
}

void
gst_cltts_shared_report_fallback (GstClttsShared *self, ClttsEngine *engine)
{
  g_autoptr (GPtrArray) warnings = cltts_engine_dup_warnings (engine);

  if (!warnings)
    return;
  gst_cltts_shared_set_device (self, cltts_engine_get_device (engine)->info.name);
  for (guint i = 0; i < warnings->len; i++) {
    if (is_new_warning (self, warnings->pdata[i]))
      gst_cltts_post_error (self->element, GST_MESSAGE_WARNING, warnings->pdata[i]);
  }
}

gchar *
gst_cltts_shared_dup_device (GstClttsShared *self)
{
  CLTTS_LOCKED (&self->lock);

  return g_strdup (self->device);
}

void
gst_cltts_shared_count_buffer (
    GstClttsShared *self, GstBuffer *buffer, GstClockTime position, GstClockTime busy_time)
{
  CLTTS_LOCKED (&self->lock);

  if (!GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP))
    self->last_audio_time = busy_time;
  if (self->first_audio_time == 0)
    self->first_audio_time = self->last_audio_time;
  self->audio_time += GST_BUFFER_DURATION (buffer);
  self->position = position;
}

GstClockTime
gst_cltts_shared_get_position (GstClttsShared *self)
{
  CLTTS_LOCKED (&self->lock);

  return self->position;
}

GstStructure *
gst_cltts_shared_dup_stats (GstClttsShared *self)
{
  CLTTS_LOCKED (&self->lock);
  GstStructure *stats = gst_cltts_new_stats (self->device);

  gst_structure_set (stats, "audio-time", G_TYPE_UINT64, self->audio_time, "first-audio-time",
      G_TYPE_UINT64, self->first_audio_time, "last-audio-time", G_TYPE_UINT64,
      self->last_audio_time, NULL);
  return stats;
}
