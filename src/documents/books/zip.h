/* The ZIP archive of an EPUB or a DOCX, with limits on what its files may unpack and expand to.
 * A path here starts with a slash, at the root of the archive. */
#pragma once

#include "src/documents/books/xml.h"

#define CLTTS_ZIP_GET_AGAIN "Download or export the book again."

typedef struct {
  /*< private >*/
  const gchar *format;
  GBytes *archive;
  GHashTable *files; /* GBytes by path; NULL for a file that is wanted and not yet unpacked */
  gsize room;        /* the bytes that may still be unpacked */
} ClttsZip;

/* @archive must outlive @self. @format: "EPUB" or "DOCX", a static string for messages */
void cltts_zip_init (ClttsZip *self, GBytes *archive, const gchar *format);
void cltts_zip_clear (ClttsZip *self);

/* Only the files that are wanted get unpacked, so that pictures and sounds take no memory.
 * @path: (nullable) (transfer full) */
void cltts_zip_want (ClttsZip *self, gchar *path);
/* Unpacks the file @path (nullable) and those that are wanted. */
gboolean cltts_zip_unpack (ClttsZip *self, const gchar *path, GError **error);
/* @path: (nullable). Returns: (transfer none) (nullable): a file that was unpacked */
GBytes *cltts_zip_get_file (const ClttsZip *self, const gchar *path);
/* Parses an unpacked file as XML. A file of an EPUB that is not well-formed is parsed as HTML.
 * @path: (nullable) */
xmlDoc *cltts_zip_parse (const ClttsZip *self, const gchar *path, GError **error);
/* Unpacks one file, and parses it. @path: (nullable) */
xmlDoc *cltts_zip_load (ClttsZip *self, const gchar *path, GError **error);

/* Gives @func each file of the archive in turn, with its @name as it is stored, and keeps none. */
typedef gboolean (*ClttsZipFileFunc) (
    const gchar *name, const gchar *path, GBytes *content, gpointer user_data, GError **error);
gboolean cltts_zip_for_each (
    ClttsZip *self, ClttsZipFileFunc func, gpointer user_data, GError **error);

/* Follows the link in the @attribute of @node (nullable), an element of the file @base.
 * Returns: (transfer full) (nullable): a path, with "#id" if the link has that */
gchar *cltts_zip_follow (const xmlNode *node, const gchar *attribute, const gchar *base);
