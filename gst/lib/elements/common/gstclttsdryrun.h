/* A dry run: the element's text side does all that it does for speech, up to the model's input, and
 * then hands each utterance to a function instead of to a device. No device is opened and no
 * weights are read. The audio side gets no speech, so it only passes on the events and the
 * silences. */
#pragma once

#include <gst/gst.h>

#include "src/engine/utterance.h"

/* An utterance that would have been spoken. All of it is borrowed. */
typedef struct {
  ClttsUtterance *utterance;
  const ClttsVoice *voice;
  const ClttsText *written; /* its whole sentence */
  gboolean starts_sentence; /* a long sentence has several utterances */
  GstClockTime pause;       /* before it */
} GstClttsDryUtterance;

typedef struct {
  /* Is called on the element's reader thread. */
  void (*func) (const GstClttsDryUtterance *utterance, gpointer user_data);
  gpointer user_data;
} GstClttsDryRun;
