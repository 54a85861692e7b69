/* What a player shows about a document: its tags and its table of contents. */
#pragma once

#include "gst/lib/media/gstclttstimetable.h"

/* Pushes TAG and TOC events. The UID of a chapter is its number, from 1. */
void gst_cltts_contents_push (GstPad *pad, const GstClttsTimetable *timetable);
