/* When the words and the characters of one request's text are heard. A session times only words,
 * and ElevenLabs' protocol wants a time for every character that the client has sent. */
#pragma once

#include <gst/cltts/cltts.h>

/* Times are in milliseconds from the start of the audio. */
typedef struct {
  guint64 offset; /* in characters */
  guint length;
  guint64 start, end;
} ClttsTimedWord;

typedef struct {
  gunichar character;
  guint line; /* of a dialogue, from 0 */
  guint64 start, end;
} ClttsTimedCharacter;

typedef struct _ClttsTiming ClttsTiming;

/* @has_whole_text: all the text is added before any is spoken. Its last character then ends with
 * the audio. */
ClttsTiming *cltts_timing_new (gboolean has_whole_text);
void cltts_timing_free (ClttsTiming *self);

void cltts_timing_add_text (ClttsTiming *self, const gchar *text);
/* Has the text that is added next belong to a new line of a dialogue. */
void cltts_timing_add_line (ClttsTiming *self, const gchar *speaker);
/* Returns: (nullable): NULL if the text is no dialogue */
const gchar *cltts_timing_get_speaker (const ClttsTiming *self, guint line);
/* Takes each sentence twice, as the session emits it: at its start, and at its end. */
void cltts_timing_add_sentence (ClttsTiming *self, const GstClttsSentence *sentence);

/* A caller uses only one of the two functions below. Each gives the times that are known and were
 * not taken before. */

/* Returns: (transfer full) (element-type ClttsTimedWord) */
GArray *cltts_timing_take_words (ClttsTiming *self);
/* All characters come in order, and each starts where the one before has ended. The characters of a
 * word share the word's time evenly, and the characters between two words share the pause.
 * @is_last: the audio has ended
 * Returns: (transfer full) (element-type ClttsTimedCharacter) */
GArray *cltts_timing_take_characters (ClttsTiming *self, gboolean is_last);

/* Returns: (transfer full) */
gchar *cltts_timing_dup_text (const ClttsTiming *self, const ClttsTimedWord *word);
