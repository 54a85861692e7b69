/* Pushes an input into a session's source, a chapter, a cue or a pipe's piece at a time, whenever
 * the source asks for more. */
#pragma once

#include <gst/app/app.h>

#include "gst/lib/jobs/input.h"

/* Sets the caps and the callbacks of @source, which has not started.
 * @input, @cancellable: live until @source has stopped. Cancel before stopping @source, which would
 * otherwise wait for a pipe. */
void cltts_feeder_attach (GstAppSrc *source, const ClttsInput *input, GCancellable *cancellable);
