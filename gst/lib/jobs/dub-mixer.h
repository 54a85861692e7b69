/* The part of a dub's pipeline that comes after the speech:
 *
 *   the film's sound ─> clttsduck ─> the new track, beside copies of the film's other tracks
 *   the speech ───────────┘
 */
#pragma once

#include "gst/lib/modules/av/av.h"

#define CLTTS_DUB_DEFAULT_REDUCTION 12 /* dB */
#define CLTTS_DUB_MAX_REDUCTION 120

/* The caller fills in the public fields. The struct must outlive the pipeline. */
typedef struct {
  const ClttsAv *av;
  ClttsFilmCopy *copy;
  GstClockTime duration; /* of the film */
  gdouble reduction;     /* in dB */
  /* To replace the dialogue: the ClttsCues during which it stays down. Otherwise NULL. */
  const GArray *replaced;

  GstElement *sink; /* set by cltts_dub_mixer_new_bin(); the bin owns it */

  /*< private >*/
  GstBuffer *silence; /* a block of it, from after the film's end; nullable */
  guint n_held;       /* such blocks are written only if speech follows them */
  GstElement *duck;
  guint next_cue;
  GstClockTime engaged_until;
} ClttsDubMixer;

/* Returns: (transfer floating) (nullable): a bin whose pad "sink" takes the speech */
GstElement *cltts_dub_mixer_new_bin (ClttsDubMixer *self, GError **error);
/* Frees the copy too. Call this once the pipeline has stopped. */
void cltts_dub_mixer_clear (ClttsDubMixer *self);
