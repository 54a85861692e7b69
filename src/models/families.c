#include "src/models/families.h"

#include "src/models/kokoro/kokoro.h"
#include "src/models/piper/piper.h"
#include "src/models/voxcpm/voxcpm.h"

const ClttsModelFamily *const cltts_families[] = {
  &cltts_piper_family,
  &cltts_kokoro_family,
  &cltts_voxcpm_family,
  NULL,
};

const ClttsModelFamily *
cltts_families_probe (const gchar *path, ClttsProbe *sureness)
{
  const ClttsModelFamily *best = NULL;

  *sureness = CLTTS_PROBE_NO;
  for (guint i = 0; cltts_families[i]; i++) {
    ClttsProbe probe = cltts_families[i]->distribution->probe (path);

    if (probe > *sureness) {
      *sureness = probe;
      best = cltts_families[i];
    }
  }
  return best;
}

static gboolean
is_called (const ClttsKnownModel *model, const gchar *name)
{
  return g_ascii_strcasecmp (name, model->name) == 0 ||
      g_ascii_strcasecmp (name, model->repository) == 0 ||
      g_ascii_strcasecmp (name, strchr (model->repository, '/') + 1) == 0 ||
      (model->origin && g_ascii_strcasecmp (name, model->origin) == 0);
}

const ClttsKnownModel *
cltts_families_find_known (const gchar *name, const ClttsModelFamily **family)
{
  for (guint i = 0; cltts_families[i]; i++) {
    const ClttsKnownModel *model = cltts_families[i]->distribution->known_models;

    for (; model && model->name; model++) {
      if (!is_called (model, name))
        continue;
      if (family)
        *family = cltts_families[i];
      return model;
    }
  }
  return NULL;
}

GPtrArray *
cltts_families_list_known (void)
{
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; cltts_families[i]; i++) {
    const ClttsKnownModel *model = cltts_families[i]->distribution->known_models;

    for (; model && model->name; model++)
      g_ptr_array_add (names, (gpointer) model->name);
  }
  return names;
}

const gchar *
cltts_families_find_publisher (const gchar *name)
{
  g_autofree gchar *start = g_strconcat ("voices/", name, ".", NULL);

  for (guint f = 0; cltts_families[f]; f++) {
    const ClttsDistribution *distribution = cltts_families[f]->distribution;
    g_autoptr (GArray) files = g_array_new (FALSE, TRUE, sizeof (ClttsPublishedFile));

    if (distribution->list_published_files)
      distribution->list_published_files (files);
    for (guint i = 0; i < files->len; i++) {
      if (g_str_has_prefix (g_array_index (files, ClttsPublishedFile, i).path, start))
        return distribution->known_models->name;
    }
  }
  return NULL;
}

gchar *
cltts_families_describe_paths (void)
{
  GString *all = g_string_new (NULL);

  for (guint i = 0; cltts_families[i]; i++)
    g_string_append_printf (
        all, "%s%s", i ? ", " : "", cltts_families[i]->distribution->path_description);
  return g_string_free (all, FALSE);
}
