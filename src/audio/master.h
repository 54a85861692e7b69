/* Brings a whole recording to a level, under a ceiling for its true peaks.
 *
 * The leveller works while speech is made, so it knows only how loud a voice is on average, and a
 * short prompt may be several dB off. Here all the samples are at hand, and one gain suits them. */
#pragma once

#include <glib.h>

/* The ceiling of limiter.h, in dB. */
#define CLTTS_USUAL_CEILING (-1.5)

typedef struct {
  const gfloat *samples; /* mono; borrowed */
  gsize count;
  guint rate;
  gsize lead, tail; /* samples of silence to add before and after */

  gdouble target;  /* in LUFS; 0 leaves the level as it is */
  gboolean is_rms; /* the target is in dB RMS, over all samples and the added silence */
  gdouble ceiling; /* in dB */
} ClttsMaster;

/* Takes the next samples, and may change them. Returns: FALSE to stop
 * @samples: (element-type gfloat) */
typedef gboolean (*ClttsSamplesFunc) (GArray *samples, gpointer user_data);

/* Gives @func the result, a piece at a time. With a target in LUFS, a recording that is already
 * near that target passes unchanged. Returns: FALSE if @func did */
gboolean cltts_master_render (const ClttsMaster *self, ClttsSamplesFunc func, gpointer user_data);
