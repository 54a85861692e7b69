/* What `cltts check` prints. Its options and its input are those of `cltts say`, in say.c. */
#pragma once

#include <gst/cltts/cltts.h>

/* Runs @job without speaking, and prints a report to standard output.
 * @as_json: in the place of a lexicon with comments */
gboolean cltts_check_run (GstClttsBookJob *job, gboolean as_json, GError **error);
