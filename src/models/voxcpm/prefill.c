/* The prefill: feeds an utterance's prefix to the LMs, one position in each row. The patch
 * embeddings and KV caches of reference clips are kept, since each sentence of a voice repeats
 * them. */
#include "opencl/base/macros.h"
#include "src/models/voxcpm/voxcpm-private.h"

#define MAX_EMBEDDINGS 4096
#define MAX_PREFIXES 8

/* The KV caches of a reference. It comes first and the LMs are causal, so they suit any text. */
typedef struct {
  GBytes *reference;
  ClttsBuffer *caches; /* [layer][position] */
} Prefix;

/* The state of a job. */
typedef struct {
  const ClttsVoxInput *input;
  const ClttsSequence *sequence;
  guint first; /* the position of the job's unit 0 */
} Prefill;

void
cltts_vox_prefix_free (gpointer prefix)
{
  g_autofree Prefix *self = prefix;

  g_bytes_unref (self->reference);
  cltts_buffer_free (self->caches);
}

static guint
reference_positions (const ClttsVox *self, const ClttsVoxInput *input)
{
  return input->reference ? g_bytes_get_size (input->reference) / cltts_vox_patch_size (self) + 2
                          : 0;
}

static Prefix *
find_prefix (ClttsVox *self, GBytes *reference)
{
  for (GList *link = self->prefixes.head; reference && link; link = link->next) {
    if (g_bytes_equal (((Prefix *) link->data)->reference, reference)) {
      g_queue_unlink (&self->prefixes, link);
      g_queue_push_head_link (&self->prefixes, link);
      return link->data;
    }
  }
  return NULL;
}

ClttsBuffer *
cltts_vox_get_cache (const ClttsVox *self, guint index)
{
  guint n_base = self->config.base.layers;

  return index < n_base ? self->network->base.layers[index].cache
                        : self->network->residual.layers[index - n_base].cache;
}

static gboolean
copy_prefix (const ClttsVox *self, const Prefix *prefix, guint slot, gboolean save, GError **error)
{
  guint n_layers = self->config.base.layers + self->config.residual.layers;
  gsize size = prefix->caches->size / n_layers,
        in_slot =
            sizeof (gfloat) * slot * self->config.positions * cltts_vox_cache_width (&self->config);
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < n_layers; i++) {
    ClttsBuffer *cache = cltts_vox_get_cache (self, i);

    ok = save ? cltts_buffer_copy (prefix->caches, i * size, cache, in_slot, size, error)
              : cltts_buffer_copy (cache, in_slot, prefix->caches, i * size, size, error);
  }
  return ok;
}

static gboolean
save_prefix (ClttsVox *self, const Prefill *prefill, GError **error)
{
  const ClttsVoxConfig *config = &self->config;
  guint64 size = sizeof (gfloat) * reference_positions (self, prefill->input) *
      cltts_vox_cache_width (config) * (config->base.layers + config->residual.layers);
  ClttsBuffer *caches;

  if (size == 0 || find_prefix (self, prefill->input->reference))
    return TRUE;
  if (self->prefixes.length == MAX_PREFIXES)
    cltts_vox_prefix_free (g_queue_pop_tail (&self->prefixes));
  /* Without room for it, the next utterance just takes longer. */
  caches = cltts_buffer_new (self->weights->device, size, NULL);
  if (!caches)
    return TRUE;
  g_queue_push_head (&self->prefixes,
      cltts_new (Prefix, .reference = g_bytes_ref (prefill->input->reference), .caches = caches));
  return copy_prefix (self, self->prefixes.head->data, prefill->sequence->slot, TRUE, error);
}

ClttsChunkJob *
cltts_vox_prefill_start (ClttsVox *self, ClttsSequence *sequence, GError **error)
{
  const ClttsVoxInput *input = (const ClttsVoxInput *) sequence->input;
  const Prefix *prefix = find_prefix (self, input->reference);
  Prefill prefill = {
    .input = input, .sequence = sequence, .first = prefix ? reference_positions (self, input) : 0
  };

  if (prefix && !copy_prefix (self, prefix, sequence->slot, FALSE, error))
    return NULL;
  return cltts_chunk_job_new_sized (input->prefix->len - 1 - prefill.first, 0, self->prefill_rows,
      g_memdup2 (&prefill, sizeof (prefill)), g_free, error);
}

static GBytes *
find_embedding (const ClttsVox *self, const gfloat *patch)
{
  g_autoptr (GBytes) key = g_bytes_new_static (patch, cltts_vox_patch_size (self));

  return g_hash_table_lookup (self->embeddings, key);
}

/* Makes sure that every patch among @inputs has its embedding. */
static gboolean
embed_patches (ClttsVox *self, const ClttsVoxPosition **inputs, const ClttsRow *rows, guint n_rows,
    GError **error)
{
  ClttsPlan *plan = cltts_vox_get_plan (self, CLTTS_VOX_PLAN_EMBED);
  gsize size = cltts_vox_patch_size (self);
  guint n_new = 0;

  if (g_hash_table_size (self->embeddings) > MAX_EMBEDDINGS)
    g_hash_table_remove_all (self->embeddings);
  for (guint i = 0; i < n_rows; i++) {
    if (inputs[i]->patch && !find_embedding (self, inputs[i]->patch))
      memcpy (cltts_plan_input_data (plan, 0, n_new++), inputs[i]->patch, size);
  }
  if (n_new > 0 && !cltts_plan_run (plan, rows, n_new, error))
    return FALSE;

  for (guint i = 0; i < n_new; i++) {
    g_hash_table_insert (self->embeddings, g_bytes_new (cltts_plan_input_data (plan, 0, i), size),
        g_bytes_new (
            cltts_plan_output_data (plan, 0, i), sizeof (gfloat) * self->config.base.width));
  }
  return TRUE;
}

static gboolean
feed (ClttsVox *self, const ClttsVoxPosition **inputs, const ClttsRow *rows, guint n_rows,
    GError **error)
{
  ClttsPlan *plan = cltts_vox_get_plan (self, CLTTS_VOX_PLAN_PREFILL);

  if (!embed_patches (self, inputs, rows, n_rows, error))
    return FALSE;
  for (guint i = 0; i < n_rows; i++) {
    gfloat *x = cltts_plan_input_data (plan, 0, i);

    if (inputs[i]->patch)
      memcpy (x, g_bytes_get_data (find_embedding (self, inputs[i]->patch), NULL),
          sizeof (gfloat) * self->config.base.width);
    else
      cltts_vox_embed_token (self->network, inputs[i]->token, x);
  }
  return cltts_plan_run (plan, rows, n_rows, error);
}

/* Returns: how many of @jobs fitted one run, or 0 on failure */
static guint
advance_some (ClttsVox *self, ClttsChunkJob ***jobs, guint n_jobs, GError **error)
{
  const ClttsVoxPosition **inputs = g_newa (const ClttsVoxPosition *, self->prefill_rows);
  ClttsRow *rows = g_newa (ClttsRow, self->prefill_rows);
  guint n_rows = 0, n_taken = 0;

  for (; n_taken < n_jobs &&
       n_rows + cltts_chunk_job_next_size (*jobs[n_taken]) <= self->prefill_rows;
       n_taken++) {
    const Prefill *prefill = cltts_chunk_job_get_state (*jobs[n_taken]);
    ClttsRange range;

    if (!cltts_chunk_job_submit (*jobs[n_taken], &range, error))
      return 0;
    for (guint position = prefill->first + range.start; position < prefill->first + range.end;
         position++, n_rows++) {
      inputs[n_rows] = &g_array_index (prefill->input->prefix, ClttsVoxPosition, position);
      rows[n_rows] = (ClttsRow){ .slot = (gint) prefill->sequence->slot,
        .start = 0,
        .end = 1,
        .length = 1,
        .position = (gint) position,
        .value[CLTTS_VOX_IS_PATCH] = inputs[n_rows]->patch ? 1 : 0 };
    }
  }
  if (!feed (self, inputs, rows, n_rows, error))
    return 0;

  for (guint i = 0; i < n_taken; i++) {
    if (!cltts_chunk_job_complete (*jobs[i]))
      continue;
    if (!save_prefix (self, cltts_chunk_job_get_state (*jobs[i]), error))
      return 0;
    g_clear_pointer (jobs[i], cltts_chunk_job_free);
  }
  return n_taken;
}

gboolean
cltts_vox_prefill_advance (
    ClttsVox *self, ClttsChunkJob ***jobs, guint n_jobs, guint n_sequences, GError **error)
{
  for (guint runs = 0, first = 0; first < n_jobs && runs < n_sequences * self->prefill_share;
       runs++) {
    guint n_taken = advance_some (self, jobs + first, n_jobs - first, error);

    if (n_taken == 0)
      return FALSE;
    first += n_taken;
  }
  return TRUE;
}
