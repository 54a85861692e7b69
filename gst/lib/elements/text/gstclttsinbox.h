/* The bounded queue from upstream and from `speak` to the reader. It gives each input its epoch,
 * and so decides where an interruption cuts the text. All calls are thread-safe. */
#pragma once

#include "gst/lib/elements/common/gstclttsconfig.h"
#include "gst/lib/elements/common/gstclttsepoch.h"

/* The serialized event that ends an interruption in band. */
#define GST_CLTTS_RESUME_EVENT "cltts/resume"

/* An input owns its fields. One of the first four is set. */
typedef struct {
  GstBufferList *buffers;
  GstEvent *event;
  gchar *message;
  GstPromise *drained; /* of a DRAIN query; it expires if the input is dropped */

  guint64 id;       /* of a message */
  gboolean is_live; /* its sender must not wait until it was read */
  /* The properties at its arrival, for what does not wait. If NULL, the current ones count. */
  GstClttsConfig *config;

  /* The inbox sets these. */
  GstClttsEpoch *epoch;
  gint64 arrived_at;
} GstClttsInput;

void gst_cltts_input_free (GstClttsInput *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsInput, gst_cltts_input_free)

typedef struct _GstClttsInbox GstClttsInbox;

/* It starts out stopped. */
GstClttsInbox *gst_cltts_inbox_new (void);
void gst_cltts_inbox_free (GstClttsInbox *self);

void gst_cltts_inbox_start (GstClttsInbox *self);
/* Drops all input and wakes both sides, whose calls then fail with @flow.
 * Returns: (transfer full): the epoch, which is now cancelled */
GstClttsEpoch *gst_cltts_inbox_stop (GstClttsInbox *self, GstFlowReturn flow);

/* Each of these two begins a new epoch. Text that upstream still holds belongs to the old one.
 * Returns: (transfer full): the old epoch, which is now cancelled */

/* That text is all buffers up to the next resume event. */
GstClttsEpoch *gst_cltts_inbox_interrupt_in_band (GstClttsInbox *self);
/* That text is the untimed buffers that are stamped before the running time @now, which may be
 * GST_CLOCK_TIME_NONE. Buffers with no stamp are old until gst_cltts_inbox_guess_end() returns. */
GstClttsEpoch *gst_cltts_inbox_interrupt (GstClttsInbox *self, GstClockTime now);
/* Must follow that call. Unless upstream stamps its buffers, it waits for a moment with none. */
void gst_cltts_inbox_guess_end (GstClttsInbox *self);

/* Waits for room, and takes the fields of @input. For buffers that are not live it then waits
 * until they were read, so that a property which is set next applies to the text after them. */
GstFlowReturn gst_cltts_inbox_push (GstClttsInbox *self, const GstClttsInput *input);
/* The same without waiting, also while stopped. Fails when full, and after EOS. */
gboolean gst_cltts_inbox_offer (GstClttsInbox *self, const GstClttsInput *input);

/* Counts the last input as read, and waits for the next until the monotonic time @until.
 * @input: (out) (transfer full) (nullable) */
GstFlowReturn gst_cltts_inbox_pop (GstClttsInbox *self, gint64 until, GstClttsInput **input);
