/* What `cltts check` needs of GstClttsBookJob, beyond its public calls. */
#pragma once

#include "gst/lib/jobs/check.h"

/* Makes the job a dry run, which reads its input and chooses its voices as usual, fills in @check,
 * and writes no file. @check: must outlive the job's run */
void gst_cltts_book_job_set_check (GstClttsBookJob *self, ClttsCheck *check);
