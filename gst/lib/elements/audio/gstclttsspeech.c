#include "gst/lib/elements/audio/gstclttsspeech.h"

#include <math.h>

#include "gst/lib/elements/audio/gstclttsstage.h"
#include "gst/lib/elements/audio/gstclttswarp.h"
#include "gst/lib/elements/common/gstclttsmessages.h"
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/phonemes/phones.h"
#include "src/text/core/notes.h"

/* The mouth does not come to rest in a shorter gap between two sounds. */
#define MIN_REST (100 * GST_MSECOND)

/* The audio of one utterance. It stays as the model made it until the speech is placed, since a
 * cue's compression is known only then, and audio should be stretched only once. */
typedef struct {
  GstClttsStageParams params; /* but for the placement's part in them; it owns the sound's level */
  gchar *voice;
  guint64 start;
  guint64 n_read;       /* at the model's rate */
  GArray *unwritten;    /* floats */
  GstClttsStage *stage; /* made at its first write */
  gboolean is_written;  /* to its end */
} Part;

/* Positions count samples at the output's rate from the speech's start, before compression. */
struct _GstClttsSpeech {
  GstElement *element;
  guint rate;
  guint64 id;

  GQueue parts;       /* those that are not wholly written */
  guint64 length;     /* up to the end of what was read */
  GstClttsItem *open; /* nullable; its part is the last */
  gboolean open_is_described;

  GString *content;
  GString *text; /* as written */
  guint64 offset;
  GArray *words; /* ClttsWord */
  gboolean words_are_guessed;
  GArray *phones;        /* ClttsPhone; empty unless they are asked for */
  gboolean lacks_phones; /* of some utterance */
  GQueue actions;
  guint takes;

  GArray *knots; /* GstClttsKnot; empty unless the speech is warped */
  gboolean is_placed;
  GstClttsPlacement placement;
  GstClockTime start_time;
  guint64 written; /* the position on the timeline after the last write */
  gboolean was_cut;
};

static void
part_free (Part *self)
{
  g_clear_pointer (&self->stage, gst_cltts_stage_free);
  g_array_unref (self->unwritten);
  g_clear_pointer (&self->params.sound.level, cltts_voice_level_unref);
  g_free (self->voice);
  g_free (self);
}

/* Returns: the position of the model's sample @index */
static guint64
part_locate (const Part *self, guint64 index)
{
  guint64 stretched = (guint64) llround ((gdouble) index / self->params.tempo);

  return self->start +
      gst_util_uint64_scale_round (stretched, self->params.output_rate, self->params.model_rate);
}

GstClttsSpeech *
gst_cltts_speech_new (GstElement *element, guint rate, guint64 id)
{
  return cltts_new (GstClttsSpeech, .element = element, .rate = rate, .id = id,
      .content = g_string_new (NULL), .text = g_string_new (NULL),
      .words = cltts_string_owning_array_new (ClttsWord, text), .phones = cltts_phones_new (),
      .takes = 1, .knots = g_array_new (FALSE, FALSE, sizeof (GstClttsKnot)));
}

void
gst_cltts_speech_free (GstClttsSpeech *self)
{
  g_clear_pointer (&self->open, gst_cltts_item_free);
  g_queue_clear_full (&self->parts, (GDestroyNotify) part_free);
  g_queue_clear_full (&self->actions, (GDestroyNotify) gst_cltts_action_free);
  g_string_free (self->content, TRUE);
  g_string_free (self->text, TRUE);
  g_array_unref (self->words);
  g_array_unref (self->phones);
  g_array_unref (self->knots);
  g_free (self);
}

static void
add_mark (GstClttsSpeech *self, const ClttsNote *mark, guint64 position)
{
  gst_cltts_actions_insert (&self->actions,
      &(GstClttsAction){ .position = position,
          .message = gst_structure_new ("cltts-mark", "id", G_TYPE_UINT64, self->id, "name",
              G_TYPE_STRING, mark->value, NULL) });
}

static void
add_heard (GstClttsSpeech *self, guint64 offset, guint64 position)
{
  gst_cltts_actions_insert (&self->actions,
      &(GstClttsAction){ .position = position, .heard = { .id = self->id, .offset = offset } });
}

static Part *
get_open_part (const GstClttsSpeech *self)
{
  return self->parts.tail->data;
}

void
gst_cltts_speech_add (GstClttsSpeech *self, GstClttsItem *item)
{
  guint64 pause = gst_util_uint64_scale_round (item->pause, self->rate, GST_SECOND);
  Part *part;

  g_return_if_fail (!self->open && !self->is_placed);

  if (item->kind == GST_CLTTS_ITEM_SILENCE) {
    for (guint i = 0; i < item->marks->len; i++)
      add_mark (self, &g_array_index (item->marks, ClttsNote, i), self->length);
    self->length += pause;
    gst_cltts_item_free (item);
    return;
  }

  if (self->length > 0)
    self->length += pause;
  part = g_new0 (Part, 1);
  part->voice = g_steal_pointer (&item->voice);
  part->params = (GstClttsStageParams){
    .voice = part->voice,
    .model_rate = item->utterance->sample_rate,
    .output_rate = self->rate,
    .tempo = 1,
    .sound = item->sound,
  };
  item->sound.level = NULL;
  part->start = self->length;
  part->unwritten = g_array_new (FALSE, FALSE, sizeof (gfloat));
  g_queue_push_tail (&self->parts, part);
  self->open = item;
  self->open_is_described = FALSE;
}

ClttsUtterance *
gst_cltts_speech_get_open (const GstClttsSpeech *self)
{
  return self->open ? self->open->utterance : NULL;
}

/* Adds the words of the open utterance. @n_samples: all of the model's, or 0 while they are unknown
 */
static void
find_words (GstClttsSpeech *self, guint64 n_samples)
{
  ClttsUtterance *utterance = self->open->utterance;
  const GArray *spans = cltts_utterance_get_input (utterance)->words;
  g_autoptr (GArray) guess = NULL;
  guint first = self->words->len;

  if (!spans) {
    spans = guess = cltts_spans_estimate (utterance->text, n_samples, utterance->sample_rate);
    self->words_are_guessed = TRUE;
  }
  cltts_words_append (self->words, self->open->written, utterance->text, spans);
  for (guint i = first; i < self->words->len; i++) {
    ClttsWord *word = &g_array_index (self->words, ClttsWord, i);

    word->from = part_locate (get_open_part (self), word->from);
    word->to = part_locate (get_open_part (self), word->to);
  }
}

/* Guessed times would move the lips to other sounds than are heard, so there are none. */
static void
find_phones (GstClttsSpeech *self)
{
  const GArray *phones = cltts_utterance_get_input (self->open->utterance)->phones;

  self->lacks_phones |= !phones;
  if (!phones &&
      g_object_replace_data (
          G_OBJECT (self->element), "cltts-lacks-phones", NULL, self->element, NULL, NULL))
    gst_cltts_warn_setting (self->element, "phoneme-times",
        "This speech has no times for its phonemes. Choose a Kokoro or Piper voice, or move the "
        "mouth by the sound's level.");
  for (guint i = 0; phones && i < phones->len; i++) {
    ClttsPhone phone = g_array_index (phones, ClttsPhone, i);

    phone.from = part_locate (get_open_part (self), phone.from);
    phone.to = part_locate (get_open_part (self), phone.to);
    g_array_append_val (self->phones, phone);
  }
}

static void
append_text (GString *all, const ClttsText *text)
{
  g_autofree gchar *utf8 = cltts_text_to_utf8 (text);

  g_string_append_printf (all, "%s%s", all->len ? " " : "", utf8);
}

/* Notes the text, words, marks and metas of the open utterance, once. */
static void
describe_open (GstClttsSpeech *self, guint64 n_samples)
{
  GstClttsItem *item = self->open;
  g_autoptr (ClttsText) written = NULL;
  guint64 position = get_open_part (self)->start;
  guint next = self->words->len;

  if (self->open_is_described)
    return;
  self->open_is_described = TRUE;
  written = cltts_words_find_written (item->written, item->utterance->text);
  if (self->content->len == 0)
    self->offset = (written->length ? written : item->utterance->text)->chars[0].offset;
  append_text (self->content, item->utterance->text);
  append_text (self->text, written);
  find_words (self, n_samples);
  if (item->wants_phonemes)
    find_phones (self);

  add_heard (self, item->utterance->text->chars[0].offset, position);
  for (guint i = next; i < self->words->len; i++) {
    const ClttsWord *word = &g_array_index (self->words, ClttsWord, i);

    add_heard (self, word->end_offset, (word->from + word->to) / 2);
  }
  for (guint i = 0; i < item->marks->len; i++) {
    const ClttsNote *mark = &g_array_index (item->marks, ClttsNote, i);
    const ClttsWord *words = (const ClttsWord *) self->words->data;

    for (; next < self->words->len && words[next].offset < mark->start; next++)
      position = next + 1 < self->words->len ? words[next + 1].from : words[next].to;
    add_mark (self, mark, position);
  }
  if (item->metas)
    gst_cltts_actions_insert (&self->actions,
        &(GstClttsAction){
            .position = get_open_part (self)->start, .metas = g_steal_pointer (&item->metas) });
}

static void
close_open (GstClttsSpeech *self)
{
  const ClttsText *text = self->open->utterance->text;
  guint64 n_read = get_open_part (self)->n_read;

  if (n_read > 0) {
    describe_open (self, n_read);
    add_heard (self, text->chars[text->length - 1].offset + 1, self->length);
  }
  self->takes = MAX (self->takes, cltts_utterance_get_input (self->open->utterance)->takes);
  g_clear_pointer (&self->open, gst_cltts_item_free);
}

static gboolean
concerns_one_utterance (const GError *error)
{
  return g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_UTTERANCE) ||
      g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_BAD_OUTPUT) ||
      g_error_matches (error, CLTTS_ERROR, CLTTS_ERROR_RUNAWAY);
}

/* A take that ran away is cut off far past the length of its text, so no text is missing. */
static void
warn_of_failure (GstClttsSpeech *self, GError **problem)
{
  const ClttsText *spoken = self->open->utterance->text;
  g_autoptr (ClttsText) written = cltts_words_find_written (self->open->written, spoken);
  g_autofree gchar *content = cltts_text_to_utf8 (spoken);

  if (g_error_matches (*problem, CLTTS_ERROR, CLTTS_ERROR_RUNAWAY)) {
    g_prefix_error (problem, "In \"%s\": ", content);
    gst_cltts_post_error (self->element, GST_MESSAGE_WARNING, *problem);
  } else {
    gst_cltts_warn_unspoken (self->element, written->length ? written : spoken, *problem);
  }
}

gboolean
gst_cltts_speech_read (GstClttsSpeech *self, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (GBytes) audio = NULL;

  g_return_val_if_fail (self->open != NULL, FALSE);

  audio = cltts_utterance_read (self->open->utterance, &problem);
  if (audio) {
    Part *part = get_open_part (self);
    gsize count = g_bytes_get_size (audio) / sizeof (gfloat);

    part->params.tempo = cltts_utterance_get_stretch (self->open->utterance);
    g_array_append_vals (part->unwritten, g_bytes_get_data (audio, NULL), count);
    part->n_read += count;
    self->length = part_locate (part, part->n_read);
    return TRUE;
  }
  if (problem && !concerns_one_utterance (problem))
    return cltts_fail_with (error, g_steal_pointer (&problem));
  if (problem)
    warn_of_failure (self, &problem);
  close_open (self);
  return TRUE;
}

gboolean
gst_cltts_speech_can_be_placed (const GstClttsSpeech *self)
{
  return !self->open || get_open_part (self)->n_read > 0;
}

/* Returns: all the samples of the open utterance, or 0 if its model has not told */
static guint64
get_announced_samples (const GstClttsSpeech *self)
{
  if (!self->open || !gst_cltts_speech_can_be_placed (self))
    return 0;
  return cltts_utterance_get_input (self->open->utterance)->n_samples;
}

gboolean
gst_cltts_speech_knows_length (const GstClttsSpeech *self)
{
  return !self->open || get_announced_samples (self) > 0;
}

guint64
gst_cltts_speech_get_length (const GstClttsSpeech *self)
{
  guint64 announced = get_announced_samples (self);

  return announced ? part_locate (get_open_part (self), announced) : self->length;
}

void
gst_cltts_speech_pin (GstClttsSpeech *self, guint64 offset, gint64 wanted)
{
  guint64 position = gst_cltts_speech_get_length (self);
  GstClttsKnot *knot;

  if (self->open)
    describe_open (self, 0);
  for (guint i = self->words->len;
       i-- > 0 && g_array_index (self->words, ClttsWord, i).offset >= offset;)
    position = MIN (position, g_array_index (self->words, ClttsWord, i).from);
  knot = gst_cltts_warp_add_knot (self->knots, position);
  knot->has_time = TRUE;
  knot->wanted = wanted;
}

void
gst_cltts_speech_warp (
    GstClttsSpeech *self, guint64 room, gdouble max_compression, GstClttsPlacement *placement)
{
  guint64 delay;

  gst_cltts_warp_add_knot (self->knots, 0);
  gst_cltts_warp_add_knot (self->knots, gst_cltts_speech_get_length (self));
  if (self->knots->len < 2) {
    g_array_set_size (self->knots, 0);
    return;
  }
  for (const GList *link = self->parts.head; link && link->next; link = link->next) {
    const Part *part = link->data, *next = link->next->data;

    if (part_locate (part, part->n_read) < next->start) {
      gst_cltts_warp_add_knot (self->knots, part_locate (part, part->n_read))->starts_pause = TRUE;
      gst_cltts_warp_add_knot (self->knots, next->start);
    }
  }
  delay = gst_cltts_warp_solve (self->knots,
      &(GstClttsWarpParams){ .rate = self->rate,
          .compression = placement->compression,
          .max_compression = max_compression,
          .room = room });
  placement->start += delay;
  placement->max_length -= delay;
  placement->compression = 1;
  for (guint i = 0; i + 1 < self->knots->len; i++)
    placement->compression =
        MAX (placement->compression, gst_cltts_warp_get_tempo (self->knots, i));
}

/* Returns: (transfer full) (element-type GstClttsTempoChange): the warp, as @part's stage takes it
 */
static GArray *
list_tempo_changes (const GstClttsSpeech *self, const Part *part)
{
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (GstClttsTempoChange));
  gdouble scale = part->params.tempo * part->params.model_rate / self->rate;

  for (guint i = 0; i + 1 < self->knots->len; i++) {
    const GstClttsKnot *knot = &g_array_index (self->knots, GstClttsKnot, i);
    GstClttsTempoChange change = {
      .from = (guint64) ((gdouble) (MAX (knot->position, part->start) - part->start) * scale),
      .factor = gst_cltts_warp_get_tempo (self->knots, i),
    };

    if (!knot->starts_pause)
      g_array_append_val (changes, change);
  }
  return changes;
}

/* Returns: where @position is on the timeline */
static guint64
to_timeline (const GstClttsSpeech *self, guint64 position)
{
  guint64 heard = self->knots->len > 0
      ? gst_cltts_warp_apply (self->knots, position)
      : (guint64) llround ((gdouble) position / self->placement.compression);

  return self->placement.start + MIN (heard, self->placement.max_length);
}

/* Appends @entry (transfer full) to @array, with the running times of @from and @to, unless the
 * speech is cut off before it. */
static void
append_timed (const GstClttsSpeech *self, GValue *array, GstStructure *entry, guint64 from,
    guint64 to, const GstClttsTimeline *timeline)
{
  g_auto (GValue) value = G_VALUE_INIT;

  gst_structure_set (entry, "start", G_TYPE_UINT64,
      gst_cltts_timeline_to_time (timeline, to_timeline (self, from)), "end", G_TYPE_UINT64,
      gst_cltts_timeline_to_time (timeline, to_timeline (self, to)), NULL);
  g_value_take_boxed (g_value_init (&value, GST_TYPE_STRUCTURE), entry);
  if (to_timeline (self, from) - self->placement.start < self->placement.max_length)
    gst_value_array_append_value (array, &value);
}

static void
add_phonemes (const GstClttsSpeech *self, GstStructure *message, const GstClttsTimeline *timeline)
{
  g_autoptr (GArray) track = cltts_phones_join (self->phones, gst_cltts_speech_get_length (self),
      gst_util_uint64_scale (MIN_REST, self->rate, GST_SECOND));
  GValue phonemes = G_VALUE_INIT;

  gst_value_array_init (&phonemes, track->len);
  for (guint i = 0; i < track->len; i++) {
    const ClttsPhone *phone = &g_array_index (track, ClttsPhone, i);

    append_timed (self, &phonemes,
        gst_structure_new ("phoneme", "ipa", G_TYPE_STRING, phone->ipa, "viseme", G_TYPE_STRING,
            phone->viseme, NULL),
        phone->from, phone->to, timeline);
  }
  gst_structure_take_value (message, "phonemes", &phonemes);
}

static void
add_words (const GstClttsSpeech *self, GstStructure *message, const GstClttsTimeline *timeline)
{
  GValue words = G_VALUE_INIT;

  gst_value_array_init (&words, self->words->len);
  for (guint i = 0; i < self->words->len; i++) {
    const ClttsWord *word = &g_array_index (self->words, ClttsWord, i);

    append_timed (self, &words,
        gst_structure_new (
            "word", "text", G_TYPE_STRING, word->text, "offset", G_TYPE_UINT64, word->offset, NULL),
        word->from, word->to, timeline);
  }
  gst_structure_take_value (message, "words", &words);
}

static GstStructure *
new_message (const GstClttsSpeech *self, const gchar *name)
{
  return gst_structure_new (name, "id", G_TYPE_UINT64, self->id, "running-time", G_TYPE_UINT64,
      self->start_time, "content", G_TYPE_STRING, self->content->str, "text", G_TYPE_STRING,
      self->text->str, "offset", G_TYPE_UINT64, self->offset, NULL);
}

void
gst_cltts_speech_place (
    GstClttsSpeech *self, const GstClttsPlacement *placement, GstClttsOutput *output)
{
  const GstClttsTimeline *timeline = gst_cltts_output_get_timeline (output);
  GstStructure *started;

  g_return_if_fail (!self->is_placed && gst_cltts_speech_can_be_placed (self));

  self->is_placed = TRUE;
  self->placement = *placement;
  self->written = placement->start;
  self->start_time = gst_cltts_timeline_to_time (timeline, placement->start);
  if (self->open)
    describe_open (self, 0);
  if (self->content->len == 0)
    return;

  started = new_message (self, "cltts-started");
  if (!self->words_are_guessed)
    add_words (self, started, timeline);
  if (self->phones->len > 0 && !self->lacks_phones)
    add_phonemes (self, started, timeline);
  gst_cltts_output_schedule (
      output, &(GstClttsAction){ .position = placement->start, .message = started });
}

/* Guessed words may lie past the end, so actions follow the audio. */
static void
hand_over_actions (GstClttsSpeech *self, GstClttsOutput *output, guint64 end)
{
  while (self->actions.length > 0 &&
      (!self->open ||
          to_timeline (self, ((GstClttsAction *) self->actions.head->data)->position) < end)) {
    g_autofree GstClttsAction *action = g_queue_pop_head (&self->actions);

    action->position = MIN (to_timeline (self, action->position), end);
    gst_cltts_output_schedule (output, action);
  }
}

static void
schedule_end (GstClttsSpeech *self, GstClttsOutput *output, guint64 end)
{
  GstStructure *message = new_message (self, "cltts-utterance");

  gst_structure_set (message, "pts", G_TYPE_UINT64, self->start_time, "input-pts", G_TYPE_UINT64,
      self->placement.input_start, "input-duration", G_TYPE_UINT64, self->placement.input_duration,
      "actual-duration", G_TYPE_UINT64,
      gst_cltts_timeline_to_time (gst_cltts_output_get_timeline (output), end) - self->start_time,
      "compression-factor", G_TYPE_DOUBLE, self->placement.compression, "takes", G_TYPE_UINT,
      self->takes, "clipped", G_TYPE_BOOLEAN, gst_cltts_speech_was_clipped (self), NULL);
  gst_cltts_output_schedule (output, &(GstClttsAction){ .position = end, .message = message });
}

/* @output: (nullable) */
static void
write_part (GstClttsSpeech *self, Part *part, gboolean is_whole, GstClttsOutput *output)
{
  if (part->is_written)
    return;
  part->is_written = is_whole;
  if (!part->stage) {
    g_autoptr (GArray) changes = self->knots->len > 0 ? list_tempo_changes (self, part) : NULL;
    GstClttsStageParams params = part->params;

    self->written = MAX (self->written, to_timeline (self, part->start));
    params.changes = changes;
    params.tempo *= changes ? 1 : self->placement.compression;
    params.max_length = self->placement.max_length - (self->written - self->placement.start);
    part->stage = gst_cltts_stage_new (&params);
  }
  gst_cltts_stage_process (part->stage, part->unwritten, is_whole);
  if (output)
    gst_cltts_output_write (output, self->written, part->unwritten);
  self->written += part->unwritten->len;
  g_array_set_size (part->unwritten, 0);
  self->was_cut |= gst_cltts_stage_has_cut (part->stage);
}

/* @output: (nullable) */
static void
write_parts (GstClttsSpeech *self, GstClttsOutput *output)
{
  while (self->parts.length > (self->open ? 1 : 0)) {
    write_part (self, g_queue_peek_head (&self->parts), TRUE, output);
    part_free (g_queue_pop_head (&self->parts));
  }
  if (self->open)
    write_part (self, get_open_part (self),
        get_open_part (self)->n_read == get_announced_samples (self), output);
}

void
gst_cltts_speech_discard (GstClttsSpeech *self)
{
  g_return_if_fail (!self->is_placed && gst_cltts_speech_can_be_placed (self));

  self->placement = (GstClttsPlacement){ .compression = 1, .max_length = G_MAXUINT64 };
  write_parts (self, NULL);
}

guint64
gst_cltts_speech_write (GstClttsSpeech *self, GstClttsOutput *output)
{
  g_return_val_if_fail (self->is_placed, 0);

  write_parts (self, output);
  if (self->was_cut)
    g_clear_pointer (&self->open, gst_cltts_item_free);

  /* It may end with a break. */
  if (!self->open) {
    self->written = MAX (self->written, to_timeline (self, self->length));
    gst_cltts_output_write (output, self->written, NULL);
  }
  hand_over_actions (self, output, self->written);
  if (!self->open && self->content->len > 0)
    schedule_end (self, output, self->written);
  return self->written;
}

const gchar *
gst_cltts_speech_get_content (const GstClttsSpeech *self)
{
  return self->content->str;
}

gboolean
gst_cltts_speech_was_clipped (const GstClttsSpeech *self)
{
  return self->was_cut && self->placement.may_clip;
}
