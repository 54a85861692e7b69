/* How one utterance is to be spoken. Each utterance has its own copy. */
#pragma once

#include <glib.h>

typedef struct {
  gchar *voice; /* nullable */
  gdouble speed;
  gdouble temperature;
  gint64 seed; /* negative for a random one */
  gint priority;
} ClttsSettings;

#define CLTTS_SETTINGS_DEFAULT ((ClttsSettings){ .speed = 1, .temperature = 1 })

void cltts_settings_copy (ClttsSettings *self, const ClttsSettings *source);
void cltts_settings_clear (ClttsSettings *self);

/* The key of an utterance's noise. It depends on the seed, the text and the
 * take alone, so that editing one sentence changes the sound of no other. */
void cltts_settings_noise_key (
    const ClttsSettings *self, const gchar *text, guint take, guint32 key[2]);
