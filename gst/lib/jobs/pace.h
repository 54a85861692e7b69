/* Remembers how fast this machine has made speech with a model, so that `cltts check` can tell how
 * long a book will take. The figures are in the user's cache folder; losing them is no error. */
#pragma once

#include <gst/cltts/cltts.h>

/* Notes that @work time went into @speech, with the model, the device and the weights of @settings.
 * A few seconds of speech say too little, and are ignored. */
void cltts_pace_remember (GstClttsSettings *settings, GstClockTime speech, GstClockTime work);

/* Returns: the time that @speech would take to make, or GST_CLOCK_TIME_NONE if that is not known */
GstClockTime cltts_pace_predict (GstClttsSettings *settings, GstClockTime speech);
