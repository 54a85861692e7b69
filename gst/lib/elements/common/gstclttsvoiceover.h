/* Carries a film's subtitles, and their speech, from clttssink to clttsduck.
 *
 * In a player the two elements are in different bins, and their streams start, flush and end
 * independently. So they are not linked. They share a voice-over, in which each cue is filed under
 * its stream time, that is, its time in the film:
 *
 *   subtitles ─> clttssink ─ add() ─> cues ─ take_job() ─> the sink's thread and its cltts
 *                                       ^─── append() ────────────┘
 *   sound ─────> clttsduck <─ read() ───┘
 *
 * Each read() tells how far the sound has come, and only the cues of the next seconds are spoken.
 * Seeks and rates therefore need no handling. All calls are thread-safe. */
#pragma once

#include <gst/gst.h>

typedef struct _GstClttsVoiceOver GstClttsVoiceOver;

/* Finds the voice-over of the player that @element is in, or else of its whole pipeline.
 * @may_create: outside a player, also create the voice-over if there is none yet
 * Returns: (transfer full) (nullable) */
GstClttsVoiceOver *gst_cltts_voice_over_find (GstElement *element, gboolean may_create);
void gst_cltts_voice_over_unref (GstClttsVoiceOver *self);

/* For clttssink */

/* While the voice-over is closed, it has no cues, and take_job() fails. It starts out closed. */
void gst_cltts_voice_over_set_open (GstClttsVoiceOver *self, gboolean is_open);
void gst_cltts_voice_over_set_muted (GstClttsVoiceOver *self, gboolean is_muted);
/* Forgets all cues, as for another track. */
void gst_cltts_voice_over_clear (GstClttsVoiceOver *self);
/* @markup: (nullable): NULL only tells that no cue starts before @end */
void gst_cltts_voice_over_add (
    GstClttsVoiceOver *self, GstClockTime start, GstClockTime end, const gchar *markup);
/* Waits until the sound is near the film's @time. A player can only change to another track where
 * it has not yet delivered the old one. The wait also ends if no sound comes while @element is
 * playing.
 * Returns: FALSE if it has ended so, and there has never been a clttsduck */
gboolean gst_cltts_voice_over_wait_for_sound (
    GstClttsVoiceOver *self, GstClockTime time, GstElement *element);
/* Ends that wait, and all later ones until the cues are cleared. */
void gst_cltts_voice_over_stop_waiting (GstClttsVoiceOver *self);

/* Ends the previous job, and waits until another cue is to be spoken.
 * @duration: (out): how long the speech should be at most. @rate: (out): of the samples to append
 * Returns: (transfer full) (nullable): the cue's markup; NULL once the voice-over is closed */
gchar *gst_cltts_voice_over_take_job (GstClttsVoiceOver *self, GstClockTime *duration, gint *rate);
/* Adds @n_silent zeros and then @count @samples to the job's speech.
 * Returns: FALSE if the job's cue is no longer needed */
gboolean gst_cltts_voice_over_append (
    GstClttsVoiceOver *self, gsize n_silent, const gfloat *samples, gsize count);

/* For clttsduck */

/* Call with TRUE before the first read(). FALSE ends a read() that is waiting, as for a flush. */
void gst_cltts_voice_over_set_mixing (GstClttsVoiceOver *self, gboolean is_mixing);

/* One buffer of the film's sound. */
typedef struct {
  GstClockTime time; /* the stream time of its first frame */
  gint rate;
  gdouble tempo; /* the seconds of film in one second of the sound; 1 except behind a scaletempo */
  gsize count;   /* its frames */
  gsize n_ahead; /* further frames of speech that the caller wants to see */
  /* The monotonic time at which the buffer must be on its way to be heard, or G_MAXINT64. Until
   * then, the read waits for speech that is still being made. Later speech is delayed. */
  gint64 deadline;
  GstClockTime heard_time; /* the stream time that is being played now, for showing the cues */
} GstClttsSoundBlock;

/* @speech: zeros, with room for count + n_ahead samples
 * @element: warns of cues that had to be left out, and leads to the overlay that shows the cues
 * Returns: whether any samples were written */
gboolean gst_cltts_voice_over_read (
    GstClttsVoiceOver *self, const GstClttsSoundBlock *block, gdouble *speech, GstElement *element);
