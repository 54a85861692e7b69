#include "src/models/voice-file.h"

#include "opencl/ops/fold.h"
#include "src/error.h"
#include "src/formats/checkpoint.h"

#define FORMAT "cltts-voice"
#define VERSION "1"

#define FOLD_BYTES ((gsize) 1 << 18)
/* -80 dB: above the dither of a silent 16-bit file. */
#define SILENT_VARIANCE 1e-8
/* +24 dB: floats that were meant as integers, not a hot recording. */
#define MAX_PEAK 16

gboolean
cltts_clip_check (ClttsDevice *device, GBytes *samples, const gchar *path, GError **error)
{
  g_autoptr (ClttsFold) fold =
      cltts_fold_new (device, &(ClttsFoldParams){ .max_device_bytes = FOLD_BYTES }, error);
  gsize size = g_bytes_get_size (samples);
  const ClttsFoldResult *result;
  const ClttsFoldStats *stats;

  for (gsize offset = 0; fold && offset < size; offset += FOLD_BYTES)
    cltts_fold_push (
        fold, g_bytes_new_from_bytes (samples, offset, MIN (FOLD_BYTES, size - offset)));
  result = fold ? cltts_fold_finish (fold, error) : NULL;
  if (!result)
    return FALSE;

  stats = result->channels;
  if (stats->non_finite > 0 || MAX (stats->max, -stats->min) > MAX_PEAK)
    return cltts_fail (error, CLTTS_ERROR_SETTINGS,
        "The reference %s has samples far beyond full scale, or that are not numbers. Export it "
        "again.",
        path);
  if (stats->variance < SILENT_VARIANCE)
    return cltts_fail (error, CLTTS_ERROR_SETTINGS,
        "The reference %s is %s. Use a clip with 5 to 20 s of speech.", path,
        stats->count ? "silent" : "empty");
  return TRUE;
}

gboolean
cltts_voice_file_load (
    ClttsVoiceFile *self, const gchar *path, gboolean with_samples, GError **error)
{
  g_autoptr (ClttsCheckpoint) file = cltts_checkpoint_open (path, NULL);
  gboolean is_voice =
      file && g_strcmp0 (cltts_checkpoint_get_metadata (file, "format"), FORMAT) == 0;
  const gchar *rate = is_voice ? cltts_checkpoint_get_metadata (file, "rate") : NULL;
  ClttsArray samples = is_voice ? cltts_checkpoint_get (file, "samples") : (ClttsArray){ 0 };
  gsize count = cltts_array_count (&samples);
  guint64 number = 0;

  if (is_voice && g_strcmp0 (cltts_checkpoint_get_metadata (file, "version"), VERSION) != 0)
    return cltts_fail (error, CLTTS_ERROR_FORMAT,
        "The voice %s was saved by a newer gst-cltts. Upgrade, or clone it again from its clip.",
        path);
  if (!rate ||
      !g_ascii_string_to_unsigned (
          rate, 10, CLTTS_CLIP_MIN_RATE, CLTTS_CLIP_MAX_RATE, &number, NULL) ||
      count == 0 || count > CLTTS_CLIP_SECONDS * number)
    return cltts_fail_setting (error, CLTTS_ERROR_FORMAT, "voice-id",
        "The file %s is damaged, or not a saved voice. Make one with `cltts clone`, or give a clip "
        "as the reference.",
        path);

  if (!cltts_file_check (file->file, error))
    return FALSE;

  self->rate = number;
  self->transcript = g_strdup (cltts_checkpoint_get_metadata (file, "transcript"));
  self->style = g_strdup (cltts_checkpoint_get_metadata (file, "style"));
  if (cltts_checkpoint_get_metadata (file, "clone-mode"))
    cltts_clone_mode_parse (cltts_checkpoint_get_metadata (file, "clone-mode"), &self->clone_mode);
  if (with_samples) {
    gfloat *values = g_new (gfloat, count);

    cltts_array_copy (&samples, 1, values);
    self->samples = g_bytes_new_take (values, count * sizeof (gfloat));
  }
  return TRUE;
}

static gchar *
make_header (const ClttsVoiceFile *self)
{
  g_autofree gchar *rate = g_strdup_printf ("%u", self->rate);
  const gchar *members[][2] = { { "format", FORMAT }, { "version", VERSION }, { "rate", rate },
    { "transcript", self->transcript }, { "style", self->style },
    { "clone-mode", cltts_clone_mode_name (self->clone_mode) } };
  g_autoptr (JsonObject) metadata = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), metadata);
  g_autofree gchar *json = NULL;
  gsize size = g_bytes_get_size (self->samples);

  for (guint i = 0; i < G_N_ELEMENTS (members); i++) {
    if (members[i][1])
      json_object_set_string_member (metadata, members[i][0], members[i][1]);
  }
  json = json_to_string (node, FALSE);
  return g_strdup_printf ("{\"__metadata__\":%s,\"samples\":{\"dtype\":\"F32\",\"shape\":[%zu],"
                          "\"data_offsets\":[0,%zu]}}",
      json, size / sizeof (gfloat), size);
}

gboolean
cltts_voice_file_save (const ClttsVoiceFile *self, const gchar *path, GError **error)
{
  g_autofree gchar *header = make_header (self);
  guint64 length = strlen (header);
  g_autoptr (GString) file = g_string_new_len ((const gchar *) &length, sizeof (length));

  g_string_append (file, header);
  g_string_append_len (
      file, g_bytes_get_data (self->samples, NULL), (gssize) g_bytes_get_size (self->samples));
  return g_file_set_contents (path, file->str, (gssize) file->len, error);
}

void
cltts_voice_file_clear (ClttsVoiceFile *self)
{
  g_clear_pointer (&self->samples, g_bytes_unref);
  g_clear_pointer (&self->transcript, g_free);
  g_clear_pointer (&self->style, g_free);
}
