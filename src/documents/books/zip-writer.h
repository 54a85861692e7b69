/* Writes the ZIP archive of an EPUB. libarchive cannot: it gives every entry an extra field, which
 * the entry "mimetype" must not have. The archive holds up to 4 GB, in up to 65,534 files. */
#pragma once

#include <gio/gio.h>

typedef struct _ClttsZipWriter ClttsZipWriter;

ClttsZipWriter *cltts_zip_writer_new (GOutputStream *stream);
void cltts_zip_writer_free (ClttsZipWriter *self);

/* @name: in UTF-8, with no slash at its start */
gboolean cltts_zip_writer_add (
    ClttsZipWriter *self, const gchar *name, GBytes *content, gboolean compresses, GError **error);
gboolean cltts_zip_writer_finish (ClttsZipWriter *self, GError **error);
