/* Reads a PDF through the module libcltts-pdf.so. Only that module links Poppler, which is large
 * and is under the GPL. */
#pragma once

#include <gio/gio.h>

#include "src/documents/books/pdf.h"

/* The module's table of functions. */
typedef struct {
  /* Fills @pdf, which starts out as zeros. @cancellable: (nullable) */
  gboolean (*read) (ClttsPdf *pdf, GBytes *file, GCancellable *cancellable, GError **error);
  /* Call this also after a failure. */
  void (*clear) (ClttsPdf *pdf);
} ClttsPdfModule;

/* Loads the module, and reads @file with it. Returns: (transfer full) */
ClttsBook *cltts_pdf_read (GBytes *file, GCancellable *cancellable, GError **error);
