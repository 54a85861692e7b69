/* A read-aloud player on playbin. It shows each word as it is heard, and takes commands.
 *
 *   cc highlight.c $(pkg-config --cflags --libs gstreamer-1.0) -o highlight
 *   ./highlight book.epub [AUDIO-SINK]
 */
#include <gst/gst.h>
#include <stdio.h>
#include <stdlib.h>

#define HELP "Type c CHAPTER, s SECONDS, r RATE, v VOICE, p to pause, or q to quit."
/* The characters that are shown on each side of a word. */
#define CONTEXT 30

typedef struct {
  GMainLoop *loop;
  GstElement *playbin;
  GstElement *speaker; /* the element that playbin has made for the document */
  gunichar *text;      /* the document's; NULL until it is read */
  glong length;
  GQueue words; /* GstStructure: on their way to the sink, and not yet heard */
  GstClockTime last_start;
  gdouble rate;
  int status;
} App;

static void
on_element_setup (GstElement *playbin, GstElement *element, App *app)
{
  /* Here an application sets "voice-id", or any other property of cltts. */
  if (g_signal_lookup ("list-voices", G_OBJECT_TYPE (element)))
    g_set_object (&app->speaker, element);
}

static void
forget_words (App *app)
{
  g_queue_clear_full (&app->words, (GDestroyNotify) gst_structure_free);
}

static gboolean
seek (App *app, GstFormat format, gint64 place)
{
  forget_words (app);
  return gst_element_seek (app->playbin, app->rate, format, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
      place, GST_SEEK_TYPE_NONE, 0);
}

static gboolean
set_rate (App *app, gdouble rate)
{
  gboolean ok = rate > 0 &&
      gst_element_seek (app->playbin, rate, GST_FORMAT_TIME, GST_SEEK_FLAG_INSTANT_RATE_CHANGE,
          GST_SEEK_TYPE_NONE, 0, GST_SEEK_TYPE_NONE, 0);

  app->rate = ok ? rate : app->rate;
  return ok;
}

static gboolean
obey (App *app, gchar command, const gchar *argument)
{
  gdouble number = CLAMP (g_ascii_strtod (argument, NULL), 0, G_MAXINT);
  gboolean is_playing = GST_STATE_TARGET (app->playbin) == GST_STATE_PLAYING;

  switch (command) {
    case 'c':
      return number >= 1 && seek (app, gst_format_get_by_nick ("chapter"), (gint64) number - 1);
    case 's':
      return seek (app, GST_FORMAT_TIME, (gint64) (number * GST_SECOND));
    case 'r':
      return set_rate (app, number);
    case 'v':
      g_object_set (app->speaker, "voice-id", argument, NULL);
      return TRUE;
    case 'p':
      return gst_element_set_state (
                 app->playbin, is_playing ? GST_STATE_PAUSED : GST_STATE_PLAYING) != 0;
    case 'q':
      g_main_loop_quit (app->loop);
      return TRUE;
    default:
      return FALSE;
  }
}

static gboolean
on_input (GIOChannel *input, GIOCondition condition, gpointer app)
{
  g_autofree gchar *line = NULL;

  if (g_io_channel_read_line (input, &line, NULL, NULL, NULL) != G_IO_STATUS_NORMAL)
    return G_SOURCE_REMOVE;
  if (!*line || !obey (app, *line, g_strstrip (line + 1)))
    puts (HELP);
  return G_SOURCE_CONTINUE;
}

static void
print_range (const App *app, glong start, glong end)
{
  for (glong i = MAX (start, 0); i < MIN (end, app->length); i++) {
    gchar utf8[8] = { 0 };

    g_unichar_to_utf8 (g_unichar_iscntrl (app->text[i]) ? ' ' : app->text[i], utf8);
    printf ("%s", utf8);
  }
}

static void
show_word (const App *app, const GstStructure *word, GstClockTime position)
{
  guint64 start = 0;
  glong end;

  gst_structure_get_uint64 (word, "offset", &start);
  end = (glong) start + g_utf8_strlen (gst_structure_get_string (word, "text"), -1);
  printf ("%7.1f s  ", (gdouble) position / GST_SECOND);
  print_range (app, (glong) start - CONTEXT, (glong) start);
  putchar ('[');
  print_range (app, (glong) start, end);
  putchar (']');
  print_range (app, end, end + CONTEXT);
  putchar ('\n');
}

/* A word is heard when the player's position reaches the word's. */
static gboolean
on_tick (gpointer data)
{
  App *app = data;
  guint64 position;
  gint64 now;

  while (app->words.length > 0 &&
      gst_structure_get_uint64 (g_queue_peek_head (&app->words), "position", &position) &&
      gst_element_query_position (app->playbin, GST_FORMAT_TIME, &now) &&
      position <= (guint64) now) {
    g_autoptr (GstStructure) word = g_queue_pop_head (&app->words);

    show_word (app, word, position);
  }
  return G_SOURCE_CONTINUE;
}

static void
queue_words (App *app, const GstStructure *started)
{
  const GValue *words = gst_structure_get_value (started, "words");
  GstClockTime last_start = app->last_start;

  /* A seek starts the running time again. Messages from before it may have waited on the bus. */
  if (gst_structure_get_uint64 (started, "running-time", &app->last_start) &&
      app->last_start <= last_start)
    forget_words (app);
  for (guint i = 0; words && i < gst_value_array_get_size (words); i++)
    g_queue_push_tail (&app->words, g_value_dup_boxed (gst_value_array_get_value (words, i)));
}

static void
show_chapters (const GstToc *toc)
{
  GList *chapters = gst_toc_entry_get_sub_entries (gst_toc_get_entries (toc)->data);

  for (GList *link = chapters; link; link = link->next) {
    g_autofree gchar *title = NULL;

    gst_tag_list_get_string (gst_toc_entry_get_tags (link->data), GST_TAG_TITLE, &title);
    printf ("Chapter %s: %s\n", gst_toc_entry_get_uid (link->data), title ? title : "");
  }
  puts (HELP);
}

/* The table of contents comes when the document has been read. */
static void
begin_document (App *app, GstMessage *message)
{
  g_autoptr (GIOChannel) input = g_io_channel_unix_new (0);
  g_autoptr (GstToc) toc = NULL;
  g_autofree gchar *text = NULL;

  g_object_get (app->speaker, "text", &text, NULL);
  app->text = g_utf8_to_ucs4_fast (text, -1, &app->length);
  gst_message_parse_toc (message, &toc, NULL);
  show_chapters (toc);
  g_io_add_watch (input, G_IO_IN | G_IO_HUP, on_input, app);
  g_timeout_add (10, on_tick, app);
}

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  App *app = data;
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_TOC && !app->text)
    begin_document (app, message);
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
play (GstElement *playbin, const gchar *path)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GstBus) bus = gst_element_get_bus (playbin);
  g_autofree gchar *file = gst_filename_to_uri (path, NULL);
  /* An EPUB or SSML would play without the prefix, but no other text. */
  g_autofree gchar *uri = g_strconcat ("cltts+", file, NULL);
  App app = { .loop = loop, .playbin = playbin, .rate = 1 };

  g_object_set (playbin, "uri", uri, NULL);
  g_signal_connect (playbin, "element-setup", G_CALLBACK (on_element_setup), &app);
  gst_bus_add_watch (bus, on_message, &app);
  gst_element_set_state (playbin, GST_STATE_PLAYING);
  g_main_loop_run (loop);
  gst_element_set_state (playbin, GST_STATE_NULL);
  forget_words (&app);
  g_clear_object (&app.speaker);
  g_free (app.text);
  return app.status;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) playbin = NULL;

  (void) setvbuf (stdout, NULL, _IOLBF, 0);
  gst_init (&argc, &argv);
  playbin = gst_parse_launch ("playbin", &error);
  if (playbin && argc > 2)
    g_object_set (playbin, "audio-sink", gst_parse_launch (argv[2], &error), NULL);
  if (!error && argc > 1)
    return play (playbin, argv[1]);
  g_printerr ("%s\n", error ? error->message : "Usage: highlight DOCUMENT [AUDIO-SINK]");
  return EXIT_FAILURE;
}
