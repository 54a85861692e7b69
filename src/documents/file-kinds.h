/* Tells what a file is, by its first bytes and its name. */
#pragma once

#include <glib.h>

typedef enum {
  CLTTS_KIND_UNKNOWN,
  CLTTS_KIND_TEXT,
  CLTTS_KIND_MARKDOWN,
  CLTTS_KIND_HTML,
  CLTTS_KIND_EPUB,
  CLTTS_KIND_DOCX,
  CLTTS_KIND_PDF,
  CLTTS_KIND_SSML,
  CLTTS_KIND_SUBTITLES,
  CLTTS_KIND_FILM,
} ClttsFileKind;

/* @name: a kind or an extension as the user gives it, such as "markdown" or "md" */
ClttsFileKind cltts_file_kind_parse (const gchar *name, GError **error);

/* A file that we do not read is an error, which says how to convert it.
 * @path: (nullable): NULL for standard input. @head: the file, or its start */
ClttsFileKind cltts_file_kind_find (
    const gchar *path, GBytes *head, const gchar *encoding, GError **error);
/* Whether more bytes could still show that a text which starts with @head is something else. */
gboolean cltts_file_kind_may_change (GBytes *head, const gchar *encoding);
