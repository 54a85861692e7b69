#include "gst/lib/elements/common/gstclttspipeline.h"

#define GST_LAUNCH_GRACE (200 * G_TIME_SPAN_MILLISECOND)
/* A pipeline may have a loop. */
#define MAX_HOPS 64
#define IS_BYPASSED "cltts-is-bypassed"

GstObject *
gst_cltts_dup_pipeline (GstElement *element)
{
  GstObject *top = gst_object_ref (element);

  for (GstObject *parent; (parent = gst_object_get_parent (top)); top = parent)
    gst_object_unref (top);
  return top;
}

typedef struct {
  gboolean (*visit) (GstElement *element);
  guint hops;
} Walk;

static gboolean walk_downstream (GstPad *srcpad, Walk walk);

static gint
walk_on (gconstpointer srcpad, gconstpointer walk)
{
  return !walk_downstream (g_value_get_object (srcpad), *(const Walk *) walk);
}

/* Visits the elements that the data of @srcpad passes, until a visit returns TRUE. */
static gboolean
walk_downstream (GstPad *srcpad, Walk walk)
{
  g_autoptr (GstPad) peer = walk.hops++ < MAX_HOPS ? gst_pad_get_peer (srcpad) : NULL;
  g_autoptr (GstElement) element = peer ? gst_pad_get_parent_element (peer) : NULL;
  g_autoptr (GstIterator) outputs = peer ? gst_pad_iterate_internal_links (peer) : NULL;
  g_auto (GValue) found = G_VALUE_INIT;

  return (element && walk.visit (element)) ||
      (outputs && gst_iterator_find_custom (outputs, walk_on, &found, &walk));
}

static gboolean
is_wavenc (GstElement *element)
{
  return g_str_equal (G_OBJECT_TYPE_NAME (element), "GstWavEnc");
}

gboolean
gst_cltts_pad_feeds_wavenc (GstPad *srcpad)
{
  return walk_downstream (srcpad, (Walk){ .visit = is_wavenc });
}

static gboolean
is_encoder (GstElement *element)
{
  const gchar *kind = gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  return kind && (strstr (kind, "Encoder") || strstr (kind, "Muxer"));
}

gboolean
gst_cltts_pad_feeds_encoder (GstPad *srcpad)
{
  return walk_downstream (srcpad, (Walk){ .visit = is_encoder });
}

static GstPadProbeReturn
pass_rate_change (GstPad *srcpad, GstPadProbeInfo *info, gpointer sinkpad)
{
  GstSeekFlags flags = 0;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_SEEK)
    gst_event_parse_seek (info->data, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  if (flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE &&
      gst_pad_push_event (sinkpad, gst_event_ref (info->data)))
    return GST_PAD_PROBE_DROP;
  return GST_PAD_PROBE_OK;
}

static gboolean
bypass_identity (GstElement *element)
{
  g_autoptr (GstObject) parent = gst_element_get_parent (element);
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (element, "src");

  if (!g_str_equal (G_OBJECT_TYPE_NAME (element), "GstIdentity") || !parent ||
      !g_str_equal (G_OBJECT_TYPE_NAME (parent), "GstDecodebin3"))
    return FALSE;
  if (g_object_replace_data (G_OBJECT (element), IS_BYPASSED, NULL, element, NULL, NULL))
    gst_pad_add_probe (srcpad, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, pass_rate_change,
        gst_element_get_static_pad (element, "sink"), gst_object_unref);
  return TRUE;
}

static gboolean
runs_before (guint version)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return minor < version;
}

void
gst_cltts_pad_admit_rate_changes (GstPad *srcpad)
{
  if (runs_before (24))
    walk_downstream (srcpad, (Walk){ .visit = bypass_identity });
}

GTimeSpan
gst_cltts_get_launch_grace (void)
{
  return runs_before (28) && g_strcmp0 (g_get_prgname (), "gst-launch-1.0") == 0 ? GST_LAUNCH_GRACE
                                                                                 : 0;
}
