/* The composer builds sentences from what the parser of a markup (a ClttsDialect) gives it:
 * characters, breaks, and changes of voice. A ClttsSplitter finds where each sentence ends. The
 * composer adds the voice, the language, the marks and the pronunciations, and passes the finished
 * ClttsSentence to a callback. */
#pragma once

#include "src/text/core/notes.h"
#include "src/text/core/options.h"
#include "src/text/sentences/guesser.h"
#include "src/text/sentences/splitter.h"

/* The prosody that markup asks for, relative to the element's properties. */
typedef struct {
  gdouble rate;   /* a factor */
  gdouble volume; /* a factor */
  gdouble pitch;  /* in semitones */
} ClttsProsody;

#define CLTTS_USUAL_PROSODY ((ClttsProsody){ .rate = 1, .volume = 1 })

/* What markup says about who speaks, and how. The strings are nullable. */
typedef struct {
  const gchar *speaker;  /* the name of a person in the text */
  const gchar *voice;    /* a voice that the text asks for */
  const gchar *language; /* the language that the text is tagged with; interned */
  ClttsProsody prosody;
} ClttsVoiceMarkup;

#define CLTTS_NO_SILENCE (-1)

/* Valid only during the callback. */
typedef struct {
  const ClttsText *text; /* empty if there are only marks or a silence */
  ClttsBreak before;
  gboolean needs_stop; /* it lacks a full stop, as a heading does, and is read with one */
  gboolean is_literal; /* a document reader has removed all markup, so none is looked for */
  const gchar *guessed_language; /* nullable; used if the voice has no language */
  ClttsVoiceMarkup voice_markup;
  GArray *marks;          /* ClttsNote: SSML's marks in the sentence or right after it */
  GArray *pronunciations; /* ClttsNote */
  GTimeSpan silence;      /* replaces the pause after the sentence; or CLTTS_NO_SILENCE */
} ClttsSentence;

typedef void (*ClttsSentenceFunc) (const ClttsSentence *sentence, gpointer user_data);

/* Returns: (nullable): the language of the voice that @markup asks for, static or interned */
typedef const gchar *(*ClttsLanguageFunc) (const ClttsVoiceMarkup *markup, gpointer user_data);

typedef struct {
  const ClttsTextOptions *options; /* outlives the composer */
  /* A sentence may go on in the next subtitle cue, so no full stop is added at the end of a cue. */
  gboolean is_cue;
  /* Nullable; outlives the composer. Lets the cues of one film share a guess of their language. */
  ClttsGuesser *guesser;
  ClttsSentenceFunc func;
  ClttsLanguageFunc find_language; /* nullable */
  gpointer user_data;
} ClttsComposerParams;

typedef struct _ClttsComposer ClttsComposer;

ClttsComposer *cltts_composer_new (const ClttsComposerParams *params);
void cltts_composer_free (ClttsComposer *self);

/* Whether no sentence is under way. */
gboolean cltts_composer_is_empty (const ClttsComposer *self);
/* Returns: (nullable): the language of the text that comes next, named or guessed */
const gchar *cltts_composer_get_language (const ClttsComposer *self);
/* Starts a turn, which is one reply in a conversation, whose first clause may be emitted early. If
 * @is_new_text, the language is guessed again from the start. */
void cltts_composer_start_turn (ClttsComposer *self, gboolean is_new_text);

/* Sets ClttsSentence.is_literal for the sentence under way and those after it. */
void cltts_composer_set_literal (ClttsComposer *self, gboolean is_literal);

void cltts_composer_push (ClttsComposer *self, ClttsChar c);
/* Ends the sentence under way, with a break of at least @strength after it. */
void cltts_composer_break (ClttsComposer *self, ClttsBreak strength);
/* Emits the text so far, although its sentence may be unfinished. A pause follows only if the
 * splitter would end the sentence before the character @next.
 */
void cltts_composer_cut (ClttsComposer *self, gunichar next);
/* Ends a heading or a list item, which is a whole sentence even without a full stop. */
void cltts_composer_end_block (ClttsComposer *self);
/* Cuts the sentence under way, and asks for @silence after it. */
void cltts_composer_add_silence (ClttsComposer *self, GTimeSpan silence);
/* A change of voice, language or prosody cuts the sentence under way. */
void cltts_composer_set_voice_markup (ClttsComposer *self, const ClttsVoiceMarkup *voice_markup);

/* Add marks and pronunciations in the order of the input, each before the characters it refers to.
 */
void cltts_composer_add_mark (ClttsComposer *self, guint64 offset, const gchar *name);
void cltts_composer_add_pronunciation (ClttsComposer *self, const ClttsNote *pronunciation);
