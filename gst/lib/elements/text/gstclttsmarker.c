#include "gst/lib/elements/text/gstclttsmarker.h"

#include <gst/app/app.h>
#include <sys/ioctl.h>

#define MARKER "cltts/interruption"
/* A pipeline may have a loop. */
#define MAX_HOPS 256

/* Returns: (transfer full) (nullable): the one sink pad that pushes its data on to @srcpad */
static GstPad *
find_only_input (GstPad *srcpad)
{
  g_autoptr (GstIterator) inputs = gst_pad_iterate_internal_links (srcpad);
  g_auto (GValue) first = G_VALUE_INIT;
  g_auto (GValue) second = G_VALUE_INIT;

  if (!inputs || gst_iterator_next (inputs, &first) != GST_ITERATOR_OK ||
      gst_iterator_next (inputs, &second) != GST_ITERATOR_DONE ||
      GST_PAD_MODE (g_value_get_object (&first)) == GST_PAD_MODE_PULL)
    return NULL;
  return g_value_dup_object (&first);
}

/* Returns: (transfer full) (nullable): the furthest source pad that all text for @sinkpad passes */
static GstPad *
find_origin (GstPad *sinkpad)
{
  GstPad *origin = gst_pad_get_peer (sinkpad);

  for (guint i = 0; origin && i < MAX_HOPS; i++) {
    g_autoptr (GstPad) input = find_only_input (origin);
    GstPad *further = input ? gst_pad_get_peer (input) : NULL;

    if (!further)
      break;
    gst_object_unref (origin);
    origin = further;
  }
  return origin;
}

/* @source: (nullable). Returns: the bytes that wait to be read by an element such as fdsrc */
static guint
count_unread_bytes (GstElement *source)
{
  GParamSpec *fd_spec =
      source ? g_object_class_find_property (G_OBJECT_GET_CLASS (source), "fd") : NULL;
  gint fd = -1, count = 0;

  if (G_IS_PARAM_SPEC_INT (fd_spec))
    g_object_get (source, "fd", &fd, NULL);
  return fd >= 0 && ioctl (fd, FIONREAD, &count) == 0 ? MAX (count, 0) : 0;
}

static GstPadProbeReturn
push_before_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer marker)
{
  gst_pad_push_event (pad, gst_event_ref (marker));
  return GST_PAD_PROBE_REMOVE;
}

void
gst_cltts_marker_send (GstPad *sinkpad, GObject *token)
{
  g_autoptr (GstPad) origin = find_origin (sinkpad);
  g_autoptr (GstElement) source = origin ? gst_pad_get_parent_element (origin) : NULL;
  GstEvent *marker;

  if (!origin)
    return;
  marker = gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM,
      gst_structure_new (MARKER, "token", G_TYPE_OBJECT, token, "old-bytes", G_TYPE_UINT,
          count_unread_bytes (source), NULL));
  /* appsrc puts the event behind the buffers in its own queue. gst_element_send_event() would take
   * the state lock, which a caller on a streaming thread must not wait for. */
  if (GST_IS_APP_SRC (source))
    GST_ELEMENT_GET_CLASS (source)->send_event (source, marker);
  else
    gst_pad_add_probe (origin, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST,
        push_before_buffer, marker, (GDestroyNotify) gst_event_unref);
}

GObject *
gst_cltts_marker_parse (GstEvent *event, guint *n_old_bytes)
{
  const GstStructure *fields = gst_event_get_structure (event);
  const GValue *token =
      gst_event_has_name (event, MARKER) ? gst_structure_get_value (fields, "token") : NULL;

  if (!G_VALUE_HOLDS_OBJECT (token))
    return NULL;
  if (n_old_bytes)
    gst_structure_get_uint (fields, "old-bytes", n_old_bytes);
  return g_value_get_object (token);
}
