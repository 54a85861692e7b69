/* Lets a book that was cut off go on, and come out the same as if it had not been.
 *
 * No encoder can take up a file where it left off. So the folder OUTPUT.resume keeps the samples so
 * far, and a journal of the element's messages. A later run feeds those to a new encoder, and has
 * the element start at the last sentence that the two had reached. */
#pragma once

#include <gst/gst.h>

typedef struct _ClttsResume ClttsResume;

typedef struct {
  const gchar *output;
  const gchar *fingerprint; /* differs for a run whose speech would */
  gboolean goes_on;         /* else what an earlier run has left is replaced at the first audio */
  GstElement *speaker;      /* the cltts element, not yet started */
  /* Gets the messages of the earlier run at once. */
  void (*on_message) (const GstStructure *message, gpointer user_data);
  gpointer user_data;
} ClttsResumeParams;

ClttsResume *cltts_resume_new (const ClttsResumeParams *params, GError **error);
/* Once the pipeline has stopped. */
void cltts_resume_free (ClttsResume *self);

/* These two tell where this run starts in the whole book. */
GstClockTime cltts_resume_get_time (const ClttsResume *self);
guint64 cltts_resume_get_offset (const ClttsResume *self);

/* Moves the times of the element's @message on to those of the whole book, and notes it. */
void cltts_resume_add (ClttsResume *self, GstStructure *message);
/* Whether a later run could go on from this one. */
gboolean cltts_resume_is_possible (const ClttsResume *self);
/* Removes the folder, once the book is whole. */
void cltts_resume_discard (ClttsResume *self);
