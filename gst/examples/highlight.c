/* Speaks each line of standard input, and highlights each word as it is heard.
 * An empty line interrupts.
 *
 *   cc highlight.c $(pkg-config --cflags --libs gstreamer-1.0) -o highlight
 *   ./highlight ["clttssrc name=voice is-live=true ! autoaudiosink"]
 */
#include <gst/gst.h>
#include <stdio.h>
#include <stdlib.h>

#define PIPELINE "clttssrc name=voice is-live=true ! audioconvert ! audioresample ! autoaudiosink"

typedef struct {
  GMainLoop *loop;
  GstElement *pipeline;
  GstElement *voice;
  GHashTable *lines; /* by the id of their message */
  GQueue words;      /* GstStructure: sent to the sink, and not yet heard */
  int status;
} App;

static void
interrupt (App *app)
{
  g_autoptr (GstStructure) heard = NULL;
  guint64 id = 0, offset = 0;
  const gchar *line;

  g_signal_emit_by_name (app->voice, "interrupt", &heard);
  gst_structure_get (heard, "id", G_TYPE_UINT64, &id, "offset", G_TYPE_UINT64, &offset, NULL);
  line = g_hash_table_lookup (app->lines, &id);
  if (line)
    printf ("Interrupted after: %.*s\n",
        (int) (g_utf8_offset_to_pointer (line, (glong) offset) - line), line);
  g_hash_table_remove_all (app->lines);
  g_queue_clear_full (&app->words, (GDestroyNotify) gst_structure_free);
}

static gboolean
on_input (GIOChannel *input, GIOCondition condition, gpointer data)
{
  App *app = data;
  g_autofree gchar *line = NULL;
  guint64 id = 0;

  if (g_io_channel_read_line (input, &line, NULL, NULL, NULL) != G_IO_STATUS_NORMAL) {
    /* What is queued is still spoken. */
    gst_element_send_event (app->pipeline, gst_event_new_eos ());
    return G_SOURCE_REMOVE;
  }
  if (!*g_strstrip (line)) {
    interrupt (app);
    return G_SOURCE_CONTINUE;
  }
  g_signal_emit_by_name (app->voice, "speak", line, &id);
  g_hash_table_insert (app->lines, g_memdup2 (&id, sizeof (id)), g_steal_pointer (&line));
  return G_SOURCE_CONTINUE;
}

static void
show (App *app, const GstStructure *word)
{
  const gchar *text = gst_structure_get_string (word, "text"), *line, *start;
  guint64 id = 0, offset = 0;

  gst_structure_get (word, "id", G_TYPE_UINT64, &id, "offset", G_TYPE_UINT64, &offset, NULL);
  line = g_hash_table_lookup (app->lines, &id);
  start = line ? g_utf8_offset_to_pointer (line, (glong) offset) : NULL;
  if (start && g_str_has_prefix (start, text))
    printf ("%.*s[%s]%s\n", (int) (start - line), line, text, start + strlen (text));
}

/* A word is heard at its running time, plus the pipeline's latency. */
static gboolean
on_tick (gpointer data)
{
  App *app = data;
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime now = gst_element_get_current_running_time (app->pipeline), latency = 0, start;

  if (app->words.length > 0 && gst_element_query (app->pipeline, query))
    gst_query_parse_latency (query, NULL, &latency, NULL);
  while (app->words.length > 0 &&
      gst_structure_get_uint64 (g_queue_peek_head (&app->words), "start", &start) &&
      start + latency <= now) {
    g_autoptr (GstStructure) word = g_queue_pop_head (&app->words);

    show (app, word);
  }
  return G_SOURCE_CONTINUE;
}

static void
queue_words (App *app, const GstStructure *started)
{
  const GValue *words = gst_structure_get_value (started, "words");

  for (guint i = 0; words && i < gst_value_array_get_size (words); i++) {
    GstStructure *word = g_value_dup_boxed (gst_value_array_get_value (words, i));

    gst_structure_set_value (word, "id", gst_structure_get_value (started, "id"));
    g_queue_push_tail (&app->words, word);
  }
}

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  App *app = data;
  g_autoptr (GError) error = NULL;

  if (gst_message_has_name (message, "cltts-started"))
    queue_words (app, gst_message_get_structure (message));
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_printerr ("%s\n", error->message);
    app->status = EXIT_FAILURE;
  }
  if (error || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    g_main_loop_quit (app->loop);
  return G_SOURCE_CONTINUE;
}

static int
run (GstElement *pipeline, GstElement *voice)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GHashTable) lines =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free);
  g_autoptr (GIOChannel) input = g_io_channel_unix_new (0);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  App app = { .loop = loop, .pipeline = pipeline, .voice = voice, .lines = lines };

  gst_bus_add_watch (bus, on_message, &app);
  g_io_add_watch (input, G_IO_IN | G_IO_HUP, on_input, &app);
  g_timeout_add (10, on_tick, &app);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_main_loop_run (loop);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_queue_clear_full (&app.words, (GDestroyNotify) gst_structure_free);
  return app.status;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = NULL;
  g_autoptr (GstElement) voice = NULL;

  (void) setvbuf (stdout, NULL, _IOLBF, 0);
  gst_init (&argc, &argv);
  pipeline = gst_parse_launch (argc > 1 ? argv[1] : PIPELINE, &error);
  voice =
      !error && GST_IS_BIN (pipeline) ? gst_bin_get_by_name (GST_BIN (pipeline), "voice") : NULL;
  if (voice)
    return run (pipeline, voice);
  g_printerr ("%s\n", error ? error->message : "The pipeline needs a clttssrc with name=voice.");
  return EXIT_FAILURE;
}
