#include "src/models/distribution.h"

#include "opencl/base/macros.h"

ClttsPublication *
cltts_publication_new (const gchar *name, const gchar *repository)
{
  return cltts_new (ClttsPublication, .name = g_intern_string (name),
      .repository = g_intern_string (repository), .aliases = g_ptr_array_new (),
      .files = g_array_new (FALSE, FALSE, sizeof (ClttsPublishedFile)));
}

ClttsPublication *
cltts_publication_new_known (const ClttsDistribution *distribution, const ClttsKnownModel *known)
{
  ClttsPublication *self = cltts_publication_new (known->name, known->repository);

  self->summary = known->summary;
  self->languages = known->languages;
  distribution->list_published_files (self->files);
  return self;
}

void
cltts_publication_free (ClttsPublication *self)
{
  g_ptr_array_unref (self->aliases);
  g_array_unref (self->files);
  g_free (self);
}

gboolean
cltts_published_check_json (const gchar *path, GError **error)
{
  g_autoptr (JsonNode) json = cltts_json_load (path, error);

  return json != NULL;
}
