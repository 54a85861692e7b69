/* The hub's HTTP: its token, its redirects, and trying again when it is busy. */
#pragma once

#include <libsoup/soup.h>

#include "gst/lib/modules/hub/hub.h"

struct _ClttsHubClient {
  ClttsHubParams params;
  SoupSession *session;
  gchar *endpoint;
  gchar *token; /* empty if there is none */
  /* Before any answer, a failure to connect means that there is no network, and is final. */
  gboolean has_answered;
};

/* One request for a file, over all the attempts at it. Only the first two fields must be set. */
typedef struct {
  const gchar *method;
  const ClttsPublishedFile *file;
  guint64 offset; /* the first byte that is wanted */

  /* Of the latest answer. The tag and the size are the hub's own, given before it redirects. */
  SoupMessage *message; /* owned; nullable */
  gchar *tag;           /* owned; nullable */
  guint64 linked_size;  /* 0 if it gave none */

  guint n_failures; /* in a row; set it to 0 after any progress */
} ClttsHubRequest;

void cltts_hub_request_clear (ClttsHubRequest *request);

/* Reads HF_ENDPOINT, HF_TOKEN and the proxy variables. */
ClttsHubClient *cltts_hub_client_new (const ClttsHubParams *params);
void cltts_hub_client_free (ClttsHubClient *self);

/* Sends @request until the answer is a success, or is not worth waiting for. A file that the hub
 * lacks, or keeps from us, gives G_IO_ERROR_NOT_FOUND.
 * Returns: (transfer full) (nullable): the answer's body */
GInputStream *cltts_hub_client_send (
    ClttsHubClient *self, ClttsHubRequest *request, GError **error);

/* Counts a failure of @request that may pass, says so, and sleeps.
 * Returns: FALSE, at once, if there should be no further attempt, or the client is cancelled */
gboolean cltts_hub_client_wait (
    ClttsHubClient *self, ClttsHubRequest *request, const gchar *reason);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClttsHubRequest, cltts_hub_request_clear)
