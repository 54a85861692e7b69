#include "gst/lib/jobs/production.h"

#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/settings-private.h"
#include "opencl/base/macros.h"
#include "src/error.h"

/* How often progress is reported, and a cancellation looked for. */
#define TICK (100 * GST_MSECOND)
/* Progress reaches 1 only once, at the very end. */
#define ALMOST_DONE 0.999

gboolean
cltts_production_open (ClttsProduction *self, const ClttsProductionFiles *files, GError **error)
{
  g_autoptr (GPtrArray) voice_files = gst_cltts_settings_list_files (self->settings, error);

  if (!voice_files)
    return FALSE;
  gst_cltts_job_warn_all (self->job, self->input->warnings);
  self->unspoken = g_ptr_array_new_with_free_func (g_free);
  self->outputs = cltts_outputs_new ();
  for (guint i = 0; i < voice_files->len; i++)
    cltts_outputs_protect (self->outputs, voice_files->pdata[i]);
  for (guint i = 0; self->input->paths && self->input->paths[i]; i++)
    cltts_outputs_protect (self->outputs, self->input->paths[i]);
  for (guint i = 0; files->other_inputs && files->other_inputs[i]; i++)
    cltts_outputs_protect (self->outputs, files->other_inputs[i]);

  if (files->output &&
      !(self->file = cltts_outputs_add (self->outputs, files->output, self->cancellable, error)))
    return FALSE;
  self->captions = cltts_captions_open (
      files->captions, files->stamps_words, self->outputs, self->cancellable, error);
  return self->captions != NULL;
}

void
cltts_production_add_unspoken (ClttsProduction *self, const gchar *text)
{
  g_ptr_array_add (self->unspoken, g_strdup (text));
}

/* Notes who speaks the cue that @fields, a "cltts-utterance", tells of. As in a script, only a
 * speaker who is given a voice is named. */
static void
note_cue_speaker (ClttsProduction *self, const GstStructure *fields)
{
  const GArray *cues = self->input->subtitles->cues;
  const ClttsCue *cue = (const ClttsCue *) cues->data;
  g_autofree gchar *speaker = NULL, *voice = NULL;
  GstClockTime start = 0;

  gst_structure_get_uint64 (fields, "input-pts", &start);
  while (
      self->next_cue < cues->len && (GstClockTime) cue[self->next_cue].start * GST_USECOND < start)
    self->next_cue++;
  if (self->next_cue < cues->len && (GstClockTime) cue[self->next_cue].start * GST_USECOND == start)
    speaker = cltts_cue_dup_speaker (&cue[self->next_cue++]);
  voice = gst_cltts_config_dup_voice_of (gst_cltts_settings_get_config (self->settings), speaker);
  self->cue_speaker = voice ? g_intern_string (speaker) : NULL;
}

static void
on_message (ClttsProduction *self, GstMessage *message)
{
  g_autoptr (GError) warning = NULL;
  const gchar *unspoken;

  if (GST_MESSAGE_SRC (message) != GST_OBJECT (gst_cltts_session_get_element (self->session)))
    return;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_PROGRESS)
    gst_structure_get_int (gst_message_get_structure (message), "percent", &self->loaded);
  self->has_spoken |= gst_message_has_name (message, "cltts-started");
  if (self->input->subtitles && gst_message_has_name (message, "cltts-utterance"))
    note_cue_speaker (self, gst_message_get_structure (message));
  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_WARNING)
    return;

  self->has_warned = TRUE;
  warning = gst_cltts_message_dup_error (message);
  unspoken = gst_cltts_message_get_unspoken (message);
  if (unspoken)
    cltts_production_add_unspoken (self, unspoken);
  if (!unspoken || g_hash_table_add (self->reasons, g_strdup (warning->message)))
    gst_cltts_job_warn_error (self->job, warning);
}

static void
on_sentence_started (ClttsProduction *self, const GstClttsSentence *sentence)
{
  const ClttsBook *book = self->input->book;

  for (; book && self->last_character < sentence->offset && self->last_byte < book->text->len;
       self->last_character++)
    self->last_byte += g_utf8_skip[(guchar) book->text->str[self->last_byte]];
  while (book && self->chapter + 1 < book->chapters->len &&
      cltts_book_get_chapter_end (book, self->chapter) <= self->last_byte)
    self->chapter++;
}

/* Returns: (nullable): who speaks the sentence that started last, if there is a cast */
static const gchar *
find_speaker (const ClttsProduction *self)
{
  const ClttsBook *book = self->input->book;

  if (!book)
    return self->cue_speaker;
  return g_array_index (
      book->passages, ClttsPassage, cltts_book_find_passage (book, self->last_byte))
      .speaker;
}

static void
on_sentence_finished (ClttsProduction *self, const GstClttsSentence *sentence)
{
  cltts_captions_add (self->captions, sentence, find_speaker (self));
  self->done = self->input->subtitles ? self->done + 1
                                      : sentence->offset + g_utf8_strlen (sentence->text, -1);
}

gboolean
cltts_production_build (ClttsProduction *self, GstElement *downstream, GError **error)
{
  self->session = gst_cltts_session_new_full (self->settings, downstream, error);
  if (!self->session)
    return FALSE;
  self->feeding = g_cancellable_new ();
  cltts_feeder_attach (gst_cltts_session_get_source (self->session), self->input, self->feeding);
  self->reasons = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (self->input->book)
    self->total = g_utf8_strlen (self->input->book->text->str, -1);
  if (self->input->subtitles)
    self->total = self->input->subtitles->cues->len;
  g_signal_connect_swapped (self->session, "message", G_CALLBACK (on_message), self);
  g_signal_connect_swapped (
      self->session, "sentence-started", G_CALLBACK (on_sentence_started), self);
  g_signal_connect_swapped (
      self->session, "sentence-finished", G_CALLBACK (on_sentence_finished), self);
  return TRUE;
}

GstClockTime
cltts_production_get_position (const ClttsProduction *self)
{
  gint64 position = 0;

  if (!self->film_duration)
    return gst_cltts_session_get_position (self->session);
  gst_element_query_position (self->sink, GST_FORMAT_TIME, &position);
  return MAX (position, 0);
}

/* Returns: (transfer full): such as ", in The Gate (2 of 9)"; empty unless there are several */
static gchar *
describe_chapter (const ClttsProduction *self)
{
  const ClttsBook *book = self->input->book;

  if (!book || book->chapters->len < 2)
    return g_strdup ("");
  return g_strdup_printf (", in %s (%u of %u)",
      cltts_input_get_chapter_title (self->input, self->chapter), self->chapter + 1,
      book->chapters->len);
}

static void
report_progress (const ClttsProduction *self, gboolean is_done)
{
  GstClockTime position = cltts_production_get_position (self);
  guint64 done = self->film_duration ? position : self->done;
  guint64 total = self->film_duration ? self->film_duration : self->total;
  guint seconds = position / GST_SECOND;
  gboolean is_loading = !self->has_spoken && self->loaded < 100;
  g_autofree gchar *chapter = describe_chapter (self);
  g_autofree gchar *activity = is_loading
      ? g_strdup_printf ("Loading the model: %d%%", self->loaded)
      : g_strdup_printf ("%u:%02u:%02u of %s%s", seconds / 3600, seconds / 60 % 60, seconds % 60,
            self->film_duration ? "the film" : "speech", chapter);

  if (is_loading || total == 0)
    gst_cltts_job_report (self->job, -1, activity);
  else
    gst_cltts_job_report (
        self->job, is_done ? 1 : MIN ((gdouble) done / (gdouble) total, ALMOST_DONE), activity);
}

/* An EOS from the source would come only after all the text that was read ahead. */
static void
end_output (GstElement *sink, gpointer unused)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");

  gst_pad_send_event (pad, gst_event_new_eos ());
}

gboolean
cltts_production_play (ClttsProduction *self, GError **error)
{
  GError *problem = NULL;

  if (self->input->subtitles && self->total == 0)
    return TRUE;
  gst_cltts_session_start (self->session);
  while (!gst_cltts_session_is_finished (self->session)) {
    g_autoptr (GstSample) sample = gst_cltts_session_pull_audio (self->session, TICK, &problem);

    if (sample)
      self->take_audio (self->taker, sample, &problem);
    if (problem)
      return cltts_fail_with (error, problem);
    if (!self->was_stopped && g_cancellable_is_cancelled (self->cancellable)) {
      self->was_stopped = TRUE;
      if (!self->has_spoken)
        return !g_cancellable_set_error_if_cancelled (self->cancellable, error);
      if (!self->sink)
        break;
      gst_element_call_async (self->sink, end_output, NULL, NULL);
    }
    if (!self->was_stopped)
      report_progress (self, gst_cltts_session_is_finished (self->session));
  }
  gst_cltts_session_cut_sentence (self->session, cltts_production_get_position (self));
  return self->has_spoken || !self->has_warned ||
      cltts_fail (error, CLTTS_ERROR_UTTERANCE, "Nothing could be spoken.");
}

gboolean
cltts_production_commit (ClttsProduction *self, GError **error)
{
  GStrv written = NULL;
  g_autofree gchar *names = NULL;

  if (cltts_captions_finish (self->captions, error))
    written = cltts_outputs_commit (self->outputs, !self->was_stopped, error);
  if (!written)
    return FALSE;
  gst_cltts_job_set_written (self->job, written);
  for (guint i = 0; i < self->unspoken->len; i++)
    gst_cltts_job_warn (self->job, "Not spoken: %s", (const gchar *) self->unspoken->pdata[i]);
  if (!self->was_stopped)
    return self->unspoken->len == 0 ||
        cltts_fail (error, CLTTS_ERROR_UTTERANCE,
            "The speech is finished, but it lacks %u piece%s of the text.", self->unspoken->len,
            self->unspoken->len == 1 ? "" : "s");
  names = g_strjoinv (" and ", written);
  return cltts_fail_in_domain (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "Stopped.%s%s",
      *written ? " What was made so far is in " : "", names);
}

void
cltts_production_clear (ClttsProduction *self)
{
  g_cancellable_cancel (self->feeding);
  g_clear_object (&self->session);
  g_clear_object (&self->feeding);
  g_clear_pointer (&self->captions, cltts_captions_free);
  g_clear_pointer (&self->outputs, cltts_outputs_free);
  g_clear_pointer (&self->unspoken, g_ptr_array_unref);
  g_clear_pointer (&self->reasons, g_hash_table_unref);
}
