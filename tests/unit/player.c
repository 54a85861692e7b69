/* The player with no model and no text side: the test queues items, and makes their audio. */
#include "gst/lib/elements/audio/gstclttsplayer.h"

#include "gst/lib/elements/common/gstclttslog.h"
#include "src/engine/batch.h"
#include "src/error.h"
#include "src/text/core/notes.h"

/* A sample is a millisecond. */
#define RATE 1000
#define MS GST_MSECOND

typedef struct {
  GstElement *element;
  GstBus *bus;
  GstPad *srcpad, *sinkpad;
  GstClttsShared *shared;
  GstClttsPlayer *player;
  GstClttsEpoch *epoch;
  ClttsBatch *batch;
  GArray *samples;    /* the task's until EOS */
  GAsyncQueue *ended; /* gets an entry at EOS */
} Fixture;

static GstFlowReturn
on_buffer (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Fixture *f = gst_pad_get_element_private (pad);
  guint first = f->samples->len;

  g_assert_cmpuint (GST_BUFFER_PTS (buffer), ==, first * MS);
  g_array_set_size (f->samples, first + gst_buffer_get_size (buffer) / sizeof (gfloat));
  if (f->samples->len > first)
    gst_buffer_extract (
        buffer, 0, &g_array_index (f->samples, gfloat, first), gst_buffer_get_size (buffer));
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static gboolean
on_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  Fixture *f = gst_pad_get_element_private (pad);

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    g_async_queue_push (f->ended, f);
  gst_event_unref (event);
  return TRUE;
}

static void
on_stop (GstFlowReturn flow, gpointer user_data)
{
  gst_cltts_queue_stop (((Fixture *) user_data)->shared->queue);
}

static void
ignore_wake (gpointer unused)
{
}

static void
queue_item (Fixture *f, GstClttsItem item)
{
  if (item.kind >= GST_CLTTS_ITEM_SPEECH)
    item.epoch = gst_cltts_epoch_ref (f->epoch);
  g_assert_true (gst_cltts_queue_push (f->shared->queue, &item));
}

/* @flags: of the stream */
static void
set_up (Fixture *f, gconstpointer flags)
{
  static GstStaticPadTemplate template =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
          GST_STATIC_CAPS ("audio/x-raw, format=F32LE, rate=1000, channels=1, layout=interleaved"));
  GstEvent *start = gst_event_new_stream_start ("test");

  f->element = gst_object_ref_sink (gst_bin_new (NULL));
  f->bus = gst_bus_new ();
  gst_element_set_bus (f->element, f->bus);
  f->srcpad = gst_object_ref_sink (gst_pad_new_from_static_template (&template, "src"));
  f->sinkpad = gst_object_ref_sink (gst_pad_new ("sink", GST_PAD_SINK));
  gst_pad_set_element_private (f->sinkpad, f);
  gst_pad_set_chain_function (f->sinkpad, on_buffer);
  gst_pad_set_event_function (f->sinkpad, on_event);
  gst_pad_link (f->srcpad, f->sinkpad);
  gst_pad_set_active (f->sinkpad, TRUE);
  gst_pad_set_active (f->srcpad, TRUE);

  f->samples = g_array_new (FALSE, FALSE, sizeof (gfloat));
  f->ended = g_async_queue_new ();
  f->epoch = gst_cltts_epoch_new ();
  f->batch = cltts_batch_new (1, ignore_wake, NULL);
  f->shared = gst_cltts_shared_new (f->element);
  f->player = gst_cltts_player_new (&(GstClttsPlayerParams){
      .shared = f->shared, .pad = f->srcpad, .on_stop = on_stop, .user_data = f });
  gst_cltts_queue_start (f->shared->queue);
  g_assert_true (gst_cltts_player_start (f->player, NULL));

  gst_event_set_stream_flags (start, GPOINTER_TO_UINT (flags));
  queue_item (f, (GstClttsItem){ .kind = GST_CLTTS_ITEM_MODEL, .sample_rate = RATE });
  queue_item (f, (GstClttsItem){ .kind = GST_CLTTS_ITEM_EVENT, .event = start });
}

static void
tear_down (Fixture *f, gconstpointer flags)
{
  gst_cltts_pacer_set_flushing (f->shared->pacer, TRUE);
  gst_cltts_queue_stop (f->shared->queue);
  gst_pad_stop_task (f->srcpad);
  gst_cltts_player_free (f->player);
  gst_cltts_shared_free (f->shared);
  cltts_batch_free (f->batch);
  gst_cltts_epoch_unref (f->epoch);
  gst_bus_set_flushing (f->bus, TRUE);
  gst_object_unref (f->bus);
  gst_object_unref (f->srcpad);
  gst_object_unref (f->sinkpad);
  gst_object_unref (f->element);
  g_async_queue_unref (f->ended);
  g_array_unref (f->samples);
}

typedef struct {
  guint length;
  gfloat value; /* of every sample */
  GstClockTime pause;
  gdouble stretch;     /* 0 is 1 */
  const GError *error; /* that it ends with */
  gboolean stalls;     /* the model makes no more than this, and never ends */
} Speech;

static void
queue_speech (Fixture *f, Speech speech)
{
  ClttsUtterance *utterance = g_new0 (ClttsUtterance, 1);
  gfloat *samples = g_new (gfloat, speech.length + 1);
  guint slot;

  utterance->request = cltts_request_new (&(ClttsRequestParams){
      .stream = f->epoch->stream, .payload = g_new0 (ClttsModelInput, 1), .free_payload = g_free });
  utterance->text = cltts_text_from_utf8 ("word");
  utterance->sample_rate = RATE;
  utterance->speed = speech.stretch ? speech.stretch : 1;

  for (guint i = 0; i < speech.length; i++)
    samples[i] = speech.value;
  cltts_batch_submit (f->batch, utterance->request, 0);
  g_assert_true (cltts_batch_admit (f->batch, 0, 0, &slot) == utterance->request);
  cltts_request_deliver (utterance->request,
      g_bytes_new_take (samples, speech.length * sizeof (gfloat)),
      speech.length * G_TIME_SPAN_MILLISECOND, 0);
  if (!speech.stalls)
    cltts_batch_vacate (f->batch, slot, speech.error, 0);
  queue_item (f,
      (GstClttsItem){ .kind = GST_CLTTS_ITEM_SPEECH,
          .id = 1,
          .utterance = utterance,
          .written = cltts_text_from_utf8 ("word"),
          .marks = cltts_notes_new (),
          .sound = { .volume = 1 },
          .pause = speech.pause });
}

static void
queue_cue (Fixture *f, GstClttsOverflow overflow, guint start, guint end, Speech speech)
{
  GstClttsConfig *config = gst_cltts_config_new ();

  config->overflow = overflow;
  config->max_compression = 2;
  queue_item (f,
      (GstClttsItem){ .kind = GST_CLTTS_ITEM_CUE,
          .id = 1,
          .start = start * MS,
          .end = end * MS,
          .config = config });
  queue_speech (f, speech);
  queue_item (f, (GstClttsItem){ .kind = GST_CLTTS_ITEM_END, .id = 1 });
}

/* Ends the stream, and compares its samples, written as runs such as "3x0 2x1". */
static void
assert_output (Fixture *f, const gchar *expected)
{
  g_autoptr (GString) runs = g_string_new (NULL);
  const gfloat *samples;

  gst_cltts_queue_push (f->shared->queue,
      &(GstClttsItem){ .kind = GST_CLTTS_ITEM_EVENT, .event = gst_event_new_eos () });
  g_async_queue_pop (f->ended);
  samples = (const gfloat *) f->samples->data;
  for (guint start = 0, end = 0; start < f->samples->len; start = end) {
    while (end < f->samples->len && samples[end] == samples[start])
      end++;
    g_string_append_printf (runs, "%s%ux%g", start ? " " : "", end - start, samples[start]);
  }
  g_assert_cmpstr (runs->str, ==, expected);
}

static void
assert_posted (Fixture *f, GstMessageType type, const gchar *words)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (f->bus, type);
  g_autoptr (GError) error = NULL;

  g_assert_nonnull (message);
  (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning) (
      message, &error, NULL);
  g_assert_nonnull (strstr (error->message, words));
}

static void
test_pauses (Fixture *f, gconstpointer flags)
{
  queue_speech (f, (Speech){ .length = 100, .value = 1, .pause = 50 * MS });
  queue_speech (f, (Speech){ .length = 70, .value = 2, .pause = 30 * MS });
  queue_item (f,
      (GstClttsItem){
          .kind = GST_CLTTS_ITEM_SILENCE, .marks = cltts_notes_new (), .pause = 9 * MS });
  assert_output (f, "100x1 30x0 70x2 9x0");
}

static void
test_failures (Fixture *f, gconstpointer flags)
{
  g_autoptr (GError) own = NULL;
  g_autoptr (GError) fatal = NULL;

  cltts_fail (&own, CLTTS_ERROR_RUNAWAY, "It ran away.");
  cltts_fail (&fatal, CLTTS_ERROR_CLOSED, "It is gone.");
  queue_speech (f, (Speech){ .length = 10, .value = 1, .error = own });
  queue_speech (f, (Speech){ .length = 20, .value = 2, .error = fatal });
  assert_output (f, "10x1 20x2");
  assert_posted (f, GST_MESSAGE_WARNING, "It ran away.");
  assert_posted (f, GST_MESSAGE_ERROR, "It is gone.");
}

static void
test_overlap_and_shift (Fixture *f, gconstpointer flags)
{
  queue_cue (f, GST_CLTTS_OVERFLOW_OVERLAP, 10, 20, (Speech){ .length = 50, .value = 1 });
  queue_cue (f, GST_CLTTS_OVERFLOW_OVERLAP, 40, 50, (Speech){ .length = 30, .value = 2 });
  queue_cue (f, GST_CLTTS_OVERFLOW_SHIFT, 50, 99, (Speech){ .length = 9, .value = 4 });
  assert_output (f, "10x0 30x1 20x3 10x2 9x4 20x0");
}

static gdouble
pop_compression (Fixture *f, guint64 *duration)
{
  for (;;) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (f->bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT);
    gdouble factor;

    if (gst_structure_get (gst_message_get_structure (message), "compression-factor", G_TYPE_DOUBLE,
            &factor, "actual-duration", G_TYPE_UINT64, duration, NULL))
      return factor;
  }
}

/* Behind a demuxer the next cue counts for nothing, although it is there in time here. */
static void
test_compression (Fixture *f, gconstpointer flags)
{
  guint64 duration;

  queue_cue (f, GST_CLTTS_OVERFLOW_COMPRESS, 0, 500, (Speech){ .length = 1500, .stretch = 1.5 });
  queue_cue (f, GST_CLTTS_OVERFLOW_COMPRESS, 800, 900, (Speech){ .length = 1 });
  g_assert_cmpfloat (pop_compression (f, &duration), ==, flags ? 2 : 1.25);
  g_assert_cmpuint (duration, ==, flags ? 500 * MS : 800 * MS);
  assert_output (f, "900x0");
}

static void
test_overlap_behind_a_demuxer (Fixture *f, gconstpointer flags)
{
  queue_cue (f, GST_CLTTS_OVERFLOW_OVERLAP, 0, 50, (Speech){ .length = 60, .value = 1 });
  queue_cue (f, GST_CLTTS_OVERFLOW_OVERLAP, 40, 70, (Speech){ .length = 20, .value = 2 });
  assert_output (f, "50x1 10x3 10x2");
  assert_posted (f, GST_MESSAGE_WARNING, "10 ms late. Behind a demuxer");
}

static gboolean
answer_live (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    gst_query_set_latency (query, TRUE, 0, GST_CLOCK_TIME_NONE);
  return GST_QUERY_TYPE (query) == GST_QUERY_LATENCY;
}

/* Plays @first and @second behind a live source.
 * Returns: the sounding samples before the time of the first QoS message */
static guint
play_until_qos (Fixture *f, Speech first, Speech second)
{
  g_autoptr (GstClock) clock = gst_system_clock_obtain ();
  g_autoptr (GstMessage) message = NULL;
  GstClockTime time;
  guint heard = 0;

  /* The pacer asks the peer of any pad. The player is held until both utterances are queued. */
  gst_pad_set_query_function (f->srcpad, answer_live);
  gst_element_set_clock (f->element, clock);
  gst_cltts_pacer_update (f->shared->pacer, f->sinkpad, 0);
  queue_item (f, (GstClttsItem){ .kind = GST_CLTTS_ITEM_MODEL, .sample_rate = RATE });
  queue_speech (f, first);
  queue_speech (f, second);
  gst_element_set_base_time (f->element, gst_clock_get_time (clock) + GST_SECOND / 10);
  gst_cltts_pacer_set_playing (f->shared->pacer, TRUE);

  message = gst_bus_timed_pop_filtered (f->bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_QOS);
  gst_message_parse_qos (message, NULL, &time, NULL, NULL, NULL);
  gst_cltts_pacer_set_flushing (f->shared->pacer, TRUE);
  gst_pad_stop_task (f->srcpad);
  g_assert_null (gst_bus_pop_filtered (f->bus, GST_MESSAGE_QOS));
  for (guint i = 0; i < time / MS; i++)
    heard += g_array_index (f->samples, gfloat, i) != 0;
  return heard;
}

/* The last samples stay back, for a fade. */
static void
test_qos_inside_a_sentence (Fixture *f, gconstpointer flags)
{
  guint heard = play_until_qos (f, (Speech){ 100, 1 }, (Speech){ 300, 1, 50 * MS, .stalls = TRUE });

  g_assert_cmpuint (heard, >, 350);
}

static void
test_qos_between_sentences (Fixture *f, gconstpointer flags)
{
  guint heard = play_until_qos (f, (Speech){ 100, 1 }, (Speech){ 10, 1, 50 * MS, .stalls = TRUE });

  g_assert_cmpuint (heard, ==, 100);
}

int
main (int argc, char **argv)
{
  gconstpointer sparse = GUINT_TO_POINTER (GST_STREAM_FLAG_SPARSE);

  g_test_init (&argc, &argv, NULL);
  gst_init (&argc, &argv);
  gst_cltts_log_init ();
  g_test_add ("/player/pauses", Fixture, NULL, set_up, test_pauses, tear_down);
  g_test_add ("/player/failures", Fixture, NULL, set_up, test_failures, tear_down);
  g_test_add (
      "/player/overlap-and-shift", Fixture, NULL, set_up, test_overlap_and_shift, tear_down);
  g_test_add ("/player/compression", Fixture, NULL, set_up, test_compression, tear_down);
  g_test_add (
      "/player/compression-behind-a-demuxer", Fixture, sparse, set_up, test_compression, tear_down);
  g_test_add ("/player/overlap-behind-a-demuxer", Fixture, sparse, set_up,
      test_overlap_behind_a_demuxer, tear_down);
  g_test_add ("/player/qos-inside-a-sentence", Fixture, NULL, set_up, test_qos_inside_a_sentence,
      tear_down);
  g_test_add ("/player/qos-between-sentences", Fixture, NULL, set_up, test_qos_between_sentences,
      tear_down);
  return g_test_run ();
}
