#include "gst/server/keepers.h"

#include "gst/server/job.h"
#include "src/formats/file.h"

typedef struct {
  const ClttsOffer *offer;
  gchar *identity; /* of the files that it holds */
  ClttsJob *job;   /* nullable */
} Keeper;

static void
keeper_free (gpointer data)
{
  g_autofree Keeper *self = data;

  g_clear_pointer (&self->job, cltts_job_free);
  g_free (self->identity);
}

/* Returns: (transfer full) */
static gchar *
identify (const ClttsServer *server, const ClttsOffer *offer)
{
  g_autofree gchar *lexicon = NULL;

  for (guint i = 0; server->settings && server->settings[i]; i++) {
    if (!g_str_has_prefix (server->settings[i], "lexicon="))
      continue;
    g_free (lexicon);
    lexicon = cltts_file_identify (strchr (server->settings[i], '=') + 1);
  }
  return g_strjoin (" ", offer->identity, lexicon, NULL);
}

static void
refresh (ClttsServer *server, Keeper *self)
{
  g_autofree gchar *identity = identify (server, self->offer);
  g_autoptr (ClttsJob) old = NULL;
  g_auto (ClttsChoice) choice = { 0 };

  if (g_strcmp0 (identity, self->identity) == 0)
    return;
  g_free (self->identity);
  self->identity = g_steal_pointer (&identity);
  old = g_steal_pointer (&self->job);
  /* If it fails, so does each request, whose client is told why. */
  if (cltts_catalog_choose (server->catalog, self->offer->name, "", &choice, NULL))
    self->job = cltts_job_new (server,
        &(ClttsJobParams){
            .choice = &choice, .format = cltts_audio_format_find ("raw"), .is_keeper = TRUE },
        NULL);
}

void
cltts_keepers_start (ClttsServer *server)
{
  server->keepers = g_ptr_array_new_with_free_func (keeper_free);
  for (guint i = 0; i < server->catalog->offers->len; i++) {
    const ClttsOffer *offer = server->catalog->offers->pdata[i];

    if (offer->stays_loaded)
      g_ptr_array_add (server->keepers, g_memdup2 (&(Keeper){ .offer = offer }, sizeof (Keeper)));
  }
  cltts_keepers_refresh (server);
}

gboolean
cltts_keepers_are_loading (const ClttsServer *server)
{
  for (guint i = 0; i < server->keepers->len; i++) {
    const Keeper *keeper = server->keepers->pdata[i];

    if (keeper->job && cltts_job_is_loading (keeper->job))
      return TRUE;
  }
  return FALSE;
}

void
cltts_keepers_stop (ClttsServer *server)
{
  g_clear_pointer (&server->keepers, g_ptr_array_unref);
}

void
cltts_keepers_refresh (ClttsServer *server)
{
  cltts_catalog_refresh (server->catalog);
  for (guint i = 0; i < server->keepers->len; i++)
    refresh (server, server->keepers->pdata[i]);
}
