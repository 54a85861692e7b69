/**
 * SECTION:element-clttsfilesrc
 * @title: clttsfilesrc
 *
 * Plays any file that `cltts say` reads as speech, with a duration, chapters and seeking. It
 * handles the URIs that start with `cltts+file:`.
 *
 * ## Example launch lines
 * |[
 * gst-play-1.0 cltts+file:///path/notes.md
 * gst-launch-1.0 clttsfilesrc location=notes.md ! audioconvert ! autoaudiosink
 * ]|
 */
#include "gst/lib/elements/common/gstclttsfields.h"
#include "gst/lib/elements/gstclttselements.h"
#include "gst/lib/media/gstclttsbookplayer.h"
#include "opencl/base/macros.h"
#include "src/error.h"

#define PREFIX "cltts+"

G_DECLARE_FINAL_TYPE (GstClttsFileSrc, gst_cltts_file_src, GST, CLTTS_FILE_SRC, GstClttsBookPlayer)

struct _GstClttsFileSrc {
  GstClttsBookPlayer parent;
  gchar *location; /* nullable; under the object lock */
};

static void uri_handler_init (gpointer iface, gpointer data);

G_DEFINE_TYPE_WITH_CODE (GstClttsFileSrc, gst_cltts_file_src, GST_TYPE_CLTTS_BOOK_PLAYER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_URI_HANDLER, uri_handler_init));
GST_ELEMENT_REGISTER_DEFINE (
    clttsfilesrc, "clttsfilesrc", GST_RANK_PRIMARY, gst_cltts_file_src_get_type ());

/* Returns: (transfer full) (nullable) */
static gchar *
dup_location (gpointer self)
{
  CLTTS_LOCKED (GST_OBJECT_GET_LOCK (self));

  return g_strdup (GST_CLTTS_FILE_SRC (self)->location);
}

static gboolean
read_document (
    GstClttsBookPlayer *player, ClttsInput *input, const ClttsInputParams *params, GError **error)
{
  g_autofree gchar *location = dup_location (player);
  /* So "-" is not standard input. */
  g_autofree gchar *path = location ? g_canonicalize_filename (location, NULL) : NULL;

  if (!path)
    return cltts_fail_setting (
        error, CLTTS_ERROR_NOT_FOUND, "location", "No document is named. Give a file's path.");
  if (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return cltts_fail_setting (error, CLTTS_ERROR_NOT_FOUND, "location",
        "%s is not a regular file. Give a file's path, or speak a pipe with `fdsrc ! cltts`.",
        path);
  return cltts_input_read (input, (const gchar *[]){ path, NULL }, params, error);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_cltts_file_src_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && result != GST_STATE_CHANGE_FAILURE &&
      !gst_cltts_book_player_start (GST_CLTTS_BOOK_PLAYER (element), gst_util_group_id_next ()))
    return GST_STATE_CHANGE_FAILURE;
  return result;
}

static void
gst_cltts_file_src_class_init (GstClttsFileSrcClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  const GstClttsField location = { G_STRUCT_OFFSET (GstClttsFileSrc, location),
    g_param_spec_string ("location", "Location", "The path of the document", NULL,
        G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY) };

  gst_cltts_fields_install (G_OBJECT_CLASS (klass), &location, 1);
  element_class->change_state = change_state;
  GST_CLTTS_BOOK_PLAYER_CLASS (klass)->read = read_document;

  gst_element_class_set_static_metadata (element_class, "Spoken file", "Source/Audio",
      "Plays a book, a web page or another text as speech", "The gst-cltts contributors");
}

static void
gst_cltts_file_src_init (GstClttsFileSrc *self)
{
  GST_OBJECT_FLAG_SET (self, GST_ELEMENT_FLAG_SOURCE);
}

static GstURIType
uri_get_type (GType type)
{
  return GST_URI_SRC;
}

static const gchar *const *
uri_get_protocols (GType type)
{
  static const gchar *const protocols[] = { PREFIX "file", NULL };

  return protocols;
}

static gchar *
uri_get (GstURIHandler *handler)
{
  g_autofree gchar *location = dup_location (handler);
  g_autofree gchar *uri = location ? gst_filename_to_uri (location, NULL) : NULL;

  return uri ? g_strconcat (PREFIX, uri, NULL) : NULL;
}

static gboolean
uri_set (GstURIHandler *handler, const gchar *uri, GError **error)
{
  g_autofree gchar *path = g_filename_from_uri (uri + strlen (PREFIX), NULL, NULL);

  if (path)
    g_object_set (handler, "location", path, NULL);
  else
    g_set_error (error, GST_URI_ERROR, GST_URI_ERROR_BAD_URI,
        "%s names no file. Write " PREFIX "file:// and then an absolute path, with %%23 for a # "
        "and %%25 for a %%.",
        uri);
  return path != NULL;
}

static void
uri_handler_init (gpointer iface, gpointer data)
{
  *(GstURIHandlerInterface *) iface = (GstURIHandlerInterface){
    .parent = ((GstURIHandlerInterface *) iface)->parent,
    .get_type = uri_get_type,
    .get_protocols = uri_get_protocols,
    .get_uri = uri_get,
    .set_uri = uri_set,
  };
}
