/**
 * SECTION:element-clttssrc
 * @title: clttssrc
 *
 * A source of speech: cltts, with its text from a property, a `cltts:` URI or
 * the `speak` signal. A live one plays silence between its messages.
 *
 * ## Example launch lines
 * |[
 * gst-launch-1.0 clttssrc text="Hello." ! autoaudiosink
 * gst-launch-1.0 playbin uri=cltts:Hello
 * ]|
 */
#include <gst/app/app.h>

#include "gst/lib/elements/common/gstclttsfields.h"
#include "gst/lib/elements/gstcltts.h"
#include "gst/lib/elements/gstclttselements.h"
#include "opencl/base/macros.h"

#define SCHEME "cltts"
#define FIELD(name) G_STRUCT_OFFSET (GstClttsSrc, name)
#define PROP_SHARED sizeof (GstClttsSrc)

G_DECLARE_FINAL_TYPE (GstClttsSrc, gst_cltts_src, GST, CLTTS_SRC, GstBin)

struct _GstClttsSrc {
  GstBin parent;

  GstElement *source; /* no text passes it, but it makes the bin live and ends the stream */
  GstElement *tts;

  /* Under the object lock. */
  gchar *text;
  gboolean is_live;
};

static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLTTS_CAPS));

static void uri_handler_init (gpointer iface, gpointer data);

G_DEFINE_TYPE_WITH_CODE (GstClttsSrc, gst_cltts_src, GST_TYPE_BIN,
    G_IMPLEMENT_INTERFACE (GST_TYPE_URI_HANDLER, uri_handler_init));
GST_ELEMENT_REGISTER_DEFINE (clttssrc, "clttssrc", GST_RANK_PRIMARY, gst_cltts_src_get_type ());

static guint64
speak (GstClttsSrc *self, const gchar *text)
{
  guint64 id = 0;

  g_signal_emit_by_name (self->tts, "speak", text, &id);
  return id;
}

/* Also for "interrupt-in-band": no buffer comes from upstream, so there is no event to wait for. */
static GstStructure *
interrupt (GstClttsSrc *self)
{
  GstStructure *heard = NULL;

  g_signal_emit_by_name (self->tts, "interrupt", &heard);
  return heard;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstClttsSrc *self = GST_CLTTS_SRC (element);
  g_autofree gchar *text = NULL;
  GstStateChangeReturn result;
  gboolean is_live = FALSE;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    g_object_get (self, "text", &text, "is-live", &is_live, NULL);
    g_object_set (self->source, "is-live", is_live, NULL);
    if (text)
      speak (self, text);
  }
  result = GST_ELEMENT_CLASS (gst_cltts_src_parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && !is_live &&
      result != GST_STATE_CHANGE_FAILURE)
    gst_app_src_end_of_stream (GST_APP_SRC (self->source));
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id >= PROP_SHARED)
    g_object_set_property (G_OBJECT (GST_CLTTS_SRC (object)->tts), pspec->name, value);
  else
    gst_cltts_fields_set_property (object, id, value, pspec);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id >= PROP_SHARED)
    g_object_get_property (G_OBJECT (GST_CLTTS_SRC (object)->tts), pspec->name, value);
  else
    gst_cltts_fields_get_property (object, id, value, pspec);
}

static void
gst_cltts_src_class_init (GstClttsSrcClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  const GstClttsField fields[] = {
    { FIELD (text), g_param_spec_string ("text", "Text", "What to say first", NULL, flags) },
    { FIELD (is_live),
        g_param_spec_boolean ("is-live", "Is live",
            "Whether to go on after the text, with silence between the messages from \"speak\"",
            FALSE, flags) },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_cltts_fields_install (object_class, fields, G_N_ELEMENTS (fields));
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  element_class->change_state = change_state;
  GST_BIN_CLASS (klass)->handle_message = gst_cltts_handle_bin_message;

  gst_cltts_install_interface (object_class, PROP_SHARED,
      &(GstClttsSignalHandlers){ .speak = G_CALLBACK (speak),
          .interrupt = G_CALLBACK (interrupt),
          .interrupt_in_band = G_CALLBACK (interrupt) });

  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "OpenCL text-to-speech source",
      "Source/Audio", "Speaks messages with a neural model on an OpenCL device",
      "The gst-cltts contributors");
}

static void
gst_cltts_src_init (GstClttsSrc *self)
{
  g_autoptr (GstPad) pad = NULL;

  self->source = g_object_new (GST_TYPE_APP_SRC, "name", "trigger", NULL);
  self->tts = g_object_new (GST_TYPE_CLTTS, "name", "tts", NULL);
  gst_bin_add_many (GST_BIN (self), self->source, self->tts, NULL);
  gst_element_link (self->source, self->tts);

  pad = gst_element_get_static_pad (self->tts, "src");
  gst_element_add_pad (GST_ELEMENT (self),
      gst_ghost_pad_new_from_template (
          "src", pad, gst_element_get_pad_template (GST_ELEMENT (self), "src")));
}

static GstURIType
uri_get_type (GType type)
{
  return GST_URI_SRC;
}

static const gchar *const *
uri_get_protocols (GType type)
{
  static const gchar *const protocols[] = { SCHEME, NULL };

  return protocols;
}

static gchar *
uri_get (GstURIHandler *handler)
{
  GstClttsSrc *self = GST_CLTTS_SRC (handler);
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));
  g_autofree gchar *escaped = g_uri_escape_string (self->text ? self->text : "", NULL, FALSE);

  return g_strconcat (SCHEME ":", escaped, NULL);
}

static gboolean
uri_set (GstURIHandler *handler, const gchar *uri, GError **error)
{
  const gchar *rest = uri + strlen (SCHEME ":");
  g_autofree gchar *text = NULL;

  rest += g_str_has_prefix (rest, "//") ? 2 : 0;
  /* As typed, "100% sure" is no valid escape. */
  text = g_uri_unescape_string (rest, NULL);
  g_object_set (handler, "text", text ? text : rest, NULL);
  return TRUE;
}

static void
uri_handler_init (gpointer iface, gpointer data)
{
  GstURIHandlerInterface *handler = iface;

  handler->get_type = uri_get_type;
  handler->get_protocols = uri_get_protocols;
  handler->get_uri = uri_get;
  handler->set_uri = uri_set;
}
