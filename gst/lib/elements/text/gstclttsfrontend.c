#include "gst/lib/elements/text/gstclttsfrontend.h"

#include "gst/lib/elements/common/gstclttslog.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "gst/lib/elements/text/gstclttsbookmeta.h"
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/text/reading/reading.h"
#include "src/text/reading/spellout.h"

#define GST_CAT_DEFAULT gst_cltts_text_debug

/* A cue that is not live has time for another take if one runs away. */
#define TAKES_OF_A_CUE 3
#define MAX_WAITING_METAS 1024
/* Text that may end inside a word or a number waits this much longer than "turn-timeout". */
#define UNFINISHED_WORD_PATIENCE (3 * G_TIME_SPAN_SECOND)

/* The metas of one buffer of text, which wait for its speech. */
typedef struct {
  guint64 offset;
  GstBuffer *holder; /* has no memory, so that upstream gets its own back */
} Metas;

struct _GstClttsFrontend {
  GstClttsFrontendParams params;
  ClttsDocument *document;
  GstClttsEpoch *epoch;           /* of the last text; nullable */
  GstClttsConfig *arrival_config; /* of the last text; nullable */
  GArray *metas;                  /* Metas */

  /* As they were when the sentence under way began. */
  GstClttsConfig *config;
  ClttsTextOptions options;
  gboolean has_low_latency;

  gboolean has_spoken;    /* in this turn */
  ClttsBreak last_break;  /* the strongest since the last utterance */
  gboolean after_silence; /* the text asked for one, which takes the place of the usual pause */
  gboolean has_warned_of_hiding;
  guint64 turn_start;   /* the offset at which the application last ended a turn */
  guint64 start_offset; /* 0 once the text has got there */
};

/* A sentence whose utterances are being made. */
typedef struct {
  GstClttsFrontend *frontend;
  const GstClttsVoiceChoice *choice;
  const ClttsText *written;
  GArray *marks;
  GstClttsSound sound; /* its level is borrowed */
  gboolean shapes_voice;
  gboolean has_utterance;
  gboolean has_sounded; /* it has an utterance that is not before "start-offset" */
} Sentence;

static gboolean
is_live (const GstClttsFrontend *self)
{
  return gst_cltts_pacer_is_live (self->params.shared->pacer);
}

static void
refresh_config (GstClttsFrontend *self)
{
  const ClttsVoiceMarkup usual_voice = { .prosody = CLTTS_USUAL_PROSODY };
  GstClttsConfig *config = self->arrival_config ? gst_cltts_config_ref (self->arrival_config)
                                                : gst_cltts_shared_dup_config (self->params.shared);

  g_clear_pointer (&self->config, gst_cltts_config_unref);
  self->config = config;
  self->has_low_latency = config->low_latency == GST_CLTTS_LOW_LATENCY_ON ||
      (config->low_latency == GST_CLTTS_LOW_LATENCY_AUTO && is_live (self));
  self->options = (ClttsTextOptions){
    .normalize = config->settings.normalize,
    .skips_code = config->skip_code,
    .eager = self->has_low_latency && self->params.id == 0,
    .language = gst_cltts_voices_find_language (self->params.voices, config, &usual_voice),
  };
  gst_cltts_voices_describe_model (self->params.voices, &self->options);
}

static GstClockTime
take_pause (GstClttsFrontend *self)
{
  GstClockTime pause =
      self->after_silence ? 0 : gst_cltts_config_get_pause (self->config, self->last_break);

  self->last_break = CLTTS_BREAK_NONE;
  self->after_silence = FALSE;
  return (GstClockTime) ((gdouble) pause / self->config->settings.speed);
}

/* Returns: (transfer full) (nullable): the metas of the buffers that start before @offset */
static GstBufferList *
take_metas (GstClttsFrontend *self, guint64 offset)
{
  GstBufferList *list = NULL;

  while (self->metas->len > 0 && g_array_index (self->metas, Metas, 0).offset < offset) {
    if (!list)
      list = gst_buffer_list_new ();
    gst_buffer_list_add (list, gst_buffer_ref (g_array_index (self->metas, Metas, 0).holder));
    g_array_remove_index (self->metas, 0);
  }
  return list;
}

static gboolean
queue_item (GstClttsFrontend *self, GstClttsItem item)
{
  GstClttsShared *shared = self->params.shared;
  g_autofree gchar *content = item.utterance ? cltts_text_to_utf8 (item.utterance->text) : NULL;
  gconstpointer request = item.utterance ? item.utterance->request : NULL;

  item.epoch = gst_cltts_epoch_ref (self->epoch);
  item.id = self->params.id ? self->params.id : gst_cltts_shared_new_id (shared);
  if (item.utterance)
    cltts_request_set_pause (item.utterance->request, GST_TIME_AS_USECONDS (item.pause));
  if (!gst_cltts_queue_push (shared->queue, &item))
    return FALSE;
  if (content)
    GST_DEBUG_OBJECT (shared->element, "queued id %" G_GUINT64_FORMAT " as request %p: \"%s\"",
        item.id, request, content);
  return TRUE;
}

/* A word of ideographs that the dictionary lacks gets no phonemes, so it would be skipped unheard.
 */
static void
warn_of_silent_words (GstClttsFrontend *self, ClttsUtterance *utterance)
{
  const GArray *guesses = cltts_utterance_get_input (utterance)->guesses;

  for (guint i = 0; guesses && i < guesses->len; i++) {
    const ClttsNote *guess = &g_array_index (guesses, ClttsNote, i);
    g_autoptr (ClttsText) word = NULL;
    g_autoptr (GError) reason = NULL;

    if (*guess->value || !cltts_char_is_ideograph (utterance->text->chars[guess->start].c))
      continue;
    word = cltts_text_slice (utterance->text, guess->start, guess->end);
    cltts_fail_setting (&reason, CLTTS_ERROR_UTTERANCE, "lexicon",
        "The dictionary has no reading for a word. Give the word's reading in a lexicon.");
    gst_cltts_warn_unspoken (self->params.shared->element, word, reason);
  }
}

static gboolean
on_utterance (ClttsUtterance *utterance, gpointer user_data)
{
  Sentence *sentence = user_data;
  GstClttsFrontend *self = sentence->frontend;
  guint64 end = utterance->text->chars[utterance->text->length - 1].offset + 1;
  gboolean is_muted = end <= self->start_offset;
  GstClttsSound sound = sentence->sound;
  const GstClttsDryRun *dry_run = self->params.shared->extras.dry_run;
  const ClttsModelInput *input = cltts_utterance_get_input (utterance);

  if (input->phonemes)
    GST_DEBUG_OBJECT (self->params.shared->element, "the phonemes are \"%s\"", input->phonemes);
  if (!is_muted)
    warn_of_silent_words (self, utterance);
  if (dry_run && !is_muted)
    dry_run->func (&(GstClttsDryUtterance){ .utterance = utterance,
                       .voice = sentence->choice->voice,
                       .written = sentence->written,
                       .starts_sentence = !sentence->has_sounded,
                       .pause = take_pause (self) },
        dry_run->user_data);
  sentence->has_utterance = TRUE;
  sentence->has_sounded |= !is_muted;
  if (dry_run || (is_muted && !sentence->shapes_voice)) {
    cltts_utterance_free (utterance);
    return TRUE;
  }
  if (!is_muted)
    self->start_offset = 0;
  self->has_spoken = TRUE;
  if (sound.level)
    cltts_voice_level_ref (sound.level);
  return queue_item (self,
      (GstClttsItem){
          .kind = GST_CLTTS_ITEM_SPEECH,
          .utterance = utterance,
          .voice = g_strdelimit (
              g_strjoin ("#", sentence->choice->name, sentence->choice->settings.voice, NULL), "\n",
              ' '),
          .sound = sound,
          .is_muted = is_muted,
          .wants_phonemes = self->config->phoneme_times,
          .written = cltts_text_slice (sentence->written, 0, sentence->written->length),
          .marks = cltts_notes_take_before (sentence->marks, end),
          .metas = take_metas (self, end),
          .pause = take_pause (self),
      });
}

static const gchar *
choose_language (const ClttsSentence *sentence, const GstClttsVoiceChoice *choice)
{
  if (sentence->voice_markup.language)
    return sentence->voice_markup.language;
  return choice->voice->language ? choice->voice->language : sentence->guessed_language;
}

static gboolean
make_utterances (GstClttsFrontend *self, const ClttsSentence *sentence,
    const GstClttsVoiceChoice *choice, const ClttsLexicon *lexicon, GError **error)
{
  g_auto (ClttsReading) reading = { 0 };
  const ClttsProsody *prosody = &sentence->voice_markup.prosody;
  gboolean shapes_voice = gst_cltts_voice_record_count (choice->record, sentence->text->length);
  const gchar *language = choose_language (sentence, choice);
  gdouble pitch = self->config->pitch + prosody->pitch;
  Sentence in_hand = {
    .frontend = self,
    .choice = choice,
    .marks = sentence->marks,
    .sound = {
      .level = choice->record->level,
      .teaches_level = shapes_voice,
      .volume = MIN (self->config->volume * prosody->volume, GST_CLTTS_MAX_VOLUME),
      .pitch = CLAMP (pitch, -GST_CLTTS_MAX_PITCH, GST_CLTTS_MAX_PITCH),
    },
    .shapes_voice = shapes_voice,
  };
  const ClttsUtteranceParams params = {
    .engine = choice->engine,
    .stream = self->epoch->stream,
    .settings = &choice->settings,
    .voice = choice->voice,
    .pronunciations = sentence->pronunciations,
    .is_live = self->has_low_latency || is_live (self),
    .is_awaited = self->has_low_latency && !self->has_spoken && !self->params.is_cue,
    .is_dry = self->params.shared->extras.dry_run != NULL,
    .work = self->params.shared->extras.work_folder,
    .cancellable = self->epoch->cancellable,
    .func = on_utterance,
    .user_data = &in_hand,
  };

  if (!shapes_voice &&
      sentence->text->chars[sentence->text->length - 1].offset < self->start_offset)
    return TRUE;
  cltts_reading_init (&reading, sentence, choice->settings.normalize, language, lexicon);
  /* Such a model takes letters, and so has no espeak-ng to read digits for it. */
  if (choice->settings.normalize &&
      cltts_engine_get_model (choice->engine)->capabilities & CLTTS_MODEL_ANY_LANGUAGE)
    cltts_spellout_digits (reading.spoken, language);
  in_hand.written = reading.written;
  if (!gst_cltts_voices_check_script (
          self->params.voices, choice, sentence->text, reading.spoken, sentence->pronunciations))
    return TRUE;
  if (!cltts_utterances_make (&params, reading.spoken, error))
    return FALSE;
  return in_hand.has_utterance ||
      !cltts_text_has_alnum (reading.spoken, 0, reading.spoken->length) ||
      cltts_fail_setting (error, CLTTS_ERROR_UTTERANCE, "model",
          "The voice has no sound for any of these characters. Choose another model.");
}

static void
speak_sentence (GstClttsFrontend *self, const ClttsSentence *sentence, GError **error)
{
  GstClttsVoices *voices = self->params.voices;
  g_auto (GstClttsVoiceChoice) choice = { 0 };
  g_autoptr (GError) problem = NULL;
  const ClttsLexicon *lexicon;

  if (!gst_cltts_voices_get_lexicon (voices, self->config, &lexicon, error) ||
      !gst_cltts_voices_choose (
          voices, &choice, self->config, &sentence->voice_markup, self->epoch->cancellable, error))
    return;
  choice.settings.low_latency = self->has_low_latency;
  if (choice.settings.max_takes == 0 && self->params.is_cue && !is_live (self))
    choice.settings.max_takes = TAKES_OF_A_CUE;
  if (make_utterances (self, sentence, &choice, lexicon, &problem) || !problem)
    return;

  /* One sentence that the voice cannot read must not end a live stream for good. */
  if (g_error_matches (problem, CLTTS_ERROR, CLTTS_ERROR_UTTERANCE) ||
      (is_live (self) && g_error_matches (problem, CLTTS_ERROR, CLTTS_ERROR_SETTINGS)))
    gst_cltts_warn_unspoken (self->params.shared->element, sentence->text, problem);
  else
    g_propagate_error (error, g_steal_pointer (&problem));
}

static void
on_sentence (const ClttsSentence *sentence, gpointer user_data)
{
  GstClttsFrontend *self = user_data;
  gboolean has_silence = sentence->silence != CLTTS_NO_SILENCE;
  GError *error = NULL;

  if (gst_cltts_epoch_is_cancelled (self->epoch))
    return;
  self->last_break = MAX (self->last_break, sentence->before);
  if (sentence->text->length > 0)
    speak_sentence (self, sentence, &error);

  if (error)
    gst_cltts_queue_fail (self->params.shared->queue, error);
  else if (self->start_offset == 0 && (has_silence || sentence->marks->len > 0))
    queue_item (self,
        (GstClttsItem){ .kind = GST_CLTTS_ITEM_SILENCE,
            .marks = g_array_ref (sentence->marks),
            .pause = has_silence ? sentence->silence * GST_USECOND : 0 });
  self->after_silence |= has_silence;
  refresh_config (self);
}

static const gchar *
find_language (const ClttsVoiceMarkup *markup, gpointer user_data)
{
  GstClttsFrontend *self = user_data;

  return gst_cltts_voices_find_language (self->params.voices, self->config, markup);
}

static void
on_malformed (const gchar *what, guint64 offset, gpointer user_data)
{
  GstClttsFrontend *self = user_data;

  if (!gst_cltts_epoch_is_cancelled (self->epoch))
    gst_cltts_warn (self->params.shared->element,
        "The markup has %s at character %" G_GUINT64_FORMAT
        ", so the text after it is read as it stands. Close it there.",
        what, offset);
}

static void
metas_clear (gpointer data)
{
  gst_buffer_unref (((Metas *) data)->holder);
}

GstClttsFrontend *
gst_cltts_frontend_new (const GstClttsFrontendParams *params)
{
  g_autoptr (GstClttsFrontend) self = g_new0 (GstClttsFrontend, 1);
  GError *error = NULL;

  self->params = *params;
  self->metas = cltts_owning_array_new (sizeof (Metas), metas_clear);
  self->document = cltts_document_new (
      &(ClttsDocumentParams){
          .format = params->format,
          .inline_tags = params->shared->extras.inline_tags,
          .encoding = params->encoding,
          .on_malformed = on_malformed,
          .composer = { .options = &self->options,
              .is_cue = params->is_cue,
              .guesser = params->is_cue ? gst_cltts_voices_get_cue_guesser (params->voices) : NULL,
              .func = on_sentence,
              .find_language = find_language,
              .user_data = self },
      },
      &error);
  if (!self->document) {
    gst_cltts_queue_fail (params->shared->queue, error);
    return NULL;
  }
  refresh_config (self);
  if (params->id == 0)
    self->start_offset = self->config->start_offset;
  return g_steal_pointer (&self);
}

void
gst_cltts_frontend_free (GstClttsFrontend *self)
{
  g_clear_pointer (&self->document, cltts_document_free);
  g_clear_pointer (&self->epoch, gst_cltts_epoch_unref);
  g_clear_pointer (&self->config, gst_cltts_config_unref);
  g_clear_pointer (&self->arrival_config, gst_cltts_config_unref);
  g_array_unref (self->metas);
  g_free (self);
}

static void
keep_metas (GstClttsFrontend *self, GstBuffer *buffer)
{
  Metas metas = { .offset = cltts_document_get_offset (self->document) };
  gpointer state = NULL;

  if (!gst_buffer_iterate_meta (buffer, &state) || self->metas->len == MAX_WAITING_METAS)
    return;
  metas.holder = gst_buffer_copy_region (buffer, GST_BUFFER_COPY_META, 0, (gsize) -1);
  if (gst_cltts_book_meta_get (metas.holder))
    gst_buffer_remove_meta (metas.holder, &gst_cltts_book_meta_get (metas.holder)->meta);
  g_array_append_val (self->metas, metas);
}

/* An error in text that was interrupted harms nobody. @error: (transfer full) (nullable) */
static void
report_text_error (GstClttsFrontend *self, GError *error)
{
  if (error && !gst_cltts_epoch_is_cancelled (self->epoch))
    gst_cltts_queue_fail (self->params.shared->queue, g_steal_pointer (&error));
  g_clear_error (&error);
}

static void
push_book (
    GstClttsFrontend *self, const GstClttsBookMeta *meta, const GstMapInfo *map, GError **error)
{
  /* "language-code" overrides the book's main language, but not that of a foreign passage. */
  gboolean has_language_code = cltts_setting_or (self->config->settings.language, NULL) != NULL;

  cltts_document_push_parsed (self->document,
      &(ClttsParsedText){ .text = (const gchar *) map->data,
          .size = map->size,
          .passages = meta->passages,
          .language = has_language_code ? NULL : meta->language },
      error);
}

void
gst_cltts_frontend_push (
    GstClttsFrontend *self, GstClttsEpoch *epoch, GstClttsConfig *config, GstBuffer *buffer)
{
  const GstClttsBookMeta *book_meta = gst_cltts_book_meta_get (buffer);
  GError *error = NULL;
  GstMapInfo map;

  g_return_if_fail (epoch != NULL);

  /* The old epoch is cancelled, so nothing that this finds is spoken. */
  if (self->epoch && self->epoch != epoch) {
    cltts_document_finish (self->document, NULL);
    g_array_set_size (self->metas, 0);
    self->has_spoken = FALSE;
  }
  gst_cltts_epoch_replace (&self->epoch, epoch);
  gst_cltts_config_replace (&self->arrival_config, config);
  if (cltts_document_is_between_sentences (self->document))
    refresh_config (self);
  keep_metas (self, buffer);

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return;
  if (book_meta)
    push_book (self, book_meta, &map, &error);
  else
    cltts_document_push (self->document, map.data, map.size, &error);
  gst_buffer_unmap (buffer, &map);
  report_text_error (self, error);
}

gint64
gst_cltts_frontend_get_release_time (const GstClttsFrontend *self, gint64 timeout)
{
  if (!self->options.eager)
    return G_MAXINT64;
  return timeout +
      (cltts_document_may_end_inside_word (self->document) ? UNFINISHED_WORD_PATIENCE : 0);
}

void
gst_cltts_frontend_release (GstClttsFrontend *self)
{
  cltts_document_release (self->document);
  self->has_spoken = FALSE;
}

void
gst_cltts_frontend_end_turn (GstClttsFrontend *self)
{
  cltts_document_end_turn (self->document);
  self->has_spoken = FALSE;
}

void
gst_cltts_frontend_announce_turn (GstClttsFrontend *self, gboolean has_timed_out)
{
  guint64 offset = cltts_document_get_offset (self->document);

  if (!self->epoch || offset == self->turn_start)
    return;
  if (!has_timed_out)
    self->turn_start = offset;
  if (!has_timed_out && !self->has_warned_of_hiding && cltts_document_is_hiding (self->document)) {
    self->has_warned_of_hiding = TRUE;
    gst_cltts_warn (self->params.shared->element,
        "A turn ended inside a <think> block or a comment. The text stays unspoken until that is "
        "closed, or until the stream ends.");
  }
  gst_cltts_queue_push (self->params.shared->queue,
      &(GstClttsItem){
          .kind = GST_CLTTS_ITEM_NOTICE,
          .epoch = gst_cltts_epoch_ref (self->epoch),
          .notice = gst_structure_new ("cltts-turn-finished", "offset", G_TYPE_UINT64, offset,
              "timed-out", G_TYPE_BOOLEAN, has_timed_out, NULL),
      });
}

void
gst_cltts_frontend_start_chapter (GstClttsFrontend *self)
{
  cltts_document_end_text (self->document);
  self->last_break = CLTTS_BREAK_CHAPTER;
}

void
gst_cltts_frontend_finish (GstClttsFrontend *self)
{
  GError *error = NULL;

  cltts_document_finish (self->document, &error);
  report_text_error (self, error);
}
