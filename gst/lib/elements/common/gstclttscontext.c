#include "gst/lib/elements/common/gstclttscontext.h"

void
gst_cltts_context_request (GstElement *element, GstPad *srcpad, GstPad *sinkpad)
{
  g_autoptr (GstContext) own = gst_element_get_context (element, GST_CLTTS_CONTEXT);
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CLTTS_CONTEXT);
  GstContext *found = NULL;

  if (own)
    return;
  if (gst_pad_peer_query (srcpad, query) || gst_pad_peer_query (sinkpad, query))
    gst_query_parse_context (query, &found);
  if (found)
    gst_element_set_context (element, found);
  else
    gst_element_post_message (
        element, gst_message_new_need_context (GST_OBJECT (element), GST_CLTTS_CONTEXT));
}

gboolean
gst_cltts_context_answer (GstElement *element, GstQuery *query)
{
  g_autoptr (GstContext) own = NULL;
  const gchar *type;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT && gst_query_parse_context_type (query, &type) &&
      g_str_equal (type, GST_CLTTS_CONTEXT))
    own = gst_element_get_context (element, GST_CLTTS_CONTEXT);
  if (own)
    gst_query_set_context (query, own);
  return own != NULL;
}

gchar *
gst_cltts_context_get (GstElement *element, const gchar *field, const gchar *fallback)
{
  g_autoptr (GstContext) context =
      element ? gst_element_get_context (element, GST_CLTTS_CONTEXT) : NULL;
  const GValue *value =
      context ? gst_structure_get_value (gst_context_get_structure (context), field) : NULL;

  /* A parsed structure makes a number of "device=1". */
  if (value && !G_VALUE_HOLDS_STRING (value))
    return gst_value_serialize (value);
  return g_strdup (value && g_value_get_string (value) ? g_value_get_string (value) : fallback);
}
