/* Gives an input to the cltts element. */
#pragma once

#include <gst/gst.h>

#include "gst/command/input.h"

typedef struct _ClttsFeeder ClttsFeeder;

/* Adds a source for @input, which outlives the result, to the bin of @speaker, and links the two.
 */
ClttsFeeder *cltts_feeder_new (const ClttsInput *input, GstElement *speaker, GError **error);
/* Stops waiting for a pipe, which the pipeline needs before it can stop. */
void cltts_feeder_cancel (ClttsFeeder *self);
/* Once the pipeline has stopped. */
void cltts_feeder_free (ClttsFeeder *self);
