/* The context "gst.cltts.context", by which an application pins elements to a
 * `device`, or keeps their engines apart by `group`. */
#pragma once

#include <gst/gst.h>

#define GST_CLTTS_CONTEXT "gst.cltts.context"

/* Unless @element has the context, asks downstream for it, then upstream, then the application. */
void gst_cltts_context_request (GstElement *element, GstPad *srcpad, GstPad *sinkpad);
/* Returns: whether @query asked for the context, and @element had it */
gboolean gst_cltts_context_answer (GstElement *element, GstQuery *query);

/* Returns: (transfer full) (nullable): a field of the context, else @fallback */
gchar *gst_cltts_context_get (GstElement *element, const gchar *field, const gchar *fallback);
