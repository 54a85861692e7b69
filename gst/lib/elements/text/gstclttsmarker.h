/* Tells the text that was sent before an interruption from the text that is sent after it, when
 * the buffers have no timestamps.
 *
 * At the moment of the interruption, old text may still wait upstream, in an appsrc or a queue. So
 * the element puts a marker, a serialized event, into the stream at its source. Every buffer that
 * reaches the element before the marker is old, however long the buffer takes to get there:
 *
 *   appsrc [ "New." MARKER "old" ] ─> queue [ "older" ] ─> cltts
 *
 * The marker carries a token, a plain GObject, and the element only keeps a weak reference to the
 * token. If some element drops the marker, the token goes away too, and the wait ends. */
#pragma once

#include <gst/gst.h>

/* Sends a marker with @token to @sinkpad, from as far upstream as the stream has a single path.
 * Thread-safe, and never blocks. */
void gst_cltts_marker_send (GstPad *sinkpad, GObject *token);

/* @n_old_bytes: (out) (optional): how many bytes after the marker are old too. Those bytes were
 *   waiting in the pipe or the socket that the source reads.
 * Returns: (transfer none) (nullable): the token, or NULL if @event is no marker */
GObject *gst_cltts_marker_parse (GstEvent *event, guint *n_old_bytes);
