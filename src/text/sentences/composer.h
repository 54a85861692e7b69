/* Gathers characters, and what markup says about them, into sentences. */
#pragma once

#include "src/text/core/notes.h"
#include "src/text/core/options.h"
#include "src/text/sentences/guesser.h"
#include "src/text/sentences/splitter.h"

/* What a text asks for, relative to the element's properties. */
typedef struct {
  gdouble rate;   /* a factor */
  gdouble volume; /* a factor */
  gdouble pitch;  /* in semitones */
} ClttsProsody;

#define CLTTS_USUAL_PROSODY ((ClttsProsody){ .rate = 1, .volume = 1 })

/* Who speaks, and how. The strings are nullable. */
typedef struct {
  const gchar *speaker;  /* a character's name */
  const gchar *voice;    /* a voice that the text asks for */
  const gchar *language; /* that the text says it is in; interned */
  ClttsProsody prosody;
} ClttsVoiceMarkup;

#define CLTTS_NO_SILENCE (-1)

typedef struct {
  const ClttsText *text; /* may be empty */
  ClttsBreak before;
  gboolean needs_stop; /* it is a heading or a bare reply, which is read as if it had a full stop */
  gboolean is_literal; /* a document reader has removed all markup, so none is looked for */
  const gchar *guessed_language; /* nullable; for a voice that has none of its own */
  ClttsVoiceMarkup voice_markup;
  GArray *marks;          /* ClttsNote: the names of places in it, or after it */
  GArray *pronunciations; /* ClttsNote */
  GTimeSpan silence;      /* asked for after it, in place of the usual pause */
} ClttsSentence;

typedef void (*ClttsSentenceFunc) (const ClttsSentence *sentence, gpointer user_data);

/* Returns: (nullable): the language of the voice that @markup asks for, static or interned */
typedef const gchar *(*ClttsLanguageFunc) (const ClttsVoiceMarkup *markup, gpointer user_data);

typedef struct {
  const ClttsTextOptions *options; /* outlives the composer */
  /* The next cue may go on with this one's sentence, so a cue gets no stop at its end. */
  gboolean is_cue;
  /* Nullable; outlives the composer. It carries a guess over from other parts of the same text. */
  ClttsGuesser *guesser;
  ClttsSentenceFunc func;
  ClttsLanguageFunc find_language; /* nullable */
  gpointer user_data;
} ClttsComposerParams;

typedef struct _ClttsComposer ClttsComposer;

ClttsComposer *cltts_composer_new (const ClttsComposerParams *params);
void cltts_composer_free (ClttsComposer *self);

gboolean cltts_composer_is_empty (const ClttsComposer *self);
/* Returns: (nullable): the language of the text that comes next, named or guessed */
const gchar *cltts_composer_get_language (const ClttsComposer *self);
/* What comes next starts a turn. If @is_new_text, its language is guessed anew. */
void cltts_composer_start_turn (ClttsComposer *self, gboolean is_new_text);

/* Sets ClttsSentence.is_literal for the sentence under way and those after it. */
void cltts_composer_set_literal (ClttsComposer *self, gboolean is_literal);

void cltts_composer_push (ClttsComposer *self, ClttsChar c);
void cltts_composer_push_text (ClttsComposer *self, const ClttsText *text);
/* Ends the sentence under way, with at least @strength after it. */
void cltts_composer_break (ClttsComposer *self, ClttsBreak strength);
/* Ends a heading or an item, which is a sentence also without a full stop. */
void cltts_composer_end_block (ClttsComposer *self);
void cltts_composer_add_silence (ClttsComposer *self, GTimeSpan silence);
/* If it differs, it ends the sentence under way. */
void cltts_composer_set_voice_markup (ClttsComposer *self, const ClttsVoiceMarkup *voice_markup);

/* In the order of the input, and before its characters are pushed. */
void cltts_composer_add_mark (ClttsComposer *self, guint64 offset, const gchar *name);
void cltts_composer_add_pronunciation (ClttsComposer *self, const ClttsNote *pronunciation);
