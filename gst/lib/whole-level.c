#include "gst/lib/whole-level.h"

#include <gst/audio/audio.h>
#include <math.h>

#include "gst/lib/session-private.h"
#include "gst/lib/settings-private.h"
#include "src/audio/master.h"

#define MAX_HELD_SECONDS 120
#define FULL_SCALE 32768.0f

/* Two probes share this. The audio pad's stream lock guards all but the last field. */
typedef struct {
  gdouble target;
  GstAudioInfo info;
  GQueue held; /* GstBuffer */
  gsize n_held;
  gboolean is_over;
  gint has_own_volume; /* atomic */
} Level;

gdouble
cltts_whole_level_get_target (GstClttsSettings *settings)
{
  const GstClttsConfig *config = gst_cltts_settings_get_config (settings);

  if (config->loudness == 0 || config->volume == 0)
    return 0;
  return MIN (config->loudness + 20 * log10 (config->volume), -1);
}

static void
level_clear (Level *self)
{
  g_queue_clear_full (&self->held, (GDestroyNotify) gst_mini_object_unref);
}

static void
level_unref (gpointer self)
{
  g_atomic_rc_box_release_full (self, (GDestroyNotify) level_clear);
}

/* Copies the held audio into @samples, or back from there if @is_back. */
static void
copy_samples (Level *self, gfloat *samples, gboolean is_back)
{
  gboolean is_float = GST_AUDIO_INFO_IS_FLOAT (&self->info);

  for (GList *link = self->held.head; link; link = link->next) {
    GstMapInfo map;

    link->data = gst_buffer_make_writable (link->data);
    if (!gst_buffer_map (link->data, &map, GST_MAP_READWRITE))
      continue;
    for (gsize i = 0; i < map.size / self->info.bpf; i++, samples++) {
      if (!is_back)
        *samples =
            is_float ? ((gfloat *) map.data)[i] : (gfloat) ((gint16 *) map.data)[i] / FULL_SCALE;
      else if (is_float)
        ((gfloat *) map.data)[i] = *samples;
      else
        ((gint16 *) map.data)[i] = (gint16) CLAMP (lrintf (*samples * FULL_SCALE), -32768, 32767);
    }
    gst_buffer_unmap (link->data, &map);
  }
}

static gboolean
collect (GArray *samples, gpointer all)
{
  g_array_append_vals (all, samples->data, samples->len);
  return TRUE;
}

static void
correct (Level *self)
{
  g_autofree gfloat *before = g_new0 (gfloat, self->n_held);
  g_autoptr (GArray) after = g_array_new (FALSE, FALSE, sizeof (gfloat));
  const ClttsMaster master = { .samples = before,
    .count = self->n_held,
    .rate = self->info.rate,
    .target = self->target,
    .ceiling = CLTTS_USUAL_CEILING };

  copy_samples (self, before, FALSE);
  cltts_master_render (&master, collect, after);
  copy_samples (self, (gfloat *) after->data, TRUE);
}

/* The buffers come by the probe again, which now lets them pass. */
static GstFlowReturn
release (Level *self, GstPad *pad)
{
  GstFlowReturn flow = GST_FLOW_OK;

  self->is_over = TRUE;
  while (flow == GST_FLOW_OK && self->held.head)
    flow = gst_pad_chain (pad, g_queue_pop_head (&self->held));
  return flow;
}

static GstPadProbeReturn
on_audio (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Level *self = data;
  GstCaps *caps;

  if (self->is_over)
    return GST_PAD_PROBE_OK;
  if (GST_IS_BUFFER (probe->data)) {
    self->n_held += gst_buffer_get_size (probe->data) / self->info.bpf;
    g_queue_push_tail (&self->held, probe->data);
    GST_PAD_PROBE_INFO_FLOW_RETURN (probe) =
        self->n_held > (gsize) MAX_HELD_SECONDS * self->info.rate ? release (self, pad)
                                                                  : GST_FLOW_OK;
    return GST_PAD_PROBE_HANDLED;
  }
  switch (GST_EVENT_TYPE (probe->data)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (probe->data, &caps);
      if (self->held.head || !gst_audio_info_from_caps (&self->info, caps))
        release (self, pad);
      break;
    case GST_EVENT_GAP:
      release (self, pad);
      break;
    case GST_EVENT_EOS:
      if (self->n_held > 0 && !g_atomic_int_get (&self->has_own_volume))
        correct (self);
      release (self, pad);
      break;
    default:
      break;
  }
  return GST_PAD_PROBE_OK;
}

/* A correction would undo SSML's <prosody volume="soft">. */
static GstPadProbeReturn
on_text (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Level *self = data;
  g_autofree gchar *text = g_malloc0 (gst_buffer_get_size (probe->data) + 1);

  gst_buffer_extract (probe->data, 0, text, gst_buffer_get_size (probe->data));
  if (g_regex_match_simple ("<prosody[^<>]*?volume", text, G_REGEX_RAW, 0))
    g_atomic_int_set (&self->has_own_volume, TRUE);
  return GST_PAD_PROBE_OK;
}

void
cltts_whole_level_attach (
    GstClttsSession *session, GstClttsSettings *settings, GstElement *downstream)
{
  GstElement *source = GST_ELEMENT (gst_cltts_session_get_source (session));
  gdouble target = cltts_whole_level_get_target (settings);
  Level *self;

  if (target == 0)
    return;
  self = g_atomic_rc_box_new0 (Level);
  self->target = target;
  gst_pad_add_probe (source->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, on_text,
      g_atomic_rc_box_acquire (self), level_unref);
  gst_pad_add_probe (downstream->sinkpads->data,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_audio, self, level_unref);
}
