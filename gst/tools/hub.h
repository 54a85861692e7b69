/* Downloads from the Hugging Face hub, or from the mirror that HF_ENDPOINT names. */
#pragma once

#include "src/formats/json.h"

typedef struct _ClttsHub ClttsHub;

typedef struct {
  const gchar *path; /* in the repository */
  guint64 size;
  GChecksumType digest_type;
  const gchar *digest; /* in hexadecimal; NULL if the hub gives none. SHA-1 is of the Git blob. */
  gboolean optional;   /* a mirror may lack it */
} ClttsHubFile;

ClttsHub *cltts_hub_new (void);
void cltts_hub_free (ClttsHub *self);

/* The index of Piper voices, by name. Returns: (transfer full) */
JsonNode *cltts_hub_read_voices (ClttsHub *self, GError **error);
/* Asks for the size and digest of @file, whose path is set.
 * @strings: holds the digest */
gboolean cltts_hub_describe (ClttsHub *self, const gchar *repository, ClttsHubFile *file,
    GStringChunk *strings, GError **error);

/* Whether @target has the size and digest of @file. */
gboolean cltts_hub_verify (const ClttsHubFile *file, const gchar *target);

/* Completes @target, going on from what it already holds, and verifies it.
 * Wrong data is removed. Progress goes to standard error. */
gboolean cltts_hub_download (ClttsHub *self, const gchar *repository, const ClttsHubFile *file,
    const gchar *target, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsHub, cltts_hub_free)
