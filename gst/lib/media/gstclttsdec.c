/**
 * SECTION:element-clttsdec
 * @title: clttsdec
 *
 * Plays an EPUB or an SSML file as speech, with a duration, chapters and seeking. Players plug it
 * by themselves.
 *
 * ## Example launch lines
 * |[
 * gst-play-1.0 book.epub
 * gst-launch-1.0 filesrc location=book.epub ! clttsdec ! audioconvert ! autoaudiosink
 * ]|
 */
#include <gst/base/base.h>

#include "gst/lib/elements/gstclttselements.h"
#include "gst/lib/media/gstclttsbookplayer.h"

#define EPUB "application/epub+zip"
#define SSML "application/ssml+xml"

G_DECLARE_FINAL_TYPE (GstClttsDec, gst_cltts_dec, GST, CLTTS_DEC, GstClttsBookPlayer)

struct _GstClttsDec {
  GstClttsBookPlayer parent;
  GstPad *sinkpad;

  /* These are upstream's until its EOS, and then the task's. */
  GstAdapter *file;
  const gchar *format; /* NULL without caps */
  guint group;
  gboolean is_whole;
};

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (EPUB "; " SSML));

G_DEFINE_TYPE (GstClttsDec, gst_cltts_dec, GST_TYPE_CLTTS_BOOK_PLAYER);
GST_ELEMENT_REGISTER_DEFINE (clttsdec, "clttsdec", GST_RANK_PRIMARY, gst_cltts_dec_get_type ());

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *given)
{
  GstClttsDec *self = GST_CLTTS_DEC (parent);
  g_autoptr (GstBuffer) buffer = given;

  if (self->is_whole)
    return GST_FLOW_EOS;
  if (gst_adapter_available (self->file) >> 20 >= CLTTS_INPUT_MAX_MEGABYTES) {
    GST_ELEMENT_ERROR (self, STREAM, DECODE,
        ("The document has over %d MB, which no text does. Give it in parts.",
            CLTTS_INPUT_MAX_MEGABYTES),
        (NULL));
    return GST_FLOW_ERROR;
  }
  /* A copy, since upstream may have only a few buffers. */
  gst_adapter_push (self->file, gst_buffer_copy_deep (buffer));
  return GST_FLOW_OK;
}

/* The events are about the file's bytes, so none is passed on. */
static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *given)
{
  GstClttsDec *self = GST_CLTTS_DEC (parent);
  g_autoptr (GstEvent) event = given;
  GstCaps *caps;

  if (!GST_EVENT_IS_SERIALIZED (event) || self->is_whole)
    return TRUE;
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      gst_event_parse_group_id (event, &self->group);
      break;
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      self->format =
          gst_structure_has_name (gst_caps_get_structure (caps, 0), SSML) ? "ssml" : "epub";
      break;
    case GST_EVENT_FLUSH_STOP:
      gst_adapter_clear (self->file);
      break;
    case GST_EVENT_EOS:
      self->is_whole = TRUE;
      return gst_cltts_book_player_start (GST_CLTTS_BOOK_PLAYER (self), self->group);
    default:
      break;
  }
  return TRUE;
}

static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  return !GST_QUERY_IS_SERIALIZED (query) && gst_pad_query_default (pad, parent, query);
}

/* Returns: (transfer full): the file's name, which may tell its kind, for messages */
static gchar *
dup_name (GstClttsDec *self)
{
  g_autoptr (GstQuery) query = gst_query_new_uri ();
  g_autofree gchar *uri = NULL;
  gchar *path;

  if (gst_pad_peer_query (self->sinkpad, query))
    gst_query_parse_uri (query, &uri);
  path = uri ? g_filename_from_uri (uri, NULL, NULL) : NULL;
  return path ? path : g_strdup ("Document");
}

static gboolean
read_document (
    GstClttsBookPlayer *player, ClttsInput *input, const ClttsInputParams *params, GError **error)
{
  GstClttsDec *self = GST_CLTTS_DEC (player);
  gsize size = gst_adapter_available (self->file);
  g_autoptr (GBytes) bytes =
      size ? gst_adapter_copy_bytes (self->file, 0, size) : g_bytes_new ("", 0);
  g_autofree gchar *name = dup_name (self);
  ClttsInputParams own = *params;

  own.format = self->format;
  if (!cltts_input_take_file (input, name, bytes, &own, error))
    return FALSE;
  gst_adapter_clear (self->file);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstClttsDec *self = GST_CLTTS_DEC (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    gst_adapter_clear (self->file);
    self->format = NULL;
    self->group = gst_util_group_id_next ();
    self->is_whole = FALSE;
  }
  return GST_ELEMENT_CLASS (gst_cltts_dec_parent_class)->change_state (element, transition);
}

static void
finalize (GObject *object)
{
  g_object_unref (GST_CLTTS_DEC (object)->file);
  G_OBJECT_CLASS (gst_cltts_dec_parent_class)->finalize (object);
}

static void
gst_cltts_dec_class_init (GstClttsDecClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  element_class->change_state = change_state;
  GST_CLTTS_BOOK_PLAYER_CLASS (klass)->read = read_document;

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  /* As for wavparse. playbin3 gives a "Decoder" only streams whose caps say that they are audio. */
  gst_element_class_set_static_metadata (element_class, "Spoken documents", "Codec/Demuxer/Audio",
      "Plays an EPUB or an SSML file as speech", "The gst-cltts contributors");
}

static void
gst_cltts_dec_init (GstClttsDec *self)
{
  self->file = gst_adapter_new ();
  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  gst_pad_set_query_function (self->sinkpad, sink_query);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);
}
