/* The cltts element of `say` and `dub`, as their options describe it. */
#pragma once

#include <gst/gst.h>

typedef struct _ClttsSpeaker ClttsSpeaker;

ClttsSpeaker *cltts_speaker_new (void);
void cltts_speaker_free (ClttsSpeaker *self);

/* As cltts_command_parse(), with the speaker's options after the command's @own. */
gboolean cltts_speaker_parse (ClttsSpeaker *self, GStrv *argv, const gchar *operands,
    guint max_operands, const gchar *summary, const GOptionEntry *own, GError **error);
/* Returns: (transfer none) (nullable): the encoding, if the user has named one */
const gchar *cltts_speaker_get_encoding (const ClttsSpeaker *self);

/* Starts GStreamer, and makes the element. Returns: (transfer none) */
GstElement *cltts_speaker_open (ClttsSpeaker *self, GError **error);

/* These four need the element. */

/* Returns: (transfer full): the speakers who are given a voice */
GStrv cltts_speaker_list_mapped (const ClttsSpeaker *self);
/* Returns: (transfer none) (nullable): the voice that the speaker @name is given */
const gchar *cltts_speaker_get_mapped (const ClttsSpeaker *self, const gchar *name);
/* Returns: (transfer none) (element-type filename): the files that the element may read */
const GPtrArray *cltts_speaker_get_files (const ClttsSpeaker *self);
/* Returns: (transfer full): a text that differs if the speech would */
gchar *cltts_speaker_describe (const ClttsSpeaker *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClttsSpeaker, cltts_speaker_free)
