#include "gst/lib/modules/pdf/pdf.h"

#include <gmodule.h>

#include "gst/lib/modules/loader.h"
#include "src/error.h"

ClttsBook *
cltts_pdf_read (GBytes *file, GCancellable *cancellable, GError **error)
{
  const ClttsPdfModule *module = cltts_module_open ("pdf");
  g_autoptr (GError) problem = NULL;
  ClttsBook *book = NULL;
  ClttsPdf pdf = { 0 };

  if (!module) {
    cltts_fail (error, CLTTS_ERROR_NOT_FOUND,
        "To read a PDF needs Poppler (%s). Install the package gst-cltts-formats, build with "
        "-Dpoppler=enabled, or convert "
        "the file with `pdftotext FILE book.txt`.",
        g_module_error ());
    return NULL;
  }
  if (module->read (&pdf, file, cancellable, &problem))
    book = cltts_book_read_pdf (&pdf, error);
  else if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    cltts_fail (error, CLTTS_ERROR_FORMAT, "%s", problem->message);
  module->clear (&pdf);
  return book;
}
