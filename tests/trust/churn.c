/* Seeded random abuse of 16 elements, from several threads at once. */
#include <glib/gstdio.h>

#include "tests/trust/talker.h"

#define N_TALKERS 16
#define N_THREADS 4
#define TEXT "One, two. It costs $5! <b>And</b> then a rather longer sentence follows, to its end."
#define CUES \
  "1\n00:00:00,100 --> 00:00:00,300\n" TEXT "\n\n2\n00:00:02,000 --> 00:00:03,000\nTwo.\n\n" \
  "3\n00:00:02,500 --> 00:00:09,000\n- Three.\n- Four.\n\n"

static Talker *talkers[N_TALKERS];

static const gchar *const settings[][2] = { { "speed", "0.5" }, { "speed", "3" }, { "seed", "-1" },
  { "temperature", "0" }, { "steps", "1" }, { "guidance", "1" }, { "max-takes", "2" },
  { "priority", "5" }, { "overflow", "clip" }, { "overflow", "overlap" },
  { "overflow", "compress" }, { "input-mode", "message" }, { "input-mode", "stream" },
  { "low-latency", "on" }, { "latency", "50" }, { "normalize", "false" }, { "voice-id", "nobody" },
  { "voice-id", "" }, { "voice-id", "" }, { "sentence-pause", "0" } };

static void
flush (Talker *talker, gboolean resets)
{
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (talker->pipeline), "src");

  /* As in a seek. GStreamer would else take it after the source's, against a state change. */
  GST_STATE_LOCK (talker->pipeline);
  if (source && GST_STATE (source) >= GST_STATE_PAUSED) {
    gst_element_send_event (source, gst_event_new_flush_start ());
    gst_element_send_event (source, gst_event_new_flush_stop (resets));
  }
  GST_STATE_UNLOCK (talker->pipeline);
}

static void
push (Talker *talker, GRand *rand)
{
  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (talker->pipeline), "src");
  g_autoptr (GstBuffer) text =
      gst_buffer_new_memdup (TEXT, g_rand_int_range (rand, 1, sizeof (TEXT)));
  GstFlowReturn flow;

  if (source && g_rand_int_range (rand, 0, 8) > 0)
    g_signal_emit_by_name (source, "push-buffer", text, &flow);
  else if (source)
    g_signal_emit_by_name (source, "end-of-stream", &flow);
}

/* What an application may do from any thread, at any time. */
static void
meddle (Talker *talker, GRand *rand)
{
  const gchar *const *setting = settings[g_rand_int_range (rand, 0, G_N_ELEMENTS (settings))];
  g_autoptr (GstStructure) heard = NULL;
  g_autofree gchar *model = NULL;
  guint64 id;

  switch (g_rand_int_range (rand, 0, 8)) {
    case 0:
      g_signal_emit_by_name (talker->tts, "interrupt", &heard);
      break;
    case 1:
    case 2:
      gst_util_set_object_arg (G_OBJECT (talker->tts), setting[0], setting[1]);
      break;
    case 3:
      g_object_get (talkers[g_rand_int_range (rand, 0, N_TALKERS)]->tts, "model", &model, NULL);
      if (g_rand_int_range (rand, 0, 8) == 0)
        g_object_set (talker->tts, "model", model, NULL);
      talker_get_stat (talker, "steps");
      break;
    case 4:
      g_signal_emit_by_name (talker->tts, "speak", TEXT, &id);
      break;
    default:
      push (talker, rand);
  }
}

/* What one thread at a time does to a pipeline. */
static void
steer (Talker *talker, GRand *rand)
{
  static const GstState states[] = { GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED,
    GST_STATE_PLAYING, GST_STATE_PLAYING, GST_STATE_PLAYING };
  g_autoptr (GstBus) bus = gst_element_get_bus (talker->pipeline);
  g_autoptr (GstMessage) error = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  gint action = g_rand_int_range (rand, 0, G_N_ELEMENTS (states) + 3);

  if (error)
    gst_element_set_state (talker->pipeline, GST_STATE_NULL);
  else if (action < (gint) G_N_ELEMENTS (states))
    gst_element_set_state (talker->pipeline, states[action]);
  else if (action == G_N_ELEMENTS (states))
    flush (talker, g_rand_boolean (rand));
  else if (GST_STATE (talker->pipeline) >= GST_STATE_PAUSED)
    gst_element_seek_simple (talker->pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
        (gint64) g_rand_int_range (rand, 0, 4000) * GST_MSECOND);
}

typedef struct {
  guint index;
  GRand *rand;
} Player;

static gpointer
play (gpointer data)
{
  Player *self = data;

  for (guint round = 0; round < (g_test_slow () ? 3000 : 400); round++) {
    guint own = g_rand_int_range (self->rand, 0, N_TALKERS / N_THREADS) * N_THREADS + self->index;

    steer (talkers[own], self->rand);
    meddle (talkers[g_rand_int_range (self->rand, 0, N_TALKERS)], self->rand);
    g_usleep (g_rand_int_range (self->rand, 0, 20000));
  }
  g_rand_free (self->rand);
  return NULL;
}

static void
make_talkers (const gchar *subtitles)
{
  static const gchar *const models[] = { PIPER, SPEAKERS, VOXCPM, CLONE };
  g_autofree gchar *cues =
      g_strdup_printf ("filesrc location=\"%s\" ! clttssubparse ! cltts", subtitles);
  const gchar *sources[] = { "appsrc name=src ! cltts", cues, "clttssrc is-live=true",
    "appsrc name=src is-live=true format=time caps=text/x-raw,format=utf8 ! cltts" };

  for (guint i = 0; i < N_TALKERS; i++) {
    g_autofree gchar *description =
        g_strdup_printf ("%s name=tts slots=4 keep-alive=%u %s ! %s fakesink sync=%u",
            sources[i / 4], i == 1, models[i % 4], i % 5 == 0 ? "clttslevel !" : "", i % 3 == 0);

    talkers[i] = talker_new (description);
  }
}

static void
test_churn (void)
{
  g_autofree gchar *subtitles = NULL;
  Talker *witness = talker_new (SPEAKING (PIPER " slots=4 sentence-pause=0") SINK);
  g_autoptr (GBytes) expected = talker_say (witness, TEXT);
  g_autoptr (GBytes) audio = NULL;
  Player players[N_THREADS];
  GThread *threads[N_THREADS];

  g_close (g_file_open_tmp (NULL, &subtitles, NULL), NULL);
  g_assert_true (g_file_set_contents (subtitles, CUES, -1, NULL));
  make_talkers (subtitles);
  for (guint i = 0; i < N_THREADS; i++) {
    players[i] = (Player){ i, g_rand_new_with_seed (g_test_rand_int ()) };
    threads[i] = g_thread_new ("churn", play, &players[i]);
  }
  for (guint i = 0; i < N_THREADS; i++) {
    g_clear_pointer (&audio, g_bytes_unref);
    audio = talker_say (witness, TEXT);
    g_assert_true (audio && g_bytes_equal (audio, expected));
    g_thread_join (threads[i]);
  }
  g_test_message ("%" G_GUINT64_FORMAT " steps", talker_get_stat (witness, "steps"));
  g_assert_cmpuint (talker_get_stat (witness, "max-rows"), >, 1);

  for (guint i = 0; i < N_TALKERS; i++)
    talker_free (talkers[i]);
  talker_free (witness);
  g_unlink (subtitles);
  assert_nothing_leaked ();
}

int
main (int argc, char **argv)
{
  talker_init (&argc, &argv);
  g_test_add_func ("/churn", test_churn);
  return talker_run ();
}
