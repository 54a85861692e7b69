/* cltts in a GstHarness: timing, events, flushing and latency. */
#include <gst/check/gstharness.h>
#include <string.h>

#define RATE G_GUINT64_CONSTANT (22050)
#define TEXT_CAPS "text/x-raw,format=utf8"
#define NONE GST_CLOCK_TIME_NONE
#define MS GST_MSECOND
#define PATIENCE (60 * GST_SECOND)

static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

typedef struct {
  GstHarness *harness;
  GstBus *bus;
  GArray *samples; /* all that was pulled */
  guint64 first_sound;
} Rig;

static void
rig_clear (Rig *rig)
{
  gst_harness_teardown (rig->harness);
  gst_bus_set_flushing (rig->bus, TRUE);
  gst_object_unref (rig->bus);
  g_array_unref (rig->samples);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

/* The harness is live unless told otherwise, which it must be before it plays. */
static Rig
rig_new (gboolean live, const gchar *properties)
{
  g_autofree gchar *description = g_strdup_printf ("cltts keep-alive=0 model=\"%s\" %s",
      g_test_get_filename (G_TEST_DIST, "data/store/tiny-medium/tiny-medium.onnx", NULL),
      properties);
  g_autoptr (GstElement) element = gst_object_ref_sink (gst_parse_launch (description, NULL));
  Rig rig = { gst_harness_new_empty (), gst_bus_new (), g_array_new (FALSE, FALSE, sizeof (gfloat)),
    G_MAXUINT64 };

  gst_element_set_bus (element, rig.bus);
  gst_harness_set_live (rig.harness, live);
  gst_harness_set_upstream_latency (rig.harness, live ? 100 * MS : 0);
  gst_harness_add_element_full (rig.harness, element, &src_template, "sink", &sink_template, "src");
  gst_harness_play (rig.harness);
  gst_harness_set_src_caps_str (rig.harness, TEXT_CAPS);
  return rig;
}

static GstBuffer *
new_text (const gchar *text, GstClockTime start, GstClockTime duration)
{
  GstBuffer *buffer = gst_buffer_new_memdup (text, strlen (text));

  GST_BUFFER_PTS (buffer) = start;
  GST_BUFFER_DURATION (buffer) = duration;
  return buffer;
}

static void
push (Rig *rig, const gchar *text, GstClockTime start, GstClockTime duration)
{
  g_assert_cmpint (
      gst_harness_push (rig->harness, new_text (text, start, duration)), ==, GST_FLOW_OK);
}

static void
push_custom (Rig *rig, const gchar *structure)
{
  gst_harness_push_event (rig->harness,
      gst_event_new_custom (
          GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_from_string (structure)));
}

/* Checks that @buffer (transfer full) follows the last one, to the sample. */
static void
collect (Rig *rig, GstBuffer *buffer)
{
  guint first = rig->samples->len, count = gst_buffer_get_size (buffer) / sizeof (gfloat);

  g_assert_cmpuint (
      GST_BUFFER_PTS (buffer), ==, gst_util_uint64_scale_round (first, GST_SECOND, RATE));
  g_array_set_size (rig->samples, first + count);
  gst_buffer_extract (
      buffer, 0, &g_array_index (rig->samples, gfloat, first), count * sizeof (gfloat));
  if (!GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP))
    rig->first_sound = MIN (rig->first_sound, first);
  for (guint i = 0; GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && i < count; i++)
    g_assert_cmpfloat (g_array_index (rig->samples, gfloat, first + i), ==, 0);
  gst_buffer_unref (buffer);
}

static void
pull_until (Rig *rig, GstClockTime time)
{
  while (rig->samples->len < gst_util_uint64_scale_round (time, RATE, GST_SECOND))
    collect (rig, gst_harness_pull (rig->harness));
}

static void
finish (Rig *rig)
{
  GstBuffer *buffer;

  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  while (gst_harness_pull_until_eos (rig->harness, &buffer) && buffer)
    collect (rig, buffer);
  /* The harness tells of the EOS before it has queued the event. */
  GST_PAD_STREAM_LOCK (rig->harness->sinkpad);
  GST_PAD_STREAM_UNLOCK (rig->harness->sinkpad);
}

/* Returns: (transfer full): the next element message called @name */
static GstStructure *
pop (Rig *rig, const gchar *name)
{
  for (;;) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (rig->bus, PATIENCE, GST_MESSAGE_ELEMENT | GST_MESSAGE_ERROR);

    g_assert_cmpint (GST_MESSAGE_TYPE (message), ==, GST_MESSAGE_ELEMENT);
    if (gst_message_has_name (message, name))
      return gst_structure_copy (gst_message_get_structure (message));
  }
}

static guint64
field (const GstStructure *structure, const gchar *name)
{
  guint64 value;

  g_assert_true (gst_structure_get_uint64 (structure, name, &value));
  return value;
}

static void
assert_warning (Rig *rig, const gchar *words)
{
  g_autoptr (GstMessage) warning = gst_bus_pop_filtered (rig->bus, GST_MESSAGE_WARNING);
  g_autoptr (GError) error = NULL;

  gst_message_parse_warning (warning, &error, NULL);
  g_assert_nonnull (strstr (error->message, words));
}

/* Returns: (transfer full): the names of the events so far */
static gchar *
list_events (Rig *rig)
{
  GString *names = g_string_new (NULL);
  GstEvent *event;

  while ((event = gst_harness_try_pull_event (rig->harness))) {
    g_string_append_printf (names, "%s ", GST_EVENT_TYPE_NAME (event));
    gst_event_unref (event);
  }
  return g_string_free (names, FALSE);
}

static void
test_cue_in_running_time (void)
{
  g_auto (Rig) rig = rig_new (FALSE, "");
  g_autoptr (GstStructure) spoken = NULL;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = 60 * GST_SECOND;
  segment.base = GST_SECOND;
  gst_harness_push_event (rig.harness, gst_event_new_segment (&segment));
  push (&rig, "Before the segment.", GST_SECOND, GST_SECOND);
  push (&rig, "One.", 60 * GST_SECOND + 1234 * MS, 5 * GST_SECOND);
  finish (&rig);

  spoken = pop (&rig, "cltts-utterance");
  g_assert_cmpstr (gst_structure_get_string (spoken, "content"), ==, "One.");
  g_assert_cmpuint (field (spoken, "input-duration"), ==, 5 * GST_SECOND);
  g_assert_cmpuint (rig.first_sound, ==, 49260);
  g_assert_cmpuint (rig.samples->len, ==, 49260 + 5 * RATE);
}

static void
test_cues_out_of_order (void)
{
  g_auto (Rig) rig = rig_new (FALSE, "");

  push (&rig, "One.", 5 * GST_SECOND, 2 * GST_SECOND);
  push (&rig, "Two.", GST_SECOND, 2 * GST_SECOND);
  finish (&rig);
  assert_warning (&rig, "\"Two.\" starts");
}

/* None of these pulls may need a later cue, or EOS. */
static void
test_gap_advances_silence (void)
{
  g_auto (Rig) rig = rig_new (FALSE, "");
  g_autoptr (GstStructure) spoken = NULL;

  gst_harness_push_event (rig.harness, gst_event_new_gap (0, 2 * GST_SECOND));
  pull_until (&rig, 2 * GST_SECOND);
  g_assert_cmpuint (rig.first_sound, ==, G_MAXUINT64);

  push (&rig, "This is far too long for its cue.", 2 * GST_SECOND, 100 * MS);
  spoken = pop (&rig, "cltts-utterance");
  g_assert_cmpfloat (
      g_value_get_double (gst_structure_get_value (spoken, "compression-factor")), ==, 1.5);
  push (&rig, "Short.", 20 * GST_SECOND, 10 * GST_SECOND);
  pull_until (&rig, 30 * GST_SECOND);
  g_assert_cmpuint (rig.first_sound, ==, 2 * RATE);
}

static void
test_transcriber (void)
{
  static const gchar *const words[] = { "Good", "day", ",", "all" };
  g_auto (Rig) rig = rig_new (FALSE, "");
  GstBufferList *list = gst_buffer_list_new ();
  g_autoptr (GstCaps) reference = gst_caps_new_empty_simple ("timestamp/x-test");
  g_autoptr (GstStructure) spoken = NULL;
  g_autoptr (GstBuffer) first = NULL;
  g_autofree gchar *events = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    gst_buffer_list_add (list, new_text (words[i], i * GST_SECOND, GST_SECOND));
  gst_buffer_add_reference_timestamp_meta (gst_buffer_list_get_writable (list, 1), reference, 7, 0);
  push_custom (&rig, "rstranscribe/speaker-change, speaker=(string)NULL");
  g_assert_cmpint (gst_pad_push_list (rig.harness->srcpad, list), ==, GST_FLOW_OK);
  push_custom (&rig, "rstranscribe/final-transcript");

  first = gst_harness_pull (rig.harness);
  g_assert_cmpuint (gst_buffer_get_reference_timestamp_meta (first, reference)->timestamp, ==, 7);
  collect (&rig, gst_buffer_ref (first));
  finish (&rig);
  spoken = pop (&rig, "cltts-utterance");
  g_assert_cmpstr (gst_structure_get_string (spoken, "content"), ==, "Good day, all");
  g_assert_cmpuint (field (spoken, "input-duration"), ==, 4 * GST_SECOND);
  events = list_events (&rig);
  g_assert_cmpstr (
      events, ==, "stream-start caps segment custom-downstream custom-downstream eos ");
}

static void
test_end_of_turn (void)
{
  g_auto (Rig) rig = rig_new (FALSE, "");
  g_autoptr (GstStructure) spoken = NULL;

  push (&rig, "No st", 0, NONE);
  push (&rig, "op here", NONE, NONE);
  push_custom (&rig, "cltts/end-of-turn");
  spoken = pop (&rig, "cltts-utterance");
  g_assert_cmpstr (gst_structure_get_string (spoken, "content"), ==, "No stop here");
  g_assert_cmpuint (field (spoken, "input-duration"), ==, NONE);
}

static void
test_flush (void)
{
  g_auto (Rig) clean = rig_new (FALSE, "");
  g_auto (Rig) rig = rig_new (FALSE, "");
  g_autofree gchar *events = NULL;
  GstSegment segment;
  GstBuffer *stale;

  push (&rig, "An old cue.", GST_SECOND, 9 * GST_SECOND);
  push (&rig, "Old text that waits", NONE, NONE);
  pull_until (&rig, 1100 * MS);
  gst_harness_push_event (rig.harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig.harness, gst_event_new_flush_stop (TRUE));
  while ((stale = gst_harness_try_pull (rig.harness)))
    gst_buffer_unref (stale);
  g_array_set_size (rig.samples, 0);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig.harness, gst_event_new_segment (&segment));
  push (&rig, "New.", 500 * MS, GST_SECOND);
  push (&clean, "New.", 500 * MS, GST_SECOND);
  finish (&rig);
  finish (&clean);
  g_assert_cmpmem (rig.samples->data, rig.samples->len * sizeof (gfloat), clean.samples->data,
      clean.samples->len * sizeof (gfloat));
  events = list_events (&rig);
  g_assert_cmpstr (events, ==, "stream-start caps segment flush-start flush-stop segment eos ");
}

/* Moves the clock to @time, and collects what that lets out. */
static void
run_until (Rig *rig, GstClockTime time)
{
  g_autoptr (GstTestClock) clock = gst_harness_get_testclock (rig->harness);
  GstBuffer *buffer;

  for (;;) {
    gst_test_clock_wait_for_next_pending_id (clock, NULL);
    if (gst_test_clock_get_next_entry_time (clock) > time)
      break;
    gst_test_clock_crank (clock);
  }
  gst_test_clock_set_time (clock, time);
  while ((buffer = gst_harness_try_pull (rig->harness)))
    collect (rig, buffer);
}

/* The clock stands still meanwhile, so the speech is never late. */
static void
wait_for_speech (Rig *rig, guint64 steps_before)
{
  for (guint64 steps = 0, last = G_MAXUINT64; steps == steps_before || steps != last;) {
    g_autoptr (GstStructure) stats = NULL;

    g_usleep (G_USEC_PER_SEC / 2);
    g_object_get (rig->harness->element, "stats", &stats, NULL);
    last = steps;
    steps = field (stats, "steps");
  }
}

static guint64
count_steps (Rig *rig)
{
  g_autoptr (GstStructure) stats = NULL;

  g_object_get (rig->harness->element, "stats", &stats, NULL);
  return field (stats, "steps");
}

static void
test_live_pace (void)
{
  g_auto (Rig) rig = rig_new (TRUE, "latency=300");
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime min, max;
  gboolean live;

  g_assert_true (gst_pad_peer_query (rig.harness->sinkpad, query));
  gst_query_parse_latency (query, &live, &min, &max);
  g_assert_true (live && min == 400 * MS && max == NONE);

  run_until (&rig, 359 * MS);
  g_assert_cmpuint (rig.samples->len, ==, 0);
  run_until (&rig, 1360 * MS);
  g_assert_cmpuint (rig.samples->len, <=, RATE);
  g_assert_cmpuint (rig.samples->len, >=, RATE * 98 / 100);
  g_assert_cmpuint (rig.first_sound, ==, G_MAXUINT64);
}

static void
test_live_cues (void)
{
  g_auto (Rig) rig = rig_new (TRUE, "");
  guint64 steps = count_steps (&rig), position;

  run_until (&rig, GST_SECOND);
  push (&rig, "In time.", 1234 * MS, 2 * GST_SECOND);
  wait_for_speech (&rig, steps);
  run_until (&rig, 6 * GST_SECOND);
  g_assert_cmpuint (rig.first_sound, ==, 27210);
  g_assert_null (gst_bus_pop_filtered (rig.bus, GST_MESSAGE_WARNING));

  position = rig.samples->len;
  rig.first_sound = G_MAXUINT64;
  steps = count_steps (&rig);
  push (&rig, "Too late.", 4 * GST_SECOND, 9 * GST_SECOND);
  wait_for_speech (&rig, steps);
  run_until (&rig, 9 * GST_SECOND);
  g_assert_cmpuint (rig.first_sound - position, <=, RATE / 100);
  assert_warning (&rig, "\"latency\"");
}

static void
test_live_interrupt (void)
{
  static const gchar text[] =
      "This sentence is a good deal longer than what is heard of it. So is this.";
  g_auto (Rig) rig = rig_new (TRUE, "speed=0.5");
  g_autoptr (GstStructure) started = NULL;
  g_autoptr (GstStructure) heard = NULL;
  g_autofree gchar *events = NULL;
  const GstStructure *word;
  guint64 steps = count_steps (&rig), id, position;

  g_signal_emit_by_name (rig.harness->element, "speak", text, &id);
  wait_for_speech (&rig, steps);
  run_until (&rig, 300 * MS);
  started = pop (&rig, "cltts-started");
  word = gst_value_get_structure (
      gst_value_array_get_value (gst_structure_get_value (started, "words"), 4));
  run_until (&rig, field (word, "end") + 260 * MS);

  g_signal_emit_by_name (rig.harness->element, "interrupt", &heard);
  g_assert_cmpuint (field (heard, "id"), ==, id);
  g_assert_cmpuint (field (heard, "offset"), ==, strlen ("This sentence is a good"));
  position = rig.samples->len;
  run_until (&rig, 20 * GST_SECOND);
  g_assert_cmpfloat (g_array_index (rig.samples, gfloat, position), !=, 0);
  for (guint i = position + RATE / 200 - 1; i < rig.samples->len; i++)
    g_assert_cmpfloat (g_array_index (rig.samples, gfloat, i), ==, 0);
  events = list_events (&rig);
  g_assert_null (strstr (events, "flush"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gst_init (&argc, &argv);
  g_test_add_func ("/harness/cue-in-running-time", test_cue_in_running_time);
  g_test_add_func ("/harness/cues-out-of-order", test_cues_out_of_order);
  g_test_add_func ("/harness/gap-advances-silence", test_gap_advances_silence);
  g_test_add_func ("/harness/transcriber", test_transcriber);
  g_test_add_func ("/harness/end-of-turn", test_end_of_turn);
  g_test_add_func ("/harness/flush", test_flush);
  g_test_add_func ("/harness/live-pace", test_live_pace);
  g_test_add_func ("/harness/live-cues", test_live_cues);
  g_test_add_func ("/harness/live-interrupt", test_live_interrupt);
  return g_test_run ();
}
