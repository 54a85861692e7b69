/* Encodes reference clips to latents, and keeps the latest results. A background job does the
 * encoding, one chunk at a time between steps. */
#include "opencl/base/macros.h"
#include "src/error.h"
#include "src/models/voice-file.h"
#include "src/models/voxcpm/voxcpm-private.h"

#define MAX_CLIPS 64

typedef struct {
  ClttsBackgroundJob parent;
  ClttsVox *model;
  gfloat *samples; /* padded to whole patches */
  guint n_frames;
  ClttsChunkJob *job;
  GByteArray *latents;
} Encode;

static gboolean
advance (ClttsBackgroundJob *job, gboolean *finished, GError **error)
{
  Encode *self = (Encode *) job;
  const ClttsVoxConfig *config = &self->model->config;
  ClttsPlan *plan = cltts_vox_get_plan (self->model, CLTTS_VOX_PLAN_ENCODE);
  ClttsRange range;

  /* The chunks' size is known only once the model is loaded. */
  if (!self->job)
    self->job = cltts_chunk_job_new_sized (
        self->n_frames, 0, self->model->encoder_frames, NULL, NULL, error);
  if (!self->job || !cltts_chunk_job_submit (self->job, &range, error))
    return FALSE;

  memcpy (cltts_plan_input_data (plan, 0, 0),
      self->samples + (gsize) range.start * config->encoder.hop,
      sizeof (gfloat) * (range.end - range.start) * config->encoder.hop);
  if (!cltts_plan_run (plan,
          &(ClttsRow){ .slot = 0,
              .start = (gint) range.start,
              .end = (gint) range.end,
              .length = (gint) self->n_frames },
          1, error))
    return FALSE;
  g_byte_array_append (self->latents, (const guint8 *) cltts_plan_output_data (plan, 0, 0),
      sizeof (gfloat) * (range.end - range.start) * config->latent);

  *finished = cltts_chunk_job_complete (self->job);
  if (*finished) {
    job->result = g_byte_array_free_to_bytes (g_steal_pointer (&self->latents));
    g_clear_pointer (&self->samples, g_free);
  }
  return TRUE;
}

static void
encode_free (ClttsBackgroundJob *job)
{
  g_autofree Encode *self = (Encode *) job;

  g_clear_pointer (&job->result, g_bytes_unref);
  g_clear_pointer (&self->latents, g_byte_array_unref);
  g_clear_pointer (&self->job, cltts_chunk_job_free);
  g_free (self->samples);
}

static ClttsBackgroundJob *
new_job (ClttsVox *model, GBytes *samples, gboolean is_prompt, GError **error)
{
  const ClttsVoxConfig *config = &model->config;
  gsize count = g_bytes_get_size (samples) / sizeof (gfloat),
        per_patch = (gsize) config->patch * config->encoder.hop;
  gsize n_patches = CLTTS_DIV_UP (count, per_patch);
  gfloat *padded =
      n_patches < config->positions ? g_try_new0 (gfloat, n_patches * per_patch) : NULL;
  Encode *self;

  if (!padded) {
    cltts_fail (error, CLTTS_ERROR_SETTINGS,
        "The reference is too long: its %.1f s need %zu positions, and a slot holds %u. Cut it to "
        "between 5 and 20 s.",
        (gdouble) count / config->encoder.sample_rate, n_patches, config->positions);
    return NULL;
  }
  /* Speech goes on from a prompt's end, so a prompt is padded in front. */
  memcpy (padded + (is_prompt ? n_patches * per_patch - count : 0),
      g_bytes_get_data (samples, NULL), count * sizeof (gfloat));

  self = cltts_new (Encode, .parent = { .advance = advance, .free = encode_free }, .model = model,
      .samples = padded, .n_frames = n_patches * config->patch, .latents = g_byte_array_new ());
  return &self->parent;
}

typedef struct {
  gchar *key;
  ClttsRequest *request;
} Clip;

void
cltts_vox_clip_free (gpointer data)
{
  g_autofree Clip *clip = data;

  cltts_request_unref (clip->request);
  g_free (clip->key);
}

/* Finds the clip's request; failing that, makes one of @job (nullable).
 * Returns: (transfer full) (nullable) */
static ClttsRequest *
share (ClttsVox *self, ClttsEngine *engine, const gchar *key, ClttsBackgroundJob *job)
{
  CLTTS_LOCKED (&self->clips_lock);
  Clip *clip = NULL;

  for (GList *link = self->clips.head; link && !clip; link = link->next)
    clip = g_str_equal (((Clip *) link->data)->key, key) ? link->data : NULL;
  if (!clip && !job)
    return NULL;

  if (!clip) {
    clip = cltts_new (Clip, .key = g_strdup (key),
        .request = cltts_request_new (
            &(ClttsRequestParams){ .payload = job, .free_payload = (GDestroyNotify) job->free }));
    cltts_engine_submit (engine, clip->request);
  } else if (job) {
    job->free (job);
  }
  g_queue_remove (&self->clips, clip);
  g_queue_push_head (&self->clips, clip);
  if (self->clips.length > MAX_CLIPS)
    cltts_vox_clip_free (g_queue_pop_tail (&self->clips));
  return cltts_request_ref (clip->request);
}

static ClttsBackgroundJob *
start_encoding (ClttsVox *model, const ClttsVoiceQuery *query, const gchar *path,
    gboolean is_prompt, GError **error)
{
  guint rate = model->config.encoder.sample_rate;
  g_autoptr (GBytes) samples =
      query->read_clip (path, rate, query->read_clip_data, query->cancellable, error);
  ClttsDevice *device =
      samples ? cltts_engine_wait_for_device (query->engine, query->cancellable, error) : NULL;

  if (!device || !cltts_clip_check (device, samples, path, error))
    return NULL;
  return new_job (model, samples, is_prompt, error);
}

GBytes *
cltts_vox_encode_clip (ClttsVox *self, const ClttsVoiceQuery *query, const gchar *path,
    gboolean is_prompt, GError **error)
{
  g_autofree gchar *identity = cltts_file_identify (path);
  g_autofree gchar *key = g_strdup_printf ("%d %s", is_prompt, identity);
  ClttsRequest *request = share (self, query->engine, key, NULL);
  GBytes *latents = NULL;

  if (!request) {
    ClttsBackgroundJob *job = start_encoding (self, query, path, is_prompt, error);

    if (!job)
      return NULL;
    request = share (self, query->engine, key, job);
  }
  if (cltts_request_wait (request, query->cancellable, error))
    latents = g_bytes_ref (((ClttsBackgroundJob *) cltts_request_get_payload (request))->result);
  cltts_request_unref (request);
  return latents;
}
