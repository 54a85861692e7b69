/* The job runs on a thread of its own, so the main thread is always free to take a signal. */
#include "gst/command/run.h"

#include <glib-unix.h>
#include <glib/gstdio.h>
#include <sys/ioctl.h>

#include "gst/command/commands.h"
#include "gst/command/options.h"

#define BAR "############"
/* With more files than this, the last line names only the first and the last. */
#define MAX_NAMED_FILES 4
/* The time to go is judged from the last one or two such spans, since a run that goes on from
 * earlier work starts very fast. */
#define PACE_SPAN (30 * G_TIME_SPAN_SECOND)

typedef struct {
  gint64 time;
  gdouble fraction;
} Point;

typedef struct {
  GstClttsJob *job;
  GCancellable *cancellable;
  GMainLoop *loop;

  /* For the main thread. */
  gint signal;
  gint64 signal_time;

  /* For the job's thread. */
  GError *error;
  gint64 bar_from; /* the monotonic time before which no bar is drawn */
  guint drawn;     /* the columns that the progress line takes, or 0 if there is none */
  Point older, newer;
} Run;

typedef struct {
  Run *run;
  gint number;
  guint source;
} Handler;

static void
end_line (Run *self)
{
  if (self->drawn > 0)
    g_printerr ("\n");
  self->drawn = 0;
}

/* Draws @line over the last one. A line that wraps could not be drawn over, so @line is cut to
 * leave room on the terminal for @tail, which is ASCII. */
static void
draw (Run *self, const gchar *line, const gchar *tail)
{
  g_autoptr (GString) shown = g_string_new (NULL);
  struct winsize terminal = { 0 };
  guint width = strlen (tail), room = G_MAXUINT;

  if (ioctl (STDERR_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0)
    room = terminal.ws_col - 1;
  for (const gchar *p = line; *p; p = g_utf8_next_char (p)) {
    gunichar c = g_utf8_get_char (p);

    if (width + 1 + g_unichar_iswide (c) > room)
      break;
    width += 1 + g_unichar_iswide (c);
    g_string_append_unichar (shown, g_unichar_iscntrl (c) ? ' ' : c);
  }
  g_printerr ("\r%s%s%*s", shown->str, tail,
      (gint) (CLAMP (self->drawn, width, MAX (room, width)) - width), "");
  self->drawn = width;
}

static void
on_progress (Run *self, gdouble fraction, const gchar *activity)
{
  g_autoptr (GString) line = g_string_new (NULL), tail = g_string_new (NULL);
  Point now = { .time = g_get_monotonic_time (), .fraction = fraction };

  if (fraction >= 0 && (!self->newer.time || now.time > self->newer.time + PACE_SPAN)) {
    self->older = self->newer.time ? self->newer : now;
    self->newer = now;
  }
  if (now.time < self->bar_from)
    return;
  if (fraction >= 0)
    g_string_printf (line, "[%-*.*s] %3d%%  ", (gint) strlen (BAR),
        (gint) (fraction * strlen (BAR)), BAR, (gint) (100 * fraction));
  g_string_append (line, activity);
  if (fraction > self->older.fraction && fraction < 1) {
    guint seconds = (guint) ((gdouble) (now.time - self->older.time) / G_USEC_PER_SEC *
        (1 - fraction) / (fraction - self->older.fraction));

    g_string_append_printf (
        tail, ", %u:%02u:%02u to go", seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
  draw (self, line->str, tail->str);
  if (fraction == 1)
    end_line (self);
}

static void
on_warning (Run *self, const GError *warning)
{
  g_autofree gchar *text = cltts_options_describe (warning);

  end_line (self);
  cltts_command_log ("%s", text);
}

/* A second Ctrl-C does not wait for the files. But a terminal that closes may hang up twice, and
 * timeout(1) sends its signal twice at once. */
static gboolean
on_signal (gpointer data)
{
  const Handler *handler = data;
  Run *self = handler->run;
  gint64 now = g_get_monotonic_time ();

  if (!self->signal) {
    self->signal = handler->number;
    self->signal_time = now;
    g_cancellable_cancel (self->cancellable);
  } else if (handler->number != SIGHUP && now > self->signal_time + G_TIME_SPAN_SECOND / 2) {
    _exit (128 + handler->number);
  }
  return G_SOURCE_CONTINUE;
}

static gpointer
run_thread (gpointer data)
{
  Run *self = data;

  gst_cltts_job_run (self->job, self->cancellable, &self->error);
  end_line (self);
  g_idle_add_once ((GSourceOnceFunc) g_main_loop_quit, self->loop);
  return NULL;
}

gboolean
cltts_run_job (
    GstClttsJob *job, const gchar *output, const ClttsRunOptions *options, GError **error)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  /* Short work needs no bar. */
  Run self = { .job = job,
    .cancellable = cancellable,
    .loop = loop,
    .bar_from = options->shows_progress ? 0 : g_get_monotonic_time () + G_USEC_PER_SEC };
  Handler handlers[] = { { &self, SIGINT }, { &self, SIGTERM }, { &self, SIGHUP } };
  struct sigaction hang_up = { 0 };
  GThread *thread;

  /* Under nohup, the work is meant to go on. */
  sigaction (SIGHUP, NULL, &hang_up);
  for (guint i = 0; i < G_N_ELEMENTS (handlers); i++) {
    if (handlers[i].number != SIGHUP || hang_up.sa_handler != SIG_IGN)
      handlers[i].source = g_unix_signal_add (handlers[i].number, on_signal, &handlers[i]);
  }
  /* These two signals would end the process with its files half written, and an error does not. */
  if (options->captions || (output && !g_str_equal (output, "-"))) {
    (void) signal (SIGPIPE, SIG_IGN);
    (void) signal (SIGXFSZ, SIG_IGN);
  }
  if (!options->is_quiet && (options->shows_progress || isatty (STDERR_FILENO)))
    g_signal_connect_swapped (job, "progress", G_CALLBACK (on_progress), &self);
  g_signal_connect_swapped (job, "warning", G_CALLBACK (on_warning), &self);

  thread = g_thread_new ("job", run_thread, &self);
  g_main_loop_run (loop);
  g_thread_join (thread);
  g_signal_handlers_disconnect_by_data (job, &self);
  for (guint i = 0; i < G_N_ELEMENTS (handlers); i++)
    g_clear_handle_id (&handlers[i].source, g_source_remove);

  if (!self.error)
    return TRUE;
  if (g_error_matches (self.error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
    self.error->domain = CLTTS_SIGNAL_ERROR;
    self.error->code = self.signal;
  }
  g_propagate_error (error, self.error);
  return FALSE;
}

void
cltts_run_print_written (GstClttsJob *job, const ClttsRunOptions *options, const GError *error)
{
  const gchar *const *paths = gst_cltts_job_get_written (job);
  guint count = paths ? g_strv_length ((GStrv) paths) : 0;
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree gchar *size = NULL;
  guint64 bytes = 0;

  /* The message of a stop names the files itself. */
  if (options->is_quiet || count == 0 || (error && error->domain == CLTTS_SIGNAL_ERROR))
    return;
  for (guint i = 0; i < count; i++) {
    GStatBuf info;

    bytes += g_stat (paths[i], &info) == 0 ? info.st_size : 0;
    g_string_append_printf (
        names, "%s%s", i == 0 ? "" : (i + 1 < count ? ", " : " and "), paths[i]);
  }
  if (count > MAX_NAMED_FILES)
    g_string_printf (names, "%u files, from %s to %s", count, paths[0], paths[count - 1]);
  size = g_format_size (bytes);
  cltts_command_log ("Wrote %s (%s).", names->str, size);
}
