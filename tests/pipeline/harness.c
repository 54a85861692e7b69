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

/* What the log has told of the reader's and the engine's work. */
static struct {
  GMutex lock;
  GCond changed;
  guint n_read, n_queued, n_made;
} progress;

static void
follow_log (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message, gpointer unused)
{
  const gchar *text = gst_debug_message_get (message);

  g_mutex_lock (&progress.lock);
  progress.n_read += g_str_equal (text, "a piece of text is read");
  progress.n_queued += g_str_has_prefix (text, "queued id");
  progress.n_made += strstr (text, "has left slot") != NULL;
  g_cond_broadcast (&progress.changed);
  g_mutex_unlock (&progress.lock);
}

static void
reset_progress (void)
{
  g_mutex_lock (&progress.lock);
  progress.n_read = progress.n_queued = progress.n_made = 0;
  g_mutex_unlock (&progress.lock);
}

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

  reset_progress ();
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
      events, ==, "stream-start caps segment custom-downstream tag custom-downstream eos ");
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
  g_assert_cmpstr (gst_structure_get_string (spoken, "content"), ==, "No stop here.");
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
  g_assert_cmpstr (
      events, ==, "stream-start caps segment tag flush-start flush-stop segment tag eos ");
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

/* Waits until @n_texts were read since the rig was made, and all their speech is made. The clock
 * stands still meanwhile, so that speech is never late. */
static void
wait_for_speech (guint n_texts)
{
  g_mutex_lock (&progress.lock);
  while (progress.n_read < n_texts || progress.n_made < progress.n_queued)
    g_cond_wait (&progress.changed, &progress.lock);
  g_mutex_unlock (&progress.lock);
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
  guint64 position;

  run_until (&rig, GST_SECOND);
  push (&rig, "In time.", 1234 * MS, 2 * GST_SECOND);
  wait_for_speech (1);
  run_until (&rig, 6 * GST_SECOND);
  g_assert_cmpuint (rig.first_sound, ==, 27210);
  g_assert_null (gst_bus_pop_filtered (rig.bus, GST_MESSAGE_WARNING));

  position = rig.samples->len;
  rig.first_sound = G_MAXUINT64;
  push (&rig, "Too late.", 4 * GST_SECOND, 9 * GST_SECOND);
  wait_for_speech (2);
  run_until (&rig, 9 * GST_SECOND);
  g_assert_cmpuint (rig.first_sound - position, <=, RATE / 100);
  assert_warning (&rig, "\"latency\"");

  g_object_set (rig.harness->element, "max-lateness", 500, NULL);
  rig.first_sound = G_MAXUINT64;
  push (&rig, "Dropped. Both of these.", 8 * GST_SECOND, GST_SECOND);
  push (&rig, "In time.", 11 * GST_SECOND, 2 * GST_SECOND);
  wait_for_speech (4);
  run_until (&rig, 13 * GST_SECOND);
  assert_warning (&rig, "\"max-lateness\"");
  g_assert_cmpuint (rig.first_sound, ==, 11 * RATE);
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
  guint64 id, position;

  g_signal_emit_by_name (rig.harness->element, "speak", text, &id);
  wait_for_speech (1);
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

/* Returns: (transfer full): the contents of the sentences that have started, with a "|" after each
 */
static gchar *
list_started (Rig *rig)
{
  GString *all = g_string_new (NULL);
  GstMessage *message;

  while ((message = gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ELEMENT))) {
    if (gst_message_has_name (message, "cltts-started"))
      g_string_append_printf (
          all, "%s|", gst_structure_get_string (gst_message_get_structure (message), "content"));
    gst_message_unref (message);
  }
  return g_string_free (all, FALSE);
}

/* The old text arrives after the call has returned, however long that took. */
static void
test_interrupt_cuts (gconstpointer signal)
{
  gboolean is_in_band = g_str_equal (signal, "interrupt-in-band");
  g_auto (Rig) rig = rig_new (TRUE, "");
  g_autoptr (GstStructure) heard = NULL;
  g_autofree gchar *started = NULL;

  run_until (&rig, GST_SECOND);
  push (&rig, "Begun and ", is_in_band ? NONE : 800 * MS, NONE);
  g_signal_emit_by_name (rig.harness->element, signal, &heard);
  push (&rig, "old! Also old! Half", is_in_band ? NONE : 999 * MS, NONE);
  if (is_in_band)
    push_custom (&rig, "cltts/resume");
  push (&rig, "New! ", is_in_band ? NONE : GST_SECOND, NONE);
  wait_for_speech (3);
  run_until (&rig, 5 * GST_SECOND);
  started = list_started (&rig);
  g_assert_cmpstr (started, ==, "New!|");
}

typedef struct {
  GstTestClock *clock;
  gboolean stalls_in_push;
  guint n_sounding, n_late;
} Mixer;

/* As a mixer does, it loses what comes after the declared latency of 300 ms. */
static GstPadProbeReturn
watch_deadline (GstPad *pad, GstPadProbeInfo *info, gpointer user_data)
{
  Mixer *mixer = user_data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);

  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP))
    return GST_PAD_PROBE_OK;
  mixer->n_late +=
      gst_clock_get_time (GST_CLOCK (mixer->clock)) > GST_BUFFER_PTS (buffer) + 300 * MS;
  if (++mixer->n_sounding % 10 == 0 && mixer->stalls_in_push)
    gst_test_clock_advance_time (mixer->clock, 75 * MS);
  return GST_PAD_PROBE_OK;
}

static GstBusSyncReply
handle_slowly (GstBus *bus, GstMessage *message, gpointer clock)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ELEMENT)
    gst_test_clock_advance_time (clock, 100 * MS);
  return GST_BUS_PASS;
}

static void
drop_silence (GArray *samples)
{
  guint kept = 0;

  for (guint i = 0; i < samples->len; i++) {
    if (g_array_index (samples, gfloat, i) != 0)
      g_array_index (samples, gfloat, kept++) = g_array_index (samples, gfloat, i);
  }
  g_array_set_size (samples, kept);
}

static void
test_late_thread_loses_nothing (gconstpointer stalls_in_push)
{
  static const gchar text[] = "The first sentence. And a second.";
  g_auto (Rig) clean = rig_new (FALSE, "");
  g_auto (Rig) rig = rig_new (TRUE, "");
  g_autoptr (GstTestClock) clock = gst_harness_get_testclock (rig.harness);
  Mixer mixer = { .clock = clock, .stalls_in_push = GPOINTER_TO_INT (stalls_in_push) };
  guint64 id;

  g_assert_cmpuint (gst_harness_query_latency (rig.harness), ==, 300 * MS);
  gst_pad_add_probe (rig.harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, watch_deadline, &mixer, NULL);
  if (!stalls_in_push)
    gst_bus_set_sync_handler (rig.bus, handle_slowly, clock, NULL);
  g_signal_emit_by_name (rig.harness->element, "speak", text, &id);
  wait_for_speech (1);
  run_until (&rig, 20 * GST_SECOND);
  g_assert_cmpuint (mixer.n_late, ==, 0);

  push (&clean, text, NONE, NONE);
  finish (&clean);
  drop_silence (rig.samples);
  drop_silence (clean.samples);
  g_assert_cmpmem (rig.samples->data, rig.samples->len * sizeof (gfloat), clean.samples->data,
      clean.samples->len * sizeof (gfloat));
}

static void
wait_for_event (Rig *rig, GstEventType type)
{
  for (;;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (rig->harness);

    if (GST_EVENT_TYPE (event) == type)
      return;
  }
}

static void
test_live_stream_ends_and_another_starts (void)
{
  g_auto (Rig) rig = rig_new (TRUE, "");
  g_autoptr (GstTestClock) clock = gst_harness_get_testclock (rig.harness);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  g_autofree gchar *started = NULL;
  GstMessage *message;
  GstSegment segment;
  guint n_stats = 0;

  run_until (&rig, GST_SECOND);
  gst_harness_push_event (rig.harness, gst_event_new_eos ());
  /* The player may be waiting for the clock until it meets the event. */
  while ((message = gst_bus_pop_filtered (rig.bus, GST_MESSAGE_ELEMENT)) == NULL) {
    if (gst_test_clock_peek_id_count (clock) > 0)
      gst_test_clock_crank (clock);
  }
  gst_message_unref (message);
  wait_for_event (&rig, GST_EVENT_EOS);
  g_assert_true (gst_pad_peer_query (rig.harness->srcpad, drain));
  g_assert_cmpuint (gst_test_clock_peek_id_count (clock), ==, 0);
  while ((message = gst_bus_pop_filtered (rig.bus, GST_MESSAGE_ELEMENT))) {
    n_stats++;
    gst_message_unref (message);
  }
  g_assert_cmpuint (n_stats, ==, 0);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  g_assert_true (gst_harness_push_event (rig.harness, gst_event_new_stream_start ("second")));
  g_assert_true (gst_harness_push_event (rig.harness, gst_event_new_segment (&segment)));
  push (&rig, "Again! ", NONE, NONE);
  wait_for_speech (1);
  run_until (&rig, gst_clock_get_time (GST_CLOCK (clock)) + 4 * GST_SECOND);
  started = list_started (&rig);
  g_assert_cmpstr (started, ==, "Again!|");
}

static void
test_drain (void)
{
  g_auto (Rig) rig = rig_new (FALSE, "");
  g_autoptr (GstQuery) query = gst_query_new_drain ();
  g_autoptr (GstBuffer) text = new_text ("One. And no stop", NONE, NONE);
  g_autofree gchar *started = NULL;
  GstBuffer *buffer;
  guint drained;

  gst_harness_push (rig.harness, gst_buffer_ref (text));
  g_assert_true (gst_pad_peer_query (rig.harness->srcpad, query));
  g_assert_true (gst_buffer_is_writable (text));
  started = list_started (&rig);
  g_assert_cmpstr (started, ==, "One.|And no stop.|");

  while ((buffer = gst_harness_try_pull (rig.harness)))
    collect (&rig, buffer);
  drained = rig.samples->len;
  finish (&rig);
  g_assert_cmpuint (rig.samples->len, ==, drained);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gst_init (&argc, &argv);
  if (!g_getenv ("GST_DEBUG"))
    gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (follow_log, NULL, NULL);
  gst_debug_set_threshold_from_string ("clttstext:6,clttsengine:5", FALSE);
  g_test_add_func ("/harness/cue-in-running-time", test_cue_in_running_time);
  g_test_add_func ("/harness/cues-out-of-order", test_cues_out_of_order);
  g_test_add_func ("/harness/gap-advances-silence", test_gap_advances_silence);
  g_test_add_func ("/harness/transcriber", test_transcriber);
  g_test_add_func ("/harness/end-of-turn", test_end_of_turn);
  g_test_add_func ("/harness/flush", test_flush);
  g_test_add_func ("/harness/live-pace", test_live_pace);
  g_test_add_func ("/harness/live-cues", test_live_cues);
  g_test_add_func ("/harness/live-interrupt", test_live_interrupt);
  g_test_add_data_func ("/harness/interrupt-by-timestamps", "interrupt", test_interrupt_cuts);
  g_test_add_data_func ("/harness/interrupt-in-band", "interrupt-in-band", test_interrupt_cuts);
  g_test_add_data_func (
      "/harness/slow-bus-handler", GINT_TO_POINTER (FALSE), test_late_thread_loses_nothing);
  g_test_add_data_func (
      "/harness/stalled-push", GINT_TO_POINTER (TRUE), test_late_thread_loses_nothing);
  g_test_add_func ("/harness/live-eos", test_live_stream_ends_and_another_starts);
  g_test_add_func ("/harness/drain", test_drain);
  return g_test_run ();
}
