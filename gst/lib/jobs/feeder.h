/* Pushes an input into a session's source, a chapter, a cue or a pipe's piece at a time, whenever
 * the source asks for more. */
#pragma once

#include <gst/app/app.h>

#include "gst/lib/jobs/input.h"

typedef struct _ClttsFeeder ClttsFeeder;

/* Sets the caps and the callbacks of @source, which has not started. @input outlives the result. */
ClttsFeeder *cltts_feeder_new (const ClttsInput *input, GstAppSrc *source);
/* Ends a wait for a pipe. Call this before stopping the pipeline, which would wait too. */
void cltts_feeder_cancel (ClttsFeeder *self);
/* Call this once the pipeline has stopped. */
void cltts_feeder_free (ClttsFeeder *self);
