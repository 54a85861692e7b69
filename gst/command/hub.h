/* Downloads from the Hugging Face hub, or from the mirror that HF_ENDPOINT names. */
#pragma once

#include "src/models/distribution.h"

typedef struct _ClttsHub ClttsHub;

ClttsHub *cltts_hub_new (void);
void cltts_hub_free (ClttsHub *self);

/* Downloads the index of @collection.
 * Returns: (transfer full) (element-type ClttsPublication) */
GPtrArray *cltts_hub_list (ClttsHub *self, const ClttsCollection *collection, GError **error);

/* In these, @file has its repository set. A file that the hub lacks, or keeps from us, gives
 * G_IO_ERROR_NOT_FOUND. */

/* Asks for the size and the digest of @file. Those that it has from an index may be stale, so they
 * stay only if the hub gives no digest of its own. */
gboolean cltts_hub_describe (ClttsHub *self, ClttsPublishedFile *file, GError **error);
/* Whether @target has the size and the digest of @file. */
gboolean cltts_hub_verify (const ClttsPublishedFile *file, const gchar *target);
/* Completes @target, going on from what it already holds, and verifies it.
 * Wrong data is removed. Progress goes to standard error. */
gboolean cltts_hub_download (
    ClttsHub *self, const ClttsPublishedFile *file, const gchar *target, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsHub, cltts_hub_free)
