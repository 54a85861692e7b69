/* How one utterance is to be spoken. Each utterance has its own copy. */
#pragma once

#include <glib.h>

typedef enum {
  CLTTS_CLONE_AUTO = 0,
  CLTTS_CLONE_REFERENCE = 1,    /* imitates a clip */
  CLTTS_CLONE_CONTINUATION = 2, /* continues a clip, and needs its transcript */
  CLTTS_CLONE_BOTH = CLTTS_CLONE_REFERENCE | CLTTS_CLONE_CONTINUATION,
} ClttsCloneMode;

const gchar *cltts_clone_mode_name (ClttsCloneMode mode);
gboolean cltts_clone_mode_parse (const gchar *name, ClttsCloneMode *mode);

/* The strings are nullable. */
typedef struct {
  gchar *voice;
  gchar *reference;
  gchar *reference_text;
  gchar *style;
  gchar *language;
  ClttsCloneMode clone_mode;
  gboolean normalize;
  gdouble speed;
  gdouble temperature;
  gint64 seed; /* negative for a random one */
  guint steps;
  gdouble guidance;
  guint max_takes; /* 0 is 1 */
  gint priority;
  /* Someone listens as the speech is made. A model may then give audio sooner at the price of
   * slightly different samples, as Kokoro does. */
  gboolean low_latency;
} ClttsSettings;

/* Returns: @value, or @fallback if that is NULL or empty, since an empty property counts
 * as unset */
static inline const gchar *
cltts_setting_or (const gchar *value, const gchar *fallback)
{
  return value && *value ? value : fallback;
}

void cltts_settings_copy (ClttsSettings *self, const ClttsSettings *source);
void cltts_settings_clear (ClttsSettings *self);

/* Derives the key of an utterance's noise. It depends only on the seed, the text and the take, so
 * that editing one sentence does not change how any other sounds. */
void cltts_settings_noise_key (
    const ClttsSettings *self, const gchar *text, guint take, guint32 key[2]);
