#include "gst/command/run.h"

#include <glib-unix.h>

#include "gst/command/commands.h"
#include "gst/command/options.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "src/error.h"

#define TICK_MS 200

void
cltts_run_init (ClttsRun *self, GstElement *speaker)
{
  self->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  self->outputs = cltts_outputs_new ();
  self->stopped = g_cancellable_new ();
  self->unspoken = g_ptr_array_new_with_free_func (g_free);
  self->reasons = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->speaker = self->timekeeper = speaker;
  gst_bin_add (GST_BIN (self->pipeline), speaker);
  self->progress.is_shown = !self->is_quiet && (self->shows_progress || isatty (STDERR_FILENO));
  self->progress.not_before = self->shows_progress ? 0 : g_get_monotonic_time () + G_USEC_PER_SEC;
}

void
cltts_run_clear (ClttsRun *self)
{
  if (self->pipeline)
    gst_element_set_state (self->pipeline, GST_STATE_NULL);
  gst_clear_object (&self->pipeline);
  g_clear_pointer (&self->captions, cltts_captions_free);
  g_clear_pointer (&self->outputs, cltts_outputs_free);
  g_clear_pointer (&self->unspoken, g_ptr_array_unref);
  g_clear_pointer (&self->reasons, g_hash_table_unref);
  g_clear_object (&self->stopped);
  for (guint i = 0; i < G_N_ELEMENTS (self->sources); i++)
    g_clear_handle_id (&self->sources[i], g_source_remove);
  g_clear_pointer (&self->captions_paths, g_strfreev);
  g_clear_error (&self->error);
}

/* An EOS from the source would wait for all the text that was read. */
static void
end_output (GstElement *output, gpointer unused)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (output, "sink");

  gst_pad_send_event (pad, gst_event_new_eos ());
}

static gboolean
on_signal (ClttsRun *self, gint number)
{
  /* A second Ctrl-C does not wait for the file. A terminal that closes may hang up twice. */
  if (!self->output || !self->has_spoken || (self->signal && number != SIGHUP))
    self->is_done = TRUE;
  else if (!self->signal)
    gst_element_call_async (self->output, end_output, NULL, NULL);
  if (!self->signal)
    self->signal = number;
  return G_SOURCE_CONTINUE;
}

static gboolean
on_interrupt (gpointer data)
{
  return on_signal (data, SIGINT);
}

static gboolean
on_terminate (gpointer data)
{
  return on_signal (data, SIGTERM);
}

static gboolean
on_hang_up (gpointer data)
{
  return on_signal (data, SIGHUP);
}

static void
catch_signals (ClttsRun *self, gboolean writes_files)
{
  struct sigaction hang_up = { 0 };

  self->sources[0] = g_unix_signal_add (SIGINT, on_interrupt, self);
  self->sources[1] = g_unix_signal_add (SIGTERM, on_terminate, self);
  /* Under nohup, the work is meant to go on. */
  sigaction (SIGHUP, NULL, &hang_up);
  if (hang_up.sa_handler != SIG_IGN)
    self->sources[2] = g_unix_signal_add (SIGHUP, on_hang_up, self);
  /* These would end the process with its files half written, and an error does not. */
  if (writes_files) {
    (void) signal (SIGPIPE, SIG_IGN);
    (void) signal (SIGXFSZ, SIG_IGN);
  }
}

gboolean
cltts_run_prepare (ClttsRun *self, const gchar *output, const GPtrArray *inputs, GError **error)
{
  for (guint i = 0; i < inputs->len; i++)
    cltts_outputs_protect (self->outputs, inputs->pdata[i]);
  if (output && !(self->file = cltts_outputs_add (self->outputs, output, self->stopped, error)))
    return FALSE;
  self->captions = cltts_captions_open (
      self->captions_paths, self->stamps_words, self->outputs, self->stopped, error);
  catch_signals (self, self->captions_paths || (output && !g_str_equal (output, "-")));
  return self->captions != NULL;
}

GstClockTime
cltts_run_get_position (const ClttsRun *self)
{
  gint64 position = 0;

  gst_element_query_position (self->timekeeper, GST_FORMAT_TIME, &position);
  return MAX (position, 0);
}

static void
warn (ClttsRun *self, GstMessage *message)
{
  g_autoptr (GError) warning = NULL;
  g_autofree gchar *text = NULL;

  const gchar *unspoken = gst_cltts_message_get_unspoken (message, NULL);

  self->has_warned = TRUE;
  if (unspoken) {
    g_ptr_array_add (self->unspoken, g_strdup (unspoken));
    warning = gst_cltts_message_dup_error (message);
    if (!g_hash_table_add (self->reasons, g_strdup (warning->message)))
      return;
    g_clear_error (&warning);
  }
  warning = gst_cltts_message_dup_error (message);
  text = cltts_options_describe (warning);
  cltts_progress_break (&self->progress);
  cltts_command_log ("%s", text);
}

static void
take_speaker_message (ClttsRun *self, GstMessage *message)
{
  g_autoptr (GstStructure) fields = NULL;

  cltts_progress_add (&self->progress, message);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    warn (self, message);
  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ELEMENT)
    return;
  self->has_spoken |= gst_message_has_name (message, "cltts-started");
  fields = gst_structure_copy (gst_message_get_structure (message));
  if (self->on_message)
    self->on_message (fields, self->user_data);
  cltts_captions_add (self->captions, fields);
}

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  ClttsRun *self = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && !self->error)
    self->error = gst_cltts_message_dup_error (message);
  self->has_ended |= GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
  self->is_done |= self->has_ended || self->error;
  if (GST_MESSAGE_SRC (message) == GST_OBJECT (self->speaker))
    take_speaker_message (self, message);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_tick (gpointer data)
{
  cltts_progress_draw (&((ClttsRun *) data)->progress, cltts_run_get_position (data));
  return G_SOURCE_CONTINUE;
}

static gboolean
fail_for_signal (const ClttsRun *self, GError **error)
{
  g_set_error_literal (error, CLTTS_SIGNAL_ERROR, self->signal, "Interrupted.");
  return FALSE;
}

gboolean
cltts_run_play (ClttsRun *self, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (self->pipeline);
  guint watch = gst_bus_add_watch (bus, on_message, self);
  guint timer = g_timeout_add (TICK_MS, on_tick, self);

  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  while (!self->is_done)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (watch);
  g_source_remove (timer);

  if (!self->error && !self->signal)
    cltts_progress_finish (&self->progress, cltts_run_get_position (self));
  cltts_progress_break (&self->progress);
  if (self->error) {
    g_propagate_error (error, g_steal_pointer (&self->error));
    return FALSE;
  }
  if (self->signal && (!self->has_spoken || (self->output && !self->has_ended)))
    return fail_for_signal (self, error);
  if (self->has_warned && !self->has_spoken)
    return cltts_fail (error, CLTTS_ERROR_UTTERANCE, "Nothing could be spoken.");
  return TRUE;
}

gboolean
cltts_run_finish (ClttsRun *self, GError **error)
{
  if (!cltts_captions_finish (self->captions, cltts_run_get_position (self), error) ||
      !cltts_outputs_commit (self->outputs, !self->signal, error))
    return FALSE;
  for (const gchar *const *name = cltts_outputs_get_written (self->outputs); self->signal && *name;
       name++)
    cltts_command_log ("What was made so far is in %s", *name);
  for (guint i = 0; i < self->unspoken->len; i++)
    cltts_command_log ("Not spoken: %s", (const gchar *) self->unspoken->pdata[i]);
  if (self->signal)
    return fail_for_signal (self, error);
  return self->unspoken->len == 0 ||
      cltts_fail (error, CLTTS_ERROR_UTTERANCE, "The speech lacks the text that is listed above.");
}
