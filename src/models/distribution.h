/* How a family's models reach their users: what they look like on a disk, and where they
 * are published. The store and `cltts pull` know a family by this alone. */
#pragma once

#include "src/engine/model.h"
#include "src/formats/json.h"

/* How sure a family is that a path holds one of its models. */
typedef enum {
  CLTTS_PROBE_NO,
  CLTTS_PROBE_POSSIBLE, /* if no family is surer, this family reports what the path lacks */
  CLTTS_PROBE_LIKELY,
  CLTTS_PROBE_CERTAIN,
} ClttsProbe;

/* A file on the Hugging Face hub. Only the path must be set. */
typedef struct {
  const gchar *repository; /* if it is not the model's own */
  const gchar *revision;   /* if it is not the main branch */
  const gchar *path;
  const gchar *other_path; /* to try if the hub lacks the first */
  const gchar *local_path; /* in the model's folder, if it is not the same */

  /* Checks a download for which the hub gave no digest. */
  gboolean (*check) (const gchar *path, GError **error);

  /* Refuses a model that this build cannot speak with. Such a file is small and comes first, so
   * that the rest need not be downloaded. */
  gboolean (*check_support) (const gchar *path, GError **error);

  /* If the size is 0, the hub is asked for these three fields. A SHA-1 is that of the Git blob. */
  guint64 size;
  const gchar *digest; /* in hexadecimal */
  GChecksumType digest_type;

  gboolean is_optional;
  /* For an optional file that matters: a sentence on what is lost without it. */
  const gchar *loss;
} ClttsPublishedFile;

/* A model that `cltts pull` can download. All its strings are interned or static. */
typedef struct {
  const gchar *name; /* also that of its folder in the store */
  const gchar *repository;
  const gchar *summary;
  const gchar *languages; /* codes, with spaces between */
  GPtrArray *aliases;
  GArray *files; /* ClttsPublishedFile */
} ClttsPublication;

ClttsPublication *cltts_publication_new (const gchar *name, const gchar *repository);
void cltts_publication_free (ClttsPublication *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsPublication, cltts_publication_free)

/* A check for a published file. */
gboolean cltts_published_check_json (const gchar *path, GError **error);

/* A model that has a repository to itself. */
typedef struct {
  const gchar *name;
  const gchar *repository;
  const gchar *origin; /* nullable: the author's own repository, if we download another's export */
  const gchar *summary;
  const gchar *languages; /* codes, with spaces between */
} ClttsKnownModel;

/* A repository with many models, each one file, and a JSON file that lists them. */
typedef struct {
  const gchar *repository;
  const gchar *index_path;
  const gchar *suffix;       /* NAME is in the file NAME + suffix */
  const gchar *name_pattern; /* a regular expression */
  /* A model to recommend for each language, with spaces between. Each name starts with its language
   * and a "-". */
  const gchar *recommended;
  /* Returns: (transfer full) (nullable): the folder of @name in the repository */
  gchar *(*locate) (const gchar *name);
  /* Appends what @index lists. @publications: (element-type ClttsPublication) */
  void (*read_index) (JsonNode *index, GPtrArray *publications);
} ClttsCollection;

struct _ClttsDistribution {
  /* Who is credited for the models. */
  const gchar *author;
  const gchar *url;

  /* Completes "Give ...". */
  const gchar *path_description;
  /* The caller has checked that @path exists. A probe reads little, and gives no errors. */
  ClttsProbe (*probe) (const gchar *path);

  /* A family has either a collection, or both known_models and list_published_files. */
  const ClttsCollection *collection;
  const ClttsKnownModel *known_models; /* ends with an empty entry */
  /* Appends the files of a known model's repository. A repository that has the first of these files
   * is taken to be of this family.
   * @files: (element-type ClttsPublishedFile) */
  void (*list_published_files) (GArray *files);
};

/* Returns: (transfer full): @known, with the files that its family publishes */
ClttsPublication *cltts_publication_new_known (
    const ClttsDistribution *distribution, const ClttsKnownModel *known);
