/* Which epoch the inbox gives its inputs, and when it makes their senders wait. */
#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/text/gstclttsinbox.h"

#define NONE GST_CLOCK_TIME_NONE

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsInbox, gst_cltts_inbox_free)

static GstClttsInput *
pop (GstClttsInbox *inbox)
{
  GstClttsInput *input;

  g_assert_cmpint (gst_cltts_inbox_pop (inbox, 0, &input), ==, GST_FLOW_OK);
  g_assert_nonnull (input);
  return input;
}

static void
pass_event (GstClttsInbox *inbox, GstEvent *event)
{
  g_assert_cmpint (
      gst_cltts_inbox_push (inbox, &(GstClttsInput){ .event = event }), ==, GST_FLOW_OK);
  gst_cltts_input_free (pop (inbox));
}

static void
resume (GstClttsInbox *inbox)
{
  pass_event (inbox,
      gst_event_new_custom (
          GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty (GST_CLTTS_RESUME_EVENT)));
}

/* Its running times are 100 less than its timestamps. */
static GstClttsInbox *
new_inbox (void)
{
  GstClttsInbox *inbox = gst_cltts_inbox_new ();
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = 100;
  gst_cltts_inbox_start (inbox);
  pass_event (inbox, gst_event_new_segment (&segment));
  return inbox;
}

/* Returns: whether a live buffer with these times is taken for old text */
static gboolean
is_old (GstClttsInbox *inbox, GstClockTime pts, GstClockTime duration)
{
  GstBufferList *list = gst_buffer_list_new ();
  GstBuffer *buffer = gst_buffer_new_memdup ("a", 1);
  g_autoptr (GstClttsInput) input = NULL;

  GST_BUFFER_PTS (buffer) = pts;
  GST_BUFFER_DURATION (buffer) = duration;
  gst_buffer_list_add (list, buffer);
  gst_cltts_inbox_push (inbox, &(GstClttsInput){ .buffers = list, .is_live = TRUE });
  input = pop (inbox);
  return gst_cltts_epoch_is_cancelled (input->epoch);
}

static void
test_cut_by_stamps (void)
{
  g_autoptr (GstClttsInbox) inbox = new_inbox ();
  g_autoptr (GObject) token = g_object_new (G_TYPE_OBJECT, NULL);

  g_assert_false (is_old (inbox, 110, NONE));
  gst_cltts_epoch_unref (gst_cltts_inbox_interrupt (inbox, 50, token));
  g_assert_false (is_old (inbox, 150, NONE));
  g_assert_true (is_old (inbox, 149, NONE));
  g_assert_false (is_old (inbox, 149, 1));
  g_assert_true (is_old (inbox, 0, NONE));
  g_assert_true (is_old (inbox, NONE, NONE));
  /* As when an element drops the marker. */
  g_clear_object (&token);
  g_assert_false (is_old (inbox, NONE, NONE));
}

static void
test_cut_at_next_stream (void)
{
  g_autoptr (GstClttsInbox) inbox = new_inbox ();

  gst_cltts_epoch_unref (gst_cltts_inbox_interrupt (inbox, NONE, NULL));
  g_assert_true (is_old (inbox, NONE, NONE));
  g_assert_false (is_old (inbox, 120, 1));
  pass_event (inbox, gst_event_new_stream_start ("next"));
  g_assert_false (is_old (inbox, NONE, NONE));
}

static void
test_cut_in_band (void)
{
  g_autoptr (GstClttsInbox) inbox = new_inbox ();

  for (guint i = 0; i < 2; i++)
    gst_cltts_epoch_unref (gst_cltts_inbox_interrupt_in_band (inbox));
  g_assert_true (is_old (inbox, 900, 1));
  resume (inbox);
  g_assert_true (is_old (inbox, NONE, NONE));
  resume (inbox);
  g_assert_false (is_old (inbox, 101, NONE));

  /* The event may overtake its call, and a flush may take it away. */
  resume (inbox);
  gst_cltts_epoch_unref (gst_cltts_inbox_interrupt_in_band (inbox));
  g_assert_false (is_old (inbox, NONE, NONE));
  gst_cltts_epoch_unref (gst_cltts_inbox_interrupt_in_band (inbox));
  gst_cltts_epoch_unref (gst_cltts_inbox_stop (inbox, GST_FLOW_FLUSHING));
  gst_cltts_inbox_start (inbox);
  g_assert_false (is_old (inbox, NONE, NONE));
}

static void
test_limits_and_stop (void)
{
  g_autoptr (GstClttsInbox) inbox = new_inbox ();
  g_autoptr (GstPromise) drained = gst_promise_new ();

  gst_cltts_inbox_push (inbox, &(GstClttsInput){ .drained = gst_promise_ref (drained) });
  g_assert_true (
      gst_cltts_inbox_offer (inbox, &(GstClttsInput){ .message = g_strnfill (1 << 20, 'a') }));
  g_assert_false (gst_cltts_inbox_offer (inbox, &(GstClttsInput){ .message = g_strdup ("a") }));

  gst_cltts_epoch_unref (gst_cltts_inbox_stop (inbox, GST_FLOW_ERROR));
  g_assert_cmpint (gst_promise_wait (drained), ==, GST_PROMISE_RESULT_EXPIRED);
  g_assert_cmpint (gst_cltts_inbox_push (inbox, &(GstClttsInput){ .event = gst_event_new_eos () }),
      ==, GST_FLOW_ERROR);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gst_init (&argc, &argv);
  gst_cltts_log_init ();
  g_test_add_func ("/inbox/cut-by-stamps", test_cut_by_stamps);
  g_test_add_func ("/inbox/cut-at-next-stream", test_cut_at_next_stream);
  g_test_add_func ("/inbox/cut-in-band", test_cut_in_band);
  g_test_add_func ("/inbox/limits-and-stop", test_limits_and_stop);
  return g_test_run ();
}
