/* The bounded queue that carries input to the reader: buffers, events and drain queries from the
 * sink pad, and the texts of the "speak" signal.
 *
 * An *epoch* is all the text between two interruptions. The inbox gives each input its epoch, and
 * so decides where an interruption cuts the text. Text that was sent before an interruption, but
 * arrives after it, gets the cancelled epoch and is never spoken. All calls are thread-safe.
 *
 * A *cue* is a buffer with a duration, as a subtitle has. The *marker* shows where old text ends
 * when buffers have no timestamps; see gstclttsmarker.h. */
#pragma once

#include "gst/lib/elements/common/gstclttsconfig.h"
#include "gst/lib/elements/common/gstclttsepoch.h"

/* The serialized event that the application sends after "interrupt-in-band". */
#define GST_CLTTS_RESUME_EVENT "cltts/resume"

/* An input owns its fields. Exactly one of the first four fields is set. */
typedef struct {
  GstBufferList *buffers;
  GstEvent *event;
  gchar *message;      /* the text of "speak" */
  GstPromise *drained; /* answers a DRAIN query; it expires if the input is dropped */

  guint64 id;       /* of a message */
  gboolean is_live; /* the sender must not be kept waiting until the buffers are read */
  /* The element's properties when the input arrived. If NULL, the reader takes the current ones. */
  GstClttsConfig *config;

  /* Set by the inbox. */
  GstClttsEpoch *epoch;
  gint64 arrived_at; /* a monotonic time */
} GstClttsInput;

void gst_cltts_input_free (GstClttsInput *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsInput, gst_cltts_input_free)

typedef struct _GstClttsInbox GstClttsInbox;

/* A new inbox is stopped. */
GstClttsInbox *gst_cltts_inbox_new (void);
void gst_cltts_inbox_free (GstClttsInbox *self);

void gst_cltts_inbox_start (GstClttsInbox *self);
/* Drops all input. Calls that push or pop, also those that are waiting, then fail with @flow.
 * Returns: (transfer full): the old epoch, which is now cancelled */
GstClttsEpoch *gst_cltts_inbox_stop (GstClttsInbox *self, GstFlowReturn flow);

/* Begins a new epoch. All buffers up to the next resume event still belong to the old epoch.
 * Returns: (transfer full): the old epoch, which is now cancelled */
GstClttsEpoch *gst_cltts_inbox_interrupt_in_band (GstClttsInbox *self);
/* Begins a new epoch. Cues that arrive later belong to the new epoch. Other buffers still belong to
 * the old epoch if their timestamp is before @now or, lacking one, if they come before the marker.
 * @now: the running time, or GST_CLOCK_TIME_NONE
 * @token: (transfer none) (nullable): the token of the marker that the caller is about to send.
 *   NULL if the whole of the current stream is old, as when the stream is a file.
 * Returns: (transfer full): the old epoch, which is now cancelled */
GstClttsEpoch *gst_cltts_inbox_interrupt (GstClttsInbox *self, GstClockTime now, GObject *token);
/* Returns: (transfer full): the engines' stream of the current epoch */
ClttsStream *gst_cltts_inbox_dup_stream (GstClttsInbox *self);
/* Returns: how many of the next bytes are known to be old. A longer buffer holds both old and new
 * text, and has to be pushed in two parts. */
guint64 gst_cltts_inbox_count_old_bytes (GstClttsInbox *self);

/* Waits for room, and takes over the fields of @input. For buffers that are not live, it also waits
 * until the reader has read them. A property that the sender sets next then applies only to later
 * text. */
GstFlowReturn gst_cltts_inbox_push (GstClttsInbox *self, const GstClttsInput *input);
/* Takes over the fields of @input without waiting, also while the inbox is stopped.
 * Returns: FALSE if the inbox is full, or the stream has ended */
gboolean gst_cltts_inbox_offer (GstClttsInbox *self, const GstClttsInput *input);

/* Counts the previous input as read, and waits for the next one until the monotonic time @until.
 * @input: (out) (transfer full) (nullable): NULL if the time ran out */
GstFlowReturn gst_cltts_inbox_pop (GstClttsInbox *self, gint64 until, GstClttsInput **input);
