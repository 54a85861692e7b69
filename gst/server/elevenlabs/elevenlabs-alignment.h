/* The times of a text's characters, in the three shapes of ElevenLabs' API. */
#pragma once

#include "gst/server/core/timing.h"
#include "src/formats/json-writer.h"

/* In each function, @characters are ClttsTimedCharacter, and the result is (transfer full). */

/* For HTTP: starts and ends, in seconds from the start of the audio. No characters give null. */
JsonNode *cltts_elevenlabs_align_seconds (const GArray *characters);
/* The "voice_segments" of a dialogue: which of @characters belong to which of its inputs. */
JsonNode *cltts_elevenlabs_list_segments (const ClttsTiming *timing, const GArray *characters);
/* For a text-to-speech WebSocket: starts and durations, in milliseconds from @origin. */
JsonNode *cltts_elevenlabs_align_milliseconds (const GArray *characters, guint64 origin);

/* On a dialogue WebSocket, times count from the start of their own message's audio. LiveKit finds
 * that start by adding up the audio, and pipecat by adding up the characters. Both agree only if
 * each message's characters end exactly with its audio, which is what this type sees to. */
typedef struct {
  GArray *unsent;     /* ClttsTimedCharacter; the caller makes and frees the array */
  guint64 sent_until; /* the audio so far, in milliseconds */
  gboolean is_in_word;
} ClttsDialogueClock;

/* Gives the alignment of the next message.
 * @characters: those that have got their times since the last call
 * @audio_end: where the message's audio ends; G_MAXUINT64 once all audio was sent
 * Returns: (nullable): NULL if there is neither audio nor a last character to tell of */
JsonNode *cltts_dialogue_clock_align (
    ClttsDialogueClock *self, const GArray *characters, guint64 audio_end);
