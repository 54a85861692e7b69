#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/**
 * GstClttsVoice:
 * @name: the whole name, such as "kokoro#af_heart", or "kokoro" for that model's default voice.
 *   The setting `voice-id` takes it.
 * @model: the name of its model
 * @languages: (array zero-terminated=1): the languages that it reads, such as "pt-BR"
 * @summary: a few words for a person who chooses, such as the size of a download
 *
 * An entry of the catalogue: an installed voice, or a model to download. An entry never changes.
 */
typedef struct {
  gchar *name;
  gchar *model;
  GStrv languages;
  gchar *summary;
} GstClttsVoice;

#define GST_TYPE_CLTTS_VOICE (gst_cltts_voice_get_type ())
GType gst_cltts_voice_get_type (void);

/**
 * gst_cltts_voice_ref:
 * @self: a voice
 *
 * Returns: (transfer full): @self
 */
GstClttsVoice *gst_cltts_voice_ref (GstClttsVoice *self);

/**
 * gst_cltts_voice_unref:
 * @self: (transfer full): a voice
 *
 * Frees the voice, once nothing refers to it.
 */
void gst_cltts_voice_unref (GstClttsVoice *self);

/**
 * gst_cltts_list_voices:
 * @language: (nullable): a code such as "fr", "pt-BR", "ger" or "de_DE.UTF-8"; %NULL for all voices
 *
 * Lists the installed voices. With a @language, the voices of the nearest region come first.
 *
 * Returns: (transfer container) (element-type GstClttsVoice): the voices, the best choice first
 */
GPtrArray *gst_cltts_list_voices (const gchar *language);

/**
 * gst_cltts_find_voice:
 * @name: a voice such as "af_heart" or "heart", a model, or "model#voice", as `voice-id` takes them
 * @error: gets %GST_CLTTS_ERROR_NOT_FOUND, with the nearest names or the model to download
 *
 * Finds the installed voice that a name stands for.
 *
 * Returns: (transfer full) (nullable): the voice
 */
GstClttsVoice *gst_cltts_find_voice (const gchar *name, GError **error);

/**
 * gst_cltts_list_downloads:
 * @language: (nullable): as for gst_cltts_list_voices()
 * @cancellable: (nullable): stops the call from another thread
 * @error: the return location for an error, such as a missing network
 *
 * Asks the hub for the models that can be downloaded, installed or not. The call waits for the
 * answer.
 *
 * Returns: (transfer container) (element-type GstClttsVoice) (nullable): an entry for each model
 */
GPtrArray *gst_cltts_list_downloads (
    const gchar *language, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClttsVoice, gst_cltts_voice_unref)

G_END_DECLS
