/* The bounded queue from upstream and from `speak` to an element's reader. All
 * calls are thread-safe. */
#pragma once

#include "gst/plugin/gstclttsconfig.h"
#include "gst/plugin/gstclttsturn.h"

/* Buffers, an event or a message. */
typedef struct {
  GstBufferList *buffers;
  GstEvent *event;
  gchar *message;
  guint64 id;             /* of the message */
  GstClttsConfig *config; /* as it was on arrival; NULL if the sender waits */
  /* The inbox sets these. */
  GstClttsTurn *turn;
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
 * Returns: (transfer full): the turn, which is now cancelled */
GstClttsTurn *gst_cltts_inbox_stop (GstClttsInbox *self, GstFlowReturn flow);

/* Begins a new turn. Untimed buffers still go to the old one, until the next call.
 * Returns: (transfer full): the old turn, which is now cancelled */
GstClttsTurn *gst_cltts_inbox_interrupt (GstClttsInbox *self);
/* Waits some milliseconds, until upstream has sent what it still held. */
void gst_cltts_inbox_resume (GstClttsInbox *self);

/* Waits for room, and takes the fields of @input. For buffers with no config it
 * then waits until they were read. */
GstFlowReturn gst_cltts_inbox_push (GstClttsInbox *self, const GstClttsInput *input);
/* The same without waiting, also while stopped. Fails when full, and after EOS. */
gboolean gst_cltts_inbox_offer (GstClttsInbox *self, const GstClttsInput *input);

/* Counts the last input as read, and waits for the next until the monotonic time @until.
 * @input: (out) (transfer full) (nullable) */
GstFlowReturn gst_cltts_inbox_pop (GstClttsInbox *self, gint64 until, GstClttsInput **input);
/* Whether all input was read. */
gboolean gst_cltts_inbox_is_idle (GstClttsInbox *self);
