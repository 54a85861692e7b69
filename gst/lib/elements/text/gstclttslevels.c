#include "gst/lib/elements/text/gstclttslevels.h"

#include "src/audio/meter.h"
#include "src/engine/calibration.h"

/* About 40 s of speech. */
#define SHAPING_CHARACTERS 600
#define MAX_RECORDS 256

gboolean
gst_cltts_voice_record_count (GstClttsVoiceRecord *self, guint length)
{
  gboolean shapes = self->n_characters < SHAPING_CHARACTERS;

  self->n_characters += length;
  return shapes;
}

static void
record_free (gpointer data)
{
  g_autofree GstClttsVoiceRecord *record = data;

  g_clear_pointer (&record->level, cltts_voice_level_unref);
}

GHashTable *
gst_cltts_levels_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, record_free);
}

GstClttsVoiceRecord *
gst_cltts_levels_find (GHashTable *records, const ClttsVoiceQuery *query, ClttsVoice *voice,
    gdouble loudness, GError **error)
{
  const ClttsSettings *settings = query->settings;
  /* All that makes one voice differ from another. */
  g_autofree gchar *key =
      g_strdup_printf ("%s\n%s\n%s\n%s\n%" G_GINT64_FORMAT " %a", query->speaker,
          cltts_setting_or (settings->voice, ""), cltts_setting_or (settings->reference, ""),
          cltts_setting_or (settings->style, ""), settings->seed, loudness);
  GstClttsVoiceRecord *record = g_hash_table_lookup (records, key);
  ClttsVoiceLevel *level = NULL;

  if (record)
    return record;
  if (loudness != 0) {
    ClttsLoudness known;

    if (!cltts_meter_check_support (error))
      return NULL;
    known = cltts_calibration_get (query->engine, voice, settings, loudness, query->cancellable);
    if (g_cancellable_set_error_if_cancelled (query->cancellable, error))
      return NULL;
    level = cltts_voice_level_new (loudness, known);
  }

  if (g_hash_table_size (records) == MAX_RECORDS)
    g_hash_table_remove_all (records);
  record = g_new0 (GstClttsVoiceRecord, 1);
  record->level = level;
  g_hash_table_insert (records, g_steal_pointer (&key), record);
  return record;
}
