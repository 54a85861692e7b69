#include "gst/lib/modules/hub/hub.h"

#include <dlfcn.h>
#include <gmodule.h>

#include "gst/lib/modules/loader.h"
#include "src/error.h"
#include "src/models/families.h"

gboolean
cltts_hub_open (ClttsHub *self, const ClttsHubParams *params, GError **error)
{
  /* Only libsoup 2 has this function. */
  if (dlsym (RTLD_DEFAULT, "soup_uri_new"))
    return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "Downloads need libsoup 3, and this program uses libsoup 2. Run `cltts pull` instead.");
  self->module = cltts_module_open ("hub");
  if (!self->module)
    return cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "The module for downloads cannot be loaded (%s). Install libsoup 3 and all of gst-cltts.",
        g_module_error ());
  self->client = self->module->new_client (params);
  return TRUE;
}

void
cltts_hub_clear (ClttsHub *self)
{
  if (self->client)
    self->module->free_client (g_steal_pointer (&self->client));
}

static gboolean
list_collection (const ClttsHub *self, const ClttsCollection *collection, GPtrArray *publications,
    GError **error)
{
  const ClttsPublishedFile file = { .repository = collection->repository,
    .path = collection->index_path };
  g_autoptr (GBytes) bytes = self->module->fetch (self->client, &file, error);
  g_autoptr (JsonNode) index = bytes
      ? cltts_json_parse (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL)
      : NULL;

  if (index)
    collection->read_index (index, publications);
  else if (bytes)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
        "The server sent something other than the index of voices, such as a login page. Check "
        "your proxy and HF_ENDPOINT.");
  return index != NULL;
}

gboolean
cltts_hub_list (const ClttsHub *self, GPtrArray *publications, GError **error)
{
  gboolean ok = TRUE;

  for (guint i = 0; cltts_families[i]; i++) {
    const ClttsDistribution *distribution = cltts_families[i]->distribution;

    if (distribution->collection)
      ok = ok && list_collection (self, distribution->collection, publications, error);
    for (const ClttsKnownModel *known = distribution->known_models; known && known->name; known++)
      g_ptr_array_add (publications, cltts_publication_new_known (distribution, known));
  }
  return ok;
}
