/* Turns a message from speech-dispatcher into SSML for the element. */
#pragma once

#include "gst/speechd/symbols.h"

/* The name of the marks at which a tone is to tell of a capital letter. */
#define CLTTS_CAPITAL_MARK "__cltts_capital"

typedef enum {
  CLTTS_MESSAGE_TEXT, /* SSML */
  CLTTS_MESSAGE_KEY,  /* a character, or names such as "control_alt_delete" */
} ClttsMessageKind;

typedef enum { CLTTS_CAPITALS_NONE, CLTTS_CAPITALS_SPELL, CLTTS_CAPITALS_ICON } ClttsCapitals;

typedef struct {
  const gchar *language;
  GHashTable *symbols; /* of that language */
  ClttsPunctuation punctuation;
  ClttsCapitals capitals;
  gboolean spells;
} ClttsMessageStyle;

/* @text: valid UTF-8. Returns: (transfer full) */
gchar *cltts_message_to_ssml (
    ClttsMessageKind kind, const gchar *text, const ClttsMessageStyle *style);

/* When the dispatcher resumes a plain text from its start, it escapes its own <speak> tag, which
 * would then be spoken.
 * @paused: the text of a message that was paused in its first sentence
 * Returns: (transfer full) (nullable): @text without that tag; NULL if @text is another message */
gchar *cltts_message_mend_resumed (const gchar *text, const gchar *paused);
