#include "gst/lib/whole-level.h"

#include <gst/audio/audio.h>
#include <math.h>

#include "gst/lib/session-private.h"
#include "gst/lib/settings-private.h"
#include "src/audio/master.h"

/* A section ends at the first pause after this long, or without a pause, that much later. */
#define SECTION_SECONDS 120
#define MAX_OVERRUN_SECONDS 30
#define PAUSE_MS 50
#define FULL_SCALE 32768.0f

/* Two probes share this. The audio pad's stream lock guards all but the last field. */
typedef struct {
  gdouble target;
  GstAudioInfo info;
  GQueue held; /* GstBuffer */
  gsize n_held;
  gsize start;    /* of the section; the held samples before it are corrected already */
  gsize n_silent; /* the last samples, as far as they were searched for a pause */
  gboolean lets_pass;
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

static gfloat
get_sample (const Level *self, const guint8 *data, gsize index)
{
  return GST_AUDIO_INFO_IS_FLOAT (&self->info)
      ? ((const gfloat *) data)[index]
      : (gfloat) ((const gint16 *) data)[index] / FULL_SCALE;
}

/* Copies the held audio into @samples, or back from there if @is_back. */
static void
copy_samples (Level *self, gfloat *samples, gboolean is_back)
{
  for (GList *link = self->held.head; link; link = link->next) {
    GstMapInfo map;

    link->data = gst_buffer_make_writable (link->data);
    if (!gst_buffer_map (link->data, &map, GST_MAP_READWRITE))
      continue;
    for (gsize i = 0; i < map.size / self->info.bpf; i++, samples++) {
      if (!is_back)
        *samples = get_sample (self, map.data, i);
      else if (GST_AUDIO_INFO_IS_FLOAT (&self->info))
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

/* Corrects the section that ends before the held sample @end. */
static void
correct (Level *self, gsize end)
{
  g_autofree gfloat *samples = NULL;
  g_autoptr (GArray) result = NULL;

  if (end == self->start || g_atomic_int_get (&self->has_own_volume))
    return;
  samples = g_new0 (gfloat, self->n_held);
  result = g_array_sized_new (FALSE, FALSE, sizeof (gfloat), end - self->start);
  copy_samples (self, samples, FALSE);
  cltts_master_render (&(ClttsMaster){ .samples = samples + self->start,
                           .count = end - self->start,
                           .rate = self->info.rate,
                           .target = self->target,
                           .ceiling = CLTTS_USUAL_CEILING },
      collect, result);
  memcpy (samples + self->start, result->data, (end - self->start) * sizeof (gfloat));
  copy_samples (self, samples, TRUE);
}

/* Passes on all but the last @n_kept buffers. They come by the probe again, which lets them pass.
 */
static GstFlowReturn
release (Level *self, GstPad *pad, guint n_kept)
{
  GstFlowReturn flow = GST_FLOW_OK;

  self->lets_pass = TRUE;
  while (flow == GST_FLOW_OK && self->held.length > n_kept)
    flow = gst_pad_chain (pad, g_queue_pop_head (&self->held));
  self->lets_pass = n_kept == 0 || flow != GST_FLOW_OK;
  return flow;
}

/* A section ends in a pause, where a change of gain is not heard. The place depends on the samples
 * alone, and not on how they are cut into buffers, so that every run gives the same file.
 * @buffer: is about to be held. Returns: where in it the section ends, or 0 */
static gsize
find_section_end (Level *self, GstBuffer *buffer)
{
  const gsize rate = self->info.rate, count = gst_buffer_get_size (buffer) / self->info.bpf;
  const gsize earliest = self->start + SECTION_SECONDS * rate;
  gsize end = 0;
  GstMapInfo map;

  if (self->n_held + count <= earliest || !gst_buffer_map (buffer, &map, GST_MAP_READ))
    return 0;
  for (gsize i = MAX (earliest, self->n_held) - self->n_held; !end && i < count; i++) {
    self->n_silent = get_sample (self, map.data, i) == 0 ? self->n_silent + 1 : 0;
    if (self->n_silent > rate * PAUSE_MS / 1000 ||
        self->n_held + i == earliest + MAX_OVERRUN_SECONDS * rate)
      end = i + 1;
  }
  gst_buffer_unmap (buffer, &map);
  return end;
}

/* @buffer: (transfer full) */
static GstFlowReturn
hold (Level *self, GstPad *pad, GstBuffer *buffer)
{
  gsize end = find_section_end (self, buffer), before = self->n_held;

  self->n_held += gst_buffer_get_size (buffer) / self->info.bpf;
  g_queue_push_tail (&self->held, buffer);
  if (end == 0)
    return GST_FLOW_OK;
  correct (self, before + end);
  self->n_held -= before;
  self->start = end;
  self->n_silent = 0;
  return release (self, pad, 1);
}

static GstPadProbeReturn
on_audio (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Level *self = data;
  GstCaps *caps;

  if (self->lets_pass)
    return GST_PAD_PROBE_OK;
  if (GST_IS_BUFFER (probe->data)) {
    GST_PAD_PROBE_INFO_FLOW_RETURN (probe) = hold (self, pad, probe->data);
    return GST_PAD_PROBE_HANDLED;
  }
  switch (GST_EVENT_TYPE (probe->data)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (probe->data, &caps);
      if (self->held.head || !gst_audio_info_from_caps (&self->info, caps))
        release (self, pad, 0);
      break;
    case GST_EVENT_GAP:
      release (self, pad, 0);
      break;
    case GST_EVENT_EOS:
      correct (self, self->n_held);
      release (self, pad, 0);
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
