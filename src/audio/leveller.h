/* Brings a voice to a target loudness without audible pumping.
 *
 * Each voice has one gain, which follows from its speech measured so far, and changes only between
 * utterances. The exception is the first utterance of an unmeasured voice that arrives in pieces:
 * there the gain adapts as the audio comes. */
#pragma once

#include <glib.h>

/* @samples: (element-type gfloat). @gain: in dB */
void cltts_amplify (GArray *samples, gdouble gain);

/* The loudness of some speech. `lufs` is lowered by what the limiter would take off at the target,
 * so that a gain of (target - lufs) dB reaches the target after limiting. */
typedef struct {
  gdouble lufs;
  gdouble seconds; /* 0 if it was silent */
} ClttsLoudness;

/* @samples: (element-type gfloat): a whole utterance. @target: in LUFS */
ClttsLoudness cltts_loudness_measure (const GArray *samples, guint rate, gdouble target);

/* What is known of one voice's loudness in one stream. Any thread may hold a reference, but only
 * one at a time may use it. */
typedef struct _ClttsVoiceLevel ClttsVoiceLevel;

/* @target: in LUFS. @known: a first measurement; its `seconds` are 0 if there is none */
ClttsVoiceLevel *cltts_voice_level_new (gdouble target, ClttsLoudness known);
ClttsVoiceLevel *cltts_voice_level_ref (ClttsVoiceLevel *self);
void cltts_voice_level_unref (ClttsVoiceLevel *self);

/* Amplifies and limits one utterance. */
typedef struct _ClttsLeveller ClttsLeveller;

/* @learns: whether to add the utterance's loudness to @level. A @level with no measurement yet
 * always learns. */
ClttsLeveller *cltts_leveller_new (ClttsVoiceLevel *level, guint rate, gboolean learns);
void cltts_leveller_free (ClttsLeveller *self);

/* Replaces @samples by the output that is ready. An utterance that comes in one piece is measured
 * before its gain is chosen. Otherwise the output does not depend on how the input is cut.
 * @samples: (element-type gfloat) */
void cltts_leveller_process (ClttsLeveller *self, GArray *samples, gboolean is_last);
