/* Downloads a published model when a request first names it (--download). One download runs at a
 * time, on a thread of its own, so other requests are not held up. */
#pragma once

#include "gst/server/core/models.h"

typedef struct _ClttsDownloads ClttsDownloads;

/* @error: (nullable): why the model was not added to the catalogue */
typedef void (*ClttsDownloadedFunc) (gpointer user_data, const GError *error);

/* Starts to fetch the hub's list of models.
 * @limit: no download starts that would take the store past so many bytes */
ClttsDownloads *cltts_downloads_new (ClttsModels *models, guint64 limit);
/* Cancels all downloads, and runs the main context until each waiting request has been told. */
void cltts_downloads_stop (ClttsDownloads *self);
void cltts_downloads_free (ClttsDownloads *self);

/* In the functions below, @self is NULL for a server that may not download. */

/* Whether the first attempt to fetch the list is still under way. */
gboolean cltts_downloads_are_starting (const ClttsDownloads *self);
/* The models to show in lists of voices: those that are not served yet and speak one language. A
 * model of many languages is left out, since a client may take it as the default for all of them.
 * Returns: (transfer container) (element-type GstClttsVoice) */
GPtrArray *cltts_downloads_list (ClttsDownloads *self);

/* If @name, a model or model#voice from a request, is a published model that is not served yet,
 * downloads that model and then calls @done.
 * @name: (nullable). Returns: whether @done will be called */
gboolean cltts_downloads_fetch (
    ClttsDownloads *self, const gchar *name, ClttsDownloadedFunc done, gpointer user_data);
/* For a request whose client has left. A download that has started goes on. */
void cltts_downloads_forget (ClttsDownloads *self, gpointer user_data);
