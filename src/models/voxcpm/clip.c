/* The background job that encodes a reference clip to latents, one chunk at a time between
 * steps. */
#include "src/error.h"
#include "src/models/voxcpm/voxcpm-private.h"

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
  ClttsPlan *plan = cltts_vox_get_plan (self->model, CLTTS_VOX_PLAN_ENCODE, error);
  ClttsRange range;

  /* The chunks' size is known only once the model is loaded. */
  if (plan && !self->job)
    self->job = cltts_chunk_job_new_sized (
        self->n_frames, 0, self->model->encoder_frames, NULL, NULL, error);
  if (!plan || !self->job || !cltts_chunk_job_submit (self->job, &range, error))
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

ClttsBackgroundJob *
cltts_vox_encode_clip (ClttsModel *model, GBytes *samples, gboolean is_prompt, GError **error)
{
  const ClttsVoxConfig *config = &((ClttsVox *) model)->config;
  gsize count = g_bytes_get_size (samples) / sizeof (gfloat),
        per_patch = (gsize) config->patch * config->encoder.hop;
  gsize n_patches = (count + per_patch - 1) / per_patch;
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

  self = g_new (Encode, 1);
  *self = (Encode){ .parent = { .advance = advance, .free = encode_free },
    .model = (ClttsVox *) model,
    .samples = padded,
    .n_frames = n_patches * config->patch,
    .job = NULL,
    .latents = g_byte_array_new () };
  return &self->parent;
}
