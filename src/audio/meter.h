/* Measures the loudness of a mono stream as ITU-R BS.1770 defines it, with libebur128. */
#pragma once

#include <glib.h>

typedef struct _ClttsMeter ClttsMeter;

/* Fails in a build without libebur128, where every meter reports silence. */
gboolean cltts_meter_check_support (GError **error);

ClttsMeter *cltts_meter_new (guint rate);
void cltts_meter_free (ClttsMeter *self);

void cltts_meter_add (ClttsMeter *self, const gfloat *samples, gsize count);

/* Both are in LUFS, and are -HUGE_VAL for silence. */

/* The gated loudness of all samples so far, which must be at least 400 ms. */
gdouble cltts_meter_get_integrated (ClttsMeter *self);
/* The loudness of the last @milliseconds, which are at most 400. */
gdouble cltts_meter_get_recent (ClttsMeter *self, guint milliseconds);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsMeter, cltts_meter_free)
