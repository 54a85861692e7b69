#include "gst/lib/elements/text/gstclttstags.h"

#include "src/text/core/language-code.h"

/* A pipeline may have a loop. */
#define MAX_PADS 256

static void
queue_pad (const GValue *pad, gpointer queue)
{
  g_queue_push_tail (queue, g_value_dup_object (pad));
}

/* Follows the links from @element's source pad, also through tees and into and out of bins. */
static gboolean
feeds_wavenc (GstElement *element)
{
  g_autoqueue (GstPad) sources = g_queue_new ();

  g_queue_push_tail (sources, gst_element_get_static_pad (element, "src"));
  for (guint i = 0; i < MAX_PADS && sources->length > 0; i++) {
    g_autoptr (GstPad) source = g_queue_pop_head (sources);
    g_autoptr (GstPad) sink = source ? gst_pad_get_peer (source) : NULL;
    g_autoptr (GstObject) parent = sink ? gst_pad_get_parent (sink) : NULL;
    g_autoptr (GstIterator) links = parent ? gst_pad_iterate_internal_links (sink) : NULL;

    if (parent && g_str_equal (G_OBJECT_TYPE_NAME (parent), "GstWavEnc"))
      return TRUE;
    if (links)
      gst_iterator_foreach (links, queue_pad, sources);
  }
  return FALSE;
}

void
gst_cltts_tags_add_language (
    GstTagList *tags, GstElement *element, const gchar *language, GstTagMergeMode mode)
{
  const ClttsLanguageBase base = cltts_language_code_get_base (language);

  if (*base.name && !feeds_wavenc (element))
    gst_tag_list_add (tags, mode, GST_TAG_LANGUAGE_CODE, base.name, NULL);
}
