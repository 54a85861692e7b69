/* Phone timings, for lip sync: which samples each speech sound is heard in, and the shape of the
 * mouth for it. The shapes are the 15 visemes of MPEG-4, by the names that Oculus Lipsync gives
 * them.
 *
 * A model adds its symbols one by one, with their ranges of ids. Once the model knows the
 * durations, it turns those ranges into samples, as it does for its words. */
#pragma once

#include <glib.h>

typedef struct {
  gchar ipa[16]; /* with its marks of length, tone and the like, but not of stress */
  guint64 from, to;
  const gchar *viseme; /* static; set by cltts_phones_join() */
} ClttsPhone;

/* Returns: (transfer full) (element-type ClttsPhone) */
GArray *cltts_phones_new (void);
/* Adds one @symbol of a model, in IPA or in letters. A stress mark gives its time to the next
 * sound, and any other mark to the sound before. Spaces and punctuation leave a gap. */
void cltts_phones_add (GArray *phones, const gchar *symbol, guint from, guint to);

/* Makes a track for a face from timed @phones: one that has no gap from 0 to @length. A gap of
 * under @min_pause is shared by the phones beside it, and a longer one becomes a phone with no IPA
 * and the viseme "sil". A diphthong becomes its two vowels. Returns: (transfer full) (element-type
 * ClttsPhone) */
GArray *cltts_phones_join (const GArray *phones, guint64 length, guint64 min_pause);
