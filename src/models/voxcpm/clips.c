#include "src/models/voxcpm/clips.h"

#include "opencl/base/macros.h"
#include "src/formats/file.h"
#include "src/models/voice-file.h"
#include "src/models/voxcpm/voxcpm-private.h"

#define MAX_CLIPS 64

typedef struct {
  gchar *key;
  ClttsRequest *request;
} Clip;

struct _ClttsVoxClips {
  GMutex lock;
  GQueue clips; /* under lock; last used first */
};

static void
clip_free (gpointer data)
{
  g_autofree Clip *clip = data;

  cltts_request_unref (clip->request);
  g_free (clip->key);
}

ClttsVoxClips *
cltts_vox_clips_new (void)
{
  ClttsVoxClips *self = g_new0 (ClttsVoxClips, 1);

  g_mutex_init (&self->lock);
  return self;
}

void
cltts_vox_clips_free (ClttsVoxClips *self)
{
  g_queue_clear_full (&self->clips, clip_free);
  g_mutex_clear (&self->lock);
  g_free (self);
}

/* Finds the clip's request; failing that, makes one of @job (nullable).
 * Returns: (transfer full) (nullable) */
static ClttsRequest *
share (ClttsVoxClips *self, ClttsEngine *engine, const gchar *key, ClttsBackgroundJob *job)
{
  CLTTS_LOCKED (&self->lock);
  Clip *clip = NULL;

  for (GList *link = self->clips.head; link && !clip; link = link->next)
    clip = g_str_equal (((Clip *) link->data)->key, key) ? link->data : NULL;
  if (!clip && !job)
    return NULL;

  if (!clip) {
    clip = g_memdup2 (&(Clip){ .key = g_strdup (key),
                          .request = cltts_request_new (&(ClttsRequestParams){
                              .payload = job, .free_payload = (GDestroyNotify) job->free }) },
        sizeof (Clip));
    cltts_engine_submit (engine, clip->request);
  } else if (job) {
    job->free (job);
  }
  g_queue_remove (&self->clips, clip);
  g_queue_push_head (&self->clips, clip);
  if (self->clips.length > MAX_CLIPS)
    clip_free (g_queue_pop_tail (&self->clips));
  return cltts_request_ref (clip->request);
}

static ClttsBackgroundJob *
start_encoding (const ClttsVoiceQuery *query, const gchar *path, gboolean is_prompt, GError **error)
{
  ClttsModel *model = cltts_engine_get_model (query->engine);
  guint rate = ((ClttsVox *) model)->config.encoder.sample_rate;
  g_autoptr (GBytes) samples =
      query->read_clip (path, rate, query->read_clip_data, query->cancellable, error);
  ClttsDevice *device =
      samples ? cltts_engine_wait_for_device (query->engine, query->cancellable, error) : NULL;

  if (!device || !cltts_clip_check (device, samples, path, error))
    return NULL;
  return cltts_vox_encode_clip (model, samples, is_prompt, error);
}

GBytes *
cltts_vox_clips_get (ClttsVoxClips *self, const ClttsVoiceQuery *query, const gchar *path,
    gboolean is_prompt, GError **error)
{
  g_autofree gchar *identity = cltts_file_identify (path);
  g_autofree gchar *key = g_strdup_printf ("%d %s", is_prompt, identity);
  ClttsRequest *request = share (self, query->engine, key, NULL);
  GBytes *latents = NULL;

  if (!request) {
    ClttsBackgroundJob *job = start_encoding (query, path, is_prompt, error);

    if (!job)
      return NULL;
    request = share (self, query->engine, key, job);
  }
  if (cltts_request_wait (request, query->cancellable, error))
    latents = g_bytes_ref (((ClttsBackgroundJob *) cltts_request_get_payload (request))->result);
  cltts_request_unref (request);
  return latents;
}
