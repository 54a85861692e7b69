/* Wyoming's framing: a line of JSON with the event's type and lengths, then
 * more JSON with its data, then its payload. */
#pragma once

#include "src/formats/json.h"

typedef struct {
  gchar *type;
  JsonNode *data; /* an object. A payload is dropped: no request for speech has one. */
} ClttsWyomingEvent;

void cltts_wyoming_event_clear (ClttsWyomingEvent *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsWyomingEvent, cltts_wyoming_event_clear)

/* Takes an event of up to @max_size off the front of @input.
 * Returns: FALSE on an error, or if the event has not all arrived yet */
gboolean cltts_wyoming_event_take (
    ClttsWyomingEvent *self, GByteArray *input, gsize max_size, GError **error);

/* @data: (transfer full) (nullable). @payload: (nullable) */
void cltts_wyoming_event_append (
    GByteArray *output, const gchar *type, JsonNode *data, GBytes *payload);
