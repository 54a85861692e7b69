/* Downloads from the Hugging Face hub, or from the mirror that HF_ENDPOINT names.
 *
 * This is a module because libsoup 3 aborts a process that also has libsoup 2, which the plugin's
 * host may use. The module calls nothing of the library, and its errors are GIO's. A file that the
 * hub lacks, or keeps from us, gives G_IO_ERROR_NOT_FOUND. */
#pragma once

#include <gio/gio.h>

#include "src/models/distribution.h"

typedef struct _ClttsHubClient ClttsHubClient;

typedef struct {
  GCancellable *cancellable; /* nullable; outlives the client */
  /* Both are optional. @done: the bytes of the current file that are on the disk */
  void (*on_progress) (guint64 done, gpointer user_data);
  void (*on_retry) (const gchar *sentence, gpointer user_data);
  gpointer user_data;
} ClttsHubParams;

/* A client is for one thread. Each @file has its repository set. */
typedef struct {
  ClttsHubClient *(*new_client) (const ClttsHubParams *params);
  void (*free_client) (ClttsHubClient *client);

  /* Returns: (transfer full) (nullable): all of a small @file */
  GBytes *(*fetch) (ClttsHubClient *client, const ClttsPublishedFile *file, GError **error);
  /* Asks for the size and the digest of @file. An index's values may be stale, so they stay only if
   * the hub gives no digest of its own. */
  gboolean (*describe) (ClttsHubClient *client, ClttsPublishedFile *file, GError **error);
  /* Whether @target has the size and the digest of @file. */
  gboolean (*verify) (const ClttsPublishedFile *file, const gchar *target);
  /* Completes @target, going on from what it already holds, and verifies it. Wrong data is removed.
   */
  gboolean (*download) (
      ClttsHubClient *client, const ClttsPublishedFile *file, const gchar *target, GError **error);
} ClttsHubModule;

/* The library's side of the module. */
typedef struct {
  const ClttsHubModule *module;
  ClttsHubClient *client;
} ClttsHub;

gboolean cltts_hub_open (ClttsHub *self, const ClttsHubParams *params, GError **error);
void cltts_hub_clear (ClttsHub *self);

/* Appends every model that can be downloaded. If an index cannot be fetched, the call fails, but
 * the known models are appended all the same.
 * @publications: (element-type ClttsPublication) */
gboolean cltts_hub_list (const ClttsHub *self, GPtrArray *publications, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsHub, cltts_hub_clear)
