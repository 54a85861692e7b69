#include "src/engine/settings.h"

#include <string.h>

void
cltts_settings_copy (ClttsSettings *self, const ClttsSettings *source)
{
  *self = *source;
  self->voice = g_strdup (source->voice);
}

void
cltts_settings_clear (ClttsSettings *self)
{
  g_clear_pointer (&self->voice, g_free);
}

void
cltts_settings_noise_key (const ClttsSettings *self, const gchar *text, guint take, guint32 key[2])
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  gint64 seed = self->seed >= 0 ? self->seed : (gint64) g_random_int () << 31 | g_random_int ();
  g_autofree gchar *all = g_strdup_printf ("%" G_GINT64_FORMAT " %u %s", seed, take, text);
  guint8 digest[32];
  gsize size = sizeof (digest);

  g_checksum_update (checksum, (guchar *) all, -1);
  g_checksum_get_digest (checksum, digest, &size);
  memcpy (key, digest, 2 * sizeof (guint32));
}
