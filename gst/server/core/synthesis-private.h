/* What synthesis.c shares with admission.c, which decides when and where a synthesis starts. */
#pragma once

#include "gst/server/core/synthesis.h"
#include "src/engine/request.h"

typedef enum { CLTTS_WAITING, CLTTS_RUNNING, CLTTS_STOPPING } ClttsStage;

struct _ClttsSynthesis {
  ClttsServer *server;
  ClttsRecord *record; /* NULL while the synthesis is being stopped */
  ClttsChoice choice;
  ClttsStage stage;
  GstClttsSession *session;
  ClttsStream *stream; /* the session's, in the engine */
  ClttsCheck *check;   /* nullable */
  ClttsTiming *timing; /* nullable */

  gboolean is_live; /* the client may play the audio as it comes, so the device must keep up */
  gboolean has_one_voice;
  gconstpointer caller;     /* see ClttsSynthesisParams */
  gint64 waits_since;       /* for room on a device; 0 if it has not had to */
  gboolean gathers_reserve; /* the device is busy, so the first audio waits for some more */
  GError *refusal;          /* nullable: no room came */

  guint64 spoken_offset; /* the end of the last turn that was spoken, in characters */
  gboolean takes_text;   /* the text is streamed, and has not ended */
  gboolean has_spoken;
  GError *unspoken; /* nullable: why the first text that was left out could not be spoken */
  GstClockTime told_position;

  /* A player that starts with the first audio, and by which underruns are counted. */
  gint64 plays_until;
  GstClockTime played_position;
  gboolean is_awaited; /* the last pull found no audio */

  GByteArray *audio; /* of a stream: taken from the session, and not yet given out */
  gint file;         /* of a whole file; else -1 */
  goffset size, pulled;
};
