/* When the words and the characters of one request's text are heard. It pairs the text as it was
 * sent with the element's messages about it. For one thread. */
#pragma once

#include <gst/gst.h>

/* Times are in milliseconds from the start of the audio. */
typedef struct {
  guint64 offset; /* in characters */
  guint length;
  guint64 start, end;
} ClttsTimedWord;

typedef struct {
  gunichar character;
  guint64 start, end;
} ClttsTimedCharacter;

typedef struct _ClttsTiming ClttsTiming;

/* @has_whole_text: all the text is added before any is spoken. Its last character then ends with
 * the audio. */
ClttsTiming *cltts_timing_new (gboolean has_whole_text);
void cltts_timing_free (ClttsTiming *self);

void cltts_timing_add_text (ClttsTiming *self, const gchar *text);
/* Takes any element message of cltts. The words of a model that does not time them are estimated
 * once their sentence has ended. */
void cltts_timing_add_message (ClttsTiming *self, const GstStructure *message);

/* A user calls only one of these two. Each gives what is known and was not yet taken. */

/* Returns: (transfer full) (element-type ClttsTimedWord) */
GArray *cltts_timing_take_words (ClttsTiming *self);
/* All characters come in order, each starting where the last has ended. A word's share its time
 * evenly, and those between two words share the pause. @is_last: the audio has ended
 * Returns: (transfer full) (element-type ClttsTimedCharacter) */
GArray *cltts_timing_take_characters (ClttsTiming *self, gboolean is_last);

/* Returns: (transfer full) */
gchar *cltts_timing_dup_text (const ClttsTiming *self, const ClttsTimedWord *word);
