#include "gst/command/speaker.h"

#include <glib/gstdio.h>

#include "gst/command/elements.h"
#include "gst/command/options.h"
#include "gst/lib/settings-private.h"

struct _ClttsSpeaker {
  GstClttsSettings *settings;
  GstElement *element;
  GPtrArray *files;
};

ClttsSpeaker *
cltts_speaker_new (void)
{
  return g_new0 (ClttsSpeaker, 1);
}

void
cltts_speaker_free (ClttsSpeaker *self)
{
  if (self->element)
    gst_element_set_state (self->element, GST_STATE_NULL);
  gst_clear_object (&self->element);
  g_clear_object (&self->settings);
  g_clear_pointer (&self->files, g_ptr_array_unref);
  g_free (self);
}

gboolean
cltts_speaker_parse (ClttsSpeaker *self, GStrv *argv, const gchar *operands, guint max_operands,
    const gchar *summary, const GOptionEntry *own, GError **error)
{
  self->settings = cltts_options_parse (argv, operands, max_operands, summary, own, error);
  return self->settings != NULL;
}

GstElement *
cltts_speaker_open (ClttsSpeaker *self, GError **error)
{
  self->files = gst_cltts_settings_list_files (self->settings, error);
  if (self->files)
    self->element = gst_object_ref_sink (gst_cltts_settings_new_element (self->settings));
  return self->element;
}

const gchar *
cltts_speaker_get_encoding (const ClttsSpeaker *self)
{
  return gst_cltts_settings_get_encoding (self->settings);
}

GStrv
cltts_speaker_list_mapped (const ClttsSpeaker *self)
{
  return gst_cltts_config_list_speakers (gst_cltts_settings_get_config (self->settings));
}

const gchar *
cltts_speaker_get_mapped (const ClttsSpeaker *self, const gchar *name)
{
  g_autofree gchar *voice =
      gst_cltts_config_dup_voice_of (gst_cltts_settings_get_config (self->settings), name);

  return g_intern_string (voice);
}

const GPtrArray *
cltts_speaker_get_files (const ClttsSpeaker *self)
{
  return self->files;
}

gchar *
cltts_speaker_describe (const ClttsSpeaker *self)
{
  guint count;
  g_autofree GParamSpec **properties =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (self->element), &count);
  GString *all = g_string_new (CLTTS_VERSION);

  for (guint i = 0; i < count; i++) {
    g_auto (GValue) value = G_VALUE_INIT;
    g_autofree gchar *text = NULL;

    if (properties[i]->owner_type != G_OBJECT_TYPE (self->element) ||
        !(properties[i]->flags & G_PARAM_WRITABLE))
      continue;
    g_object_get_property (G_OBJECT (self->element), properties[i]->name, &value);
    text = gst_value_serialize (&value);
    g_string_append_printf (all, "\n%s=%s", properties[i]->name, text ? text : "");
  }
  /* A disk may have another number after a restart, so a file is known by its size and its time. */
  for (guint i = 0; i < self->files->len; i++) {
    GStatBuf info;

    if (g_stat (self->files->pdata[i], &info) == 0 && S_ISREG (info.st_mode))
      g_string_append_printf (all, "\n%jd %jd", (intmax_t) info.st_size, (intmax_t) info.st_mtime);
  }
  return g_string_free (all, FALSE);
}
