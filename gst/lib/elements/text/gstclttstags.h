/* The tags of the element's output. */
#pragma once

#include <gst/gst.h>

/* Adds @language (nullable), a code such as en-GB, to @tags. It is left out if @element feeds a
 * wavenc. That cannot store a language, but after any tag writes a chunk behind the samples, which
 * a reader of a pipe would play. */
void gst_cltts_tags_add_language (
    GstTagList *tags, GstElement *element, const gchar *language, GstTagMergeMode mode);
