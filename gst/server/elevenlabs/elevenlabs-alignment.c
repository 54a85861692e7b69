#include "gst/server/elevenlabs/elevenlabs-alignment.h"

#define AT(characters, i) (&g_array_index (characters, ClttsTimedCharacter, i))

JsonNode *
cltts_elevenlabs_align_seconds (const GArray *characters)
{
  JsonNode *texts, *starts, *ends;

  if (characters->len == 0)
    return cltts_json_new_null ();
  texts = cltts_json_new_array ();
  starts = cltts_json_new_array ();
  ends = cltts_json_new_array ();
  for (guint i = 0; i < characters->len; i++) {
    cltts_json_append (texts, cltts_json_new_character (AT (characters, i)->character));
    cltts_json_append (starts, cltts_json_new_seconds (AT (characters, i)->start));
    cltts_json_append (ends, cltts_json_new_seconds (AT (characters, i)->end));
  }
  return cltts_json_new_object ("characters", texts, "character_start_times_seconds", starts,
      "character_end_times_seconds", ends, NULL);
}

JsonNode *
cltts_elevenlabs_list_segments (const ClttsTiming *timing, const GArray *characters)
{
  JsonNode *segments = cltts_json_new_array ();

  for (guint first = 0, end = 0; first < characters->len; first = end) {
    guint line = AT (characters, first)->line;

    while (end < characters->len && AT (characters, end)->line == line)
      end++;
    cltts_json_append (segments,
        cltts_json_new_object ("voice_id",
            cltts_json_new_string (cltts_timing_get_speaker (timing, line)), "start_time_seconds",
            cltts_json_new_seconds (AT (characters, first)->start), "end_time_seconds",
            cltts_json_new_seconds (AT (characters, end - 1)->end), "character_start_index",
            cltts_json_new_int (first), "character_end_index", cltts_json_new_int (end),
            "dialogue_input_index", cltts_json_new_int (line), NULL));
  }
  return segments;
}

static JsonNode *
align (
    const GArray *characters, guint64 origin, const gchar *starts_name, const gchar *durations_name)
{
  JsonNode *texts = cltts_json_new_array (), *starts = cltts_json_new_array (),
           *durations = cltts_json_new_array ();

  for (guint i = 0; i < characters->len; i++) {
    const ClttsTimedCharacter *timed = AT (characters, i);

    /* Clients find the words by their spaces, and know no other white space. */
    cltts_json_append (texts,
        cltts_json_new_character (g_unichar_isspace (timed->character) ? ' ' : timed->character));
    cltts_json_append (starts, cltts_json_new_int ((gint64) timed->start - (gint64) origin));
    cltts_json_append (durations, cltts_json_new_int (timed->end - timed->start));
  }
  return cltts_json_new_object (
      "chars", texts, starts_name, starts, durations_name, durations, NULL);
}

JsonNode *
cltts_elevenlabs_align_milliseconds (const GArray *characters, guint64 origin)
{
  return align (characters, origin, "charStartTimesMs", "charDurationsMs");
}

JsonNode *
cltts_dialogue_clock_align (ClttsDialogueClock *self, const GArray *characters, guint64 audio_end)
{
  g_autoptr (GArray) due = g_array_new (FALSE, FALSE, sizeof (ClttsTimedCharacter));
  guint64 origin = self->sent_until;
  ClttsTimedCharacter *last;
  guint count = 0;

  g_array_append_vals (self->unsent, characters->data, characters->len);
  while (count < self->unsent->len && AT (self->unsent, count)->start < audio_end)
    count++;
  if (audio_end <= origin || (audio_end == G_MAXUINT64 && count == 0))
    return NULL;

  /* Audio in which no character starts still needs one to carry its length: inside a word the next
   * character, a little early, and between words a further space. */
  if (count == 0 && self->is_in_word && self->unsent->len > 0)
    AT (self->unsent, count++)->start = origin;
  g_array_append_vals (due, self->unsent->data, count);
  g_array_remove_range (self->unsent, 0, count);
  if (count == 0)
    g_array_append_vals (due, &(ClttsTimedCharacter){ .character = ' ', .start = origin }, 1);

  last = AT (due, due->len - 1);
  if (audio_end != G_MAXUINT64)
    self->sent_until = last->end = audio_end;
  self->is_in_word = !g_unichar_isspace (last->character);
  return align (due, origin, "char_start_times_ms", "char_durations_ms");
}
