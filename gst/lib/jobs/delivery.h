/* Delivers a book as separate recordings: a folder with a file for each chapter, an EPUB that
 * carries those files, or one file that follows a preset.
 *
 * A recording's raw samples are first stored in its output file. Once the recording is whole, it is
 * brought to its level, encoded and tagged. So only one chapter at a time takes extra room.
 * All calls are made on the job's thread. */
#pragma once

#include "gst/lib/jobs/audio-output.h"
#include "gst/lib/jobs/production.h"

typedef struct _ClttsDelivery ClttsDelivery;

/* All of this is borrowed, and must outlive the delivery. */
typedef struct {
  ClttsProduction *production;
  const gchar *output;
  const gchar *format, *preset; /* nullable */
  guint rate, kilobits;         /* 0 for the format's own */
  ClttsTags tags;               /* the book's title, author and cover */
  guint n_chapters;             /* of the whole book, also if only some are spoken */
} ClttsDeliveryParams;

/* Whether @output (nullable) and @preset (nullable) call for a delivery. */
gboolean cltts_delivery_is_needed (const gchar *output, const gchar *preset);

/* Opens and builds the production. @files: as for cltts_production_open() */
ClttsDelivery *cltts_delivery_new (
    const ClttsDeliveryParams *params, ClttsProductionFiles files, GError **error);
/* Call this after cltts_production_clear(). */
void cltts_delivery_free (ClttsDelivery *self);

/* Call this as each @sentence starts. @chapter: its index in the input's book; 0 with no book */
void cltts_delivery_start_sentence (
    ClttsDelivery *self, const GstClttsSentence *sentence, guint chapter);
/* Completes the files once the production has played, and commits the production.
 * @report: gets a preset's figures, a line for each file */
gboolean cltts_delivery_commit (ClttsDelivery *self, GString *report, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsDelivery, cltts_delivery_free)
