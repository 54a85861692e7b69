/* The cltts element. gstcltts.c has its pads, states, properties and signals.
 *
 *   sink pad ─> inbox ─> reader ─> queue ─> player ─> source pad
 *               └─ text/ ──────┘            └ audio/ ┘
 *
 * The text side turns text into requests for a model, and the audio side turns the model's samples
 * into buffers. Neither side includes the other or this file; what both need is in common/. */
#pragma once

#include <gst/gst.h>

#include "gst/lib/elements/common/gstclttsconfig.h"
#include "gst/lib/elements/common/gstclttsextras.h"

#define GST_TYPE_CLTTS (gst_cltts_get_type ())
G_DECLARE_FINAL_TYPE (GstCltts, gst_cltts, GST, CLTTS, GstElement)
GST_ELEMENT_REGISTER_DECLARE (cltts);

#define GST_CLTTS_CAPS \
  "audio/x-raw, format = (string) { F32LE, S16LE }, rate = (int) [ 1000, 384000 ], " \
  "channels = (int) 1, layout = (string) interleaved"

/* Returns: (transfer full): the stream that the element's requests have, until the next flush, stop
 * or interruption */
ClttsStream *gst_cltts_dup_stream (GstElement *element);

/* Sets all properties at once. It notifies nobody, also not of a new latency. */
void gst_cltts_set_config (GstElement *element, GstClttsConfig *config);
/* Returns: (transfer none): for the caller to fill in */
GstClttsExtras *gst_cltts_get_extras (GstElement *element);

/* The class handlers of the action signals. */
typedef struct {
  GCallback speak;
  GCallback interrupt;
  GCallback interrupt_in_band;
} GstClttsSignalHandlers;

/* Installs the properties and the signals of cltts on @klass, which may be that of an element
 * around a cltts element. The properties get the ids from @first_id on.
 * @handlers: (nullable): NULL installs no signal but "list-voices" */
void gst_cltts_install_interface (
    GObjectClass *klass, guint first_id, const GstClttsSignalHandlers *handlers);
/* Applications know such an @owner, and not the cltts inside it.
 * @message: (transfer full). Returns: (transfer full): the message, with @owner as its source */
GstMessage *gst_cltts_adopt_message (GstElement *owner, GstMessage *message);
/* The handle_message() of an owner that is a direct subclass of GstBin. */
void gst_cltts_handle_bin_message (GstBin *bin, GstMessage *message);

/* Lets an owner push text into @tts, or take its speech. @data: the pad's element-private data
 * Returns: (transfer full): a pad without a parent, which is linked to @tts and drops all events */
GstPad *gst_cltts_link_new_pad (GstElement *tts, GstPadDirection direction, gpointer data);
