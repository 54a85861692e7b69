#pragma once

#include <gst/cltts/sentence.h>
#include <gst/cltts/settings.h>

G_BEGIN_DECLS

/**
 * GstClttsSession:
 *
 * Speaks one text: text goes in, in pieces of any size, and audio and word times come out. All the
 * sessions and elements of a process that use the same model are computed as one batch. Audio is
 * made only a bounded time ahead of what is pulled, so a slow reader stalls no other session.
 *
 * ```c
 * session = gst_cltts_session_new (settings, NULL, &error);
 * gst_cltts_session_push_text (session, "Hello there.");
 * gst_cltts_session_end_text (session);
 * while ((sample = gst_cltts_session_pull_audio (session, GST_CLOCK_TIME_NONE, &error)))
 *   play (sample);
 * ```
 *
 * A session is for one thread at a time. It emits its signals from inside
 * gst_cltts_session_pull_audio(), and may tell of a sentence before that sentence's audio is
 * pulled. To drop the last reference stops the speech.
 */
#define GST_TYPE_CLTTS_SESSION (gst_cltts_session_get_type ())
G_DECLARE_FINAL_TYPE (GstClttsSession, gst_cltts_session, GST, CLTTS_SESSION, GObject)

/**
 * GstClttsSession::sentence-started:
 * @self: the session
 * @sentence: the sentence. Kokoro and Piper know its word times already.
 *
 * The first audio of a sentence was made.
 */
/**
 * GstClttsSession::sentence-finished:
 * @self: the session
 * @sentence: the sentence, with its end and all of its words
 *
 * The last audio of a sentence was made.
 */
/**
 * GstClttsSession::mark:
 * @self: the session
 * @name: the name of an SSML mark
 * @time: where in the audio the mark is
 *
 * The speech has reached a mark.
 */
/**
 * GstClttsSession::warning:
 * @self: the session
 * @warning: what went wrong, such as a sentence that could not be spoken
 *
 * Something went wrong, and the speech goes on.
 */
/**
 * GstClttsSession::ready:
 * @self: the session
 *
 * Pull until there is no more audio: there is some, or an event, an error or the end. It is emitted
 * only after gst_cltts_session_attach().
 */

/**
 * GstClttsSession::message: (skip)
 * @self: the session
 * @message: a message of the session's pipeline
 *
 * For the library's own use.
 */

/**
 * gst_cltts_session_new:
 * @settings: who speaks, and how
 * @caps: (nullable): the audio's rate and format, F32LE or S16LE; %NULL for floats at the model's
 *   rate. The audio is always mono.
 * @error: the return location for an error
 *
 * Starts to load the model, without waiting. A missing model or a wrong voice is reported by
 * gst_cltts_session_pull_audio().
 *
 * Returns: (transfer full) (nullable): a session
 */
GstClttsSession *gst_cltts_session_new (GstClttsSettings *settings, GstCaps *caps, GError **error);

/**
 * gst_cltts_session_set_ssml:
 * @self: a session that has had no text yet
 *
 * Makes the session read its text as SSML, and not as plain text or Markdown.
 */
void gst_cltts_session_set_ssml (GstClttsSession *self);

/**
 * gst_cltts_session_push_text:
 * @self: a session
 * @text: the next piece of the text, which may end anywhere in a word or a sentence
 *
 * Adds text. The call never waits.
 */
void gst_cltts_session_push_text (GstClttsSession *self, const gchar *text);

/**
 * gst_cltts_session_flush_text:
 * @self: a session
 *
 * Speaks all the text so far, without waiting for the end of its sentence. More text may
 * follow.
 */
void gst_cltts_session_flush_text (GstClttsSession *self);

/**
 * gst_cltts_session_end_text:
 * @self: a session
 *
 * Says that no more text follows.
 */
void gst_cltts_session_end_text (GstClttsSession *self);

/**
 * gst_cltts_session_pull_audio:
 * @self: a session
 * @timeout: how long to wait for audio: 0 for not at all, %GST_CLOCK_TIME_NONE for no limit
 * @error: gets an error only after all the audio before that error has been pulled
 *
 * Emits the signals that are due, and takes the next piece of audio.
 *
 * Returns: (transfer full) (nullable): audio; %NULL after an error, at the end, or at the timeout
 */
GstSample *gst_cltts_session_pull_audio (
    GstClttsSession *self, GstClockTime timeout, GError **error);

/**
 * gst_cltts_session_is_finished:
 * @self: a session
 *
 * Returns: whether the text has ended, and a pull has found that all of its audio was taken
 */
gboolean gst_cltts_session_is_finished (GstClttsSession *self);

/**
 * gst_cltts_session_attach:
 * @self: a session
 * @context: (nullable): the context of the session's thread; %NULL for the default context
 *
 * Makes @context emit #GstClttsSession::ready, for a program that has a main loop and must not
 * wait.
 */
void gst_cltts_session_attach (GstClttsSession *self, GMainContext *context);

G_END_DECLS
