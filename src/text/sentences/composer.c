#include "src/text/sentences/composer.h"

#include "opencl/base/macros.h"
#include "src/text/sentences/breaks.h"

/* More marks in one sentence cut it, so that memory stays flat. */
#define MAX_MARKS 1024
/* How many characters a number may wait for the words that show its language. */
#define MAX_HELD 1000

struct _ClttsComposer {
  ClttsComposerParams params;
  ClttsSplitter *splitter;
  ClttsGuesser own_guesser; /* unused if one was given */
  ClttsText *held;          /* from a number on, while the language is in doubt */
  gchar *speaker;
  gchar *voice;
  const gchar *markup_language; /* nullable */
  const gchar *voice_language;  /* nullable; of the speaker or the voice above */
  ClttsProsody prosody;
  gboolean is_literal;
  GArray *marks;
  GArray *pronunciations;
};

ClttsComposer *
cltts_composer_new (const ClttsComposerParams *params)
{
  ClttsComposer *self = cltts_new (ClttsComposer, .params = *params,
      .splitter = cltts_splitter_new (), .held = cltts_text_new (), .prosody = CLTTS_USUAL_PROSODY,
      .marks = cltts_notes_new (), .pronunciations = cltts_notes_new ());

  if (!params->guesser)
    self->params.guesser = &self->own_guesser;
  return self;
}

void
cltts_composer_free (ClttsComposer *self)
{
  cltts_splitter_free (self->splitter);
  cltts_text_free (self->held);
  g_array_unref (self->marks);
  g_array_unref (self->pronunciations);
  g_free (self->speaker);
  g_free (self->voice);
  g_free (self);
}

gboolean
cltts_composer_is_empty (const ClttsComposer *self)
{
  return self->held->length == 0 && self->splitter->pending->length == 0;
}

static const gchar *
get_named_language (const ClttsComposer *self)
{
  if (self->markup_language)
    return self->markup_language;
  if ((self->speaker || self->voice) && self->params.find_language)
    return self->voice_language;
  return self->params.options->language;
}

const gchar *
cltts_composer_get_language (const ClttsComposer *self)
{
  const gchar *named = get_named_language (self);

  return named ? named : cltts_guesser_get_language (self->params.guesser);
}

void
cltts_composer_start_turn (ClttsComposer *self, gboolean is_new_text)
{
  self->splitter->in_turn = FALSE;
  if (is_new_text)
    self->own_guesser = (ClttsGuesser){ 0 };
}

void
cltts_composer_set_literal (ClttsComposer *self, gboolean is_literal)
{
  self->is_literal = is_literal;
}

/* Completes @sentence with its voice and the notes that start before the offset @end, and emits it.
 */
static void
emit (ClttsComposer *self, ClttsSentence sentence, guint64 end)
{
  g_autoptr (GArray) marks = cltts_notes_take_before (self->marks, end);
  g_autoptr (GArray) pronunciations = cltts_notes_take_before (self->pronunciations, end);

  sentence.voice_markup = (ClttsVoiceMarkup){ .speaker = self->speaker,
    .voice = self->voice,
    .language = self->markup_language,
    .prosody = self->prosody };
  sentence.before = self->splitter->before;
  sentence.is_literal = self->is_literal;
  sentence.marks = marks;
  sentence.pronunciations = pronunciations;
  if (!get_named_language (self))
    sentence.guessed_language = cltts_guesser_judge_sentence (self->params.guesser, sentence.text);
  if (sentence.text->length > 0 || marks->len > 0 || sentence.silence != CLTTS_NO_SILENCE)
    self->params.func (&sentence, self->params.user_data);
}

/* A model ends a sentence that has no mark on a level tone, as if it were cut off. */
static gboolean
lacks_stop (const ClttsComposer *self, const ClttsText *text)
{
  return self->params.options->normalize && !self->params.is_cue &&
      self->splitter->after >= CLTTS_BREAK_SENTENCE && cltts_breaks_ends_bare (text);
}

/* @text: (transfer full) (nullable): a sentence from the splitter, which more text follows */
static void
emit_text (ClttsComposer *self, ClttsText *text)
{
  if (!text)
    return;
  emit (self,
      (ClttsSentence){
          .text = text, .needs_stop = lacks_stop (self, text), .silence = CLTTS_NO_SILENCE },
      text->chars[text->length - 1].offset + 1);
  cltts_text_free (text);
}

static void
split (ClttsComposer *self, ClttsChar c)
{
  self->splitter->verbatim = !self->params.options->normalize;
  self->splitter->eager = self->params.options->eager;
  self->splitter->language = cltts_composer_get_language (self);
  emit_text (self, cltts_splitter_settle (self->splitter, c.c));
  emit_text (self, cltts_splitter_push (self->splitter, c));
}

static void
release_held (ClttsComposer *self)
{
  for (guint i = 0; i < self->held->length; i++)
    split (self, self->held->chars[i]);
  self->held->length = 0;
}

void
cltts_composer_push (ClttsComposer *self, ClttsChar c)
{
  const ClttsTextOptions *options = self->params.options;

  if (!get_named_language (self))
    cltts_guesser_push (self->params.guesser, c.c);
  if ((self->held->length > 0 || g_unichar_isdigit (c.c)) && self->held->length < MAX_HELD &&
      options->normalize && !options->eager && !cltts_composer_get_language (self)) {
    cltts_text_append (self->held, c.c, c.offset);
    return;
  }
  release_held (self);
  split (self, c);
}

static void
end_sentence (ClttsComposer *self, ClttsBreak strength, ClttsSentence sentence)
{
  const ClttsText empty = { 0 };
  g_autoptr (ClttsText) text = NULL;

  cltts_guesser_push (self->params.guesser, ' ');
  release_held (self);
  emit_text (self, cltts_splitter_settle (self->splitter, 0));
  text = cltts_splitter_finish (self->splitter, strength);
  sentence.text = text ? text : &empty;
  sentence.needs_stop |= lacks_stop (self, sentence.text);
  emit (self, sentence, G_MAXUINT64);
}

void
cltts_composer_break (ClttsComposer *self, ClttsBreak strength)
{
  end_sentence (self, strength, (ClttsSentence){ .silence = CLTTS_NO_SILENCE });
}

void
cltts_composer_cut (ClttsComposer *self, gunichar next)
{
  release_held (self);
  emit_text (self, cltts_splitter_settle (self->splitter, 0));
  emit_text (self, cltts_splitter_cut (self->splitter, next));
}

void
cltts_composer_end_block (ClttsComposer *self)
{
  end_sentence (self, CLTTS_BREAK_SENTENCE,
      (ClttsSentence){ .needs_stop = TRUE, .silence = CLTTS_NO_SILENCE });
}

void
cltts_composer_add_silence (ClttsComposer *self, GTimeSpan silence)
{
  end_sentence (self, CLTTS_BREAK_NONE, (ClttsSentence){ .silence = silence });
}

static gboolean
is_same_prosody (const ClttsProsody *one, const ClttsProsody *other)
{
  return one->rate == other->rate && one->volume == other->volume && one->pitch == other->pitch;
}

void
cltts_composer_set_voice_markup (ClttsComposer *self, const ClttsVoiceMarkup *voice_markup)
{
  if (g_strcmp0 (voice_markup->speaker, self->speaker) == 0 &&
      g_strcmp0 (voice_markup->voice, self->voice) == 0 &&
      voice_markup->language == self->markup_language &&
      is_same_prosody (&voice_markup->prosody, &self->prosody))
    return;
  cltts_composer_break (self, CLTTS_BREAK_NONE);
  g_free (self->speaker);
  g_free (self->voice);
  self->speaker = g_strdup (voice_markup->speaker);
  self->voice = g_strdup (voice_markup->voice);
  self->markup_language = voice_markup->language;
  self->prosody = voice_markup->prosody;
  if ((self->speaker || self->voice) && self->params.find_language)
    self->voice_language = self->params.find_language (voice_markup, self->params.user_data);
}

void
cltts_composer_add_mark (ClttsComposer *self, guint64 offset, const gchar *name)
{
  if (self->marks->len == MAX_MARKS)
    cltts_composer_break (self, CLTTS_BREAK_NONE);
  cltts_notes_add (
      self->marks, &(ClttsNote){ .start = offset, .end = offset, .value = (gchar *) name });
}

void
cltts_composer_add_pronunciation (ClttsComposer *self, const ClttsNote *pronunciation)
{
  release_held (self);
  cltts_notes_add (self->pronunciations, pronunciation);
  cltts_splitter_keep_together (self->splitter, pronunciation->start, pronunciation->end);
}
